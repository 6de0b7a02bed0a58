-- What the user said "this too" or "not this" of. A message is named as its source names it, since ids change in a
-- restore, and a row waits until its message is collected again.
CREATE TABLE task_examples (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    source_type TEXT NOT NULL,
    remote_id TEXT NOT NULL,
    variant TEXT NOT NULL,
    wanted INTEGER NOT NULL,
    -- The span of the message's text that the user picked. It is empty if they picked none.
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    timestamp TEXT NOT NULL,
    UNIQUE (remote_id, source_type, variant, task_id)
);
CREATE TRIGGER example_erased AFTER DELETE ON messages BEGIN
    DELETE FROM task_examples
    WHERE remote_id = old.remote_id AND source_type = old.source_type AND variant = old.variant;
END;
