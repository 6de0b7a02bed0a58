"""Works out a message's spoken events, and what it does to earlier plans. `steps` calls it and stores the result.

A plan's versions each belong to their own message, and `SpokenPlan` folds them. An acceptance or a cancellation holds
only its own quote, so nothing outlives the message that it came from.
"""

from collections.abc import Sequence
from datetime import datetime

from subconscious.core.domain.event import SpokenEvent, SpokenPlan
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME
from subconscious.core.index.replies.plan import Plan
from subconscious.core.index.spoken.statements import Statement, Statements
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import REACH_MESSAGES, ReplyStore
from subconscious.core.text.dates.spans import day_of
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words
from subconscious.models.reader.schema import Pair, Verdict

# Each plan that a message may be about costs one pass of the reader.
MAX_PLANS = 3
# A reply that has no time mark is compared only with the plans of this many messages before it.
NEAR_TURNS = 2
_CHANGES = ("away", "other_away", "fixed", "proposed", "called_off")


def spoken_events(context: Context, message: Message, plan: Plan | None) -> list[SpokenEvent]:
    """The message carries its audience and marks. Bulk mail has no `plan`. It may call the reader."""
    if message.audience == "pitch" or message.doubt or message.own_output or message.metadata.get("spam"):
        return []
    return _Planner(context, message, plan).events()


