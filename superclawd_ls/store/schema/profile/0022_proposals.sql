-- See model/proposal.py.
ALTER TABLE memories ADD COLUMN proposal TEXT NOT NULL DEFAULT 'null';
CREATE INDEX memories_with_proposals ON memories (key) WHERE proposal != 'null';
