"""From spotted sentences to concepts. Code decides who owes what to whom, and by when."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from subconscious.core.identity import Identity, name_words
from subconscious.core.index.dates import Due, find_deadline, find_due
from subconscious.core.index.mentions import named_actor
from subconscious.core.index.voices import Sentence, Voice
from subconscious.core.records import ME, Draft, Kind, Message, parse_due
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.words import one_line
from subconscious.models.spotter import Spot

# A message with more than this is a document, and only its surest items are kept.
MAX_CONCEPTS = 8

_KINDS: dict[str, Kind] = {
    "request": "action_item",
    "promise": "action_item",
    "decision": "decision",
    "concern": "concern",
}


class Extractor:
    def __init__(self, message: Message, identity: Identity, order: DateOrder | None) -> None:
        self._message = message
        self._identity = identity
        self._order = order

    def drafts(self, spotted: Sequence[tuple[Sentence, Spot]]) -> list[Draft]:
        if self._message.metadata.get("checkbox") is not None:
            return [self._checkbox()] if self._message.body.strip() else []
        found = {one_line(sentence.text): draft for sentence, spot in spotted if (draft := self._draft(sentence, spot))}
        surest = sorted(found.values(), key=lambda draft: -draft.metadata["confidence"])[:MAX_CONCEPTS]
        return [draft for draft in found.values() if draft in surest]

    def _draft(self, sentence: Sentence, spot: Spot) -> Draft | None:
        voice = sentence.voice
        kind = _KINDS.get(spot.label)
        due = (find_due if kind == "action_item" else find_deadline)(sentence.text, voice.written, self._order)
        if kind is None and due is None:
            return None
        owner, counterpart = self._parties(sentence, spot.label) if kind == "action_item" else (None, None)
        metadata: dict[str, Any] = {
            "label": spot.label if kind else "deadline",
            "confidence": round(spot.confidence, 2),
            "author": voice.speaker,
        }
        if voice.forwarded:
            metadata["forwarded"] = True
        if due:
            metadata["due_phrase"] = due.phrase
        return Draft(
            kind=kind or "deadline",
            quote=sentence.text,
            owner=owner,
            counterpart=counterpart,
            due=due.value if due else None,
            metadata=metadata,
        )

    def _parties(self, sentence: Sentence, label: str) -> tuple[str | None, str | None]:
        """Who is to act, and who is waiting for it."""
        voice = sentence.voice
        if actor := named_actor(sentence.text):
            return self._resolve(actor, voice), voice.speaker if label == "request" else self._listener(sentence)
        if self._message.source_type == "note":
            return ME if voice.from_me else None, None
        if label == "promise":
            return voice.speaker or None, self._listener(sentence)
        return self._listener(sentence), voice.speaker or None

    def _listener(self, sentence: Sentence) -> str | None:
        voice = sentence.voice
        alone = len(voice.recipients) == 1 and not (self._message.group or self._message.copied)
        if sentence.addressee and not alone:
            return self._resolve(sentence.addressee, voice)
        if voice.to_me:
            return ME
        return voice.recipients[0].label if len(voice.recipients) == 1 else None

    def _resolve(self, name: str, voice: Voice) -> str:
        """A name as it was written, as the user or as the recipient who bears it."""
        words = set(name_words(name))
        bearers = [
            party
            for party in (*voice.recipients, *self._message.copied)
            if words and words <= set(name_words(party.name) or name_words(party.address.partition("@")[0]))
        ]
        if any(map(self._identity.is_me, bearers)) or (not bearers and self._identity.answers_to(name)):
            return ME
        return bearers[0].label if len(bearers) == 1 else name

    def _checkbox(self) -> Draft:
        message = self._message
        due = self._stated_due() or find_due(message.body, message.timestamp, self._order)
        owner = message.metadata.get("assignee") or (ME if message.from_me else None)
        return Draft(
            kind="action_item",
            quote=message.body.strip(),
            owner=ME if owner and self._identity.answers_to(owner) else owner,
            due=due.value if due else None,
            status="done" if message.metadata["checkbox"] else "open",
            metadata={"label": "checkbox", "author": message.writer},
        )

    def _stated_due(self) -> Due | None:
        text = self._message.metadata.get("due")
        if (value := parse_due(text)) is None:
            return None
        if isinstance(value, datetime) and value.tzinfo is None:
            value = value.replace(tzinfo=self._message.timestamp.tzinfo)
        return Due(value, str(text))
