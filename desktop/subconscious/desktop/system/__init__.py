"""What differs between macOS, Windows and Linux."""
