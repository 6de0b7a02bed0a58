"""Defines the `insights`, `threads` and `context` commands, which `main` registers."""

from typing import Annotated

import typer

from subconscious.core.app import App, counted, one_line
from subconscious.core.cli.common import Id, Json, Limit, app_of, group
from subconscious.core.cli.light.output import DEFAULT_LIMIT, show, show_list, warning_line, when
from subconscious.core.domain.insight import ENDINGS, Evidence, Feedback, Insight, Thread

commands = typer.Typer()
insights = group(commands, "insights", "List every candidate insight with its score, or judge one.", lists=True)
threads = group(commands, "threads", "List the threads of thought, or end or judge one.", lists=True)

MinScore = Annotated[int, typer.Option(min=1, max=5, help="Only what would pass this threshold.")]

_FEEDBACK: dict[str | None, Feedback] = {"good-catch": "good_catch", "not-useful": "not_useful"}
_WIDTH = 110
_INDENT = "\n       "


def _verdict(feedback: Feedback | None) -> str:
    return f"; {feedback.replace('_', ' ')}" if feedback else ""


def _evidence_line(evidence: Evidence, app: App) -> str:
    origin = f"{when(evidence.timestamp, app)} {evidence.role}, {evidence.author} in message {evidence.message_id}"
    return f"{one_line(origin)}: “{one_line(evidence.quote, _WIDTH)}”"


def insight_line(insight: Insight, app: App) -> str:
    facts = f"score {insight.score}{_verdict(insight.feedback)}; {when(insight.timestamp, app)}. {insight.reason}"
    lines = [f"{insight.id:>5}  {insight.text}", facts, *(_evidence_line(each, app) for each in insight.evidence)]
    return _INDENT.join(lines) + warning_line(insight.warning)


def thread_line(thread: Thread, app: App) -> str:
    ending = f" ({ENDINGS[thread.ended_reason].lower()})" if thread.ended_reason else ""
    facts = (
        f"{thread.tier}{ending}; score {thread.score}{_verdict(thread.feedback)}; "
        f"evidence in {counted(thread.cycles, 'cycle')}, last {when(thread.state.last_evidence, app)}"
    )
    return _INDENT.join([f"{thread.id:>5}  {thread.text}", facts]) + warning_line(thread.warning)


@insights.callback()
def list_insights(
    context: typer.Context, min_score: MinScore = 1, limit: Limit = DEFAULT_LIMIT, as_json: Json = False
) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        found = app.rumination.insights(limit, min_score=min_score)
        show_list(as_json, found, lambda insight: insight_line(insight, app), "No insights.")


@insights.command("not-useful", help="Log that a candidate was not useful, and end its thread for good.")
@insights.command("good-catch", help="Log that a candidate was worth knowing.")
def judge_insight(context: typer.Context, insight_id: Id, as_json: Json = False) -> None:
    app = app_of(context)
    insight = app.rumination.insight_feedback(insight_id, _FEEDBACK[context.info_name])
    show(as_json, insight.json(), insight_line(insight, app))


@threads.callback()
def list_threads(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        show_list(as_json, app.rumination.threads(limit), lambda thread: thread_line(thread, app), "No threads.")


def _show(context: typer.Context, thread: Thread, as_json: bool) -> None:
    app = app_of(context)
    timeline = [_evidence_line(each, app) for each in thread.evidence]
    show(as_json, thread.json(), _INDENT.join([thread_line(thread, app), *timeline]))


@threads.command("show")
def show_thread(context: typer.Context, thread_id: Id, as_json: Json = False) -> None:
    """Show a thread with the timeline of its evidence."""
    _show(context, app_of(context).rumination.thread(thread_id), as_json)


@threads.command()
def dismiss(context: typer.Context, thread_id: Id, as_json: Json = False) -> None:
    """End a thread for good."""
    _show(context, app_of(context).rumination.dismiss(thread_id), as_json)


@threads.command("not-useful", help="Log that a thread was not useful, and end it for good.")
@threads.command("good-catch", help="Log that a thread was worth knowing. Agents get it first.")
def judge_thread(context: typer.Context, thread_id: Id, as_json: Json = False) -> None:
    _show(context, app_of(context).rumination.feedback(thread_id, _FEEDBACK[context.info_name]), as_json)


@commands.command("context")
def print_context(context: typer.Context, as_json: Json = False) -> None:
    """Print the preconscious buffer as agents get it: from shared sources only, and empty if there is nothing."""
    thoughts, text = app_of(context).preconscious()
    show(as_json, [thought.json() for thought in thoughts], text)
