"""Gathers each open item and what was said about it since, for the `unanswered` signal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from subconscious.core.domain.concept import Concept, ReceiptRole
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import ME
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import Cited, cite, stakes_in
from subconscious.core.rumination.lines import Line, digest, is_copy
from subconscious.core.rumination.recent import NEWS_WINDOW, Recent

# A source that was last read longer ago than this has stopped syncing.
STALE = timedelta(days=1)
# The writer is assumed to remember anything said more recently than this.
FRESH_IN_MIND = timedelta(days=4)
OPENING_CHARACTERS = 600
# Mail to more people than this waits for none of them in particular.
CROWD = 5


@dataclass(frozen=True)
class OpenItem:
    concept: Concept
    line: Line
    # The times that it was asked again, oldest first.
    chases: list[Line]
    accepted: Line | None
    moved: Line | None
    # The owner's latest update, other than accepting the task.
    progress: Line | None
    # The item's source has been read up to this time.
    synced_until: datetime
    # Whether messages may be missing, because the source has stopped syncing or some are still unread.
    incomplete: bool

    @property
    def anchors(self) -> frozenset[str]:
        return item_anchors(self.line)

    @property
    def cited(self) -> list[Cited]:
        signs = cite("sign", [self.line, self.moved, *self.chases])
        return [*signs, *cite("mention", [self.accepted, self.progress])]

    @property
    def stakes(self) -> str:
        if self.line.message.metadata.get("important"):
            return "it was flagged as important"
        return stakes_in(*(line.message.text[:OPENING_CHARACTERS] for line in (self.line, *self.chases)))

    @property
    def doubt(self) -> str:
        if self.incomplete:
            return "its source has not been read up to now"
        return "there is a sign of progress" if self.progress else ""


def item_anchors(line: Line) -> frozenset[str]:
    """Return anchors that give one message one thread, whichever signal finds it."""
    return frozenset({digest("loop", line.mark), digest("loop", line.message.remote_id)})


def open_items(recent: Recent) -> Iterator[OpenItem]:
    """Yield the items that the user owes or is waiting for and that have recent activity or a recent due date."""
    unread = [lines[0].when for lines in recent.lines_by_message.values() if not recent.is_indexed(lines[0])]
    for concept in recent.concepts("action_item"):
        due = concept.due_moment(recent.zone)
        if ME not in (concept.owner, concept.counterpart) or concept.is_unsure:
            continue
        lately = recent.now - max(concept.touched, due or concept.touched) <= NEWS_WINDOW
        if not lately or (line := recent.line(concept.message_id, concept.quote)) is None:
            continue
        if recent.is_unsolicited(line):
            continue
        said = [(each.role, found) for each in concept.receipts if (found := recent.line(each.message_id, each.quote))]
        repeats = [found for role, found in said if role == "repeated" and not recent.is_unsolicited(found)]
        # An invitation's update repeats its description, whatever was changed.
        repeats = [each for each in repeats if not (recent.is_invitation(each) and is_copy(each.text, line.text))]
        chases = [each for each in repeats if _is_chase(each, line, concept)]
        if not chases and recent.is_from_stranger(line):
            # Even a colleague's first mail makes no insight by waiting.
            continue
        latest = dict(said)
        # Accepting one's own promise means that work is under way, which counts as progress for a while.
        acceptance = latest.get("accepted") if concept.metadata.get("label") == "promise" else None
        under_way = acceptance and acceptance.author == concept.owner and recent.now - acceptance.when < FRESH_IN_MIND
        synced_until = recent.synced_until(line.message)
        failing = recent.sources[line.message.source_id].live and recent.now - synced_until > STALE
        yield OpenItem(
            concept=concept,
            line=line,
            chases=chases,
            accepted=latest.get("accepted"),
            moved=latest.get("moved"),
            progress=_progress(recent, concept, line, said) or (acceptance if under_way else None),
            synced_until=synced_until,
            incomplete=failing or any(when > line.when for when in unread),
        )


def _is_chase(line: Line, request: Line, concept: Concept) -> bool:
    """Whether a line chases a request. Another person's copy, a same-day repeat and a new promise don't count."""
    if line.author == concept.owner or is_to_crowd(line):
        return False
    if line.message.writer not in (line.author, request.message.writer):
        # Whoever forwards someone's request passes it on, unless their own note chases it.
        return bool(line.message.marked("chase")) and line.day > request.day
    if line.author != request.author:
        # Elsewhere, someone else may only be asking for a like thing.
        is_linked = line.message.conversation == request.message.conversation or line.message.marked("chase")
        return bool(is_linked) and not is_copy(line.text, request.text)
    return line.day > request.day


def is_to_crowd(line: Line) -> bool:
    """A reminder to everyone doesn't mean that the user is late."""
    return line.message.audience == "broadcast" or len(line.message.recipients) > CROWD


def _progress(recent: Recent, concept: Concept, line: Line, said: list[tuple[ReceiptRole, Line]]) -> Line | None:
    """Find the owner's latest line since the last receipt, in the item's conversation or on its topic elsewhere."""
    receipts = [each for role, each in said if role != "progress"]
    counted = {each.message.id for each in (line, *receipts)}
    since = max(each.when for each in (line, *receipts))
    message = line.message
    topic = line.topic - themes.topic_words(f"{concept.owner} {concept.counterpart}")

    def is_news(each: Line) -> bool:
        return each.message.id not in counted and not is_copy(each.text, line.text)

    def is_theirs_or_settled(each: Line) -> bool:
        return (each.author == concept.owner or each.says("settled")) and is_news(each)

    def is_between_them(each: Line) -> bool:
        return each.author == concept.owner and is_addressed_to(each, concept.counterpart) and is_news(each)

    anywhere = recent.latest_about(topic, since, 2, is_theirs_or_settled)
    # In a message between the two parties, on any channel, one shared word is enough.
    direct = recent.latest_about(topic, anywhere.when if anywhere else since, 1, is_between_them)
    # The reader's own finding comes first, so that its sentence is the one quoted.
    words = [each for role, each in said if role == "progress" and each.author == concept.owner and each.when >= since]
    words += [each for each in (anywhere, direct) if each]
    if not message.traits.document:
        # Chats change topic, so there the line must follow soon or share a word with the item.
        words += [
            each
            for each in recent.conversation(message.conversation)
            if each.author == concept.owner
            and each.when >= since
            and each.message.id not in counted
            and (message.traits.mail or each.topic & topic or _answers(each, since, concept))
        ]
    return max(words, key=lambda each: each.when, default=None)


def is_addressed_to(line: Line, name: str | None) -> bool:
    if name == ME:
        return line.message.to_me
    first = name_words(name or "")[:1]
    return any(first and name_words(party.label)[:1] == first for party in line.message.recipients)


def _answers(line: Line, since: datetime, concept: Concept) -> bool:
    asked = concept.metadata.get("label") == "request" and concept.due is None
    return line.says("settled") or (asked and line.when - since <= STALE)
