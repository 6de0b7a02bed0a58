"""Reads a Slack export, which has a folder of daily files for each conversation. `sources.files` calls it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.protocol import MAX_FILE_BYTES, Batch, SourceConfig
from subconscious.core.sources.slack.archive import INDEXES, ORGANISATION_USERS, Member, open_export
from subconscious.core.sources.slack.directory import USER_LISTS, Directory
from subconscious.core.sources.slack.messages import convert
from subconscious.core.sources.zips import check_unpacked_size
from subconscious.core.text.words import caseless

MAX_UNPACKED_BYTES = 20 * 1024**3

_DAY_FILE = re.compile(r"(?:(?P<team>.+)/)?[^/]{1,255}/\d{4}-\d\d-\d\d[^/]*\.json")
# A channel's canvas, and the files that export tools download beside the messages.
_NO_MESSAGES = re.compile(r"/canvas_in_the_conversation\.json$|(?:^|/)__uploads/|/attachments/")


def recognises(path: Path) -> bool:
    """Whether this is an export, even a damaged one: `read` can then say what is wrong with it."""
    try:
        with open_export(path) as members:
            teams = _workspace_folders(members)
            days = filter(None, map(_DAY_FILE.fullmatch, members))
            if any(ORGANISATION_USERS in members or (day["team"] or "") in teams for day in days):
                return True
            indexes = (members[name] for name in INDEXES if name in members)
            return "users.json" in members and any(map(_lists_conversations, indexes))
    except SourceError:
        return False


def read(path: Path, config: SourceConfig) -> Iterator[Batch]:
    """One batch for each daily file, whatever its age."""
    with open_export(path) as members:
        if not members:
            raise SourceError(f"{path.name} is not a Slack export.", "It should hold channels.json.")
        if path.is_file():
            check_unpacked_size(path, sum(member.size for member in members.values()), MAX_UNPACKED_BYTES)
        directory = Directory(members, config.me)
        if directory.failures:
            yield Batch(problems=[str(error) for error in directory.failures.values()])
        if not directory.has_people:
            yield Batch(problems=[f"{path.name} has no users.json, so some people appear as ids."])
        teams = {"", *_workspace_folders(members, *USER_LISTS)}
        for name in sorted(members):
            # Beside its lists, a workspace has JSON files of logs and settings.
            is_list = posixpath.dirname(name) in teams and name.endswith(".json")
            if not (is_list or _NO_MESSAGES.search(name)) or _DAY_FILE.fullmatch(name):
                try:
                    yield from _read_day(name, members[name], directory, config)
                except SourceError as error:
                    yield Batch(problems=[str(error)])


def _read_day(name: str, member: Member, directory: Directory, config: SourceConfig) -> Iterator[Batch]:
    if name.endswith(".zip"):
        raise SourceError(f"{name} is a zip within the export, and was not read.", "Unpack it where it is.")
    channel = directory.channel(posixpath.dirname(name))
    if channel and caseless(channel.place) in config.excluded:
        return
    if not _DAY_FILE.fullmatch(name):
        raise SourceError(f"{name} is not a readable day of a conversation.", "Check its name and its permissions.")
    if channel is None:
        raise SourceError(f"{name} was not read, since the list of its channels is damaged.", "Export it again.")
    yield convert(member.records(), channel, directory.workspace, config.zone)


def _workspace_folders(members: Mapping[str, Member], *other_marks: str) -> set[str]:
    return {posixpath.dirname(name) for name in members if posixpath.basename(name) in (*INDEXES, *other_marks)}


def _lists_conversations(index: Member) -> bool:
    if index.size > MAX_FILE_BYTES:
        return True
    return any(isinstance(record, dict) and {"id", "created"} <= record.keys() for record in index.records())
