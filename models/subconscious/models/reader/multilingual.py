"""Reads languages other than English, and picks the reader for each text. The worker's host calls it."""

from collections.abc import Sequence
from functools import cached_property

from subconscious.models.reader.encoding import Encoding, Row
from subconscious.models.reader.language_id import ENGLISH, language_of
from subconscious.models.reader.runtime import WEIGHTS_FOLDER, Floats, Reader
from subconscious.models.reader.schema import (
    Line,
    LineLabel,
    Link,
    MessageLabels,
    Pair,
    Quote,
    Statement,
    Title,
    Verdict,
)

MULTILINGUAL_FOLDER = WEIGHTS_FOLDER / "multilingual"
# The encoder gives this many outputs about sentences and titles, and then those about pairs.
SENTENCE_OUTPUTS = 3


class MultilingualReader(Reader):
    """One encoder reads both sentences and pairs, so there is no second opinion. It has no claims."""

    def reconsider(self, lines: Sequence[Line], labels: Floats, marks: Floats) -> tuple[Floats, Floats]:
        return labels, marks

    def _look(self, quote: Quote) -> list[Floats]:
        return self._run("sentences", [self._sentences.title(quote)])

    def reconsider_reply(self, pair: Pair, effects: Floats) -> Floats:
        return effects

    def with_claim(self, label: LineLabel, line: Line, tokens: Floats) -> LineLabel:
        return label

    @cached_property
    def _pairs(self) -> Encoding:
        return self._sentences

    def _run(self, name: str, group: Sequence[Row], pool: Floats | None = None) -> list[Floats]:
        outputs = super()._run("sentences", group, pool)
        return outputs[SENTENCE_OUTPUTS:] if name == "pairs" else outputs[:SENTENCE_OUTPUTS]


class Readers:
    """The multilingual reader is loaded only once a text needs it. It reads English too, but less well."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._english = Reader(threads)

    def read(self, lines: Sequence[Line]) -> MessageLabels:
        return self._reader_for(" ".join(line.text for line in lines)).read(lines)

    def compare(self, pair: Pair) -> Verdict:
        return self._reader_for(f"{pair.quote} {pair.about}", " ".join(pair.sentences)).compare(pair)

    def title(self, quote: Quote) -> Title:
        return self.reader_of(quote).title(quote)

    def reader_of(self, quote: Quote) -> Reader:
        return self._reader_for(" ".join([quote.text, *quote.context]))

    def embed(self, statement: Statement) -> bytes:
        return self._english.embed(statement)

    def relate(self, earlier: Statement, later: Statement) -> Link:
        return self._english.relate(earlier, later)

    def _reader_for(self, *texts: str) -> Reader:
        return self._english if all(language_of(text) == ENGLISH for text in texts) else self._multilingual

    @cached_property
    def _multilingual(self) -> Reader:
        return MultilingualReader(self._threads, MULTILINGUAL_FOLDER)
