-- The user's edits, merges, mutes and own items, and the record of each action that lets it be undone.

-- What the user said of an item, as `store.memory.edits` describes it. NULL if they said nothing.
ALTER TABLE concepts ADD COLUMN edits TEXT;
-- The kind, title and counterpart that the item would have without its edits.
ALTER TABLE concepts ADD COLUMN unedited TEXT;
CREATE INDEX concepts_edited ON concepts (id) WHERE edits IS NOT NULL;
CREATE INDEX concepts_merged ON concepts (edits ->> 'merged') WHERE edits ->> 'merged' IS NOT NULL;
CREATE INDEX concepts_awaiting_reply ON concepts (id) WHERE edits ->> 'reply_after' IS NOT NULL;

-- Whatever writes to an edited field, be it a reply, a new reading or the agenda, the user's value is put back.
CREATE TRIGGER concept_overwritten AFTER UPDATE OF kind, body, due, owner, counterpart, edits ON concepts
WHEN new.edits IS NOT NULL BEGIN
    UPDATE concepts SET
        unedited = json_object(
            'kind', iif(kind = old.kind AND old.edits IS NOT NULL, unedited ->> 'kind', kind),
            'body', iif(body = old.body AND old.edits IS NOT NULL, unedited ->> 'body', body),
            'counterpart',
            iif(counterpart IS old.counterpart AND old.edits IS NOT NULL, unedited ->> 'counterpart', counterpart)
        ),
        kind = coalesce(edits ->> 'kind', kind),
        body = coalesce(edits ->> 'body', body),
        due = iif(edits -> 'due' IS NULL, due, edits ->> 'due'),
        owner = iif(edits -> 'owner' IS NULL, owner, edits ->> 'owner'),
        counterpart = iif(edits -> 'counterpart' IS NULL, counterpart, edits ->> 'counterpart')
    WHERE id = new.id;
END;

ALTER TABLE corrections ADD COLUMN edits TEXT;
-- The item that the row is about in this database, and its message. An invitation's item may be made anew.
ALTER TABLE corrections ADD COLUMN concept_id INTEGER;
ALTER TABLE corrections ADD COLUMN message_id INTEGER;
CREATE INDEX corrections_by_message ON corrections (message_id) WHERE message_id IS NOT NULL;
-- An edited title may hold the message's words.
CREATE TRIGGER corrected_message_erased AFTER DELETE ON messages BEGIN
    UPDATE corrections SET edits = NULL, concept_id = NULL, message_id = NULL WHERE message_id = old.id;
END;

-- Each merged item, and the one that it is part of. It stands alone again if that one is erased.
CREATE VIEW merges AS
SELECT part.id, k.concept_id AS into_id, part.edits ->> 'merged_at' AS at
FROM concepts part INDEXED BY concepts_merged CROSS JOIN corrections k ON k.key = part.edits ->> 'merged'
    CROSS JOIN concepts kept ON kept.id = k.concept_id
WHERE part.edits ->> 'merged' IS NOT NULL;

-- An item that has no date of its own takes the earliest of those that were merged into it.
DROP VIEW concept_outcomes;
CREATE VIEW concept_outcomes AS
SELECT c.id,
    iif(c.corrected, c.status, coalesce((
        SELECT status FROM dated_receipts
        WHERE concept_id = c.id AND status IS NOT NULL AND (seq IS NULL OR seq > c.corrected_seq)
        ORDER BY at DESC, message_id DESC
    ), 'open')) AS status,
    coalesce((
        SELECT due FROM dated_receipts WHERE concept_id = c.id AND due IS NOT NULL ORDER BY at DESC, message_id DESC
    ), c.first_due, (SELECT min(part.due) FROM merges CROSS JOIN concepts part USING (id) WHERE into_id = c.id)) AS due,
    coalesce((
        SELECT owner FROM dated_receipts WHERE concept_id = c.id AND owner IS NOT NULL ORDER BY at DESC, message_id DESC
    ), c.first_owner) AS owner,
    max(c.at, coalesce((SELECT max(at) FROM dated_receipts WHERE concept_id = c.id), c.at)) AS touched_at
