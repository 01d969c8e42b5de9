-- The id that a memory had before it took that of a teammate's with the same text.
CREATE TABLE former_ids (
    id TEXT PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE
) STRICT;
CREATE INDEX former_ids_by_memory ON former_ids (memory);
