"""A request for several things stays open until the last of them is settled."""

import re
from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.index.dates import find_due
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.scene import Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.wording import is_imperative, plain
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.store.loops import Effect
from subconscious.core.words import STOP_WORDS

MAX_PARTS = 6
_JOINT = re.compile(r"(?:,? and|,? then|[,;])(?: (?:also|then|please|can you|could you)){0,3} (?=([a-z]+) (\w+))")
_OBJECT = re.compile(r"the|an?|my|our|your|his|her|their|some|me|us|him")


def what_remains(
    effect: Effect, each: Candidate, scene: Scene, said: Sequence[str], files: Topic, order: DateOrder | None
) -> Effect:
    """A closing receipt as it is, or one that keeps the item open and gives it the date of what is left."""
    parts = _parts(each.loop.quote, scene)
    if len(parts) < 2 or cues.ALL_OF_THEM.search(plain(effect.quote)):
        return effect
    settled = _named(parts, [*_results(said, scene), files])
    if not settled:
        return effect
    settled |= _named(parts, _results(each.loop.progress, scene))
    left = [text for text in parts if text not in settled]
    if not left:
        return effect
    asked = each.loop.written.astimezone(scene.message.timestamp.tzinfo)
    dates = {text: due.value for text in parts if (due := find_due(text, asked, order))}
    # A date that was moved since is the whole item's.
    upcoming = [dates[text] for text in left if text in dates and each.loop.due in dates.values()]
    return replace(effect, status="open", due=min(upcoming, key=lambda due: due.toordinal(), default=None))


def _parts(quote: str, scene: Scene) -> dict[str, Topic]:
    """Each has a verb and a thing of its own, so "sign it and send it back" is one task."""
    text = " ".join(quote.split())
    joints = [joint for joint in _JOINT.finditer(text) if _opens_task(joint[1], joint[2])][: MAX_PARTS - 1]
    starts, ends = [0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    topics = {piece: scene.topic(f"please {piece}" if number else piece) for number, piece in enumerate(pieces)}
    return {piece: topic for piece, topic in topics.items() if topic.things and topic.actions}


def _opens_task(word: str, following: str) -> bool:
    if _OBJECT.fullmatch(following):
        return word not in STOP_WORDS and word != "let" and not word.endswith(("ing", "ed"))
    # "The invoice and order form" is no second task.
    return is_imperative(word) and (following.istitle() or following.endswith("s") or following == "up")


def _results(said: Sequence[str], scene: Scene) -> list[Topic]:
    return [
        scene.topic(clause)
        for sentence in said
        for clause in cues.clauses(sentence)
        if cues.owner_cue(clause) in ("handed", "finished", "terse")
        or cues.waiter_cue(clause) in ("received", "called_off")
    ]


def _named(parts: dict[str, Topic], results: Sequence[Topic]) -> set[str]:
    """The parts that a result names by a word that the other parts lack."""
    named = set()
    for text, topic in parts.items():
        others = {word for other, rest in parts.items() if other != text for word in rest.things | rest.actions}
        own = (topic.things | topic.actions) - others
        if any(own & (result.things | result.actions) for result in results):
            named.add(text)
    return named
