"""Parses a task's text into the `Plan` that `proposal` and `tick` use.

A small model says what each word does. A rule handles the task only if that accounts for every word, and other tasks go
to the language model.
"""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from subconscious.core.domain.schedule import Schedule
from subconscious.core.domain.source_types import SOURCE_TYPES
from subconscious.core.tasks.parse.meeting_words import take_meeting_references, take_meeting_schedule
from subconscious.core.tasks.parse.phrases import ADDRESS, CHANNEL, CLAUSE_END, GAP, QUOTE, Phrases
from subconscious.core.tasks.parse.schedule_words import DAY, PART
from subconscious.core.tasks.parse.silence_words import DETERMINER, take_silence
from subconscious.core.tasks.parse.timing import (
    RECURS,
    REMIND,
    SPAN,
    is_conditional,
    own_timing,
    take_timing,
    unread_timing,
)
from subconscious.core.tasks.parse.wording import is_description, parts_of
from subconscious.core.tasks.parse.write_words import SENDER, WriteWords, take_writes
from subconscious.core.text.words import STOP_WORDS, key_words, negated_words, words_of

Kind = Literal["watch", "urgent", "list", "summary", "reminder", "silence", "open"]
ListName = Literal["owed", "waiting", "due", "overdue", "decision", "concern"]

MAX_TERM_WORDS = 4
# A rule needs each word's part to be at least this likely.
SURE = 0.5
# The term of "when anyone mentions me".
MYSELF = "me"

_LISTS: tuple[ListName, ...] = ("waiting", "owed", "overdue", "due", "decision", "concern")
_TYPES = {name: traits.called for name, traits in SOURCE_TYPES.items() if traits.called}
_NAME = (
    r"(?-i:(?!(?:I|Slack|Notion|WhatsApp|Whatsapp|Gmail|Anyone|Someone|What|Who"
    r"|\w+day)\b)[A-ZÀ-ÖØ-Þ][\w-]+(?: [A-ZÀ-ÖØ-Þ][\w-]+)?)"
)
_WHO = rf"(?:{ADDRESS}|@?[\w-]+(?:\.[\w-]+)+|{_NAME})"
_SENDER = re.compile(rf"(?i)(?:my|the|our) [\w-]+(?: [\w-]+)?|{_WHO}|(?!(?:my|the|our)$)[\w-]+")
_SOURCE = re.compile(rf"(?i){CHANNEL}|(?:{'|'.join(_TYPES.values())})\b")
_CONDITION = (
    r"\b(?:if|when|whenever|whether|(?:every|each|any) time|as soon as) (.+?)"
    rf"(?:{CLAUSE_END}|(?=,? (?:and |then |please )*(?:tell|let|notify|alert|ping|warn) me\b))"
)
# These parts say how to tell the user and where to look, and not what a task is about.
_OFF_TOPIC = ("frame", "soon", "news", "source")


@dataclass(frozen=True)
class Term:
    words: str
    # It was in quotes, so its words must stand together.
    exact: bool = False


@dataclass(frozen=True, kw_only=True)
class Plan:
    kind: Kind
    schedule: Schedule
    # The words that say when it runs, if it runs only once.
    once: str
    # Words about when it runs that no schedule accounts for.
    unread: str
    writes: WriteWords
    # Each of these narrows what it reads, where it isn't empty.
    types: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    terms: tuple[Term, ...] = ()
    # The senders that the words name, even where the model does the matching. A grant is bound to their addresses.
    senders: tuple[str, ...] = ()
    # The words ask for whatever mentions a term, and not for the thing that the term names.
    any_mention: bool = False
    lists: tuple[ListName, ...] = ()
    # How many days ahead a list looks for what is due, where the words say.
    days_ahead: int | None = None
    # The stems that say what a task for the model is about.
    topic: frozenset[str] = frozenset()
    # What such a task waits for, as a statement: "a delivery is late". Empty unless that is all of its topic.
    condition: str = ""
    # The words that say what to read, without the destinations. Empty if they contain a negation or exception.
    scope_words: str = ""
    # The task asks for urgent messages, whether rules or the model find them.
    urgent: bool = False
    # What a reminder says.
    text: str = ""
    # A task that waits for silence wants an answer from each of its people, and not from any one.
    from_each: bool = False
    # What a task for the model watches for while no model can judge it.
    fallback_terms: tuple[Term, ...] = ()


