"""Tells core whether llama.cpp can be used, and what is still being compiled or downloaded.

A checkout's first start opens the app at once, while `installers/compile_llama.py` works behind it and reports here.
"""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from subconscious.models import catalogue
from subconscious.models.install.progress_file import ProgressFile
from subconscious.models.progress import Progress

COMPILING = "llama.cpp is being compiled, and the language model starts by itself after that."
NO_LLAMA = "The language model can't run, but everything else works."


def build_folder() -> Path:
    """It is in the Python environment, since that is what gets llama.cpp, whichever home is open."""
    return Path(sys.prefix) / "llama-build"


def build_progress() -> ProgressFile:
    return ProgressFile(build_folder() / "progress.json")


def download_progress() -> ProgressFile:
    return ProgressFile(catalogue.models_folder() / "progress.json")


def underway() -> dict[str, Progress]:
    """What any process is doing now, under the keys "compile" and "download"."""
    files = {"compile": build_progress(), "download": download_progress()}
    return {name: progress for name, file in files.items() if (progress := file.read())}


def record_fault(fault: str) -> None:
    """Stores what to tell the user if llama.cpp is missing once the compilation has ended."""
    with suppress(OSError):
        (build_folder() / "fault.txt").write_text(fault, encoding="utf-8")


def llama_fault() -> str | None:
    """Says why llama.cpp is missing and what to do, unless it is there or on its way. It imports nothing."""
    if build_progress().read() or find_spec("llama_cpp"):
        return None
    fault = "llama.cpp is not installed. Run `pip install llama-cpp-python` in the app's environment."
    with suppress(OSError):
        fault = (build_folder() / "fault.txt").read_text(encoding="utf-8") or fault
    return f"{NO_LLAMA} {fault}"


def why_no_llama() -> str | None:
    # While pip copies the package in, it can be found but not yet imported.
    return COMPILING if build_progress().read() else llama_fault()
