"""Fixes what a task's grants cover: its plan and its senders' addresses. `proposal`, `tick` and `Tasks` call it.

The plan is stored as JSON, so that a later parser can't widen it. Stored plans outlive releases: a new field of `Plan`
needs a default that changes nothing, and none may be renamed.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from subconscious.core.base.errors import UserError
from subconscious.core.domain.message import Party
from subconscious.core.domain.schedule import Schedule
from subconscious.core.domain.task import ANYONE, Task
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.senders import Sender, SenderStore
from subconscious.core.store.tasks.tasks import TaskStore
from subconscious.core.tasks.evaluate.situation import is_called
from subconscious.core.tasks.parse.grants import MAX_DESTINATION_CHARACTERS
from subconscious.core.tasks.parse.plan import Plan, Term, read_plan
from subconscious.core.tasks.parse.write_words import Asked, WriteWords
from subconscious.core.text.words import one_line, storable

_ADDRESS = r"[^\s@*<>,]+@[^\s@*<>,]+"
_DOMAIN = r"@?[\w-]+(?:\.[\w-]+)+"
# A phone number, or the name by which a chat knows someone.
_CHAT_SENDER = r"[^@*<>]+"


def read_senders(typed: Sequence[str]) -> tuple[str, ...] | None:
    """Check the senders that the user gave. None is anyone."""
    senders = [one_line(storable(each)).lower() for each in typed]
    if senders == [ANYONE]:
        return None
    for each in senders:
        valid = re.fullmatch(f"{_ADDRESS}|{_DOMAIN}|{_CHAT_SENDER}", each)
        if not valid or each == ANYONE or len(each) > MAX_DESTINATION_CHARACTERS:
            raise UserError(
                f"{one_line(each, 80)!r} is not one sender.",
                f"Give addresses such as name@example.org, domains such as @example.org, or only '{ANYONE}'.",
            )
    return tuple(dict.fromkeys(_as_address(each) or each for each in senders))


def known_senders(context: Context, plan: Plan, granted_seq: int | None = None) -> tuple[str, ...] | None:
    """Return the addresses of the senders that a task names, or None if it names none.

    For a grant that was given earlier, `granted_seq` is the last message indexed by then.
    """
    if not plan.senders:
        return None
    store = SenderStore(context.store.db)
    has_names = not all(map(_as_address, plan.senders))
    everyone = store.all(granted_seq) + store.only_written_to(granted_seq) if has_names else []
    found = []
    for name in plan.senders:
        if address := _as_address(name):
            found.append(address)
            continue
        called = [each for each in everyone if is_called(each.party, name)]
        for source_type in sorted({each.source_type for each in called}):
            found += _genuine(store, [each for each in called if each.source_type == source_type], name, granted_seq)
    return tuple(dict.fromkeys(found))


def with_scope(context: Context, task: Task) -> Task:
    """Give a grant from before scopes were stored the scope that it would have been given."""
    if not task.grants or task.plan is not None:
        return task
    plan = plan_of(task)
    return replace(task, plan=plan_json(plan), senders=known_senders(context, plan, task.added_seq))


def store_missing_scopes(context: Context) -> None:
    tasks = TaskStore(context.store.db)
    for task in tasks.all():
        if (scoped := with_scope(context, task)) is not task:
            tasks.update(task.id, plan=scoped.plan, senders=scoped.senders)


def _as_address(name: str) -> str | None:
    if re.fullmatch(_DOMAIN, name):
        return f"@{name.lower().removeprefix('@')}"
    return name.lower() if re.fullmatch(_ADDRESS, name) else None


def _genuine(store: SenderStore, called: list[Sender], name: str, granted_seq: int | None) -> list[str]:
    """Anyone can take a name. It belongs to those that the user has written to, or else to the first who bore it."""
    called = [each for each in called if each.before_grant] or called
    chosen = {each.key for each in called if store.was_written_to(each.party.address, granted_seq)}
    if not chosen:
        # A mail's date can be forged, so it must agree with the order in which they were stored.
        chosen = {min(called, key=lambda each: each.first_id).key} & {min(called, key=lambda each: each.first_at).key}
    # A firm writes from several addresses at its own domain.
    domains = {key.partition("@")[2] for key in chosen}
    own = {domain for domain in domains if is_called(Party(address=domain.rpartition(".")[0]), name)}
    return sorted(chosen | {each.key for each in called if each.key.partition("@")[2] in own})


def plan_json(plan: Plan) -> str:
    return json.dumps(asdict(plan), default=sorted)


def read_title(title: str, schedule: Schedule) -> Plan:
    """Read the words of a task whose schedule is settled."""
    return read_plan(title, bool(schedule.before), bool(schedule.waits_from))


def plan_of(task: Task) -> Plan:
    """A task without grants can send nothing unasked, so it gets today's reading of its words."""
    if task.plan is None:
        return read_title("" if task.system else task.title, task.schedule)
    plan = json.loads(task.plan, object_hook=_with_tuples)
    writes = plan["writes"]
    writes |= {"asked": tuple(Asked(**each) for each in writes["asked"]), "banned": frozenset(writes["banned"])}
    plan |= {
        "schedule": Schedule(**plan["schedule"]),
        "writes": WriteWords(**writes),
        "terms": tuple(Term(**each) for each in plan["terms"]),
        "fallback_terms": tuple(Term(**each) for each in plan.get("fallback_terms", ())),
        "topic": frozenset(plan["topic"]),
    }
    return Plan(**plan)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
