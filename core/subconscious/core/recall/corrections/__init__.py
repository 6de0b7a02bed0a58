"""This package holds what the user does to items: edits, merges, snoozes, own items, mutes, undo and export."""
