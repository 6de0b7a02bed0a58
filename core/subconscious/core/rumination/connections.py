"""Once a day, lets a language model read a digest of the week and propose a connection of any kind, for `cycle.py`.

Code picks the lines and scores the answer, and checks that it draws a conclusion that two messages support.
"""

import re
from collections.abc import Sequence
from dataclasses import astuple
from datetime import timedelta

import psutil

from subconscious.core.domain.job import Run
from subconscious.core.domain.search import Filter
from subconscious.core.inference.gateway import Model, on_battery
from subconscious.core.rumination import themes
from subconscious.core.rumination.candidate import FAIR, WEAK, Candidate, Grounds, because, cite, stakes_in
from subconscious.core.rumination.lines import ABSENCES, Line, digest, is_copy
from subconscious.core.rumination.recent import Cursor, Recent
from subconscious.core.runtime.context import Context
from subconscious.core.text.quoting import inert, quoted
from subconscious.core.text.sentences import is_prose
from subconscious.core.text.words import key_words, stem, words_of
from subconscious.models.language import Answer, Question

WEEK = timedelta(days=7)
# The model is slow, so the digest is short.
MAX_LINES, MAX_LINE_CHARACTERS, MAX_ANSWER_TOKENS = 16, 140, 48
MIN_WORDS = 5
# Above this share of the processor, in percent, the machine is at work for the user.
BUSY = 30
# The largest share of a thought's topic words that may be missing from its evidence.
MAX_NEW_WORDS = 0.4

_READ = "connections_cursor"
_INSTRUCTIONS = (
    "These notes are from one person's week. If two of them together show a problem or a chance that neither shows "
    "alone, give their numbers and say what it is in one sentence. Otherwise answer None."
)
_EXAMPLES = (
    (
        "1. Ola will drive the van to the fair.\n2. Please order more flour.\n3. The van is at the garage all month.",
        "1 and 3: Ola cannot drive the van to the fair, because it is at the garage.",
    ),
    ("1. The choir sings in the chapel.\n2. I'll send the rota.\n3. The chapel has new chairs.", "None."),
)
# Only the first complete sentence is used, because a small model rambles after it.
_ANSWER = re.compile(r"(\d\d?)\D{1,6}(\d\d?)\W+(\w.*?[.!?])(?:\s|$)")
_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")
_NAME = re.compile(r"(?<=\s)[A-Z]\w+|\S*[@/]\S+")


def is_idle() -> bool:
    return not on_battery() and psutil.cpu_percent(interval=1) < BUSY


