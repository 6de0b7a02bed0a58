"""Chooses the quotes for a question, judges whether they answer it, and orders those that conflict.

`service` calls it. No language model is used here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from subconscious.core.domain.reports.answer import Citation
from subconscious.core.domain.search import Passage
from subconscious.core.recall.ask.excerpts import excerpts, opening
from subconscious.core.recall.ask.facts import asked_for, clash, facts_of, names_of, stems_of
from subconscious.core.recall.ask.view import AskView
from subconscious.core.recall.ask.wording import of_message
from subconscious.core.text.query import is_open_question
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import one_line
from subconscious.models.linear import sigmoid

# The fewest messages that are compared, whatever the limit.
COMPARED = 5
# The re-ranker reads the excerpts of this many, if search put them so near to its best.
READ_CLOSELY, NEAR_BEST = 3, 4.0
# The rest is on the re-ranker's scale of log-odds. At `EVEN`, a quote is about as often the answer as not.
EVEN, SPREAD = -4.0, 3.0
SEARCH_WEIGHT = 0.6
# For holding the kind of fact that was asked for, and against a message that lacks one of the question's names.
KIND_BONUS, NAME_PENALTY = 3.0, 3.0
# A passage this much weaker than the best can't contradict it.
RIVAL_MARGIN = 3.0
# Without the re-ranker, the share of the question's words that stands for `EVEN`, and what all of them are worth.
EVEN_COVERAGE, COVERAGE_WEIGHT = 0.4, 15.0
# Two quotes that both have this share of the question's words are about the same thing.
SAME_WORDS = 0.9
# "Kim" is found in "Kimberly".
NAME_LETTERS = 4
MAX_SUBJECT_CHARACTERS = 120
# In characters: a quote that makes one statement, and a sentence too long to be in two quotes by chance.
ONE_STATEMENT, REPEATED = 200, 60

_CHANGES = ("moved", "cancelled", "superseded")


class Candidate(NamedTuple):
    passage: Passage
    citation: Citation
    odds: float


def find_evidence(view: AskView, question: str, limit: int, since: datetime | None) -> list[Citation]:
    """Best first. If a newer statement contradicts the best, that comes first and the other is `outdated`."""
    passages = view.passages(question, limit and max(limit, COMPARED), since)
    if not passages:
        return []
    found = _read_closely(view, question, passages)
    read = {each.citation.message_id for each in found}
    found += [_candidate(question, each, each.window, each.logit) for each in passages if each.message.id not in read]
    best = found[0]
    if best.citation.warning:
        # Anyone can send words that match well, so a trusted passage that is nearly as good goes first.
        found.sort(key=lambda each: not _can_rival(each, best))
    citations = [each.citation for each in found]
    pair = next(_conflicts(view, question, found), None)
    both = (pair[0], replace(pair[1], outdated=True)) if pair else _exchange(view, found[0])
    if both is None:
        return citations[: limit or None]
    first, second = both
    rest = [each for each in citations if each.message_id not in (first.message_id, second.message_id)]
    return [replace(first, strength=citations[0].strength), second, *rest][: max(limit, len(both)) if limit else None]


def _exchange(view: AskView, best: Candidate) -> tuple[Citation, Citation] | None:
    """In a chat, what matches a question best is often the same question, and then its reply has the answer."""
    said = best.passage.quote
    only_asks = all("?" in said[start:end] for start, end in sentence_spans(said))
    message = view.reply_to(best.passage.message) if only_asks else None
    if message is None or not message.body.strip():
        return None
    reply = replace(of_message(message, opening(message.body)), replies_to=best.citation.message_id)
    # "Sure" tells less than the request that it answers.
    return (reply, best.citation) if is_open_question(said) else (best.citation, reply)


def _read_closely(view: AskView, question: str, passages: Sequence[Passage]) -> list[Candidate]:
    """The best excerpt of each of the best messages, best first. Empty without the re-ranker."""
    top = passages[0]
    near = [each for each in passages[:READ_CLOSELY] if each.logit is not None and each.score > top.score - NEAR_BEST]
    parts = [(each, text) for each in near for text in excerpts(each)]
    texts = [
        one_line(f"{one_line(each.message.subject, MAX_SUBJECT_CHARACTERS)}. {each.message.sender.name}: {text}")
        for each, text in parts
    ]
    kinds, given = asked_for(question), facts_of(question)

    def worth(scored: tuple[tuple[Passage, str], float]) -> float:
        (passage, text), logit = scored
        fits = any(fact.kind in kinds for fact in facts_of(text) - given)
        return logit + SEARCH_WEIGHT * passage.score + KIND_BONUS * fits

    logits = view.logits(question, texts) if parts else None
    best: dict[int, Candidate] = {}
    for (passage, text), logit in sorted(zip(parts, logits or (), strict=False), key=worth, reverse=True):
        if passage.message.id not in best:
            best[passage.message.id] = _candidate(question, passage, text, logit)
    return list(best.values())


def _candidate(question: str, passage: Passage, quote: str, logit: float | None) -> Candidate:
    message = passage.message
    people = " ".join(f"{each.name} {each.address}" for each in (message.sender, *message.recipients, *message.copied))
    words = stems_of(f"{people} {message.text}")
    lacks_name = any(not any(word.startswith(name[:NAME_LETTERS]) for word in words) for name in names_of(question))
    odds = COVERAGE_WEIGHT * (passage.coverage - EVEN_COVERAGE) if logit is None else logit - EVEN
    odds -= NAME_PENALTY * lacks_name
    return Candidate(passage, replace(of_message(message, quote), strength=sigmoid(odds / SPREAD)), odds)


def _conflicts(view: AskView, question: str, found: Sequence[Candidate]) -> Iterator[tuple[Citation, Citation]]:
    """Yield the newer and the older of two statements that disagree, one of which is the best."""
    best = found[0].citation
    # Indexing has already linked a reply that moved or called off what the quote says, in whatever words.
    for item in view.concepts_of(best.message_id):
        for receipt in reversed(item.receipts if item.quote in best.quote else ()):
            message = view.message(receipt.message_id) if receipt.role in _CHANGES else None
            if message and not message.warning:
                yield of_message(message, receipt.quote), best
    rivals = [
        each.citation
        for each in found[1:COMPARED]
        if _can_rival(each, found[0]) and _is_same_matter(found[0].passage, each.passage)
    ]
    for rival in sorted(rivals, key=lambda each: each.timestamp, reverse=True):
        newer, older = (rival, best) if rival.timestamp > best.timestamp else (best, rival)
        if newer.timestamp > older.timestamp and _disagree(question, newer, older):
            yield newer, older


def _can_rival(candidate: Candidate, best: Candidate) -> bool:
    return not candidate.citation.warning and candidate.odds >= best.odds - RIVAL_MARGIN


def _is_same_matter(first: Passage, second: Passage) -> bool:
    one, other = first.message, second.message
    subject = split_subject(one.subject)[0].casefold()
    same_thread = bool(one.conversation) and one.conversation == other.conversation
    same_subject = bool(subject) and subject == split_subject(other.subject)[0].casefold()
    # All that Dana wrote matches "What did Dana say?" in full.
    has_topic = stems_of(" ".join(first.matched)) - stems_of(f"{one.sender.name} {other.sender.name}")
    same_words = bool(has_topic) and min(first.quote_coverage, second.quote_coverage) > SAME_WORDS
    return same_thread or same_subject or same_words


def _disagree(question: str, newer: Citation, older: Citation) -> bool:
    """Two long quotes always differ in some name or number, so there only the kind that was asked for counts."""
    quotes = (one_line(newer.quote), one_line(older.quote))
    if any(end - start > REPEATED and quotes[0][start:end] in quotes[1] for start, end in sentence_spans(quotes[0])):
        return False
    new, old = map(facts_of, quotes)
    kinds = asked_for(question)
    if kinds or max(map(len, quotes)) > ONE_STATEMENT:
        return clash({fact for fact in new if fact.kind in (kinds or {"money"})}, old)
    names = [names_of(quote) - stems_of(question) for quote in quotes]
    return clash(new, old) or bool(names[0] - names[1] and names[1] - names[0])
