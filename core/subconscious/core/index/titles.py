"""Helps `replies/plan.py` title an item: replaces "me" and "you" with names, and names a notice's firm."""

import re

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import ME, Message
from subconscious.core.index.given_names import GIVEN_NAMES
from subconscious.core.text.subjects import split_subject
from subconscious.core.text.words import key_words, one_line
from subconscious.models.reader.language_id import ENGLISH

MAX_CHARACTERS = 160

# Matches a pronoun unless it is part of an address, a path or a compound word.
_PRONOUN = re.compile(r"(?<![\w./@-])(?:me|my|you|your)(?![\w'’/@-]|\.\w)", re.IGNORECASE)


def topic_of(subject: str) -> str:
    """Return a subject as a title may use it. One that took half of a ticket's "(OPS-12)" would have one bracket."""
    return re.sub(r"^\(([\w-]+)\)", r"\1", split_subject(subject)[0])


def with_names(title: str, draft: Draft, language: str = ENGLISH) -> str:
    """Rewrite pronouns from the user's viewpoint: Priya's "send me the slides" becomes "Send Priya the slides"."""
    if language != ENGLISH:
        # "Me" is French and Spanish too, and a name can't stand in its place there.
        return one_line(title, MAX_CHARACTERS)
    title, author = _without_stray_capital(title, draft.quote), draft.metadata["author"]
    promised = author == draft.owner
    writer, addressed = first_name(author), first_name(draft.counterpart if promised else draft.owner)
    names: dict[str, str] = {}
    if writer:
        names |= {"me": writer, "my": f"{writer}'s"}
    if addressed:
        names["your"] = f"{addressed}'s"
        # In a request "you" is mostly the subject of a verb, which a name would not agree with.
        if promised:
            names["you"] = addressed
    return one_line(_PRONOUN.sub(lambda found: names.get(found[0].lower(), found[0]), title), MAX_CHARACTERS)


def _without_stray_capital(title: str, quote: str) -> str:
    """A sentence's first word may now follow an added verb, as in "Pay The invoice". "Will" may be a name."""
    verb, first, *rest = [*title.split(" ", 2), ""]
    is_ordinary = len(first) > 1 and first.istitle() and not key_words(first) and first.lower() not in GIVEN_NAMES
    return " ".join([verb, first.lower(), *rest]).rstrip() if is_ordinary and quote.startswith(f"{first} ") else title


def notice_title(title: str, draft: Draft, message: Message) -> str:
    """Make a title stand alone: name a tool's piece of work, and a firm with its sum."""
    facts, tool = draft.metadata, message.metadata.get("tool", {})
    subject = split_subject(message.subject)[0] if message.traits.mail else ""
    # A subject may go on to quote the comment.
    subject = subject.partition(" - @")[0]
    topic = key_words(re.sub(r"\(.*?\)", "", subject))
    if subject and "verb" in facts:
        title = f"{facts['verb']}{'' if tool.get('certain') else ':'} {subject}"
    elif (
        tool.get("certain") and subject and title.startswith(f"{subject}: ") and len(topic & key_words(draft.quote)) > 2
    ):
        # The tool's own line only repeats its subject.
        title = subject
    elif tool.get("certain") and 2 * len(topic & key_words(title)) < len(topic) and draft.quote != message.subject:
        title = f"{title} ({subject})"
    if tool.get("certain"):
        return one_line(title, MAX_CHARACTERS)
    firm = facts["firm"] if "@" in facts["author"] else facts["author"]
    notes = [each for each in (firm, facts.get("amount_phrase")) if each and each not in title]
    ending = f" ({one_line(', '.join(notes), MAX_CHARACTERS // 2)})" if notes else ""
    title = one_line(title.rstrip(".") if notes else title, MAX_CHARACTERS - len(ending)) + ending
    return re.sub(r"(\([^()]*)\) \((?=[^()]*\)$)", r"\1, ", title) if title.count("(") == title.count(")") else title


def first_name(person: str | None) -> str | None:
    """Return the first name as the person spells it, or None for an address."""
    if not person or person == ME or "@" in person:
        return None
    given = name_words(person)[:1]
    name = next((word for word in re.findall(r"[^\s,]+", person) if name_words(word)[:1] == given), "")
    if not name[:1].isalpha():
        return None
    return name.title() if name.islower() or name.isupper() else name
