"""One module for each way that mail programs keep mail on disk."""
