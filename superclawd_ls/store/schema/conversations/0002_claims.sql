-- A client that is set up for both the user and the project reports each event twice.
-- The first of the two hooks to arrive claims that kind of event for a short while.

CREATE TABLE claims (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    event TEXT NOT NULL,
    claimant TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (conversation, event)
) STRICT, WITHOUT ROWID;
