"""Whether something found in a message is an earlier item again: repeated, accepted or moved."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.deadlines import same_deadline
from subconscious.core.index.loops.decisions import same_decision
from subconscious.core.index.loops.reply import speaks_of
from subconscious.core.index.loops.scene import SAME_TOPIC, Candidate, Scene
from subconscious.core.index.loops.topics import Topic, topic_of
from subconscious.core.index.wording import any_of, plain
from subconscious.core.records import Draft, ReceiptRole
from subconscious.core.store.loops import Effect
from subconscious.core.words import words_of

# Outside a thread, two wordings are one item if this share of the longer one's things is in both, or so many.
SHARE_OF_LONGER = 1 / 3
ENOUGH_THINGS = 3

_ANOTHER_TRY = any_of(r"(?:the|an?) (?:\w+ ){1,2}(?:ones?|version|copy|file|link)")


def without_twins(drafts: Sequence[Draft]) -> list[Draft]:
    """A message that asks for one thing twice, at its start and its end perhaps, holds one item."""
    kept: list[Draft] = []
    for draft in drafts:
        twin = next((number for number, first in enumerate(kept) if _are_twins(first, draft)), None)
        if twin is None:
            kept.append(draft)
        elif draft.due and not kept[twin].due:
            phrase = {"due_phrase": draft.metadata["due_phrase"]}
            kept[twin] = replace(kept[twin], due=draft.due, metadata={**kept[twin].metadata, **phrase})
    return kept


def _are_twins(first: Draft, second: Draft) -> bool:
    if {first.kind, second.kind} != {"action_item"} or cues.IN_ADDITION.search(plain(second.quote)):
        return False
    if len({(draft.owner, draft.metadata["author"]) for draft in (first, second)}) > 1:
        return False
    if first.due and second.due and first.due != second.due:
        return False
    one, two = (topic_of(cues.main_clause(draft.quote)) for draft in (first, second))
    # "The budget" is not "the budget slides".
    extended = any(
        kind in one.things & two.things and head in one.things ^ two.things
        for kind, head in one.compounds | two.compounds
    )
    return bool(one.shared(two)) and not (one.rivals(two) or one.other_action(two) or extended)


def same_item(draft: Draft, scene: Scene, reopened: Collection[int]) -> Effect | None:
    """The receipt that the draft is, if it is no item of its own. The same message has `reopened` some items."""
    if copy := _original(draft, scene):
        return Effect(copy.loop.id, "repeated", draft.quote)
    if draft.kind == "action_item":
        return _same_action(draft, scene, reopened)
    if draft.kind == "deadline":
        return same_deadline(draft, scene)
    if draft.kind == "decision":
        return same_decision(draft, scene)
    # A concern that is voiced again stays a concern of its own: how often it comes up is a signal.
    return None


def _original(draft: Draft, scene: Scene) -> Candidate | None:
    """A forwarded or quoted copy is no news, whatever has become of the original."""
    if not draft.metadata.get("forwarded"):
        return None
    words = words_of(draft.quote)
    for each in reversed(scene.candidates):
        if words_of(each.loop.quote) == words and (
            not draft.metadata["author"] or scene.names.are_one(draft.metadata["author"], each.loop.author, True)
        ):
            return each
    return None


def _same_action(draft: Draft, scene: Scene, reopened: Collection[int]) -> Effect | None:
    text, topic = plain(draft.quote), scene.topic(draft.quote)
    promise = draft.metadata["label"] == "promise"
    fitting = [
        each
        for each in scene.tasks
        if ((each.loop.status != "done" and not each.loop.ticked_off) or each.loop.id in reopened)
        and _same_parties(draft, each, scene)
    ]
    found = [each for each in scene.named(topic, fitting) if _same_task(draft, topic, each, scene)]
    # After a wrong delivery, "the vector one" is what was asked for all along.
    gist = scene.topic(_ANOTHER_TRY.sub("it", cues.main_clause(text)) if reopened else cues.main_clause(draft.quote))
    if not found and (not gist.things or (promise and cues.STALLING.search(text))):
        found = _meant(draft, gist, fitting, scene)
    if not found:
        return None
    each, loop = found[-1], found[-1].loop
    joins = None in (loop.owner, loop.counterpart) and draft.metadata["author"] in (draft.owner, draft.counterpart)
    if draft.metadata.get("forwarded") or not (each.by_owner or each.by_waiter or joins):
        # Hearsay changes nothing.
        return Effect(loop.id, "repeated", draft.quote)
    role: ReceiptRole = "accepted" if promise and loop.label == "request" else "repeated"
    if draft.due and loop.due and draft.due != loop.due:
        role = "moved"
    return Effect(loop.id, role, draft.quote, "open", draft.due, None if loop.owner else draft.owner)


def _same_parties(draft: Draft, each: Candidate, scene: Scene) -> bool:
    loop, are_one = each.loop, scene.names.are_one
    owner = are_one(draft.owner, loop.owner, each.in_thread)
    waiter = are_one(draft.counterpart, loop.counterpart, each.in_thread)
    if owner and draft.owner:
        # In a thread, a promise goes to whoever asked, whoever else is on the reply.
        return waiter or None in (draft.counterpart, loop.counterpart) or (each.in_thread and each.by_owner)
    if None not in (draft.owner, loop.owner):
        return False
    if draft.owner and not loop.owner and not scene.is_up_for_grabs(each):
        return False
    return waiter or (each.in_thread and draft.metadata["label"] == "promise" and not each.by_waiter)


def _same_task(draft: Draft, topic: Topic, each: Candidate, scene: Scene) -> bool:
    text, loop = plain(draft.quote), each.loop
    if topic.other_names(each.topic) or (cues.IN_ADDITION.search(text) and topic.things - each.topic.things):
        return False
    answers = each.in_thread and draft.metadata["label"] != loop.label
    chases = bool(cues.CHASED.search(text))
    if answers and not cues.IN_ADDITION.search(text):
        return topic.overlap(each.topic) >= SAME_TOPIC or topic.same_action(each.topic)
    if topic.other_action(each.topic) or topic.overlap(each.topic) < SAME_TOPIC:
        return False
    if not chases and scene.topic(cues.main_clause(draft.quote)).rivals(scene.topic(cues.main_clause(loop.quote))):
        return False
    if draft.due and loop.due and draft.due != loop.due and not (chases or cues.MOVED.search(text)):
        # The same chore for another day: last week's timesheet and this week's, or a second room.
        lapsed = loop.due.toordinal() < draft.due.toordinal() - 5
        if cues.IN_ADDITION.search(text) or (lapsed and not each.in_thread):
            return False
    shared, longer = topic.shared(each.topic), max(len(topic.things), len(each.topic.things))
    return each.in_thread or chases or shared >= min(ENOUGH_THINGS, SHARE_OF_LONGER * longer)


def _meant(draft: Draft, topic: Topic, fitting: Sequence[Candidate], scene: Scene) -> list[Candidate]:
    """The item that "I'll do it tonight" or "could you send it today?" speaks of."""
    text = plain(draft.quote)
    if cues.IN_ADDITION.search(text):
        return []
    found = []
    for each in scene.in_focus(fitting):
        answers = each.answered and draft.metadata["label"] == "promise" and each.loop.label == "request"
        phrase = draft.metadata.get("due_phrase")
        if phrase and not (speaks_of(text, topic, each) or cues.is_bare_date(text, phrase)):
            continue  # "I'll see you tomorrow"
        near = each.answered or scene.message.source_type == "mail" or topic.same_action(each.topic)
        if answers or (near and not topic.other_action(each.topic)):
            found.append(each)
    return [each for each in found if topic.same_action(each.topic)] or found
