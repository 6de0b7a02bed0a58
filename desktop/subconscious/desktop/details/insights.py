"""Builds rows and details for insight threads and candidates. The Insights and Today pages and `lookup` call it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from subconscious.core.app import App, counted, one_line, printable
from subconscious.core.domain.insight import ENDINGS, Evidence, Feedback, Insight, Thread
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Block, Detail, Navigator, Ref, Row, facts, section
from subconscious.desktop.details.messages import evidence, open_original_action, warning_blocks
from subconscious.desktop.formatting import capital, joined, moment, stamp

TIERS = {"preconscious": "Preconscious", "developing": "Developing", "fresh": "Fresh", "faded": "Faded"}
_TIER_MEANINGS = {
    "fresh": "Noticed once",
    "developing": "New evidence has come",
    "preconscious": "It keeps coming up, so your agents may be told",
}
_ROLES = {
    "sign": "",
    "usual": "As usual",
    "change": "Changed just before",
    "mention": "Mentioned",
    "settled": "Settled",
}
_VERDICTS = {"good_catch": "Good catch", "not_useful": "Not useful", None: ""}


def thread_row(thread: Thread, now: datetime) -> Row:
    ended = ENDINGS[thread.ended_reason] if thread.ended_reason else ""
    advice = "" if ended else one_line(thread.advice)
    return Row(
        one_line(thread.title),
        Ref("thread", thread.id),
        "concern" if thread.signal == "clash" else "insight",
        note=ended or f"Score {thread.score}",
        tone="muted" if ended else "accent",
        detail=joined(
            advice or counted(len(thread.evidence), "quote"), "Good catch" * (thread.feedback == "good_catch")
        ),
        side=stamp(thread.state.last_evidence, now),
        faint=bool(ended),
    )


def thread_detail(app: App, ref: Ref) -> Detail:
    thread, now = app.rumination.thread(ref.id), app.now()
    if thread.signal == "clash":
        return _clash_detail(app, thread)
    standing = ENDINGS[thread.ended_reason] if thread.ended_reason else _TIER_MEANINGS.get(thread.tier)
    blocks = [
        Block("text", f"{TIERS[thread.tier]} insight", tone="muted"),
        Block("title", one_line(thread.title)),
        *warning_blocks(thread.warning),
        *([Block("text", printable(thread.text))] if thread.text != thread.title else []),
        *facts(
            ("Standing", standing),
            ("Score", joined(f"{thread.score} of 5", _VERDICTS[thread.feedback])),
            ("Noticed", f"{capital(moment(thread.started, now))}, with evidence in {counted(thread.cycles, 'cycle')}"),
        ),
    ]
    if thread.concept_id:
        blocks.append(Block("fact", "Show the item", "About", link=Ref("concept", thread.concept_id)))
    return _with_timeline(app, blocks, _feedback_actions(thread.feedback, thread.id), thread.evidence)


def _clash_detail(app: App, thread: Thread) -> Detail:
    ended, advice = ENDINGS[thread.ended_reason] if thread.ended_reason else "", thread.advice
    sides = [(each.message_id, each.quote, "") for each in thread.evidence if each.role == "sign"]
    later = [(each.message_id, each.quote, _ROLES[each.role]) for each in thread.evidence if each.role != "sign"]
    item = [Block("text", "Show the item", link=Ref("concept", thread.concept_id))] if thread.concept_id else []
    blocks = [
        Block("text", joined("Clash", ended, _VERDICTS[thread.feedback] * (not ended)), tone="muted"),
        Block("title", one_line(thread.title)),
        *warning_blocks(thread.warning),
        Block("text", printable(thread.gist)),
        *section("What to do next", [Block("text", printable(advice)), *item] if advice and not ended else []),
        *section("Both sides", evidence(app, sides)),
        *section("Since then", evidence(app, later)),
    ]
    return Detail(blocks, _feedback_actions(thread.feedback, thread.id))


def candidate_row(insight: Insight, threshold: int, now: datetime) -> Row:
    passes = insight.score >= threshold
    return Row(
        one_line(insight.text, 240),
        Ref("candidate", insight.id),
        "insight",
        note=f"Score {insight.score}",
        tone="accent" if passes else "muted",
        detail=joined(_VERDICTS[insight.feedback], one_line(insight.reason)),
        side=stamp(insight.timestamp, now),
        faint=not passes,
    )


def candidate_detail(app: App, ref: Ref) -> Detail:
    insight = app.rumination.insight(ref.id)
    blocks = [
        Block("text", joined("Candidate", moment(insight.timestamp, app.now())), tone="muted"),
        Block("title", f"{'Kept' if insight.kept else 'Dropped'}, with a score of {insight.score}"),
        Block("text", printable(insight.text)),
        *warning_blocks(insight.warning),
        *facts(("Because", printable(insight.reason)), ("You said", _VERDICTS[insight.feedback])),
    ]
    if insight.thread_id:
        blocks.append(Block("fact", "Show its thread", "Thread", link=Ref("thread", insight.thread_id)))
    actions = _feedback_actions(insight.feedback, insight.thread_id, insight.id)
    return _with_timeline(app, blocks, actions, insight.evidence)


def _with_timeline(app: App, blocks: list[Block], actions: list[Action], quotes: Sequence[Evidence]) -> Detail:
    timeline = evidence(app, ((each.message_id, each.quote, _ROLES[each.role]) for each in quotes))
    latest = app.memory.message(quotes[-1].message_id) if quotes else None
    return Detail(blocks + section("Timeline", timeline), actions + open_original_action(latest))


def _feedback_actions(given: Feedback | None, thread_id: int | None, candidate_id: int = 0) -> list[Action]:
    def give(verdict: Feedback, window: Navigator) -> None:
        if thread_id:
            window.correct(lambda app: app.corrections.judge(thread_id, verdict))
        else:
            window.perform(lambda app: app.rumination.insight_feedback(candidate_id, verdict), "Noted.")

    good, useless = (
        Command.GOOD_CATCH.does(partial(give, "good_catch")),
        Command.NOT_USEFUL.does(partial(give, "not_useful")),
    )
    return {None: [good, useless], "good_catch": [useless], "not_useful": []}[given]
