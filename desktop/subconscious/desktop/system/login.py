"""Sets start at login for Settings and the first run, with a launch agent, the Run key or an autostart entry."""

import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

HIDDEN_FLAG = "--hidden"
NAME = "Subconscious"
LABEL = "app.subconscious.desktop"
_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Where Task Manager and Settings record that the user switched an entry off.
_DISABLED_KEY = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


def command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, HIDDEN_FLAG]
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return [str(windowless) if windowless.exists() else sys.executable, "-m", "subconscious.desktop.main", HIDDEN_FLAG]


def is_on() -> bool:
    if sys.platform == "win32":
        veto = _registry_value(_DISABLED_KEY)
        return _registry_value(_RUN_KEY) is not None and not (isinstance(veto, bytes) and veto and veto[0] & 1)
    path = entry_path()
    return path.exists() and not re.search(rb"^(Hidden=true|X-GNOME-Autostart-enabled=false)", path.read_bytes(), re.M)


def switch(on: bool) -> None:
    if sys.platform == "win32":
        _set_registry_value(_RUN_KEY, subprocess.list2cmdline(command()) if on else None)
        _set_registry_value(_DISABLED_KEY, None)
    elif on:
        path = entry_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_launch_agent() if sys.platform == "darwin" else _desktop_entry())
    else:
        entry_path().unlink(missing_ok=True)


def entry_path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    return user_config_path() / "autostart" / "subconscious.desktop"


def _launch_agent() -> bytes:
    # Without a process type, launchd throttles the processor and the disk, and the window with them.
    job = {"Label": LABEL, "ProgramArguments": command(), "RunAtLoad": True, "ProcessType": "Interactive"}
    return plistlib.dumps(job)


def _desktop_entry() -> bytes:
    # The specification escapes twice: once within the quotes, and once as for any value.
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", part) + '"' for part in command())
    line = " ".join(quoted).replace("\\", "\\\\").replace("%", "%%")
    return f"[Desktop Entry]\nType=Application\nName={NAME}\nExec={line}\nTerminal=false\n".encode()


def _registry_value(key: str) -> object:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, NAME)[0]
    return None


def _set_registry_value(key: str, value: str | None) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, key) as opened:
            if value is not None:
                winreg.SetValueEx(opened, NAME, 0, winreg.REG_SZ, value)
            elif _registry_value(key) is not None:
                winreg.DeleteValue(opened, NAME)
