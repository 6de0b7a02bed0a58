import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installers import build, contents, linux, notices
from installers.project import HERE, ROOT, run

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Linux packaging")


@pytest.mark.parametrize(
    ("system", "machine", "avx2", "metal"),
    [("linux", "x86_64", True, False), ("win32", "AMD64", True, False), ("darwin", "arm64", False, True)],
)
def test_llama_is_built_for_users_processors(system, machine, avx2, metal):
    options = build.llama_options(system, machine)
    assert "-DGGML_NATIVE=OFF" in options
    assert ("-DGGML_AVX2=ON" in options, "-DGGML_METAL=ON" in options) == (avx2, metal)


def test_a_download_gets_a_checksum_unless_it_is_too_large(tmp_path, monkeypatch):
    file = tmp_path / "app.deb"
    file.write_bytes(b"12345")
    build.write_checksum(file)
    assert (tmp_path / "app.deb.sha256").read_bytes().decode() == f"{hashlib.sha256(b'12345').hexdigest()}  app.deb\n"
    monkeypatch.setattr(build, "MAX_DOWNLOAD_BYTES", 4)
    with pytest.raises(SystemExit, match="the limit"):
        build.write_checksum(file)


def test_a_failing_tool_is_named_without_its_arguments():
    with pytest.raises(SystemExit, match="exit status 3") as failure:
        run(sys.executable, "-c", "raise SystemExit(3)", "hunter2")
    assert "hunter2" not in str(failure.value)


@on_linux
def test_the_users_own_libraries_and_links_to_dropped_files_stay_out():
    kept = [
        ("libxcb-cursor.so.0", "/lib/x86_64-linux-gnu/libxcb-cursor.so.0", "BINARY"),
        ("libpython3.11.so.1.0", "/usr/lib/x86_64-linux-gnu/libpython3.11.so.1.0", "BINARY"),
        ("python3.11/lib-dynload/_ssl.so", "/usr/lib/python3.11/lib-dynload/_ssl.so", "EXTENSION"),
        ("PySide6/libQt6Core.so.6", "/env/PySide6/libQt6Core.so.6", "BINARY"),
    ]
    found = [
        *kept,
        ("libstdc++.so.6", "/lib/x86_64-linux-gnu/libstdc++.so.6", "BINARY"),
        ("PySide6/libQt6EglFSDevice.so.6", "/env/PySide6/libQt6EglFSDevice.so.6", "BINARY"),
    ]
    links = [(name, f"PySide6/{name}", "SYMLINK") for name in ("libQt6Core.so.6", "libQt6EglFSDevice.so.6")]
    assert contents.needed_binaries(found) == kept
    assert contents.needed_data(links, found, kept) == links[:1]


def test_the_licences_cover_what_is_frozen_and_no_more(tmp_path):
    frozen = [("keyring.core", "", "PYMODULE"), ("PySide6/QtCore.abi3.so", "", "EXTENSION")]
    text = notices.write(tmp_path / "licences.txt", frozen).read_text(encoding="utf-8")
    for part in ("GNU LESSER GENERAL", "MiniLM", "deberta", "PYTHON SOFTWARE FOUNDATION", "\nPySide6_Essentials "):
        assert part in text
    assert f"\nkeyring {metadata.version('keyring')}\n" in text
    assert "hypothesis" not in text


@pytest.mark.parametrize(
    ("package", "parts"),
    [
        ("onnxruntime", ["Copyright (c) Microsoft Corporation", "THIRD PARTY SOFTWARE NOTICES"]),
        ("tokenizers", ["Apache Software License", "\n  onig; MIT; "]),
    ],
)
def test_licences_are_found_where_the_readers_libraries_keep_them(package, parts):
    text = notices.licence_text(metadata.distribution(package))
    assert [part for part in parts if part not in text] == []


def shipped():
    """The installed distributions that the app needs, directly or not."""
    found = {}
    wanted = [(line, {""}) for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]]
    while wanted:
        line, extras = wanted.pop()
        need = Requirement(line)
        name = canonicalize_name(need.name)
        if name not in found and (not need.marker or any(need.marker.evaluate({"extra": each}) for each in extras)):
            found[name] = metadata.distribution(name)
            wanted += [(each, {"", *need.extras}) for each in found[name].requires or []]
    return found


