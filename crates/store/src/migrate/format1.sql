-- Format 1, as it was released. 1128352581 is `CAKE` in ASCII.
PRAGMA application_id = 1128352581;

CREATE TABLE runs (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    label        TEXT,
    owner        TEXT NOT NULL,
    created      TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    version      TEXT NOT NULL,
    bots_file    TEXT,
    -- unfinished, complete, cancelled or failed. The run's lock tells whether an unfinished run is driven.
    status       TEXT NOT NULL DEFAULT 'unfinished',
    cause        TEXT,
    wall_seconds REAL NOT NULL DEFAULT 0,
    duplicates   INTEGER NOT NULL DEFAULT 0,
    refused      INTEGER NOT NULL DEFAULT 0,
    failures     INTEGER NOT NULL DEFAULT 0,
    resent       INTEGER NOT NULL DEFAULT 0,
    audited      INTEGER NOT NULL DEFAULT 0,
    -- These three hold only while the run is driven.
    on_broker    INTEGER NOT NULL DEFAULT 0,
    in_flight    INTEGER NOT NULL DEFAULT 0,
    workers      INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE plans (
    run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    json TEXT NOT NULL
) STRICT;

-- The counts repeat what the cell's batches add up to, so that progress is cheap to read.
CREATE TABLE cells (
    run           INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    cell          INTEGER NOT NULL,
    first         TEXT NOT NULL,
    second        TEXT NOT NULL,
    first_is_bot  INTEGER NOT NULL,
    second_is_bot INTEGER NOT NULL,
    cap           INTEGER NOT NULL,
    stopped_at    INTEGER,
    reused_from   TEXT,
    games         INTEGER NOT NULL DEFAULT 0,
    wins          INTEGER NOT NULL DEFAULT 0,
    draws         INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, cell)
) STRICT, WITHOUT ROWID;

CREATE TABLE batches (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    cell        INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    games       INTEGER NOT NULL,
    wins        INTEGER NOT NULL,
    draws       INTEGER NOT NULL,
    -- NULL if the batch was taken over from another run.
    worker      TEXT,
    audit_due   INTEGER NOT NULL DEFAULT 0,
    -- JSON. In a duel only the first cell's rows have a sample and a pentanomial.
    sample      TEXT,
    pentanomial TEXT,
    side        TEXT NOT NULL,
    records     BLOB NOT NULL,
    UNIQUE (run, cell, start)
) STRICT;
