"""Has the local model word a reply or a nudge, and refuses what adds anything to the thread. `Replies` calls it."""

import re

from subconscious.core.base.logs import log
from subconscious.core.domain.approval import Purpose
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.job import Run
from subconscious.core.domain.message import Message
from subconscious.core.index.given_names import ALSO_WORDS, GIVEN_NAMES
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.runtime.context import Context
from subconscious.core.text.dates.spans import without_dates
from subconscious.core.text.quantities import find_quantities
from subconscious.core.text.quoting import quoted
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, one_line, stem, words_of
from subconscious.models.language import ModelError, Question
from subconscious.models.reader.language_id import ENGLISH, language_of
from subconscious.models.reader.schema import Effect, Fact, Label, Line, Pair, Role

MAX_TOKENS = 48
MAX_SUBJECT_CHARACTERS = 80
MAX_QUOTE_CHARACTERS = 300
TIMEOUT_SECONDS = 120

_INSTRUCTIONS: dict[Purpose, str] = {
    "nudge": "Write one polite sentence that asks for news of the quoted matter. Name no date. Promise nothing.",
    "reply": "Write one polite sentence that thanks the writer for the quoted message and says what it was about. "
    "Name no date. Don't answer it, and promise nothing.",
}
_EXAMPLES: dict[Purpose, tuple[tuple[str, str, str], ...]] = {
    "nudge": (
        ("Lease", "Could you send me the signed lease by Friday?", "Is there any news on the signed lease?"),
        ("Van", "I'll ask the garage what the repair costs.", "Have you had a chance to ask about the van's repair?"),
        ("Spring brochure", "Let me know what you think.", "Have you had a chance to look at the spring brochure?"),
    ),
    "reply": (
        ("Lease", "Could you send me the signed lease by Friday?", "Thank you for your note about the signed lease."),
        ("Audit", "Who has the stock figures?", "Thank you for your question about the stock figures for the audit."),
        ("Spring brochure", "Let me know what you think.", "Thank you for your message about the spring brochure."),
    ),
}
# The reader misses some promises. So a draft must also be one clause in the form of its examples, with at most this
# many words that they and the source lack.
_FORMS: dict[Purpose, str] = {"nudge": r"[^,;:.?!]+\?", "reply": r"Thank you for [^,;:.?!]+\."}
_NEW_WORDS: dict[Purpose, int] = {"nudge": 6, "reply": 3}
# What the reader may find in a draft, and what the draft may do to its item.
_HARMLESS: dict[Purpose, tuple[set[Label], set[Effect]]] = {
    "nudge": ({"nothing", "request"}, {"unrelated", "chased"}),
    "reply": ({"nothing"}, {"unrelated", "progress"}),
}
# A figure, an address or a link.
_LITERAL = re.compile(r"\S*(?:[\d@/]|\w\.\w)[^\s,?!;)”]*(?<![.:])")
_CAPITALISED = re.compile(r"(?<=\W)[A-Z]\w+")


def model_body(context: Context, item: Concept, message: Message, purpose: Purpose) -> str | None:
    """Return None where the template should serve. The model is shown only the item's quote and its subject."""
    # Only the user can say that something is done, or how their own promise stands. The checks are English.
    if item.status != "open" or (purpose == "reply" and message.from_me) or language_of(message.body) != ENGLISH:
        return None
    subject = split_subject(message.subject)[0] if message.traits.mail else ""
    question = Question(
        instructions=_INSTRUCTIONS[purpose],
        examples=tuple((_asked(*shown), answer) for *shown, answer in _EXAMPLES[purpose]),
        text=_asked(without_dates(subject), without_dates(item.quote)),
        max_tokens=MAX_TOKENS,
        timeout_seconds=TIMEOUT_SECONDS,
    )
    try:
        answer = context.inference.local(Run(manual=True)).ask(question, [message.id])
        body = one_line(answer.text).strip('"“”')
        source = f"{subject}\n{item.quote}"
        sound = not answer.cut_off and adds_no_fact(body, source) and _stays_close(body, source, purpose)
        return body if sound and _commits_to_nothing(context, body, item, message, purpose) else None
    except ModelResting:
        return None
    except ModelError as error:
        log.warning("A reply was drafted from its template. %s", error)
        return None


def adds_no_fact(body: str, source: str) -> bool:
    """Whether it is about the source, and has no figure, link or name that the source lacks.

    It may have no date at all, since the source's "tomorrow" is another day by now.
    """
    known = set(words_of(source))
    names = {name for start, end in sentence_spans(body) for name in _CAPITALISED.findall(body[start:end])}
    named = {*words_of(" ".join(names)), *(GIVEN_NAMES - ALSO_WORDS).intersection(words_of(body))}
    figures = [{(each.low, each.high) for each in find_quantities(text)} for text in (body, one_line(source))]
    return (
        bool(key_words(body) & key_words(source))
        and words_of(without_dates(body)) == words_of(body)
        and set(_LITERAL.findall(body)) <= set(_LITERAL.findall(source))
        and figures[0] <= figures[1]
        and named <= known
    )


def _stays_close(body: str, source: str, purpose: Purpose) -> bool:
    known = " ".join([source, *(answer for *_, answer in _EXAMPLES[purpose])])
    new = set(map(stem, words_of(body))) - set(map(stem, words_of(known)))
    return len(new) <= _NEW_WORDS[purpose] and bool(re.fullmatch(_FORMS[purpose], body))


def _commits_to_nothing(context: Context, body: str, item: Concept, message: Message, purpose: Purpose) -> bool:
    """Whether the reader finds no promise or decision in it, and nothing that would accept, move or close the item."""
    worker, (harmless_labels, harmless_effects) = context.inference.worker, _HARMLESS[purpose]
    sentences = [body[start:end] for start, end in sentence_spans(body)]
    facts: list[Fact] = ["from_me", "reply"]
    [labels] = worker.read([[Line(each, facts) for each in sentences]])
    if any(each.label not in harmless_labels for each in labels.lines):
        return False
    role: Role = "asker" if purpose == "nudge" else "doer"
    pair = Pair(item.metadata.get("label", "request"), item.quote, message.subject, sentences, role)
    return worker.compare([pair])[0].effect in harmless_effects


def _asked(subject: str, quote: str) -> str:
    about = f"Subject: {quoted(subject, MAX_SUBJECT_CHARACTERS)}\n" if subject else ""
    return f"{about}Message: {quoted(quote, MAX_QUOTE_CHARACTERS)}"
