-- Columns called `at` or `…_at` hold seconds since 1970, for sorting. Other times are ISO 8601 text.

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    kind TEXT NOT NULL,
    options TEXT NOT NULL,
    added TEXT NOT NULL,
    since TEXT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    share INTEGER NOT NULL DEFAULT 0,
    agent_written INTEGER NOT NULL DEFAULT 0,
    remote_ok INTEGER NOT NULL DEFAULT 0,
    exclude TEXT NOT NULL DEFAULT '[]',
    removed INTEGER NOT NULL DEFAULT 0,
    last_attempt TEXT,
    last_success TEXT,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    cursor TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources,
    source_type TEXT NOT NULL,
    remote_id TEXT NOT NULL,
    variant TEXT NOT NULL,
    at REAL NOT NULL,
    timestamp TEXT NOT NULL,
    seq INTEGER,
    unread INTEGER NOT NULL DEFAULT 1,
    -- Why indexing it failed, and how often it has.
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    history INTEGER NOT NULL,
    sender_name TEXT NOT NULL,
    sender_address TEXT NOT NULL,
    -- What the source itself said, kept so that `from_me` and `to_me` can follow the `me` setting.
    marked_from_me INTEGER NOT NULL,
    marked_to_me INTEGER NOT NULL,
    from_me INTEGER NOT NULL,
    to_me INTEGER NOT NULL,
    in_group INTEGER NOT NULL,
    bulk INTEGER NOT NULL,
    place TEXT NOT NULL,
    conversation TEXT NOT NULL,
    link TEXT NOT NULL,
    recipients TEXT NOT NULL,
    copied TEXT NOT NULL,
    credits TEXT NOT NULL,
    metadata TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    -- The row id in the search index. It sorts by hour, so the newest matches are read first.
    search_id INTEGER GENERATED ALWAYS AS ((max(CAST(at / 3600 AS INTEGER), 0) << 36) + id),
    UNIQUE (source_type, remote_id, variant)
);
CREATE INDEX messages_by_time ON messages (at);
CREATE INDEX messages_by_seq ON messages (seq);
CREATE INDEX messages_by_source ON messages (source_id);
CREATE INDEX messages_by_conversation ON messages (conversation, at);
CREATE INDEX messages_unread ON messages (at) WHERE unread;
CREATE INDEX messages_failed ON messages (id) WHERE error IS NOT NULL;

-- Every source that brought a message: one mail can arrive in two accounts.
CREATE TABLE copies (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    PRIMARY KEY (message_id, source_id)
) WITHOUT ROWID;
CREATE INDEX copies_by_source ON copies (source_id);

CREATE TABLE concepts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    touched_at REAL NOT NULL,
    status TEXT NOT NULL,
    corrected INTEGER NOT NULL DEFAULT 0,
    snoozed_until TEXT,
    owner TEXT,
    counterpart TEXT,
    due TEXT,
    phrased INTEGER NOT NULL,
    person_id INTEGER UNIQUE,
    quote TEXT NOT NULL,
    body TEXT NOT NULL,
    metadata TEXT NOT NULL,
    search_id INTEGER GENERATED ALWAYS AS ((max(CAST(at / 3600 AS INTEGER), 0) << 36) + id)
);
CREATE INDEX concepts_by_message ON concepts (message_id);
CREATE INDEX concepts_by_time ON concepts (at);
CREATE INDEX concepts_by_kind ON concepts (kind, at);
CREATE INDEX concepts_unphrased ON concepts (at) WHERE NOT phrased;
CREATE INDEX concepts_due ON concepts (due) WHERE due IS NOT NULL AND status = 'open';

CREATE TABLE receipts (
    concept_id INTEGER NOT NULL REFERENCES concepts ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    role TEXT NOT NULL,
    quote TEXT NOT NULL,
    PRIMARY KEY (concept_id, message_id, role)
);
CREATE INDEX receipts_by_message ON receipts (message_id);

-- A person is the set of their appearances, so erasing a message erases what it told of them.
CREATE TABLE appearances (
    person_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    name_key TEXT NOT NULL,
    address_key TEXT NOT NULL,
    role TEXT NOT NULL,
    UNIQUE (message_id, name_key, address_key)
);
CREATE INDEX appearances_by_person ON appearances (person_id, message_id);
CREATE INDEX appearances_by_alias ON appearances (person_id, name, address_key);
CREATE INDEX appearances_by_name ON appearances (name_key);
CREATE INDEX appearances_by_address ON appearances (address_key);

-- `searchable` is registered by the application: it separates Chinese and Japanese characters.
-- `facets` holds what a search can be narrowed by, as words that begin with a private-use character. They
-- let the index skip what a filter would drop. One may be left over, so the filter itself is still applied.
CREATE VIEW message_facets AS
SELECT id, char(0xE000) || source_type || ' ' || char(0xE000) || source_id || coalesce((
    SELECT group_concat(' ' || char(0xE000) || source_id, '') FROM copies
    WHERE message_id = m.id AND source_id != m.source_id
), '') AS facets
FROM messages m;

