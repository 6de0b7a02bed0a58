"""Whether something found in a message is an earlier item again: repeated, accepted, moved or overturned."""

from collections.abc import Sequence

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.scene import SAME_TOPIC, Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.wording import plain
from subconscious.core.records import Draft, ReceiptRole
from subconscious.core.store.loops import Effect
from subconscious.core.words import words_of

# Outside a thread, two wordings are one item if this share of the longer one's things is in both, or so many.
SHARE_OF_LONGER = 1 / 3
ENOUGH_THINGS = 3


def same_item(draft: Draft, scene: Scene) -> Effect | None:
    """The receipt that the draft is, if it is no item of its own."""
    if copy := _original(draft, scene):
        return Effect(copy.loop.id, "repeated", draft.quote)
    if draft.kind == "action_item":
        return _same_action(draft, scene)
    if draft.kind == "deadline":
        return _same_deadline(draft, scene)
    if draft.kind == "decision":
        topic = scene.topic(draft.quote)
        for each in _standing_decisions(scene):
            things = topic.things | each.topic.things
            if topic.shared(each.topic) == len(things) > 1 and not _reverses(draft.quote, topic, each):
                return Effect(each.loop.id, "repeated", draft.quote)
    # A concern that is voiced again stays a concern of its own: how often it comes up is a signal.
    return None


def overturned(sentence: str, is_decision: bool, scene: Scene) -> list[Effect]:
    """The earlier decisions that a sentence reverses."""
    text = plain(sentence)
    if cues.is_question(text) or not (is_decision or cues.OVERTURNED.search(text)):
        return []
    topic, standing = scene.topic(sentence), _standing_decisions(scene)
    found = [each for each in standing if _reverses(sentence, topic, each)]
    if not found and cues.OVERTURNED.search(text):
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
    if cues.REVERSED.search(new) and topic.things != earlier.topic.things:
        return close or len(common) >= (1 if earlier.in_thread else 2)
    if not close or topic.other_action(earlier.topic):
        return False
    if bool(cues.NEGATED.search(new)) != bool(cues.NEGATED.search(old)):
        return True
    # The same sentence with another day or figure.
    values = [set(cues.VALUE.findall(text)) for text in (new, old)]
    differing = (topic.things ^ earlier.topic.things) - values[0] - values[1]
    return all(values) and values[0].isdisjoint(values[1]) and not differing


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


def _same_action(draft: Draft, scene: Scene) -> Effect | None:
    text, topic = plain(draft.quote), scene.topic(draft.quote)
    promise = draft.metadata["label"] == "promise"
    complains = not promise and cues.waiter_cue(draft.quote) == "missing"
    fitting = [
        each
        for each in scene.candidates
        if each.loop.kind == "action_item"
        and ((each.loop.status != "done" and not each.loop.ticked_off) or (complains and each.answered))
        and _same_parties(draft, each, scene)
    ]
    found = [each for each in scene.named(topic, fitting) if _same_task(draft, topic, each, scene)]
    gist = scene.topic(cues.main_clause(draft.quote))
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
    if draft.owner and not loop.owner and not is_up_for_grabs(each, scene):
        return False
    return waiter or (each.in_thread and draft.metadata["label"] == "promise" and not each.by_waiter)


def is_up_for_grabs(each: Candidate, scene: Scene) -> bool:
    """What is asked of everyone is still the user's to do when someone else has done it."""
    return not each.loop.owner and (scene.message.from_me or not cues.EVERYONE.search(plain(each.loop.quote)))


def speaks_of(text: str, topic: Topic, each: Candidate) -> bool:
    """Whether words point at the item: by a thing, by its action or by "it"."""
    pointed = cues.REFERS_BACK.search(plain(text)) or cues.POINTS_AT_TASK.search(plain(text))
    return bool(topic.shared(each.topic) or topic.same_action(each.topic) or pointed)


def _same_task(draft: Draft, topic: Topic, each: Candidate, scene: Scene) -> bool:
    text, loop = plain(draft.quote), each.loop
    if topic.other_names(each.topic) or (cues.ASIDE.search(text) and topic.things - each.topic.things):
        return False
    answers = each.in_thread and draft.metadata["label"] != loop.label
    chases = bool(cues.CHASED.search(text))
    if answers and not cues.ASIDE.search(text):
        return topic.overlap(each.topic) >= SAME_TOPIC or topic.same_action(each.topic)
    if topic.other_action(each.topic) or topic.overlap(each.topic) < SAME_TOPIC:
        return False
    if not chases and scene.topic(cues.main_clause(draft.quote)).rivals(scene.topic(cues.main_clause(loop.quote))):
        return False
    if draft.due and loop.due and draft.due != loop.due and not (chases or cues.MOVED.search(text)):
        # The same chore for another day: last week's timesheet and this week's, or a second room.
        lapsed = loop.due.toordinal() < draft.due.toordinal() - 5
        if cues.ASIDE.search(text) or (lapsed and not each.in_thread):
            return False
    shared, longer = topic.shared(each.topic), max(len(topic.things), len(each.topic.things))
    return each.in_thread or chases or shared >= min(ENOUGH_THINGS, SHARE_OF_LONGER * longer)


def _meant(draft: Draft, topic: Topic, fitting: Sequence[Candidate], scene: Scene) -> list[Candidate]:
    """The item that "I'll do it tonight" or "could you send it today?" speaks of."""
    text = plain(draft.quote)
    if cues.ASIDE.search(text):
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


def _same_deadline(draft: Draft, scene: Scene) -> Effect | None:
    topic = scene.topic(draft.quote)
    fitting = [
        each
        for each in scene.candidates
        if each.loop.status == "open"
        and each.loop.kind in ("deadline", "action_item")
        and (each.loop.due == draft.due or may_move(each, scene))
    ]
    text = plain(draft.quote)
    again = cues.POSTPONED.search(text) or cues.CHASED.search(text)
    found = [
        each
        for each in scene.named(topic, fitting)
        if topic.overlap(each.topic) >= SAME_TOPIC and (again or not topic.rivals(each.topic))
    ]
    if not topic.things:
        found = scene.in_focus(fitting)
    if not found:
        return None
    loop = found[-1].loop
    if loop.due == draft.due:
        return Effect(loop.id, "repeated", draft.quote)
    lapsed = loop.due is not None and loop.due.toordinal() < scene.message.timestamp.toordinal()
    if lapsed and not (found[-1].in_thread or cues.POSTPONED.search(text)):
        return None  # next month's rent
    return Effect(loop.id, "moved", draft.quote, due=draft.due)


def may_move(each: Candidate, scene: Scene) -> bool:
    """A task's date is up to its two parties, and a deadline's to whoever announced it."""
    if each.loop.kind == "deadline":
        return scene.names.is_sender(each.loop.author, each.in_thread)
    return each.by_owner or each.by_waiter
