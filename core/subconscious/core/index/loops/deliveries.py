"""Words that say a task is done, and whether it is this task."""

import re
from collections.abc import Iterator, Sequence

from subconscious.core.index.loops import cues
from subconscious.core.index.loops.owner_cues import ANY_TASK_DONE, DONE_WITH_IT, OWN_OBJECT, owner_cue
from subconscious.core.index.loops.reply import Remark, Reply
from subconscious.core.index.loops.scene import SAME_TOPIC, Candidate
from subconscious.core.index.loops.topics import topic_of
from subconscious.core.index.wording import any_of, plain
from subconscious.core.store.loops import Effect

FEW_STATEMENTS = 5

# What people do on the way to a result, unless it is the very thing that was asked.
_STEP = any_of(
    r"logged|escalated|raised|put (?:the|your|this) \w+ to|\w+ed (?:\w+ ){0,2}for (?:approval|review|sign-?off)",
    r"forwarded|passed|e-?mailed|called|rang|texted|messaged|contacted|reached|spoken?|talked|discussed|printed|opened",
    r"downloaded|reproduced|looked|read|skimmed|saw|left|arrived|landed|found|made a start|(?:is|are|'s) scheduled",
    r"narrowed|traced|identified|investigated|drafted|prepared|had a (?:\w+ )?look",
)
# Asking someone else for what the task needs, or noting it for later.
_PREPARES = any_of(
    r"(?:sent|dropped|shot|wrote|put in|send|drop|write|made|set|add(?:ed)?|created?|opened|filed) (?:\w+ ){0,3}an? "
    r"(?:quick )?(?:note|message|e-?mail|text|line|reminder|request|query|ticket|task)",
    r"to (?:get|ask|request|find out|(?:check|see) (?:if|whether))|asking",
)
_ASKS_TO_WRITE = any_of(
    _PREPARES.pattern, r"(?:you|please) (?:e-?mail|message|text|write|ping|reply|call|ring|invite|introduce)"
)
_DRAFT = any_of(r"draft|outline|preview|sample|template|example|old|previous|last \w+'s")
_MADE = any_of(r"finished|written|completed?|is done")
_READY = any_of(r"ready")
_BUT_ONLY = any_of(r"only|mine|locally|(?:on|in) my|i think|i hope|hopefully|in theory|sort of|kind of")
_BOUGHT = any_of(r"bought|ordered")
_GETTING = ("buy", "pay", "book", "bring", "renew")
_PURPOSE = re.compile(r" to (?=[a-z]+\b).*")
_DATED_THING = re.compile(r"\bfor (?:the |next |this )?(?:\w+day|tomorrow|week|\d)")


def deliveries(clause: Remark, reply: Reply, among: Sequence[Candidate]) -> Iterator[Effect]:
    """What a clause with a result in it delivers."""
    scene, topic, handed = reply.scene, clause.topic, clause.from_owner == "handed"
    named = scene.named(topic, among) or (scene.named(reply.file_topic, among) if handed else [])
    focus = [] if clause.aside or clause.from_owner == "terse" else scene.in_focus(among)
    doing = [each for each in among if each.in_thread and topic.same_action(each.topic)]
    # In a mail thread, "ten reams ordered" is about the paper.
    if len(doing) == 1 and not clause.aside and not (topic.things and (scene.in_chat or focus)):
        focus = doing
    for each in named or focus:
        # In a mail thread, "the spring list" may well be "the price list".
        another = each.ask.sending and topic.other_kind(each.topic) and (scene.in_chat or not each.in_thread)
        if another or (not handed and is_only_a_step(clause, each)):
            continue
        sure = _delivers_named(clause, reply, each) if named else _delivers_unnamed(clause, reply, each)
        if sure is not None:
            only = len(named or focus) == 1 or cues.ALL_OF_THEM.search(clause.text)
            sure = sure and bool(only and (each.by_owner or named)) and not _falls_short(clause, reply, each)
            yield clause.closes(each, "delivered", sure)


