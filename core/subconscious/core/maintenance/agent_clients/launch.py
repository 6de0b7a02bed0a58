"""Builds the commands by which clients start the app, without relying on their PATH. `Agents` calls it."""

import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subconscious.core.base.errors import UserError
from subconscious.core.base.home import HOME_VARIABLE, Home, default_folder

NAME = "subconscious"

_OURS = re.compile(rf"(?<![\w.-]){NAME}(?:\.exe)?['\"]? +(hook|mcp)(?![\w.-])", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[\w:/.-]+")


@dataclass(frozen=True)
class Launch:
    program: Path
    # None for the default home.
    home: Path | None

    @property
    def hook_line(self) -> str:
        """The home is an option, since no way of setting a variable works in every shell."""
        words = [str(self.program), "hook", *(("--home", str(self.home)) if self.home else ())]
        if sys.platform != "win32":
            return shlex.join(words)
        words = [word.replace("\\", "/") for word in words]
        if all(map(_PLAIN_WORD.fullmatch, words)):
            return " ".join(words)
        return " ".join(["&", *map(_for_powershell, words)])

    @property
    def hook_line_for_any_shell(self) -> str:
        """On Windows the shell may be Bash, PowerShell or cmd, which quote a program's name in different ways."""
        if not self.hook_line.startswith("& "):
            return self.hook_line
        if re.search("[$`%“”]", self.hook_line):
            raise UserError(
                f"No shell would pass on this path unchanged: {self.hook_line}",
                "Use folders without $, `, % or quotation marks in their names.",
            )
        return f'powershell -NoProfile -Command "{self.hook_line}"'

    def server(self, earlier: dict[str, Any]) -> dict[str, Any]:
        """An MCP server's entry, keeping whatever the user added to the `earlier` one."""
        variables = {name: value for name, value in earlier.get("env", {}).items() if name != HOME_VARIABLE}
        variables |= {HOME_VARIABLE: str(self.home)} if self.home else {}
        entry = earlier | {"command": str(self.program), "args": ["mcp"], "env": variables}
        return {key: value for key, value in entry.items() if key != "env" or value}


def find_launch(home: Home) -> Launch:
    return Launch(_program(), None if home.folder == default_folder().resolve() else home.folder)


def runs(entry: object, command: str) -> bool:
    """Whether an entry of a client's settings runs this command of ours, wherever it was installed then."""
    if not isinstance(entry, dict):
        return False
    arguments = entry["args"] if isinstance(entry.get("args"), list) else []
    found = _OURS.search(" ".join(map(str, [entry.get("command"), *arguments])))
    return found is not None and found[1] == command


def _for_powershell(word: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"


def _program() -> Path:
    """Links are not followed: a package manager keeps those steady across upgrades."""
    folders = [Path(sys.executable).absolute().parent]
    if "AppTranslocation" in folders[0].parts:
        raise UserError("macOS is running Subconscious from a temporary place.", "Move it to Applications first.")
    if not getattr(sys, "frozen", False):
        folders += [Path(sysconfig.get_path("scripts")), Path(sys.argv[0]).absolute().parent]
        folders += [Path(found).absolute().parent] if (found := shutil.which(NAME)) else []
    for folder in folders:
        if (program := folder / (f"{NAME}.exe" if sys.platform == "win32" else NAME)).is_file():
            return program
    raise UserError(f"The `{NAME}` command is not in {folders[0]}.", "Install Subconscious again.")
