"""Matching English turns of phrase."""

import re

from subconscious.core.words import fold


def plain(text: str) -> str:
    """The form that patterns are written for: lower case, single spaces, no accents, straight apostrophes."""
    return " ".join(fold(text).split())


def any_of(*patterns: str) -> re.Pattern[str]:
    """Finds any of them, as whole words."""
    return re.compile(rf"(?<![\w'])(?:{'|'.join(patterns)})(?![\w'])")
