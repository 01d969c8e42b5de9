-- What teammates' assistants did to approved lessons, which stay as they were until a person agrees.
CREATE TABLE held_changes (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    change TEXT NOT NULL
) STRICT;
-- Rewording, locking or moving a lesson here chooses it as it stands, over the change that was held.
CREATE TRIGGER overtake_held_change AFTER UPDATE OF text, title, locked, tier ON memories
WHEN (old.text, old.title, old.locked, old.tier)
    IS NOT (new.text, new.title, new.locked, new.tier) BEGIN
    DELETE FROM held_changes WHERE memory = old.key;
END;
-- A new state says nothing of the words, which stay held.
CREATE TRIGGER overtake_held_state AFTER UPDATE OF state, superseded_by ON memories
WHEN (old.state, old.superseded_by) IS NOT (new.state, new.superseded_by) BEGIN
    UPDATE held_changes
    SET change = json_set(change, '$.state', new.state, '$.superseded_by', new.superseded_by)
    WHERE memory = old.key;
END;

-- The titles that unapproved edits have replaced, as a history keeps only texts.
CREATE TABLE approved_titles (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    title TEXT NOT NULL
) STRICT;
CREATE TRIGGER outdate_approved_title AFTER UPDATE OF approved_digest, origin ON memories
WHEN (old.approved_digest, old.origin) IS NOT (new.approved_digest, new.origin) BEGIN
    DELETE FROM approved_titles WHERE memory = old.key;
END;

CREATE TRIGGER answer_unlocking AFTER UPDATE OF locked ON memories
WHEN new.locked > old.locked BEGIN
    DELETE FROM overrules WHERE memory = old.key;
END;
