"""A message's own words and files, cut into the pieces that the rules look at."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from subconscious.core.index.dates import Due
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.owner_cues import DONE_WITH_IT, STALLS, OwnerCue, owner_cue
from subconscious.core.index.loops.scene import Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.loops.waiter_cues import DROP_IT, WaiterCue, waiter_cue
from subconscious.core.index.wording import any_of, plain
from subconscious.core.records import ReceiptRole, Status
from subconscious.core.store.loops import Effect

MAX_FILES = 20
CLOSING: tuple[Status, ...] = ("done", "probably_done")

# Files that mail programs add by themselves.
_DECORATION = ("image0", "logo", "signature", "smime", "winmail", "outlook-", "att0")
_POINT_BACK = (DONE_WITH_IT, DROP_IT, cues.REFERS_BACK)
_POINTS_AT_TASK = any_of(
    cues.STALLING.pattern,
    r"(?:do|get|handle|sort|on|to|of|with|need) (?:that|this|those|these)|(?:take|have) a look",
    r"try again",
)
_WHATEVER_IS_NAMED = any_of(r"myself|ourselves|off the hook|no need(?: now| any ?more)?(?=\W*$)")
# These go with a new date, and with any small talk too.
_FILLER = any_of(r"now|actually")
# What is said along with a result, and leaves nothing of it to do.
_AFTERCARE = any_of(
    r"keep (?:an eye|watching)|monitor\w*|be (?:around|available)|(?:invoice|bill|receipt|certificate) to follow",
    r"^waiting (?:to hear|for (?:a|his|her|their) (?:reply|answer))",
    r"^(?:sorry|apologies) (?:\w+ ){0,2}(?:didn'?t|did not|couldn'?t|forgot|slipped)",
)


class Remark:
    """A sentence, or one of its clauses."""

    def __init__(self, words: str, sentence: str, scene: Scene, aside: bool) -> None:
        self.words = words
        self.sentence = sentence
        self.text = plain(words)
        self.topic = scene.topic(words)
        # The message has turned to something else.
        self.aside = aside
        self._scene = scene

    @cached_property
    def from_owner(self) -> OwnerCue | None:
        return owner_cue(self.text)

    @cached_property
    def from_waiter(self) -> WaiterCue | None:
        return waiter_cue(self.text)

    @property
    def due(self) -> date | None:
        return self._due.value if self._due else None

    @cached_property
    def _due(self) -> Due | None:
        return self._scene.find_due(self.words)

    def effect(self, each: Candidate, role: ReceiptRole, status: Status | None, due: date | None = None) -> Effect:
        return Effect(each.loop.id, role, self.sentence, status, due)

    def closes(self, each: Candidate, role: ReceiptRole, sure: object) -> Effect:
        return self.effect(each, role, "done" if sure else "probably_done")

    def stalls(self, each: Candidate) -> bool:
        """Whether, from the item's owner, it says that something is yet to be done."""
        over = _AFTERCARE.search(self.text) and not self.topic.shared(each.topic)
        return self.from_owner in STALLS and not over

    def dates(self, each: Candidate) -> bool:
        """Whether its date is the item's. That of "see you tomorrow" is not."""
        return self._due is not None and bool(
            cues.MOVED.search(_FILLER.sub("", self.text))
            or cues.is_bare_date(self.words, self._due.phrase)
            or speaks_of(self.text, self.topic, each)
        )

    def is_other_talk(self, each: Candidate) -> bool:
        """In a chat, what names only other things is about those, unless it points back as "done, it's 4B" does."""
        if not (self._scene.in_chat and self.topic.strays(each.topic)):
            return False
        # The "it" of "yoga is off, it's raining" comes after another thing was named.
        pieces = self.text.split(", ")
        first = next((number for number, piece in enumerate(pieces) if self._scene.topic(piece).things), 0)
        if first and self._scene.topic(pieces[0]).same_action(each.topic):
            return each.drifted
        opening = ", ".join(pieces[: first + 1])
        pointed = _WHATEVER_IS_NAMED.search(self.text) or any(cue.search(opening) for cue in _POINT_BACK)
        return each.drifted or not pointed


class Reply:
    def __init__(self, scene: Scene, said: Sequence[str]) -> None:
        self.scene = scene
        self.sentences: list[Remark] = []
        self.clauses: list[Remark] = []
        aside = asked = False
        captioned = scene.in_chat and any(scene.topic(sentence).things for sentence in said)
        for sentence in said:
            # "Is this the one?" with a link delivers nothing. In a chat, a link is what the words beside it say.
            if (asked or captioned) and cues.URL.fullmatch(sentence):
                continue
            asked = cues.is_question(sentence)
            for clause in cues.clauses(sentence):
                aside = aside or bool(cues.NEW_SUBJECT.search(plain(clause)))
                self.clauses.append(Remark(clause, sentence, scene, aside))
            self.sentences.append(Remark(sentence, sentence, scene, aside))
        attached = scene.message.metadata.get("attachments", ())[:MAX_FILES]
        self.files = [name for name in attached if not name.lower().startswith(_DECORATION)]
        # After "the", a name's first word is never taken for a verb.
        self.file_topic = scene.topic(" ".join(f"the {name.rpartition('.')[0] or name}" for name in self.files))

    @cached_property
    def statements(self) -> list[Remark]:
        return [one for one in self.sentences if not (cues.is_question(one.text) or cues.is_pleasantry(one.text))]

    @cached_property
    def asks(self) -> bool:
        return any(cues.is_question(one.text) and not cues.is_pleasantry(one.text) for one in self.sentences)

    @cached_property
    def text(self) -> str:
        return " ".join(one.text for one in self.sentences)

    @cached_property
    def hands_over(self) -> bool:
        return bool(self.files) or any(clause.from_owner == "handed" for clause in self.clauses)

    def stalls(self, each: Candidate) -> list[Remark]:
        return [clause for clause in self.clauses if clause.stalls(each)]


def speaks_of(text: str, topic: Topic, each: Candidate) -> bool:
    """Whether plain text points at the item: by a thing, by its action or by "it"."""
    pointed = cues.REFERS_BACK.search(text) or _POINTS_AT_TASK.search(text)
    return bool(topic.shared(each.topic) or topic.same_action(each.topic) or pointed)
