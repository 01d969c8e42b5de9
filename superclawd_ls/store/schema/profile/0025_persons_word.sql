-- The memories on which a person may have spoken, with which an assistant's capture is compared.
CREATE INDEX memories_of_people ON memories (key)
WHERE (locked OR origin = 'human' OR tier = 'team');
CREATE INDEX memories_retired ON memories (key) WHERE state = 'retired';
