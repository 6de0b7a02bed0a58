"""Joins the lists of people and conversations of all the workspaces in an export. `export` calls it."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.slack.archive import INDEXES, ORGANISATION_USERS, Member
from subconscious.core.sources.slack.workspace import Channel, User, Workspace
from subconscious.core.sources.web_api import MALFORMED, Json

USER_LISTS = ("users.json", ORGANISATION_USERS)

_Parsed = TypeVar("_Parsed")


class Directory:
    def __init__(self, members: Mapping[str, Member], me: Sequence[str]) -> None:
        # The lists that could not be read, by their path.
        self.failures: dict[str, SourceError] = {}
        people = self._read(members, USER_LISTS, _users)
        if self.failures and not people:
            # Its messages would be stored under ids, and none as the user's.
            raise next(iter(self.failures.values()))
        self.has_people = bool(people)
        users = [user for listed in people.values() for user in listed]
        indexes = self._read(members, INDEXES, _conversations)
        records = [record for listed in indexes.values() for record in listed]
        self.workspace = Workspace(users, records, me=_own_ids(users, me))
        # By the folder of the workspace, and the case-folded name of their own.
        self._channels = {
            (posixpath.dirname(index), folder.casefold()): self.workspace.channel(record)
            for index, listed in indexes.items()
            for record in listed
            for folder in (record["id"], record.get("name"))
            if folder
        }
        self._shared = {folder: channel for (_, folder), channel in self._channels.items()}

    def channel(self, folder: str) -> Channel | None:
        """The conversation that a folder holds, or None if it may be in a list that could not be read."""
        team, name = posixpath.split(folder)
        if channel := self._channels.get((team, name.casefold())):
            return channel
        if any(posixpath.join(team, index) in self.failures for index in INDEXES):
            return None
        # A channel that workspaces share may be listed by the organisation, or by only one of them.
        shared = self._channels.get(("", name.casefold())) or self._shared.get(name.casefold())
        return shared or Channel(name, f"#{name}")

    def _read(
        self, members: Mapping[str, Member], names: Sequence[str], parse: Callable[[Member], Iterable[_Parsed]]
    ) -> dict[str, list[_Parsed]]:
        lists = {}
        # The organisation's own lists come last, so that they have the last word.
        for name in sorted((each for each in members if posixpath.basename(each) in names), key=_depth, reverse=True):
            try:
                lists[name] = list(parse(members[name]))
            except SourceError as error:
                self.failures[name] = error
            except MALFORMED:
                self.failures[name] = SourceError(f"{name} is not in Slack's format.", "Download the export again.")
        return lists


def _depth(name: str) -> tuple[int, bool]:
    return name.count("/"), not name.endswith(ORGANISATION_USERS)


def _users(member: Member) -> Iterator[User]:
    for record in member.records():
        user = User.parse(record)
        yield user
        # In an organisation a person has a second id, and a message may use either.
        if wide := (record.get("enterprise_user") or {}).get("id"):
            yield replace(user, id=User.parse({"id": wide}).id)


def _conversations(member: Member) -> list[Json]:
    name = posixpath.basename(member.name)
    kind = {"is_im": name == "dms.json", "is_mpim": name == "mpims.json", "is_private": name == "groups.json"}
    records = [record | kind for record in member.records()]
    # A record that is not in Slack's format raises here, where its file is known.
    trial = Workspace((), records, me=())
    for record in records:
        trial.channel(record)
    return records


def _own_ids(users: Sequence[User], me: Sequence[str]) -> Iterator[str]:
    """A person may have an id in each workspace, and their address shows that it is one person."""
    person = {user.id: user.id for user in users} | {
        user.id: user.party.address for user in users if user.party.address
    }
    for name in me:
        named = {person[user.id] for user in users if user.matches_name(name)}
        # A name that several people go by does not say which of them is the user.
        if len(named) == 1:
            yield from (user_id for user_id, each in person.items() if each in named)