CREATE VIRTUAL TABLE message_search USING fts5 (
    subject, body, people, facets, content = '', contentless_delete = 1, prefix = '2 3',
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIEW message_words AS
SELECT id, search_id, searchable(subject) AS subject, searchable(body) AS body,
    searchable(sender_name || ' ' || sender_address || ' ' || coalesce((
        SELECT group_concat(value ->> 0 || ' ' || (value ->> 1), ' ') FROM json_each(recipients) WHERE key < 10
    ), '')) AS people,
    facets
FROM messages JOIN message_facets USING (id);
CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT INTO message_search (rowid, subject, body, people, facets)
    SELECT search_id, subject, body, people, facets FROM message_words WHERE id = new.id;
END;
CREATE TRIGGER message_edited AFTER UPDATE OF subject, body ON messages BEGIN
    DELETE FROM message_search WHERE rowid = old.search_id;
    INSERT INTO message_search (rowid, subject, body, people, facets)
    SELECT search_id, subject, body, people, facets FROM message_words WHERE id = new.id;
END;
CREATE TRIGGER message_erased AFTER DELETE ON messages BEGIN
    DELETE FROM message_search WHERE rowid = old.search_id;
END;

-- `tags` lets plain words ask for a kind: "what did we decide", "deadline".
CREATE VIRTUAL TABLE concept_search USING fts5 (
    words, context, tags, facets, content = '', contentless_delete = 1, prefix = '2 3',
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIEW concept_words AS
SELECT c.id, c.search_id,
    searchable(iif(c.body = c.quote, c.quote, c.body || ' ' || c.quote)) AS words,
    searchable(iif(c.kind = 'person', '', m.subject || ' ' || coalesce(c.metadata ->> 'author', '') || ' '
        || coalesce(c.owner, '') || ' ' || coalesce(c.counterpart, ''))) AS context,
    CASE c.kind
        WHEN 'decision' THEN 'decision decide'
        WHEN 'concern' THEN 'concern worry'
        WHEN 'action_item' THEN 'action item todo ' || coalesce(c.metadata ->> 'label', '')
        ELSE ''
    END || iif(c.due IS NULL, '', ' deadline due') AS tags,
    f.facets || ' ' || char(0xE000) || replace(c.kind, '_', '') || ' ' || char(0xE000) || replace(c.status, '_', '')
        || iif(c.due IS NULL, '', ' ' || char(0xE000) || 'deadline') AS facets
FROM concepts c JOIN messages m ON m.id = c.message_id JOIN message_facets f ON f.id = m.id;
CREATE TRIGGER concept_added AFTER INSERT ON concepts BEGIN
    INSERT INTO concept_search (rowid, words, context, tags, facets)
    SELECT search_id, words, context, tags, facets FROM concept_words WHERE id = new.id;
END;
CREATE TRIGGER concept_edited
AFTER UPDATE OF kind, status, quote, body, owner, counterpart, due, at, message_id ON concepts BEGIN
    DELETE FROM concept_search WHERE rowid = old.search_id;
    INSERT INTO concept_search (rowid, words, context, tags, facets)
    SELECT search_id, words, context, tags, facets FROM concept_words WHERE id = new.id;
END;
CREATE TRIGGER concept_erased AFTER DELETE ON concepts BEGIN
    DELETE FROM concept_search WHERE rowid = old.search_id;
END;

-- A second source brought the message: have it and its concepts indexed again, with that source's facet.
CREATE TRIGGER copy_added AFTER INSERT ON copies
WHEN new.source_id != (SELECT source_id FROM messages WHERE id = new.message_id) BEGIN
    UPDATE messages SET subject = subject WHERE id = new.message_id;
    UPDATE concepts SET kind = kind WHERE message_id = new.message_id;
END;

CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    started TEXT NOT NULL,
    finished TEXT,
    progress TEXT,
    summary TEXT NOT NULL DEFAULT '',
    problems TEXT NOT NULL DEFAULT '[]'
);

-- Run Now, left for whichever process is the engine.
CREATE TABLE run_requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    jobs TEXT NOT NULL,
    taken INTEGER NOT NULL DEFAULT 0,
    outcomes TEXT
);

CREATE TABLE model_usage (
    day TEXT PRIMARY KEY,
    calls INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    generated_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL
);

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    target INTEGER,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    asked INTEGER NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,
    shown_at REAL
);
CREATE INDEX notices_by_state ON notices (state, shown_at);

-- The messages that a notice tells of. It is erased with any of them.
CREATE TABLE notice_messages (
    notice_id INTEGER NOT NULL REFERENCES notices ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (message_id, notice_id)
) WITHOUT ROWID;
CREATE INDEX notice_messages_by_notice ON notice_messages (notice_id);
CREATE TRIGGER notice_message_erased AFTER DELETE ON notice_messages BEGIN
    DELETE FROM notices WHERE id = old.notice_id;
END;

-- Hashes of three-word runs of what we wrote, to know it when it comes back.
CREATE TABLE echoes (shingle INTEGER PRIMARY KEY, at REAL NOT NULL);

CREATE TABLE contacts (host TEXT PRIMARY KEY, times INTEGER NOT NULL, last TEXT NOT NULL);

CREATE TABLE remote_questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    timestamp TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    text TEXT NOT NULL
);
