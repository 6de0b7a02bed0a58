"""Looks over recent memory for what the user has not noticed, and follows it as threads."""
