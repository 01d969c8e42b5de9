ALTER TABLE memories ADD COLUMN absent TEXT NOT NULL DEFAULT '[]';

-- Where a hook last saw a lesson's names in a checkout. It is worked out again if it is lost.
CREATE TABLE name_watches (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    watch TEXT NOT NULL,
    PRIMARY KEY (memory, checkout)
) STRICT;
