"""Removes signatures."""

from subconscious.core.sources.protocol import Party


def without_signature(text: str, writer: Party) -> str:
    return text.partition("\n-- \n")[0].strip()
