"""Declares for `Agents` where each supported client keeps its settings, and which entries go there."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from subconscious.core.base.errors import UserError
from subconscious.core.maintenance.agent_clients.entries import Entry, FlatHook, GroupedHook, Server
from subconscious.core.maintenance.agent_clients.launch import Launch

HOOK_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    # What it gets, and what the user has to do after a change.
    gets: str
    next_step: str
    # Exists once the client has been run.
    folder: Callable[[], Path]
    entries: Callable[[Path], dict[Path, list[Entry]]]


def _env_folder(variable: str) -> Path | None:
    return Path(folder).expanduser().absolute() if (folder := os.environ.get(variable)) else None


def _shell_hook(launch: Launch) -> dict[str, Any]:
    return {"type": "command", "command": launch.hook_line, "timeout": HOOK_TIMEOUT_SECONDS}


def _claude_hook(launch: Launch) -> dict[str, Any]:
    """Older versions drop `args`, and so does Cursor, which runs these hooks too. So the line holds everything."""
    return _shell_hook(launch) | {"command": launch.hook_line_for_any_shell}


def _claude_code(folder: Path) -> dict[Path, list[Entry]]:
    return {
        folder / "settings.json": [
            GroupedHook("SessionStart", _claude_hook, {"matcher": "*"}),
            GroupedHook("UserPromptSubmit", _claude_hook),
        ],
        (_env_folder("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json": [Server("mcpServers", {"type": "stdio"})],
    }


def _claude_desktop_folder() -> Path:
    if sys.platform == "win32":
        # The packaged app has a private copy of the roaming folder.
        for folder in user_config_path().glob("Packages/Claude_*/LocalCache/Roaming/Claude"):
            return folder
    return user_config_path("Claude", appauthor=False, roaming=True)


def _cursor(folder: Path) -> dict[Path, list[Entry]]:
    def hook(launch: Launch) -> dict[str, Any]:
        return {"command": launch.hook_line, "timeout": HOOK_TIMEOUT_SECONDS}

    return {
        folder / "hooks.json": [FlatHook("sessionStart", hook), FlatHook("beforeSubmitPrompt", hook)],
        folder / "mcp.json": [Server("mcpServers")],
    }


def _codex(folder: Path) -> dict[Path, list[Entry]]:
    return {
        folder / "hooks.json": [GroupedHook("SessionStart", _shell_hook), GroupedHook("UserPromptSubmit", _shell_hook)],
        folder / "config.toml": [Server("mcp_servers")],
    }


_HOOK_AND_TOOLS = "Context at the start of a conversation and with prompts, and the MCP tools."

CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        _HOOK_AND_TOOLS,
        "Start a new conversation.",
        lambda: _env_folder("CLAUDE_CONFIG_DIR") or Path.home() / ".claude",
        _claude_code,
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        "The MCP tools only: it has no hooks.",
        "Quit Claude Desktop and start it again.",
        _claude_desktop_folder,
        lambda folder: {folder / "claude_desktop_config.json": [Server("mcpServers")]},
    ),
    Client(
        "cursor",
        "Cursor",
        "Context at the start of a chat, and the MCP tools. It may ignore the context that goes with prompts.",
        "Open a new chat.",
        lambda: Path.home() / ".cursor",
        _cursor,
    ),
    Client(
        "codex",
        "Codex",
        _HOOK_AND_TOOLS,
        "Start Codex again, and trust the two hooks under /hooks.",
        lambda: _env_folder("CODEX_HOME") or Path.home() / ".codex",
        _codex,
    ),
)


def client_named(name: str) -> Client:
    wanted = "-".join(name.lower().replace("_", " ").split())
    for client in CLIENTS:
        if client.name == wanted:
            return client
    raise UserError(f"There is no client called {name!r}.", f"Choose one of {', '.join(c.name for c in CLIENTS)}.")
