"""Learns from the user's corrections which items they care for, and says what it has learned."""
