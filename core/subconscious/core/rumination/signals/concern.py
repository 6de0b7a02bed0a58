"""Finds a concern that several people or channels have raised. `cycle.py` calls it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from subconscious.core.domain.message import ME
from subconscious.core.domain.thread_lifecycle import FADE_AFTER
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import FAIR, FIRM, WEAK, Candidate, Grounds, because, cite, stakes_in
from subconscious.core.rumination.lines import Line, digest, is_copy
from subconscious.core.rumination.recent import Recent
from subconscious.core.store.memory.strangers import is_above_board
from subconscious.core.text.quoting import day_name, plain_name, quoted
from subconscious.core.text.subjects import marks_reply, split_subject

SPAN = timedelta(days=14)
SEVERAL = 3
# In a message this short, the whole text counts for the worry's topic and its stakes.
SHORT_MESSAGE = 300
# One word is enough to group worries if this share of its uses are in worries.
MIN_WORRY_SHARE = 0.5
# A word found in more worries than this is just everyday vocabulary.
MAX_WORRIES_PER_WORD = 30
# Among more worries than this, some will share a word by chance.
FEW_WORRIES = 25
# A longer message is an essay or article, which has words of trouble whatever its subject.
LONG_MESSAGE = 900
MAX_QUOTED = 6
MAX_NAMED = 3


@dataclass(frozen=True, eq=False, slots=True)
class _Worry:
    line: Line
    topic: frozenset[str]
    # Whether the reader labelled the line a concern, which is stronger than its "trouble" mark.
    spotted: bool
    # An outsider raises nothing, but may bear out what others have raised.
    seconding: bool


def concern_candidates(recent: Recent) -> Iterator[Candidate]:
    by_word: dict[str, list[_Worry]] = defaultdict(list)
    everything = list(_worries(recent))
    busy = len(everything) > FEW_WORRIES
    for worry in everything:
        for word in worry.topic:
            by_word[word].append(worry)
    groups = [
        _group(recent, word, worries, busy)
        for word, worries in sorted(by_word.items())
        if 1 < len(worries) <= MAX_WORRIES_PER_WORD
    ]
    taken: set[_Worry] = set()
    for group in sorted(groups, key=lambda group: (-_count_voices(group), -len(group))):
        if _count_voices(group) > 1 and taken.isdisjoint(group) and recent.now - group[-1].line.when < FADE_AFTER:
            taken.update(group)
            yield _candidate(recent, group)


def _worries(recent: Recent) -> Iterator[_Worry]:
    """Yield at most one worry for each message, oldest first."""
    spotted = {(each.message_id, each.quote) for each in recent.concepts("concern")}
    for number, lines in recent.lines_by_message.items():
        message = lines[0].message
        if message.bulk or message.metadata.get("long_term"):
            continue
        if recent.now - lines[0].when > SPAN or not recent.is_indexed(lines[0]):
            continue
        concerns = [line for line in lines if (number, line.text) in spotted]
        troubles = [line for line in lines if line.says("trouble") and len(message.body) <= LONG_MESSAGE]
        line = next((line for line in reversed(troubles + concerns) if not recent.is_ours(line)), None)
        if line is None or _is_settled(line, lines, line in concerns):
            continue
        seconding = recent.is_unsolicited(line)
        if seconding and not (message.to_me and is_above_board(message)):
            continue
        if not recent.has_inactive_concept(message, "concern"):
            names = " ".join(party.name for party in (message.sender, *message.recipients))
            topic = themes.topic_words(_wording(line)) - themes.topic_words(names)
            yield _Worry(line, topic, line in concerns, seconding)


def _wording(line: Line) -> str:
    message = line.message
    return message.text if len(message.body) <= SHORT_MESSAGE else f"{message.subject} {line.text}"


def _is_settled(worry: Line, lines: Sequence[Line], spotted: bool) -> bool:
    """What was done before a concern is voiced doesn't answer it: "I moved the van. I don't think it's safe"."""
    if not worry.message.marked("settled"):
        return False
    return not spotted or any(each.says("settled") for each in lines[lines.index(worry) :])


