-- What sentences state that another message could clash with.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    quote TEXT NOT NULL,
    kind TEXT NOT NULL,
    thing TEXT NOT NULL,
    quantities TEXT NOT NULL,
    period TEXT,
    borrowed INTEGER NOT NULL,
    author TEXT NOT NULL,
    written TEXT NOT NULL,
    forwarded INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    expires REAL NOT NULL,
    meaning BLOB NOT NULL,
    -- It has been compared with the facts that are nearest to it.
    paired INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX facts_by_message ON facts (message_id);
CREATE INDEX facts_by_expiry ON facts (expires);
CREATE INDEX facts_of_entries ON facts (id) WHERE entry;
CREATE INDEX facts_unpaired ON facts (id) WHERE NOT paired;
CREATE TRIGGER fact_edited_away AFTER UPDATE OF subject, body ON messages BEGIN
    DELETE FROM facts WHERE message_id = new.id AND NOT instr(new.subject, quote) AND NOT instr(new.body, quote);
END;

-- The reader's answer for two facts, kept so that no pair is read twice.
CREATE TABLE fact_links (
    earlier INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    later INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    relation TEXT NOT NULL,
    chance REAL NOT NULL,
    PRIMARY KEY (earlier, later)
) WITHOUT ROWID;
CREATE INDEX fact_links_by_later ON fact_links (later);

-- The language model's answer for a doubtful clash, under a hash of the question.
CREATE TABLE clash_judgements (question TEXT PRIMARY KEY, confirmed INTEGER NOT NULL, at REAL NOT NULL) WITHOUT ROWID;

-- A clash needs no new evidence to stay. It is settled at this time, if nothing has settled it before.
ALTER TABLE threads ADD COLUMN holds_until TEXT;
