"""Makes a title of a sentence: `edges` and `cuts` find its words, `wordings` adds a topic, and `choice` picks one."""
