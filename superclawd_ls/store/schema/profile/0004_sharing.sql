CREATE TABLE channels (
    key INTEGER PRIMARY KEY,
    tier TEXT NOT NULL,
    home TEXT NOT NULL,
    url TEXT NOT NULL,
    ref TEXT NOT NULL,
    receive_only INTEGER NOT NULL,
    enabled INTEGER NOT NULL,
    tip TEXT,
    sending TEXT,
    change INTEGER NOT NULL DEFAULT 0,
    tried_at REAL,
    synced_at REAL,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    notice TEXT,
    queued TEXT NOT NULL DEFAULT '[]',
    UNIQUE (tier, home)
) STRICT;

-- Rows with `in_flight` are written before a push, and replace the others once it has arrived.
CREATE TABLE copies (
    channel INTEGER NOT NULL REFERENCES channels,
    in_flight INTEGER NOT NULL,
    id TEXT NOT NULL,
    path TEXT,
    version INTEGER NOT NULL,
    gone INTEGER NOT NULL,
    resend INTEGER NOT NULL,
    base BLOB,
    UNIQUE (channel, in_flight, id)
) STRICT;
CREATE INDEX copies_by_id ON copies (id);
CREATE INDEX copies_by_path ON copies (path);
CREATE INDEX copies_to_resend ON copies (channel) WHERE resend;

CREATE TABLE skipped_files (
    channel INTEGER NOT NULL REFERENCES channels,
    path TEXT NOT NULL,
    reason TEXT NOT NULL,
    blocked_by TEXT,
    release TEXT NOT NULL,
    PRIMARY KEY (channel, path)
) STRICT;

-- Whether an assistant's work may be shared: waiting, approved or declined.
CREATE TABLE verdicts (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    verdict TEXT NOT NULL
) STRICT;

-- The texts that lost to a concurrent edit, until a person has looked at them.
CREATE TABLE conflicts (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    rivals TEXT NOT NULL
) STRICT;

-- Forgotten memories that were kept from others, for whom what they superseded still stands.
CREATE TABLE withheld (id TEXT PRIMARY KEY) STRICT;

CREATE TRIGGER note_withheld BEFORE DELETE ON memories
WHEN EXISTS (SELECT 1 FROM memories WHERE superseded_by = old.id) AND (old.tier = 'private'
    OR EXISTS (SELECT 1 FROM verdicts WHERE memory = old.key AND verdict != 'approved')) BEGIN
    INSERT OR IGNORE INTO withheld VALUES (old.id);
END;
CREATE TRIGGER forget_copies AFTER DELETE ON memories BEGIN
    UPDATE copies SET base = NULL WHERE id = old.id;
END;
-- A text that lost in one tier must not follow the memory into another.
CREATE TRIGGER settle_conflict AFTER UPDATE OF text, tier ON memories
WHEN old.text != new.text OR old.tier != new.tier BEGIN
    DELETE FROM conflicts WHERE memory = old.key;
END;
