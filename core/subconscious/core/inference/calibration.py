"""Fits and keeps each model's thresholds for the fixed yes/no questions. `gateway` and the model check use it.

Small models rank cases well, but each leans its own way on each question, so its plain yes or no means little.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from subconscious.core.domain.reports.model_check import Skill, Topic
from subconscious.core.inference.questions import YES
from subconscious.core.store.db.state import StateStore
from subconscious.models.language import Answer

SHIPPED_FILE = Path(__file__).with_name("calibrations.json")
# From this chance on, a yes needs no other evidence.
SURE = 0.8
# Stands in for the log-odds of a server that gives only its answer.
BARE_LOG_ODDS = 7.0
LONGEST_ODDS = 1e13
# A few cases that happen to be far apart must not make the model look infallible.
MIN_SPREAD = 0.25
# A model that nobody has measured is taken at its word.
UNMEASURED = Skill(threshold=0, slope=1, auc=1, found=0, missed=0, false_alarms=0, rejected=0)


class Judgement(NamedTuple):
    # The chance of a yes, if a yes and a no were equally likely beforehand.
    chance: float

    @property
    def yes(self) -> bool:
        return self.chance > 0.5

    @property
    def sure(self) -> bool:
        return self.chance >= SURE


def log_odds(answer: Answer) -> float:
    """The log-odds of a yes."""
    sign = 1 if answer.text == YES else -1
    if answer.confidence is None:
        return sign * BARE_LOG_ODDS
    floor = 1 / LONGEST_ODDS
    return sign * math.log(max(answer.confidence, floor) / max(1 - answer.confidence, floor))


def fit(yes: Sequence[float], no: Sequence[float]) -> Skill:
    """Fit two bell curves of one width to the log-odds of the true and the false cases, at least two of each."""
    yes_mean, no_mean = fmean(yes), fmean(no)
    gap = yes_mean - no_mean
    variance = fmean([(each - yes_mean) ** 2 for each in yes] + [(each - no_mean) ** 2 for each in no])
    found = sum(each > (_mean_without(yes, each) + no_mean) / 2 for each in yes)
    false_alarms = sum(each > (yes_mean + _mean_without(no, each)) / 2 for each in no)
    return Skill(
        threshold=round((yes_mean + no_mean) / 2, 3),
        slope=round(gap / max(variance, (MIN_SPREAD * gap) ** 2), 3) if gap > 0 else 0,
        auc=round(fmean((one > other) + (one == other) / 2 for one in yes for other in no), 3),
        found=found,
        missed=len(yes) - found,
        false_alarms=false_alarms,
        rejected=len(no) - false_alarms,
    )


def _mean_without(values: Sequence[float], one: float) -> float:
    return (sum(values) - one) / (len(values) - 1)


class Calibration:
    def __init__(self, state: StateStore, name: str, model_version: str) -> None:
        """`name` is the catalogue's, if any. What was measured on another `model_version` is ignored."""
        self._state = state
        self._shipped: dict[str, Any] = shipped().get(name, {})
        self._key = f"calibration:{model_version}"

    def skill(self, topic: Topic) -> Skill:
        """Of this home's measurement and the shipped one, return the one with more cases."""
        known = [Skill(**each[topic]) for each in (self._state.get(self._key, {}), self._shipped) if topic in each]
        return max(known, key=lambda skill: skill.cases, default=UNMEASURED)

    @property
    def connections(self) -> bool:
        """Whether the connections that the model proposes freely are worth asking for. Only a measurement says no."""
        return bool(self._shipped.get("connections", True))

    def save(self, skills: Mapping[Topic, Skill]) -> None:
        """A short check doesn't replace a full one."""
        stored = self._state.get(self._key, {})
        better = {topic: asdict(skill) for topic, skill in skills.items() if skill.cases >= self.skill(topic).cases}
        self._state.set(self._key, stored | better)


@cache
def shipped() -> dict[str, Any]:
    """What `model check --full` measured for the models of the catalogue, by name."""
    return dict(json.loads(SHIPPED_FILE.read_bytes()))
