-- A node's topic is the smallest that holds it. A topic without a row here has no parent.
CREATE TABLE topics (
    id INTEGER PRIMARY KEY,
    parent INTEGER NOT NULL, -- 0 for a topic at the top
    term INTEGER -- the hash of the term that names it, while a memory has that term
) STRICT;

-- Counting the memories that arrived after the topics were found reads only this.
CREATE INDEX nodes_by_home ON nodes (home, founder, topic);
