-- Vowel signs and other combining marks belong to their word. Emoji's variation selectors do not:
-- U+FE0E and U+FE0F are the two invisible separators below.
CREATE TABLE keywords_before AS SELECT rowid AS key, words, pieces FROM keywords;
DROP TABLE keywords;
CREATE VIRTUAL TABLE keywords USING fts5 (
    words, pieces,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc' separators '︎️'"
);
INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1);
INSERT INTO keywords (rowid, words, pieces) SELECT key, words, pieces FROM keywords_before;
DROP TABLE keywords_before;
