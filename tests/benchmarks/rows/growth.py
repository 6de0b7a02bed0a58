"""Import, index and a rumination cycle at ten times the size. Target: time in proportion, memory within 20%."""

import time
from contextlib import suppress
from datetime import timedelta
from subprocess import DEVNULL

import psutil

from subconscious.core.base.home import Home
from tests.benchmarks.bench import Bench, Figures, Stopwatch, environment, peak_megabytes, program, write_mails

USUAL_MAILS = 100
SPAN = timedelta(days=14)
LOOK_SECONDS = 0.05


def measure(bench: Bench) -> Figures:
    """The larger size is the same mails ten times over. Inference is off: its use is capped by time."""
    usual = bench.mails()[: bench.sized(USUAL_MAILS)]
    figures = {}
    for paths in (usual, usual * 10):
        with bench.app("growth", inference=False) as app:
            now = app.context.now()
            folder = write_mails(bench.scratch / "growth-mails", paths, now - SPAN, now)
            steps = {"import": ("import", str(folder)), "index": ("run", "index"), "ruminate": ("run", "ruminate")}
            figures[f"{len(paths)} mails"] = {name: _watch(app.home, line) for name, line in steps.items()}
    return figures


def _watch(home: Home, arguments: tuple[str, ...]) -> Figures:
    """The command's time, and its peak memory added to its worker's."""
    watch, own, peaks = Stopwatch(), time.process_time(), {}
    process = psutil.Popen([program("subconscious"), *arguments], env=environment(home), stdout=DEVNULL)
    while process.poll() is None:
        # A process may end at any moment, and then has no figures.
        with suppress(psutil.Error, OSError, IndexError):
            for each in (process, *process.children(recursive=True)):
                peaks[each.pid] = peak_megabytes(each)
        time.sleep(LOOK_SECONDS)
    if process.returncode:
        raise SystemExit(f"`subconscious {' '.join(arguments)}` failed.")
    spent = watch.read()
    spent["processor seconds"] = round(spent["processor seconds"] - (time.process_time() - own), 1)
    return spent | {"peak, MB": sum(peaks.values()), "of which the command, MB": peaks.get(process.pid)}
