-- The commit at which a lesson was written or last confirmed on this machine. See model/doubt.py.
CREATE TABLE bases (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    basis TEXT NOT NULL
) STRICT;

-- What git last said about a memory in a checkout. It is worked out again if it is lost.
CREATE TABLE inquiries (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    inquiry TEXT NOT NULL,
    PRIMARY KEY (memory, checkout)
) STRICT;
