-- What the hook gave agents, and what agents changed.
CREATE TABLE agent_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    timestamp TEXT NOT NULL,
    event TEXT NOT NULL,
    conversation TEXT NOT NULL,
    text TEXT NOT NULL
);

-- The concepts and threads that an entry quotes. It is erased with any of them.
CREATE TABLE agent_log_quotes (
    entry_id INTEGER NOT NULL REFERENCES agent_log ON DELETE CASCADE,
    concept_id INTEGER REFERENCES concepts ON DELETE CASCADE,
    thread_id INTEGER REFERENCES threads ON DELETE CASCADE
);
CREATE INDEX agent_log_quotes_by_entry ON agent_log_quotes (entry_id);
CREATE INDEX agent_log_quotes_by_concept ON agent_log_quotes (concept_id);
CREATE INDEX agent_log_quotes_by_thread ON agent_log_quotes (thread_id);
CREATE TRIGGER agent_log_quote_erased AFTER DELETE ON agent_log_quotes BEGIN
    DELETE FROM agent_log WHERE id = old.entry_id;
END;

-- What a conversation already holds, so that it is not given twice. Concept ids are never reused.
CREATE TABLE agent_told (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    concept_id INTEGER NOT NULL,
    UNIQUE (conversation, concept_id)
);
