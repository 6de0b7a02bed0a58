"""The language model gives each concept a short body. One that adds anything is replaced by the quote."""

import re
from time import monotonic

from subconscious.core.context import Context
from subconscious.core.inference import ModelResting
from subconscious.core.jobs import Run
from subconscious.core.records import Concept, Filter
from subconscious.core.words import key_words, one_line, stem, words_of
from subconscious.models.language import Question

MAX_QUOTE_CHARACTERS = 320
MAX_BODY_TOKENS = 24

_INSTRUCTIONS = "Shorten the sentence to a title of at most ten words. Use only its own words and facts."
_EXAMPLES = (
    ("Request: Could you take a look at the floor plan and send me your comments?", "Send comments on the floor plan"),
    ("Promise: No problem, I'll drop the keys off with Noor on Sunday.", "Drop the keys off with Noor on Sunday"),
    ("Decision: In the end we agreed not to renew the van contract.", "Agreed not to renew the van contract"),
    ("Concern: Honestly I'm worried that the 40 chairs won't arrive in time.", "The 40 chairs may not arrive in time"),
)
# Words that a title may bring along without adding a fact.
_FREE_WORDS = key_words(
    """agree ask call check concern confirm contact decide decision deadline due find follow get give go keep make
    may might need plan provide request review risk send share take tell update use worry"""
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|\b\w+n['’]t\b", re.IGNORECASE)
# These deny nothing.
_IDIOMS = re.compile(
    r"\b(?:no (?:problem|worries|rush|later than)|(?:don['’]?t|do not) forget|if not)\b", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")


def is_faithful(body: str, quote: str, message_text: str) -> bool:
    """Whether a body says nothing that its message doesn't: no new name, number or negation, and none lost."""
    known = set(map(stem, words_of(message_text)))
    names = {word for word in words_of(" ".join(re.findall(r"(?<=\s)[A-Z]\w*", body))) if word != "i"}
    denied = [bool(_NEGATION.search(_IDIOMS.sub("", text))) for text in (body, quote)]
    return (
        bool(key_words(body) & key_words(quote))
        and key_words(_NEGATION.sub("", body)) <= known | _FREE_WORDS
        and set(map(stem, names)) <= known
        and set(_NUMBER.findall(body)) <= set(_NUMBER.findall(message_text))
        and denied[0] == denied[1]
    )


def phrase_backlog(context: Context, run: Run) -> int:
    """Newest first, until the run's time budget is spent. Returns how many were phrased."""
    store, where = context.store, Filter(until=context.horizon())
    deadline = monotonic() + context.settings.phrase_seconds
    phrased = 0
    while monotonic() < deadline and not run.stop.is_set() and (waiting := store.concepts.unphrased(where, 1)):
        concept = waiting[0]
        try:
            model = context.inference.local(run)
            run.report(f"Phrasing: {store.concepts.count_unphrased():,} to go")
            answer = model.ask(_question(concept), [concept.message_id], backlog=True)
        except ModelResting:
            break
        message = store.messages.get(concept.message_id)
        body = answer.text.strip().rstrip(".")
        usable = message and not answer.cut_off and is_faithful(body, concept.quote, message.text)
        store.concepts.set_body(concept, body if usable else None)
        phrased += 1
    return phrased


def _question(concept: Concept) -> Question:
    return Question(
        instructions=_INSTRUCTIONS,
        examples=_EXAMPLES,
        text=f"{concept.metadata['label'].capitalize()}: {one_line(concept.quote, MAX_QUOTE_CHARACTERS)}",
        max_tokens=MAX_BODY_TOKENS,
    )
