-- The leads that were accepted or dismissed, which are not offered again. An id is a hash.
CREATE TABLE closed_leads (
    repo TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (repo, id)
) STRICT;