def _count_voices(group: Sequence[_Worry]) -> int:
    """Count the distinct authors or the distinct channels, whichever is more. All outsiders add just one."""
    lines = [worry.line for worry in group if not worry.seconding]
    known = max(len({line.author for line in lines}), len({line.message.source_type for line in lines}))
    return known + (known > 0 and len(lines) < len(group))


def _shared(group: Sequence[_Worry]) -> frozenset[str]:
    counts = Counter(word for worry in group for word in worry.topic)
    return frozenset(word for word, count in counts.items() if count > 1 and 2 * count >= len(group))


def _group(recent: Recent, word: str, worries: Sequence[_Worry], busy: bool) -> list[_Worry]:
    """Keep the worries that also share a second word, or all of them if this word is rare outside worries."""
    originals: list[_Worry] = []
    for worry in worries:
        if not any(is_copy(worry.line.text, each.line.text) for each in originals):
            originals.append(worry)
    # People who say "boiler" mean one thing, unlike those who say "broken".
    distinctive = len(originals) >= MIN_WORRY_SHARE * recent.spread(word) and themes.naming(word) >= themes.THING
    enough = 2 if any(worry.spotted for worry in originals) else SEVERAL
    if busy or not (distinctive and _count_voices(originals) >= enough):
        seconds = Counter(other for worry in originals for other in sorted(worry.topic - {word}))
        second = max(seconds, key=lambda other: (seconds[other], -recent.spread(other)), default="")
        originals = [worry for worry in originals if second in worry.topic]
    if len(originals) < 2 or (busy and not any(worry.spotted for worry in originals)):
        return []
    # Worries from before the problem was fixed no longer count.
    worried = {worry.line.message.id for worry in worries}
    fixes = recent.about(
        _shared(originals),
        originals[0].line.when,
        wanted=lambda line: line.says("settled") and line.message.id not in worried,
    )
    return [worry for worry in originals if not fixes or worry.line.when > fixes[-1].when]


def _occasion(line: Line, lines: Sequence[Line]) -> object:
    """Identify a discussion: a day of a chat, or a mail thread, which some programs mark only by its subject."""
    if not line.message.traits.mail:
        return line.message.conversation, line.day
    subject = themes.shape_words(split_subject(line.message.subject)[0])
    replies = (split_subject(each.message.subject)[0] for each in lines if marks_reply(each.message.subject))
    return subject if subject in map(themes.shape_words, replies) else line.message.conversation


def _candidate(recent: Recent, group: Sequence[_Worry]) -> Candidate:
    topic, lines, voices = _shared(group), [worry.line for worry in group], _count_voices(group)
    clearest = max(group, key=lambda worry: (not worry.seconding, len(worry.line.topic & topic), worry.spotted)).line
    people = list(dict.fromkeys("you" if line.author == ME else plain_name(line.author) for line in lines))
    who = ", ".join(people[:MAX_NAMED]) + (f" and {len(people) - MAX_NAMED} more" if len(people) > MAX_NAMED else "")
    # One discussion is one occasion, however many join in.
    occasions = {_occasion(line, lines) for line in lines}
    answers = recent.about(topic, lines[-1].when, wanted=lambda line: line.author == ME and line not in lines)
    spotted = any(worry.spotted for worry in group)
    return Candidate(
        signal="concern",
        anchors=frozenset(digest("concern", line.mark) for line in lines),
        title=f"A recurring concern: {quoted(clearest.text, 70)}",
        text=(
            f"The same concern has come up {len(lines)} times since {day_name(lines[0].day)}, from {who}. "
            f"{'You' if clearest.author == ME else plain_name(clearest.author)} put it this way: "
            f"{quoted(clearest.text, 120)}"
        ),
        topic=topic,
        cited=[*cite("sign", [clearest, *lines[-MAX_QUOTED:]]), *cite("mention", answers[:1])],
        grounds=Grounds(
            strength=FIRM if voices >= SEVERAL else FAIR if spotted else WEAK,
            pattern=f"{voices} people or channels raise it",
            stakes=stakes_in(*map(_wording, lines)),
            independent=because(len(occasions) > 1, "on separate occasions"),
            known=because(answers or people == ["you"] or (voices < SEVERAL and "you" in people), "you know of it"),
            doubt=because(len(occasions) == 1, "it is a single discussion"),
        ),
    )
