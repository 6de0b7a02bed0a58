"""Cuts a message into the pieces that are compared with a task, and widens one into a passage. `scoring` calls it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from subconscious.core.domain.message import Message
from subconscious.core.tasks.evaluate.finding import MAX_LABEL_CHARACTERS, Line
from subconscious.core.tasks.evaluate.situation import Situation
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, one_line

# About 50 tokens, or three seconds of a small model on two cores.
PASSAGE_CHARACTERS = 200
WHOLE_CHARACTERS = 300
# Of the body and of each attached file.
READ_CHARACTERS = 50_000
MAX_PIECES = 1000
# Fewer words are a greeting or a name, unless the message has nothing else.
MIN_WORDS = 3

_STRETCH = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?<!\s)(?!\S)|\S{{{PASSAGE_CHARACTERS}}}", re.DOTALL)


class Piece(NamedTuple):
    """A sentence, or a part of a long one, in the body or in an attached file."""

    whole: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]


def pieces_of(situation: Situation, message: Message) -> list[Piece]:
    found = list(islice(_pieces(situation, message), MAX_PIECES))
    said = [piece for piece in found if len(piece.text.split()) >= MIN_WORDS]
    return said or found or [Piece(message.subject, 0, len(message.subject))]


def passage_at(pieces: Sequence[Piece], place: int) -> str:
    """Add the neighbours that fit, since the fact is often beside the sentence that names the subject."""
    passage = pieces[place]
    for other in (place + 1, place - 1, place + 2, place - 2):
        if 0 <= other < len(pieces) and (piece := pieces[other]).whole is passage.whole:
            wider = Piece(piece.whole, min(piece.start, passage.start), max(piece.end, passage.end))
            passage = wider if len(one_line(wider.text)) <= PASSAGE_CHARACTERS else passage
    return passage.text


def heading(situation: Situation, message: Message) -> str:
    """Return the subject, after the writer if the task names them. Any other name would blur its meaning."""
    writer = message.writer if situation.plan.topic & key_words(message.writer) else ""
    return _joined(one_line(writer, MAX_LABEL_CHARACTERS), _subject(message))


def with_heading(situation: Situation, line: Line) -> str:
    return _joined(heading(situation, line.message), one_line(line.quote, PASSAGE_CHARACTERS))


def for_model(situation: Situation, line: Line) -> str:
    """A short message is shown whole, since its greeting and last line often tell whose matter it is."""
    message, text = line.message, one_line(line.quote, PASSAGE_CHARACTERS)
    if not line.concept and len(message.body) <= WHOLE_CHARACTERS:
        whole = one_line(" ".join(situation.sentences(message)))
        text = whole if text in whole else text
    where = _subject(message) or one_line(message.place * message.group, MAX_LABEL_CHARACTERS)
    return _joined(where, text) + f" ({line.detail})" * bool(line.detail)


def _subject(message: Message) -> str:
    return one_line(split_subject(message.subject)[0], MAX_LABEL_CHARACTERS)


def _joined(*parts: str) -> str:
    return ": ".join(dict.fromkeys(filter(None, parts)))


def _pieces(situation: Situation, message: Message) -> Iterator[Piece]:
    for text in (message.body, *(each.text for each in message.documents)):
        whole = text[:READ_CHARACTERS]
        for start, end in situation.spans(message, whole):
            yield from (Piece(whole, *found.span()) for found in _STRETCH.finditer(whole, start, end))
