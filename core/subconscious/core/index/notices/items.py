"""Turns a notice's labelled sentences into drafts, with their dates, amounts and titles. `steps` calls it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME
from subconscious.core.index.duplicates import CLEAR_LEAD, distinct_items
from subconscious.core.index.extract import SURE, with_due
from subconscious.core.index.notices.audience import asker_of, speaks_for_its_users
from subconscious.core.index.notices.figures import Figures
from subconscious.core.index.notices.references import references_of
from subconscious.core.index.notices.work_tools import ROLE_VERBS, WorkTool
from subconscious.core.index.reader_input import Sentence
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Reading
from subconscious.core.store.memory.strangers import firm_key, is_honest
from subconscious.core.text.subjects import marks_reply
from subconscious.models.reader.schema import LineLabel

MAX_ITEMS = 3
OPENING_SENTENCES = 8
TELLING_SENTENCES = 8
# A shorter line is a button or a table's label, and says little as a quote.
QUOTE_WORDS = 4

# The schema.org statuses that need the user, with the label and the verb of their item.
_NEEDS = {
    "PaymentDue": ("request", "Pay"),
    "PaymentPastDue": ("request", "Pay"),
    "PaymentDeclined": ("request", "Pay"),
    "OrderPaymentDue": ("request", "Pay"),
    "OrderPickupAvailable": ("request", "Collect"),
    "PaymentAutomaticallyApplied": ("deadline", "Automatic payment"),
}


def notice_reading(
    context: Context, message: Message, labelled: Sequence[tuple[Sentence, LineLabel]], known: Sequence[str]
) -> Reading:
    """`known` lists the quotes of the message's existing items, which keep their ids."""
    own = [row for row in labelled if not (row[0].is_subject or row[0].authorship.forwarded)]
    # Later messages are compared by a few sentences, and a notice's news may stand below a long table.
    telling = sorted(own, key=lambda row: row[1].label == "nothing" and not row[1].marks)[:TELLING_SENTENCES]
    said = [sentence.text for sentence, label in own if (sentence, label) in telling]
    return Reading(said, _Notice(context, message, known).drafts(labelled) if message.audience == "notice" else [])


