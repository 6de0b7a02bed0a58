-- Each new sender's name is looked for in the unread mail. Without this, that reads every mail.
CREATE INDEX messages_unread_by_name ON messages (sender_name, at) WHERE unread;
