"""Getting and running models. Knows nothing of messages or the store."""
