"""Lets a write from `tick`, `Tasks` or `Replies` through only with a stored grant or approval of its exact content.

A write is marked `sending` and committed before it leaves, under a lock that dies with its process. So one
that is `sending` while the lock is free was cut off, may have arrived, and is never sent again.
"""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from filelock import Timeout

from subconscious.core.base.errors import NotSentError, StoreError, UserError, existing
from subconscious.core.base.home import lock
from subconscious.core.base.logs import explain
from subconscious.core.domain.approval import Action, Approval, ApprovalStatus, Grant, Reply, Way, Write
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import Source
from subconscious.core.domain.task import Task
from subconscious.core.maintenance.restore import last_restore
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.store.tasks.tasks import TaskStore
from subconscious.core.tasks.evaluate.marks import is_retracted, possible_retractions
from subconscious.core.tasks.evaluate.model_calls import Interrupted
from subconscious.core.tasks.evaluate.situation import words_fingerprint
from subconscious.core.tasks.evaluate.writes import Intent
from subconscious.core.tasks.parse.grants import covering
from subconscious.core.tasks.send.card_edits import checked_edits, chosen_way
from subconscious.core.tasks.send.delivery import choose_account, deliver
from subconscious.core.tasks.send.thread import thread_of
from subconscious.core.text.masking import HOLDS_SECRETS, Mask
from subconscious.core.text.words import one_line

SENT_OR_SENDING: tuple[ApprovalStatus, ...] = ("sending", "sent", "unknown")
CUT_OFF = "Sending was cut off, so it is unknown whether this arrived. It won't be sent again: please check."
# For this long after a restore, a task may see messages that it has already written about.
AFTER_RESTORE = timedelta(days=7)
MAYBE_REPEATED = "The database was restored, and some of this may have been sent before."
MAYBE_RETRACTED = "Its sender wrote again ({:%d %b %H:%M}, message {}), and may have taken this back."
WROTE_SINCE = "A message has come in this thread since the draft was made ({:%d %b %H:%M}, message {})."
ANSWERED = "You have answered it yourself."

# The state key for whether the older cards were checked. `submit` warns on every later card.
_CHECKED = "cards_checked_for_secrets"
_VERBS: dict[Action, str] = {
    "slack.post": "Post to",
    "mail.draft": "Save a draft to",
    "mail.send": "Mail",
    "mail.forward": "Forward to",
    "text.copy": "Copy a message for",
}


def describe(write: Write) -> str:
    return f"{_VERBS[write.action]} {write.destination}".strip()


