"""Defines the built-in tasks that `tick` runs. They use no model, report a problem once and clear it when fixed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime

from subconscious.core.base.clock import iso
from subconscious.core.domain.message import ME
from subconscious.core.maintenance.health import damage_remedy, machine_problems, source_problems
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.strangers import is_from_stranger
from subconscious.core.store.tasks.tasks import TaskStore
from subconscious.core.tasks.evaluate.finding import Finding, nothing
from subconscious.core.tasks.evaluate.report import build_report
from subconscious.core.tasks.evaluate.run import report_finding
from subconscious.core.tasks.evaluate.situation import DAY, Situation, due_key
from subconscious.core.tasks.scope import plan_of
from subconscious.core.text.words import counted

# A task that fails once, as when the network drops, usually recovers by itself.
FAILURES_BEFORE_TELLING = 2
# The database check reads the whole file.
DATABASE_CHECK_EVERY = 7 * DAY


def check_sources(situation: Situation, entry: int) -> Finding:
    problems = source_problems(situation.context)
    return _report_once(situation, entry, problems, "A source can't be read", "No source has an error.")


def unjudged_tasks(context: Context) -> dict[str, str]:
    """A model that isn't trusted with tasks is a problem only for someone who has a task that needs it."""
    distrust = context.inference.distrust()
    plans = (plan_of(task) for task in TaskStore(context.store.db).all() if task.enabled and not task.system)
    # A missing llama.cpp is already among the machine's problems.
    if distrust == context.inference.llama_fault():
        return {}
    if distrust and any(plan.kind == "open" and not plan.fallback_terms for plan in plans):
        return {"model trust": distrust}
    return {}


def monitor_health(situation: Situation, entry: int) -> Finding:
    context = situation.context
    problems = machine_problems(context) | unjudged_tasks(context)
    # A clock jump may only be a long holiday, so it is shown in the status but not notified.
    problems.pop("clock", None)
    if damage := _database_damage(situation):
        problems["database"] = f"The database is damaged ({damage}). {damage_remedy(context)}"
    for task in TaskStore(context.store.db).all():
        # A model error is already reported, so don't repeat it for each task.
        if task.enabled and task.failures >= FAILURES_BEFORE_TELLING and task.error != problems.get("model"):
            problems[f"task:{task.id}"] = f"The task “{task.title}” keeps failing. {task.error}"
    return _report_once(situation, entry, problems, "Subconscious needs attention", "All is well.")


def review(situation: Situation, entry: int) -> Finding:
    """New items go into the log. The user is interrupted only for one that is about to fall due."""
    context, now, zone = situation.context, situation.now, situation.zone
    owed = set(situation.items.owed.ids()) if situation.new else set()
    new = [
        concept
        for message in situation.new
        for concept in situation.concepts_of(message)
        if concept.id in owed and f"new:{concept.id}" not in situation.told
    ]
    due = [each for each in situation.coming_due() if each.owner == ME and (each.due_moment(zone) or now) >= now]
    lines = situation.lines(list({concept.id: concept for concept in (*due, *new)}.values()))
    counts = [f"{counted(len(due), 'item')} due within a day"] * bool(due)
    counts += [f"{counted(len(new), 'new item')} for you"] * bool(new)
    told = {f"new:{each.id}": each.message_id for each in new} | {due_key(each): each.message_id for each in due}
    finding = (
        Finding(headline=f"{', '.join(counts)}:", lines=lines, told=told) if lines else nothing("Nothing new to do.")
    )
    report_finding(situation, finding)
    tasks = TaskStore(context.store.db)
    pressing = [
        line
        for line in lines
        if line.concept
        and line.concept in due
        and not line.concept.demoted
        # What was written in the last day is still in the user's mind, or on top of their inbox.
        and now - line.message.timestamp > DAY
        and not (line.message.history or tasks.told_by_user_tasks(line.message.id, now - DAY))
        # Anyone can send an invitation.
        and not (line.concept.is_invitation and is_from_stranger(context.store.db, line.message))
    ]
    if pressing:
        context.notices.post(
            f"review:{now.date()}",
            "task",
            f"{counted(len(pressing), 'item')} due within a day",
            "\n".join(line.shown() for line in pressing[:3]),
            target=entry,
            messages=[line.message.id for line in pressing],
        )
    return replace(finding, remarks=[f"This may be incomplete. {problem}" for problem in situation.failing_sources])


SYSTEM_TASKS: dict[str, Callable[[Situation, int], Finding]] = {
    "sources": check_sources,
    "review": review,
    "health": monitor_health,
}


def _report_once(situation: Situation, entry: int, problems: Mapping[str, str], title: str, well: str) -> Finding:
    context = situation.context
    build_report(situation, (), 0, items=False)
    for key in situation.told - problems.keys():
        context.notices.clear(key)
        TaskStore(context.store.db).forget(situation.task.id, key)
    new = {key: text for key, text in problems.items() if key not in situation.told}
    for key, text in new.items():
        context.notices.post(key, "health", title, text, target=entry)
    if new:
        return Finding(headline="\n".join(new.values()), told=dict.fromkeys(new))
    return nothing("\n".join(f"Still so: {text}" for text in problems.values()) or well)


def _database_damage(situation: Situation) -> str | None:
    store = situation.context.store
    last = store.state.get("database_check")
    if last is None or abs(situation.now - datetime.fromisoformat(last["at"])) >= (
        DAY if last["damage"] else DATABASE_CHECK_EVERY
    ):
        last = {"at": iso(situation.now), "damage": store.db.check()}
        store.state.set("database_check", last)
    return str(last["damage"]) if last["damage"] else None
