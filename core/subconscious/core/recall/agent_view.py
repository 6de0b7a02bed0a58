"""Reads memory for the hook, the MCP tools and the Python API. Only here are `share` and masking applied."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from subconscious.core.base.errors import UserError
from subconscious.core.base.once import once
from subconscious.core.domain.concept import Concept, Kind, Person, Status
from subconscious.core.domain.identity import address_key, name_words
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.search import Filter, Hit
from subconscious.core.domain.source import Source
from subconscious.core.runtime.context import Context
from subconscious.core.store.agents import AgentStore
from subconscious.core.text.words import key_words

if TYPE_CHECKING:  # the user waits for the hook, which usually needs none of these
    from subconscious.core.recall.memory import Memory
    from subconscious.core.store.memory.open_items import ConceptList, OpenItems
    from subconscious.core.store.search.questions import Ranking
    from subconscious.core.text.masking import Mask
    from subconscious.core.text.query import Query

# A search fetches this many extra hits to make up for those that are filtered out.
SPARE_HITS = 20
MAX_OWED = 200
ECHO_SAMPLE = 400
# As in "it's hunter22".
BARE_REPLY_WORDS = 3

_ACTIVE_STATUSES: tuple[Status, ...] = ("open", "probably_done")


class PersonSummary(NamedTuple):
    person: Person
    # Newest first.
    concepts: list[Concept]
    messages: list[Message]


class Briefing(NamedTuple):
    items: "OpenItems"
    decisions: "ConceptList"
    concerns: "ConceptList"


class AgentView:
    """Memory as agents see it. It reads the `share` switches once, so create a new view for each request."""

    def __init__(self, context: Context, *, shared_only: bool = True, only: Collection[int] | None = None) -> None:
        """`only` narrows it to a task's sources."""
        self._context = context
        self._store = AgentStore(context.store.db)
        self._shared_only = shared_only
        self._masks: dict[tuple[int, ...], Mask] = {}
        # A removed source is no longer listed, so the user couldn't see that it is still shared.
        sources = context.store.sources.all()
        self.sources = [source for source in sources if not shared_only or (source.share and not source.removed)]
        self.sources = [source for source in self.sources if only is None or source.id in only]
        self._names = {source.id: source.name for source in self.sources}
        self._where = Filter(sources=list(self._names) if shared_only else only, until=context.horizon())
        # The current time without the user's zone, which is slow to find and not needed if the hook is silent.
        self.moment = context.horizon() or context.clock.now()
        # Selects ids, which `_load` filters again. The source check is skipped if every source is visible.
        self._id_filter = replace(self._where, sources=None) if self.sources == sources else self._where

    @once
    def _memory(self) -> "Memory":
        from subconscious.core.recall.memory import Memory

        return Memory(self._context)

    def search(
        self, query: str, kind: Kind | None, source: str | None, since: datetime | None, limit: int
    ) -> list[Hit]:
        """Search, leaving out dismissed items and copies of this app's own output."""
        where = replace(self._where, kind=kind, since=since)
        if source:
            where = replace(where, sources=[self._source_named(source).id])
        hits = self._memory.search(query, where, limit and limit + SPARE_HITS)
        hits = [hit for hit in hits if self._should_show(hit.found, hit.snippet)][: limit or None]
        concepts = iter(self._redact_concepts([hit.found for hit in hits if isinstance(hit.found, Concept)]))
        messages = iter(self._redact_messages([hit.found for hit in hits if isinstance(hit.found, Message)]))
        redacted = [(hit, next(concepts) if isinstance(hit.found, Concept) else next(messages)) for hit in hits]
        # A hit whose title had unshared words removed is kept only if it still matches without them.
        return [
            self._masked_hit(hit, found)
            for hit, found in redacted
            if isinstance(found, Message) or self._mask(found)(hit.found.body) == found.body or _matches(found, query)
        ]

    def item(self, concept_id: int) -> Concept:
        """An unshared item raises the same error as one that doesn't exist."""
        concept = self._context.store.concepts.get(concept_id, self._where)
        if concept is None or concept.kind == "person":
            raise UserError(f"There is no item {concept_id}.", "`search` and `open_items` give items' numbers.")
        return self._redact_concepts([concept])[0]

    def open_items(self) -> "OpenItems":
        """Items are grouped and sorted by the date and owner that agents see, so as not to reveal unshared ones."""
        from subconscious.core.store.memory.open_items import open_items

        return open_items(
            self._context.store.db, self._id_filter, self._context.now(), self._load, ignore_other_sources=True
        )

    def owed(self, first: datetime, last: datetime) -> list[Concept]:
        """Return what the user owes in this span, soonest first. Unlike `open_items`, this reads no other items."""
        # A due time is stored in its writer's offset.
        margin, zone = timedelta(days=1), self._context.settings.zone
        ids = self._store.owed((first - margin).date(), (last + margin).date(), self._where, MAX_OWED)
        mine = [concept for concept in self.load_active(ids) if concept.owner == ME]
        dated = [(due, concept.id, concept) for concept in mine if (due := concept.due_moment(zone))]
        # An item with a due date but no time counts from the start of that day.
        return [
            concept for due, _, concept in sorted(dated) if first <= due and (due <= last or concept.due == last.date())
        ]

    def rank(self, query: "Query", limit: int) -> "Ranking":
        """Rank the visible messages by their own words and their neighbours'. Related words would take too long."""
        return self._context.store.search.rank(query, self._id_filter, self.moment, limit, related=False)

    def size(self) -> int:
        return self._store.size()

    def unmasked(self, ranked: Collection[int]) -> dict[int, Message]:
        """Load messages that `rank` found, in order to judge them. Only what `quotation` returns may be shown."""
        return self._context.store.messages.by_ids(ranked)

    def concepts_in(self, message: Message, limit: int) -> list[Concept]:
        """Load a message's concepts as they are stored. Only what `load_active` returns may be shown."""
        concepts = self._context.store.concepts.find(replace(self._where, message=message.id), limit)
        return [each for each in concepts if each.kind != "person"]

    def quotation(self, message: Message, quote: str, window: str) -> tuple[Message, str] | None:
        """The message, without its body, and a quote, as an agent may see them. None if `window` is our output."""
        visible = self._context.store.messages.find(replace(self._where, message=message.id), 1)
        if not (visible and self._should_show(message, window)):
            return None
        # Masking is slow, so all text but the quote is dropped.
        quoted = message.document_with(quote)
        documents = tuple(replace(each, text=quote if each is quoted else "") for each in message.documents)
        return self._redact_messages([replace(message, body="", documents=documents)])[0], self._mask(message)(quote)

    def load_active(self, ids: Collection[int]) -> list[Concept]:
        """Load these concepts, except those that are snoozed or about an event that has passed."""
        active = [each for each in self._load(ids).values() if not each.is_snoozed(self.moment)]
        # Finding the user's zone is slow, so it is done only for events.
        return [each for each in active if not (each.metadata.get("moment") and each.has_lapsed(self._context.now()))]

    def people(self, name: str) -> list[Person]:
        """Match only names and addresses in visible sources, so that guessing can't reveal a person's other aliases."""
        words, address = set(name_words(name)), address_key(name)
        known = [
            person
            for person in self._memory.people(name, self._where)
            for alias in person.aliases
            if (address and address_key(alias.address) == address) or (words and words <= set(name_words(alias.name)))
        ]
        return sorted(set(known), key=lambda person: (person.name, person.id))

    def about(self, person: Person, limit: int) -> PersonSummary:
        where, depth = replace(self._where, person=person.id), limit and limit + SPARE_HITS
        concepts = [
            concept
            for concept in self._memory.concepts(replace(where, statuses=_ACTIVE_STATUSES), depth)
            if concept.kind != "person"
        ]
        messages = [
            each for each in self._memory.messages(where, depth) if self._should_show(each, each.body[:ECHO_SAMPLE])
        ]
        return PersonSummary(
            person, self._redact_concepts(concepts[: limit or None]), self._redact_messages(messages[: limit or None])
        )

    def briefing(self, days: int) -> Briefing:
        from subconscious.core.store.memory.open_items import ConceptList

        recent = replace(self._where, since=self._context.now() - timedelta(days=days), statuses=["open"])

        def listed(kind: Kind) -> ConceptList:
            return ConceptList(lambda: self._context.store.concepts.ids(replace(recent, kind=kind)), self._load)

        return Briefing(self.open_items(), listed("decision"), listed("concern"))

    def has_unread(self, source: Source) -> bool:
        return bool(self._context.store.messages.unread(replace(self._where, sources=[source.id]), 1))

    def _load(self, ids: Collection[int]) -> dict[int, Concept]:
        found = self._context.store.concepts.by_ids(ids, self._where)
        return {concept.id: concept for concept in self._redact_concepts(list(found.values()))}

    def _source_named(self, name: str) -> Source:
        for source in self.sources:
            if source.name.casefold() == name.strip().casefold():
                return source
        raise UserError("There is no source of that name.", f"There are: {', '.join(self._names.values()) or 'none'}.")

    def _should_show(self, found: Concept | Message, words: str) -> bool:
        if isinstance(found, Concept):
            return found.status != "dismissed"
        return not (found.own_output or self._context.echoes.is_echo(words, found.timestamp, found.id))

    def _redact_concepts(self, concepts: list[Concept]) -> list[Concept]:
        """Remove what came from unshared sources: the source's name, and any date, owner or words that it supplied."""
        if not (self._shared_only and concepts):
            return concepts
        sources = self._visible_sources([concept.message_id for concept in concepts])
        redacted = self._store.without_others([concept.id for concept in concepts], list(self._names))
        shared = (
            replace(each, source=self._names.get(sources.get(each.message_id, 0), ""), **redacted.get(each.id, {}))
            for each in concepts
        )
        return [_masked_concept(each, self._mask(each)) for each in shared]

    def _redact_messages(self, messages: list[Message]) -> list[Message]:
        """Remove the source name, folder and link of each message that first came from an unshared source."""
        sources = self._visible_sources([each.id for each in messages if each.source_id not in self._names])
        if self._shared_only:
            messages = [_masked_message(each, self._mask(each)) for each in messages]
        return [
            each
            if each.source_id in self._names
            else replace(each, source=self._names.get(sources.get(each.id, 0), ""), place="", link="")
            for each in messages
        ]

    def _mask(self, found: Concept | Message) -> Callable[[str], str]:
        """Return what hides the secrets of the messages that a record draws on. The user's own view hides none."""
        from subconscious.core.text.masking import Mask

        if not self._shared_only:
            return str
        ids = (found.id,) if isinstance(found, Message) else (found.message_id, *self._store.drawn_on(found.id))
        if ids not in self._masks:
            messages = self._context.store.messages.by_ids(ids).values()
            self._masks[ids] = Mask(text for each in messages for text in (each.text, *self._with_question(each)))
        return self._masks[ids]

    def _with_question(self, message: Message) -> list[str]:
        """In a chat, "What's the password?" is all that announces the secret in the next message."""
        words = message.body.split(None, BARE_REPLY_WORDS) if message.traits.chat else []
        # Without a digit, it can't be told from "no idea".
        if not (0 < len(words) <= BARE_REPLY_WORDS and any(map(str.isdigit, words[-1]))):
            return []
        earlier, _ = self._context.store.search.neighbours(message.id, Filter())
        return [f"{each.body.rstrip(' ?')}: {words[-1]}" for each in earlier]

    def _masked_hit(self, hit: Hit, found: Concept | Message) -> Hit:
        snippet = self._mask(found)(hit.snippet)
        return Hit(found, snippet, hit.marks if snippet == hit.snippet else ())

    def _visible_sources(self, messages: Collection[int]) -> dict[int, int]:
        return {
            message: source
            for message, sources in self._store.sources_of(messages).items()
            for source in reversed(sources)
            if source in self._names
        }


def _masked_concept(concept: Concept, mask: Callable[[str], str]) -> Concept:
    return replace(
        concept,
        body=mask(concept.body),
        quote=mask(concept.quote),
        subject=mask(concept.subject),
        receipts=tuple(each._replace(quote=mask(each.quote)) for each in concept.receipts),
        metadata={key: mask(value) if isinstance(value, str) else value for key, value in concept.metadata.items()},
    )


def _masked_message(message: Message, mask: Callable[[str], str]) -> Message:
    documents = tuple(replace(each, name=mask(each.name), text=mask(each.text)) for each in message.documents)
    return replace(message, subject=mask(message.subject), body=mask(message.body), documents=documents)


def _matches(concept: Concept, query: str) -> bool:
    texts = (concept.quote, concept.subject, concept.metadata.get("author"), concept.owner, concept.counterpart)
    asked = key_words(query)
    return bool(asked) and asked <= key_words(" ".join(filter(None, texts)))
