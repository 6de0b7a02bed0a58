"""Turns labelled sentences into draft concepts for `Backlog`, working out who owes what to whom, and by when."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from subconscious.core.base.clock import DateOrder, parse_due
from subconscious.core.domain.concept import Draft, Kind
from subconscious.core.domain.identity import Identity, name_words
from subconscious.core.domain.message import Message
from subconscious.core.domain.who import ME, Who, other
from subconscious.core.index.mentions import named_actor
from subconscious.core.index.reader_input import Authorship, Sentence
from subconscious.core.text.dates import Due, find_deadline, find_due
from subconscious.core.text.sentences import MAX_SENTENCE_CHARS
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import key_words, one_line
from subconscious.models.reader.language_id import language_of
from subconscious.models.reader.schema import LineLabel

# On the dev inboxes, under half of the rows below this confidence were real jobs, and three quarters of the rest.
SURE = 0.6

_KINDS: dict[str, Kind] = {
    "request": "action_item",
    "promise": "action_item",
    "decision": "decision",
    "deadline": "deadline",
    "concern": "concern",
}


def with_due(draft: Draft, due: Due | None) -> Draft:
    """Give the draft a due date from a neighbouring sentence, unless it has its own."""
    if draft.due or due is None:
        return draft
    return replace(draft, due=due.value, metadata={**draft.metadata, "due_phrase": due.phrase})


class Extractor:
    def __init__(self, message: Message, identity: Identity, order: DateOrder | None) -> None:
        self._message = message
        self._identity = identity
        self._order = order
        self._language = language_of(message.body)

    def drafts(self, labelled: Sequence[tuple[Sentence, LineLabel]]) -> list[Draft]:
        if self._message.metadata.get("checkbox") is not None:
            return [self._checkbox()] if self._message.body.strip() else []
        sentences = [sentence for sentence, _ in labelled]
        is_called_off = any(sentence.is_subject and "called_off" in label.marks for sentence, label in labelled)
        drafts = {
            number: draft
            for number, (sentence, label) in enumerate(labelled)
            if (draft := self._draft(sentence, label)) and not (is_called_off and _is_old_invitation(draft, label))
        }
        for run in _sentence_groups(sentences):
            tasks = [number for number in run if number in drafts and drafts[number].kind == "action_item"]
            for number, due in self._framing_sentences(sentences, run) if tasks else ():
                drafts.pop(number, None)
                drafts |= {task: with_due(drafts[task], due) for task in tasks}
        return list({one_line(draft.quote): draft for draft in drafts.values()}.values())

    def _framing_sentences(self, sentences: Sequence[Sentence], run: Sequence[int]) -> Iterator[tuple[int, Due | None]]:
        """Find the sentences that only introduce or date the tasks in `run`.

        Examples are "Before Friday:" above a list, and "By Friday please" below a list or a task.
        """
        for number in {run[0] - 1, run[-1] + 1} & set(range(len(sentences))):
            text, is_above = sentences[number].text, number < run[0]
            if is_above and not (sentences[run[0]].listed and text.endswith(":")):
                continue
            if not is_above and (sentences[number].listed or text.endswith(":")):
                # It is part of the next list.
                continue
            due = find_due(text, sentences[number].authorship.written, self._order, self._language)
            if is_above or (due and key_words(text) <= key_words(due.phrase)):
                yield number, due

    def _draft(self, sentence: Sentence, label: LineLabel) -> Draft | None:
        # A reply's subject is copied from the earlier message, so it holds no new item.
        if label.label == "nothing" or (sentence.is_subject and marks_reply(sentence.text)):
            return None
        authorship, kind = sentence.authorship, _KINDS[label.label]
        if authorship.forwarded and authorship.from_me and self._message.doubt:
            # If the user did write it, their own mail holds the item.
            return None
        due = (
            None
            if kind == "action_item"
            else find_deadline(sentence.text, authorship.written, self._order, self._language)
        )
        if kind in ("action_item", "deadline"):
            due = due or find_due(sentence.text, authorship.written, self._order, self._language)
        if kind == "deadline" and not (due and due.value.toordinal() >= self._message.timestamp.toordinal()):
            return None
        owner, counterpart = self._parties(sentence, label) if kind == "action_item" else (None, None)
        metadata: dict[str, Any] = {"label": label.label, "confidence": label.confidence, "author": authorship.speaker}
        if authorship.forwarded:
            metadata["forwarded"] = True
        if kind == "action_item":
            metadata |= {mark: True for mark in ("moment", "arranges") if mark in label.marks}
        if kind == "action_item" and (label.confidence < SURE or self._is_overheard(sentence)):
            metadata["unsure"] = True
        draft = Draft(kind=kind, quote=sentence.text, owner=owner, counterpart=counterpart, metadata=metadata)
        return with_due(draft, due)

    def _is_overheard(self, sentence: Sentence) -> bool:
        """Whether the user was only copied, or was forwarded what others wrote to each other, and isn't named."""
        message, identity, authorship = self._message, self._identity, sentence.authorship
        copied = any(map(identity.is_me, message.copied)) and not message.to_me
        passed_on = authorship.forwarded and not (authorship.to_me or authorship.from_me)
        is_named = identity.answers_to(sentence.addressee or "") or identity.is_named_in(sentence.text)
        return (copied or passed_on) and not (message.from_me or is_named)

    def _parties(self, sentence: Sentence, label: LineLabel) -> tuple[Who | None, Who | None]:
        """Return the task's owner and the person who is waiting for it."""
        authorship, listener = sentence.authorship, self._addressed_party(sentence, "others" in label.marks)
        if actor := named_actor(sentence.text):
            owner = self._resolve(actor, authorship)
            if owner == ME:
                # The user is the owner, so someone else is waiting.
                listener = self._addressed_party(sentence, for_others=True)
            # Whoever writes that someone will do a thing is waiting for it, if they tell nobody in particular.
            told = label.label == "promise" and listener != owner and (listener or not authorship.from_me)
            return owner, listener if told else authorship.speaker
        if self._message.traits.notebook:
            return ME if authorship.from_me else None, None
        if label.label == "promise":
            return authorship.speaker or None, listener
        return listener, authorship.speaker or None

    def _addressed_party(self, sentence: Sentence, for_others: bool) -> Who | None:
        """Return who a sentence is addressed to, using names and headers first and the reader's mark otherwise."""
        authorship, message = sentence.authorship, self._message
        alone = len(authorship.recipients) == 1 and not (message.group or message.copied or authorship.forwarded)
        # A group chat's export looks one-to-one until a third person writes, so the user's name always counts.
        named_me = sentence.addressee and not authorship.from_me and self._identity.answers_to(sentence.addressee)
        if authorship.forwarded and message.to_me and not (for_others or authorship.from_me):
            return ME
        if sentence.addressee and (named_me or not alone):
            return self._resolve(sentence.addressee, authorship)
        if authorship.to_me and (alone or not authorship.from_me):
            return ME if alone or not for_others else None
        # Mail to a hidden or company list is for the user though it doesn't name them. A group post is not.
        unlisted = message.traits.mail and not (message.group or message.from_me or authorship.forwarded)
        if unlisted and not for_others:
            return ME
        listed = message.group and message.traits.mail and not authorship.forwarded
        return authorship.recipients[0].label if len(authorship.recipients) == 1 and not listed else None

    def _resolve(self, name: str, authorship: Authorship) -> Who:
        """Resolve a written name to the user, or to the one recipient with that name."""
        words = set(name_words(name))
        matches = [
            party
            for party in (*authorship.recipients, *self._message.copied)
            if words and words <= set(name_words(party.name) or name_words(party.address.partition("@")[0]))
        ]
        if any(map(self._identity.is_me, matches)) or (not matches and self._identity.answers_to(name)):
            return ME
        return matches[0].label if len(matches) == 1 else other(name)

    def _checkbox(self) -> Draft:
        message = self._message
        due = self._stated_due() or find_due(message.body, message.timestamp, self._order, self._language)
        assignee = message.metadata.get("assignee")
        mine = assignee == ME or self._identity.answers_to(assignee) if assignee else message.from_me
        return Draft(
            kind="action_item",
            quote=message.checkbox_text(MAX_SENTENCE_CHARS),
            owner=ME if mine else other(assignee) if assignee else None,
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


def _is_old_invitation(draft: Draft, label: LineLabel) -> bool:
    """A calendar's cancellation repeats the invitation's text. A call to meet at another time is new."""
    return "moment" in draft.metadata and not (draft.due or {"proposed", "arranges"} & {*label.marks})


def _sentence_groups(sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    """Group the sentence indexes: one group for each list, and one for each sentence outside a list."""
    for listed, group in groupby(range(len(sentences)), lambda number: sentences[number].listed):
        numbers = list(group)
        yield from [numbers] if listed else ([number] for number in numbers)
