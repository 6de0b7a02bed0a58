"""Reads the scenarios in `data/clashes`, which a model wrote and labelled apart from the code and its training.

    inbox arnold-j | John Arnold | 2001-10-08 | 24
    = clash away 9 indirect | What is wrong
    > a 1 09:12 mail | Dana Reyes | Subject
    Hi {me},\\\\I'm off from {9f}.
    > b 4 10:00 slack | me > Tom Hale |
    = twin away | Why it is harmless

A scenario names a real inbox, its owner, day 0 (a Monday) and its number of days. A clash has its kind and the last day
on which a warning helps. A message has its side (a, b, or - for context), its day, time and channel, its sender (with
"> recipients" unless it is to the owner), and its subject or group. The channels are mail, auto (a firm's automated
mail), slack, whatsapp, note and `invite DAY START END`. A backslash breaks a line. `{9f}` is day 9, written in one of
the `FORMS`, and `{me}` and `{owner}` are the owner's first and full names.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

DATA = Path(__file__).parents[1] / "data" / "clashes"
PARTS = ("dev", "held_out")
KINDS = ("two_places", "away", "two_versions", "undone", "promise", "ending")
FORMS = {
    "w": "{0:%A}",
    "n": "{0.day}{1}",
    "d": "{0:%B} {0.day}",
    "e": "{0.day} {0:%B}",
    "f": "{0:%A}, {0:%B} {0.day}",
    "a": "{0:%a} {0:%b} {0.day}",
    "s": "{0.month}/{0.day}",
    "y": "{0:%B} {0.day}, {0.year}",
}


@dataclass(frozen=True)
class Case:
    kind: str
    about: str
    # None for a harmless twin.
    last_day: int | None
    is_indirect: bool = False

    @property
    def is_clash(self):
        return self.last_day is not None


@dataclass(frozen=True)
class Scenario:
    name: str
    inbox: str
    owner: str
    start: date
    days: int
    cases: list[Case]
    # As `tests.evaluation.scenario` takes them. `plants` is the index of the case, and the side.
    messages: list[dict]


def read_scenarios(part):
    return [parse_scenario(path.read_text(encoding="utf-8"), path.stem) for path in sorted(DATA.glob(f"{part}_*.txt"))]


def parse_scenario(text, name):
    heading, *blocks = re.split(r"(?m)^= ", text)
    inbox, owner, first_day, days = _fields(heading.removeprefix("inbox "))
    start, cases, messages = date.fromisoformat(first_day), [], []
    for number, block in enumerate(blocks):
        title, *written = re.split(r"(?m)^> ", _filled(block, start, owner))
        cases.append(_case(title))
        messages += [_message(each, number, start) for each in written]
    return Scenario(name, inbox, owner, start, int(days), cases, messages)


def _fields(line):
    return [each.strip() for each in line.split("|")]


def _filled(text, start, owner):
    def day(match):
        when = start + timedelta(days=int(match[1]))
        ending = "th" if 10 < when.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(when.day % 10, "th")
        return FORMS[match[2]].format(when, ending)

    return re.sub(r"\{(\d+)(\w)\}", day, text).replace("{me}", owner.split()[0]).replace("{owner}", owner)


def _case(title):
    labels, about = _fields(title)
    label, kind, *rest = labels.split()
    return Case(kind, about, int(rest[0]) if label == "clash" else None, "indirect" in rest)


def _message(block, case, start):
    heading, _, text = block.partition("\n")
    when, people, subject = _fields(heading)
    side, day, time, channel, *meeting = when.split()
    sender, _, recipients = (each.strip() for each in people.partition(">"))
    entry = {"day": int(day), "time": time, "source": channel, "from": sender, "plants": (case, side)}
    entry["text"] = text.strip().replace("\\", "\n")
    entry["to"] = recipients.split(", ") if recipients else ["me"]
    if channel in ("slack", "whatsapp", "note"):
        return entry | ({"place": subject, "to": []} if subject else {})
    entry |= {"source": "mail", "subject": subject, "thread": (case, subject.removeprefix("Re: "))}
    if channel == "auto":
        entry |= {"automatic": True, "from": f"{sender} <no-reply@{re.sub('[^a-z]', '', sender.lower())}.example>"}
    if channel == "invite":
        entry["calendar"] = _invitation(entry, start, *meeting)
    return entry


def _invitation(entry, start, day, begins, ends):
    def stamp(day, time):
        return f"{start + timedelta(days=int(day)):%Y%m%d}T{time.replace(':', '')}00Z"

    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Scenario//EN", "METHOD:REQUEST", "BEGIN:VEVENT"),
        f"UID:{stamp(day, begins)}-{entry['plants'][0]}@scenario.example",
        f"DTSTAMP:{stamp(entry['day'], entry['time'])}",
        f"DTSTART:{stamp(day, begins)}",
        f"DTEND:{stamp(day, ends)}",
        f"SUMMARY:{entry['subject'].removeprefix('Invitation: ')}",
        f"ORGANIZER;CN={entry['from']}:mailto:{entry['from'].replace(' ', '.')}@scenario.example",
        "ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE:mailto:me@example.org",
        *("END:VEVENT", "END:VCALENDAR"),
    ]
    return "\n".join(lines)
