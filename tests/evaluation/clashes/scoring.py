"""Sorts a replay's kept insights into clashes caught, false interruptions and other threads, and sums them by kind."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.evaluation.clashes.cases import KINDS, Case

# Every other signal says that two messages bear on each other, and so counts as claiming a clash.
ONE_SIDED = {"stopped", "figure", "due", "unanswered", "concern"}


class Kept(NamedTuple):
    day: int
    thread: int
    signal: str
    text: str
    # The case and side of each planted message that it cites.
    cites: set[tuple[int, str]]

    def __str__(self):
        return f"day {self.day} [{self.signal}] {self.text}"


@dataclass
class Score:
    days: int
    cases: list[Case]
    caught: list[Case] = field(default_factory=list)
    # False interruptions: threads that rest on a twin, and those that claim a clash which was not planted.
    on_twins: list[tuple[Case, Kept]] = field(default_factory=list)
    unplanted: list[Kept] = field(default_factory=list)
    # Threads that claim no clash, from real mail alone or from one side of a clash.
    other_real: list[Kept] = field(default_factory=list)
    other_planted: list[Kept] = field(default_factory=list)
    # Threads on a clash that had passed, or that already had a thread.
    needless: list[Kept] = field(default_factory=list)
    real_mails: int = 0
    model_calls: int = 0
    log: list = field(default_factory=list)

    @property
    def missed(self):
        return [case for case in self.cases if case.is_clash and case not in self.caught]


def judge(scenario, kept):
    """`kept` is oldest first. A thread that never cites both sides of a clash is judged by its first insight."""
    score, threads = Score(scenario.days, scenario.cases), defaultdict(list)
    for insight in kept:
        threads[insight.thread].append(insight)
    for insights in threads.values():
        found = [
            (case, insight.day)
            for insight in insights
            for number, case in enumerate(scenario.cases)
            if case.is_clash and {(number, "a"), (number, "b")} <= insight.cites
        ]
        if new := {case for case, day in found if day <= case.last_day}.difference(score.caught):
            score.caught += new
        elif found:
            score.needless.append(insights[0])
        else:
            _sort_stray(score, insights[0])
    return score


def _sort_stray(score, insight):
    cited = [score.cases[number] for number, _ in sorted(insight.cites)]
    if twins := [case for case in cited if not case.is_clash]:
        score.on_twins.append((twins[0], insight))
    elif insight.signal not in ONE_SIDED:
        score.unplanted.append(insight)
    else:
        (score.other_planted if cited else score.other_real).append(insight)


def summary(scores):
    def every(name):
        return [each for score in scores for each in getattr(score, name)]

    def row(label, belongs):
        cases, caught = list(filter(belongs, every("cases"))), sum(map(belongs, every("caught")))
        clashes, alarms = sum(case.is_clash for case in cases), sum(belongs(case) for case, _ in every("on_twins"))
        twins = f"; {alarms} threads on {len(cases) - clashes} twins" if len(cases) > clashes else ""
        return f"{label}: caught {caught} of {clashes} ({caught / max(1, clashes):.0%}){twins}"

    def rate(*names):
        count = sum(len(every(name)) for name in names)
        return f"{count} ({count / weeks:.2f} a week)"

    weeks = sum(score.days for score in scores) / 7
    lines = [
        *(row(kind, lambda case, kind=kind: case.kind == kind) for kind in KINDS),
        row("indirect", lambda case: case.is_indirect),
        row("all", lambda case: True),
        f"false interruptions: {rate('on_twins', 'unplanted')}, of which unplanted clashes: {rate('unplanted')}",
        f"other threads from the real mail: {rate('other_real')}",
        f"other threads on one side of a clash: {rate('other_planted')}; late or repeated: {rate('needless')}",
        f"{weeks:.1f} weeks, {sum(score.real_mails for score in scores)} real mails, "
        f"{sum(score.model_calls for score in scores)} model calls",
    ]
    return "\n".join(lines)


def errors(score):
    yield from (f"missed {case.kind}: {case.about}" for case in score.missed)
    yield from (f"on a twin ({case.about}): {insight}" for case, insight in score.on_twins)
    for name in ("unplanted", "other_real", "other_planted", "needless"):
        yield from (f"{name.replace('_', ', ')}: {insight}" for insight in getattr(score, name))