def is_only_a_step(remark: Remark, each: Candidate) -> bool:
    """ "Forwarded it to accounts" pays no invoice, and "printed it to read" is not having read it."""
    text = remark.text
    if each.ask.step and not each.ask.opinion:
        return False
    if _PREPARES.search(text) and not (_ASKS_TO_WRITE.search(plain(each.loop.quote)) or DONE_WITH_IT.search(text)):
        return not remark.topic.same_action(each.topic) or each.ask.sending
    if (
        _BOUGHT.search(text)
        and remark.topic.actions == {"buy"}
        and each.topic.actions
        and each.topic.actions.isdisjoint(_GETTING)
    ):
        return True  # "Bought the card" has not posted it.
    step = _STEP.search(text)
    if step is None or (each.ask.step and step[0] not in ("printed", "downloaded", "opened")):
        return False
    return (
        not topic_of(_PURPOSE.sub("", text)).same_action(each.topic) and owner_cue(text[: step.start()]) != "finished"
    )


def _falls_short(clause: Remark, reply: Reply, each: Candidate) -> bool:
    """Whether it reports something less than, or other than, what was asked."""
    text, asked, topic = clause.text, plain(each.loop.quote), clause.topic
    if any(draft not in asked for draft in _DRAFT.findall(text)) or topic.other_kind(each.topic):
        return True
    if _BUT_ONLY.search(text) or topic.other_destination(each.topic):
        return True
    if topic.shared(each.topic) and topic.leads_elsewhere(each.topic):
        return True
    if topic.same_action(each.topic) and not each.ask.sending:
        return False
    today = reply.scene.message.timestamp.toordinal()
    if clause.due and clause.due.toordinal() > today and not _DATED_THING.search(text):
        return True
    if clause.from_owner == "handed" or topic.same_action(each.topic):
        return False
    # What is finished has not been sent for that, and what is ready has not been published.
    if (_MADE.search(text) and "send" in each.topic.actions) or (
        _READY.search(text) and each.topic.actions - {"write"}
    ):
        return True
    return bool(topic.actions and not ANY_TASK_DONE.search(text))


def _delivers_named(clause: Remark, reply: Reply, each: Candidate) -> bool | None:
    """Whether words that name the item surely deliver it. None if they don't at all."""
    topic, handed = clause.topic, clause.from_owner == "handed"
    fits = _action_fits(clause, each) and not topic.other_names(each.topic)
    close = max(topic.overlap(each.topic), reply.file_topic.overlap(each.topic)) >= SAME_TOPIC
    close = close or (each.in_thread and topic.same_action(each.topic) and not each.ask.sending)
    if not (close or each.near) or not (each.in_thread or (fits and (each.heard or not handed))):
        return None
    elsewhere = each.ask.sending if handed else topic.same_action(each.topic)
    return close and fits and each.heard and (each.in_thread or elsewhere)


def _delivers_unnamed(clause: Remark, reply: Reply, each: Candidate) -> bool | None:
    text, topic, handed = clause.text, clause.topic, clause.from_owner == "handed"
    fits, done_with_it = _action_fits(clause, each), bool(DONE_WITH_IT.search(text))
    # A long discussion is full of past tenses and links, and a stranger to the task has less reason to report on it.
    if len(reply.statements) > (FEW_STATEMENTS if each.by_owner else 1) and not (done_with_it or reply.files):
        return None
    if not topic.things:
        if cues.URL.fullmatch(text):
            expected = each.ask.sending or not (reply.scene.in_chat and each.acknowledged)
            return False if each.near and expected else None
        if not (each.near or (fits and not each.drifted) or done_with_it):
            return None
        # "Booked the day off" has an object, though it is no thing to us.
        elsewhere = not each.ask.sending and not handed and OWN_OBJECT.search(text)
        return fits and not elsewhere and (each.near or (each.answered and done_with_it))
    # It names something else, which may be the same thing in other words.
    if not (each.answered and each.by_owner) or topic.differs(each.topic):
        return None
    # The "fix" of "fix is live" is the task's own verb.
    echoes = topic.same_action(each.topic) and not OWN_OBJECT.search(text) and not each.drifted
    if clause.is_other_talk(each) and not echoes:
        return None
    if topic.actions & each.topic.actions and each.topic.things and not handed and OWN_OBJECT.search(text):
        return None
    return fits and done_with_it


def _action_fits(clause: Remark, each: Candidate) -> bool:
    return not clause.topic.other_action(each.topic) or (clause.from_owner == "handed" and each.ask.sending)
