"""Sentences of public mail. The project holds only their labels, each under a hash of its text."""

import email
import email.policy
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import sentencex

# Later sentences are mostly those of pasted articles.
SENTENCES_PER_MAIL = 40

_QUOTE_MARKS = re.compile(r"^[> \t]+", re.MULTILINE)
_HEADER_LINE = re.compile(r"^(?:To|Cc|From|Sent|Date|Subject):.*", re.MULTILINE | re.IGNORECASE)


def key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def sentences(data: Path) -> list[str]:
    """Of the mailing lists and the first half of Enron. Its second half is for scoring, and shares no sentence."""
    enron = sorted((data / "mail" / "enron").iterdir())
    lists = sorted(path for path in (data / "mail" / "lists").rglob("*") if path.is_file())
    half = len(enron) // 2
    scored = {sentence for path in enron[half:] for sentence in _read(path)}
    found = (sentence for path in enron[:half] + lists for sentence in list(_read(path))[:SENTENCES_PER_MAIL])
    return [sentence for sentence in dict.fromkeys(found) if sentence not in scored]


def _read(path: Path) -> Iterator[str]:
    body = email.message_from_bytes(path.read_bytes(), policy=email.policy.default).get_body(("plain",))
    content = body.get_payload(decode=True) if body else None
    text = content.decode("latin-1") if isinstance(content, bytes) else ""
    for paragraph in re.split(r"\n\s*\n", _HEADER_LINE.sub("", _QUOTE_MARKS.sub("", text))):
        yield from filter(None, map(str.strip, sentencex.segment("en", " ".join(paragraph.split()))))
