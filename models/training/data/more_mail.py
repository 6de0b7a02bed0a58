"""Finds real mail to teach from beyond the inboxes: what they quote, two more corpora, and what those quote.

None of it has an owner, so each message is read as one of its recipients would.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.text.subjects import marks_reply
from training.data.inboxes import ARRIVED, Mail, quoted_messages, text_key

CORPORA = ("enron", "lists")


def more_mail(data: Path, inboxes: Iterable[Mail]) -> Iterator[Mail]:
    for mail in inboxes:
        yield from _thread(list(quoted_messages(mail.raw, mail.item)))
    for path in (path for name in CORPORA for path in sorted((data / "mail" / name).glob("*.eml"))):
        with suppress(SourceError):
            item = parse_mail(raw := path.read_bytes(), arrived=ARRIVED)
            # A list's address stands for its one reader, so these teach how people write to a stranger.
            item = replace(item, group=False, bulk=False) if path.parent.name == "lists" else item
            yield from _thread([item, *quoted_messages(raw, item)])


def _thread(newest_first: list[Item]) -> Iterator[Mail]:
    for item, below in pairwise([*newest_first, None]):
        if item and item.body.strip() and (readers := item.recipients + item.copied):
            key = text_key(item.body)
            owner = readers[int(key, 16) % len(readers)]
            answered = below if below and below.body.strip() and marks_reply(item.subject) else None
            yield Mail(key, "", tuple(filter(None, (owner.name, owner.address))), b"", item, answered)
