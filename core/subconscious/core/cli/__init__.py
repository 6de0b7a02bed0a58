"""The console command. It parses and prints; `App` does the work."""
