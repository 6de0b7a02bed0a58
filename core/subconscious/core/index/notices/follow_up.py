"""Works out what a notice does to the earlier items of its firm. `replies/plan.py` calls it.

The reader says what the notice means for an item. Amounts, reference numbers and dates say whether it can be that item.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from subconscious.core.domain.concept import Draft, ReceiptRole
from subconscious.core.domain.message import Message
from subconscious.core.index.notices.audience import actor_name
from subconscious.core.index.notices.figures import Figures
from subconscious.core.index.notices.references import names_another, names_same, references_of
from subconscious.core.index.notices.work_tools import WorkTool
from subconscious.core.index.reader_input import MAX_CHARACTERS
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Effect, Reading, TrackedItem
from subconscious.core.store.memory.strangers import firm_key, is_honest
from subconscious.core.text.amounts import find_amounts, same_currency
from subconscious.core.text.dates.spans import without_dates
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, words_of
from subconscious.models.reader.schema import CLOSING_EFFECTS, Pair, Verdict

# Each candidate costs one pass of the reader.
MAX_CANDIDATES = 4
# The same sum, due or asked for this much later, is the next month's.
NEXT_BILL = timedelta(days=25)
# The receipt of an automatic charge comes at most this long before its date.
EARLY_CHARGE = timedelta(days=7)

# The schema.org statuses that end an item.
_ENDINGS: dict[str, ReceiptRole] = {
    "PaymentComplete": "delivered",
    "OrderDelivered": "delivered",
    "OrderCancelled": "cancelled",
}


def may_affect(message: Message, item: TrackedItem) -> bool:
    """Only the user and the firm can change a notice's item. Mail that proves no sender changes none that did."""
    firm = item.metadata.get("firm")
    if firm is None or message.from_me:
        return True
    return firm == firm_key(message) and (is_honest(message.metadata) or "unconfirmed" in item.metadata)


@dataclass(frozen=True)
class _Candidate:
    item: TrackedItem
    in_thread: bool
    same_number: bool
    same_amount: bool


