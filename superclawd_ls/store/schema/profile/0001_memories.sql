-- Memories are the truth. The keyword index and the vectors can be rebuilt from them.

-- Goes up with every change other than use, so that caches and other processes can catch up.
CREATE TABLE changes (latest INTEGER NOT NULL) STRICT;
INSERT INTO changes VALUES (0);

-- Long columns come last: deciding a row's scope then never reads an overflow page.
CREATE TABLE memories (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    change INTEGER NOT NULL,
    tier TEXT NOT NULL,
    repo TEXT,
    workspace TEXT,
    agent TEXT,
    state TEXT NOT NULL,
    expires_at REAL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    locked INTEGER NOT NULL,
    created_at REAL NOT NULL,
    clock_at REAL NOT NULL,
    last_used_at REAL,
    uses INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    digest TEXT NOT NULL,
    superseded_by TEXT,
    tags TEXT NOT NULL,
    author TEXT,
    title TEXT,
    retired_reason TEXT,
    source TEXT,
    pins TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX memories_by_change ON memories (change);
CREATE INDEX memories_by_digest ON memories (digest);
CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_with_pins ON memories (key) WHERE pins != '[]';

CREATE TABLE history (
    step INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    event TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_memory ON history (memory);

-- All that remains of a forgotten memory.
CREATE TABLE forgotten (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    change INTEGER NOT NULL
) STRICT;
CREATE INDEX forgotten_by_change ON forgotten (change);

-- `pieces` holds what the tokenizer cannot see: parts of identifiers, punctuation, CJK pairs.
CREATE VIRTUAL TABLE keywords USING fts5 (
    words, pieces, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);

CREATE TABLE vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (memory, model)
) STRICT;

CREATE TRIGGER forget_keywords AFTER DELETE ON memories BEGIN
    DELETE FROM keywords WHERE rowid = old.key;
END;
CREATE TRIGGER outdate_vectors AFTER UPDATE OF text, title ON memories
WHEN old.text != new.text OR old.title IS NOT new.title BEGIN
    DELETE FROM vectors WHERE memory = old.key;
END;
