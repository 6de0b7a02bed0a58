"""Checks, for `cycle.py`, whether new lines show that a thread is continuing or is settled."""

from dataclasses import dataclass

from subconscious.core.domain.insight import Thread
from subconscious.core.rumination import themes
from subconscious.core.rumination.lines import Line, is_copy
from subconscious.core.rumination.nearby_lines import is_remark
from subconscious.core.rumination.recent import Cursor, Recent
from subconscious.core.text.words import stem, words_of

MAX_MENTIONS = 3
# Threads that version 0.1 stored hold words with one of these cut off, in place of Snowball stems.
_OLD_ENDINGS = ("", "e", "s", "y", "ed", "es", "ied", "ies", "ing")


@dataclass(frozen=True)
class FollowUp:
    mentions: list[Line]
    settled: Line | None


def follow_up(recent: Recent, thread: Thread, cursor: Cursor) -> FollowUp:
    """Find new lines about a thread, ignoring copies of its evidence, strangers and bulk mail."""
    since = recent.local(thread.started).replace(hour=0, minute=0, second=0, microsecond=0)
    quoted = {each.message_id for each in thread.evidence}
    lines = [
        line
        for line in recent.about(_topic(thread), since, max(2, len(thread.topic) // 3))
        if cursor.is_new(line)
        and line.message.id not in quoted
        and not (line.message.bulk or recent.is_unsolicited(line))
        and not any(is_copy(line.text, each.quote) for each in thread.evidence)
    ]
    # The index decides when a promise or request is closed.
    if thread.concept_id is None:
        intended = thread.signal in ("stopped", "figure")
        for line in reversed(lines):
            if line.says("settled") or (intended and _says_intended(line)):
                return FollowUp([], line)
    mentions = [line for line in lines if is_remark(line)]
    return FollowUp(mentions[-MAX_MENTIONS:], None)


def _topic(thread: Thread) -> frozenset[str]:
    """Return the thread's topic as current stems, using its own text to convert those that version 0.1 stored."""
    said = " ".join([thread.title, thread.text, *(each.quote for each in thread.evidence)])
    stems = {word.removesuffix("'s"): stem(word) for word in words_of(said)}
    current = thread.topic & set(stems.values())
    return current | {
        next((stems[old + ending] for ending in _OLD_ENDINGS if old + ending in stems), old)
        for old in thread.topic - current
    }


def _says_intended(line: Line) -> bool:
    return themes.tells_of(line.text, "intended") and not (line.says("trouble") or line.text.endswith("?"))
