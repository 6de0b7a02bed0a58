"""Validates a typed task, explains how it was understood and previews its result. `Tasks` calls it."""

from collections.abc import Sequence

from subconscious.core.base.errors import UserError
from subconscious.core.domain.approval import DRAFTS, SLACK_SELF, Grant
from subconscious.core.domain.job import Run
from subconscious.core.domain.schedule import Schedule
from subconscious.core.domain.search import Filter
from subconscious.core.domain.task import Preview, Proposal, Task
from subconscious.core.inference.gateway import ModelResting
from subconscious.core.maintenance.source_manager import SourceManager
from subconscious.core.runtime.context import Context
from subconscious.core.tasks.evaluate.audience import reaches_others, targets
from subconscious.core.tasks.evaluate.judged.judge import model_caveat, plan_to_run
from subconscious.core.tasks.evaluate.model_calls import Attempt
from subconscious.core.tasks.evaluate.rules import HEADINGS
from subconscious.core.tasks.evaluate.run import evaluate
from subconscious.core.tasks.evaluate.situation import Situation, is_called
from subconscious.core.tasks.meetings.upcoming import LOOK_AHEAD, task_meetings
from subconscious.core.tasks.parse.grants import covering, read_grants
from subconscious.core.tasks.parse.meeting_words import read_meeting_schedule
from subconscious.core.tasks.parse.plan import MYSELF, Plan, Term, read_plan
from subconscious.core.tasks.parse.schedule_words import read_schedule
from subconscious.core.tasks.parse.silence_words import USUAL_WAIT, wait_until
from subconscious.core.tasks.parse.timing import is_one_moment, run_once
from subconscious.core.tasks.parse.write_words import SENDER, Asked
from subconscious.core.tasks.scope import known_senders, plan_json, plan_of, read_senders, read_title
from subconscious.core.tasks.send.delivery import accounts_for
from subconscious.core.text.words import one_line, storable

MAX_TASK_CHARACTERS = 500
MAX_SCHEDULE_CHARACTERS = 200
# A sender that a task names is looked for among this many.
RECENT_MESSAGES = 2000
NO_MEETING = f"No such meeting is known in the next {LOOK_AHEAD.days} days."


def propose(
    context: Context, text: str, schedule: str | None, allow: Sequence[str], senders: Sequence[str] | None
) -> Proposal:
    title = _checked_title(text)
    timing, grants, now = _schedule(context, title, schedule), read_grants(allow), context.now()
    plan = plan_to_run(context, read_title(title, timing))
    asked = targets(context, plan, grants)
    meeting = next(task_meetings(context, timing, None, due=False), None) if timing.before else None
    first = meeting.notify.astimezone(now.tzinfo) if meeting else timing.next_run(now, 0, context.settings.zone)
    wanted = [
        Grant(each.action, DRAFTS if each.action == "mail.draft" else each.destination)
        for each in asked
        if each.action and each.destination and (each.destination != SENDER or each.action == "mail.draft")
    ]
    missing = [grant for grant in wanted if not covering(grants, grant.action, grant.destination)]
    outward = [*asked, *(Asked(grant.action, grant.destination) for grant in grants)]
    confirmed = None
    if senders is not None:
        confirmed = read_senders(senders)
    elif outward:
        confirmed = known_senders(context, plan)
    notes = _notes(context, plan, asked, grants)
    if timing.before and not meeting:
        notes.append(NO_MEETING)
    if grants and confirmed == ():
        notes.append("No sender's address is confirmed, so each write waits for your approval. Name it with --sender.")
    return Proposal(
        title=title,
        schedule=timing,
        first_run=first if first and first > now else None,
        understood=_understood(plan, asked, timing),
        grants=() if plan.writes.ask_first else tuple(missing),
        senders=confirmed,
        needs_sources=plan.kind != "reminder" and any(reaches_others(context, each) for each in outward),
        notes=tuple(notes),
    )


def draft_task(
    context: Context,
    text: str,
    schedule: str | None,
    sources: Sequence[str] | None,
    allow: Sequence[str],
    senders: Sequence[str] | None,
) -> Task:
    """Return a validated task, ready to be stored or previewed."""
    proposal, grants = propose(context, text, schedule, allow, senders), read_grants(allow)
    if senders and not grants:
        raise UserError("Senders limit a grant, and this task has none.", "Add --allow, or leave out --sender.")
    if proposal.needs_sources and not sources:
        raise UserError(
            "This task sends to other people, so it must name the sources that it may draw on.",
            "Choose them, with --source for each; `subconscious source list` shows the names.",
        )
    if sources is not None and not sources:
        raise UserError("A task needs at least one source.", "Choose one.")
    chosen = {source.id: source.name for source in map(SourceManager(context).named, sources or ())}
    return Task(
        id=0,
        title=proposal.title,
        system="",
        enabled=True,
        schedule=proposal.schedule,
        source_ids=tuple(chosen) if sources else None,
        sources=tuple(chosen.values()),
        grants=grants,
        senders=proposal.senders if grants else None,
        plan=plan_json(read_title(proposal.title, proposal.schedule)) if grants else None,
        counted_from=context.now(),
        added_seq=context.store.messages.last_seq(),
    )


def preview(context: Context, task: Task) -> Preview:
    lead, meeting = "", None
    if task.schedule.before:
        meeting = next(task_meetings(context, task.schedule, task.source_ids, due=False), None)
        lead = f"It runs {task.schedule.words}. " + ("For the next one, as things stand:\n" if meeting else NO_MEETING)
        if not meeting:
            return Preview(state="noop", result=lead, messages=(), writes=())
    situation = Situation(
        context, task, plan_to_run(context, plan_of(task)), task.added_seq, meeting=meeting and meeting.event
    )
    try:
        finding, intents = evaluate(situation, Run(manual=True), Attempt(task.added_seq))
    except ModelResting as why:
        raise UserError(
            f"This task needs the language model. {why}", "It can be added, and waits until then."
        ) from None
    writes = tuple(intent.write for intent in intents)
    return Preview(state=finding.state, result=lead + finding.result, messages=tuple(finding.cited), writes=writes)


