"""Compiles llama.cpp into the running environment, behind a program if one is given. `bootstrap.py` runs it.

python -m installers.compile_llama [PROGRAM [ARGUMENTS]]
"""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

import psutil

from installers.bootstrap import LLAMA, PINS, TEMPORARY_VARIABLES, TRIM_LLAMA, short_paths
from subconscious.models.install import setup_state
from subconscious.models.install.progress_file import ProgressFile
from subconscious.models.progress import Progress

INSTALL = [sys.executable, "-m", "pip", "install", "--verbose", "--no-input", f"--constraint={PINS}", TRIM_LLAMA, LLAMA]
# Native is the default too, unless SOURCE_DATE_EPOCH is set, as Nix does. That build would not even use AVX2.
CMAKE_ARGS = "-DLLAVA_BUILD=OFF -DGGML_NATIVE=ON"
PREPARING = Progress("Preparing to compile llama.cpp", 0, 0)
LOOK_SECONDS = 1.0
# The terminal gets a line for each step of this many percent.
PERCENT_STEP = 10

if sys.platform == "win32":
    LOWEST_PRIORITY = psutil.IDLE_PRIORITY_CLASS
else:
    LOWEST_PRIORITY = 19

# Ninja starts a line with "[12/345]", and Make with "[ 12%]".
_STEP = re.compile(r"\s*\[ *(\d+)(?:/(\d+)|%)\]")
# How CMake reports that there is no compiler, or none that works.
_NO_COMPILER = re.compile(
    r"No CMAKE_C(XX)?_COMPILER could be found|CMAKE_C(XX)?_COMPILER not set|Could not find (the )?compiler"
    r"|is not able to compile a simple test program"
)
_GET_COMPILER = {
    "linux": "Install one, as with `sudo apt install g++`",
    "darwin": "Install one with `xcode-select --install`",
    "win32": "Install Visual Studio's C++ build tools",
}
_AGAIN = "run `python3 installers/bootstrap.py start` again."


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def progress_in(line: str) -> Progress | None:
    step = _STEP.match(line)
    return Progress("Compiling llama.cpp", int(step[1]), int(step[2] or 100)) if step else None


@contextmanager
def _installing() -> Iterator[psutil.Popen]:
    """Runs pip at the lowest priority. Leaving the block ends its compilers too, and deletes their files."""
    with short_paths(), TemporaryDirectory(prefix="", ignore_cleanup_errors=True) as folder:
        # A CMAKE_ARGS that the user has set, as for a GPU build, wins over ours.
        variables = {"CMAKE_ARGS": CMAKE_ARGS, **os.environ, **dict.fromkeys(TEMPORARY_VARIABLES, folder)}
        pip = psutil.Popen(
            INSTALL, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
        try:
            with suppress(psutil.Error):
                pip.nice(LOWEST_PRIORITY)
            yield pip
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in (pip, *pip.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            pip.stdout.close()
            pip.wait()


def install(published: ProgressFile) -> str | None:
    """Returns what went wrong and how to mend it, if anything did."""
    log = setup_state.build_folder() / "pip.log"
    with _installing() as pip, log.open("w", encoding="utf-8", buffering=1) as file:
        for line in pip.stdout:
            file.write(line)
            if progress := progress_in(line):
                published.write(progress)
        if pip.wait() == 0:
            return None
    if _NO_COMPILER.search(log.read_text(encoding="utf-8")):
        remedy = _GET_COMPILER.get(sys.platform, "Install one")
        return f"llama.cpp needs a C++ compiler, and none was found. {remedy}, and {_AGAIN}"
    return f"llama.cpp could not be fetched or compiled. Fix what {log} ends with, and {_AGAIN}"


def _show_progress(ended: threading.Event, program: "subprocess.Popen[bytes] | None") -> None:
    """Prints whole lines, since the program writes to the same terminal."""
    shown: dict[str, object] = {}
    while not ended.wait(LOOK_SECONDS):
        underway = setup_state.underway()
        for name, progress in underway.items():
            step = (progress.stage, (progress.percent or 0) // PERCENT_STEP)
            if shown.get(name) != step:
                shown[name] = step
                say(progress.text)
        if program and program.poll() is not None and "compile" in underway:
            program = None
            say("llama.cpp is still compiling. Ctrl+C stops that, and the next start begins it again.")


def run(command: Sequence[str]) -> int:
    """Returns the program's exit status, whatever became of llama.cpp. With no program, a failure returns 1."""
    published, ended, fault = setup_state.build_progress(), threading.Event(), None
    with ExitStack() as cleanup:
        with published.claimed() as ours:
            if ours:
                say("Compiling llama.cpp for the language model. This is done once, and takes 5 to 15 minutes")
                # Both are written first, so the program never finds llama.cpp missing without a reason.
                setup_state.record_fault(f"The compilation of llama.cpp was stopped. To finish it, {_AGAIN}")
                published.write(PREPARING)
            program = subprocess.Popen(command) if command else None
            if program:
                cleanup.enter_context(program)
                cleanup.callback(program.terminate)
            threading.Thread(target=_show_progress, args=[ended, program], daemon=True).start()
            cleanup.callback(ended.set)
            if ours:
                try:
                    fault = install(published)
                except OSError as error:
                    fault = f"llama.cpp could not be compiled: {error.strerror}. Fix that, and {_AGAIN}"
                setup_state.record_fault(fault or "")
                say(f"{setup_state.NO_LLAMA} {fault}" if fault else "llama.cpp is ready.")
        if program:
            return program.wait()
        # Another start may be compiling it.
        while published.read():
            ended.wait(LOOK_SECONDS)
    return int(bool(fault or setup_state.llama_fault()))


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        if fault := setup_state.llama_fault():
            say(fault.removeprefix(setup_state.NO_LLAMA).strip())
        sys.exit(130)


if __name__ == "__main__":
    main()
