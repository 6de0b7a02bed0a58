"""Turns the reader's questions into token ids, in training and in use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subconscious.models.reader.schema import FACTS, Line, Pair, Quote, Statement

if TYPE_CHECKING:  # the tray imports this module for its text helpers, and these libraries would cost it 19 MB
    import numpy as np
    from numpy.typing import NDArray

# What follows in a sentence is not read. Nearly every real one is shorter.
MAX_CHARACTERS = 600
SENTENCE_TOKENS = 64
# Sentences are packed into rows of this many tokens, which saves padding.
ROW_TOKENS = 96
TITLE_WORDS = 48
CONTEXT_WORDS = 30
CONTEXT_WORDS_EACH = 22
# A shorter sentence is a greeting or a name, and has no noun that a title could use.
MIN_CONTEXT_WORDS = 3
PIECES_A_WORD = 4
# Of a pair: the item's quote, each other text beside it, each later sentence and all of those.
QUOTE_TOKENS, SIDE_TOKENS, LATER_TOKENS, REPLY_TOKENS = 44, 18, 40, 96
# Of the subject that stands before a statement.
SUBJECT_TOKENS = 12

WORD = re.compile(r"[$€£#@]?\w+(?:['’./:,&@-]\w+)*%?")
_PLAIN_QUOTES = str.maketrans("‘’ʼ´“”", "''''\"\"")


@dataclass
class Row:
    """One input of an encoder. `parts` gives the tokens of each sentence or word that has an answer of its own."""

    ids: list[int] = field(default_factory=list)
    parts: list[tuple[int, int]] = field(default_factory=list)
    # From this token on stands the second of two texts.
    second: int | None = None

    def add(self, ids: Sequence[int]) -> None:
        self.parts.append((len(self.ids), len(self.ids) + len(ids)))
        self.ids += ids


@dataclass(frozen=True)
class Word:
    # The quote is text 0, and its context follows.
    text: int
    start: int
    end: int


def tidy(text: str) -> str:
    """A lone surrogate cannot be handed to the tokenizer."""
    return " ".join(text[: 4 * MAX_CHARACTERS].split())[:MAX_CHARACTERS].encode("utf-8", "ignore").decode("utf-8")


def title_context(topic: str, before: Sequence[str], after: Sequence[str], answered: Sequence[str]) -> list[str]:
    """The texts that may hold the noun that a sentence leaves out, likeliest first."""
    before, after, answered = (
        [text for text in texts if len(text.split()) >= MIN_CONTEXT_WORDS] for texts in (before, after, answered)
    )
    return [topic, *dict.fromkeys([*before[-1:], *before[:-1][:1], *answered[::-1][:2], *after[:2]])]


def quote_in(lines: Sequence[Line], number: int) -> Quote:
    texts = ["" if "subject" in line.facts else line.text for line in lines]
    return Quote(
        lines[number].text, title_context(lines[0].topic if number else "", texts[:number], texts[number + 1 :], ())
    )


def read_context(quote: Quote) -> tuple[str, ...]:
    """The texts of the context that the encoder has room for."""
    return tuple(quote.context[: max((word.text for word in title_words(quote)), default=0)])


def title_words(quote: Quote) -> list[Word]:
    """The words that a title can be made of, as offsets into the tidied texts."""
    own, *others = (
        [Word(number, *match.span()) for match in WORD.finditer(tidy(text))]
        for number, text in enumerate((quote.text, *quote.context))
    )
    return own[:TITLE_WORDS] + [word for words in others for word in words[:CONTEXT_WORDS_EACH]][:CONTEXT_WORDS]


def fact_matrix(lines: Sequence[Line]) -> "NDArray[np.float32]":
    import numpy as np

    return np.array([[fact in line.facts for fact in FACTS] for line in lines], dtype=np.float32)


def own_words(quote: Quote) -> int:
    """How many of `title_words` are the sentence's own. They come first."""
    return sum(word.text == 0 for word in title_words(quote))


