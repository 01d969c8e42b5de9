-- The Markdown files that were imported, so that their lessons can follow later edits.
CREATE TABLE rule_files (
    key INTEGER PRIMARY KEY,
    repo TEXT NOT NULL, -- empty for the user's own files, which apply everywhere
    name TEXT NOT NULL,
    tracked INTEGER NOT NULL,
    followed TEXT NOT NULL,
    UNIQUE (repo, name)
) STRICT;

-- What each file said when it was last read. It holds no text, so forgetting leaves none behind.
CREATE TABLE rules (
    file INTEGER NOT NULL REFERENCES rule_files ON DELETE CASCADE,
    digest TEXT NOT NULL,
    memory INTEGER REFERENCES memories ON DELETE SET NULL,
    owned INTEGER NOT NULL,
    present INTEGER NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (file, digest)
) STRICT;
CREATE INDEX rules_by_memory ON rules (memory);
