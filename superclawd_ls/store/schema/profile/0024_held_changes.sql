-- What teammates' assistants did to approved lessons, which stay as they were until a person agrees.
CREATE TABLE held_changes (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    change TEXT NOT NULL
) STRICT;
-- A change that is made here is to the lesson as it stands, and replaces the one that was held.
CREATE TRIGGER overtake_held_change AFTER UPDATE OF text, title, state, locked, tier ON memories
WHEN (old.text, old.title, old.state, old.locked, old.tier)
    IS NOT (new.text, new.title, new.state, new.locked, new.tier) BEGIN
    DELETE FROM held_changes WHERE memory = old.key;
END;

CREATE TRIGGER answer_unlocking AFTER UPDATE OF locked ON memories
WHEN new.locked > old.locked BEGIN
    DELETE FROM overrules WHERE memory = old.key;
END;
