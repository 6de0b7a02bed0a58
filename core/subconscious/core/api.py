"""The Python interface. It and the command line are all that is public: every other module is internal.

from subconscious.core.api import Subconscious

with Subconscious() as memory:
    for item in memory.open_items()["owed"]:
        print(item["due"], item["body"])
"""

from collections.abc import Iterable
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from subconscious.core.base.clock import Clock, parse_past
from subconscious.core.base.errors import UserError
from subconscious.core.base.home import Home
from subconscious.core.domain.concept import KINDS, Concept, Kind, Status
from subconscious.core.domain.event import Event
from subconscious.core.domain.message import Message
from subconscious.core.domain.reports.agenda import BRIEF_LINES
from subconscious.core.domain.reports.answer import DEFAULT_EVIDENCE
from subconscious.core.domain.reports.change import ExportFormat
from subconscious.core.recall.agenda.brief import brief
from subconscious.core.recall.agenda.calendar_view import CalendarView
from subconscious.core.recall.preconscious import preconscious_block
from subconscious.core.runtime.context import Context

if TYPE_CHECKING:
    from subconscious.core.recall.corrections.service import Corrector

__all__ = ["Subconscious", "UserError"]

_MAX_DAYS = 36500
_SOURCE_FIELDS = ("name", "kind", "share", "paused", "snapshot", "last_success")


