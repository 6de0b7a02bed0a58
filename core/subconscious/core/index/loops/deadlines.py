"""What later messages do to a deadline that is nobody's task."""

from collections.abc import Iterator

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.reply import Remark
from subconscious.core.index.loops.scene import SAME_TOPIC, Scene
from subconscious.core.index.wording import plain
from subconscious.core.records import Draft
from subconscious.core.store.loops import Effect


def on_deadlines(clause: Remark, scene: Scene) -> Iterator[Effect]:
    topic = clause.topic
    among = [each for each in scene.candidates if each.loop.kind == "deadline" and each.loop.status == "open"]
    if not among or cues.is_question(clause.text):
        return
    named = [each for each in scene.named(topic, among) if topic.overlap(each.topic) >= SAME_TOPIC]
    focus = [each for each in scene.in_focus(among) if each.answered and not (each.drifted or topic.things)]
    for each in named or focus:
        if scene.may_move(each) and cues.POSTPONED.search(clause.text) and clause.due:
            yield clause.effect(each, "moved", None, clause.due)
        elif scene.may_move(each) and clause.from_waiter == "called_off":
            yield clause.closes(each, "cancelled", True)
        elif scene.message.from_me and clause.from_owner == "finished":
            yield clause.closes(each, "delivered", False)


def same_deadline(draft: Draft, scene: Scene) -> Effect | None:
    topic = scene.topic(draft.quote)
    fitting = [
        each
        for each in scene.candidates
        if each.loop.status == "open"
        and each.loop.kind in ("deadline", "action_item")
        and (each.loop.due == draft.due or scene.may_move(each))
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
