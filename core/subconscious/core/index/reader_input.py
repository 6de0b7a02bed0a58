"""Splits a message into sentences and builds the reader's input from them. `steps` and training both call it."""

import re
from dataclasses import dataclass
from datetime import datetime

from subconscious.core.domain.identity import Identity, name_words
from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.who import ME, Who
from subconscious.core.index.mentions import addressees, is_known_name
from subconscious.core.index.titles import topic_of
from subconscious.core.text.sentences import is_prose, sentence_spans
from subconscious.core.text.subjects import marks_auto_reply, marks_forward, marks_reply
from subconscious.models.reader.language_id import ENGLISH, language_of
from subconscious.models.reader.schema import Fact, Line

# Text beyond these limits is searchable, but produces no concepts.
MAX_CHARACTERS = 12_000
MAX_SENTENCES = 200
# Thresholds for the number of recipients, including Cc.
SEVERAL, CROWD = 4, 15
# A line with at most this many words may be just a name.
NAME_WORDS = 3

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_LIST_MARKER = re.compile(r"(?:^|\n)[ \t]*(?:[-*•–]|\(?\w{1,2}[.)])[ \t]+\Z")


@dataclass(frozen=True)
class Authorship:
    """Who wrote a part of a message, to whom and when. Forwarded text has its own author."""

    speaker: Who
    from_me: bool
    recipients: tuple[Party, ...]
    to_me: bool
    written: datetime
    forwarded: bool = False


@dataclass(frozen=True)
class Sentence:
    text: str
    authorship: Authorship
    # The name addressed in this sentence, or else in the greeting or an earlier sentence.
    addressee: str | None = None
    # Whether the sentence starts a list item.
    listed: bool = False
    is_subject: bool = False


def read_sentences(message: Message, identity: Identity) -> list[Sentence]:
    """Return a mail's subject, then the prose of the body. Tables, code and pasted headers are left out."""
    own = Authorship(message.writer, message.from_me, message.recipients, message.to_me, message.timestamp)
    sections, position = [], 0
    for part in sorted(message.forwarded_parts, key=lambda part: part.start):
        from_me, to_me = identity.is_me(part.author), any(map(identity.is_me, part.recipients))
        written = part.timestamp or message.timestamp
        speaker = ME if from_me else message.author_of(part)
        other = Authorship(speaker, from_me, part.recipients, to_me, written, forwarded=True)
        sections += [(message.body[position : part.start], own), (message.body[part.start : part.end], other)]
        position = part.end
    sections.append((message.body[position:], own))
    has_subject = message.traits.mail and message.subject.strip()
    sentences = [Sentence(message.subject.strip(), own, is_subject=True)] if has_subject else []
    for text, authorship in sections:
        if len(sentences) < MAX_SENTENCES:
            sentences += _sentences(text[:MAX_CHARACTERS], authorship, message, identity)
    return sentences[:MAX_SENTENCES]


def is_answer(message: Message) -> bool:
    """Whether a mail answers another, as an out-of-office reply does."""
    subject = message.subject
    return marks_auto_reply(subject) or marks_reply(subject) or bool(message.metadata.get("references"))


def lines_for_reader(message: Message, sentences: list[Sentence], identity: Identity) -> list[Line]:
    readers = len(message.recipients) + len(message.copied)
    of_message: dict[Fact, object] = {
        "from_me": message.from_me,
        "to_me": message.to_me,
        "copied": any(map(identity.is_me, message.copied)),
        "only_recipient": message.to_me and len(message.recipients) == 1,
        "several_recipients": readers >= SEVERAL,
        "crowd": readers >= CROWD,
        "hidden_recipients": message.traits.mail and not message.recipients,
        "group": message.group,
        "chat": message.traits.chat,
        "note": message.traits.document,
        "reply": marks_reply(message.subject),
        "forward": marks_forward(message.subject),
    }

    def line(sentence: Sentence) -> Line:
        authorship, greeted = sentence.authorship, sentence.addressee
        facts: dict[Fact, object] = {
            **of_message,
            "subject": sentence.is_subject,
            "listed": sentence.listed,
            "forwarded": authorship.forwarded,
            "forwarded_to_me": authorship.forwarded and authorship.to_me,
            "greets_me": greeted and identity.answers_to(greeted),
            "greets_other": greeted and not identity.answers_to(greeted),
            "names_me": identity.is_named_in(sentence.text),
        }
        topic = topic_of(sentence.text) if sentence.is_subject else ""
        return Line(sentence.text, [fact for fact, holds in facts.items() if holds], topic)

    return list(map(line, sentences))


def _sentences(text: str, authorship: Authorship, message: Message, identity: Identity) -> list[Sentence]:
    readers = (authorship.recipients + message.copied)[:CROWD]
    known = {given for party in readers for given in name_words(party.name)[:1]}
    sentences: list[Sentence] = []
    greeted = spoken_to = None
    position, last = 0, ""
    for number, (start, end) in enumerate(sentence_spans(text, language_of(text) == ENGLISH)[:MAX_SENTENCES]):
        words = text[start:end]
        # A greeting applies to the whole text. A later name applies to its paragraph, and also to the next paragraph if
        # the name stands alone.
        if _BLANK_LINE.search(text, position, start) and len(last.split()) > NAME_WORDS:
            spoken_to = greeted
        names = addressees(words, known)
        if message.traits.mail and len(names) == 1 and words.startswith(names[0]):
            # A mail lists its readers, so "Attached, please find" needn't be taken for someone's name.
            names = names if is_known_name(names[0], readers) or identity.answers_to(names[0]) else []
        if names:
            spoken_to = next(filter(identity.answers_to, names), names[0])
            greeted = greeted if number else spoken_to
        if is_prose(words):
            sentences.append(Sentence(words, authorship, spoken_to, bool(_LIST_MARKER.search(text, position, start))))
        position, last = end, words
    return sentences
