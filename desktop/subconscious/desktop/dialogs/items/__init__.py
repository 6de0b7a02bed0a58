"""This package holds the dialogs that add, snooze, merge and export items."""
