-- The clone, by its id in the registry, in which a memory was first saved or imported. There is no
-- row for one that was received, or that 0.1.0 saved.
CREATE TABLE saved_in (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    clone TEXT NOT NULL
) STRICT;
CREATE INDEX saved_in_by_clone ON saved_in (clone);
