"""Defines what a language model was measured to be good at. Inference judges by it, and front ends show it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from subconscious.models.linear import sigmoid

Relation = Literal["same", "undoes", "needs"]
Topic = Literal["task", "answer", Relation]

# A model is trusted with a question if it ranks a yes above a no this often, and gets this share of the cases right.
TRUSTED_AUC, TRUSTED_SHARE = 0.8, 0.7

_JOBS: dict[Topic, str] = {
    "task": "matching messages to your tasks",
    "same": "spotting two versions of one fact",
    "undoes": "spotting a decision that was undone",
    "needs": "spotting a plan that can't hold",
    "answer": "telling whether a message answers a question",
}


@dataclass(frozen=True)
class Skill:
    """How one model does on one fixed question. Each case was scored with a threshold fitted to the others."""

    # The model's log-odds at which a yes and a no are equally likely, and what each further unit is worth.
    threshold: float
    slope: float
    auc: float
    found: int
    missed: int
    false_alarms: int
    rejected: int

    @property
    def cases(self) -> int:
        return self.found + self.missed + self.false_alarms + self.rejected

    @property
    def trusted(self) -> bool:
        return self.auc >= TRUSTED_AUC and self.found + self.rejected >= TRUSTED_SHARE * self.cases

    def chance(self, log_odds: float) -> float:
        return sigmoid(self.slope * (log_odds - self.threshold))

    def json(self) -> dict[str, Any]:
        return {"trusted": self.trusted, "cases": self.cases, **asdict(self)}


@dataclass(frozen=True)
class ModelCheck:
    model: str
    measured: dict[Topic, Skill]
    # What the app now goes by: `measured`, unless the model was measured on more cases before it was shipped.
    in_force: dict[Topic, Skill]
    connections: bool
    seconds: float

    def lines(self) -> list[str]:
        lines = [
            f"{'Trusted' if skill.trusted else 'Not trusted'} with {_JOBS[topic]}: "
            f"{skill.found + skill.rejected} of {skill.cases} right."
            for topic, skill in self.in_force.items()
        ]
        if not self.connections:
            lines.append("Not trusted with proposing connections of its own, which was measured separately.")
        if self.in_force == self.measured:
            return [*lines, "Its thresholds are now set from these examples."]
        right = sum(skill.found + skill.rejected for skill in self.measured.values())
        cases = sum(skill.cases for skill in self.measured.values())
        return [
            *lines,
            f"Those figures are from the full check, whose thresholds stay. Just now: {right} of {cases} right.",
        ]

    def json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "questions": {topic: skill.json() for topic, skill in self.in_force.items()},
            "measured": {topic: skill.json() for topic, skill in self.measured.items()},
            "connections": self.connections,
            "seconds": round(self.seconds),
        }
