"""Scores rumination on multi-day scenarios: planted findings caught, and false interruptions a week.

python -m tests.evaluation.rumination [--model NAME] [--log] [PATH…]
"""

import argparse
import tempfile
import tomllib
from pathlib import Path

from subconscious.models.worker import Worker
from tests.evaluation.scenario import Replay, Result

DATA = Path(__file__).parent / "data" / "rumination"


def replay(path: Path, worker, model: str | None = None) -> Result:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return Replay(tomllib.loads(path.read_text(encoding="utf-8")), Path(folder), worker, model).result()


def summary(results: list[Result]) -> str:
    planted, weeks = sum(len(each.findings) for each in results), sum(each.days for each in results) / 7
    caught, false = planted - sum(len(each.missed) for each in results), sum(len(each.false) for each in results)
    return (
        f"{len(results)} scenarios, {sum(not each.findings for each in results)} uneventful: "
        f"caught {caught} of {planted}{f' ({caught / planted:.0%})' if planted else ''}; "
        f"{sum(len(each.overdue) for each in results)} of them only as overdue on Today; "
        f"{false} false in {weeks:.1f} weeks ({false / weeks:.2f} a week); "
        f"{sum(each.model_calls for each in results)} model calls"
    )


def report(path: Path, result: Result, whole_log: bool) -> None:
    print(f"  {path.stem}: {len(result.findings) - len(result.missed)} of {len(result.findings)}", flush=True)
    lines = [*(f"missed: {each}" for each in result.missed), *(f"false: {each}" for each in result.false)]
    if whole_log:
        lines += [f"{each.timestamp:%d %b %H}h [{each.score}] {each.text} | {each.reason}" for each in result.log]
    for line in lines:
        print(f"      {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="scenario files or folders; by default both halves")
    parser.add_argument("--model", help="a catalogue name or GGUF file; without it inference is off")
    parser.add_argument("--log", action="store_true", help="print every candidate")
    options = parser.parse_args()
    worker = Worker()
    try:
        for place in options.paths or sorted(DATA.iterdir(), reverse=True):
            results = []
            for path in sorted(place.glob("*.toml")) if place.is_dir() else [place]:
                results.append(replay(path, worker, options.model))
                report(path, results[-1], options.log)
            print(f"{place.name}: {summary(results)}\n", flush=True)
    finally:
        worker.close()


if __name__ == "__main__":
    main()
