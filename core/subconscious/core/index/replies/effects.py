"""Turns the reader's verdict on a reply into a receipt for `plan.py`, checking the sender's role and any dates."""

from datetime import date

from subconscious.core.base.clock import DateOrder
from subconscious.core.domain.concept import Draft, ReceiptRole, Status
from subconscious.core.domain.message import Message
from subconscious.core.index.replies.candidates import Candidate
from subconscious.core.store.memory.replies import Effect
from subconscious.core.text.dates import find_due
from subconscious.core.text.words import key_words
from subconscious.models.reader.language_id import language_of
from subconscious.models.reader.schema import Pair, Verdict


class Reply:
    """Works out the effect of one message on one earlier item."""

    def __init__(
        self, message: Message, candidate: Candidate, pair: Pair, verdict: Verdict, order: DateOrder | None
    ) -> None:
        self._message = message
        self._candidate = candidate
        self._item = candidate.item
        self._verdict = verdict
        self._order = order
        if verdict.evidence < len(pair.sentences):
            self._quote = pair.sentences[verdict.evidence]
            self._own_words = self._quote not in candidate.forwarded
        else:
            # The evidence is an attachment, which has no text to quote, so the first sentence is quoted instead.
            self._quote = next(iter(pair.sentences), message.subject)
            self._own_words = True
        self._same = [pair.sentences[number] for number in verdict.same]
        if verdict.effect in ("chased", "moved", "accepted"):
            self._same += [draft.quote for draft in candidate.similar_drafts if self._adds_only_a_date(draft)]

    def effect(self) -> Effect | None:
        candidate, said = self._candidate, self._verdict.effect
        repeat = next((draft for draft in candidate.similar_drafts if draft.quote in self._same), None)
        if said != "unrelated" and candidate.may_change and self._own_words:
            on_item = self._effect_on_task if self._item.kind == "action_item" else self._effect_on_statement
            if effect := on_item():
                return effect
        if repeat is None or self._is_closed():
            return None
        if self._is_bystander() or repeat.quote in candidate.forwarded or not candidate.may_change:
            # A second-hand mention is recorded but doesn't change the item.
            return Effect(self._item.id, "repeated", repeat.quote)
        accepts = (repeat.metadata["label"], self._item.label) == ("promise", "request")
        return self._keep_open("accepted" if accepts else "repeated", repeat.quote)

    def absorbs(self, draft: Draft, effect: Effect) -> bool:
        """Whether a draft is just this receipt. A sentence that delivers or cancels a task can look like a new task."""
        if draft.quote not in self._same or draft.kind == "concern" or effect.role == "superseded":
            return False
        return draft in self._candidate.similar_drafts or effect.role in ("delivered", "cancelled", "moved")

    def _adds_only_a_date(self, draft: Draft) -> bool:
        words = key_words(draft.quote) - key_words(draft.metadata.get("due_phrase", ""))
        return bool(words) and words <= key_words(self._item.quote)

    def _is_closed(self) -> bool:
        return self._item.status == "done" or self._item.ticked_off

    def _is_bystander(self) -> bool:
        """Whether the item has an owner and the sender is neither of its parties."""
        return self._candidate.role == "other" and bool(self._item.owner)

    def _effect_on_task(self) -> Effect | None:
        item, role, said, sure = self._item, self._candidate.role, self._verdict.effect, self._verdict.sure
        if self._is_closed():
            reopens = said == "faulted" and role != "other" and not item.ticked_off
            return (
                Effect(item.id, "repeated", self._quote, "open", self._find_dated_quote(self._quote)[1])
                if reopens
                else None
            )
        if self._is_bystander():
            if said == "chased":
                return Effect(item.id, "repeated", self._quote)
            # A bystander may have done it, but that is for the user to confirm.
            return self._close("delivered", False) if said == "delivered" and sure else None
        if said == "delivered":
            # A request to a group may still need the user's answer after another member has replied.
            may_close = role != "other" or self._message.from_me
            return self._close("delivered", sure and may_close)
        if said == "cancelled":
            refused = role == "doer" and item.label == "request"
            return None if role == "other" else self._close("cancelled", sure and not refused)
        if said == "accepted" and role != "asker":
            return self._keep_open("accepted", self._quote)
        if said in ("chased", "faulted", "moved") and role == "asker":
            return self._keep_open("moved" if said == "moved" else "repeated", self._quote)
        if role == "other":
            return None
        if said in ("chased", "moved"):
            return self._keep_open("moved" if said == "moved" else "accepted", self._quote)
        return Effect(item.id, "progress", self._quote, self._reopened_status())

    def _effect_on_statement(self) -> Effect | None:
        """Anyone in its thread may reverse a decision. A deadline is up to whoever announced it."""
        item, said, announced = self._item, self._verdict.effect, self._candidate.role == "asker"
        if item.status != "open":
            return None
        if item.kind == "decision":
            reverses = said == "cancelled" and self._verdict.sure
            return Effect(item.id, "superseded", self._quote, "done") if reverses else None
        if said == "delivered" and self._message.from_me:
            return self._close("delivered", False)
        if said == "cancelled" and announced:
            return self._close("cancelled", self._verdict.sure)
        return self._keep_open("moved", self._quote) if said == "moved" and announced else None

    def _close(self, role: ReceiptRole, sure: bool) -> Effect:
        return Effect(self._item.id, role, self._quote, "done" if sure else "probably_done")

    def _keep_open(self, role: ReceiptRole, quote: str) -> Effect:
        item = self._item
        quote, due = self._find_dated_quote(quote)
        if not self._may_set_date():
            return Effect(item.id, "repeated", quote)
        if due and item.due and due != item.due:
            role = "moved"
        elif role == "moved" and not due:
            role = "progress"
        owner = self._message.writer if role in ("accepted", "moved") and self._volunteers() else None
        return Effect(item.id, role, quote, self._reopened_status(), due, owner)

    def _may_set_date(self) -> bool:
        if self._item.kind == "deadline":
            return self._candidate.role == "asker"
        return self._item.kind != "decision"

    def _volunteers(self) -> bool:
        return self._item.kind == "action_item" and not self._item.owner and self._candidate.role == "other"

    def _reopened_status(self) -> Status | None:
        return "open" if self._item.status == "probably_done" else None

    def _find_dated_quote(self, quote: str) -> tuple[str, date | None]:
        """Return the first sentence about the item that has a date, with that date, or else the quote and None."""
        own = [each for each in self._same if each not in self._candidate.forwarded]
        # The date in a restated request counts before any other, such as that of a consequence.
        restated = [draft.quote for draft in self._candidate.similar_drafts if draft.quote in own]
        for sentence in dict.fromkeys([*restated, quote, *own]):
            if due := find_due(sentence, self._message.timestamp, self._order, language_of(self._message.body)):
                return sentence, due.value
        return quote, None