class Gate:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._approvals = ApprovalStore(context.store.db)
        self._tasks = TaskStore(context.store.db)

    def submit(self, task_id: int, intent: Intent, *, replaces: bool, silent: bool) -> Approval:
        """Send the write if a grant covers it, or else create a card. A duplicate returns the earlier record.

        With `replaces`, the card supersedes the task's previous one. Raises `NotSentError`.
        """
        with self._sending():
            with self._store.db.transaction():
                # Read again, since a grant counts only while its task is there and on.
                task = self._tasks.get(task_id)
                if task is None or not task.enabled or not self._context.settings.enabled:
                    raise Interrupted("It was switched off or removed meanwhile.")
                if len(self._store.messages.by_ids(intent.messages)) < len(intent.messages):
                    raise Interrupted("A message was erased meanwhile.")
                write = intent.write
                grant = covering(task.grants, write.action, write.destination) if intent.grantable else None
                if earlier := self._find_duplicate(task, intent, grant):
                    return earlier
                if lost := self._lost_in_restore(task, intent):
                    for alike in self._approvals.with_fingerprint(words_fingerprint(write.text)):
                        if alike in lost:
                            return alike
                    write, grant = replace(write, flags=(*write.flags, MAYBE_REPEATED)), None
                if warnings := self._retraction_warnings(write):
                    write, grant = replace(write, flags=(*write.flags, *warnings)), None
                if grant and self._is_at_daily_cap(grant):
                    flag = f"The grant has reached its cap of {self._context.settings.actions_per_day} a day."
                    write, grant = replace(write, flags=(*write.flags, flag)), None
                write, grant = self._guard_secrets(write, grant, intent.messages)
                added = self._add(task, intent, write, grant)
                if not grant:
                    self._notify_card(added, intent, replaces, silent)
                    return added
            return self._send(added)

    def offer(self, write: Write, reply: Reply, messages: Collection[int], account: Source | None) -> Approval:
        """Create a card that the user asked for. No grant covers it, and it needs no notification."""
        now = self._context.now()
        with self._store.db.transaction():
            item = self._store.concepts.get(reply.concept_id)
            if item is None or len(self._store.messages.by_ids(messages)) < len(messages):
                raise UserError("A message was erased meanwhile, so nothing was drafted.")
            for earlier in self._approvals.replies_to(item.id):
                if earlier.open:
                    self._settle(earlier, "withdrawn", "A newer one took its place.")
            added = self._approvals.add(
                reply,
                self._guard_secrets(write, None, messages)[0],
                messages,
                # The user may well write twice about one item, so no other card is the same write.
                key=uuid.uuid4().hex,
                fingerprint=words_fingerprint(write.text),
                account_id=account and account.id,
                status="pending",
                timestamp=now,
                expires=now + timedelta(days=self._context.settings.approval_days),
                # The user often marks their own job as done before they answer.
                concepts=[item.id] if reply.purpose == "nudge" and item.status == "open" else [],
            )
            return self.card(added)

    def approve(
        self, approval_id: int, subject: str | None, text: str | None, to: str | None = None, way: Way | None = None
    ) -> Approval:
        with self._sending():
            self._flag_old_cards()
            self._expire()
            self._warn_once(self._open_card(approval_id))
            with self._store.db.transaction():
                card = self._open_card(approval_id)
                edits = checked_edits(card, subject, text, to) | chosen_way(card, way)
                same = self._approvals.with_key(self._approvals.key(card.id))
                if any(each.status in SENT_OR_SENDING for each in same):
                    raise UserError(f"The same was already sent, so card {card.id} was not.", "Skip it.")
                self._approvals.update(card.id, **edits, fingerprint=words_fingerprint(edits["text"]))
                self._settle(card, "sending")
                card = self.card(card.id)
            return self._send(card)

    def edited(self, approval_id: int, subject: str | None, text: str | None, to: str | None) -> Approval:
        """Return an open card as it would be sent with these edits, and store nothing."""
        self._expire()
        card = self._open_card(approval_id)
        return replace(card, **checked_edits(card, subject, text, to))

    def hand_over(self, card: Approval, note: str) -> Approval:
        """Close an `edited` card whose text the user has taken to another program."""
        with self._store.db.transaction():
            self._settle(self._open_card(card.id), "withdrawn", note)
            self._approvals.update(card.id, destination=card.destination, subject=card.subject, text=card.text)
            return self.card(card.id)

    def skip(self, approval_id: int) -> Approval:
        with self._store.db.transaction():
            self._settle(self._open_card(approval_id), "skipped")
            return self.card(approval_id)

    def card(self, approval_id: int) -> Approval:
        return existing(self._approvals.get(approval_id), f"card {approval_id}", "`subconscious approvals` lists them.")

    def tidy(self) -> None:
        """Mark sends interrupted by a crash as unknown, and close expired or outdated cards."""
        if self._approvals.sending():
            with suppress(Timeout), self._sending(wait=False):
                pass
        self._flag_old_cards()
        self._expire()

    def _find_duplicate(self, task: Task, intent: Intent, grant: Grant | None) -> Approval | None:
        """Find an earlier record that blocks this write. A skip blocks all cards, but only its own task's grants."""
        same = self._approvals.with_key(intent.key)
        if sent := next((each for each in same if each.status in SENT_OR_SENDING), None):
            return sent
        binding = [each for each in same if each.task == task.id or (not grant and _is_open_or_skipped(each))]
        if intent.write.evidence and not grant:
            alike = filter(_is_open_or_skipped, self._approvals.with_fingerprint(words_fingerprint(intent.write.text)))
            where = intent.write.action, intent.write.destination, intent.write.about
            binding += [each for each in alike if (each.action, each.destination, each.about) == where]
        return next(iter(binding), None)

    def _lost_in_restore(self, task: Task, intent: Intent) -> list[Approval]:
        """Return writes whose content was lost in a restore and that may have covered the same messages.

        A scheduled write, or one about a single message, is recognised by its key instead.
        """
        restore = last_restore(self._store.state)
        if not restore or self._context.now() - restore.at > AFTER_RESTORE or intent.write.about or task.schedule.timed:
            return []
        written = [message.timestamp for message in self._store.messages.by_ids(intent.messages).values()]
        return [
            each
            for each in self._approvals.sent(0, 0)
            if each.erased and (each.task, each.action) == (task.id, intent.write.action)
            if written and min(written) <= each.timestamp
        ]

    def _guard_secrets(
        self, write: Write, grant: Grant | None, messages: Collection[int]
    ) -> tuple[Write, Grant | None]:
        """Hide secrets in what a grant sends. A forward must stay whole, so it becomes a card, and a card warns."""
        mask = Mask(each.text for each in self._store.messages.by_ids(messages).values())
        if not (kinds := mask.kinds(f"{write.subject}\n{write.text}")):
            return write, grant
        if grant and write.action != "mail.forward":
            return replace(write, subject=mask(write.subject), text=mask(write.text)), grant
        return replace(write, flags=(*write.flags, HOLDS_SECRETS.format(", ".join(kinds)))), None

    def _flag_old_cards(self) -> None:
        """Add the warning about secrets to the open cards that a version without masking made."""
        if self._store.state.get(_CHECKED) or not self._approvals.cards(1, 0, open_only=True):
            return
        # The cards can still be listed on a full disk.
        with suppress(StoreError), self._store.db.transaction():
            for card in self._approvals.cards(0, 0, open_only=True):
                drawn_on = [each.message_id for each in card.evidence] + ([card.about] if card.about else [])
                guarded, _ = self._guard_secrets(card, None, drawn_on)
                self._approvals.update(card.id, flags=tuple(dict.fromkeys(guarded.flags)))
            self._store.state.set(_CHECKED, True)

    def _retraction_warnings(self, write: Write) -> list[str]:
        """Return the retraction warnings that the write doesn't have yet."""
        about = self._store.messages.get(write.about) if write.about else None
        later = possible_retractions(self._context, about) if about else []
        zone = self._context.settings.zone
        flags = (MAYBE_RETRACTED.format(each.timestamp.astimezone(zone), each.id) for each in later)
        return [flag for flag in flags if flag not in write.flags]

    def _news_warnings(self, card: Approval) -> list[str]:
        """Return a warning about the latest message that the user may not have seen, unless the card has it."""
        news = [each for each in self._since_drafted(card) if not each.from_me][-1:]
        flags = (WROTE_SINCE.format(each.timestamp.astimezone(self._context.settings.zone), each.id) for each in news)
        return [flag for flag in flags if flag not in card.flags]

    def _since_drafted(self, card: Approval) -> list[Message]:
        about, (_, last_message) = self._store.messages.get(card.about or 0), self._approvals.background(card.id)
        thread = thread_of(self._context, about) if about else []
        return [each for each in thread if each.id > last_message and not (each.own_output or each.bulk)]

    def _warn_once(self, card: Approval) -> None:
        """Refuse once with a warning. The reader may never process the later message, so the user can override."""
        if warnings := self._news_warnings(card) if card.reply else self._retraction_warnings(card):
            self._approvals.update(card.id, flags=(*card.flags, *warnings))
            raise UserError(
                f"Card {card.id} was not sent. {' '.join(warnings)}", "Check what they wrote, then approve or skip it."
            )

    def _is_at_daily_cap(self, grant: Grant) -> bool:
        midnight = self._context.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return self._approvals.count_granted(str(grant), midnight) >= self._context.settings.actions_per_day

    def _add(self, task: Task, intent: Intent, write: Write, grant: Grant | None) -> Approval:
        now = self._context.now()
        account = choose_account(self._context, write.action, write.about, task.source_ids)
        added = self._approvals.add(
            task,
            write,
            intent.messages,
            key=intent.key,
            fingerprint=words_fingerprint(intent.write.text),
            under_grant=grant and str(grant),
            account_id=account and account.id,
            status="pending",
            timestamp=now,
            expires=now + timedelta(days=self._context.settings.approval_days),
            concepts=intent.concepts,
        )
        if grant:
            self._approvals.settle(added, "sending", now)
        # A card's text can be copied from the screen, so it is recorded as output too.
        self._context.echoes.record(intent.own_words, now)
        return self.card(added)

    def _notify_card(self, card: Approval, intent: Intent, replaces: bool, silent: bool) -> None:
        for other in self._approvals.cards(0, 0, open_only=True) if replaces and card.about is None else ():
            if other.id != card.id and (other.task, describe(other), other.about) == (card.task, describe(card), None):
                self._settle(other, "withdrawn", "A newer one took its place.")
        self._context.notices.post(
            f"approval:{card.id}",
            "approval",
            f"Approval needed: {describe(card)}",
            " ".join((*card.flags, one_line(card.reason))),
            target=card.id,
            silent=silent or intent.quiet,
            messages=intent.messages,
        )

    def _send(self, write: Approval) -> Approval:
        try:
            deliver(self._context, write)
        except NotSentError as error:
            if write.granted:
                # Its task fails, keeps its place and tries again.
                self._approvals.delete(write.id)
                raise
            self._settle(write, "withdrawn" if self.card(write.id).erased else "failed", str(error))
        except Exception as error:
            self._mark_unknown(
                write, f"It is unknown whether this arrived, and it won't be sent again. {explain(error)}"
            )
        else:
            try:
                self._settle(write, "sent")
            except StoreError as error:
                raise StoreError(
                    f"It was sent, but that could not be recorded. {error.problem}", error.remedy
                ) from error
            for twin in self._approvals.with_key(self._approvals.key(write.id)):
                if twin.open:
                    self._settle(twin, "withdrawn", "Another task sent the same.")
        return self.card(write.id)

    def _mark_unknown(self, write: Approval, note: str) -> None:
        with self._store.db.transaction():
            self._settle(write, "unknown", note)
            self._context.notices.post(
                f"unknown:{write.id}", "approval", "It is unknown whether a message was sent", note, target=write.id
            )

    def _settle(self, write: Approval, status: ApprovalStatus, note: str | None = None) -> None:
        self._approvals.settle(write.id, status, self._context.now(), note)
        self._context.notices.clear(f"approval:{write.id}")

    def _open_card(self, approval_id: int) -> Approval:
        card = self.card(approval_id)
        if not card.open:
            state = {"sending": "is being sent", "unknown": "may have been sent", "expired": "has expired"}
            raise UserError(
                f"Card {card.id} {state.get(card.status, f'was already {card.status}')}, so nothing was done.",
                card.note or "",
            )
        return card

    def _expire(self) -> None:
        for card in self._approvals.cards(0, 0, open_only=True):
            why = self._withdrawal_reason(card)
            if why or card.expires <= self._context.now():
                with self._store.db.transaction():
                    if self.card(card.id).open:
                        self._settle(card, "withdrawn" if why else "expired", why)

    def _withdrawal_reason(self, card: Approval) -> str | None:
        if not card.reply and self._tasks.get(card.task) is None:
            return "Its task was removed."
        messages = self._store.messages.by_ids([each.message_id for each in card.evidence])
        changed = [
            each.message_id not in messages or each.quote not in messages[each.message_id].text
            for each in card.evidence
        ]
        if changed and all(changed):
            return "What it quotes was changed."
        concepts, last_message = self._approvals.background(card.id)
        if concepts and not self._store.concepts.by_ids(concepts, Filter(statuses=["open"])):
            return "What it is about has been settled."
        if card.reply:
            answered = any(each.from_me and each.timestamp >= card.timestamp for each in self._since_drafted(card))
            return ANSWERED if answered else None
        if about := messages.get(card.about or 0):
            if is_retracted(self._context, about):
                return "Its sender has taken it back."
            later = Filter(conversation=about.conversation, since=about.timestamp, until=self._context.horizon())
            for message in self._store.messages.find(later):
                if message.id > last_message and not message.own_output:
                    addresses = [party.address for party in (*message.recipients, *message.copied, message.sender)]
                    if card.action == "mail.forward" and card.destination in addresses:
                        return f"{card.destination} has joined the conversation since."
                    if card.action != "mail.forward" and message.from_me:
                        return ANSWERED
        return None

    @contextmanager
    def _sending(self, wait: bool = True) -> Iterator[None]:
        with lock(self._context.home.sending_lock).acquire(blocking=wait):
            for write in self._approvals.sending():
                self._mark_unknown(write, CUT_OFF)
            yield


def _is_open_or_skipped(card: Approval) -> bool:
    return card.open or card.status == "skipped"
