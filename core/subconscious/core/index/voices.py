"""A message as sentences, each with who said it, to whom and when."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from subconscious.core.identity import Identity, name_words
from subconscious.core.index.documents import LONG_CHARACTERS, document_start, may_hold_item
from subconscious.core.index.language import is_english
from subconscious.core.index.mentions import addressees
from subconscious.core.index.sentences import is_prose, sentence_spans
from subconscious.core.records import ME, Message
from subconscious.core.sources.protocol import Party
from subconscious.core.subjects import split_subject

# What comes later in a very long message is searchable, but makes no concepts.
MAX_SENTENCES = 200
# A mail with a body shorter than this may say it all in its subject.
SHORT_BODY = 60
LANGUAGE_SAMPLE = 2000
# So many first sentences of the sender's own are read, however long the message.
OPENING = 4
# A mail to so many is a broadcast.
CROWD = 20
# A line of no more words may be only a name.
NAME_WORDS = 3

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LIST_MARKER = re.compile(r"(?:^|\n)[ \t]*(?:[-*•–]|\(?\w{1,2}[.)])[ \t]+\Z")


@dataclass(frozen=True)
class Voice:
    """Who speaks in a stretch of a message: its sender, or the author of something forwarded."""

    author: Party
    from_me: bool
    recipients: tuple[Party, ...]
    to_me: bool
    written: datetime
    forwarded: bool = False

    @property
    def speaker(self) -> str:
        return ME if self.from_me else self.author.label


@dataclass(frozen=True)
class Sentence:
    text: str
    voice: Voice
    # The name that it is spoken to: its own, or that of the greeting or sentence before it.
    addressee: str | None
    # English prose, which is all that the spotter understands.
    readable: bool
    # It stands in forwarded, long or broadcast text, where fewer sentences are meant for the reader.
    distant: bool = False
    # It opens an item of a list.
    listed: bool = False


def read_sentences(message: Message, identity: Identity) -> list[Sentence]:
    own = Voice(message.sender, message.from_me, message.recipients, message.to_me, message.timestamp)
    stretches, position = [], 0
    for credit in sorted(message.credits, key=lambda credit: credit.start):
        to_me = any(map(identity.is_me, credit.recipients))
        written = credit.timestamp or message.timestamp
        other = Voice(credit.author, identity.is_me(credit.author), credit.recipients, to_me, written, True)
        stretches += [(message.body[position : credit.start], own), (message.body[credit.start : credit.end], other)]
        position = credit.end
    stretches.append((message.body[position:], own))
    if message.source_type == "mail" and len(message.body) < SHORT_BODY and not split_subject(message.subject)[1]:
        stretches.insert(0, (message.subject, own))
    sentences = [sentence for text, voice in stretches for sentence in _sentences(text, voice, message, identity)]
    if message.metadata.get("checkbox") is not None:
        # It is an item whatever the spotter would say.
        return [replace(sentence, readable=False) for sentence in sentences]
    return sentences[:MAX_SENTENCES]


def _sentences(text: str, voice: Voice, message: Message, identity: Identity) -> list[Sentence]:
    # A short sentence may give no sign of its language, so its surroundings count too.
    english = is_english(text[:LANGUAGE_SAMPLE])
    text = text[: document_start(text)]
    long = len(text) >= LONG_CHARACTERS
    readers = (voice.recipients + message.copied)[:CROWD]
    known = {given for party in readers for given in name_words(party.name)[:1]}
    on_list = message.source_type == "mail" and message.group and not (message.from_me or message.to_me)
    broadcast = on_list or len(readers) == CROWD
    sentences: list[Sentence] = []
    greeted = spoken_to = None
    position = 0
    for number, (start, end) in enumerate(sentence_spans(text)[:MAX_SENTENCES]):
        words = text[start:end]
        # A greeting holds for the whole text, and a later name for its paragraph and, if it stands alone, the next.
        if _BLANK_LINE.search(text, position, start) and sentences and len(sentences[-1].text.split()) > NAME_WORDS:
            spoken_to = greeted
        if names := addressees(words, known):
            spoken_to = next(filter(identity.answers_to, names), names[0])
            greeted = greeted if number else spoken_to
        listed = bool(_LIST_MARKER.search(text, position, start))
        position = end
        opening = number < OPENING and not voice.forwarded
        readable = english and (not long or opening or may_hold_item(words)) and is_prose(words) and is_english(words)
        distant = voice.forwarded or broadcast or (long and not opening)
        sentences.append(Sentence(words, voice, spoken_to, readable, distant, listed))
    return sentences
