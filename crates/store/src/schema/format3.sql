-- What a service keeps. As in format 2, each row ends with a CRC-32 of its other columns.

-- CredentialRow. `hash` is the SHA-256 of the secret, which is not kept.
CREATE TABLE credential (
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    crc  INTEGER NOT NULL
) STRICT;

-- UploadRow. Its bytes are in `content`. The rowid orders an owner's uploads.
CREATE TABLE upload (
    owner TEXT NOT NULL,
    hash  TEXT NOT NULL,
    json  TEXT NOT NULL,
    crc   INTEGER NOT NULL,
    UNIQUE (owner, hash)
) STRICT;

-- The runs that a service has accepted. `key` is the client's, and `body` a hash of what it sent.
CREATE TABLE served (
    run     INTEGER PRIMARY KEY,
    owner   TEXT NOT NULL,
    key     TEXT,
    body    TEXT NOT NULL,
    crashes INTEGER NOT NULL,
    crc     INTEGER NOT NULL,
    UNIQUE (owner, key)
) STRICT;

-- What the teacher of a live league has decided, in the league's own JSON. `league` is the hash of its secret.
CREATE TABLE league (
    league TEXT NOT NULL UNIQUE,
    json   TEXT NOT NULL,
    crc    INTEGER NOT NULL
) STRICT;

-- An entrant's upload, in the league's own JSON. Its bytes are in `content`, and are never removed.
CREATE TABLE league_upload (
    league TEXT NOT NULL,
    person TEXT NOT NULL,
    number INTEGER NOT NULL,
    hash   TEXT NOT NULL,
    json   TEXT NOT NULL,
    crc    INTEGER NOT NULL,
    UNIQUE (league, person, number)
) STRICT;
