"""Scores the connections that a model proposes freely: `python -m tests.evaluation.clashes.digests MODEL`.

Each model-written digest is a paragraph of `digests.txt`. In half of them, two starred lines belong together.
"""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from subconscious.core.inference.gateway import find_model
from subconscious.core.rumination.connections import find_flaw, question, read_answer
from subconscious.models.worker import Worker

DIGESTS = Path(__file__).parents[1] / "data" / "clashes" / "digests.txt"
CONTEXT_TOKENS = 1024


def outcome(model, rows):
    texts = [row.removeprefix("* ") for row in rows]
    planted = [number for number, row in enumerate(rows) if row.startswith("* ")]
    answer = model.ask(question(texts))
    print(f"    {answer.text}", flush=True)
    found = read_answer(answer, len(texts))
    if found and not find_flaw(found[0], [texts[number] for number in found[1]]):
        return "found" if found[1] == planted else "noise that passed the checks"
    return "rejected by the checks" if found else "silent"


def main(name):
    with closing(Worker()) as worker:
        model = worker.model(find_model(name), CONTEXT_TOKENS)
        digests = DIGESTS.read_text(encoding="utf-8").strip().split("\n\n")
        print(dict(Counter(outcome(model, digest.splitlines()) for digest in digests)))


if __name__ == "__main__":
    main(*sys.argv[1:])
