"""Makes facts of the sentences that the reader tagged, with their figures and dates. `steps` stores the result."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from subconscious.core.domain.event import SpokenEvent
from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.facts.fact import FactDraft
from subconscious.core.domain.message import Message
from subconscious.core.index.reader_input import Sentence
from subconscious.core.runtime.context import Context
from subconscious.core.text.dates.spans import DAY
from subconscious.core.text.dates.stated import Period, find_period
from subconscious.core.text.quantities import as_prices, find_quantities
from subconscious.core.text.quoting import day_name
from subconscious.core.text.subjects import split_subject
from subconscious.models.reader.schema import Claim, ClaimKind, LineLabel, Statement

# A message that states more is a report or a price list.
MAX_FACTS = 10
# A sentence must be this likely to state a fact to be given its neighbour's date.
SURE = 0.6
MIN_WORDS = 3
# How long a fact without a date stays true, as far as anyone relies on it.
LIFE = timedelta(days=45)
# A decision stands for longer, and what has ended is still gone after its date.
STANDING_LIFE = timedelta(days=120)
# Any other kind can't clash without a figure or a date.
_WITHOUT_FIGURES = ("keeps", "changes", "ends", "plan")
# Where a plan's date may stand if its own sentence has none, likeliest first.
_NEIGHBOURS = (-1, -2, 1)


def stated_facts(
    context: Context, message: Message, labelled: Sequence[tuple[Sentence, LineLabel]], events: Sequence[SpokenEvent]
) -> list[tuple[FactDraft, bytes]]:
    """Return each fact that can still clash, with its meaning. The message carries its audience."""
    if message.audience == "pitch" or message.doubt or message.metadata.get("spam"):
        return []
    sentences = [sentence for sentence, _ in labelled]
    surest = sorted(_claims(message, labelled, events), key=lambda pair: -pair[1].confidence)[:MAX_FACTS]
    drafts = (_fact(context, sentences, number, claim) for number, claim in surest)
    found = {fact.quote: fact for fact in drafts if fact.quantities or fact.period or fact.kind in _WITHOUT_FIGURES}
    facts = [
        each
        for each in found.values()
        if each.expires > context.now() and not context.echoes.is_echo(each.quote, message.timestamp, message.id)
    ]
    meanings = context.inference.worker.embed([statement_of(each, message.subject) for each in facts])
    return list(zip(facts, meanings, strict=True))


def statement_of(fact: FactDraft, subject: str) -> Statement:
    """The reader knows sentences, so an event is shown as one."""
    if fact.entry and fact.period:
        return Statement(f"{fact.thing} is on {day_name(fact.period.first)}.", "", fact.thing)
    return Statement(fact.quote, subject, fact.thing)


def _claims(
    message: Message, labelled: Sequence[tuple[Sentence, LineLabel]], events: Sequence[SpokenEvent]
) -> Iterator[tuple[int, Claim]]:
    """Of what is announced to a crowd, only an ending or a deadline bears on the user. A booking is always a plan."""
    is_announcement = message.audience == "broadcast" and message.traits.mail
    # A reminder of an appointment can read like an announcement.
    announced = ("ends", "when") if message.to_me and len(message.recipients) == 1 else ("ends",)
    booked = {each.quote for each in events if each.start and each.kind == "appointment"}
    for number, (sentence, label) in enumerate(labelled):
        claim = label.claim or (Claim("plan") if sentence.text in booked else None)
        if claim and claim.kind in ("ends", "when") and "away" in label.marks:
            # Nothing ends when its writer goes on a trip, but the trip may need something that does.
            claim = claim._replace(kind="plan")
        if label.label == "decision" and (claim is None or claim.kind in ("changes", "quantity")):
            # Whatever was decided can be undone.
            claim = (claim or Claim("keeps", confidence=label.confidence))._replace(kind="keeps")
        if claim and (claim.kind in announced or label.label == "deadline" or not is_announcement):
            yield number, claim


def _fact(context: Context, sentences: Sequence[Sentence], number: int, claim: Claim) -> FactDraft:
    text, authorship, order = sentences[number].text, sentences[number].authorship, context.settings.due_order
    period, beside = find_period(text, authorship.written, order), None
    if period is None and claim.kind in ("plan", "when", "ready", "keeps", "changes") and claim.confidence >= SURE:
        periods = (find_period(each, authorship.written, order) for each in _neighbours(sentences, number))
        beside = next(filter(None, periods), None)
        # "Thursday works. Let's say 9 to 12."
        period = beside and find_period(text, authorship.written, order, beside.first)
    quantities = find_quantities(text) if _is_worded(text) and not (beside and period) else []
    return FactDraft(
        quote=text,
        kind=claim.kind,
        thing=claim.thing,
        quantities=tuple(as_prices(quantities) if claim.kind == "price" else quantities),
        period=period or beside,
        borrowed=period is None and beside is not None,
        author=authorship.speaker,
        written=authorship.written,
        forwarded=authorship.forwarded,
        expires=_expiry(context, claim.kind, authorship.written, period or beside),
    )


def _is_worded(text: str) -> bool:
    """A score, a sum or a row of a table doesn't say what its figures are."""
    words = [any(map(str.isalpha, each)) for each in text.split()]
    return sum(words) >= MIN_WORDS and 3 * sum(words) >= 2 * len(words) - 1


def _neighbours(sentences: Sequence[Sentence], number: int) -> Iterator[str]:
    """A reply's subject was written earlier, and its date may no longer hold."""
    for place in dict.fromkeys([*(number + step for step in _NEIGHBOURS), 0]):
        if 0 <= place < len(sentences) and sentences[place].authorship == sentences[number].authorship:
            other = sentences[place]
            if not split_subject(other.text)[1] if other.is_subject else place - number in _NEIGHBOURS:
                yield other.text


def _expiry(context: Context, kind: ClaimKind, written: datetime, period: Period | None) -> datetime:
    over = moment_in(period.last + DAY, context.settings.zone) if period else written
    if kind in ("keeps", "ends"):
        return over + STANDING_LIFE
    # A correction must outlast what it corrects, whatever its own date.
    return max(over, written + LIFE)
