"""Maps each kind of `Ref` to the function that builds its details. The detail pane calls it."""

from collections.abc import Callable

from subconscious.core.app import App
from subconscious.desktop.content import Detail, Ref, RefKind
from subconscious.desktop.details import (
    activity,
    approvals,
    concepts,
    events,
    insights,
    messages,
    selection,
    sources,
    tasks,
)

_DESCRIBERS: dict[RefKind, Callable[[App, Ref], Detail]] = {
    "concept": concepts.concept_detail,
    "person": concepts.person_detail,
    "message": messages.message_detail,
    "approval": approvals.approval_detail,
    "thread": insights.thread_detail,
    "candidate": insights.candidate_detail,
    "task": tasks.task_detail,
    "entry": tasks.entry_detail,
    "job": activity.job_detail,
    "notice": activity.notice_detail,
    "source": sources.source_detail,
    "event": events.event_detail,
    "agenda": events.agenda_detail,
    "selection": selection.selection_detail,
    "stale": selection.stale_detail,
}


def describe(app: App, ref: Ref) -> Detail:
    return _DESCRIBERS[ref.kind](app, ref)
