"""Clashes and harmless twins planted in real inboxes, with their replay and scorer."""
