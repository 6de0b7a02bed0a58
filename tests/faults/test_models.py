"""Damaged model files and a worker that dies or hangs: the real child and SmolLM2-135M, on copies of the files."""

import itertools
import random
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from subconscious.core.app import App
from subconscious.models import catalogue, process
from subconscious.models.language import Question
from subconscious.models.llama import prefixes
from subconscious.models.reader.runtime import WEIGHTS_FOLDER
from subconscious.models.reader.schema import READ_AHEAD
from subconscious.models.worker import Worker
from tests.support.harness import World
from tests.support.real_model import NAME, real_model_path
from tests.support.scheduler import scheduler, wait_until

pytestmark = [pytest.mark.real_model, pytest.mark.skipif(sys.platform != "linux", reason="moves the XDG cache")]

# The real child. It takes the reader's weights from the scratch folder, and dies where a file there says so.
CHILD = """
import os, pathlib, signal
from subconscious.models import child, host
from subconscious.models.llama import engine, sampler
from subconscious.models.reader import runtime, schema
scratch = pathlib.Path(os.environ["XDG_CACHE_HOME"])
runtime.WEIGHTS_FOLDER = scratch / "weights"
child.NICENESS = 0
# Titles stay long enough for the language model, and look-alike requests stay apart, whatever the weights say.
runtime.Reader.title = lambda self, quote: schema.Title(quote.text)
runtime.Reader.compare = lambda self, pair: schema.Verdict()
def trap(owner, name, when):
    real = getattr(owner, name)
    def trapped(*arguments, **named):
        if (scratch / "trap").exists() and when((scratch / "trap").read_text(), arguments, named):
            with (scratch / "crashes").open("a") as crashes:
                crashes.write("x")
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*arguments, **named)
    setattr(owner, name, trapped)
trap(engine, "load_model", lambda word, *_: word == "load")
trap(sampler.Sampler, "pick", lambda word, arguments, _: word == "answer" and arguments[0].written)
trap(host.Host, "ask", lambda word, _, named: word in named["question"]["text"].split())
trap(runtime.Reader, "read", lambda word, arguments, _: word == "read" and "volcano" in repr(arguments[1]))
child.serve_if_asked()
"""
THINGS = ("ladder", "banner", "projector", "kettle", "trolley", "printer", "lantern", "easel", "heater", "speaker")
PLACES = ("library", "harbour", "bakery", "chapel", "museum")


