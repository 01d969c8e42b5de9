-- Projects that began from one history have the same first commit, so a mark may have many owners.
CREATE TABLE shared_marks (
    mark TEXT NOT NULL,
    repository TEXT NOT NULL REFERENCES repositories,
    PRIMARY KEY (mark, repository)
) STRICT;
INSERT INTO shared_marks SELECT mark, repository FROM marks;
DROP TABLE marks;
ALTER TABLE shared_marks RENAME TO marks;

-- An id that a folder keeps when it moves, its remotes as last read, and why it is in its
-- repository. `parted_from` is the repository that it left.
ALTER TABLE folders ADD COLUMN id TEXT NOT NULL DEFAULT '';
ALTER TABLE folders ADD COLUMN remotes TEXT;
ALTER TABLE folders ADD COLUMN basis TEXT NOT NULL DEFAULT 'inherited';
ALTER TABLE folders ADD COLUMN parted_from TEXT REFERENCES repositories;
UPDATE folders SET id = lower(hex(randomblob(6))), stamp = '';

ALTER TABLE repositories ADD COLUMN inherited INTEGER NOT NULL DEFAULT 0; -- from 0.1.0
UPDATE repositories SET inherited = 1;
