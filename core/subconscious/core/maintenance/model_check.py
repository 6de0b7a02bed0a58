"""Measures a language model on the made-up cases that ship with the app. `model_manager` calls it."""

from collections.abc import Callable
from pathlib import Path

from subconscious.core.domain.reports.model_check import Skill, Topic
from subconscious.core.inference import calibration, questions
from subconscious.core.recall.ask.writer import holds_answer
from subconscious.models.language import Answer, Question
from subconscious.models.progress import Reporter

CASES = Path(questions.__file__).with_name("cases")
# How many of each question's cases the short check takes.
SHORT: dict[Topic, int] = {"task": 20, "same": 12, "undoes": 12, "needs": 12, "answer": 12}


def measure(ask: Callable[[Question], Answer], reporter: Reporter, stage: str, *, full: bool) -> dict[Topic, Skill]:
    cases = [(topic, *case) for topic, count in SHORT.items() for case in read_cases(topic)[: None if full else count]]
    scores: dict[tuple[Topic, bool], list[float]] = {}
    for done, (topic, question, truth) in enumerate(sorted(cases, key=_prompt_order)):
        reporter.report(stage, done, len(cases))
        scores.setdefault((topic, truth), []).append(calibration.log_odds(ask(question)))
    return {topic: calibration.fit(scores[topic, True], scores[topic, False]) for topic in SHORT}


def read_cases(topic: Topic) -> list[tuple[Question, bool]]:
    lines = (CASES / f"{topic}.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [(_question(topic, *texts), truth == "yes") for truth, *texts in rows]


def _question(topic: Topic, first: str, second: str, message: str = "") -> Question:
    if topic == "task":
        trigger = questions.Trigger(first, first.partition("[")[2].removesuffix("]"))
        return questions.matches_task(trigger, second, message).question
    if topic == "answer":
        return holds_answer(first, "Alex Kim", "", second).question
    return questions.clashes(topic, first, second).question


def _prompt_order(case: tuple[Topic, Question, bool]) -> tuple[str, str]:
    """Neighbours that begin alike are read faster."""
    return case[0], case[1].text
