"""Finds unanswered or chased requests, and chased messages in which the reader saw none. `cycle.py` calls it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.insight import Thread
from subconscious.core.domain.message import ME
from subconscious.core.domain.thread_lifecycle import FADE_AFTER
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import FAIR, FIRM, WEAK, Candidate, Grounds, because, cite, stakes_in
from subconscious.core.rumination.lines import Line
from subconscious.core.rumination.open_items import (
    OPENING_CHARACTERS,
    OpenItem,
    is_addressed_to,
    is_to_crowd,
    item_anchors,
)
from subconscious.core.rumination.patterns.rhythm import working_days
from subconscious.core.rumination.recent import NEWS_WINDOW, Recent
from subconscious.core.text.quoting import day_name, plain_name, quoted
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import counted

# In working days.
WAITING, LONG_WAITING = 2, 4


def unanswered_candidates(items: Sequence[OpenItem]) -> Iterator[Candidate]:
    for item in items:
        concept = item.concept
        if item.line.message.automated or is_to_crowd(item.line):
            # It sends its own reminders, and those to everyone are no chase.
            continue
        asked = concept.metadata.get("label") == "request" and not item.line.message.traits.notebook
        waited = working_days(item.line.day, item.synced_until.date())
        chased = item.chases and (asked or item.chases[-1].author != item.line.author)
        # Today already shows what is due or overdue. What was accepted, if only by a thumbs-up, has had its answer.
        accepted = any(each.role == "accepted" for each in concept.receipts)
        if chased or (asked and waited >= WAITING and not (concept.due or accepted)):
            yield _candidate(item, waited)


def _candidate(item: OpenItem, waited: int) -> Candidate:
    concept, line, chases = item.concept, item.line, item.chases
    mine = concept.owner == ME
    writer = "You" if line.author == ME else plain_name(line.author)
    verb = "asked" if concept.metadata.get("label") == "request" else "promised"
    text = f"{writer} {verb} on {day_name(line.day)}: {quoted(line.text, 120)} "
    if chases:
        text += f"It has been chased {counted(len(chases), 'time')}, last on {day_name(chases[-1].day)}."
        due = concept.due_moment(line.when.tzinfo or UTC)
        text += f" Its date is {day_name(due.astimezone(line.when.tzinfo))}." if due else ""
    else:
        text += "It is still open." if item.progress else f"No answer had come by {day_name(item.synced_until)}."
    answered = chases and any(each and each.when > chases[-1].when for each in (item.accepted, item.moved))
    pressing = line.message.marked("urgent")
    relaxed = line.message.marked("relaxed") and not chases
    return Candidate(
        signal="unanswered",
        anchors=item.anchors,
        title=f"{'Chased' if chases else 'Unanswered'}: {quoted(concept.body.removeprefix('Answer: '), 70)}",
        text=text,
        topic=line.topic,
        cited=item.cited,
        grounds=Grounds(
            strength=_strength(item, waited),
            pattern=f"open for {counted(waited, 'working day')}, {'yours' if mine else 'theirs'} to answer",
            stakes=item.stakes,
            urgency=because(chases, "it has been chased") or because(pressing, "it was called urgent"),
            independent=because(len({each.author for each in chases} - {line.author, ME}) > 0, "another person asks"),
            known=because(chases and not mine, "you are already chasing it") or because(answered, "you have answered"),
            doubt=item.doubt or because(relaxed, "it was said to be in no hurry"),
        ),
        concept_id=concept.id,
    )


def _strength(item: OpenItem, waited: int) -> int:
    message = item.line.message
    if item.chases:
        return FIRM
    # Anyone on a long list of recipients may have dealt with it.
    if len(message.recipients) > 2 or item.concept.metadata.get("forwarded"):
        return WEAK
    return FIRM if waited >= LONG_WAITING else FAIR


def chased_candidates(recent: Recent, items: Sequence[OpenItem]) -> Iterator[Candidate]:
    """Chases that the index has linked to a request are left to `unanswered_candidates`."""
    linked = {line.message.id for item in items for line in (*item.chases, item.moved) if line}
    owed = {(item.line.message.id, item.line.text): item.concept for item in items if item.concept.owner == ME}
    chases: dict[Line, dict[int, Line]] = {}
    for line in recent.between(recent.now - NEWS_WINDOW, recent.now):
        if not (line.says("chase") and _is_for_me(recent, line)) or line.message.id in linked or recent.is_ours(line):
            continue
        first = None if recent.is_unsolicited(line) else _first_unanswered(recent, line, owed)
        if first and not recent.is_unsolicited(first):
            chases.setdefault(first, {})[line.message.id] = line
    for first, later in chases.items():
        lines = list(later.values())
        if recent.now - lines[-1].when < FADE_AFTER and not recent.has_inactive_concept(first.message, "action_item"):
            yield _chased_candidate(first, lines, owed.get((first.message.id, first.text)))


def answer_to(recent: Recent, thread: Thread) -> Line | None:
    """Return the user's reply, which settles a thread about a message that has no item."""
    last = [each for each in thread.evidence if each.role == "sign"][-1]
    line = recent.line(last.message_id, last.quote)
    return line and next(_replies(recent, line), None)


