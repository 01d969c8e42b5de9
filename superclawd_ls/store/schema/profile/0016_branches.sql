-- A rule that this checkout's copy of the file lacks, while another checkout's has it.
CREATE TABLE absent_rules (
    checkout TEXT NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    file INTEGER NOT NULL REFERENCES rule_files ON DELETE CASCADE,
    PRIMARY KEY (checkout, memory, file)
) STRICT;
CREATE INDEX absent_rules_by_memory ON absent_rules (memory);
CREATE INDEX absent_rules_by_file ON absent_rules (file);

-- A rule's line in this checkout, if the checkout that was read last has it on another.
CREATE TABLE shifted_rules (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    file INTEGER NOT NULL REFERENCES rule_files ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    line INTEGER NOT NULL,
    PRIMARY KEY (memory, checkout, file)
) STRICT;
CREATE INDEX shifted_rules_by_file ON shifted_rules (file, checkout);

ALTER TABLE memories ADD COLUMN correction TEXT NOT NULL DEFAULT 'null';
CREATE INDEX memories_with_corrections ON memories (key) WHERE correction != 'null';

-- Whether a checkout has the code of a correction's branch. The answer holds until the memory
-- changes, or one of the watched files does.
CREATE TABLE branch_findings (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    checkout TEXT NOT NULL,
    has_code INTEGER NOT NULL,
    change INTEGER NOT NULL,
    watched TEXT NOT NULL,
    stamp TEXT NOT NULL,
    PRIMARY KEY (memory, checkout)
) STRICT;
