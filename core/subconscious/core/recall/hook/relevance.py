"""Finds the messages that are clearly about a prompt: search ranks them, and a trained gate judges the best."""

from typing import NamedTuple

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import Message
from subconscious.core.recall.agent_view import AgentView
from subconscious.core.recall.hook.evidence import Evidence
from subconscious.core.recall.hook.prompt import Prompt
from subconscious.core.store.search.questions import Ranking
from subconscious.core.text.query import Word, read_query
from subconscious.core.text.words import fold, one_line
from subconscious.models.prompts import Gate

JUDGED_MESSAGES = 8
MAX_ENTRIES = 3
MAX_CONCEPTS = 30


class Entry(NamedTuple):
    """What is given of one message, masked: a concept, or else its best sentence."""

    message: Message
    quote: str
    concept: Concept | None


class PromptSearch:
    """Searches for one prompt."""

    def __init__(self, prompt: Prompt, view: AgentView) -> None:
        self._view = view
        words = tuple(Word(word.text) for word in prompt.words)
        # In "reply to Dana" as in "from Dana", her own messages are wanted.
        writers = frozenset(fold(word.text) for word in words)
        query = read_query("")._replace(words=words, topic=words, is_sentence=True, writers=writers)
        self._ranking: Ranking = view.rank(query, 3 * JUDGED_MESSAGES)
        self._evidence = Evidence(prompt, self._ranking, view.size(), view.moment)

    def candidates(self) -> list[tuple[Message, dict[str, float]]]:
        """The best matches, not yet masked, each with what the gate is told about it."""
        matches = self._ranking.matches
        messages = self._view.unmasked([match.message_id for match in matches])
        found = [
            (match, message)
            for match in matches
            if (message := messages.get(match.message_id)) and not _is_junk(message)
        ]
        return [(message, self._evidence.of(match, message)) for match, message in found[:JUDGED_MESSAGES]]

    def entries(self) -> list[Entry]:
        """Best first. Usually there are none."""
        gate, entries = Gate.load(), dict[str, Entry]()
        judged = [(gate.chance(evidence), message) for message, evidence in self.candidates()]
        for chance, message in sorted(judged, key=lambda each: each[0], reverse=True):
            if chance < (gate.add if entries else gate.speak) or len(entries) == MAX_ENTRIES:
                break
            if entry := self._entry(message):
                # A mail that was sent twice, or forwarded, is given once.
                entries.setdefault(one_line(entry.quote), entry)
        return list(entries.values())

    def _entry(self, message: Message) -> Entry | None:
        """None if the words that match are our own, or an item that is closed, snoozed or past."""
        # Imported here because most prompts get nothing, and the user waits for every prompt.
        from subconscious.core.recall.search.windows import Wanted

        quote, window = Wanted(self._ranking.forms).window(message)
        if not (shown := self._view.quotation(message, quote, window)):
            return None

        def worth(text: str) -> float:
            return self._evidence.worth(f"{message.subject} {text}")

        stored = self._view.concepts_in(message, MAX_CONCEPTS)
        quoted = [each for each in stored if each.quote in quote or quote in each.quote]
        if any(each.status == "dismissed" for each in quoted):
            return None
        # A fragment such as "I'll do it tomorrow" is matched by the sentence that it refers to.
        worths = {each.id: worth(f"{each.quote} {each.metadata.get('about', '')}") for each in stored}
        meant = [each for each in stored if each in quoted or worths[each.id] >= worth(quote)]
        if active := self._view.load_active([each.id for each in meant if each.status == "open"]):
            concept = max(active, key=lambda each: worths[each.id])
            return Entry(shown[0], concept.quote, concept)
        return None if quoted else Entry(*shown, None)


def _is_junk(message: Message) -> bool:
    return message.own_output or message.audience == "pitch" or bool(message.metadata.get("spam"))
