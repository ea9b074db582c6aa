-- Format 4 keeps the tables of formats 2 and 3. It changes the JSON of plans, and gives a run its league.

-- A run that was found damaged when the store was upgraded. Its old rows stay until it is deleted.
-- The cause is only shown to the user, so it has no checksum.
CREATE TABLE damaged_run (
    run   INTEGER PRIMARY KEY,
    cause TEXT NOT NULL
) STRICT;
