"""Measures what Subconscious costs to run: `python -m tests.benchmarks DATA [--only ROW]`.

The method is in docs/contributing/benchmarks.md.
"""

import argparse
import json
import platform
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from subconscious.core.inference.gateway import find_model
from tests.benchmarks.bench import Bench

ROWS = (
    "indexing", "new_mail", "search", "lists", "agenda", "hook", "tray", "worker", "tuning", "growth",
    "judging", "working_day", "commands", "first_sync"
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description="Measures what it costs to run.")
    parser.add_argument("data", type=Path, help="a folder of .eml files")
    parser.add_argument("--only", action="append", choices=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--model", default="smollm2-1.7b", help="a catalogue name, a GGUF file or 'none'")
    parser.add_argument("--answers", type=Path, help="a file that keeps the model's answers, so that a row can resume")
    parser.add_argument("--part", choices=("dev", "held_out"), default="dev", help="the cases for `judging`")
    parser.add_argument("--inbox", type=Path, help="an .mbox.gz file with the real mails for `judging`")
    parser.add_argument("--earlier", type=Path, help="a checkout of another commit, to measure beside this one")
    parser.add_argument("--scale", type=float, default=1, help="the share of each row's size to run, such as 0.1")
    parser.add_argument("--keep", type=Path, help="a folder to work in and keep, so that the large store is built once")
    options = parser.parse_args()
    if not any(options.data.glob("*.eml")):
        parser.error(f"{options.data} holds no .eml files.")
    if options.earlier and not (options.earlier / "core" / "subconscious").is_dir():
        parser.error(f"{options.earlier} is no checkout of Subconscious.")
    model = "" if options.model == "none" else options.model
    if model and find_model(model) is None:
        parser.error(f"{options.model} is not installed. Run `subconscious model get {options.model}`.")
    print(f"{platform.platform()}, {psutil.cpu_count()} cores, {options.model}")
    with TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).resolve()
        bench = Bench(
            options.data, scratch, model, options.scale, options.answers, options.part, options.inbox, options.earlier
        )
        for name in options.only or ROWS:
            row = import_module(f"tests.benchmarks.rows.{name}")
            print(f"\n{name}: {row.__doc__.splitlines()[0]}", flush=True)
            print(f"Other programs are using {psutil.cpu_percent(1):.0f}% of the processor.", flush=True)
            print(json.dumps(row.measure(bench), indent=2), flush=True)


if __name__ == "__main__":
    main()
