"""Provides `App.corrections`: all that the user can do to items and insights. Each call is one step of undo."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from subconscious.core.base.clock import iso
from subconscious.core.base.errors import UserError, existing
from subconscious.core.domain.concept import Concept, Status
from subconscious.core.domain.insight import Feedback
from subconscious.core.domain.message import Message
from subconscious.core.domain.reports.change import (
    EXPORT_FORMATS,
    Action,
    ActionKind,
    Change,
    ExportFormat,
    Mute,
    MuteChoice,
    Typed,
)
from subconscious.core.domain.search import Filter
from subconscious.core.domain.who import ME, Who
from subconscious.core.recall.corrections import muting, own_items, typed
from subconscious.core.recall.corrections.export import Lists, render
from subconscious.core.recall.corrections.steps import Step, acting, undo
from subconscious.core.recall.items import Items
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.actions import ActionStore
from subconscious.core.store.memory.corrections import Corrections
from subconscious.core.store.memory.edits import EditStore
from subconscious.core.store.memory.mutes import MuteStore
from subconscious.core.store.memory.open_items import ConceptList, snoozed_ids
from subconscious.core.store.memory.replies import ReplyStore
from subconscious.core.store.rumination.threads import ThreadStore
from subconscious.core.text.quoting import day_name
from subconscious.core.text.words import counted

# An item that waits for a reply comes back after this long anyway, so that silence doesn't lose it.
REPLY_PATIENCE = timedelta(days=14)
# Clearing is offered once this many items have gone stale since the user last declined.
STALE_OFFER = 10

_STATUSES: dict[Status, tuple[ActionKind, str]] = {
    "done": ("done", "Marked {}as done."),
    "dismissed": ("dismiss", "Dismissed {}"),
    "open": ("reopen", "Reopened {}"),
}


class Corrector:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._lookup = Items(context)
        self._edits = EditStore(context.store.db)
        self._mutes = MuteStore(context.store.db)
        self._threads = ThreadStore(context.store.db)

    def set_status(self, ids: Sequence[int], status: Status) -> Change:
        """Mark items done or dismissed. "open" undoes either of those, or a snooze."""
        if status not in _STATUSES:
            raise UserError(f"An item can't be marked {status!r}.", "Choose done, dismissed or open.")
        kind, said = _STATUSES[status]
        with acting(self._context, kind) as step:
            items = self._items(ids)
            self._close(step, items, status)
            return step.result(_sentence(said, items), _ids(items))

    def snooze(self, ids: Sequence[int], until: str | date | None = None) -> Change:
        """Snooze until tomorrow morning, a date or time, or words such as "next Monday". The status doesn't change."""
        with acting(self._context, "snooze") as step:
            items, wake = self._items(ids), typed.wake_time(self._context, until)
            for item in items:
                with step.changing(item.id):
                    self._store.concepts.update(item.id, snoozed_until=wake)
                    self._edits.change(item.id, {}, without="reply_after")
            said = _sentence(f"Snoozed {{}}until {self._when(wake)}.", items)
            return step.result(said, _ids(items), self._passed_dates(items, wake, "ends"))

    def snooze_until_reply(self, ids: Sequence[int]) -> Change:
        wake = typed.wake_time(self._context, self._context.now().date() + REPLY_PATIENCE)
        with acting(self._context, "snooze") as step:
            items = self._items(ids)
            for item in items:
                if item.is_own:
                    raise UserError(
                        f"“{item.body}” is in no conversation, so no reply can come.", "Snooze it to a day."
                    )
                with step.changing(item.id):
                    self._store.concepts.update(item.id, snoozed_until=wake)
                    self._edits.change(item.id, {"reply_after": self._last_heard(item).timestamp()})
            said = _sentence(f"Snoozed {{}}until they reply, or {day_name(wake)} at the latest.", items)
            return step.result(said, _ids(items), self._passed_dates(items, wake, "may end"))

    def snoozed(self) -> ConceptList:
        """Return the items that are snoozed now."""
        db, now = self._store.db, self._context.now()
        return ConceptList(lambda: snoozed_ids(db, Filter(), now), self._store.concepts.by_ids)

    def read_day(self, words: str) -> date | None:
        """Return the date or time that `edit` would read from these words, if any."""
        return typed.read_day(self._context, words)

    def wake_time(self, until: str) -> datetime:
        """Return when a snooze with these words would end."""
        return typed.wake_time(self._context, until)

    def snooze_warning(self, ids: Sequence[int], until: str | date | None) -> str | None:
        """Return the warning that this snooze would give."""
        return self._passed_dates(self._items(ids), typed.wake_time(self._context, until), "ends")

    def edit(
        self, ids: Sequence[int], *, body: str | None = None, due: str | date | None = None, owner: str | None = None
    ) -> Change:
        """None leaves a field alone. An empty `due` or `owner` clears it."""
        if (body, due, owner) == (None, None, None):
            raise UserError("There is nothing to change.", "Give a title, a date or an owner.")
        with acting(self._context, "edit") as step:
            items = self._jobs(ids)
            for item in items:
                self._edit(step, item, body, due, owner)
            return step.result(_sentence("Edited {}", items), _ids(items))

    def merge(self, ids: Sequence[int], into_id: int) -> Change:
        """The items become receipts of the one that is kept, and replies to them count for it."""
        with acting(self._context, "merge") as step:
            [kept], items = self._jobs([into_id]), [each for each in self._jobs(ids) if each.id != into_id]
            if not items:
                raise UserError("An item can't be merged into itself.", "Choose two items.")
            if kept.status != "open" and any(each.status == "open" for each in items):
                raise UserError(
                    f"Concept {kept.id} is closed, so an open item would be lost in it.", "Reopen it first."
                )
            dates = [each for each in items if each.due]
            undated = kept.due is None and "due" not in kept.edited and dates
            step.edit(kept.id, {"due": iso(min(dates, key=self._due_moment).due)} if undated else {})
            if ME not in (kept.owner, kept.counterpart) and kept.kind == "action_item":
                # It would otherwise take the user's item out of their lists.
                step.edit(kept.id, {"counterpart": ME} if any(map(_is_users, items)) else {})
            merged = {"merged": Corrections(self._store.db).key_of(kept.id)}
            for item in items:
                for part in self._edits.parts(item.id):
                    step.edit(part, merged)
                step.edit(item.id, merged | {"merged_at": self._context.now().timestamp()})
            return step.result(f"Merged {counted(len(items) + 1, 'item')}.", [kept.id])

    def read_typed(self, text: str) -> Typed:
        return typed.read_typed(self._context, text)

    def add(self, text: str, *, due: str | date | None = None, owner: str | None = None) -> Change:
        """Add the user's own item. Unless `due` is given, a date in the text becomes its due date."""
        line = typed.checked_line(text, "item")
        title, day = self.read_typed(line) if due is None else (line, typed.read_due(self._context, due))
        with acting(self._context, "add") as step:
            concept_id = own_items.add_typed(self._context, step, line, title, day)
            self._edit(step, self._items([concept_id])[0], None, None, owner)
            return step.result(f"Added “{title}”{f', due {self._when(day)}' if day else ''}.", [concept_id])

    def track(
        self,
        message_id: int,
        sentence: str = "",
        *,
        body: str | None = None,
        due: str | date | None = None,
        owner: str | None = None,
    ) -> Change:
        """Make an item of a message, or of one sentence of it. Replies then follow it like any other."""
        with acting(self._context, "track") as step:
            concept_id = own_items.track(self._context, step, self._message(message_id), sentence)
            self._edit(step, self._items([concept_id])[0], body, due, owner)
            return step.result("Now tracking it.", [concept_id])

    def add_for_message(
        self, message_id: int, text: str, *, due: str | None = None, owner: str | None = None
    ) -> Change:
        """Track a message. `text` is a sentence of it, or else the user's own title for its item."""
        line = typed.checked_line(text, "item")
        if line in " ".join(self._message(message_id).text.split()):
            return self.track(message_id, line, due=due, owner=owner)
        title, day = self.read_typed(line) if due is None else (line, due)
        return self.track(message_id, body=title, due=day, owner=owner)

    def is_item(self, text: str) -> bool:
        """Whether text that was typed as a standing task is rather a job for the user to do."""
        from subconscious.models.typed_text import is_item

        return is_item(text)

    def mutes(self) -> list[Mute]:
        return list(self._mutes.by_pattern().values())

    def mute_choices(self, concept_id: int) -> list[MuteChoice]:
        [item] = self._items([concept_id])
        muted = self._mutes.by_pattern()
        choices = muting.choices_for(self._context, self._message(item.message_id))
        return [each for each in choices if each.who not in muted]

    def mute(self, who: str) -> Change:
        """Hide the items and insights of a sender, domain, channel or chat. Its messages stay searchable."""
        who = typed.checked_line(who, "name")
        pattern = muting.pattern_of(self._context, who)
        if pattern.casefold() in map(str.casefold, self._context.settings.me):
            raise UserError(f"{who} is you.", "Mute someone else, or dismiss the item.")
        with acting(self._context, "mute", who, {"pattern": pattern}) as step:
            if muting.name_key(pattern) in map(muting.name_key, self._mutes.by_pattern()):
                raise UserError(f"{who} is muted already.")
            before = self._count_open()
            self._mutes.add(who, pattern, self._context.now())
            gone = before - self._count_open()
            items = f", with {counted(gone, 'open item')}" if gone else ""
            said = f"Muted {who}{items}. The messages stay searchable."
            unknown = not self._mutes.count_messages(pattern)
            return step.result(said, warning=f"No message so far is from {who}." if unknown else None)

    def unmute(self, who: str) -> Change:
        who = typed.checked_line(who, "name")
        wanted = {muting.name_key(who), muting.name_key(muting.pattern_of(self._context, who))}
        for pattern, mute in self._mutes.by_pattern().items():
            if wanted & {muting.name_key(pattern), muting.name_key(mute.who)}:
                with acting(self._context, "unmute", mute.who, mute.json() | {"pattern": pattern}) as step:
                    self._mutes.remove(pattern)
                    return step.result(f"Unmuted {mute.who}.")
        raise UserError(f"{who} is not muted.", "`subconscious mute list` shows what is.")

    def judge(self, thread_id: int, verdict: Feedback | Literal["dismissed"]) -> Change:
        """Give a verdict on an insight. "not_useful" ends it for good, and dismisses the item that it is about."""
        with acting(self._context, "dismiss_insight" if verdict == "dismissed" else verdict) as step:
            thread = self._threads.get(thread_id, self._context.now())
            thread = existing(thread, f"thread {thread_id}", "`subconscious threads` lists them.")
            if verdict == "good_catch":
                step.judge(thread, verdict, None)
                return step.result("Marked as a good catch.")
            step.judge(thread, None if verdict == "dismissed" else verdict, verdict)
            items = self._lookup.items_of(thread) if verdict == "not_useful" else []
            self._close(step, items, "dismissed")
            return step.result(f"It won't come up again{', and its item is dismissed' if items else ''}.", _ids(items))

    def stale(self) -> ConceptList:
        """Return the open items that nothing has touched for two weeks. The user's own and edited ones never are."""
        return self._lookup.open_items().stale

    def stale_offer(self) -> ConceptList:
        """Return the stale items if there are enough of them to offer clearing, and otherwise none."""
        stale, declined = self.stale(), self._store.state.get("stale_declined", 0)
        return stale if sum(each > declined for each in stale.ids()) >= STALE_OFFER else stale[:0]

    def keep_stale(self) -> None:
        """Decline the offer. Only items that are found from now on can bring it back."""
        self._store.state.set("stale_declined", max(self._store.concepts.ids(Filter(hidden=True)), default=0))

    def clear_stale(self) -> Change:
        with acting(self._context, "clear_stale") as step:
            ids = self.stale().ids()
            if not ids:
                raise UserError("No open item is stale.")
            for concept_id in ids:
                step.set_status(concept_id, "dismissed")
            return step.result(f"Dismissed {counted(len(ids), 'stale item')}. They stay searchable.", ids)

    def last(self) -> Action | None:
        return ActionStore(self._store.db).get(None)

    def undo(self, change_id: int | None = None) -> Change:
        """Undo a change, by default the latest that still stands."""
        return undo(self._context, change_id)

    def export(self, form: ExportFormat) -> str:
        if form not in EXPORT_FORMATS:
            raise UserError(f"{form!r} is not an export format.", f"Choose one of {', '.join(EXPORT_FORMATS)}.")
        return render(self._context, self._open_lists(), form)

    def export_to(self, path: Path, form: ExportFormat | None = None) -> int:
        """Write the open items to a file, by default in the format of its suffix. Returns how many there were."""
        form = form or next((name for name, (_, end) in EXPORT_FORMATS.items() if end == path.suffix.lower()), None)
        if form is None:
            raise UserError(f"The format of {path.name} is not clear.", "End its name in .csv, .md or .ics.")
        try:
            # Excel reads a file as UTF-8 only if it starts with a byte order mark.
            path.write_bytes(self.export(form).encode("utf-8-sig" if form == "csv" else "utf-8"))
        except OSError as error:
            raise UserError(f"{path} can't be written ({error.strerror}).", "Choose another place.") from None
        return sum(map(len, self._open_lists().values()))

    def _open_lists(self) -> Lists:
        items, now = self._lookup.open_items(), self._context.now()
        unsure = set(items.unsure.ids())
        return {
            "I owe": items.owed.without(unsure),
            "I am waiting for": items.waiting.without(unsure),
            "Deadlines": items.deadlines,
            "Snoozed": [each for each in self.snoozed() if not each.has_lapsed(now)],
            "Maybe": items.unsure,
            "Older": items.older,
        }

    def _count_open(self) -> int:
        return sum(map(len, self._open_lists().values()))

    def _items(self, ids: Sequence[int]) -> list[Concept]:
        if not ids:
            raise UserError("No item was chosen.")
        return [self._lookup.concept(each) for each in dict.fromkeys(ids)]

    def _jobs(self, ids: Sequence[int]) -> list[Concept]:
        items = self._items(ids)
        if person := next((each for each in items if each.kind == "person"), None):
            raise UserError(f"Concept {person.id} is a person, not an item.")
        return items

    def _message(self, message_id: int) -> Message:
        message = self._store.messages.get(message_id)
        return existing(message, f"message {message_id}", "`subconscious messages` lists them.")

    def _close(self, step: Step, items: Sequence[Concept], status: Status) -> None:
        threads = self._threads.alive() if status == "dismissed" else []
        for item in items:
            step.set_status(item.id, status)
            for thread in threads:
                if thread.is_about(item):
                    step.judge(thread, None, "dismissed")

    def _edit(self, step: Step, item: Concept, body: str | None, due: str | date | None, owner: str | None) -> None:
        edits: dict[str, Any] = {}
        if body is not None:
            edits["body"] = typed.checked_line(body, "title")
        if due is not None:
            edits["due"] = iso(typed.read_due(self._context, due))
        if owner is not None:
            edits |= _parties(item, typed.read_owner(self._context, owner))
            ReplyStore(self._store.db).follow(item.message_id)
        step.edit(item.id, edits)

    def _last_heard(self, item: Concept) -> datetime:
        """A reply that was written before the snooze but is collected after it is one that the user has not seen."""
        thread = Filter(conversation=self._message(item.message_id).conversation, until=self._context.now())
        return max(item.touched, *(each.timestamp for each in self._store.messages.find(thread, 1)), item.timestamp)

    def _due_moment(self, item: Concept) -> datetime:
        return item.due_moment(self._context.settings.zone) or datetime.max.replace(tzinfo=UTC)

    def _passed_dates(self, items: Sequence[Concept], wake: datetime, ends: str) -> str | None:
        """An item that is overdue already has no date left to miss."""
        late = [each for each in items if each.due and self._context.now() <= self._due_moment(each) < wake]
        if not (first := min(late, key=self._due_moment, default=None)) or not first.due:
            return None
        which = "it is" if len(items) == 1 else f"“{first.body}” is"
        more = f", and after the dates of {counted(len(late) - 1, 'other item')}" if len(late) > 1 else ""
        return f"The snooze {ends} after {which} due, on {self._when(first.due)}{more}."

    def _when(self, when: date) -> str:
        if not isinstance(when, datetime):
            return day_name(when)
        local = when.astimezone(self._context.settings.zone)
        return f"{day_name(local)} at {local:%H:%M}"


def _parties(item: Concept, owner: Who | None) -> dict[str, Any]:
    """Return the edits for a new owner. What the user hands on, they wait for, so it stays in their lists."""
    counterpart = item.counterpart
    if owner != ME:
        counterpart = ME
    elif counterpart == ME:
        counterpart = None if item.owner == ME else item.owner
    return {"kind": "action_item" if owner else item.kind, "owner": owner, "counterpart": counterpart}


def _is_users(item: Concept) -> bool:
    return ME in (item.owner, item.counterpart)


def _ids(items: Sequence[Concept]) -> list[int]:
    return [each.id for each in items]


def _sentence(template: str, items: Sequence[Concept]) -> str:
    """Name the number of items only where there are several."""
    return template.format(f"{counted(len(items), 'item')} " if len(items) > 1 else "").rstrip(" .") + "."
