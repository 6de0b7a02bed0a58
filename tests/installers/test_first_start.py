import sys
import time

import psutil
import pytest

from installers import bootstrap, compile_llama
from subconscious.models.install import setup_state
from tests.support.fakes import BareEnvironment


@pytest.fixture
def environment(tmp_path, monkeypatch):
    return BareEnvironment(tmp_path, monkeypatch)


def python(script):
    return [sys.executable, "-u", "-c", script]


@pytest.mark.parametrize(
    ("line", "percent"),
    [("  [86/344] /usr/bin/c++ -O3", 25), ("  [  7%] Building CXX object", 7), ("[100%] Built", 100), ("[a/b]", None)],
)
def test_the_build_tools_progress_is_read(line, percent):
    progress = compile_llama.progress_in(line)
    assert (progress and progress.percent) == percent


def test_the_program_runs_during_the_compilation_and_sees_its_progress(environment, tmp_path, monkeypatch, capsys):
    seen, published = tmp_path / "seen", setup_state.build_folder() / "progress.json"
    pip = f"""import os, time
print("[1/4] cc")
while not os.path.exists({str(seen)!r}): time.sleep(0.01)
open({str(environment.package)!r}, "w")"""
    program = f"""import time
while "Compiling" not in open({str(published)!r}).read(): time.sleep(0.01)
open({str(seen)!r}, "w")
raise SystemExit(3)"""
    monkeypatch.setattr(compile_llama, "INSTALL", python(pip))
    assert compile_llama.run(python(program)) == 3
    assert setup_state.why_no_llama() is None
    assert "llama.cpp is ready" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("output", "said"), [("No CMAKE_CXX_COMPILER could be found.", "needs a C++ compiler"), ("No route", "pip.log")]
)
def test_a_failure_is_explained_and_fails_only_a_run_with_no_program(environment, monkeypatch, capsys, output, said):
    monkeypatch.setattr(compile_llama, "INSTALL", python(f"raise SystemExit({output!r})"))
    assert [compile_llama.run(python("")), compile_llama.run([])] == [0, 1]
    assert said in setup_state.llama_fault() and said in capsys.readouterr().err
    assert output in (setup_state.build_folder() / "pip.log").read_text()


def test_an_interruption_ends_the_compilers_and_the_program(environment, monkeypatch):
    def interrupt(line):
        started.extend(psutil.Process().children(recursive=True))
        raise KeyboardInterrupt

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    started, before, slow = [], set(psutil.Process().children(recursive=True)), "import time; time.sleep(120)"
    pip = f"import subprocess; compiler = subprocess.Popen({python(slow)!r}); print(); compiler.wait()"
    monkeypatch.setattr(compile_llama, "INSTALL", python(pip))
    monkeypatch.setattr(compile_llama, "progress_in", interrupt)
    with pytest.raises(KeyboardInterrupt):
        compile_llama.run(python(slow))
    ours, deadline = set(started) - before, time.monotonic() + 30
    while any(map(is_alive, ours)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(ours) >= 3 and not any(map(is_alive, ours))
    assert "was stopped" in setup_state.llama_fault()


def test_a_second_start_leaves_the_compilation_to_the_first(environment, monkeypatch):
    monkeypatch.setattr(compile_llama, "INSTALL", python(f"open({str(environment.package)!r}, 'w')"))
    with environment.compiling():
        assert compile_llama.run(python("")) == 0
        assert not environment.package.exists() and "compile" in setup_state.underway()


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Each command that `bootstrap` runs, as a line."""
    lines = []
    monkeypatch.setattr(bootstrap, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(bootstrap, "install_system_packages", lambda libraries: None)
    monkeypatch.setattr(bootstrap, "hand_over", lambda *command: lines.append(" ".join(map(str, command))))
    monkeypatch.setattr(bootstrap, "step", lambda _, *command: bootstrap.hand_over(*command))
    return lines


def test_a_start_waits_for_neither_llama_nor_the_test_tools_and_a_later_one_compiles_again(commands):
    bootstrap.main(["start"])
    *before, last = commands
    assert "onnxruntime" in " ".join(before) and not {"llama-cpp-python", "pytest"} & {
        word.partition("=")[0] for word in " ".join(before).split()
    }
    assert "installers.compile_llama " in last
    commands.clear()
    bootstrap.main(["start"])
    assert commands == [last]


def test_the_tests_wait_for_both(commands):
    bootstrap.main(["start"])
    commands.clear()
    bootstrap.main(["test", "-q"])
    llama, tools, tests = commands
    assert llama.endswith("installers.compile_llama") and " pytest-qt " in tools and tests.endswith("pytest -q")
