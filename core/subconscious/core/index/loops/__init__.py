"""Open loops: what later messages do to earlier items. All of it is code, so it works without a language model."""