def truncate(path):
    with path.open("rb+") as file:
        file.truncate(path.stat().st_size // 2)


def overwrite(path, share, size):
    with path.open("rb+") as file:
        file.seek(int(path.stat().st_size * share))
        file.write(random.Random(1).randbytes(size))


DAMAGE = {
    "flipped": lambda path: overwrite(path, 0.5, 50_000),
    "truncated": truncate,
    "garbage header": lambda path: overwrite(path, 0, 64),
    "missing": lambda path: path.unlink(),
}


class Bench:
    def __init__(self, app, running, scratch):
        self.app, self.running, self.scratch = app, running, scratch
        self.world = World(app)
        self.worker = app.context.inference.worker
        self._topics = itertools.product(PLACES, THINGS)

    def request(self, place=None):
        """Long enough to be phrased by the model."""
        usual, thing = next(self._topics)
        return self.world.receive(
            f"Could you please take the {thing} from the {place or usual} over to the town hall and then "
            "put it away in the big cupboard under the stairs?"
        )

    def crashes(self):
        return len((self.scratch / "crashes").read_text())

    def expect_trouble(self, key, words, runs=1):
        """Named, and told once."""
        told = len(self.running.told())
        self.running.advance(runs, minutes=30)
        self.running.advance(minutes=5)
        assert words in self.app.status().problems[key]
        assert len(self.running.told()) == told + 1

    def expect_recovery(self, hours=0.5):
        self.running.advance(hours=hours)
        self.running.advance(minutes=5)
        status = self.app.status()
        assert (status.problems, status.unread, status.unphrased) == ({}, 0, 0)
        assert len(self.world.items()) == status.messages


@pytest.fixture
def bench(app, tmp_path, monkeypatch):
    original = real_model_path()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(process, "child_command", lambda: [sys.executable, "-c", CHILD, process.CHILD_ARGUMENT])
    shutil.copytree(WEIGHTS_FOLDER, tmp_path / "weights")
    catalogue.models_folder().mkdir(parents=True)
    for file in (original, original.with_suffix(".json")):
        shutil.copy(file, catalogue.models_folder())
    app.set_setting("model", "")
    app.set_setting("cycles_per_day", 0)
    real = App(app.home, app.context.clock, Worker())
    with scheduler(real, monkeypatch) as running:
        yield Bench(real, running, tmp_path)
    real.close()
    shutil.rmtree(tmp_path)
    assert not workers()


def workers():
    return [child for child in psutil.Process().children() if process.CHILD_ARGUMENT in child.cmdline()]


def failing_checks(app):
    return {check.name: check.detail for check in app.doctor() if not check.ok}


@pytest.mark.parametrize("own", [False, True], ids=["catalogue", "own file"])
def test_a_damaged_or_missing_model(bench, own, full, count):
    if own and not full:
        pytest.skip("only with --full")
    path = catalogue.model_path(NAME)
    if own:
        path = path.rename(bench.scratch / "mine.gguf")
        catalogue.receipt_path(NAME).unlink()
    bench.app.set_setting("model", str(path) if own else NAME)
    for name in DAMAGE if full else ["flipped"]:
        bench.worker.close()
        DAMAGE[name](path)
        bench.request()
        bench.expect_trouble("model", "missing" if name == "missing" else "damaged", runs=3)
        assert bench.app.status().unphrased == 1 and "language model" in failing_checks(bench.app)
        shutil.copy(real_model_path(), path)
        bench.expect_recovery()
        count("models: damaged or missing files named once, and used again when restored")


def test_losing_the_default_model_is_not_the_same_as_having_none(bench):
    assert not bench.app.status().problems
    truncate(catalogue.model_path(NAME))
    bench.expect_trouble("model", "SmolLM2-135M-Instruct is damaged")
    catalogue.model_path(NAME).unlink()
    assert "is missing" in bench.app.status().problems["model"]


def test_a_damaged_prefix_cache_changes_no_answer(bench, full, count):
    question = Question(instructions="Name the colour.", examples=(("Grass", "green"),), text="Sky", max_tokens=6)
    model = bench.worker.model(catalogue.model_path(NAME), 512)
    first = model.ask(question)
    for name in DAMAGE if full else ["flipped"]:
        bench.worker.close()
        (cached,) = prefixes.prefixes_folder().iterdir()
        DAMAGE[name](cached)
        assert model.ask(question) == first
        count("models: damaged prefix caches that changed no answer")


def test_a_damaged_or_missing_reader_reads_nothing_until_it_is_back(bench, full, count):
    bench.app.set_setting("inference", False)
    cases = list(itertools.product(sorted(file.name for file in WEIGHTS_FOLDER.glob("*.*")), DAMAGE))
    for file, name in cases if full else [("sentences.onnx", "flipped")]:
        bench.worker.close()
        DAMAGE[name](bench.scratch / "weights" / file)
        bench.request()
        bench.expect_trouble("spotter", "missing or damaged", runs=4)
        assert bench.app.status().unread == 1 and "spotter" in failing_checks(bench.app)
        shutil.copy(WEIGHTS_FOLDER / file, bench.scratch / "weights")
        bench.running.advance(minutes=30)
        status = bench.app.status()
        assert (status.problems, status.unread, len(bench.world.items())) == ({}, 0, status.messages)
        bench.running.advance(minutes=5)
        count("models: damaged or missing reader files named once, with no message lost")


@pytest.mark.parametrize("moment", ["load", "answer"])
def test_a_worker_that_keeps_crashing(bench, moment, full, count):
    if moment == "load" and not full:
        pytest.skip("only with --full")
    (bench.scratch / "trap").write_text(moment)
    bench.request()
    runs = 8 if full else 1
    bench.expect_trouble("model", "ended unexpectedly", runs)
    assert bench.crashes() <= runs and bench.app.status().unphrased == 1
    (bench.scratch / "trap").unlink()
    bench.expect_recovery(hours=2)
    count("worker: crashes at load or in mid-answer, recovered from", bench.crashes())


def test_one_input_that_always_crashes_it_holds_up_no_other(bench, count):
    (bench.scratch / "trap").write_text("lighthouse")
    bench.request()
    poison = bench.request("lighthouse")
    bench.running.advance(2, minutes=30)
    bench.expect_recovery()
    (item,) = bench.world.items(message=poison.id)
    assert item.body == item.quote and bench.crashes() == 3
    count("worker: crashes on one input before its quote was kept and the rest went on", bench.crashes())


def test_a_message_that_crashes_the_reader_ahead_of_its_turn_is_the_only_one_blamed(bench, full, count):
    bench.app.set_setting("inference", False)
    (bench.scratch / "trap").write_text("read")
    for _ in range(READ_AHEAD + 2 if full else 3):
        bench.request()
    poison = bench.request("volcano")
    bench.request()
    bench.running.advance(minutes=30)
    assert list(bench.app.context.store.messages.failed()) == [poison.id]
    assert len(bench.world.items()) == bench.app.status().messages - 1
    (bench.scratch / "trap").unlink()
    bench.running.advance(minutes=30)
    status = bench.app.status()
    assert (status.problems, len(bench.world.items())) == ({}, status.messages)
    count("worker: crashes of the reader on one message, which held up no other", bench.crashes())


def test_a_worker_that_hangs_is_ended_and_replaced(bench, monkeypatch, count):
    bench.app.set_setting("inference", False)
    bench.request()
    bench.running.advance(minutes=30)
    (child,) = workers()
    child.suspend()
    call = process.ChildProcess.call
    with monkeypatch.context() as brief:
        brief.setattr(process.ChildProcess, "call", lambda self, name, given, seconds: call(self, name, given, 0.3))
        bench.app.set_setting("inference", True)
        bench.expect_trouble("model", "no answer within")
    assert not child.is_running()
    bench.expect_recovery()
    count("worker: hangs ended and recovered from")


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_stopped_worker_does_not_outlive_a_killed_parent(count):
    script = """
from subconscious.models.reader.schema import Line
from subconscious.models.worker import Worker
worker = Worker()
worker.read([[Line("Hi.")]])
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        child.send_signal(signal.SIGSTOP)
        wait_until(lambda: child.status() == psutil.STATUS_STOPPED)
        parent.kill()
    try:
        wait_until(lambda: has_ended(child.pid))
        count("worker: orphans left by a killed parent", not has_ended(child.pid))
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()
