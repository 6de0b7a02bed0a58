"""Plain-word search over concepts and messages."""

import re
from collections.abc import Sequence
from datetime import datetime

from subconscious.core.records import Concept, Filter, Hit, Message
from subconscious.core.store.concepts import ConceptStore
from subconscious.core.store.database import Database, Row
from subconscious.core.store.filters import concept_conditions, message_conditions, page
from subconscious.core.store.messages import MessageStore
from subconscious.core.words import SEPARATOR, STOP_WORDS, one_line, searchable

# Only the newest matches are ranked, so that a common word costs little more than a rare one.
RANKED_MATCHES = 400
MAX_TERMS = 24
MAX_QUERY_CHARACTERS = 2000
# A match of this age keeps three quarters of its score, and a very old one half.
RECENCY_DAYS = 30
# A concept is the distilled form, so it goes before its own message.
MESSAGE_WEIGHT = 0.6
SNIPPET_WORDS = 24

_ID_BITS = 36
_START, _END = "\x02", "\x03"
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')


def _terms(query: str) -> tuple[list[str], bool]:
    """The query as quoted FTS5 phrases, and whether it reads like a question."""
    query = query[:MAX_QUERY_CHARACTERS].encode(errors="ignore").decode().replace("\0", " ")
    words = [re.sub(r"['’]s\b", "", phrase or word) for phrase, word in _TERM.findall(query)]
    words = [word for word in words if any(map(str.isalnum, word))]
    telling = [word for word in words if word.lower().replace("’", "'").strip("?!.,:;()") not in STOP_WORDS]
    terms = [f'"{searchable(word)}"' for word in dict.fromkeys(telling or words)]
    return terms[:MAX_TERMS], 0 < len(telling) < len(words)


class SearchIndex:
    def __init__(self, db: Database, messages: MessageStore, concepts: ConceptStore) -> None:
        self._db = db
        self._messages = messages
        self._concepts = concepts

    def find(
        self,
        query: str,
        where: Filter,
        now: datetime,
        limit: int = 50,
        *,
        types: Sequence[str] = ("concept", "message"),
        as_typed: bool = False,
        any_word: bool = False,
    ) -> list[Hit]:
        """Best first. All words must match; a question that finds nothing makes do with some of them.

        `as_typed` lets the last word be unfinished.
        """
        terms, question = _terms(query)
        if not terms:
            return []
        if as_typed:
            terms[-1] = f"({terms[-1]} OR {terms[-1]}*)"
        if where.kind or where.statuses:
            types = [name for name in types if name == "concept"]
        some = " OR ".join(terms)
        ranked = self._rank(some if any_word else " AND ".join(terms), where, now, limit, types)
        if not ranked and question and len(terms) > 1:
            ranked = self._rank(some, where, now, limit, types)
        return self._hits(some, ranked)

    def _rank(
        self, match: str, where: Filter, now: datetime, limit: int, types: Sequence[str]
    ) -> list[Concept | Message]:
        depth = limit and max(limit, RANKED_MATCHES)
        scored = []
        for name in types:
            rows = self._matches(name, match, where, depth)
            # BM25 scores of two indexes can't be compared, so each is taken against its own best.
            best = min((row["score"] for row in rows), default=0) or -1
            weight = 1 if name == "concept" else MESSAGE_WEIGHT
            for row in rows:
                days = max(now.timestamp() / 3600 - (row["key"] >> _ID_BITS), 0) / 24
                recency = (1 + RECENCY_DAYS / (RECENCY_DAYS + days)) / 2
                scored.append((weight * recency * row["score"] / best, row["key"], name))
        chosen = [(name, key % 2**_ID_BITS) for _, key, name in sorted(scored, reverse=True)[: limit or None]]
        found: dict[str, dict[int, Concept] | dict[int, Message]] = {
            "concept": self._concepts.by_ids([number for name, number in chosen if name == "concept"], where),
            "message": self._messages.by_ids([number for name, number in chosen if name == "message"]),
        }
        return [found[name][number] for name, number in chosen if number in found[name]]

    def _matches(self, name: str, match: str, where: Filter, depth: int) -> list[Row]:
        row_id = f"f.rowid & {2**_ID_BITS - 1}"
        if name == "concept":
            conditions, values = concept_conditions(where)
            join = f"CROSS JOIN concepts c ON c.id = {row_id} CROSS JOIN messages m ON m.id = c.message_id"
            weights = "3, 1, 2"
        else:
            conditions, values = message_conditions(where)
            join = f"CROSS JOIN messages m ON m.id = {row_id}"
            weights = "3, 1, 1"
        first = max(int(where.since.timestamp() // 3600), 0) << _ID_BITS if where.since else 0
        return self._db.rows(
            f"""SELECT f.rowid AS key, bm25({name}_search, {weights}) AS score
                FROM {name}_search f {join if values else ""}
                WHERE {name}_search MATCH :match AND f.rowid >= :first AND {conditions}
                ORDER BY f.rowid DESC {page(depth)}""",
            values | {"match": match, "first": first},
        )

    def _hits(self, match: str, ranked: list[Concept | Message]) -> list[Hit]:
        """The indexes hold no text, so snippets come from a scratch index of the results alone."""
        if not ranked:
            return []
        texts = [_shown_text(found) for found in ranked]
        self._db.execute(
            """CREATE VIRTUAL TABLE IF NOT EXISTS temp.results
               USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
               INSERT INTO results (rowid, text) SELECT key, searchable(value) FROM json_each(?)""",
            [texts],
        )
        try:
            rows = self._db.rows(
                "SELECT rowid, snippet(results, 0, ?, ?, '…', ?) AS text FROM results WHERE results MATCH ?",
                [_START, _END, SNIPPET_WORDS, match],
            )
        finally:
            self._db.execute("DELETE FROM results")
        snippets = {row["rowid"]: row["text"].replace(SEPARATOR, "") for row in rows}
        return [
            _hit(found, snippets.get(number) or one_line(texts[number], 160)) for number, found in enumerate(ranked)
        ]


def _shown_text(found: Concept | Message) -> str:
    if isinstance(found, Message):
        return one_line(found.text)
    return one_line(found.body if found.kind == "person" else found.quote)


def _hit(found: Concept | Message, marked: str) -> Hit:
    snippet, marks = "", []
    for number, part in enumerate(re.split(f"[{_START}{_END}]", marked)):
        if number % 2:
            marks.append((len(snippet), len(snippet) + len(part)))
        snippet += part
    return Hit(found, snippet, tuple(marks))
