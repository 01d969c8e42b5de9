-- Whole hundredths of a credit, so that sums are exact.
CREATE TABLE charges (
    at REAL NOT NULL,
    profile TEXT NOT NULL,
    repository TEXT NOT NULL,
    memories INTEGER NOT NULL,
    cents INTEGER NOT NULL
) STRICT;
