-- What 0.1.0 imported from outside the repository into a shared tier.
-- `file` is null for a SuperLocalMemory row.
CREATE TABLE outside_imports (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    file INTEGER REFERENCES rule_files ON DELETE SET NULL
) STRICT;

INSERT OR IGNORE INTO outside_imports
    SELECT memory, file FROM rules
    JOIN rule_files ON rule_files.key = file JOIN memories ON memories.key = memory
    WHERE owned AND tier != 'private' AND (name LIKE '/%' OR name LIKE '_:/%')
    UNION ALL
    SELECT key, NULL FROM memories WHERE tier != 'private' AND source GLOB 'SuperLocalMemory #*'
        AND EXISTS (SELECT 1 FROM history WHERE memory = key AND event ->> 'detail' = 'imported');