class Encoding:
    def __init__(self, vocabulary: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._open, self._close = (self._tokenizer.token_to_id(name) or 0 for name in ("[CLS]", "[SEP]"))
        # The heads ask again for the sentences that the encoder has just read, and titles for the same few words.
        self._tokens = lru_cache(maxsize=512)(self._tokenize)

    def sentence(self, text: str) -> Row:
        row = Row()
        row.add([self._open, *self._ids(text, SENTENCE_TOKENS - 2), self._close])
        return row

    def title(self, quote: Quote) -> Row:
        texts = [tidy(text) for text in (quote.text, *quote.context)]
        row, last = Row([self._open]), Word(0, 0, 0)
        for word in title_words(quote):
            if word.text == last.text:
                row.ids += self._ids(texts[word.text][last.end : word.start], 1)
            else:
                row.ids += [*self._ids(texts[last.text][last.end :], 1), self._close]
                row.second = row.second or len(row.ids)
            row.add(self._ids(texts[word.text][word.start : word.end], PIECES_A_WORD) or [self._close])
            last = word
        row.ids += [*self._ids(texts[last.text][last.end :], 1), self._close]
        return row

    def pair(self, pair: Pair) -> Row:
        """Its parts are the later sentences that fit, then the files."""
        row = Row([self._open, *self._ids(pair.subject, SIDE_TOKENS // 2), *self._ids(pair.about, SIDE_TOKENS)])
        row.ids += self._ids(f"{pair.label}: {pair.quote}", QUOTE_TOKENS)
        for role, text in pair.history:
            row.ids += self._ids(f"{role}: {text}", SIDE_TOKENS)
        row.ids += [*self._ids("closed" * pair.closed, 1), self._close]
        heading = {"message": "also", "thread": pair.role, "elsewhere": f"elsewhere {pair.later_subject}"}[pair.place]
        row.ids += self._ids(heading, SIDE_TOKENS // 2) + self._ids(f"{pair.role * (pair.place == 'elsewhere')}:", 3)
        limit = len(row.ids) + REPLY_TOKENS
        for text in pair.sentences:
            ids = self._ids(text, LATER_TOKENS)
            if len(row.ids) + len(ids) > limit:
                break
            row.add(ids or [self._close])
        if pair.files:
            row.add(self._ids("attached: " + re.sub(r"[_.-]", " ", ", ".join(pair.files)), SIDE_TOKENS))
        row.ids.append(self._close)
        return row

    def statements(self, earlier: Statement, later: Statement) -> Row:
        """Its one part is the later sentence."""
        row = Row([self._open, *self._heading(earlier), *self._ids(earlier.text, QUOTE_TOKENS), self._close])
        row.ids += self._heading(later)
        row.add(self._ids(later.text, QUOTE_TOKENS) or [self._close])
        row.ids.append(self._close)
        return row

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `sentence` stands in the tidied text, but for the two that open and close it."""
        spans: list[tuple[int, int]] = self._encode(text).offsets
        return spans[: SENTENCE_TOKENS - 2]

    def _heading(self, statement: Statement) -> list[int]:
        return [*self._ids(statement.subject, SUBJECT_TOKENS), self._open]

    def _ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self._encode(text).ids
        return ids[:limit]

    def _encode(self, text: str) -> Any:
        return self._tokens(tidy(text))

    def _tokenize(self, text: str) -> Any:
        return self._tokenizer.encode(text.translate(_PLAIN_QUOTES), add_special_tokens=False)


def packed(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Groups of rows that fill one input. They don't see each other there."""
    group: list[Row] = []
    size = 0
    for row in rows:
        if group and size + len(row.ids) > ROW_TOKENS:
            yield group
            group, size = [], 0
        group.append(row)
        size += len(row.ids)
    if group:
        yield group


def arrays(group: Sequence[Row]) -> "dict[str, NDArray[np.int64]]":
    """An encoder's input for rows that are packed together."""
    import numpy as np

    columns = [
        (token, position, row.second is not None and position >= row.second, number)
        for number, row in enumerate(group, 1)
        for position, token in enumerate(row.ids)
    ]
    return dict(zip(("ids", "positions", "types", "rows"), np.array(columns, dtype=np.int64).T[:, None], strict=True))


def pooling(group: Sequence[Row]) -> "NDArray[np.float32]":
    """A matrix that averages the tokens of each part."""
    import numpy as np

    matrix = np.zeros((sum(len(row.parts) for row in group), sum(len(row.ids) for row in group)), dtype=np.float32)
    part = offset = 0
    for row in group:
        for start, end in row.parts:
            matrix[part, offset + start : offset + end] = 1 / (end - start)
            part += 1
        offset += len(row.ids)
    return matrix
