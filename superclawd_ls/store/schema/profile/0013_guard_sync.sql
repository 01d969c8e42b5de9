-- What the gate needs to know about a guard, as JSON. Null means that nothing is known.
ALTER TABLE guards ADD COLUMN clearance TEXT;
-- Apart from `tip`, as release 0.1.0 advanced that without reading any guard.
ALTER TABLE channels ADD COLUMN guard_tip TEXT;

-- Each guard file on a channel at the last sync. It holds digests, and none of the guard's text.
CREATE TABLE guard_copies (
    channel INTEGER NOT NULL REFERENCES channels,
    in_flight INTEGER NOT NULL,
    path TEXT NOT NULL,
    blob TEXT,
    memory_id TEXT,
    version INTEGER NOT NULL,
    base TEXT,
    resend INTEGER NOT NULL,
    problem TEXT,
    release TEXT NOT NULL,
    PRIMARY KEY (channel, in_flight, path)
) STRICT;
