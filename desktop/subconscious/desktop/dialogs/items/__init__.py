"""This package holds the dialogs that add, answer, snooze, merge and export items."""