class _Parts:
    """A task's words, by the part that they play."""

    def __init__(self, text: str) -> None:
        self.text, self.runs = text, parts_of(text)
        self.names = {run.name for run in self.runs}

    def of(self, *names: str) -> list[str]:
        return [self.text[run.start : run.end] for run in self.runs if run.name in names]


# Words that turn out to be no reminder are not tagged again.
_parts = lru_cache(maxsize=1)(_Parts)


@lru_cache(maxsize=256)
def read_plan(title: str, for_meetings: bool | None = None, may_wait: bool = True) -> Plan:
    """Where the schedule is settled, the flags say whether the task runs before meetings, and waits for an answer."""
    # In a task that is all capitals, they mark no names.
    phrases = Phrases(title.lower() if title.isupper() else title)
    if may_wait and not for_meetings and (silence := _as_silence(copy(phrases))):
        return silence
    conditional = is_conditional(phrases)
    meetings, unread = None, ""
    if for_meetings is not False:
        meetings, unread = take_meeting_schedule(phrases, anywhere=not (conditional or own_timing(phrases)))
    # A task that runs before meetings has no other schedule, but the text of a reminder may name any time.
    schedule, once = (meetings, "") if meetings else take_timing(phrases, conditional)
    plan = Plan(kind="open", schedule=schedule, once=once, unread=unread or unread_timing(phrases), writes=WriteWords())
    if (meetings or not conditional) and (reminder := _as_reminder(phrases, plan)):
        return reminder
    plan = replace(plan, writes=take_writes(phrases), unread=plan.unread or (own_timing(phrases) if meetings else ""))
    if meetings or for_meetings:
        take_meeting_references(phrases)
    says = any(each.action in ("slack.post", "mail.send", None) for each in plan.writes.asked)
    if says and (only := re.fullmatch(rf"\W*{QUOTE}\W*", phrases.rest)):
        return replace(plan, kind="reminder", text=phrases.quotes[int(only[1])])
    return _by_parts(phrases, plan)


def _by_parts(phrases: Phrases, plan: Plan) -> Plan:
    # The verb has been cut out, and "forward receipts" looks for that word where "send receipts" doesn't.
    parts = _parts(re.sub(rf"^[ {GAP}]+", "Forward ", phrases.rest) if plan.writes.forwards else phrases.rest)
    plan = replace(plan, urgent=bool(parts.of("urgent", "soon")))
    # With a negation or exception, filters could be misread, so the model gets the task unfiltered.
    if "except" not in parts.names:
        places = tuple(re.findall(CHANNEL, " ".join(parts.of("source")).lower()))
        # These words can let a private chat be shared, so that doesn't rest on the model alone.
        scope_words = "" if negated_words(phrases.rest) else phrases.as_typed(phrases.rest)
        plan = replace(plan, scope_words=scope_words, places=places)
    senders = _named_senders(copy(phrases), parts, plan.writes)
    ruled = _by_rule(phrases, parts, plan)
    if ruled and not _watches_for_event(ruled, phrases.rest):
        # In "when anyone mentions working from home", the rule has accounted for "home".
        return replace(ruled, senders=ruled.people or (senders if plan.writes.forwards else ()))
    topic = frozenset(key_words(phrases.as_typed(" ".join(parts.of(*parts.names.difference(_OFF_TOPIC))))))
    found = re.search(_CONDITION, phrases.rest, re.IGNORECASE)
    condition = phrases.as_typed(found[1]) if found else ""
    return replace(
        plan,
        senders=senders,
        types=_named_types(phrases.rest) if plan.scope_words else (),
        topic=topic,
        condition=condition if topic <= key_words(condition) else "",
        fallback_terms=ruled.terms if ruled else (),
    )


