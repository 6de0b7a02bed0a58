"""What the index asks the reader, and what it answers. These cross the worker's pipe as JSON lists."""

from array import array
from collections.abc import Mapping, Sequence
from operator import mul
from typing import Literal, NamedTuple, get_args

# `docs/contributing/labelling.md` defines each of these.
Audience = Literal["personal", "broadcast", "pitch", "notice"]
Label = Literal["nothing", "request", "promise", "decision", "deadline", "concern"]
Mark = Literal["others", "moment", "urgent", "relaxed", "chase", "trouble", "settled", "retract"]
# A head of its own gives these. A sentence has at most one of them, besides "arranges".
TimeMark = Literal[
    "away", "other_away", "closed", "fixed", "proposed", "called_off", "undecided", "repeats", "arranges"
]
Effect = Literal["unrelated", "delivered", "accepted", "moved", "cancelled", "chased", "faulted", "progress"]
# The kind of fact that a sentence states, and how two such sentences stand to each other.
ClaimKind = Literal["quantity", "price", "when", "ready", "plan", "keeps", "changes", "ends"]
Relation = Literal["unrelated", "same", "corrects", "undoes", "ends", "waits"]
# What code knows of a sentence and its message.
Fact = Literal[
    "subject",
    "listed",
    "forwarded",
    "forwarded_to_me",
    "greets_me",
    "greets_other",
    "names_me",
    "from_me",
    "to_me",
    "copied",
    "only_recipient",
    "several_recipients",
    "crowd",
    "hidden_recipients",
    "group",
    "chat",
    "note",
    "reply",
    "forward",
]
# How a writer stands to an item: they are to do it, they asked for or announced it, or neither.
Role = Literal["doer", "asker", "other"]

AUDIENCES: tuple[Audience, ...] = get_args(Audience)
LABELS: tuple[Label, ...] = get_args(Label)
MARKS: tuple[Mark, ...] = get_args(Mark)
TIME_MARKS: tuple[TimeMark, ...] = get_args(TimeMark)
EFFECTS: tuple[Effect, ...] = get_args(Effect)
CLOSING_EFFECTS: tuple[Effect, ...] = ("delivered", "cancelled")
CLAIM_KINDS: tuple[ClaimKind, ...] = get_args(ClaimKind)
RELATIONS: tuple[Relation, ...] = get_args(Relation)
FACTS: tuple[Fact, ...] = get_args(Fact)
# What follows these in a notice is small print.
NOTICE_LINES = 30
# The reader may be given this many messages before their labels are asked for.
READ_AHEAD = 32
# A meaning vector is this many signed bytes, and has this length.
MEANING_BYTES, MEANING_LENGTH = 256, 127


def cosine(first: bytes, second: bytes) -> float:
    """How close two meaning vectors are, from -1 to 1."""
    return float(sum(map(mul, array("b", first), array("b", second)))) / MEANING_LENGTH**2


class Line(NamedTuple):
    """A sentence of a message, or its subject."""

    text: str
    facts: Sequence[Fact] = ()
    # A subject, without its "Re:".
    topic: str = ""


class Claim(NamedTuple):
    """A fact that a sentence states, and that another message could clash with."""

    kind: ClaimKind
    # The sentence's own words for what it is about, if it has any.
    thing: str = ""
    # The chance that it states a fact of any kind.
    confidence: float = 1.0


class LineLabel(NamedTuple):
    """Any label but "nothing", and each mark, has passed its threshold."""

    label: Label = "nothing"
    confidence: float = 1.0
    marks: Sequence[Mark | TimeMark] = ()
    claim: Claim | None = None


class MessageLabels(NamedTuple):
    audience: Audience
    # One for each line that was given.
    lines: Sequence[LineLabel]


class Pair(NamedTuple):
    """An item, and the sentences of a later message or of the rest of its own."""

    label: str
    quote: str
    subject: str
    sentences: Sequence[str]
    role: Role
    # The sentence that a quote such as "can you do it?" refers to.
    about: str = ""
    # What was said in between, oldest first.
    history: Sequence[tuple[Role, str]] = ()
    closed: bool = False
    place: Literal["message", "thread", "elsewhere"] = "thread"
    later_subject: str = ""
    files: Sequence[str] = ()


class Verdict(NamedTuple):
    effect: Effect = "unrelated"
    # A delivery or cancellation that is not sure is only probable.
    sure: bool = True
    # The sentence that shows the effect. One past the last stands for the files.
    evidence: int = 0
    # The sentences that ask, promise or state this very item, and no other.
    same: Sequence[int] = ()


class Statement(NamedTuple):
    """A sentence that has a claim, with its message's subject and the claim's thing."""

    text: str
    subject: str = ""
    thing: str = ""


class Link(NamedTuple):
    """How a later statement stands to an earlier one. It is blind to their dates and amounts, which code compares."""

    # Any relation but "unrelated" has passed the lower of its two thresholds.
    relation: Relation
    # It passed the higher one too, so no language model need be asked.
    sure: bool
    chances: Mapping[Relation, float]


class Quote(NamedTuple):
    """A sentence that needs a title, and the texts where its missing noun may stand, likeliest first."""

    text: str
    context: Sequence[str] = ()


class Title(NamedTuple):
    text: str
    # Which of the context's texts it took words from.
    source: int | None = None
    # Whether the sentence surely names its own thing, as "send the lease" does and "any news?" doesn't.
    names_thing: bool = False
