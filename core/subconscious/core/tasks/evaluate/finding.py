"""Defines and formats the result of a task run, in which every line has a quote. All evaluators return it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from subconscious.core.domain.approval import Action, Evidence
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.task import LogState
from subconscious.core.text.words import one_line

MAX_QUOTE_CHARACTERS = 240
MAX_LABEL_CHARACTERS = 60
UNSURE_REMARK = "This one may not be a match."
UNADDRESSED = "Nothing was sent, because the task doesn't say where to."


@dataclass(frozen=True)
class Line:
    message: Message
    # Part of the message's text.
    quote: str
    concept: Concept | None = None
    # Facts from code, such as a due date.
    detail: str = ""
    # A model's shorter wording of the quote, once it has been checked.
    gist: str = ""
    # The deep model fetched it as background. It is cited, but never forwarded or answered unasked.
    looked_up: bool = False
    # It is only a possible match. It never interrupts the user, and no grant covers it.
    unsure: bool = False
    # An earlier run already listed it, so it is shown but doesn't count as new.
    known: bool = False

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.quote, self.message.id)

    def origin(self, me: str = ME) -> str:
        """Return who wrote the message and where. The user's own page is named by its title alone."""
        message = self.message
        writer = me if message.from_me else one_line(message.writer, MAX_LABEL_CHARACTERS)
        page = message.traits.document
        where = one_line(message.subject or (message.place if page or message.group else ""), MAX_LABEL_CHARACTERS)
        if page and message.from_me and where:
            return where
        return ", ".join(dict.fromkeys(filter(None, (writer, where))))

    def shown(self, me: str = ME) -> str:
        words = self.gist or f"“{one_line(self.quote, MAX_QUOTE_CHARACTERS)}”"
        return f"{self.origin(me)}: {words}" + f" ({self.detail})" * bool(self.detail)

    def cited(self) -> str:
        return f"{self.shown()} [message {self.message.id}]" + f" {UNSURE_REMARK}" * self.unsure


@dataclass(frozen=True)
class Advice:
    """A write that the deep model recommends. The model can't carry it out."""

    action: Action
    destination: str
    about: Line


@dataclass(frozen=True, kw_only=True)
class Finding:
    state: LogState = "act"
    headline: str
    # Everything that was found. Only the first `shown` lines are printed.
    lines: Sequence[Line] = ()
    shown: int = 15
    # The deep model's answer, once it has been checked.
    answer: str = ""
    advice: Advice | None = None
    # Notes for the user only. They are never included in a write.
    remarks: Sequence[str] = ()
    # Keys of results not to report again. Each maps to a message, and is deleted along with that message.
    told: Mapping[str, int | None] = field(default_factory=dict)
    # Other messages that a model read on the way.
    consulted: Sequence[Message] = ()
    # The next tick goes on with this run, from the same messages. `waiting` says why, if something holds it up.
    unfinished: bool = False
    waiting: str | None = None

    @property
    def is_news(self) -> bool:
        return self.state not in ("noop", "cancelled")

    @property
    def cited(self) -> list[int]:
        return list(dict.fromkeys(line.message.id for line in self.lines[: self.shown]))

    @property
    def messages(self) -> set[int]:
        return set(self.cited) | {each.id for each in self.consulted}

    def worded(self, line: Callable[[Line], str]) -> str:
        more = len(self.lines) - self.shown
        listed = [f"• {line(each)}" for each in self.lines[: self.shown]] + [f"And {more:,} more."] * (more > 0)
        return "\n".join(filter(None, [self.headline, self.answer, *listed]))

    @property
    def result(self) -> str:
        return "\n".join([self.worded(Line.cited), *self.remarks])


def nothing(why: str = "Nothing new.") -> Finding:
    return Finding(state="noop", headline=why)