def test_nothing_that_ships_is_only_under_the_gpl_and_the_lgpl_has_its_notice():
    notice, distributions = (HERE / "licences" / "NOTICE").read_text(encoding="utf-8").lower(), shipped()
    assert {"caldav", "urllib3", "x-wr-timezone"} <= distributions.keys()
    assert not {"radicale", "urllib3-future"} & distributions.keys()
    for name, each in distributions.items():
        terms = [line for line in each.metadata.get_all("Classifier", []) if line.startswith("License ::")]
        terms += (each.metadata.get("License-Expression") or each.metadata.get("License") or "")[:100].split(" OR ")
        if any("GPL" in term for term in terms):
            assert any(re.search("LGPL|Apache", term) for term in terms), name
            assert name.removesuffix("-essentials") in notice


def test_onnx_runtime_is_frozen_once():
    names = ("onnxruntime_pybind11_state.so", "libonnxruntime_providers_shared.so", "libonnxruntime.1.32.0.dylib")
    found = [(name, f"/env/onnxruntime/capi/{name}", "BINARY") for name in (*names, "onnxruntime.dll")]
    assert contents.needed_binaries(found) == found[:2]


def test_a_package_without_a_licence_stops_the_build(tmp_path):
    (tmp_path / "METADATA").write_text("Name: mystery\nVersion: 1\n")
    with pytest.raises(SystemExit, match="mystery names no licence"):
        notices.licence_text(metadata.Distribution.at(tmp_path))


@on_linux
@pytest.mark.parametrize(("original", "seen"), [({"LD_LIBRARY_PATH_ORIG": "/theirs"}, "/theirs"), ({}, "")])
def test_programs_that_we_start_do_not_load_our_libraries(original, seen):
    script = (HERE / "launchers" / "environment.py").read_text() + "os.system('echo $LD_LIBRARY_PATH')"
    variables = {"LD_LIBRARY_PATH": "/ours", **original}
    assert subprocess.check_output([sys.executable, "-c", script], env=variables, text=True).strip() == seen


@on_linux
def test_the_portable_archive_joins_the_menu_and_leaves_it_without_the_data(tmp_path):
    programs, home = tmp_path / "frozen", tmp_path / "my $home"
    for folder in (programs, tmp_path / "icons", home / ".local/share/subconscious"):
        folder.mkdir(parents=True)
    shutil.copy(ROOT / "assets" / "icon.svg", tmp_path / "icons" / "48.png")
    for name in ("subconscious", "subconscious-desktop"):
        (programs / name).touch(0o700)
    data = home / ".local/share/subconscious/subconscious.db"
    data.touch()
    run("tar", "-xf", linux.make_archive(programs, tmp_path, tmp_path), cwd=tmp_path)
    script, user = tmp_path / "subconscious" / "add-to-menu", {"HOME": str(home), "XDG_DATA_HOME": ""}

    run(script, **user)
    assert os.access(home / ".local/bin/subconscious", os.X_OK)
    assert (home / ".local/share/icons/hicolor/48x48/apps/subconscious.png").exists()
    entry = (home / ".local/share/applications/subconscious.desktop").read_text()
    assert f'Exec="{tmp_path}/my \\\\$home/.local/bin/subconscious-desktop"\n' in entry

    run(script, "--undo", **user)
    assert [file for file in home.rglob("*") if not file.is_dir()] == [data]


@pytest.mark.parametrize(("platform", "system"), [("darwin", "Darwin"), ("win32", "Windows")])
def test_what_our_libraries_need_on_other_systems_is_pinned(platform, system):
    lines = (HERE / "pins.txt").read_text(encoding="utf-8").splitlines()
    pinned = {canonicalize_name(Requirement(line).name) for line in lines if not line.startswith("#")}
    installed = [each for each in metadata.distributions() if canonicalize_name(each.name) in pinned]
    wanted = (Requirement(line) for each in installed for line in each.requires or ())
    there = {"sys_platform": platform, "platform_system": system, "python_version": "3.11", "extra": ""}
    needed = {canonicalize_name(each.name) for each in wanted if each.marker and each.marker.evaluate(there)}
    assert needed - pinned == set()
