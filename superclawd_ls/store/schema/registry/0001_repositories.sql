CREATE TABLE repositories (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    workspace_id TEXT,
    workspace_name TEXT,
    -- Set when a folder with no history turned out to be a clone of another repository.
    merged_into TEXT REFERENCES repositories
) STRICT;

-- What a repository is recognised by on any machine: first commits and remotes.
CREATE TABLE marks (
    mark TEXT PRIMARY KEY,
    repository TEXT NOT NULL REFERENCES repositories
) STRICT;

-- The clones and plain folders seen on this machine. While `stamp` holds, git is not asked again.
CREATE TABLE folders (
    key TEXT PRIMARY KEY,
    path BLOB NOT NULL,
    stamp TEXT NOT NULL,
    repository TEXT NOT NULL REFERENCES repositories
) STRICT;
