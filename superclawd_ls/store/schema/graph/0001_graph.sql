-- All of this can be rebuilt from the memories, and none of it is text: terms are hashes.

-- One row once a graph is whole.
CREATE TABLE state (json TEXT NOT NULL) STRICT;

CREATE TABLE nodes (
    key INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL,
    home TEXT,
    embedded INTEGER NOT NULL,
    topic INTEGER NOT NULL,
    founder INTEGER NOT NULL,
    terms BLOB NOT NULL
) STRICT;

-- Which memories hold a term, so that one new memory finds its neighbours without reading all.
CREATE TABLE postings (
    term INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    PRIMARY KEY (term, memory)
) STRICT, WITHOUT ROWID;

CREATE TABLE links (
    older INTEGER NOT NULL,
    newer INTEGER NOT NULL,
    type INTEGER NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (older, newer, type)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_newer ON links (newer);