class _Notice:
    def __init__(self, context: Context, message: Message, known: Sequence[str]) -> None:
        self._context = context
        self._message = message
        self._known = known
        self._figures = Figures(message, context.settings.due_order)
        self._tool = WorkTool(message, context.identity) if "tool" in message.metadata else None
        self._subject = message.subject.strip()

    def drafts(self, labelled: Sequence[tuple[Sentence, LineLabel]]) -> list[Draft]:
        found = [self._draft(sentence.text, label) for sentence, label in labelled if self._asks(sentence, label)]
        if not self._tool and found and max(each.metadata["confidence"] for each in found) < SURE:
            found = self._borne_out(found, labelled)
        if self._tool and self._message.marked("settled"):
            # A closing mail repeats the work's details, and "Reviewer: Ada" reads half like a request.
            found = [each for each in found if each.metadata["confidence"] >= SURE]
        groups = self._groups(found) if found else [[each] for each in self._stated(labelled)]
        drafts = [self._completed(group, alone=len(groups) == 1) for group in groups]
        # A deadline is a date, and one that has passed is no news.
        return [each for each in drafts if each.due or each.kind != "deadline"]

    def _borne_out(self, doubtful: list[Draft], labelled: Sequence[tuple[Sentence, LineLabel]]) -> list[Draft]:
        """Unless a table has a due date, what the reader doubts is no item on a receipt or in a footer."""
        if self._figures.tabled_date:
            return doubtful
        if self._message.marked("settled"):
            return []
        opening = [sentence.text for sentence, _ in labelled[:OPENING_SENTENCES]]
        return [each for each in doubtful if each.quote in opening or self._figures.date_in(each.quote)]

    def _asks(self, sentence: Sentence, label: LineLabel) -> bool:
        if label.label not in ("request", "deadline") or sentence.authorship.forwarded or "others" in label.marks:
            return False
        if self._tool is None:
            # An appointment is an event, and no job.
            return not ({"moment", "fixed"} <= {*label.marks} or self._figures.binds_nobody(sentence.text))
        return not (sentence.is_subject and marks_reply(sentence.text)) and self._tool.is_for_user(sentence)

    def _draft(self, quote: str, label: LineLabel, **more: Any) -> Draft:
        if not self._tool and (quote, "charge") in self._figures.sure_limits():
            # What is collected automatically is a deadline and no job.
            label = label._replace(label="deadline")
        metadata = {"label": label.label, "confidence": label.confidence, **more}
        if self._tool and (
            self._tool.gives_role or (self._tool.reason in ROLE_VERBS and self._tool.is_tools_own(quote))
        ):
            metadata["verb"] = ROLE_VERBS[self._tool.reason]
        return Draft(kind="deadline" if label.label == "deadline" else "action_item", quote=quote, metadata=metadata)

    def _stated(self, labelled: Sequence[tuple[Sentence, LineLabel]]) -> list[Draft]:
        """Make the item that a header or the JSON-LD states, where the reader found none."""
        if (tool := self._tool) and not tool.is_own_action:
            own = [each.text for each, label in labelled if not (each.is_subject or "settled" in label.marks)]
            roles = [self._subject] if tool.gives_role else list(filter(tool.announces_role, own[:1]))
            if any(roles):
                return [self._draft(roles[0], LineLabel("request"), verb=ROLE_VERBS[tool.reason])]
            if question := next(filter(tool.is_direct_question, own), None):
                return [self._draft(question, LineLabel("request"))]
        claims: Sequence[Mapping[str, str]] = self._message.metadata.get("schema", ())
        for claim in () if any("settled" in label.marks for _, label in labelled) else claims:
            implied = "PaymentAutomaticallyApplied" if "scheduled" in claim else "PaymentDue"
            label, verb = _NEEDS.get(claim.get("status", implied if claim["kind"] == "invoice" else ""), ("", ""))
            dated = self._figures.claimed_date(claim.get("due", ""))
            shown = self._figures.claimed_amount(claim.get("amount", "")) or dated
            named = [row for row in (self._subject, *self._figures.rows) if claim.get("reference", "\0") in row]
            if label and (dated or "status" in claim) and (quotes := [shown[0]] if shown else named):
                return [self._draft(quotes[0], LineLabel("deadline" if label == "deadline" else "request"), verb=verb)]
        return self._tabled(labelled)

    def _tabled(self, labelled: Sequence[tuple[Sentence, LineLabel]]) -> list[Draft]:
        """A notice may ask in no sentence, and only give a due date or the day of a charge. A receipt may do so too."""
        if self._tool or any({"settled", "fixed", "called_off"} & {*label.marks} for _, label in labelled):
            return []
        return [self._draft(row, LineLabel("request")) for row, _ in self._figures.sure_limits()][:1]

    def _groups(self, found: Sequence[Draft]) -> list[list[Draft]]:
        """A notice is about one thing, unless it asks for several, each with its date, that the reader tells apart."""
        surest = max(found, key=lambda each: each.metadata["confidence"])
        dated = [
            with_due(each, self._figures.date_in(each.quote))
            for each in found
            if each.kind == surest.kind and each.quote != self._subject and each.metadata["confidence"] >= SURE
        ]
        by_date = {each.due: each for each in reversed(dated) if each.due and len(each.quote.split()) > QUOTE_WORDS}
        if len(by_date) > 1:
            several = [each for each in dated if each in by_date.values()]
            apart = distinct_items(several, self._subject, self._known, self._context.inference.worker)
            if len(apart) > 1:
                return [[each] for each in apart[:MAX_ITEMS]]

        def rank(draft: Draft) -> tuple[bool, ...]:
            is_doubtful = draft.metadata["confidence"] < surest.metadata["confidence"] - CLEAR_LEAD
            is_short = len(draft.quote.split()) < QUOTE_WORDS and not any(map(str.isdigit, draft.quote))
            new = draft.quote not in self._known
            return new, draft.kind != surest.kind, is_short, is_doubtful, draft.quote == self._subject

        return [sorted(found, key=rank)]

    def _completed(self, group: Sequence[Draft], alone: bool) -> Draft:
        message, draft, asking = self._message, group[0], [each.quote for each in group]
        asker, tool = asker_of(self._context, message), message.metadata.get("tool", {})
        # A pull request's description is full of sums and dates that are not the user's to meet.
        is_comment = bool(tool.get("actor"))
        dates = filter(None, map(self._figures.date_in, asking))
        due = self._figures.due(asking) if alone and not is_comment else next(dates, None)
        amount = None if tool.get("certain") else self._figures.amount(asking)
        # Anyone can add a tool's headers, so they count only from a domain that is known.
        is_trusted = speaks_for_its_users(self._context, message)
        is_doubtful = max(each.metadata["confidence"] for each in group) < SURE and not self._figures.tabled_date
        facts = {
            "author": asker,
            "firm": firm_key(message),
            "references": references_of(message),
            "amount": amount and str(amount.value),
            "currency": amount and amount.currency,
            "amount_phrase": amount and amount.phrase,
            "link": message.link if is_trusted and not message.doubt else None,
            "unconfirmed": not is_honest(message.metadata),
            "after_closing": tool.get("closed"),
            "unsure": draft.kind == "action_item" and (not is_trusted if tool.get("certain") else is_doubtful),
        }
        draft = replace(draft, metadata={**draft.metadata, **{key: value for key, value in facts.items() if value}})
        return with_due(replace(draft, owner=ME, counterpart=asker) if draft.kind == "action_item" else draft, due)
