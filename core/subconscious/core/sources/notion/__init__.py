"""Notion: pages, database rows and comments."""
