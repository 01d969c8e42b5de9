-- What each memory's text quotes: commands, names and errors. It can be rebuilt from the text.
CREATE TABLE triggers (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    word TEXT NOT NULL, -- every match holds this word
    pattern TEXT NOT NULL
) STRICT;
CREATE INDEX triggers_by_word ON triggers (kind, word);
CREATE INDEX triggers_by_memory ON triggers (memory);

-- The memories whose triggers have not been extracted yet.
CREATE TABLE trigger_backlog (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE
) STRICT;
INSERT INTO trigger_backlog SELECT key FROM memories;
