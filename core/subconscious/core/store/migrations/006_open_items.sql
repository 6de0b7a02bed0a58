-- What the lists of open items are chosen by, so that choosing reads no concept.
CREATE INDEX concepts_open ON concepts (due, at, id, kind, owner, touched_at, snoozed_until, message_id)
WHERE status = 'open' AND (kind = 'deadline' OR (kind = 'action_item' AND (owner = 'me' OR counterpart = 'me')));
