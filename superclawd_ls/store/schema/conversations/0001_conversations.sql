-- What each conversation with an assistant has been told. No text of a memory or of a prompt is
-- kept here, so forgetting a memory has nothing to erase in this file.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    active_at REAL NOT NULL,
    -- Which compaction the start-of-conversation context was sent after; NULL if it never was.
    briefed_after INTEGER,
    work INTEGER NOT NULL DEFAULT 0,
    work_since REAL,
    reminded_at REAL
) STRICT;

CREATE TABLE told (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    mark TEXT NOT NULL,
    PRIMARY KEY (conversation, mark)
) STRICT, WITHOUT ROWID;

CREATE TABLE injections (
    serial INTEGER PRIMARY KEY,
    repo TEXT NOT NULL,
    injection TEXT NOT NULL
) STRICT;

CREATE TABLE latest_matches (
    checkout BLOB PRIMARY KEY,
    at REAL NOT NULL,
    ids TEXT NOT NULL
) STRICT;