class Subconscious:
    """Reads and corrects one home, with the app running or not, from any thread. Results are the command line's JSON.

    It sees every source, as the command line does. With `shared_only` it sees what agents see: shared sources,
    with passwords, codes, card numbers and keys hidden.
    `now` freezes the clock, as `--now` does. Errors that the caller can fix are raised as `UserError`.
    """

    def __init__(
        self, home: str | PathLike[str] | None = None, *, shared_only: bool = False, now: datetime | None = None
    ) -> None:
        self._context = Context(Home(Path(home) if home else None), Clock(now))
        self._shared_only = shared_only

    def search(
        self,
        query: str,
        *,
        kind: Kind | None = None,
        source: str | None = None,
        since: date | str | None = None,
        limit: int = 50,
    ) -> list[dict[str, Any]]:
        """Concepts and messages, best first. `since` may be days back, as in "7d". A `limit` of 0 is all."""
        if kind is not None and kind not in KINDS:
            raise UserError(f"{kind!r} is not a kind of concept.", f"Choose one of {', '.join(KINDS)}.")
        first = parse_past(str(since), self._context.now()) if since else None
        return [hit.json() for hit in self._view().search(query, kind, source, first, _count("limit", limit))]

    def ask(self, question: str, *, limit: int = DEFAULT_EVIDENCE) -> dict[str, Any]:
        """The `answer`, or None if memory doesn't know, and its `evidence`. It may wait for the local model."""
        from subconscious.core.recall.ask.service import Ask

        return Ask(self._context, shared_only=self._shared_only).answer(question, _count("limit", limit)).json()

    def open_items(self) -> dict[str, list[dict[str, Any]]]:
        """Concepts under `owed`, `waiting`, `due`, `older` and `probably_done`, soonest due first."""
        items = self._view().open_items()
        return items.json() if self._shared_only else items.users_json()

    def person(self, name: str, *, limit: int = 10) -> list[dict[str, Any]]:
        """Everyone of that name or address, each with `name`, `addresses`, and the latest `concepts` and `messages`."""
        view, limit = self._view(), _count("limit", limit)
        return [
            {
                "name": known.person.name,
                "addresses": sorted({alias.address for alias in known.person.aliases} - {""}),
                "concepts": _json(known.concepts),
                "messages": _json(known.messages),
            }
            for known in (view.about(person, limit) for person in view.people(name))
        ]

    def agenda(
        self, first: date | str | None = None, last: date | str | None = None, *, limit: int = 0
    ) -> list[dict[str, Any]]:
        """Events, earliest first, with both days included. By default, today's and tomorrow's."""
        return _json(self._view().days(first, last).events[: _count("limit", limit) or None])

    def brief(self, event_id: str, *, limit: int = BRIEF_LINES) -> dict[str, Any]:
        """The `event`, its `people`, and the `owed`, `waiting`, `decisions`, `concerns` and `messages` to know of."""
        view = self._view()
        return brief(self._context, view, view.event(event_id), _count("limit", limit)).json()

    def briefing(self, *, days: int = 3) -> dict[str, Any]:
        """The lists of `open_items`, the `decisions` and `concerns` of the last days, the `agenda` and `context`."""
        view = self._view()
        briefing, agenda = view.briefing(min(_count("days", days), _MAX_DAYS)), view.days()
        recent = {"decisions": _json(briefing.decisions), "concerns": _json(briefing.concerns)}
        coming = {"agenda": _json(agenda.events), "agenda_notes": list(agenda.notes)}
        return {**briefing.items.json(), **recent, "context": self.context(), **coming}

    def context(self) -> str:
        """The preconscious buffer, empty when there is nothing. It is made for agents, so from shared sources only."""
        return preconscious_block(self._context)

    def sources(self) -> list[dict[str, Any]]:
        """How current each source is."""
        return [
            {field: source.json()[field] for field in _SOURCE_FIELDS} | {"failing": source.error is not None}
            for source in self._view().sources
            if not source.removed
        ]

    def add(
        self, text: str, *, due: date | str | None = None, owner: str | None = None, message: int | None = None
    ) -> dict[str, Any]:
        """Add the user's own item, or one for a `message` that was passed over. Returns the concept."""
        fix = self._corrections()
        change = (
            fix.add_for_message(message, text, due=due, owner=owner) if message else fix.add(text, due=due, owner=owner)
        )
        return change.items[0].json()

    def edit(
        self, concept_id: int, *, body: str | None = None, due: date | str | None = None, owner: str | None = None
    ) -> dict[str, Any]:
        """None leaves a field alone, and an empty `due` or `owner` clears it. Returns the concept."""
        return self._corrections().edit([concept_id], body=body, due=due, owner=owner).items[0].json()

    def merge(self, concept_id: int, into_id: int) -> dict[str, Any]:
        """Returns the concept that is kept."""
        return self._corrections().merge([concept_id], into_id).items[0].json()

    def set_status(self, concept_id: int, status: Status) -> dict[str, Any]:
        """Mark an item "done", "dismissed" or "open". Returns the concept."""
        return self._corrections().set_status([concept_id], status).items[0].json()

    def snooze(self, concept_id: int, until: date | str | None = None) -> dict[str, Any]:
        """By default until tomorrow morning. Returns the concept."""
        return self._corrections().snooze([concept_id], until).items[0].json()

    def mutes(self) -> list[dict[str, Any]]:
        """Each with `who` and `since`, newest first."""
        return [each.json() for each in self._corrections().mutes()]

    def mute(self, who: str) -> list[dict[str, Any]]:
        """Mute a sender, domain, channel or chat. Returns all that is muted."""
        self._corrections().mute(who)
        return self.mutes()

    def unmute(self, who: str) -> list[dict[str, Any]]:
        self._corrections().unmute(who)
        return self.mutes()

    def undo(self) -> dict[str, Any]:
        """Undo the latest correction, wherever it was made. Returns its `kind` and its `concepts` as they now are."""
        return self._corrections().undo().json()

    def export(self, form: ExportFormat = "csv") -> str:
        """The open items as "csv", "markdown" or "ics"."""
        return self._corrections().export(form)

    def close(self) -> None:
        self._context.stop_models()
        self._context.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _corrections(self) -> "Corrector":
        from subconscious.core.recall.corrections.service import Corrector

        if self._shared_only:
            raise UserError("Corrections are the user's own, and cover every source.", "Leave out `shared_only`.")
        return Corrector(self._context)

    def _view(self) -> CalendarView:
        return CalendarView(self._context, shared_only=self._shared_only)


def _json(records: Iterable[Concept | Event | Message]) -> list[dict[str, Any]]:
    return [record.json() for record in records]


def _count(name: str, value: int) -> int:
    if not isinstance(value, int) or value < 0:
        raise UserError(f"{name} must be a whole number, 0 or more.")
    return value
