-- What a card of Reply or Nudge has besides, as `domain.approval.Reply` describes it. NULL for a task's.
ALTER TABLE approvals ADD COLUMN reply TEXT;
CREATE INDEX approvals_replies ON approvals (last_message) WHERE reply IS NOT NULL;
CREATE TRIGGER reply_erased AFTER UPDATE OF erased ON approvals WHEN new.erased BEGIN
    UPDATE approvals SET reply = NULL WHERE id = new.id;
END;
