"""The engine: store, sources, the three jobs and the command line. No Qt."""
