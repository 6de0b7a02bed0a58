"""This package trains the small models that the chat and note readers use."""
