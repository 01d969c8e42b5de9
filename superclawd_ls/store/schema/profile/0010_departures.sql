-- What was known of a shared memory when it left a channel, for its tombstone.
CREATE TABLE departures (
    channel INTEGER NOT NULL REFERENCES channels,
    id TEXT NOT NULL,
    digest TEXT, -- of the text that was forgotten, until the tombstone is on the remote
    unseen_from INTEGER, -- the first version of its file with a text that arrived too late
    PRIMARY KEY (channel, id)
) STRICT;

CREATE TRIGGER note_departure BEFORE DELETE ON memories BEGIN
    INSERT OR IGNORE INTO departures (channel, id, digest)
        SELECT channel, id, old.digest FROM copies WHERE id = old.id AND NOT in_flight AND NOT gone;
END;
CREATE TRIGGER finish_departure AFTER UPDATE OF in_flight ON copies WHEN new.gone BEGIN
    UPDATE departures SET digest = NULL WHERE channel = new.channel AND id = new.id;
END;

-- Files that were written by hand are read again, as more of their fields are understood now.
INSERT OR IGNORE INTO skipped_files
    SELECT channel, path, 'to be read again', NULL, '' FROM copies
    WHERE version = 0 AND base NOT NULL AND path NOT NULL AND NOT in_flight;
