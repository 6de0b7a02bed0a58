"""Matching English turns of phrase."""

import re

from subconscious.core.words import fold

_IMPERATIVE = re.compile(
    r"(?:^|[,:;-] )(?:also |just |then |and |so )?(?:send|call|get|put|take|check|review|book|pay|buy|bring|ask|tell"
    r"|give|email|contact|add|make|set|sign|print|schedule|forward|follow|pick|remind|update|fix|write|look|read"
    r"|confirm|renew|order|submit|finish|prepare|grab|ping|text|share|file|cancel|find|draft|return|talk|invite)\b"
)


def plain(text: str) -> str:
    """The form that patterns are written for: lower case, single spaces, no accents, straight apostrophes."""
    return " ".join(fold(text).split())


def any_of(*patterns: str) -> re.Pattern[str]:
    """Finds any of them, as whole words."""
    return re.compile(rf"(?<![\w'])(?:{'|'.join(patterns)})(?![\w'])")


def is_imperative(text: str) -> bool:
    """Whether plain text, or a clause of it, opens with a verb that tasks often have."""
    return bool(_IMPERATIVE.search(text))
