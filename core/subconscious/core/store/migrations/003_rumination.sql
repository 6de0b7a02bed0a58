CREATE TABLE threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    signal TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    topic TEXT NOT NULL,
    score INTEGER NOT NULL,
    started TEXT NOT NULL,
    tier TEXT NOT NULL,
    cycles INTEGER NOT NULL,
    absences INTEGER NOT NULL,
    last_evidence TEXT NOT NULL,
    ended_reason TEXT,
    shown INTEGER NOT NULL,
    -- The misses that an absence had come to when it last counted.
    missed INTEGER NOT NULL DEFAULT 0,
    notified INTEGER NOT NULL DEFAULT 0,
    feedback TEXT,
    -- The open item that it is about. It has no foreign key: a thread whose item is gone is settled.
    concept_id INTEGER
);
CREATE INDEX threads_by_tier ON threads (tier);
CREATE TRIGGER thread_erased AFTER DELETE ON threads BEGIN
    DELETE FROM notices WHERE kind = 'insight' AND target = old.id;
END;

-- Hashes that tell a finding when it comes up again. They outlive an erased thread, so that fixing a typo
-- in a note neither repeats a notification nor undoes a dismissal.
CREATE TABLE thread_anchors (
    anchor TEXT PRIMARY KEY,
    thread_id INTEGER REFERENCES threads ON DELETE SET NULL,
    dismissed INTEGER NOT NULL DEFAULT 0,
    at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX thread_anchors_by_thread ON thread_anchors (thread_id);

-- Every candidate, kept or dropped.
CREATE TABLE insights (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL,
    signal TEXT NOT NULL,
    at REAL NOT NULL,
    timestamp TEXT NOT NULL,
    text TEXT NOT NULL,
    score INTEGER NOT NULL,
    kept INTEGER NOT NULL,
    reason TEXT NOT NULL,
    thread_id INTEGER REFERENCES threads ON DELETE SET NULL,
    feedback TEXT
);
CREATE INDEX insights_by_fingerprint ON insights (fingerprint);
CREATE INDEX insights_by_thread ON insights (thread_id);

-- A quote of one insight or one thread. Either is erased with any of its quotes.
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,
    insight_id INTEGER REFERENCES insights ON DELETE CASCADE,
    thread_id INTEGER REFERENCES threads ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    quote TEXT NOT NULL,
    role TEXT NOT NULL,
    author TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    noticed TEXT NOT NULL
);
CREATE INDEX evidence_by_insight ON evidence (insight_id);
CREATE INDEX evidence_by_thread ON evidence (thread_id);
CREATE INDEX evidence_by_message ON evidence (message_id);
CREATE TRIGGER evidence_erased AFTER DELETE ON evidence BEGIN
    DELETE FROM insights WHERE id = old.insight_id;
    DELETE FROM threads WHERE id = old.thread_id;
END;
CREATE TRIGGER evidence_edited_away AFTER UPDATE OF subject, body ON messages BEGIN
    DELETE FROM evidence WHERE message_id = new.id AND NOT instr(new.subject, quote) AND NOT instr(new.body, quote);
END;

-- Whether the run stood inside quotation marks, and the last message that was stored before we wrote it.
ALTER TABLE echoes ADD COLUMN quoted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE echoes ADD COLUMN after_message INTEGER;
