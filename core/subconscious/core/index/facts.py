"""Makes facts of the sentences that the reader tagged, with their figures and dates. `Backlog` stores the result."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from subconscious.core.domain.event.occurrence import moment_in
from subconscious.core.domain.fact import FactDraft
from subconscious.core.domain.message import Message
from subconscious.core.index.reader_input import Sentence
from subconscious.core.runtime.context import Context
from subconscious.core.text.dates.stated import Period, find_period
from subconscious.core.text.quantities import find_quantities
from subconscious.models.reader.schema import Claim, ClaimKind, LineLabel, Statement

# A message that states more is a report or a price list.
MAX_FACTS = 10
# How long a fact without a date stays true, as far as anyone relies on it.
LIFE = timedelta(days=45)
# A decision stands for longer, and what has ended is still gone after its date.
STANDING_LIFE = timedelta(days=120)


def stated_facts(
    context: Context, message: Message, labelled: Sequence[tuple[Sentence, LineLabel]]
) -> list[tuple[FactDraft, bytes]]:
    """Return each fact that can still clash, with its meaning. The message carries its audience."""
    if message.audience not in ("personal", "notice") or message.doubt or message.metadata.get("spam"):
        return []
    claims = {sentence.text: (sentence, label.claim) for sentence, label in labelled if label.claim}
    surest = sorted(claims.values(), key=lambda pair: -pair[1].confidence)[:MAX_FACTS]
    facts = [each for each in (_fact(context, *pair) for pair in surest) if each.expires > context.now()]
    meanings = context.inference.worker.embed([statement_of(each, message.subject) for each in facts])
    return list(zip(facts, meanings, strict=True))


def statement_of(fact: FactDraft, subject: str) -> Statement:
    return Statement(fact.quote, subject, fact.thing)


def _fact(context: Context, sentence: Sentence, claim: Claim) -> FactDraft:
    authorship = sentence.authorship
    period = find_period(sentence.text, authorship.written, context.settings.due_order)
    return FactDraft(
        quote=sentence.text,
        kind=claim.kind,
        thing=claim.thing,
        quantities=tuple(find_quantities(sentence.text)),
        period=period,
        author=authorship.speaker,
        written=authorship.written,
        forwarded=authorship.forwarded,
        expires=_expiry(context, claim.kind, authorship.written, period),
    )


def _expiry(context: Context, kind: ClaimKind, written: datetime, period: Period | None) -> datetime:
    over = moment_in(period.last + timedelta(days=1), context.settings.zone) if period else written
    if kind in ("keeps", "ends"):
        return over + STANDING_LIFE
    # A correction must outlast what it corrects, whatever its own date.
    return max(over, written + LIFE)
