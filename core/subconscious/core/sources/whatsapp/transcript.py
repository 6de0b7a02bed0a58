"""Splits the text of a WhatsApp export into messages. `export` calls it."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from subconscious.core.base.clock import DateOrder
from subconscious.core.base.errors import SourceError
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS
from subconscious.core.sources.text_file import check_line_limit
from subconscious.core.sources.whatsapp.pasted import Line, find_pasted
from subconscious.core.sources.whatsapp.placeholders import (
    DIRECTION_MARKS,
    LEFT_TO_RIGHT,
    is_chosen_name,
    plain_name,
    typed_text,
    visible,
)
from subconscious.core.sources.whatsapp.stamps import FIX_DATE, Stamp, parse_stamp, read_times

MAX_LINES = 1_000_000
MAX_NAME_CHARACTERS = 100
# An export may open with a title, or with the end of a message that was cut off.
MAX_LINES_BEFORE_FIRST = 5
MIN_NOTICE_CHARACTERS = 80

# iOS writes "[stamp] rest" and Android "stamp - rest".
_HEADER = re.compile(
    rf"(?P<lead>[\s\ufeff{DIRECTION_MARKS}]{{0,8}})(?:\[(?P<ios>[^\]]{{8,60}})\]|(?P<android>.{{8,60}}?)\s[-–]\s)"
)
_LIKE_A_STAMP = re.compile(r"\d\D{1,12}\d+\D{1,14}\d\d?[:.]\d\d")
# Copying messages, unlike exporting them, gives a stamp with no year.
_COPIED = re.compile(r"\W{0,8}\[\D{0,8}(?:\d\d?\D{1,8}){3}\d\d?\D{0,8}\]")
_AUTHOR = re.compile(rf"(.{{1,{MAX_NAME_CHARACTERS}}}?)(?::\s|:$|:(?=[^\d/])|：)")
_QUOTES = re.compile(r'["“”„«»「」]')
_JOINED = re.compile(r"\b(?:added you|created (?:this )?group|you were added|joined using)\b", re.IGNORECASE)
# A handwritten log has these labels where a chat has names.
_LABELS = frozenset({"todo", "done", "note", "idea", "decision", "reminder", "update", "call", "meeting"})


@dataclass(frozen=True, slots=True)
class ChatMessage:
    author: str
    # The phone's local time.
    time: datetime
    text: str
    chosen_name: bool


@dataclass(frozen=True)
class Transcript:
    messages: list[ChatMessage]
    # Everyone who sent something, if only a picture, in order of appearance.
    authors: list[str]
    # The contact or group, where the export or its file names it.
    title: str
    group: bool


@dataclass(slots=True)
class _Entry:
    number: int
    ios: bool
    # None if the text looks like a timestamp but cannot be parsed.
    stamp: Stamp | None
    attachment: bool
    author: str
    lines: list[str]
    chosen_name: bool
    # The first line as it stands in the file.
    raw: str
    # Whether the stamp has the format of the phone that exported the chat.
    usual: bool = True
    # False for a notice.
    spoken: bool = True


def is_transcript(opening: str, *, markdown: bool) -> bool:
    """Whether the start of a file looks like a chat, even a damaged one, and not a log with timestamps."""
    lines = [line for line in opening.splitlines() if line.strip()]
    entries = [entry for number, line in enumerate(lines) if (entry := _entry(number, line))]
    authors = [entry.author for entry in entries if entry.author and entry.author.casefold() not in _LABELS]
    if not entries:
        return False
    first = entries[0]
    if markdown:
        return first.number == 0 and 1 < len(set(authors)) < len(authors) and len(authors) * 2 > len(entries)
    if (
        first.stamp
        and first.number == 0
        and "WhatsApp" in first.lines[0]
        and len(first.lines[0]) > MIN_NOTICE_CHARACTERS
    ):
        return True  # The notice about encryption, in any language.
    if first.stamp and first.number <= MAX_LINES_BEFORE_FIRST:
        return len(authors) * 2 >= len(entries) and (first.number == 0 or len(authors) > 1)
    return len(authors) > 1 and len(authors) * 2 >= len(lines)


def parse_transcript(text: str, order: DateOrder | None, title: str = "") -> Transcript:
    """`title` is the contact or group that the file is named after."""
    entries = _entries(text)
    signature = _mark_notices(entries)
    entries = _without_pasted(entries, "" if _has_group_notice(entries) else signature or title, order)
    stamps = [(entry.number, entry.stamp) for entry in entries if entry.stamp]
    times = read_times(stamps, [entry.spoken for entry in entries], order)
    messages = []
    authors: dict[str, None] = {}
    for entry, time in zip(entries, times, strict=True):
        if sum(map(len, entry.lines)) > MAX_ITEM_CHARACTERS:
            raise SourceError(
                f"The message on line {entry.number} has more than {MAX_ITEM_CHARACTERS:,} characters.",
                "Remove it, or export the chat again.",
            )
        if not entry.spoken:
            continue
        authors[entry.author] = None
        if typed := typed_text(entry.lines, attachment=entry.ios and entry.attachment):
            messages.append(ChatMessage(entry.author, time, typed, entry.chosen_name))
    group = _has_group_notice(entries) or len({*authors, signature} - {""}) > 2
    return Transcript(messages, list(authors), signature or title, group)


def _mark_notices(entries: list[_Entry]) -> str:
    """Also return the chat's name, if the notices are signed with it."""
    first = entries[0]
    # iOS signs its notices with the chat's name, and starts them with a direction mark. People's
    # own messages can start with one too, so the mark counts only where the export uses it that way.
    signed = first.ios and first.author and first.lines[0].startswith(tuple(DIRECTION_MARKS))
    opens_with_notice = bool(signed) and not first.attachment
    marked = opens_with_notice or any(entry.ios and entry.attachment for entry in entries)
    for entry in entries:
        entry.spoken = (
            bool(entry.author)
            and not (opens_with_notice and entry is first)
            and not (marked and not entry.attachment and entry.lines[0].startswith(LEFT_TO_RIGHT))
        )
    return first.author if opens_with_notice else ""


