"""A request for several things stays open until the last of them is settled."""

import re
from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.owner_cues import RESULTS, owner_cue
from subconscious.core.index.loops.reply import Reply
from subconscious.core.index.loops.scene import Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.loops.waiter_cues import waiter_cue
from subconscious.core.index.wording import is_imperative, plain
from subconscious.core.store.loops import Effect
from subconscious.core.words import STOP_WORDS

MAX_PARTS = 6
_JOINT = re.compile(r"(?:,? and|,? then|[,;])(?: (?:also|then|please|can you|could you)){0,3} (?=([a-z]+) (\w+))")
_OBJECT = re.compile(r"the|an?|my|our|your|his|her|their|some|me|us|him")
_AND = re.compile(r",? (?:and|&|plus|as well as|along with) |, ")
# "A bio and a photo" and "x, y and z" are surely lists. "Terms and conditions" may be one thing.
_SURELY_A_LIST = re.compile(r" (?:and|plus|as well as|along with) (?:the|an?|my|our|your) |\w, (?:\w+ ){1,4}and ")
_UP_TO_THE_VERB = re.compile(r"^.{0,80}?\b(?:you|please|i'll|we'll|will) ", re.I)


def what_remains(effect: Effect, each: Candidate, reply: Reply) -> Effect:
    """A closing receipt as it is, or less sure, or one that keeps the item open with the date of what is left."""
    if cues.ALL_OF_THEM.search(plain(effect.quote)):
        return effect
    scene, quote = reply.scene, " ".join(each.loop.quote.split())
    results = [*_results([one.words for one in reply.sentences], scene), reply.file_topic]
    earlier = _results(each.loop.progress, scene)
    tasks = _tasks(quote, scene)
    parts = tasks if len(tasks) > 1 else _listed(quote, scene)
    settled = _named(parts, results)
    left = [text for text in parts if text not in settled | _named(parts, earlier)]
    if len(parts) < 2 or not settled or not left or len(reply.files) >= len(parts):
        return effect
    if len(tasks) < 2 and not _SURELY_A_LIST.search(_UP_TO_THE_VERB.sub("", quote)):
        # "Sign it and send it back" is over when it is here.
        came = reply.hands_over and all(not parts[text].things for text in left)
        last = all(not parts[text].things for text in settled) and list(parts)[-1] in settled
        return effect if came or last else replace(effect, status="probably_done")
    dates = {text: due.value for text in parts if (due := scene.find_due(text, each.loop.written))}
    # A date that was moved since is the whole item's.
    upcoming = [dates[text] for text in left if text in dates and each.loop.due in dates.values()]
    return replace(effect, status="open", due=min(upcoming, key=lambda due: due.toordinal(), default=None))


def _listed(quote: str, scene: Scene) -> dict[str, Topic]:
    """The things, or the steps, of one task."""
    asked = cues.main_clause(_UP_TO_THE_VERB.sub("please ", quote))
    pieces = _AND.split(asked)[:MAX_PARTS] if re.search(r" (?:and|&|plus|as well as|along with) ", asked) else []
    topics = {piece: scene.topic(piece) for piece in pieces}
    if pieces and not any(topics[piece].actions for piece in pieces[1:]):
        # The verb is theirs in common.
        topics[pieces[0]] = replace(topics[pieces[0]], actions=frozenset())
    return {piece: topic for piece, topic in topics.items() if topic.things or topic.actions}


def _tasks(text: str, scene: Scene) -> dict[str, Topic]:
    """Each has a verb and a thing of its own, so "sign it and send it back" is one task."""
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
        if owner_cue(plain(clause)) in RESULTS or waiter_cue(plain(clause)) in ("received", "called_off")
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
