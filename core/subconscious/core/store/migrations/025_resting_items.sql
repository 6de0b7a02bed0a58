-- The list that an open item ends up in when it is left alone: 1 for the owed, 2 for the older, and 0 for neither.
-- A long list's length is then that of one range here.
CREATE INDEX concepts_resting ON concepts (
    CASE WHEN kind = 'deadline' THEN 0 WHEN due IS NULL THEN 2 WHEN metadata ->> 'moment' THEN 0
        WHEN owner IS NOT 'me' OR (metadata ->> 'unsure' AND touched_at <= at) THEN 2 ELSE 1 END,
    message_id, at
) WHERE status = 'open' AND (kind = 'deadline' OR (kind = 'action_item' AND (owner = 'me' OR counterpart = 'me')));
