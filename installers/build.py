"""Builds this system's installers. Run it as `python -m installers.build`."""

import argparse
import hashlib
import platform
import shutil
import sys
from pathlib import Path

from installers import linux, macos, smoke, windows
from installers.bootstrap import LLAMA, TRIM_LLAMA, short_paths
from installers.project import CONSOLE, HERE, OLDEST_MACOS, ROOT, TITLE, executable, run

MAX_DOWNLOAD_BYTES = 220_000_000
PINS = HERE / "pins.txt"
BUILD_PINS = HERE / "build-pins.txt"


def llama_options(system: str, machine: str) -> list[str]:
    """Targets users' processors, not the builder's. Each option is explicit, as defaults vary by environment."""
    options = ["-DLLAVA_BUILD=OFF", "-DGGML_NATIVE=OFF"]
    if machine.lower() in ("x86_64", "amd64"):
        options += ["-DGGML_AVX=ON", "-DGGML_AVX2=ON", "-DGGML_FMA=ON", "-DGGML_F16C=ON"]
    if system == "darwin":
        options += ["-DGGML_METAL=ON", "-DGGML_METAL_EMBED_LIBRARY=ON", f"-DCMAKE_OSX_DEPLOYMENT_TARGET={OLDEST_MACOS}"]
    return options


def compile_llama(python: Path, folder: Path) -> Path:
    """Bypasses pip's cache, which cannot tell our portable wheel from one tuned to this machine."""
    print("==> Compiling llama.cpp, which takes 5 to 15 minutes", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    from_source = ["--no-cache-dir", "--no-deps", "--no-binary", LLAMA, TRIM_LLAMA, LLAMA]
    options = " ".join(llama_options(sys.platform, platform.machine()))
    with short_paths():
        run(python, "-m", "pip", "wheel", "--constraint", PINS, "--wheel-dir", folder, *from_source, CMAKE_ARGS=options)
    return next(folder.glob("*.whl"))


def make_environment(work: Path, llama_wheel: Path | None) -> Path:
    """Uses a separate environment from .venv, so no test library or tuned llama.cpp can end up in the app."""
    print("==> Installing the app and the build tools", flush=True)
    folder = work / "environment"
    python = executable(folder / ("Scripts" if sys.platform == "win32" else "bin"), "python")
    if not python.exists():
        run(sys.executable, "-m", "venv", folder)
    install: list[str | Path] = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--constraint", PINS]
    run(*install, "--force-reinstall", "--no-deps", llama_wheel or compile_llama(python, work / "llama"))
    run(*install, "--requirement", BUILD_PINS)
    # pip installs a folder afresh even if its version is unchanged.
    run(*install, "--no-build-isolation", ROOT)
    return python


def freeze(python: Path, work: Path) -> Path:
    """Returns the folder that holds the two programs."""
    print("==> Freezing", flush=True)
    run(python, "-m", "installers.icons", work / "icons")
    folders: list[str | Path] = ["--workpath", work, "--distpath", work / "frozen"]
    run(python, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", *folders, HERE / "subconscious.spec")
    return work / "frozen" / (f"{TITLE}.app/Contents/MacOS" if sys.platform == "darwin" else CONSOLE)


def write_checksum(file: Path) -> None:
    """Writes the checksum beside the file, as `sha256sum --check` reads it."""
    size = file.stat().st_size
    if size > MAX_DOWNLOAD_BYTES:
        sys.exit(f"{file.name} has {size / 1e6:.1f} MB, and the limit is {MAX_DOWNLOAD_BYTES / 1e6:.0f} MB.")
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    file.with_name(f"{file.name}.sha256").write_text(f"{digest}  {file.name}\n", encoding="utf-8", newline="\n")
    print(f"{file} ({size / 1e6:.1f} MB)")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installers.build", description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="the folder to build in")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="the folder for the installers")
    parser.add_argument("--llama-wheel", type=Path, help="the wheel that an earlier build left in WORK/llama")
    arguments = parser.parse_args()
    if arguments.llama_wheel and not arguments.llama_wheel.is_file():
        parser.error(f"{arguments.llama_wheel} is not a file")
    work, output = arguments.work.resolve(), arguments.output.resolve()
    output.mkdir(parents=True, exist_ok=True)

    programs = freeze(make_environment(work, arguments.llama_wheel and arguments.llama_wheel.resolve()), work)
    print("==> Trying the frozen app", flush=True)
    smoke.check(programs)
    print("==> Packaging", flush=True)
    package = {"linux": linux.package, "darwin": macos.package, "win32": windows.package}[sys.platform]
    for file in package(programs, work, output):
        write_checksum(file)


if __name__ == "__main__":
    main()
