"""Slack: the live collector, exports and posting."""