class Connections:
    def __init__(self, context: Context, recent: Recent, run: Run) -> None:
        self._context = context
        self._recent = recent
        self._run = run
        self._read = Cursor(*context.store.state.get(_READ, ()))
        self._asked = False

    def propose(self, explained: set[int]) -> Candidate | None:
        """`explained` are the messages that other insights rest on. Raises `ModelResting` or `ModelError`."""
        recent, settings = self._recent, self._context.settings
        if 0 <= recent.now.timestamp() - self._read.at < timedelta(days=1).total_seconds():
            return None
        lines = self._notable_lines(explained)
        if len(lines) < 2 or not any(map(self._read.is_new, lines)):
            return None
        inference = self._context.inference
        model = inference.deep(self._run) if settings.deep_rumination else inference.local(self._run)
        if not model.trusted("connections"):
            return None
        lines = self._visible(model, lines)[:MAX_LINES]
        if len(lines) < 2 or not any(map(self._read.is_new, lines)) or not (self._run.manual or is_idle()):
            return None
        self._run.report("Looking for connections")
        lines.sort(key=lambda line: line.when)
        answer = model.ask(question([line.text for line in lines]), {line.message.id for line in lines}, backlog=True)
        self._asked = True
        found = read_answer(answer, len(lines))
        return found and self._candidate(found[0], [lines[number] for number in found[1]])

    def save_cursor(self) -> None:
        """Call this in the transaction that stores the candidate."""
        if self._asked:
            self._context.store.state.set(_READ, astuple(self._recent.cursor))

    def _notable_lines(self, explained: set[int]) -> list[Line]:
        """At most one line of each message: an open item, decision or worry, or an upset. The weightiest come first."""
        recent = self._recent
        items = {(each.message_id, each.quote) for each in recent.concepts() if not each.is_unsure}
        notable = {
            line.message.id: line
            for line in recent.between(recent.now - WEEK, recent.now)
            if line.message.id not in explained and recent.is_indexed(line) and _is_statement(line)
            if (line.message.id, line.text) in items or _is_upset(line)
            if not (recent.is_unsolicited(line) or recent.is_ours(line))
        }
        return sorted(notable.values(), key=lambda line: (themes.has_stakes(line.text), line.when), reverse=True)

    def _visible(self, model: Model, lines: Sequence[Line]) -> list[Line]:
        count = self._context.store.messages.count
        return [line for line in lines if not model.remote or count(model.visible(Filter(message=line.message.id)))]

    def _candidate(self, thought: str, lines: Sequence[Line]) -> Candidate:
        settings = self._context.settings
        larger = settings.deep_rumination and bool(settings.deep_model or settings.deep_endpoint)
        one_thread = len({line.message.conversation for line in lines}) == 1 and lines[0].message.traits.mail
        return Candidate(
            signal="connection",
            anchors=frozenset(digest("connection", line.mark) for line in lines),
            title=f"A possible connection: {quoted(thought, 70)}",
            # The model read other people's words, so its answer is quoted as untrusted data too.
            text=f"Read together, two notes or messages suggest: {quoted(thought, 200)}",
            topic=lines[0].topic & lines[-1].topic,
            cited=cite("sign", lines),
            grounds=Grounds(
                strength=FAIR if larger else WEAK,
                pattern=f"proposed by the {'deep' if larger else 'local'} model",
                stakes=stakes_in(*(line.text for line in lines)),
                urgency=because(any(map(_is_upset, lines)), "something has changed or gone wrong"),
                independent=because(len({line.author for line in lines}) > 1, "it joins different people's words"),
                known=because(one_thread, "both are in one thread"),
            ),
            rejected=find_flaw(thought, [line.text for line in lines]),
        )


def question(texts: Sequence[str]) -> Question:
    listed = "\n".join(f"{number}. {inert(text, MAX_LINE_CHARACTERS)}" for number, text in enumerate(texts, 1))
    return Question(instructions=_INSTRUCTIONS, examples=_EXAMPLES, text=listed, max_tokens=MAX_ANSWER_TOKENS)


def read_answer(answer: Answer, lines: int) -> tuple[str, list[int]] | None:
    """The thought, and the places in the digest of the lines that it cites."""
    found = _ANSWER.match(answer.text.strip() + ("" if answer.cut_off else ". "))
    places = sorted({int(found[1]) - 1, int(found[2]) - 1}) if found else []
    return (found[3].rstrip(".") + ".", places) if found and places[0] >= 0 and places[-1] < lines else None


def _is_statement(line: Line) -> bool:
    return not line.message.bulk and len(line.text.split()) >= MIN_WORDS and is_prose(line.text)


def _is_upset(line: Line) -> bool:
    upset = line.says("trouble", *ABSENCES) or themes.tells_of(line.text, "system", "change")
    return upset and not line.says("settled")


def find_flaw(thought: str, evidence: Sequence[str]) -> str:
    """Return the reason for rejecting a thought, or "" if it passes."""
    if len(evidence) < 2:
        return "it cites only one message"
    source = " ".join(evidence)
    known, topic = set(map(stem, words_of(source))), themes.topic_words(thought)
    invented = key_words(" ".join(_NAME.findall(thought))) - known
    if invented or not set(_NUMBER.findall(thought)) <= set(_NUMBER.findall(source)):
        return "it names a person, thing or number that its evidence doesn't"
    if not topic or len(topic - known) > MAX_NEW_WORDS * len(topic):
        return "most of what it says is not in its evidence"
    drawn_from_one = any(key_words(thought) & known <= key_words(text) for text in evidence)
    if drawn_from_one or all(is_copy(thought, text) for text in evidence):
        return "it only restates its evidence"
    return ""