FROM concepts c JOIN messages m ON m.id = c.message_id;
-- These may run inside `concept_overwritten`, which then wouldn't put an edited date back.
CREATE TRIGGER merged_item_changed AFTER UPDATE OF due, edits ON concepts
WHEN coalesce(old.edits ->> 'merged', new.edits ->> 'merged') IS NOT NULL BEGIN
    UPDATE concepts SET due = (SELECT due FROM concept_outcomes o WHERE o.id = concepts.id)
    WHERE edits -> 'due' IS NULL
        AND id IN (SELECT concept_id FROM corrections WHERE key IN (old.edits ->> 'merged', new.edits ->> 'merged'));
END;
CREATE TRIGGER merged_item_erased AFTER DELETE ON concepts WHEN old.edits ->> 'merged' IS NOT NULL BEGIN
    UPDATE concepts SET due = (SELECT due FROM concept_outcomes o WHERE o.id = concepts.id)
    WHERE edits -> 'due' IS NULL AND id IN (SELECT concept_id FROM corrections WHERE key = old.edits ->> 'merged');
END;

-- The items that the user typed are saved for a restore as agents' notes are.
CREATE TRIGGER item_typed AFTER INSERT ON messages
WHEN (SELECT kind FROM sources WHERE id = new.source_id) = 'typed' BEGIN
    INSERT INTO remembered VALUES (new.id);
END;

-- `who` is as the user gave it. `pattern` is an address, an @domain, or the name of a sender, channel or chat.
CREATE TABLE mutes (id INTEGER PRIMARY KEY, who TEXT NOT NULL, pattern TEXT NOT NULL UNIQUE, since TEXT NOT NULL);
CREATE TABLE muted_messages (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    mute_id INTEGER NOT NULL REFERENCES mutes ON DELETE CASCADE,
    PRIMARY KEY (message_id, mute_id)
) WITHOUT ROWID;
CREATE INDEX muted_messages_by_mute ON muted_messages (mute_id);

-- Muting a sender or a domain leaves the user's own messages alone. Muting a channel or a chat covers all of it.
CREATE VIEW mute_matches AS
SELECT m.id AS message_id, x.id AS mute_id FROM mutes x, messages m
WHERE (m.source_type NOT IN ('mail', 'calendar') AND m.place = x.pattern COLLATE NOCASE)
    OR (NOT m.from_me AND (
        x.pattern COLLATE NOCASE IN (m.sender_address, m.sender_name)
        OR (x.pattern GLOB '@*'
            AND substr(m.sender_address, -length(x.pattern)) IN (x.pattern, '.' || substr(x.pattern, 2)))
    ));
CREATE TRIGGER mute_added AFTER INSERT ON mutes BEGIN
    INSERT INTO muted_messages SELECT * FROM mute_matches WHERE mute_id = new.id;
END;
CREATE TRIGGER muted_message_added AFTER INSERT ON messages BEGIN
    INSERT INTO muted_messages SELECT * FROM mute_matches WHERE message_id = new.id;
END;
CREATE TRIGGER muted_message_changed AFTER UPDATE OF from_me, place ON messages BEGIN
    DELETE FROM muted_messages WHERE message_id = new.id;
    INSERT INTO muted_messages SELECT * FROM mute_matches WHERE message_id = new.id;
END;

-- Each thing that the user did. `before` is what undoing it puts back: here a mute, and below an item or a thread.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    who TEXT,
    before TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE action_items (
    action_id INTEGER NOT NULL REFERENCES actions ON DELETE CASCADE,
    concept_id INTEGER NOT NULL REFERENCES concepts ON DELETE CASCADE,
    -- NULL if the action made the item.
    before TEXT,
    PRIMARY KEY (action_id, concept_id)
) WITHOUT ROWID;
CREATE INDEX action_items_by_concept ON action_items (concept_id);
CREATE TABLE action_threads (
    action_id INTEGER NOT NULL REFERENCES actions ON DELETE CASCADE,
    thread_id INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    before TEXT NOT NULL,
    PRIMARY KEY (action_id, thread_id)
) WITHOUT ROWID;
CREATE INDEX action_threads_by_thread ON action_threads (thread_id);
