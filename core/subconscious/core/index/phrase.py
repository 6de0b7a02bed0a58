"""Shortens long titles with the language model for `IndexJob`, and rejects answers that add anything."""

import re
from time import monotonic

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import ME
from subconscious.core.domain.search import Filter
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.runtime.context import Context
from subconscious.core.text.words import key_words, negated_words, one_line, stem, words_of
from subconscious.models.language import Question
from subconscious.models.reader.language_id import ENGLISH, language_of

# A title up to this length is kept, since the model would only copy it.
TITLE_WORDS = 12
# Two in five real titles are longer, and shortening them all would take half of a busy day's model time. So from this
# share of the day's budget on, they keep the reader's wording.
BUDGET_SHARE = 0.1
MAX_QUOTE_CHARACTERS = 240
MAX_BODY_TOKENS = 16

_INSTRUCTIONS = "Give the main point of the sentence in three to seven of its own words."
# The examples pair long sentences with short titles. With any other kind, a small model copies the sentence.
_EXAMPLES = (
    (
        "When you get a minute, could you take a look at the floor plan that Ines drew and send me your comments?",
        "Send comments on the floor plan",
    ),
    (
        "After going back and forth for a week, we agreed not to renew the van contract, since it costs too much",
        "Agreed not to renew the van contract",
    ),
    (
        "I am away until the weekend, but I'll drop the keys off with Noor on Sunday on my way to the station",
        "Drop the keys off with Noor",
    ),
    (
        "The supplier has gone quiet again and I'm worried that the 40 chairs we ordered won't arrive in time",
        "Worried the chairs won't arrive in time",
    ),
    (
        "The grant report, which Tomas (our new treasurer) is putting together for the council, is due on 3 June",
        "Grant report due 3 June",
    ),
    (
        "On page 2, under Costs, can we add a line saying that the deposit, unlike the fee, is refundable?",
        "Add a line about the deposit",
    ),
)
_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")


def is_faithful(body: str, quote: str, message_text: str) -> bool:
    """Whether a title has only its message's words and numbers, and negates just what the quote does."""
    known = set(map(stem, words_of(message_text)))
    names = {word for word in words_of(" ".join(re.findall(r"(?<=\s)[A-Z]\w*", body))) if word != "i"}
    return (
        bool(key_words(body) & key_words(quote))
        and key_words(body) | set(map(stem, names)) <= known
        and set(_NUMBER.findall(body)) <= set(_NUMBER.findall(message_text))
        and negated_words(body) == negated_words(quote)
    )


def phrase_backlog(context: Context, run: Run) -> int:
    """Shorten titles, newest first, until the run's time budget is spent. Returns how many were shortened."""
    store, where = context.store, Filter(until=context.horizon())
    deadline = monotonic() + context.settings.phrase_seconds
    phrased = 0
    while monotonic() < deadline and not run.stop.is_set() and (waiting := store.concepts.unphrased(where, 1)):
        concept = waiting[0]
        try:
            body = _shorten_title(context, run, concept)
        except ModelResting:
            break
        with store.db.transaction():
            # The message that the title borrowed words from may have been erased while the model ran.
            if (current := store.concepts.get(concept.id)) and current.body == concept.body:
                store.concepts.set_body(concept, body)
        phrased += body is not None
    return phrased


def _shorten_title(context: Context, run: Run, concept: Concept) -> str | None:
    # A notice's title ends in its firm and sum, which a shorter one would lose.
    if len(concept.body.split()) <= TITLE_WORDS or "firm" in concept.metadata:
        return None
    is_between_others = concept.owner and concept.counterpart and ME not in (concept.owner, concept.counterpart)
    if concept.status != "open" or is_between_others:
        return None
    # The prompt and the check for a lost negation are English. A quote this long shows its language.
    if language_of(concept.quote) != ENGLISH:
        return None
    model = context.inference.local(run)
    if not run.manual and context.inference.share_used() >= BUDGET_SHARE:
        return None
    run.report(f"Phrasing: {context.store.concepts.count_unphrased():,} to go")
    text = one_line(concept.body, MAX_QUOTE_CHARACTERS)
    question = Question(instructions=_INSTRUCTIONS, examples=_EXAMPLES, text=text, max_tokens=MAX_BODY_TOKENS)
    answer = model.ask(question, [concept.message_id], backlog=True)
    message, body = context.store.messages.get(concept.message_id), answer.text.strip().rstrip(".")
    if message and not answer.cut_off and is_faithful(body, concept.body, f"{concept.body} {message.text}"):
        return body
    return None