def _is_for_me(recent: Recent, line: Line) -> bool:
    message = line.message
    return message.to_me and not (message.from_me or message.automated or is_to_crowd(line)) and recent.is_indexed(line)


def _replies(recent: Recent, line: Line) -> Iterator[Line]:
    """Yield what the user has since written in the line's conversation, or to its author anywhere."""
    return (
        each
        for each in recent.between(line.when, recent.now)
        if each.message.from_me
        and each.text != each.message.subject
        and (each.message.conversation == line.message.conversation or is_addressed_to(each, line.author))
    )


def _first_unanswered(recent: Recent, chase: Line, owed: Collection[tuple[int, str]]) -> Line | None:
    message = chase.message
    topic = themes.topic_words(message.text[:OPENING_CHARACTERS]) - themes.topic_words(chase.author)
    in_thread = recent.conversation(message.conversation)
    related = (
        recent.about(topic, chase.when - NEWS_WINDOW, wanted=lambda each: each.author == chase.author)
        if len(topic) > 1
        else []
    )
    # A reply in another thread that asks nothing only shares the chase's words.
    related = [each for each in related if _asks(each, owed) or not marks_reply(each.message.subject)]
    related += [each for each in in_thread if message.traits.mail or each.topic & topic]
    earlier = [
        each
        for each in related
        if each.author == chase.author and each.day < chase.day and _is_for_me(recent, each)
        if chase.when - each.when <= NEWS_WINDOW and not next(_replies(recent, each), None)
    ]
    # From the earliest such message, take what it asks, or else the line with the most topic words.
    return min(earlier, key=lambda each: (each.when, not _asks(each, owed), -len(each.topic)), default=None)


def _asks(line: Line, owed: Collection[tuple[int, str]]) -> bool:
    return (line.message.id, line.text) in owed or line.text.endswith("?")


def _chased_candidate(first: Line, chases: Sequence[Line], item: Concept | None) -> Candidate:
    return Candidate(
        signal="unanswered",
        anchors=item_anchors(first),
        title=f"Chased: {quoted(first.text, 70)}",
        text=(
            f"{plain_name(first.author)} wrote on {day_name(first.day)}: {quoted(first.text, 120)} "
            f"It has been chased {counted(len(chases), 'time')}, last on {day_name(chases[-1].day)}."
        ),
        topic=first.topic,
        cited=cite("sign", [first, *chases]),
        grounds=Grounds(
            strength=FIRM,
            pattern="written about again, with no answer from you in between",
            stakes=stakes_in(*(line.message.text[:OPENING_CHARACTERS] for line in (first, *chases))),
            urgency="it has been chased",
        ),
        concept_id=item.id if item else None,
    )
