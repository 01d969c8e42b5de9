-- A guard is a record of its own, so that adding one leaves its memory as it is.
CREATE TABLE guards (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    -- A guard in a rule file has a row for each checkout whose own file holds it.
    file INTEGER REFERENCES rule_files ON DELETE CASCADE,
    checkout TEXT NOT NULL, -- empty for a guard that is the same in every checkout
    from_teammate INTEGER NOT NULL,
    changed_at REAL NOT NULL,
    fired INTEGER NOT NULL DEFAULT 0,
    last_fired_at REAL,
    guard TEXT, -- null once it is removed; the row stays, so that a sync can pass that on
    UNIQUE (id, checkout)
) STRICT;
CREATE INDEX guards_by_memory ON guards (memory);
CREATE INDEX guards_by_file ON guards (file) WHERE file IS NOT NULL;
