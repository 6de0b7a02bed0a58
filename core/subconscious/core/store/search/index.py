"""Searches concepts and messages by their words. Callers reach it as `Store.search`."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import Message
from subconscious.core.domain.search import Filter, Hit
from subconscious.core.store.db.database import Database
from subconscious.core.store.db.filters import ID_BITS, ID_MASK, SHOWN
from subconscious.core.store.memory.concepts import ConceptStore
from subconscious.core.store.memory.messages import MessageStore
from subconscious.core.store.search.questions import QuestionRanker, Ranking, neighbours_of
from subconscious.core.store.search.table import SearchTable
from subconscious.core.text.query import Query, Word, read_query
from subconscious.core.text.words import SEPARATOR, one_line

# How many of the newest matches are ranked when a query has too many to rank them all.
RANKED_MATCHES = 200
# A match of this age keeps three quarters of its score, and a very old one half.
RECENCY_DAYS = 30
# A concept summarises its message, so it ranks above it.
MESSAGE_WEIGHT = 0.6
SNIPPET_WORDS = 24

_WEIGHTS = {"concept": 1, "message": MESSAGE_WEIGHT}
_START, _END = "\x02", "\x03"


class _Scored(NamedTuple):
    score: float
    key: int
    index_name: str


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
        any_word: bool = False,
    ) -> list[Hit]:
        """Return every kind of match, best first, for jobs that look something up by its words."""
        words = read_query(query).words
        return self.hits(words, self.matching(words, where, now, limit, types=types, any_word=any_word))

    def rank(
        self,
        query: Query,
        where: Filter,
        now: datetime,
        limit: int,
        required: Sequence[Word] = (),
        related: bool = True,
    ) -> Ranking:
        """Rank messages against a sentence. Each must hold the `required` words and any quoted phrase."""
        required = list(dict.fromkeys([*required, *(word for word in query.topic if word.quoted)]))
        return QuestionRanker(self._db, query, where, now).rank(limit, required, related)

    def matching(
        self,
        words: Sequence[Word],
        where: Filter,
        now: datetime,
        limit: int,
        *,
        types: Sequence[str] = ("concept", "message"),
        any_word: bool = False,
        one_each: bool = False,
    ) -> list[Concept | Message]:
        """Return what holds all the words, or any, best first. `one_each` keeps one result for each message."""
        if where.kind or where.statuses:
            types = [name for name in types if name == "concept"]
        terms = [word.phrase for word in words]
        depth = limit and max(limit, RANKED_MATCHES)
        hour = now.timestamp() / 3600
        scored: list[_Scored] = []
        best_first = scored
        for name, weight in _WEIGHTS.items():
            if name not in types or not terms:
                continue
            to_beat = best_first[-1].score if 0 < limit == len(best_first) else 0
            if to_beat > weight:
                # Not even its best match would be among the results.
                break
            table = SearchTable(self._db, name, where)
            # Then only recent matches could still make the results.
            if recent_only := to_beat > weight / 2:
                depth = max(limit, RANKED_MATCHES // 4)
            scores = table.matching_some(terms, depth) if any_word else table.matching_all(terms, depth, recent_only)
            # The scores of two indexes can't be compared, so each is divided by its own best.
            best = max(scores.values(), default=0) or 1
            for key, score in scores.items():
                days = max(hour - (key >> ID_BITS), 0) / 24
                recency = (1 + RECENCY_DAYS / (RECENCY_DAYS + days)) / 2
                scored.append(_Scored(weight * recency * score / best, key, name))
            scored.sort(reverse=True)
            best_first = self._one_each(scored, limit) if one_each else scored[: limit or None]
        chosen = [(name, key & ID_MASK) for _, key, name in best_first]
        found: dict[str, dict[int, Concept] | dict[int, Message]] = {
            # The sources decide which receipts are shown. The rest of the filter has been applied.
            "concept": self._concepts.by_ids(
                [number for name, number in chosen if name == "concept"], Filter(sources=where.sources)
            ),
            "message": self._messages.by_ids([number for name, number in chosen if name == "message"]),
        }
        return [found[name][number] for name, number in chosen if number in found[name]]

    def neighbours(self, message_id: int, where: Filter) -> tuple[list[Message], list[Message]]:
        """The chat messages just before and just after this one, nearest first. Other kinds of message have none."""
        earlier, later = neighbours_of(self._db, [message_id], where).get(message_id, ([], []))
        found = self._messages.by_ids([key & ID_MASK for key in (*earlier, *later)])

        def loaded(keys: list[int]) -> list[Message]:
            return [message for key in keys if (message := found.get(key & ID_MASK))]

        return loaded(earlier), loaded(later)

    def items_of(self, messages: Collection[int], where: Filter) -> list[Concept]:
        """The concepts that may stand for these messages in a list of results."""
        sql = """SELECT id FROM concepts INDEXED BY concepts_by_message WHERE kind != 'person' AND status != 'dismissed'
                 AND message_id IN (SELECT value FROM json_each(?))"""
        return list(self._concepts.by_ids(self._db.values(sql, [messages]), Filter(sources=where.sources)).values())

    def _one_each(self, scored: list[_Scored], limit: int) -> list[_Scored]:
        """A message keeps its best place, and is shown as its best concept. A dismissed concept comes last, if at all.

        A person is a result of their own, whichever message they were first seen in.
        """
        concepts = {each.key & ID_MASK: each for each in scored if each.index_name == "concept"}
        best: dict[int, _Scored] = {}
        dismissed: dict[int, _Scored] = {}
        # Reading a concept is slow, so only as many are read as the results need.
        for start in range(0, len(scored), limit or len(scored) or 1):
            part = scored[start : start + limit if limit else None]
            ids = {name: [each.key & ID_MASK for each in part if each.index_name == name] for name in _WEIGHTS}
            rows = self._db.rows(
                f"""SELECT id, iif(kind = 'person', -id, message_id) AS result, status FROM concepts c
                   WHERE {SHOWN} AND id IN (SELECT value FROM json_each(:concept) UNION ALL SELECT id FROM concepts
                                WHERE message_id IN (SELECT value FROM json_each(:message)))""",
                ids,
            )
            items = {row["id"]: row for row in rows if row["id"] in concepts}
            live = sorted((concepts[n], row["result"]) for n, row in items.items() if row["status"] != "dismissed")
            shown = {result: concept for concept, result in live}
            for each in part:
                number = each.key & ID_MASK
                if each.index_name == "message":
                    best.setdefault(number, shown.get(number, each)._replace(score=each.score))
                elif item := items.get(number):
                    (dismissed if item["status"] == "dismissed" else best).setdefault(item["result"], each)
            if 0 < limit <= len(best):
                break
        last = [each._replace(score=0) for result, each in dismissed.items() if result not in best]
        return [*best.values(), *last][: limit or None]

    def hits(self, words: Sequence[Word], ranked: Sequence[Concept | Message], texts: Sequence[str] = ()) -> list[Hit]:
        """Add snippets, cut from `texts` where those are given.

        The indexes hold no text, so snippets come from a scratch index of the results alone.
        """
        if not ranked:
            return []
        match = " OR ".join(word.phrase for word in words)
        texts = [
            one_line(text) or _shown_text(found)
            for found, text in zip(ranked, texts or [""] * len(ranked), strict=True)
        ]
        self._db.execute(
            """CREATE VIRTUAL TABLE IF NOT EXISTS temp.results
               USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
               SAVEPOINT snippets"""
        )
        try:
            self._db.execute(
                "INSERT INTO results (rowid, text) SELECT key, searchable(value) FROM json_each(?)", [texts]
            )
            rows = self._db.rows(
                "SELECT rowid, snippet(results, 0, ?, ?, '…', ?) AS text FROM results WHERE results MATCH ?",
                [_START, _END, SNIPPET_WORDS, match],
            )
        finally:
            self._db.execute("ROLLBACK TO snippets; RELEASE snippets")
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
