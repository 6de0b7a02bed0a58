"""From spotted sentences to concepts. Code decides who owes what to whom, and by when."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from subconscious.core.identity import Identity, name_words
from subconscious.core.index.dates import Due, find_deadline, find_due
from subconscious.core.index.lists import read_lists
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.topics import topic_of
from subconscious.core.index.mentions import named_actor
from subconscious.core.index.sentences import MAX_SENTENCE_CHARS
from subconscious.core.index.voices import Sentence, Voice
from subconscious.core.index.wording import any_of, plain
from subconscious.core.index.worth import is_live_deadline, is_worth_keeping
from subconscious.core.records import ME, Draft, Kind, Message, parse_due
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.words import one_line
from subconscious.models.spotter import Spot

# A message with more than this is a document, and only its surest items are kept.
MAX_CONCEPTS = 8
MAX_FORWARDED = 2
# A sentence of no more words may be only a greeting.
GREETING_WORDS = 3

_NEEDED = any_of(r"need\w*|due|deadline|by|before|latest|ideally|would be (?:great|good|ideal)")
# Worded as a promise, and a request all the same.
_ASKS = any_of(
    r"(?:i|we)(?:'ll| will)? (?:also |still )?need (?:it|them|that|the|your?)",
    r"^(?:\w+,? ){0,2}?(?<!will )(?<!i'll )(?:(?:don'?t|do not) forget|remember to|make sure (?:to|you)|be sure to)",
)
_REASON = re.compile(
    r"(?:i|we)(?:'ll| will|'d| would)? (?:need|like|want) (?:it|them|this|that) (?:for|by|before|to)\b"
)
_OWN_TASK = re.compile(
    r"(?:\w+,? )?i (?:still |really |also )?(?:need to|have to|must|should) (?!know|have|hear|get|see)"
)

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
        sentences = sum(len(sentence.text.split()) > GREETING_WORDS for sentence, _ in spotted)
        found: dict[str, Draft] = {}
        previous, follows = None, False
        for sentence, spot, frame in read_lists(spotted):
            draft = self._draft(sentence, spot, sentences, frame)
            last = next(reversed(found.values()), None)
            joined = self._joined(last, sentence, draft, follows) if last and not sentence.listed else None
            if joined:
                found[one_line(joined.quote)] = joined
            elif draft:
                found.setdefault(one_line(draft.quote), _with_context(draft, sentence, previous))
            previous, follows = sentence, bool(joined or draft)
        ranked = sorted(found.values(), key=lambda draft: (draft.due is None, -draft.metadata["confidence"]))
        own = [draft for draft in ranked if not draft.metadata.get("forwarded")]
        forwarded = [draft for draft in ranked if draft.metadata.get("forwarded")]
        kept = (own + forwarded[:MAX_FORWARDED])[:MAX_CONCEPTS]
        return [draft for draft in found.values() if draft in kept]

    def _joined(self, last: Draft, sentence: Sentence, draft: Draft | None, follows: bool) -> Draft | None:
        """The item before, if this sentence only goes on about it: "I need it by Friday", "Please send it soon"."""
        if last.kind != "action_item" or last.metadata["author"] != sentence.voice.speaker:
            return None
        topic, earlier = topic_of(sentence.text), topic_of(last.quote)
        same = not topic.other_action(earlier) and topic.things <= earlier.things and (follows or topic.things)
        if not (same or (follows and _REASON.match(plain(sentence.text)))):
            return None
        if draft and draft.kind != "deadline" and (draft.kind, draft.owner) != (last.kind, last.owner):
            return None
        due = find_due(sentence.text, sentence.voice.written, self._order)
        if due and last.due is None and (draft or _NEEDED.search(plain(sentence.text))):
            return replace(last, due=due.value, metadata={**last.metadata, "due_phrase": due.phrase})
        return last if draft and draft.due in (None, last.due) else None

    def _draft(self, sentence: Sentence, spot: Spot, sentences: int, frame: Sequence[str]) -> Draft | None:
        voice = sentence.voice
        in_mail = self._message.source_type == "mail"
        kind = _KINDS[spot.label] if is_worth_keeping(sentence, spot, sentences, in_mail) else None
        find = find_due if kind == "action_item" else find_deadline
        due = next(filter(None, (find(text, voice.written, self._order) for text in (sentence.text, *frame))), None)
        if kind is None and not (due and is_live_deadline(sentence, due.value, self._message.timestamp)):
            return None
        label = "request" if spot.label == "promise" and _ASKS.search(plain(sentence.text)) else spot.label
        owner, counterpart = self._parties(sentence, label) if kind == "action_item" else (None, None)
        metadata: dict[str, Any] = {
            "label": label if kind else "deadline",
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
        if label == "promise" or _OWN_TASK.match(plain(sentence.text)):
            return voice.speaker or None, self._listener(sentence)
        return self._listener(sentence), voice.speaker or None

    def _listener(self, sentence: Sentence) -> str | None:
        voice = sentence.voice
        alone = len(voice.recipients) == 1 and not (self._message.group or self._message.copied)
        # A group's export looks like a chat of two until a third has written, so the user's own name always counts.
        named_me = sentence.addressee and not voice.from_me and self._identity.answers_to(sentence.addressee)
        if sentence.addressee and (named_me or not alone):
            return self._resolve(sentence.addressee, voice)
        if voice.to_me:
            return ME
        # A post to a list is addressed to the list.
        listed = self._message.group and self._message.source_type == "mail" and not voice.forwarded
        return voice.recipients[0].label if len(voice.recipients) == 1 and not listed else None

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
        # Below its title, a Notion row lists its status, assignee and date.
        text = message.body.strip().partition("\n")[0] if message.source_type == "notion" else message.body.strip()
        owner = message.metadata.get("assignee") or (ME if message.from_me else None)
        return Draft(
            kind="action_item",
            quote=text[:MAX_SENTENCE_CHARS].rstrip(),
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


def _with_context(draft: Draft, sentence: Sentence, previous: Sentence | None) -> Draft:
    """ "Can you fix it?" is about the sentence before it."""
    if draft.kind != "action_item" or topic_of(draft.quote).things or previous is None:
        return draft
    if previous.voice != sentence.voice or not topic_of(previous.text).things or cues.is_pleasantry(previous.text):
        return draft
    return replace(draft, metadata={**draft.metadata, "about": one_line(previous.text)})
