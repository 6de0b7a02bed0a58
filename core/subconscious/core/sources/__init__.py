"""Collectors and file readers. Each turns a service or a file into `Item`s and never writes to it."""
