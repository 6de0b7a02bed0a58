"""Scores the conversations that the closing rules were tuned on, and shows those that went wrong.

Run it as `python -m tests.evaluation.closing_tuning [FILE]`.
"""

import argparse
import tomllib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from subconscious.models.worker import Worker
from tests.evaluation import accuracy_closing
from tests.evaluation.accuracy_bench import bench

TUNING = Path(__file__).parent / "data" / "closing_tuning.toml"


def status_of(home, case):
    """That of the first message's most open item, or None where it made none."""
    items = list(accuracy_closing._items(case["messages"]))
    if not case.get("threading", True):
        items = [replace(it, conversation=it.remote_id, metadata={**it.metadata, "references": []}) for it in items]
    home.store(items)
    statuses = [concept.status for concept in home.index()["0"] if concept.kind == "action_item"]
    # Emptying the home is far quicker than making a new one.
    home.app.context.store.messages.erase_before(home.app.context.now())
    return min(statuses, key=("open", "probably_done", "done").index, default=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=TUNING)
    cases = tomllib.loads(parser.parse_args().file.read_text(encoding="utf-8"))["cases"]
    results = []
    with closing(Worker()) as worker, bench(worker) as home:
        for case in cases:
            status = status_of(home, case)
            results.append((case["done"], status))
            if status not in (("done", "probably_done") if case["done"] else ("open",)):
                said = " / ".join(repr(message["text"]) for message in case["messages"])
                print(f"{'Done' if case['done'] else 'Not done'}, but {status or 'no item'}: {said}")
    for name, figure in accuracy_closing.summary(results).items():
        print(f"{name}: {figure}")


if __name__ == "__main__":
    main()
