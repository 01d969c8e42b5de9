-- The last memory, by key, that the owner had in front of them in each repository's review list.
CREATE TABLE reviews (repo TEXT PRIMARY KEY, through INTEGER NOT NULL) STRICT;
