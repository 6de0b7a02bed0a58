"""What every row works with: the mails, a scratch folder, fresh homes and two clocks."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from email import message_from_bytes
from email.message import Message
from email.utils import format_datetime, formataddr
from pathlib import Path
from subprocess import PIPE
from typing import Any

import psutil

from subconscious.core.app import App
from subconscious.core.base.clock import Clock
from subconscious.core.base.home import HOME_VARIABLE, Home
from tests.benchmarks.answers import RememberingWorker

SEED = 1
USER = ("Alex Kim", "alex@example.org")
# A row's figures, by what they measure.
Figures = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    # Empty for none.
    model: str
    # The share of each row's full size that is run.
    scale: float
    # Where the model's answers are kept, if anywhere.
    answers: Path | None = None
    # The cases of the `judging` row, and a gzipped mbox file of real mails to lay them among.
    part: str = "dev"
    inbox: Path | None = None
    # A checkout of another commit, to measure beside this one.
    earlier: Path | None = None

    def sized(self, full: int) -> int:
        return max(round(full * self.scale), 1)

    def mails(self) -> list[Path]:
        """Shuffled, but the first half by name comes last: prompts are tuned on that half."""
        paths = sorted(self.data.glob("*.eml"))
        halves = paths[len(paths) // 2 :], paths[: len(paths) // 2]
        return [path for half in halves for path in random.Random(SEED).sample(half, len(half))]

    def inbox_mails(self) -> Iterator[tuple[str, bytes]]:
        """Each mail of the `inboxes` folder beside the data, after its owner's address."""
        folder = self.data.resolve().parent / "inboxes"
        for name, owner in sorted(json.loads((folder / "owners.json").read_text(encoding="utf-8")).items()):
            box = gzip.decompress((folder / f"{name}.mbox.gz").read_bytes())
            yield from ((owner, raw) for raw in re.split(rb"(?m)^From MAILER-DAEMON .*\n", box)[1:])

    def fresh_home(self, name: str) -> Home:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return Home(self.scratch / name)

    @contextmanager
    def app(self, name: str, now: datetime | None = None, **settings: Any) -> Iterator[App]:
        defaults = {"me": USER, "timezone": "UTC", "model": self.model, "rest_on_battery": False}
        worker = RememberingWorker(self.answers) if self.answers else None
        with closing(App(self.fresh_home(name), Clock(now), worker)) as app:
            for key, value in (defaults | settings).items():
                app.set_setting(key, value)
            yield app


def program(name: str) -> str:
    """One of the installed commands, as a user starts it."""
    return shutil.which(name, path=Path(sys.executable).parent) or name


def environment(home: Home) -> dict[str, str]:
    return {**os.environ, HOME_VARIABLE: str(home.folder)}


def caching_bytecode(folder: Path) -> dict[str, str]:
    """Variables for an environment. An installed app has its bytecode, and compiling takes both time and memory."""
    return {"PYTHONPYCACHEPREFIX": str(folder), "PYTHONDONTWRITEBYTECODE": ""}


def command(home: Home, *arguments: object, given: str = "") -> str:
    """What `subconscious` prints."""
    line = [program("subconscious"), *map(str, arguments)]
    done = subprocess.run(line, input=given, env=environment(home), check=True, stdout=PIPE, encoding="utf-8")
    return done.stdout


def redated(raw: bytes, number: int, when: datetime, sent: bool) -> Message:
    """A mail as a new one. With `sent` the user sends one in five, and is the first recipient of the rest."""
    mail = message_from_bytes(raw)
    changes = {"Message-ID": f"<{number}@example.com>", "Date": format_datetime(when)}
    if number % 5 or not sent:
        changes["To"] = ", ".join([formataddr(USER), *str(mail.get("To", "")).split(",")[1:]])
    else:
        changes["From"] = formataddr(USER)
    for header, value in changes.items():
        del mail[header]
        mail[header] = " ".join(value.split())
    return mail


def write_mails(folder: Path, paths: Sequence[Path], start: datetime, end: datetime, sent: bool = True) -> Path:
    """Fills a folder with these mails, spread evenly over a span."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, path in enumerate(paths):
        mail = redated(path.read_bytes(), number, start + (end - start) * number / len(paths), sent)
        (folder / f"{number:05}.eml").write_bytes(mail.as_bytes())
    return folder


def processor_seconds() -> float:
    """Of this process and its children, living or ended."""
    times = os.times()
    total = time.process_time() + times.children_user + times.children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


def peak_megabytes(process: psutil.Process) -> int:
    """The most that a living process has had in memory. macOS tells only what it has now."""
    if sys.platform == "linux":
        status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
        return round(int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)
    memory = process.memory_info()
    return round(getattr(memory, "peak_wset", memory.rss) / 1e6)


class Stopwatch:
    """Processor time stays true on a busy machine, where the time on the clock does not."""

    def __init__(self) -> None:
        self._started, self._used = time.perf_counter(), processor_seconds()

    def read(self) -> dict[str, float]:
        seconds, used = time.perf_counter() - self._started, processor_seconds() - self._used
        return {"seconds": round(seconds, 1), "processor seconds": round(used, 1)}


def milliseconds(seconds: Sequence[float]) -> str:
    ordered = sorted(seconds)
    median, high = (ordered[int(len(ordered) * share)] * 1000 for share in (0.5, 0.95))
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {ordered[-1] * 1000:.0f} ms"
