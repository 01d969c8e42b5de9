-- Whether the owner has seen a memory's present words. For one with no row, `reviews` decides.
CREATE TABLE sightings (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    is_seen INTEGER NOT NULL
) STRICT;

CREATE TRIGGER reworded_is_unseen AFTER UPDATE OF text, title ON memories
WHEN old.digest != new.digest OR old.title IS NOT new.title BEGIN
    INSERT OR REPLACE INTO sightings VALUES (old.key, 0);
END;

-- The latest save of each memory's page, which the next save of the same sitting replaces.
CREATE TABLE sittings (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    saved_at REAL NOT NULL
) STRICT;
