"""Reads the public inboxes as the product would, together with the message that each reply quotes."""

import gzip
import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.mail.parsing.mime import content_of, open_mail
from subconscious.core.sources.mail.parsing.parties import parse_parties, parse_party
from subconscious.core.sources.mail.text.introductions import introductions
from subconscious.core.sources.mail.text.own_words import passages
from subconscious.core.sources.mail.text.quote_depth import split_lines
from subconscious.core.sources.mail.text.signatures import without_signature
from subconscious.core.text.subjects import marks_reply

Part = Literal["train", "dev", "test"]

# Chosen before any training. The first are only scored, and the second set the thresholds.
TEST_INBOXES = frozenset(
    {"cash-m", "corman-s", "geaccone-t", "hyatt-k", "lavorato-j", "love-p", "quigley-d", "scott-s", "sturm-f"}
)
DEV_INBOXES = frozenset({"arnold-j", "kitchen-l", "taylor-m", "ybarbo-p"})
# Login names cut the surname short.
SURNAME_LETTERS = 5
ALIAS_SHARE = 0.1
# For a mail without a date.
ARRIVED = datetime(2002, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Mail:
    # A hash of its Message-ID, under which its labels are kept.
    key: str
    inbox: str
    # The owner's names and addresses, as they would fill in the `me` setting.
    me: tuple[str, ...]
    raw: bytes
    item: Item
    answered: Item | None


def part_of(inbox: str) -> Part:
    return "test" if inbox in TEST_INBOXES else "dev" if inbox in DEV_INBOXES else "train"


def text_key(text: str, length: int = 12) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:length]


def read_inboxes(data: Path, part: Part) -> Iterator[Mail]:
    folder = data / "mail" / "inboxes"
    owners = json.loads((folder / "owners.json").read_text(encoding="utf-8"))
    boxes = {inbox: gzip.decompress((folder / f"{inbox}.mbox.gz").read_bytes()) for inbox in sorted(owners)}
    # The corpus spells some addresses with a leading dot, which no mail server would accept.
    boxes = {inbox: re.sub(rb"<\.(?=\w+@)", b"<", box) for inbox, box in boxes.items()}
    # The owners are listed by address, and their names are those that they send mail under.
    senders = Counter(line for box in boxes.values() for line in re.findall(rb"\nFrom: (.*<.*>)\n", box))
    parties = (parse_party(line.decode(errors="replace")) for line, _ in reversed(senders.most_common()))
    names = {party.address: party.name for party in parties}
    for inbox in filter(lambda name: part_of(name) == part, boxes):
        items = {}
        for raw in re.split(rb"(?m)^From MAILER-DAEMON .*\n", boxes[inbox])[1:]:
            with suppress(SourceError):
                items[raw] = parse_mail(raw, arrived=ARRIVED)
        addresses = [owners[inbox].lstrip("."), *_aliases(inbox, items.values())]
        me = tuple(dict.fromkeys(filter(None, (*map(names.get, addresses), *addresses))))
        for raw, item in items.items():
            yield Mail(text_key(item.remote_id), inbox, me, raw, item, _answered(raw, item))


def _aliases(inbox: str, items: Collection[Item]) -> list[str]:
    """The list of owners has one address each. Others that get much of the mail and hold the surname are theirs too."""
    surname = inbox.partition("-")[0][:SURNAME_LETTERS]
    received = Counter(party.address for item in items for party in (*item.recipients, *item.copied))
    frequent = (address for address, count in received.items() if count >= ALIAS_SHARE * len(items))
    return [address for address in frequent if surname in address.replace("'", "")]


def _answered(raw: bytes, reply: Item) -> Item | None:
    """The product drops quoted text, since it has the original. These inboxes lack what their owners sent."""
    first = next(quoted_messages(raw, reply), None) if marks_reply(reply.subject) else None
    return first if first and first.body.strip() else None


def quoted_messages(raw: bytes, mail: Item) -> Iterator[Item]:
    """Each message that a mail quotes or forwards, from the top down. Some have no text."""
    lines = split_lines(content_of(open_mail(raw)).text)
    for number, heading in enumerate(introductions(lines).values()):
        text = "\n".join(line.text for line in lines[heading.end :])
        quoted = passages(text, subject=mail.subject, is_reply=True, sent=mail.timestamp)
        author = parse_party(heading.author)
        yield replace(
            mail,
            remote_id=f"answered-by-{mail.remote_id}" + f"-{number}" * bool(number),
            sender=author,
            recipients=parse_parties(heading.recipients) or (mail.sender,),
            copied=(),
            subject=heading.subject or mail.subject,
            body="\n\n".join(without_signature(each.text, author) for each in quoted if each.author is None),
            forwarded_parts=(),
            metadata={},
        )