def _has_group_notice(entries: list[_Entry]) -> bool:
    # Of the notices, only those about a group quote a name.
    return any(
        _QUOTES.search(entry.lines[0]) or _JOINED.search(entry.lines[0]) for entry in entries if not entry.spoken
    )


def _without_pasted(entries: list[_Entry], title: str, order: DateOrder | None) -> list[_Entry]:
    """Put the lines of a pasted chat back into the message that holds them."""
    lines = [
        Line(entry.stamp, entry.author if entry.spoken else "", "\n".join(entry.lines), entry.usual)
        for entry in entries
        if entry.stamp
    ]
    pasted = find_pasted(lines, title, order)
    kept: list[_Entry] = []
    for place, entry in enumerate(entries):
        if place in pasted:
            kept[-1].lines += [entry.raw, *entry.lines[1:]]
        else:
            kept.append(entry)
    return kept


def _entries(text: str) -> list[_Entry]:
    check_line_limit(text, MAX_LINES)
    lines = text.splitlines()
    candidates = {number: entry for number, line in enumerate(lines, 1) if (entry := _entry(number, line))}
    readable = [(entry, entry.stamp) for entry in candidates.values() if entry.stamp]
    if not readable:
        raise SourceError(
            "No line of it starts with a date and time as WhatsApp writes them.", "Export the chat again."
        )
    ios, opening = readable[0][0].ios, readable[0][1].shape
    shapes = Counter(stamp.shape for entry, stamp in readable if entry.ios == ios)
    commonest = shapes.most_common(1)[0][0]
    # A long paste can outnumber the chat's own lines, but then the chat goes on in the format that it began in.
    usual = {opening} if shapes[opening] > 1 else {commonest}
    usual |= {commonest} & {readable[-1][1].shape}
    authors = {entry.author for entry, stamp in readable if entry.ios == ios and stamp.shape in usual} - {""}
    entries: list[_Entry] = []
    for number, line in enumerate(lines, 1):
        entry = candidates.get(number)
        if entry and entry.ios == ios and not _COPIED.match(line):
            entry.usual = bool(entry.stamp and entry.stamp.shape in usual)
            if entry.usual or entry.author in authors or (entry.author and not entries):
                if entry.stamp is None:
                    raise SourceError(f"The date or time on line {number} cannot be read.", FIX_DATE)
                entries.append(entry)
                continue
        # Any other line with a date on it is part of a message: an agenda, or a chat from another phone.
        if entries:
            entries[-1].lines.append(line)
    return entries


def _entry(number: int, line: str) -> _Entry | None:
    header = _HEADER.match(line)
    if not header:
        return None
    written = visible(header["ios"] or header["android"]).strip()
    stamp = parse_stamp(written)
    if not stamp and not _LIKE_A_STAMP.search(written):
        return None
    rest = line[header.end() :].lstrip(" ")
    author, chosen_name = "", False
    # The colon may be inside a quoted name: Ana changed the subject to "Trip: Rome".
    if (named := _AUTHOR.match(rest)) and len(_QUOTES.findall(named[1])) % 2 == 0:
        author, chosen_name, rest = plain_name(named[1]), is_chosen_name(named[1]), rest[named.end() :]
    attachment = any(mark in header["lead"] for mark in DIRECTION_MARKS)
    return _Entry(number, bool(header["ios"]), stamp, attachment, author, [rest], chosen_name, line)
