"""Drafts an answer to what the user owes, or a nudge for what they await, as a card for the gate."""
