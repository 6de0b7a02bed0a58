"""Fits the hook's gate on the tuning prompts: `python -m tests.evaluation.hook.fit DATA CACHE`.

Run it after any change to the prompt's models, the ranking or `recall/hook/evidence.py`. The figures that it prints
are cross-validated, so that each prompt is judged by a gate that never saw it.
"""

import argparse
import json
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from subconscious.core.recall.agent_view import AgentView
from subconscious.core.recall.hook.prompt import read_prompt
from subconscious.core.recall.hook.relevance import MAX_ENTRIES, PromptSearch
from subconscious.models.prompts import GATE_FILE, Gate
from tests.evaluation.hook.memories import Memory, tuning_memories
from training.linear import fit_named

FOLDS = 5
DECAY = 1.0
SPEAK, ADD = 0.15, 0.1
# What a message that was not wanted counts for, by the kind of prompt. Beside a wanted one, it may well help too.
UNWANTED = {"ordinary": 1.0, "relevant": 0.1, "foreign": 0.2}


class Case(NamedTuple):
    memory: str
    prompt: str
    kind: str
    # The evidence for each candidate, and whether it was wanted.
    candidates: list[tuple[dict[str, float], bool]]


def cases_of(memory: Memory) -> Iterator[Case]:
    view = AgentView(memory.app.context)
    for kind in UNWANTED:
        for text in getattr(memory, kind):
            found = PromptSearch(prompt, view).candidates() if (prompt := read_prompt(text)) else []
            wanted = memory.relevant.get(text, set())
            yield Case(memory.name, text, kind, [(evidence, message.id in wanted) for message, evidence in found])


def fit(cases: list[Case]) -> Gate:
    """Each relevant prompt counts once, however many messages it wants."""
    rows = [
        (evidence, wanted, 1 / sum(each for _, each in case.candidates) if wanted else UNWANTED[case.kind])
        for case in cases
        for evidence, wanted in case.candidates
    ]
    evidence, wanted, counts = zip(*rows, strict=True)
    return Gate(fit_named(evidence, wanted, DECAY, counts), SPEAK, ADD)


def given(gate: Gate, case: Case) -> list[bool]:
    """Whether each message that the gate lets through was wanted."""
    judged = sorted(((gate.chance(evidence), wanted) for evidence, wanted in case.candidates), key=lambda x: -x[0])
    speaks = judged and judged[0][0] >= gate.speak
    return [wanted for chance, wanted in judged[:MAX_ENTRIES] if speaks and chance >= gate.add]


def cross_validated(cases: list[Case]) -> Iterator[tuple[Case, Gate]]:
    def fold(case: Case) -> int:
        return zlib.crc32(case.prompt.encode()) % FOLDS

    gates = [fit([case for case in cases if fold(case) != number]) for number in range(FOLDS)]
    return ((case, gates[fold(case)]) for case in cases)


def report(judged: Iterable[tuple[Case, Gate]]) -> None:
    right: Counter[tuple[str, str]] = Counter()
    asked: Counter[tuple[str, str]] = Counter()
    for case, gate in judged:
        messages = given(gate, case)
        asked[case.memory, case.kind] += 1
        right[case.memory, case.kind] += any(messages) if case.kind == "relevant" else not messages
    for memory in dict.fromkeys(memory for memory, _ in asked):
        print(memory, *(f"{kind} {right[memory, kind]}/{asked[memory, kind]}" for kind in UNWANTED), sep=", ")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the hook's gate.")
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("cache", type=Path, help="where the homes are kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        memories = tuning_memories(arguments.data, arguments.cache, Path(scratch))
        cases = [case for memory in memories for case in cases_of(memory)]
    report(cross_validated(cases))
    GATE_FILE.write_text(json.dumps(fit(cases)._asdict(), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
