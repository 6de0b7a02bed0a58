"""Parses a task's text into the `Plan` that `proposal` and `tick` use.

A rule handles the task only if it accounts for every word; other tasks go to the model.
"""

import re
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from subconscious.core.domain.schedule import Schedule
from subconscious.core.domain.source_types import SOURCE_TYPES
from subconscious.core.tasks.parse.meeting_words import take_meeting_references, take_meeting_schedule
from subconscious.core.tasks.parse.phrases import ADDRESS, CHANNEL, CLAUSE_END, GAP, QUOTE, Phrases
from subconscious.core.tasks.parse.silence_words import take_silence
from subconscious.core.tasks.parse.timing import RECURS, REMIND, is_conditional, own_timing, take_timing, unread_timing
from subconscious.core.tasks.parse.wording import is_description
from subconscious.core.tasks.parse.write_words import SENDER, WriteWords, take_writes
from subconscious.core.text.words import STOP_WORDS, key_words, words_of

Kind = Literal["watch", "urgent", "list", "summary", "reminder", "silence", "open"]
ListName = Literal["owed", "waiting", "due", "overdue", "decision", "concern"]

MAX_TERM_WORDS = 4
# The term of "when anyone mentions me".
MYSELF = "me"

_TYPES = {name: traits.called for name, traits in SOURCE_TYPES.items() if traits.called}
_NAME = (
    r"(?-i:(?!(?:I|Slack|Notion|WhatsApp|Whatsapp|Gmail|Anyone|Someone|What|Who"
    r"|\w+day)\b)[A-ZÀ-ÖØ-Þ][\w-]+(?: [A-ZÀ-ÖØ-Þ][\w-]+)?)"
)
_WHO = rf"(?:{ADDRESS}|@?[\w-]+(?:\.[\w-]+)+|{_NAME})"
_WHOS = rf"{_WHO}(?:(?:,? or|,? and|,) {_WHO})*"
_LISTS: dict[ListName, str] = {
    "waiting": r"\b(?:waiting (?:for|on)|awaiting|owes? me|owed to me|(?:I am|I'm|am I) owed|promised me)\b",
    "owed": r"\b(?:I (?:still )?owe|I(?:'ve| have)? (?:promised|committed to)|I (?:still )?(?:have|need) to do"
    r"|to-?dos?|to-do list|my (?:open )?(?:tasks|commitments|promises)|action items?|on my plate)\b",
    "overdue": r"\b(?:overdue|past due)\b",
    "due": r"\b(?:due|deadlines?)\b",
    "decision": r"\b(?:decisions?|decided)\b",
    "concern": r"\b(?:concerns|worries)\b",
}
_URGENT = (
    r"\b(?:urgent(?:ly)?|important|time[- ](?:sensitive|critical)|critical|pressing|high[- ]priority|asap"
    r"|can't wait|needs? (?:my )?(?:immediate |urgent )?attention)\b"
)
_AT_ONCE = r"(?:^|(?<=\bme )|(?<=\bknow ))(?:immediately|right away|straight away|at once|asap)\b"
_SUMMARY = (
    r"\b(?:(?:morning|evening) )?(?:summar(?:y|ies|i[sz]e)|sum up|digest|recap|overview|round-?up|rundown"
    r"|brief(?:ing)?|catch me up|tl;?dr"
    r"|what(?:'s| is| has| was)? (?:new|changed|happened|happening|going on)|what (?:did )?I miss(?:ed)?)\b"
)
_ABOUT = (
    r"\b(?:(?:about (?:any|every)thing )?(?:mention(?:s|ed|ing)?(?: of)?|regarding|related to|relating to|to do with)"
    r"|about|concerning|re:"
    r"|contain(?:s|ing)?|refers? to|brings? up|discuss(?:es|ing)?|says?(?= ⟦)|(?:uses? |with )?the "
    r"(?:words?|phrase|term))"
)
_TYPE_WORDS = "|".join(_TYPES.values())
_APPEARS = r"(?:(?:is|are|gets?) (?:mentioned|discussed|brought up)|comes? (?:up|in)|arrives?|appears?|shows? up)"
_TOPIC_END = (
    rf"(?:{CLAUSE_END}|(?=,? (?:and |then |please )*(?:tell|let|notify|alert|ping|warn|send|give|show"
    r"|summari[sz]e|list)\b"
    rf"|,? (?:and |then )*{GAP}|, ?$| (?:in|on|by|via) (?:my |an? |the |any )?(?:{_TYPE_WORDS}|#)| from {_WHO}"
    rf"| (?:{_APPEARS}|again|anywhere)\b))"
)
_IN_CHANNEL = rf"\b(?:in|on|from|watch|check|monitor) ({CHANNEL})(?![\w-]|,? (?:or |and )?#)"
_CONDITION = (
    r"\b(?:if|when|whenever|whether|(?:every|each|any) time|as soon as) (.+?)"
    rf"(?:{CLAUSE_END}|(?=,? (?:and |then |please )*(?:tell|let|notify|alert|ping|warn) me\b))"
)
_EXCEPTION = (
    r"\b(?:not|no|except|unless|without|other than|apart from|besides|ignor\w+|exclud\w+|skip\w*|omit\w*"
    r"|never|minus|(?:leav|keep)\w* (?!an eye)(?:\S+ ){0,3}out)\b|n't\b"
)
_DETERMINER = r"(?:(?:the|an?|any|all|my|our|new|every|each|words?|phrase|term) )*"
# In a topic, these make it a statement to be judged rather than words to be found.
_JUDGED = re.compile(
    r"\b(?:that|which|who|whether|how|why|what|when|if|is|are|was|be|being|has|have|will|not|no|except|unless|but"
    r"|without|they|their|it|I|we|any(?:thing|one)|some(?:thing|one)|like|over|under|than)\b"
    r"|\w{3}ing (?:a|an|the|my)\b|(?:mail|message|text)s? from\b",
    re.IGNORECASE,
)
# Words that don't affect what a task is about.
_FILLER = frozenset(
    """a about activity across alert alerts all also always am an and any anybody anyone anything are arrive arrives
    as appear appears ask asks at automatically be been but by came can change changed changes channel channels chat
    chats check come comes coming could current currently did do does each edit edited edits else ever every everybody
    everyone everything eye find flag for from get gets give go got has have heads highlight i i'd i'm if immediately
    in incoming inform into is it item items just keep know last latest let like list look made make me message
    messages monitor my new news notification notify of on once one only open other others our out outstanding over
    page pages past pending people ping please posted posts quick read receive received recent remind report review
    say says scan see said send sends sent short show so somebody someone something soon still stuff talk talks tell
    that that's the them then there there's these thing things this those through time to today today's track unread
    up upcoming update updated updates us want warn was watch we week week's were what what's whatever when whenever
    which who will with would write writes yesterday yesterday's you day day's tomorrow or whether""".split()  # noqa: SIM905
)
_LIST_FILLER = frozenset({"task", "tasks", "requests", "next"})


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
    # With a negation or exception, filters could be misread, so the model gets the task unfiltered.
    unsure = phrases.find(_EXCEPTION)
    urgent = bool(phrases.take(_AT_ONCE) or phrases.find(rf"{_URGENT}|\bas soon as\b"))
    words = phrases.rest
    plan = replace(plan, scope_words="" if unsure else phrases.as_typed(words), urgent=urgent)
    senders = _named_senders(copy(phrases), plan.writes)
    ruled = None if unsure or plan.writes.qualified else _by_rule(phrases, plan)
    if ruled and not _watches_for_event(ruled, words):
        # In "when anyone mentions working from home", the rule has accounted for "home".
        return replace(ruled, senders=ruled.people or (senders if plan.writes.forwards else ()))
    topic_text = re.sub(rf"\b(?:{_TYPE_WORDS})\b", " ", phrases.as_typed(words), flags=re.IGNORECASE)
    topic = frozenset(key_words(" ".join(set(words_of(topic_text)) - _FILLER)))
    found = re.search(_CONDITION, words, re.IGNORECASE)
    condition = phrases.as_typed(found[1]) if found else ""
    return replace(
        plan,
        senders=senders,
        types=() if unsure else _named_types(words),
        places=() if unsure else tuple(place.lower() for place in re.findall(_IN_CHANNEL, words, re.IGNORECASE)),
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
    says = link.lower() in ("to", "that")
    if _is_list(between) or (not says and words_of(text) and (_is_scope(text) or _is_list(text))):
        return None
    # Whatever else stands before its text can only be about when.
    unread = phrases.as_typed(re.sub(r"(?i)\b(?:please|(?:can|could) you|hey|and)\b|[,:]", " ", f"{before} {between}"))
    return replace(plan, kind="reminder", text=phrases.as_typed(text).strip(" ,.:"), unread=unread or plan.unread)


def _is_list(words: str) -> bool:
    return bool(re.search("|".join([r"\b(?:what|who|which)\b", *_LISTS.values()]), words, re.IGNORECASE))


def _named_types(words: str) -> tuple[str, ...]:
    """For the model's tasks: "my email" names where to look, and "asks me to email them" doesn't."""
    lead = r"(?:\b(?:my|an?|any|new|in|on|all|each|every|check|which|the)|^|¦) ?"
    return tuple(
        name for name, typed in _TYPES.items() if re.search(rf"{lead}\b(?:{typed})\b(?! address)", words, re.I)
    )


def _by_rule(phrases: Phrases, plan: Plan) -> Plan | None:
    any_mention = bool(phrases.find(r"\b(?:mention\w*|contain\w*|says?|the (?:words?|phrase|term))\b"))
    roles = _take_roles(phrases, plan.writes.forwards)
    terms = _take_terms(phrases, plan.writes.forwards)
    if terms is None:
        return None
    people = (*_take_people(phrases), *roles)
    lists = [name for name, cue in _LISTS.items() if phrases.take_all(cue)]
    if phrases.take(r"\b(?:open (?:items|loops)|loose ends)\b"):
        lists += ["owed", "waiting"]
    urgent, summary = phrases.take_all(_URGENT), phrases.take_all(_SUMMARY)
    places = tuple(found[0].lower() for found in phrases.take_all(CHANNEL))
    types = tuple(name for name, typed in _TYPES.items() if phrases.take_all(rf"\b(?:{typed})\b"))
    left = set(words_of(phrases.rest)) - (_LIST_FILLER if lists else set())
    if left - _FILLER or (urgent and lists):
        return None
    kind: Kind
    if lists:
        kind = "list"
    elif urgent:
        kind = "urgent"
    elif summary or (plan.schedule.timed and left & {"update", "updates", "report"} and not terms):
        kind = "summary"
    elif (terms or people or places or types) and not left & ({"who"} if terms else {"ask", "asks", "who"}):
        kind = "watch"
    else:
        return None
    ahead = 1 if "tomorrow" in left else 0 if left & {"today", "today's"} else None
    return replace(
        plan,
        kind=kind,
        types=types,
        places=places,
        people=people,
        terms=terms,
        any_mention=any_mention,
        lists=tuple(dict.fromkeys(lists)),
        days_ahead=ahead if kind == "list" else None,
    )


def _take_roles(phrases: Phrases, forwards: bool) -> tuple[str, ...]:
    """Take senders that aren't capitalised names, as in "emails from my boss or the bank"."""
    sent = r"[\w-]+" if forwards else r"e-?mails?|mails?|messages?|texts?|anything|something|hear"
    role = rf"(?:(?:my|the|our) [\w-]+(?: [\w-]+)??|{_WHO}|[\w-]+)"
    end = rf"(?:{_TOPIC_END}|(?= (?:{_ABOUT}|that|with)\b))"
    found = phrases.find(rf"\b(?:{sent}) (from ({role}(?:(?:,? or|,? and|,) (?:from )?{role})*?)){end}")
    if not found:
        return ()
    names = [
        re.sub(r"(?i)^(?:from )?(?:(?:my|the|our) )?", "", each) for each in re.split(r",? (?:or|and) |, ", found[2])
    ]
    if not all(map(_is_sender, names)):
        return ()
    phrases.cut(*found.span(1))
    return tuple(names)


def _is_sender(name: str) -> bool:
    """ "From Slack" and "from last week" name no sender."""
    return not (_is_scope(name) or re.search(r"(?i)(?:day|week|weekend|month|year|hour|night|morning)s?$", name))


def _named_senders(phrases: Phrases, writes: WriteWords) -> tuple[str, ...]:
    """Find the senders in words that no rule accounts for. A name too many only turns a write into a card."""
    # "That are not paid" excepts no sender, and a title's full stop ends no sentence.
    phrases.rest = re.sub(r"(?i)\b(?:is|are)(?: not|n't) (?!from|sent|by)|\b(?:Dr|Mrs?|Ms|Prof)\. ", "", phrases.rest)
    phrases.take_all(rf"(?:{_EXCEPTION}).*?(?=[,;{GAP}]|\. |$)")
    names = [*_take_roles(phrases, writes.forwards), *_take_people(phrases)]
    each_message = writes.forwards or any(each.destination == SENDER for each in writes.asked)
    things = r"\w" if each_message else r"(?:e-?mails?|mails?|messages?)\b"
    for pattern in (
        rf"(?<=[\w{GAP}] )({_NAME})'s? (?={things})",
        rf"\b(?:that|which|whatever|anything|everything) ({_WHO}) (?:has )?(?:sends?|sent|writes?|e-?mails)\b",
        *[rf"^\W*to ({_WHO})"] * each_message,
        rf"\b(?:from|sent by) (?:(?:my|the|our) )?({QUOTE}|[^\W\d][\w-]+)",
    ):
        names += filter(_is_sender, (phrases.as_typed(found[1]) for found in phrases.take_all(pattern)))
    return tuple(dict.fromkeys(names))


def _take_people(phrases: Phrases) -> tuple[str, ...]:
    does = r"(?:writes?|e-?mails?|mails?|messages?|texts?|posts?|repl(?:y|ies)|responds?|gets? back)"
    names = []
    for pattern in (
        rf"\b(?:from|by) ({_WHOS})",
        rf"\b(?:when|whenever|if|time) ({_WHOS})(?: {does}\b|(?= (?:{GAP}|sends?|says?|talks?|asks?)))",
        rf"\bwhat ({_WHOS}) (?:said|says|wrote|sent|posted)\b",
        rf"(?:(?<=\bowe )|(?<=\bpromised )|(?<=waiting for )|(?<=waiting on ))({_WHOS})",
        rf"(?<=\w )({_WHOS})(?= (?:still )?(?:owes?|promised) me)",
    ):
        for found in phrases.take_all(pattern):
            names += re.split(r",? (?:or|and) |, ", found[1])
    return tuple(names)


def _take_terms(phrases: Phrases, forwards: bool) -> tuple[Term, ...] | None:
    """Take the search terms, or return None if the topic needs the model's judgement."""
    if phrases.take(
        r"\b(?:(?:mentions?|tags?) (?:of )?(?:me|my name)|(?:I'm|I am|I get|my name is) (?:mentioned|tagged))\b"
    ):
        return (Term(MYSELF),)
    # A thing named alone is looked for by name only if it is one word, or is plainly a name.
    thing = rf"(?:{QUOTE}|(?:the|our) [\w-]+(?: [\w-]+)??|{_NAME}|[\w-]+)"
    things = rf"(?P<topic>{_DETERMINER}{thing}(?:(?:,? or|,? and|,) {_DETERMINER}{thing})*?)"
    for pattern in (
        rf"{_ABOUT} (?!{GAP})(?P<topic>.+?){_TOPIC_END}",
        rf"\b(?:when|whenever|if) {things} {_APPEARS}\b",
        rf"\b(?:watch(?: out)? for|look(?: out)? for|eye (?:out for|on)|check for|track|monitor) {things}{_TOPIC_END}",
        *[rf"^\W*{things}{_TOPIC_END}"] * forwards,
    ):
        for found in re.finditer(pattern, phrases.rest, re.IGNORECASE):
            # "About urgent mail" and "when a mail arrives" name no topic.
            if found[0].lower().startswith("mention") or not _is_scope(found["topic"]):
                phrases.cut(*found.span())
                return _terms(phrases, found["topic"])
    return tuple(Term(phrases.quotes[int(found[1])], exact=True) for found in phrases.take_all(QUOTE))


def _is_scope(topic: str) -> bool:
    rest = re.sub("|".join([*_LISTS.values(), _URGENT, CHANNEL, rf"\b(?:{_TYPE_WORDS})\b"]), " ", topic, flags=re.I)
    return set(words_of(rest)) <= _FILLER


def _terms(phrases: Phrases, topic: str) -> tuple[Term, ...] | None:
    if _JUDGED.search(topic):
        return None
    terms = []
    for part in re.split(r",? (?:or|and) |, ?", topic):
        part = re.sub(rf"^{_DETERMINER}", "", part.strip(" ,"), flags=re.IGNORECASE)
        keywords = [word for word in words_of(part) if word not in STOP_WORDS]
        if not 0 < len(keywords) <= MAX_TERM_WORDS:
            return None
        terms.append(Term(phrases.as_typed(part), exact=bool(re.fullmatch(QUOTE, part))))
    return tuple(terms)
