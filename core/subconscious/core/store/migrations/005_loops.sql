-- Open loops. An item's status, date and owner follow from what its own message said and from its receipts,
-- so erasing a receipt undoes what it did.

-- What was found in a message, kept so that it can be linked again without the spotter.
CREATE TABLE readings (
    message_id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    at REAL NOT NULL,
    -- Something before it has changed since it was linked.
    stale INTEGER NOT NULL DEFAULT 0,
    said TEXT NOT NULL,
    drafts TEXT NOT NULL
);
CREATE INDEX readings_stale ON readings (at) WHERE stale;

-- Hashes of a message's threads and parties. Messages bear on each other only if they share one.
CREATE TABLE ties (
    tie INTEGER NOT NULL,
    at REAL NOT NULL,
    message_id INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    -- The message holds an item or is the receipt of one.
    bearing INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tie, at, message_id)
) WITHOUT ROWID;
CREATE INDEX ties_by_message ON ties (message_id);
CREATE INDEX ties_bearing ON ties (tie, at, message_id) WHERE bearing;

-- What a receipt changes. NULL changes nothing.
ALTER TABLE receipts ADD COLUMN status TEXT;
ALTER TABLE receipts ADD COLUMN due TEXT;
ALTER TABLE receipts ADD COLUMN owner TEXT;

ALTER TABLE concepts ADD COLUMN first_due TEXT;
ALTER TABLE concepts ADD COLUMN first_owner TEXT;
-- The last message that had been indexed when the user last set the status. Their word outranks all up to it.
ALTER TABLE concepts ADD COLUMN corrected_seq INTEGER NOT NULL DEFAULT 0;
UPDATE concepts SET first_due = due, first_owner = owner;

CREATE TRIGGER concept_corrected AFTER UPDATE OF corrected ON concepts BEGIN
    UPDATE concepts SET corrected_seq = coalesce((SELECT max(seq) FROM messages), 0) WHERE id = new.id;
END;

CREATE VIEW dated_receipts AS
SELECT r.*, m.at, m.seq FROM receipts r CROSS JOIN messages m ON m.id = r.message_id;

CREATE VIEW concept_outcomes AS
SELECT c.id,
    iif(c.corrected, c.status, coalesce((
        SELECT status FROM dated_receipts
        WHERE concept_id = c.id AND status IS NOT NULL AND (seq IS NULL OR seq > c.corrected_seq)
        ORDER BY at DESC, message_id DESC
    ), 'open')) AS status,
    coalesce((
        SELECT due FROM dated_receipts WHERE concept_id = c.id AND due IS NOT NULL ORDER BY at DESC, message_id DESC
    ), c.first_due) AS due,
    coalesce((
        SELECT owner FROM dated_receipts WHERE concept_id = c.id AND owner IS NOT NULL ORDER BY at DESC, message_id DESC
    ), c.first_owner) AS owner,
    max(c.at, coalesce((SELECT max(at) FROM dated_receipts WHERE concept_id = c.id), c.at)) AS touched_at
FROM concepts c JOIN messages m ON m.id = c.message_id;

CREATE TRIGGER receipt_erased AFTER DELETE ON receipts BEGIN
    UPDATE concepts SET (status, due, owner, touched_at) = (o.status, o.due, o.owner, o.touched_at)
    FROM concept_outcomes o WHERE o.id = old.concept_id AND concepts.id = old.concept_id;
    -- A `context` receipt is an earlier message, whose words are in the body.
    UPDATE concepts SET body = quote, phrased = 0 WHERE id = old.concept_id AND old.role = 'context';
    -- A repetition is an item of its own once the original is gone, and later receipts may read differently.
    UPDATE readings SET stale = 1 WHERE message_id IN (
        SELECT old.message_id WHERE old.role != 'context'
        UNION ALL SELECT message_id FROM concepts WHERE id = old.concept_id AND old.role = 'context'
        UNION ALL SELECT message_id FROM dated_receipts WHERE concept_id = old.concept_id AND role != 'context'
            AND NOT EXISTS (SELECT 1 FROM messages WHERE id = old.message_id)
    );
END;