class _Planner:
    def __init__(self, context: Context, message: Message, plan: Plan | None) -> None:
        self._context = context
        self._message = message
        self._plan = plan
        self._thread = [turn.message_id for turn in plan.turns] if plan else []
        self._said = plan.reading.said if plan else ()
        drafts = plan.reading.drafts if plan else ()
        self._moments = [
            (each.metadata["label"], each.quote)
            for each in drafts
            if each.metadata.get("moment") and ME in (each.owner, each.counterpart) and "forwarded" not in each.metadata
        ]
        self._statements = Statements(context, message, self._moments)

    def events(self) -> list[SpokenEvent]:
        message = self._message
        marked = bool(self._moments) or any(map(message.marked, _CHANGES))
        earlier = self._earlier_plans(marked)
        if not (marked or earlier):
            return []
        meetings = [each for each in earlier if each.kind == "appointment" and self._is_recent(each)]
        statements = self._statements.find(day_of(meetings[0].latest.start) if meetings else None)
        if self._context.store.events.has_invitation(message.id):
            # The invitation says it better.
            statements = [each for each in statements if each.event.kind == "away"]
        verdicts = self._context.inference.worker.compare(list(map(self._pair, earlier)))
        events, used = [], set[int]()
        for each, verdict in zip(earlier, verdicts, strict=True):
            if statement := self._restatement(each, verdict, statements):
                used.add(statements.index(statement))
                events.append(self._revised(each, statement))
            elif not statements and (statement := self._new_time(each, verdict)):
                events.append(self._revised(each, statement))
            elif event := self._cancellation(each, verdict) or self._acceptance(each, verdict, statements):
                events.append(event)
        return events + [each.event for n, each in enumerate(statements) if n not in used and not each.only_answers]

    def _earlier_plans(self, marked: bool) -> list[SpokenPlan]:
        """Return the plans still ahead that the writer may change and may be speaking of, the likeliest first."""
        message, store = self._message, self._context.store
        if not (self._plan and self._plan.match_keys and self._said):
            return []
        ids = self._thread if marked or self._plan.effects else self._thread[:NEAR_TURNS]
        if marked:
            turns = ReplyStore(store.db).turns(message, self._plan.match_keys.people, REACH_MESSAGES)
            ids = [*ids, *(turn.message_id for turn in turns)]
        plans = [
            each
            for each in store.events.plans_before(message, ids)
            if moment_in(each.latest.end, self._context.settings.zone) > message.timestamp and not each.cancelled
            if self._may_change(each)
            and (self._is_recent(each) or self._is_named(each, [message.subject, *self._said]))
        ]
        plans.sort(key=lambda each: (self._is_recent(each), each.versions[-1].sent_at), reverse=True)
        return plans[:MAX_PLANS]

    def _may_change(self, plan: SpokenPlan) -> bool:
        """Its author may, and so may the user or the one other person who is to come. One guest of many may not."""
        message, origin = self._message, plan.versions[0]
        if origin.from_me == message.from_me and (message.from_me or origin.sender == message.sender):
            return True
        if plan.kind == "away":
            return origin.version.whose == message.writer
        if message.from_me:
            return True
        guests = [party.address or party.name for party, _ in origin.version.attendees]
        is_guest = (message.sender.address or message.sender.name) in guests
        return origin.from_me and ((is_guest and len(guests) == 1) or (not plan.agreed and (is_guest or message.group)))

    def _is_recent(self, plan: SpokenPlan) -> bool:
        return any(each.message_id in self._thread for each in plan.versions)

    def _is_named(self, plan: SpokenPlan, texts: Sequence[str]) -> bool:
        return self._shares_words(plan, texts) or self._gives_day(plan, texts)

    def _shares_words(self, plan: SpokenPlan, texts: Sequence[str]) -> bool:
        people = " ".join([plan.whose, *(party.label for party, _ in plan.versions[0].version.attendees)])
        return bool((key_words(plan.title) - key_words(people)) & key_words(" ".join(texts)))

    def _gives_day(self, plan: SpokenPlan, texts: Sequence[str]) -> bool:
        return any(span and span.has_day and plan.covers(span.start) for span in map(self._statements.span_of, texts))

    def _pair(self, plan: SpokenPlan) -> Pair:
        """The reader knows requests, so a plan is shown as one. Either side may call off what both have agreed."""
        answers = plan.pending is not None and self._is_other_side(plan)
        subject = split_subject(self._message.subject)[0] if self._message.traits.mail else ""
        recent = self._is_recent(plan)
        return Pair(
            label="request",
            quote=plan.dated.version.quote,
            subject=subject if recent else "",
            sentences=self._said,
            role="doer" if answers else "asker",
            place="thread" if recent else "elsewhere",
            later_subject=subject,
        )

    def _is_other_side(self, plan: SpokenPlan) -> bool:
        """Whether the writer is the one to answer the latest proposal."""
        return plan.dated.from_me != self._message.from_me

    def _restatement(self, plan: SpokenPlan, verdict: Verdict, statements: Sequence[Statement]) -> Statement | None:
        """Find the sentence that gives this plan's time again, or a new one."""
        alike = [each for each in statements if (each.event.kind, each.event.whose) == (plan.kind, plan.whose)]
        if plan.kind == "appointment" and self._is_recent(plan):
            same_day = [each for each in alike if day_of(each.span.start) == day_of(plan.latest.start)]
            if same := next((each for each in same_day if _keeps_hour(plan, each.event)), None):
                return same
            if len(alike) == 1 and not plan.agreed and verdict.effect != "unrelated":
                return alike[0]
        if verdict.effect == "moved" or (verdict.effect == "cancelled" and self._is_recent(plan)):
            return alike[0] if len(alike) == 1 else None
        return None

    def _new_time(self, plan: SpokenPlan, verdict: Verdict) -> Statement | None:
        # Asking for the same thing again, at another time, moves it too.
        moves = verdict.effect == "moved" or (verdict.effect == "chased" and verdict.evidence in verdict.same)
        if not moves or plan.kind != "appointment" or not self._is_last_said(plan):
            return None
        return self._statements.new_time(self._evidence(verdict), day_of(plan.latest.start))

    def _is_last_said(self, plan: SpokenPlan) -> bool:
        return self._thread[:1] == [plan.versions[-1].message_id]

    def _evidence(self, verdict: Verdict) -> str:
        return self._said[min(verdict.evidence, len(self._said) - 1)]

    def _revised(self, plan: SpokenPlan, statement: Statement) -> SpokenEvent:
        event = statement.event._replace(plan=plan.uid)
        if plan.agreed and "fixed" in self._message.marks.get(event.quote, ()):
            event = event._replace(proposed=False)
        if (
            plan.kind == "away"
            or day_of(statement.span.start) != day_of(plan.latest.start)
            or not _keeps_hour(plan, event)
        ):
            return event._replace(title="") if statement.only_answers else event
        # It is the same time, so whoever was asked has agreed, and whoever asked has only said it again.
        agrees = self._is_other_side(plan) and not event.quote.endswith("?")
        proposed = plan.pending is not None and not agrees and event.proposed
        exact = isinstance(event.start, datetime) and (
            statement.span.has_end or not isinstance(plan.latest.start, datetime)
        )
        if exact:
            return event._replace(proposed=proposed, title="" if statement.only_answers else event.title)
        return _note(plan, event.quote)._replace(proposed=proposed)

    def _cancellation(self, plan: SpokenPlan, verdict: Verdict) -> SpokenEvent | None:
        refusals = self._statements.sentences("called_off")
        for each in refusals:
            span = self._statements.span_of(each)
            if span and span.has_day and not plan.covers(day_of(span.start)):
                return None
        if verdict.effect == "cancelled" and (refusals or (verdict.sure and self._is_recent(plan))):
            quote = refusals[0] if refusals else self._evidence(verdict)
        elif not (quote := next((each for each in refusals if self._is_refusal_of(plan, each)), "")):
            return None
        # A no to a new time leaves the old one standing.
        refuses_move = bool(plan.agreed and plan.pending) and self._is_other_side(plan)
        return _note(plan, quote)._replace(cancelled=True, proposed=refuses_move)

    def _is_refusal_of(self, plan: SpokenPlan, sentence: str) -> bool:
        follows = self._is_last_said(plan) and plan.kind == "appointment"
        if self._is_recent(plan):
            return follows or self._is_named(plan, [sentence])
        return self._shares_words(plan, [sentence]) and self._gives_day(plan, [sentence, *self._said])

    def _acceptance(self, plan: SpokenPlan, verdict: Verdict, statements: Sequence[Statement]) -> SpokenEvent | None:
        """The linker has seen what was said in between, so its word counts where the proposal is an item."""
        if not (plan.pending and self._plan and self._is_other_side(plan) and self._is_recent(plan)):
            return None
        if any(map(self._message.marked, ("away", "called_off", "proposed", "undecided"))) or statements:
            return None
        for effect in self._plan.effects:
            item = self._context.store.concepts.get(effect.concept_id)
            if item and item.quote == plan.dated.version.quote:
                agrees = effect.role == "accepted" or (effect.role == "delivered" and effect.status == "done")
                return _note(plan, effect.quote) if agrees else None
        follows = self._thread[:1] == [plan.dated.message_id]
        if follows and (verdict.effect == "accepted" or (verdict.effect == "delivered" and verdict.sure)):
            return _note(plan, self._evidence(verdict))
        return None


def _note(plan: SpokenPlan, quote: str) -> SpokenEvent:
    """Return a version that has no time or title of its own."""
    return SpokenEvent(quote, "", None, None, plan.kind, plan=plan.uid)


def _keeps_hour(plan: SpokenPlan, event: SpokenEvent) -> bool:
    both_timed = isinstance(event.start, datetime) and isinstance(plan.latest.start, datetime)
    return not both_timed or event.start == plan.latest.start
