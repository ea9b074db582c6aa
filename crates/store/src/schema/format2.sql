-- No table has a name of format 1, so an older coordinator that still has the store open can change nothing.
-- Each row ends with a CRC-32 of its other columns. `json` is the type of this folder that is named above the table.

-- RunRow
CREATE TABLE run (
    seq  INTEGER PRIMARY KEY,
    id   TEXT NOT NULL UNIQUE,
    json TEXT NOT NULL,
    crc  INTEGER NOT NULL
) STRICT;

-- StoredPlan
CREATE TABLE run_plan (
    run  INTEGER PRIMARY KEY,
    json TEXT NOT NULL,
    crc  INTEGER NOT NULL
) STRICT;

-- Bots' files, lists of cakes and uploads, by SHA-256.
CREATE TABLE content (
    hash  TEXT NOT NULL UNIQUE,
    bytes BLOB NOT NULL,
    crc   INTEGER NOT NULL
) STRICT;

-- This only tells when content can be removed, so it has no checksum.
CREATE TABLE content_use (
    run  INTEGER NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (run, hash)
) STRICT, WITHOUT ROWID;

-- CellRow
CREATE TABLE cell (
    run  INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    json TEXT NOT NULL,
    crc  INTEGER NOT NULL,
    PRIMARY KEY (run, cell)
) STRICT, WITHOUT ROWID;

-- WorkerRow
CREATE TABLE worker (
    run  INTEGER NOT NULL,
    id   TEXT NOT NULL,
    json TEXT NOT NULL,
    crc  INTEGER NOT NULL,
    PRIMARY KEY (run, id)
) STRICT, WITHOUT ROWID;

-- StoredSums: of one batch, or of several that are merged. A duel's rows are of cell 0, and hold both cells.
CREATE TABLE batch (
    run       INTEGER NOT NULL,
    cell      INTEGER NOT NULL,
    start     INTEGER NOT NULL,
    games     INTEGER NOT NULL,
    -- NULL unless one worker played all of it.
    worker    TEXT,
    audit_due INTEGER NOT NULL,
    json      TEXT NOT NULL,
    crc       INTEGER NOT NULL,
    UNIQUE (run, cell, start)
) STRICT;

-- The moves of games in which a bot played. The games of a row lie within one row of `batch`.
CREATE TABLE moves (
    run     INTEGER NOT NULL,
    cell    INTEGER NOT NULL,
    start   INTEGER NOT NULL,
    games   INTEGER NOT NULL,
    records BLOB NOT NULL,
    crc     INTEGER NOT NULL,
    UNIQUE (run, cell, start)
) STRICT;
