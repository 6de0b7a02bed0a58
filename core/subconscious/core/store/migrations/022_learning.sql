-- What the user's corrections teach. `key` is the item's in `corrections`, so a row holds no text and outlasts a
-- restore. A row without a key marks a reset.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    key TEXT,
    action_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX lessons_by_key ON lessons (key);
CREATE TRIGGER lesson_undone AFTER UPDATE OF undone ON actions BEGIN
    DELETE FROM lessons WHERE action_id = new.id;
END;
-- The state key `learned` is there only while `leanings` follows from the present lessons and messages.
CREATE TRIGGER lesson_erased BEFORE DELETE ON messages BEGIN
    DELETE FROM lessons WHERE key IN (SELECT key FROM corrections WHERE message_id = old.id);
    DELETE FROM state WHERE key = 'learned';
END;
CREATE TRIGGER lesson_added AFTER INSERT ON lessons BEGIN
    DELETE FROM state WHERE key = 'learned';
END;
CREATE TRIGGER lesson_removed AFTER DELETE ON lessons BEGIN
    DELETE FROM state WHERE key = 'learned';
END;

-- What was learned, as it bears on each open item. An item without a row is neutral.
CREATE TABLE leanings (
    concept_id INTEGER PRIMARY KEY REFERENCES concepts ON DELETE CASCADE,
    weight REAL NOT NULL,
    -- Why it is under Maybe.
    demoted TEXT,
    -- It is listed although the reader was unsure of it.
    lifted INTEGER NOT NULL
);

-- What a message is about, as the reader of that version gave it.
CREATE TABLE topics (
    message_id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    reader INTEGER NOT NULL,
    meaning BLOB NOT NULL
);
CREATE TRIGGER topic_edited_away AFTER UPDATE OF subject, body ON messages BEGIN
    DELETE FROM topics WHERE message_id = new.id;
END;
