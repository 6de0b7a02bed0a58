-- These find the few items that the main lists are made of, without reading all that were ever left open.
CREATE INDEX concepts_touched ON concepts (touched_at)
WHERE status = 'open' AND (kind = 'deadline' OR (kind = 'action_item' AND (owner = 'me' OR counterpart = 'me')));
CREATE INDEX concepts_snoozed ON concepts (id) WHERE snoozed_until IS NOT NULL;