def _checked_title(text: str) -> str:
    title = one_line(storable(text[: 2 * MAX_TASK_CHARACTERS]))
    if len(text.strip()) > MAX_TASK_CHARACTERS:
        raise UserError(f"A task has at most {MAX_TASK_CHARACTERS} characters.", "Shorten it, or make it two.")
    if not any(map(str.isalpha, title)):
        raise UserError("The task has no words.", 'Say what to do, such as "Check urgent emails".')
    return title


def _is_rhythm(words: str) -> bool:
    try:
        return bool(words and (read_meeting_schedule(words) or read_schedule(words)))
    except UserError:
        return False


def _schedule(context: Context, title: str, words: str | None) -> Schedule:
    if words and len(words) > MAX_SCHEDULE_CHARACTERS:
        raise UserError(f"A schedule has at most {MAX_SCHEDULE_CHARACTERS} characters.", "Write it as cron.")
    words = (words or "").strip()
    plan = read_plan(title, may_wait=not _is_rhythm(words))
    if plan.kind == "silence":
        return wait_until(words or plan.once or USUAL_WAIT, context.now(), context.settings.zone)
    schedule, once = (read_meeting_schedule(words) or read_schedule(words)) if words else plan.schedule, plan.once
    if plan.unread and not words:
        once = f"{plan.unread} {plan.once}".strip()
        if plan.kind != "reminder" or schedule.timed or not is_one_moment(once, context.now()):
            raise UserError(
                f"{plan.unread!r} can't be read as part of the schedule.",
                'Write one moment ("on Friday at 9") or a rhythm ("every Monday and Friday",'
                ' "every year on March 20", "before each meeting with Dana"),'
                " in your own time zone, or give it with --schedule.",
            )
    if once and not schedule.timed:
        return run_once(once, context.now(), context.settings.zone)
    if plan.kind == "reminder" and not schedule.timed:
        raise UserError("The reminder doesn't say when.", 'Add a time, such as "tomorrow at 9" or "every Monday".')
    return schedule


def _understood(plan: Plan, asked: list[Asked], schedule: Schedule) -> str:
    topic = " or ".join("you" if term == Term(MYSELF) else f"“{term.words}”" for term in plan.terms)
    scope = "".join(
        f" {lead} {' or '.join(names)}"
        for lead, names in (
            ("in", (*plan.types, *plan.places)),
            ("from" if plan.kind != "list" else "with", plan.people),
        )
        if names
    )
    about = f"{scope}, where {topic} is mentioned" if topic else scope
    does = {
        "silence": f"Waits for a message from {(' and ' if plan.from_each else ' or ').join(plan.people)}"
        + f" about {topic}" * bool(topic),
        "watch": f"Watches for new messages{about}",
        "urgent": f"Finds what is urgent{about}",
        "list": f"Lists the items {' and those '.join(HEADINGS[name] for name in plan.lists)}{about}",
        "summary": f"Summarises what is new{about}",
        "reminder": f"Says “{plan.text}”",
        "open": f"Reads all that is new{scope}, has the language model judge the likeliest messages",
    }[plan.kind]
    if schedule.before and plan.kind == "summary":
        does = f"Makes the meeting's brief{about}"
    elif schedule.before and plan.kind != "reminder":
        does += ", keeping to the meeting's people"
    verbs = {
        "slack.post": "posts to",
        "mail.send": "mails",
        "mail.forward": "forwards to",
        "mail.draft": "drafts replies to",
    }
    writes = [f"{verbs[each.action]} {each.destination}" for each in asked if each.action and each.destination]
    when = f" {schedule.words}" if schedule.before or schedule.waits_from else ""
    when += ", if none has come" * bool(schedule.waits_from)
    return f"{does}, and {' and '.join(writes) or 'tells you'}{when}."


def _notes(context: Context, plan: Plan, asked: list[Asked], grants: tuple[Grant, ...]) -> list[str]:
    notes = [caveat] if plan.kind == "open" and (caveat := model_caveat(context)) else []
    if any(not each.destination for each in asked):
        notes.append("It doesn't say where to send. Name an address or a #channel, in its words or in a grant.")
    if Asked("slack.post") in plan.writes.asked and Asked("slack.post", SLACK_SELF) in asked:
        notes.append("It names no channel, so it posts to yourself. A grant such as slack.post:#team changes that.")
    if plan.writes.ask_first and asked:
        notes.append("It asks for your approval, so each write becomes a card.")
    for action in dict.fromkeys(each.action for each in asked):
        if action and not accounts_for(context, action):
            notes.append(f"No account is connected that can do {action}.")
    for grant in grants:
        if not any(each.action == grant.action and each.destination in (grant.destination, SENDER) for each in asked):
            notes.append(f"Its words don't ask for {grant}, so that grant is not used.")
    notes += [
        f"No {each} messages have been read yet."
        for each in plan.types
        if not context.store.messages.find(Filter(source_type=each), 1)
    ]
    if plan.people and plan.kind != "list":
        senders = {message.sender for message in context.store.messages.find(Filter(), RECENT_MESSAGES)}
        notes += [
            f"No recent sender is called “{name}”, so it may find nothing. Use their name, address or domain."
            for name in plan.people
            if not any(is_called(sender, name) for sender in senders)
        ]
    return notes
