"""Reads the cases in `data/modern`, which a model wrote and labelled apart from the training examples.

    = item 03-20 84.20 closed
    > 03-06 08:12 | notice | Name local@firm | Subject
    A paragraph.
    Label :: a table's value
    [A button]
    ! Header: value
    {"@type": "JSON-LD"}
    @ attachment.pdf
    The file's paragraphs, where "~ terms" stands for `passages/terms.txt`.

A case starts with what is expected: item, deadline, either, event or nothing. Its day follows ("-" for none, and "/"
between days that are equally right), then its amount, and whether later messages leave it closed or open. A message
starts with its time in 2026, its style (see `mail`), its sender ("me to Name" for the owner) and its subject. The time
may be left out, and a later message without a sender or a subject has the first one's. A backslash breaks a line.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

DATA = Path(__file__).parents[1] / "data" / "modern"
PARTS = ("dev", "held_out")
# Each language has one file, which serves both parts.
LANGUAGES = ("german", "spanish", "french")
KINDS = ("automated", "tools", "attachments", *LANGUAGES, "quiet")
YEAR = 2026
USUAL_TIME = "03-10 09:30"


@dataclass
class Written:
    sent: datetime
    style: str
    options: list[str]
    sender: str
    subject: str
    lines: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    schema: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Case:
    name: str
    expected: str
    days: list[date | None]
    amount: Decimal | None
    ending: str | None
    messages: list[Written]


def read_cases(part, kind):
    folder = DATA if kind in LANGUAGES else DATA / part
    return parse_cases((folder / f"{kind}.txt").read_text(encoding="utf-8"), kind)


def parse_cases(text, kind):
    return [_case(f"{kind}-{number}", block) for number, block in enumerate(re.split(r"(?m)^= ", text)[1:], 1)]


def _case(name, block):
    heading, *blocks = re.split(r"(?m)^> ", block)
    expected, *words = heading.split()
    days = [None if day == "-" else date.fromisoformat(f"{YEAR}-{day}") for day in (words or ["-"])[0].split("/")]
    ending = words.pop() if words and words[-1] in ("closed", "open") else None
    messages = []
    for each in blocks:
        messages.append(_message(each, messages[0] if messages else None))
    return Case(name, expected, days, Decimal(words[1]) if words[1:] else None, ending, messages)


def _message(block, first):
    heading, *lines = filter(None, block.splitlines())
    parts = [part.strip() for part in heading.split("|")]
    time = parts.pop(0) if parts[0][0].isdigit() else USUAL_TIME
    (style, *options), (sender, subject) = parts[0].split(), [*parts[1:], "", ""][:2]
    if first:
        sender, subject = sender or first.sender, subject or f"Re: {first.subject.removeprefix('Re: ')}"
    message = Written(datetime.fromisoformat(f"{YEAR}-{time}").replace(tzinfo=UTC), style, options, sender, subject)
    into = message.lines
    for line in lines:
        if line.startswith("@ "):
            into = message.files[line[2:]] = []
        elif line.startswith("~ "):
            into += (DATA / "passages" / f"{line[2:]}.txt").read_text(encoding="utf-8").splitlines()
        elif line.startswith("! "):
            message.headers.update([line[2:].split(": ", 1)])
        elif line.startswith("{"):
            message.schema = line
        else:
            into.append(line.replace("\\", "\n"))
    return message