class FollowUp:
    def __init__(self, context: Context, message: Message, reading: Reading, thread: Collection[int]) -> None:
        """`thread` has the ids of the earlier messages of its thread."""
        self._context = context
        self._message = message
        self._drafts = reading.drafts
        self._thread = set(thread)
        self._tool = message.metadata.get("tool", {})
        self._subject = split_subject(message.subject)[0]
        self._sentences = list(dict.fromkeys([*reading.said, *(each.quote for each in reading.drafts)]))
        self._sentences = self._sentences or [message.subject.strip()]
        self._references = references_of(message)
        self._amounts = [each for each in find_amounts(message.text[:MAX_CHARACTERS]) if each.value]
        self._effects: list[Effect] = []
        self._successors: dict[str, int] = {}

    def link(self, items: Sequence[TrackedItem]) -> tuple[list[Effect], dict[str, int]]:
        """Return its effects on the items that it may affect, and the item that each of its quotes only repeats."""
        own = [each for each in items if "firm" in each.metadata]
        candidates = sorted(filter(None, map(self._candidate, own)), key=self._rank)[:MAX_CANDIDATES]
        verdicts = self._context.inference.worker.compare(list(map(self._pair, candidates)))
        for each, verdict in zip(candidates, verdicts, strict=True):
            # One payment settles one bill, but a merge ends all that was asked in its thread.
            is_spent = any(effect.status in ("done", "probably_done") for effect in self._effects)
            may_close = not is_spent or each.same_number or (each.in_thread and bool(self._tool))
            if effect := self._repeat(each, verdict) or self._change(each, verdict, may_close):
                self._effects.append(effect)
        return self._effects, self._successors

    def _candidate(self, item: TrackedItem) -> _Candidate | None:
        """Return None if the facts show that the notice is about something else."""
        subject, text = split_subject(item.subject)[0], self._message.text
        in_thread = not self._thread.isdisjoint(item.messages)
        if item.status == "done" and not self._drafts:
            return None
        if self._tool.get("reason"):
            # Such a tool keeps one thread, under one subject, for each piece of work.
            same = in_thread or _without_reply(item.subject) == _without_reply(self._message.subject)
            return _Candidate(item, True, False, False) if same else None
        references = item.metadata.get("references", ())
        if self._tool:
            # A comment may name any other ticket, so only the subject says which this is.
            references, text = [each for each in references if each[1] in subject.lower()], self._subject
        if names_another(references, self._references, text):
            return None
        same_number, same_amount = names_same(references, text), self._has_amount(item)
        if "amount" in item.metadata and self._amounts and not same_amount:
            return None
        if self._tool.get("certain") and not (in_thread or same_number):
            # The words before a colon are the tool's, as in "Completed: Lease.pdf".
            words, others = (key_words(each.rpartition(": ")[2]) for each in (subject, self._subject))
            if 2 * len(words & others) < min(len(words), len(others)):
                return None
            in_thread = words == others
        in_thread = in_thread or (bool(self._tool) and (same_number or subject == self._subject))
        return _Candidate(item, in_thread, same_number, same_amount)

    def _has_amount(self, item: TrackedItem, text: str | None = None) -> bool:
        amount, currency = item.metadata.get("amount"), item.metadata.get("currency", "")
        amounts = self._amounts if text is None else find_amounts(text)
        return bool(amount) and any(
            each.value == Decimal(str(amount)) and same_currency(each.currency, currency) for each in amounts
        )

    def _rank(self, each: _Candidate) -> tuple[object, ...]:
        """Of two equal bills a payment settles the older, and of two equal charges the nearer."""
        item, today = each.item, self._message.timestamp.toordinal()
        same_due = any(draft.due and draft.due == item.due for draft in self._drafts)
        days = (item.due or item.written).toordinal() - today
        shared = len(key_words(f"{item.subject} {item.quote}") & key_words(" ".join([self._subject, *self._sentences])))
        facts = (each.same_number, same_due, item.status != "done", each.in_thread, each.same_amount)
        return *(not fact for fact in facts), -shared, abs(days) if item.kind == "deadline" else days

    def _pair(self, each: _Candidate) -> Pair:
        item, subject = each.item, split_subject(each.item.subject)[0]
        return Pair(
            label=item.label,
            # A header made the item, so its quote may not say what is wanted.
            quote=f"{item.metadata['verb']} {subject}" if "verb" in item.metadata else item.quote,
            subject=subject,
            sentences=self._sentences,
            role="asker",
            about=item.about,
            closed=item.status != "open",
            place="thread" if each.in_thread else "elsewhere",
            later_subject=self._subject,
        )

    def _repeat(self, each: _Candidate, verdict: Verdict) -> Effect | None:
        """Merge a reminder with its item."""
        item = each.item
        if "unconfirmed" in item.metadata and is_honest(self._message.metadata):
            # The firm's own bill must not hide behind one that may be forged.
            return None
        draft = next((one for one in self._drafts if self._is_reminder(one, each, verdict)), None)
        if draft is None:
            return None
        if item.status == "done" or item.ticked_off:
            # A reminder may cross the payment. Any other request after the end is a new one.
            crossed = each.same_number or (draft.due is not None and draft.due == item.due)
            if self._tool or not crossed or verdict.effect == "faulted" or self._message.marked("trouble"):
                return None
            self._successors[draft.quote] = item.id
            return Effect(item.id, "repeated", draft.quote)
        self._successors[draft.quote] = item.id
        role: ReceiptRole = "moved" if draft.due and item.due and draft.due != item.due else "repeated"
        return Effect(item.id, role, draft.quote, "open" if item.status == "probably_done" else None, draft.due)

    def _is_reminder(self, draft: Draft, each: _Candidate, verdict: Verdict) -> bool:
        item, message = each.item, self._message
        amounts = {one["amount"] for one in (draft.metadata, item.metadata) if "amount" in one}
        if draft.quote in self._successors or len(amounts) > 1 or (self._tool.get("certain") and not each.in_thread):
            return False
        if verdict.effect in CLOSING_EFFECTS and message.marked("settled") and not each.same_amount:
            return False
        if (item.kind, draft.kind) == ("deadline", "action_item") and (
            message.marked("trouble") or draft.due != item.due
        ):
            # What was to happen by itself now needs the user.
            return False
        same_words = _wording(draft.quote) == _wording(item.quote)
        said = verdict.effect in ("chased", "moved", "faulted") or any(
            self._sentences[number] == draft.quote for number in verdict.same
        )
        if self._tool and each.in_thread:
            same_asker = draft.metadata["author"] == item.author
            same_role = "verb" in draft.metadata and draft.metadata["verb"] == item.metadata.get("verb")
            return same_role or ((said or same_words) and (same_asker or verdict.effect == "chased"))
        if not (each.same_number or each.same_amount) and _fill_one_form(item.subject, message.subject):
            return False
        if draft.due and item.due:
            gap = timedelta(days=abs(draft.due.toordinal() - item.due.toordinal()))
            if not gap:
                return said or same_words or each.same_amount or each.same_number
            if each.same_number:
                return said or same_words or each.same_amount
            # A reminder may count its days from its own date.
            is_rolling = draft.metadata["due_phrase"] == item.metadata.get("due_phrase") and message.marked("chase")
            return (not same_words or bool(is_rolling)) and (verdict.effect == "moved" or (said and gap < NEXT_BILL))
        if each.same_number or message.marked("chase"):
            return said or same_words or each.same_amount
        is_soon = message.timestamp - item.last_heard < NEXT_BILL
        return (said and not same_words) or (is_soon and (same_words or each.same_amount))

    def _change(self, each: _Candidate, verdict: Verdict, may_close: bool) -> Effect | None:
        item, said = each.item, verdict.effect
        if item.status == "done":
            return None
        quote = self._sentences[min(verdict.evidence, len(self._sentences) - 1)]
        if may_close and (closing := self._closing(each, verdict, quote)):
            return closing
        if self._drafts or self._effects or said not in ("moved", "chased", "progress", "faulted"):
            return None
        figures = Figures(self._message, self._context.settings.due_order)
        due = figures.date_in(quote) if said == "moved" else None
        if due:
            return Effect(item.id, "moved", quote, due=due.value)
        return Effect(item.id, "repeated" if said == "chased" else "progress", quote)

    def _closing(self, each: _Candidate, verdict: Verdict, quote: str) -> Effect | None:
        item, message, said = each.item, self._message, verdict.effect
        settled = message.marked("settled")
        if self._tool.get("closed") and "after_closing" not in item.metadata:
            return Effect(item.id, "delivered", next(iter(settled), quote), "done")
        if self._drafts and "amount" in item.metadata:
            # A new bill shows the old one's sum whether or not that was paid.
            settled = [text for text in settled if self._has_amount(item, text)]
            if not settled:
                return None
        is_early = item.due and item.due.toordinal() - message.timestamp.toordinal() > EARLY_CHARGE.days
        if item.kind == "deadline" and is_early and said != "cancelled" and not each.same_number:
            return None
        if said == "delivered" or said == "cancelled":
            if self._is_onlooker(item, quote):
                return None
            # A colleague's "done" may be about their own part.
            bystander = self._tool and not settled and said == "delivered" and not self._is_party(item)
            sure = (verdict.sure or (bool(settled) and (each.same_amount or each.same_number))) and not bystander
            return Effect(item.id, said, quote, "done" if sure else "probably_done")
        if self._tool and each.in_thread and settled and said == "unrelated" and self._ends_work(item, settled):
            return Effect(item.id, "delivered", settled[0], "done")
        statuses = [claim.get("status", "") for claim in message.metadata.get("schema", ())]
        stated = next(filter(None, map(_ENDINGS.get, statuses)), None)
        # One platform bills for many firms, so an equal sum counts only under the same name.
        same_sum = each.same_amount and not key_words(item.author).isdisjoint(key_words(message.writer))
        if stated and (each.same_number or same_sum):
            return Effect(item.id, stated, next(iter(settled), quote), "done")
        if settled and same_sum and said == "unrelated":
            return Effect(item.id, "delivered", settled[0], "done")
        return None

    def _ends_work(self, item: TrackedItem, settled: Sequence[str]) -> bool:
        """Whether what is settled is the piece of work itself, as in "Merged #88", or was done by the user."""
        tool = WorkTool(self._message, self._context.identity)
        # Tools that send no reason report a new state in the subject, under the actor's name, or as "Open → Done".
        reports = (each == self._message.subject.strip() or tool.is_tools_own(each) or "→" in each for each in settled)
        if not tool.reason and any(reports):
            return True
        return settled[0] == self._sentences[0] and (
            tool.names_work(settled[0]) or (tool.is_own_action and "verb" in item.metadata)
        )

    def _is_onlooker(self, item: TrackedItem, quote: str) -> bool:
        """Anyone may comment on a public project, and their "fixed for me" ends no review or assignment."""
        if not self._tool.get("reason") or "verb" not in item.metadata or self._is_party(item):
            return False
        return not WorkTool(self._message, self._context.identity).names_work(quote)

    def _is_party(self, item: TrackedItem) -> bool:
        return WorkTool(self._message, self._context.identity).is_own_action or actor_name(self._message) in item.author


def _wording(text: str) -> list[str]:
    """Return the words that stay the same from one month's bill to the next."""
    return [word for word in words_of(without_dates(text)) if word.isalpha()]


def _fill_one_form(first: str, second: str) -> bool:
    """Whether two subjects are the same but for a name, like "Request from Ada" and "Request from Tom"."""
    words, others = (set(split_subject(each)[0].split()[1:]) for each in (first, second))
    named = [{word for word in each if word[0].isupper() or "@" in word} for each in (words - others, others - words)]
    return all(named) and 2 * len(words & others) >= max(len(words), len(others))


def _without_reply(subject: str) -> str:
    return re.sub(r"^(?:re: *)+", "", subject.strip().casefold())
