"""Reads a Markdown, Org or text note as one item per passage. `sources.files` calls it."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from subconscious.core.base.clock import DateOrder
from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item, Party
from subconscious.core.sources.notes.dates import Day, WrittenDate, choose_date_order, find_date, resolve
from subconscious.core.sources.notes.kanban import board_as_markdown, board_date_order, is_board
from subconscious.core.sources.notes.logseq import outline_as_markdown
from subconscious.core.sources.notes.passages import Passage, split_passages, text_key
from subconscious.core.sources.notes.task_dates import split_due
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS, SourceConfig
from subconscious.core.sources.text_file import check_line_limit, read_text

SUFFIXES = frozenset({".md", ".markdown", ".mdown", ".org", ".txt", ".text"})
MAX_NOTE_BYTES = 5 * 1024**2
MAX_NOTE_LINES = 100_000
MAX_HEADING_CHARACTERS = 200
MAIL_HEAD_CHARACTERS = 4000
# A line that holds only a date is no longer than this.
MAX_DATE_LINE_CHARACTERS = 50
# A log gives no time. Midday keeps its day when the time zone changes.
TIME_OF_DAY = time(12)

_MAIL_HEADER = re.compile(r"^(?:Message-ID: ?<|Received: (?:from|by) |Return-Path:|MIME-Version:)", re.I | re.M)
_WIKI_LINK = re.compile(r"\[\[([^\[\]]{1,300})\]\]")
# Embedded files, callout marks and block ids.
_DECORATION = re.compile(r"!\[\[[^\[\]]{1,300}\]\]|!\[[^\[\]]{0,300}\]\([^()]*\)|^\[!\w+\][+-]?| \^[\w-]+$")


def read_note(path: Path, place: str, config: SourceConfig) -> list[Item]:
    """Ids come from the file's real path, so they are the same however it was reached."""
    text = read_text(path, MAX_NOTE_BYTES)
    check_line_limit(text, MAX_NOTE_LINES)
    if path.suffix.lower() != ".md" and len(_MAIL_HEADER.findall(text, 0, MAIL_HEAD_CHARACTERS)) > 1:
        raise SourceError("It looks like a mail whose start is damaged.", "Save or export it again.")
    path = path.resolve()
    order = config.options.get("date_order")
    text = outline_as_markdown(text.replace("\xa0", " "), path)
    if is_board(text):
        text, order = board_as_markdown(text), board_date_order(text) or order
    passages = split_passages(text)
    if any(len(passage.text) > MAX_ITEM_CHARACTERS for passage in passages):
        raise SourceError(f"It has a passage of more than {MAX_ITEM_CHARACTERS:,} characters.", "Break it up.")
    file, link = text_key(os.path.normcase(path)), path.as_uri()
    items = []
    seen: Counter[str] = Counter()
    for passage, day in _assign_dates(passages, path, config):
        body, metadata = _content(passage, order)
        if not body:
            continue
        if day is None:
            metadata["long_term"] = True
        key = text_key(day.label if day else "", body)
        seen[key] += 1
        items.append(
            Item(
                source_type="note",
                remote_id=f"{file}:{key}-{seen[key]}",
                sender=Party("me"),
                from_me=True,
                timestamp=_timestamp(day, config),
                body=body,
                place=place,
                conversation=f"note:{file}",
                link=link,
                metadata=metadata,
            )
        )
    return items


def passage_of(remote_id: str) -> str:
    """The part of an id that stays the same when its passage moves to another file."""
    return remote_id.partition(":")[2]


def _assign_dates(passages: list[Passage], path: Path, config: SourceConfig) -> Iterator[tuple[Passage, Day | None]]:
    named = _date_in_name(path)
    titles = {title for passage in passages for title in passage.outline}
    headings = {title: written for title in sorted(titles) if (written := find_date(title))}
    lines = {passage.text: written for passage in passages if (written := _date_line(passage))}
    inside = [*headings.values(), *lines.values()]
    if named and named.ambiguous:
        # "03-04-2026.md" may open with "# 3 April 2026", or another date may show the order.
        plain = [w for w in inside if not w.ambiguous and {*w.readings.values()} <= {*named.readings.values()}]
        named = plain[0] if plain else named
    evidence = [named, *(w for w in inside if not w.ambiguous)] if named else inside
    order = choose_date_order(evidence, config.options.get("date_order"))
    today = config.now.astimezone(config.zone).date()
    # A text file has no headings, so a date on a line of its own dates what follows in its section.
    line: WrittenDate | None = None
    section: tuple[str, ...] = ()
    for passage in passages:
        if passage.checkbox is None and passage.text in lines:
            line, section = lines[passage.text], passage.outline
            continue
        if passage.outline[: len(section)] != section:
            line = None
        below = passage.outline[len(section) :] if line else passage.outline
        heading = next((headings[title] for title in reversed(below) if title in headings), None)
        written = named or heading or line
        if written is None:
            yield passage, None
        else:
            above = [title[:MAX_HEADING_CHARACTERS] for title in passage.outline]
            yield passage, resolve(written, order, " ".join([path.parent.name, path.stem, *above]), today)


def _date_in_name(path: Path) -> WrittenDate | None:
    if written := find_date(path.stem):
        return written
    # A log may be filed as 2026/03/03.md or 2026-03/03.md.
    nested = re.search(r"(?:^|/)(\d{4}[/-]\d\d?[/-]\d\d?|\d{4}/\d\d-\d\d)$", path.with_suffix("").as_posix())
    return find_date(nested[1]) if nested else None


def _date_line(passage: Passage) -> WrittenDate | None:
    if len(passage.text) > MAX_DATE_LINE_CHARACTERS or not any(map(str.isdigit, passage.text)):
        return None
    written = find_date(passage.text)
    return written if written and written.leads and written.ends else None


def _timestamp(day: Day | None, config: SourceConfig) -> datetime:
    now = config.now.astimezone(config.zone)
    if day is None:
        return now
    midday = datetime.combine(day.date, TIME_OF_DAY, config.zone)
    # A log entry for a future day keeps that date. A passage that only mentions one is dated now.
    return midday if day.leads and day.date > now.date() else min(midday, now)


def _content(passage: Passage, order: DateOrder | None) -> tuple[str, dict[str, Any]]:
    """Return the plain text and metadata. A task's text omits its dates, so rescheduling it counts as an edit."""
    metadata: dict[str, Any] = {}
    text = _strip_markup(passage.text)
    if passage.heading:
        metadata["heading"] = _strip_markup(passage.heading[:MAX_HEADING_CHARACTERS])
    if passage.checkbox is not None:
        metadata["checkbox"] = passage.checkbox
        text, due = split_due(text, order)
        if due:
            metadata["due"] = due
    return " ".join(text.split()), metadata


def _strip_markup(text: str) -> str:
    return _WIKI_LINK.sub(_link_text, _DECORATION.sub("", text))


def _link_text(link: re.Match[str]) -> str:
    target, _, alias = link[1].partition("|")
    page, _, section = target.partition("#")
    return alias or page.rpartition("/")[2] or section
