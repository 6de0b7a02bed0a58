"""Evaluates a user's task with the evaluator for its kind, and sends nothing. `tick` and `proposal` call it."""

from dataclasses import replace

from subconscious.core.base.errors import UserError
from subconscious.core.domain.event import Event
from subconscious.core.domain.job import Run
from subconscious.core.tasks.evaluate import rules
from subconscious.core.tasks.evaluate.audience import targets
from subconscious.core.tasks.evaluate.finding import UNADDRESSED, Finding
from subconscious.core.tasks.evaluate.judged.judge import Judge
from subconscious.core.tasks.evaluate.model_calls import Asker, Attempt
from subconscious.core.tasks.evaluate.report import build_report
from subconscious.core.tasks.evaluate.silence import Silence
from subconscious.core.tasks.evaluate.situation import Situation
from subconscious.core.tasks.evaluate.summary import summarise
from subconscious.core.tasks.evaluate.writes import Composer, Intent
from subconscious.core.tasks.parse.plan import Plan
from subconscious.core.tasks.parse.write_words import SENDER
from subconscious.core.text.calendar_words import day_words
from subconscious.core.text.words import counted, one_line

MAX_TITLE_CHARACTERS = 80
MAX_NAMES = 4

_RULES = {
    "watch": rules.watch,
    "urgent": rules.urgent,
    "list": rules.listing,
    "reminder": rules.reminder,
    # Only before a meeting. Other summaries are shortened by the model.
    "summary": rules.briefing,
}


def needs_model(plan: Plan) -> bool:
    """Whether the task waits while the model rests. A summary falls back on quotes instead."""
    return plan.kind == "open" or any(asked.destination == SENDER for asked in plan.writes.asked)


def evaluate(situation: Situation, run: Run, attempt: Attempt) -> tuple[Finding, list[Intent]]:
    """Raises `ModelResting` if it has to wait, and `Interrupted` if the run is stopped."""
    context, task, plan = situation.context, situation.task, situation.plan

    def local() -> Asker:
        return Asker(context.inference.local(run), "local", run, attempt)

    def deep() -> Asker:
        return Asker(context.inference.deep(run), "deep", run, attempt)

    if task.source_ids is not None and not task.sources and plan.kind != "reminder":
        raise UserError("Every source of this task was erased.", "Remove the task, and add it again with others.")
    unaddressed = next((each.action for each in targets(context, plan, task.grants) if not each.destination), None)
    if plan.kind == "open":
        finding = Judge(situation, run, local, deep).conclude(unaddressed)
    elif plan.kind == "silence":
        finding = Silence(situation).conclude()
    elif plan.kind == "summary" and not situation.meeting:
        finding = summarise(situation, local)
    else:
        finding = _RULES[plan.kind](situation)
        report_finding(situation, finding)
    remarks = [*finding.remarks, *[UNADDRESSED] * bool(unaddressed and finding.state == "act")]
    if plan.kind != "reminder":
        if situation.withheld:
            remarks.append(
                f"Left out, because other people read this: {counted(len(situation.withheld), 'message')} from direct"
                ' or private conversations. To include one, name it in the task, as in "#hr" or "my chat with Dana".'
            )
        remarks += [f"This may be incomplete. {problem}" for problem in situation.failing_sources]
    finding = replace(finding, remarks=remarks)
    if not situation.meeting:
        return finding, Composer(situation, finding, local).intents()
    told = _about_meeting(situation, situation.meeting, finding, named=True)
    # The words of a reminder are sent exactly as the user wrote them.
    if plan.kind != "reminder":
        named = situation.may_name_meeting
        finding = told if named else _about_meeting(situation, situation.meeting, finding, named=False)
    return told, Composer(situation, finding, local).intents()


def _about_meeting(situation: Situation, event: Event, finding: Finding, *, named: bool) -> Finding:
    """Say which meeting a finding is for. Its messages are attached, so that the result is erased with them."""
    title, names = "the meeting", []
    if named:
        title = f"“{one_line(event.title, MAX_TITLE_CHARACTERS)}”"
        if situation.plan.kind == "summary":
            coming = [each for each in situation.brief.people if each.response != "declined"]
            names = [one_line(each.name, MAX_TITLE_CHARACTERS) for each in coming[:MAX_NAMES]]
            names += [f"{len(coming) - MAX_NAMES:,} more"] * (len(coming) > MAX_NAMES)
    people = f", with {', '.join(names)}" if names else ""
    return replace(
        finding,
        headline=f"Before {title} on {day_words(event.start, situation.zone)}{people}. {finding.headline}",
        consulted=[*finding.consulted, *situation.context.store.messages.by_ids(event.message_ids).values()],
    )


def report_finding(situation: Situation, finding: Finding) -> None:
    """Build the report for a rule's finding: its lines first, then the other new messages."""
    found = {line.message.id: line for line in finding.lines}
    ranked = sorted(situation.ranked(situation.new), key=lambda message: message.id not in found)
    lines = (found.get(message.id) or situation.excerpt(message) for message in ranked)
    build_report(situation, lines, len(ranked), items=bool(ranked or found))
