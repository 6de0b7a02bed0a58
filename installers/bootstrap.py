"""Sets a checkout up, then starts the app or runs the tests. Needs only Python, and a C++ compiler for llama.cpp.

python3 installers/bootstrap.py start
python3 installers/bootstrap.py test [PYTEST ARGUMENTS]
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "installers" / "pins.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PIP: list[str | Path] = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", PINS]
LLAMA = "llama-cpp-python"
# pip's option to leave out the parts that the app never loads. Unlike CMAKE_ARGS, it takes a path with spaces.
TRIM_LLAMA = f"--config-settings=cmake.define.CMAKE_PROJECT_INCLUDE={ROOT.as_posix()}/installers/llama.cmake"
COMPILE_LLAMA: list[str | Path] = [PROGRAMS / "python", "-m", "installers.compile_llama"]
TEMPORARY_VARIABLES = ("TMPDIR", "TEMP", "TMP")

# What Qt's wheels expect of a Linux system, and the Debian package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
SCREEN_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def step(announcement: str, *command: str | Path, **variables: str) -> None:
    """Variables that the user has set, such as DEBIAN_FRONTEND, win over ours."""
    print(f"==> {announcement}", flush=True)
    if subprocess.run(command, cwd=ROOT, env={**variables, **os.environ}, check=False).returncode:
        sys.exit("That step failed. Fix what it says above, and run this command again.")


@contextmanager
def short_paths() -> Iterator[None]:
    """llama.cpp's source is deep. Unpacked in Windows' usual temporary folder, its paths pass 260 characters."""
    if sys.platform != "win32":
        yield
        return
    usual = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="", dir=Path.home().anchor, ignore_cleanup_errors=True) as folder:
        os.environ.update(dict.fromkeys(TEMPORARY_VARIABLES, folder))
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(usual)


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(libraries: dict[str, str]) -> None:
    if sys.platform != "linux":
        return
    missing = [package for library, package in libraries.items() if not loads(library)]
    if importlib.util.find_spec("ensurepip") is None:
        missing.append("python3-venv")
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's packages for these, then run this again: {', '.join(missing)}")
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    step("Updating the system's package list", *apt, "update", "-qq")
    install = ["install", "-y", "-qq", "--no-install-recommends", *missing]
    step(f"Installing system packages: {', '.join(missing)}", *apt, *install, DEBIAN_FRONTEND="noninteractive")


def declared() -> dict[str, Any]:
    import tomllib  # an older Python lacks it, and must get as far as being told so

    return dict(tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"])


@contextmanager
def once(name: str) -> Iterator[bool]:
    """Yields whether the block is due, which it is until it has ended well with the present requirements."""
    stamp = ENVIRONMENT / name
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    due = not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted
    yield due
    if due:
        stamp.write_text(wanted, encoding="utf-8")


def install_app() -> None:
    """Installs all that the app needs but llama.cpp."""
    with once("installed") as due:
        if due:
            libraries = [line for line in declared()["dependencies"] if not line.startswith(LLAMA)]
            step("Making a Python environment in .venv", sys.executable, "-m", "venv", ENVIRONMENT)
            step("Installing the libraries, about 200 MB", *PIP, "--no-warn-conflicts", *libraries)
            step("Installing Subconscious", *PIP, "--no-deps", "--editable", ".")


def install_test_tools() -> None:
    with once("installed-for-tests") as due:
        if due:
            step("Installing the test tools", *PIP, *declared()["optional-dependencies"]["dev"])


def has_llama() -> bool:
    """pip writes the record last, so an interrupted installation has none."""
    version = next(line for line in declared()["dependencies"] if line.startswith(LLAMA)).partition("==")[2]
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(ENVIRONMENT)}))
    return (packages / f"llama_cpp_python-{version}.dist-info" / "RECORD").exists()


def hand_over(*command: str | Path) -> int:
    """Where it can, the command replaces this process, so that it gets the signals and can stop in good order."""
    os.chdir(ROOT)
    if sys.platform != "win32":
        os.execv(command[0], command)
    return subprocess.run(command, check=False).returncode


def start() -> int:
    program: list[str | Path]
    if has_screen():
        libraries, program = QT_LIBRARIES | SCREEN_LIBRARIES, [PROGRAMS / "subconscious-desktop"]
    else:
        print("==> There is no screen, so this will replay the sample week.", flush=True)
        libraries, program = {}, [PROGRAMS / "subconscious", "demo"]
    install_system_packages(libraries)
    install_app()
    return hand_over(*program) if has_llama() else hand_over(*COMPILE_LLAMA, *program)


def test(arguments: list[str]) -> int:
    install_system_packages(QT_LIBRARIES)
    install_app()
    if not has_llama():
        step("Installing llama.cpp, which the tests need", *COMPILE_LLAMA)
    install_test_tools()
    return hand_over(PROGRAMS / "python", "-m", "pytest", *arguments)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Subconscious needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        return test(arguments[1:])
    if arguments not in ([], ["start"]):
        sys.exit(__doc__)
    return start()


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