def _watches_for_event(plan: Plan, words: str) -> bool:
    """ "Alert me about any data leak" names a kind of event, which a message may tell of in any words."""
    is_plain = plan.kind == "watch" and not (plan.people or plan.writes.asked)
    if not (is_plain and plan.terms) or any(term.exact for term in plan.terms):
        return False
    is_any = re.search(rf"(?i)\b(?:about|for) (?:any|an?) {re.escape(plan.terms[0].words)}", words)
    return bool(is_any and not plan.any_mention) or any(is_description(term.words) for term in plan.terms)


def _as_silence(phrases: Phrases) -> Plan | None:
    """A wait ends once, so a task with a rhythm is not one."""
    if phrases.find(RECURS) or not (awaited := take_silence(phrases)):
        return None
    return Plan(
        kind="silence",
        schedule=Schedule(),
        once=awaited.until or take_timing(phrases, conditional=False)[1],
        unread="",
        writes=take_writes(phrases),
        people=awaited.people,
        from_each=awaited.from_each,
        terms=(Term(awaited.about),) if awaited.about else (),
    )


def _as_reminder(phrases: Phrases, plan: Plan) -> Plan | None:
    """ "Remind me what I owe" and "remind me of my to-dos" are lists."""
    found = phrases.find(rf"^(.*?){REMIND}(.*?) (to|that|about|of) (.+)") or phrases.find(rf"^(.*?){REMIND}()()(.*)")
    # After another order, as in "check my mail and remind me to answer", it is part of that task.
    if not found or re.search(r"\w (?:and|then) $", found[1]):
        return None
    before, between, link, text = found.groups()
    is_plain = not words_of(text) or (link.lower() in ("to", "that") and not words_of(between))
    names = _parts(phrases.rest).names - {"frame"}
    # At a set time, a bare subject is what to say and not what to watch for.
    if not (is_plain or "note" in names or (names == {"term"} and _has_time(plan))):
        return None
    # Whatever else stands before its text can only be about when.
    unread = phrases.as_typed(re.sub(r"(?i)\b(?:please|(?:can|could) you|hey|and)\b|[,:]", " ", f"{before} {between}"))
    return replace(plan, kind="reminder", text=phrases.as_typed(text).strip(" ,.:"), unread=unread or plan.unread)


def _has_time(plan: Plan) -> bool:
    return bool(plan.schedule.timed or plan.once or plan.unread)


def _named_types(words: str) -> tuple[str, ...]:
    """For the model's tasks: "my email" names where to look, and "asks me to email them" doesn't."""
    lead = r"(?:\b(?:my|an?|any|new|in|on|all|each|every|check|which|the)|^|¦) ?"
    return tuple(
        name for name, typed in _TYPES.items() if re.search(rf"{lead}\b(?:{typed})\b(?! address)", words, re.I)
    )


