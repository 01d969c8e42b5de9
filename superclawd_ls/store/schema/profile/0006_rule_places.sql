-- Rules get `line`, `is_source` and `caused_retirement`. Until now these were only in the wording
-- of a memory's source ("AGENTS.md:12") and of its reason ("no longer in AGENTS.md").
-- Both write a file in the home folder as "~/...".
WITH split AS (
    SELECT rules.rowid AS id, name, source, rtrim(source, '0123456789') AS stem,
        iif(NOT present AND state = 'retired' AND retired_reason GLOB 'no longer in *',
            substr(retired_reason, 14), NULL) AS left_file
    FROM rules JOIN rule_files ON rule_files.key = file LEFT JOIN memories ON memories.key = memory
), named AS (
    SELECT id, name, left_file,
        iif(stem GLOB '*:', substr(stem, 1, length(stem) - 1), source) AS source_file,
        iif(stem GLOB '*:', CAST(substr(source, length(stem) + 1) AS INTEGER), 0) AS line
    FROM split
), facts AS (
    SELECT id, line,
        source_file IN (name, '~' || substr(name, 1 - length(source_file))) AS is_source,
        left_file IN (name, '~' || substr(name, 1 - length(left_file))) AS caused_retirement
    FROM named
)
UPDATE rules SET rule = json_set(
    rule,
    '$.line', iif(is_source, line, 0),
    '$.is_source', json(iif(is_source, 'true', 'false')),
    '$.caused_retirement', json(iif(caused_retirement, 'true', 'false'))
) FROM facts WHERE id = rules.rowid;

CREATE TRIGGER later_verdict_stands AFTER UPDATE OF state, retired_reason ON memories
WHEN new.state != old.state OR new.retired_reason IS NOT old.retired_reason
BEGIN
    UPDATE rules SET rule = json_remove(rule, '$.caused_retirement') WHERE memory = new.key;
END;
