"""Whether a sentence repeats or overturns an earlier decision."""

from subconscious.core.calendar_words import WEEKDAYS
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.scene import SAME_TOPIC, Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.wording import any_of, plain
from subconscious.core.records import Draft
from subconscious.core.store.loops import Effect

_REVERSED = any_of(
    r"instead|after all|(?:chang\w+) (?:of plans?|(?:our|my|their) minds?|course)|revers\w+|no longer|scrap\w*",
    r"scratch that|actually|second thoughts?|switch\w*|revert\w*|overrul\w+|back to|rather than|reconsider\w*",
    r"abandon\w*|supersed\w+",
)
# These overturn a decision without naming it.
_OVERTURNED = any_of(
    r"chang(?:e|ed) (?:of plans?|(?:our|my|their) minds?)|scratch that|on second thoughts?",
    r"(?:revers|overrul|overturn)(?:ed|ing)|(?:we're|we are) (?:not|no longer) (?:\w+ ){1,8}after all",
)
_VALUE = any_of(r"\d+", *WEEKDAYS)


def same_decision(draft: Draft, scene: Scene) -> Effect | None:
    topic = scene.topic(draft.quote)
    for each in _standing_decisions(scene):
        things = topic.things | each.topic.things
        if topic.shared(each.topic) == len(things) > 1 and not _reverses(draft.quote, topic, each):
            return Effect(each.loop.id, "repeated", draft.quote)
    return None


def overturned(sentence: str, is_decision: bool, scene: Scene) -> list[Effect]:
    """The earlier decisions that a sentence reverses."""
    text = plain(sentence)
    if cues.is_question(text) or not (is_decision or _OVERTURNED.search(text)):
        return []
    topic, standing = scene.topic(sentence), _standing_decisions(scene)
    found = [each for each in standing if _reverses(sentence, topic, each)]
    if not found and _OVERTURNED.search(text):
        found = [each for each in scene.in_focus(standing) if each.answered]
    best = max(found, key=lambda each: (len(topic.things & each.topic.things), each.loop.last_heard), default=None)
    return [Effect(best.loop.id, "superseded", sentence, "done")] if best else []


def _standing_decisions(scene: Scene) -> list[Candidate]:
    """Those that the sender has a say in: they announced it, or are talking where or to whom it was."""
    return [
        each
        for each in scene.candidates
        if each.loop.kind == "decision"
        and each.loop.status == "open"
        and (each.in_thread or scene.names.is_sender(each.loop.author, False) or _tells_author(each, scene))
    ]


def _tells_author(each: Candidate, scene: Scene) -> bool:
    return scene.message.from_me and scene.names.is_reader(each.loop.author, False)


def _reverses(sentence: str, topic: Topic, earlier: Candidate) -> bool:
    new, old = plain(sentence), plain(earlier.loop.quote)
    common = topic.things & earlier.topic.things
    close = len(common) >= SAME_TOPIC * max(1, min(len(topic.things), len(earlier.topic.things)))
    if _REVERSED.search(new) and topic.things != earlier.topic.things:
        return close or len(common) >= (1 if earlier.in_thread else 2)
    if not close or topic.other_action(earlier.topic):
        return False
    if bool(cues.NEGATED.search(new)) != bool(cues.NEGATED.search(old)):
        return True
    # The same sentence with another day or figure.
    values = [set(_VALUE.findall(text)) for text in (new, old)]
    differing = (topic.things ^ earlier.topic.things) - values[0] - values[1]
    return all(values) and values[0].isdisjoint(values[1]) and not differing