def _by_rule(phrases: Phrases, parts: _Parts, plan: Plan) -> Plan | None:
    if plan.writes.qualified or not _is_accounted_for(parts):
        return None
    terms = [Term(phrases.as_typed(each), exact=bool(re.fullmatch(QUOTE, each))) for each in _bare(parts.of("term"))]
    lists = [name for name in _LISTS if name in parts.names] + ["owed", "waiting"] * ("open" in parts.names)
    sources = re.sub(CHANNEL, "", " ".join(parts.of("source")))
    plan = replace(
        plan,
        types=tuple(name for name, typed in _TYPES.items() if re.search(rf"(?i)\b(?:{typed})\b", sources)),
        people=tuple(_bare(parts.of("who"))),
        terms=(*terms, *[Term(MYSELF)] * ("me" in parts.names)),
        any_mention="mention" in parts.names,
        lists=tuple(dict.fromkeys(lists)),
    )
    if lists:
        days = words_of(" ".join(parts.of("frame")).replace("'s", ""))
        return replace(plan, kind="list", days_ahead=1 if "tomorrow" in days else 0 if "today" in days else None)
    if "urgent" in parts.names:
        return replace(plan, kind="urgent")
    if "summary" in parts.names or (plan.schedule.timed and "news" in parts.names and not plan.terms):
        return replace(plan, kind="summary")
    # A watch is silent until a message matches, so a reminder that was read as one would never come.
    if _has_time(plan) and phrases.find(REMIND) and not is_conditional(phrases):
        return None
    return replace(plan, kind="watch") if plan.terms or plan.people or plan.places or plan.types else None


def _is_accounted_for(parts: _Parts) -> bool:
    """Whether a rule can apply every part, and each has the form that such a part must have."""
    sizes = (sum(word not in STOP_WORDS for word in words_of(each)) for each in parts.of("term"))
    return (
        not parts.of("judged", "except", "note")
        and all(run.chance >= SURE for run in parts.runs)
        # "Can't wait" is the only kind of negation that a rule applies.
        and not negated_words(" ".join(parts.of(*parts.names - {"urgent"})))
        and not (parts.of("urgent") and parts.of("open", *_LISTS))
        and ("mention" not in parts.names or bool(parts.of("term", "me")))
        and all(0 < size <= MAX_TERM_WORDS for size in sizes)
        and all(map(_SENDER.fullmatch, parts.of("who")))
        and all(map(_SOURCE.match, parts.of("source")))
    )


def _bare(names: Iterable[str]) -> list[str]:
    return [DETERMINER.sub("", name) for name in names]


def _named_senders(phrases: Phrases, parts: _Parts, writes: WriteWords) -> tuple[str, ...]:
    """A grant is bound to these, so grammar adds to the model's. A name too many only turns a write into a card."""
    # "That are not paid" excepts no sender, and a title's full stop ends no sentence.
    phrases.rest = re.sub(r"(?i)\b(?:is|are)(?: not|n't) (?!from|sent|by)|\b(?:Dr|Mrs?|Ms|Prof)\. ", "", phrases.rest)
    for cue in parts.of("except"):
        phrases.take(rf"(?<!\w){re.escape(cue)}(?!\w).*?(?=[,;{GAP}]|\. |$)")
    names = [name for name in _bare(filter(_SENDER.fullmatch, parts.of("who"))) if name in phrases.rest]
    each_message = writes.forwards or any(each.destination == SENDER for each in writes.asked)
    things = r"\w" if each_message else r"(?:e-?mails?|mails?|messages?)\b"
    # "From Slack" and "from last week" name no sender.
    accounted_for = set(words_of(" ".join([*names, *parts.of("frame", "source")])))
    for pattern in (
        rf"\b(?:from|by) ({_WHO}(?:(?:,? or|,? and|,) {_WHO})*)",
        rf"(?<=[\w{GAP}] )({_NAME})'s? (?={things})",
        rf"\b(?:that|which|whatever|anything|everything) ({_WHO}) (?:has )?(?:sends?|sent|writes?|e-?mails)\b",
        *[rf"^\W*to ({_WHO})"] * each_message,
        rf"\b(?:from|sent by) (?:(?:my|the|our) )?({QUOTE}|[^\W\d][\w-]+)",
    ):
        found = (name for each in phrases.take_all(pattern) for name in re.split(r",? (?:or|and) |, ", each[1]))
        names += (name for name in map(phrases.as_typed, found) if not set(words_of(name)) <= accounted_for)
    return tuple(name for name in dict.fromkeys(names) if not re.fullmatch(rf"(?i){SPAN}|{DAY}|{PART}", name))
