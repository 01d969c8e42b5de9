-- The clones in which a person agreed to a channel, with their remotes at that time.
CREATE TABLE agreements (
    channel INTEGER NOT NULL REFERENCES channels,
    clone TEXT NOT NULL,
    remotes TEXT NOT NULL,
    repository TEXT NOT NULL,
    PRIMARY KEY (channel, clone)
) STRICT;

-- The clones in which a memory was written since it was last sent. An empty clone is not known.
CREATE TABLE unsent_writes (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    clone TEXT NOT NULL,
    remotes TEXT NOT NULL,
    PRIMARY KEY (memory, clone, remotes)
) STRICT;

-- For each version of a pin, the form in which a channel may carry it. Null while there is none.
CREATE TABLE cleared_pins (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    channel INTEGER NOT NULL REFERENCES channels,
    digest TEXT NOT NULL,
    is_latest INTEGER NOT NULL,
    pin TEXT,
    PRIMARY KEY (memory, channel, digest)
) STRICT;
CREATE INDEX pins_not_cleared ON cleared_pins (channel) WHERE pin IS NULL;

ALTER TABLE channels ADD COLUMN cleared_through INTEGER NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN predates_agreements INTEGER NOT NULL DEFAULT 0;
UPDATE channels SET predates_agreements = 1;

INSERT INTO unsent_writes SELECT key, '', '' FROM memories WHERE tier != 'private' AND NOT EXISTS (
    SELECT 1 FROM copies JOIN channels ON channels.key = channel
    WHERE copies.id = memories.id AND channels.tier = memories.tier AND NOT (in_flight OR gone)
        AND memories.change <= channels.change
        AND memories.id NOT IN (SELECT value FROM json_each(queued))
);
