-- The last day on which a memory holds, as YYYY-MM-DD.
ALTER TABLE memories ADD COLUMN until TEXT;
CREATE INDEX memories_by_last_day ON memories (until) WHERE until IS NOT NULL;

ALTER TABLE memories ADD COLUMN approved_digest TEXT;

-- The steps that are in no memory's history: a forget, and changes to guards. They hold no text.
CREATE TABLE log_entries (
    step INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    memory INTEGER REFERENCES memories ON DELETE CASCADE, -- null for a forget
    owner TEXT, -- its workspace or repository; null if it applied everywhere
    event TEXT NOT NULL
) STRICT;
CREATE INDEX log_entries_by_memory ON log_entries (memory);
CREATE INDEX log_entries_by_id ON log_entries (id);

-- What teammates did to this person's lessons, or to locked ones, until the person has answered.
CREATE TABLE overrules (
    id TEXT PRIMARY KEY,
    memory INTEGER REFERENCES memories ON DELETE CASCADE, -- null if nothing is left of it
    owner TEXT,
    overrule TEXT NOT NULL
) STRICT;
CREATE INDEX overrules_by_memory ON overrules (memory);
CREATE TRIGGER answer_overrule AFTER UPDATE OF text, state ON memories
WHEN old.text != new.text OR old.state != new.state BEGIN
    DELETE FROM overrules WHERE memory = old.key;
END;

-- The clones whose commits, when they last synced, had a policy that asks for review.
CREATE TABLE reviewing_clones (clone TEXT PRIMARY KEY) STRICT;

-- The memories whose words came from a teammate's assistant, and lack a person's approval.
CREATE TABLE unapproved_arrivals (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE
) STRICT;
INSERT INTO unapproved_arrivals SELECT key FROM memories
WHERE origin = 'assistant' AND NOT locked AND tier != 'private'
    AND key NOT IN (SELECT memory FROM verdicts WHERE verdict = 'approved')
    AND 'received' = (SELECT event ->> 'detail' FROM history
        WHERE memory = key AND event ->> 'action' IN ('created', 'edited')
            AND event ->> 'text' NOT NULL ORDER BY step DESC LIMIT 1);
