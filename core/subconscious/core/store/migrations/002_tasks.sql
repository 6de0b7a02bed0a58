CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    system TEXT NOT NULL DEFAULT '',
    enabled INTEGER NOT NULL DEFAULT 1,
    schedule TEXT NOT NULL DEFAULT '{}',
    -- NULL is every source. Ids are never reused, so an erased source only narrows the list.
    source_ids TEXT,
    grants TEXT NOT NULL DEFAULT '[]',
    last_run TEXT,
    waiting TEXT,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    retry TEXT,
    rounds INTEGER NOT NULL DEFAULT 0,
    counted_from TEXT NOT NULL DEFAULT '1970-01-01T00:00:00+00:00',
    seq INTEGER NOT NULL DEFAULT 0,
    horizon TEXT,
    added_seq INTEGER NOT NULL DEFAULT 0,
    pinned_seq INTEGER
);
INSERT INTO tasks (system, title) VALUES
    ('sources', 'Check sources for errors or disconnection'),
    ('review', 'Review new memory for actionable items'),
    ('health', 'Monitor health: model, database, disk and connections');

-- What a task has told of, so that it tells once. Keys hold no text.
CREATE TABLE task_told (
    key TEXT NOT NULL,
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (task_id, key)
) WITHOUT ROWID;
CREATE INDEX task_told_by_message ON task_told (message_id);

-- Entries and writes outlive a task that is removed, so they keep its title.
CREATE TABLE activity (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL,
    task_title TEXT NOT NULL,
    at REAL NOT NULL,
    timestamp TEXT NOT NULL,
    since TEXT NOT NULL,
    runs INTEGER NOT NULL DEFAULT 1,
    state TEXT NOT NULL,
    result TEXT NOT NULL DEFAULT '',
    cited TEXT NOT NULL DEFAULT '[]',
    report TEXT NOT NULL DEFAULT ''
);
CREATE INDEX activity_by_time ON activity (at);
CREATE INDEX activity_by_task ON activity (task_id, id);

-- The messages that an entry's result or report drew on. It is erased with any of them.
CREATE TABLE activity_messages (
    entry_id INTEGER NOT NULL REFERENCES activity ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (message_id, entry_id)
) WITHOUT ROWID;
CREATE INDEX activity_messages_by_entry ON activity_messages (entry_id);
CREATE TRIGGER activity_message_erased AFTER DELETE ON activity_messages BEGIN
    DELETE FROM activity WHERE id = old.entry_id;
END;

-- Cards, and writes that a grant covered. A row that was or may have been sent is never deleted.
CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL,
    task_title TEXT NOT NULL,
    -- Hashes: of what makes it the same write, and of its words.
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    -- The grant that it was sent under. NULL for a card.
    under_grant TEXT,
    account_id INTEGER REFERENCES sources ON DELETE SET NULL,
    status TEXT NOT NULL,
    note TEXT,
    timestamp TEXT NOT NULL,
    expires TEXT NOT NULL,
    settled TEXT,
    settled_at REAL,
    erased INTEGER NOT NULL DEFAULT 0,
    action TEXT NOT NULL,
    destination TEXT NOT NULL,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL,
    flags TEXT NOT NULL,
    about INTEGER,
    -- What could overtake it: the items that were open, and the last message stored, when it was made.
    concepts TEXT NOT NULL,
    last_message INTEGER NOT NULL
);
CREATE INDEX approvals_by_key ON approvals (key);
CREATE INDEX approvals_by_fingerprint ON approvals (fingerprint);
CREATE INDEX approvals_by_status ON approvals (status);

CREATE TABLE approval_messages (
    approval_id INTEGER NOT NULL REFERENCES approvals ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (message_id, approval_id)
) WITHOUT ROWID;
CREATE INDEX approval_messages_by_approval ON approval_messages (approval_id);
-- The content goes with any of its messages. The hashes stay, so that it is never sent again.
CREATE TRIGGER approval_message_erased AFTER DELETE ON approval_messages BEGIN
    UPDATE approvals SET erased = 1, subject = '', text = '', reason = '', evidence = '[]', flags = '[]',
        note = NULL, destination = iif(instr(task_title || coalesce(under_grant, ''), destination), destination, ''),
        status = iif(status IN ('pending', 'failed'), 'withdrawn', status)
    WHERE id = old.approval_id;
END;
