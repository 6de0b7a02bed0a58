"""Recognises the folders of Obsidian, Logseq, OpenClaw and Claude Code. `walk` and the source manager call it."""

import json
import re
from pathlib import Path

from subconscious.core.sources.notes.conflicts import without_conflict_copies

_LOGSEQ_BACKUPS = ("bak", "version-files")
_INSTRUCTIONS = frozenset({"AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"})
_OPENCLAW_SET_UP = frozenset(
    {"SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md", "BOOT.md", "BOOTSTRAP.md", "skills"}
)
# Claude Code names a project's folder after its working path: "-home-ana-shop" or "C--code-shop".
_CLAUDE_PROJECT = re.compile(r"-|[A-Za-z]--")
# Obsidian's settings files, each with the key that names a template or a folder of them.
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


def written_by_agent(folder: Path) -> bool:
    """Whether this is an OpenClaw workspace, Claude Code's folder, or the memory of either."""
    folder = folder.expanduser().resolve()
    if folder.name == "memory" and ("MEMORY.md" in _names(folder) or written_by_agent(folder.parent)):
        return True
    if folder.name == "projects":
        return _is_claude_home(folder.parent)
    return _is_openclaw(folder) or _is_claude_home(folder) or _is_claude_project(folder)


def filter_note_names(folder: Path, names: list[str]) -> list[str]:
    """Return the folder's entries that are not templates, backups, agent instructions or transcripts."""
    if _is_claude_home(folder):
        return [name for name in names if name == "projects"]
    if _is_claude_project(folder):
        return [name for name in names if name == "memory"]
    if folder.name == "logseq":
        names = [name for name in names if name not in _LOGSEQ_BACKUPS]
    names = without_conflict_copies(folder, names)
    skipped = _INSTRUCTIONS | _OPENCLAW_SET_UP if _is_openclaw(folder) else _INSTRUCTIONS
    names = [name for name in names if name not in skipped and not name.endswith(".excalidraw.md")]
    vault = next((above for above in (folder, *folder.parents) if (above / ".obsidian").is_dir()), None)
    if vault is None:
        return names
    templates = _templates(vault)
    return [
        name
        for name in names
        if name.casefold().lstrip("_") != "templates" and folder / name.removesuffix(".md") not in templates
    ]


def _templates(vault: Path) -> set[Path]:
    found = set()
    for file, key in _TEMPLATE_SETTINGS.items():
        try:
            setting = json.loads((vault / ".obsidian" / file).read_bytes())[key]
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            continue
        found.add(vault / str(setting).strip("/").removesuffix(".md"))
    return found


def _is_openclaw(folder: Path) -> bool:
    names = _names(folder)
    remembers = names & {"MEMORY.md", "memory"}
    return bool("SOUL.md" in names and (remembers or "AGENTS.md" in names)) or (
        len(remembers) == 2 and ".obsidian" not in names
    )


def _is_claude_home(folder: Path) -> bool:
    projects = folder / "projects"
    return folder.name == ".claude" or any(
        _CLAUDE_PROJECT.match(name) and "memory" in _names(projects / name) for name in _names(projects)
    )


def _is_claude_project(folder: Path) -> bool:
    return folder.parent.name == "projects" and _is_claude_home(folder.parent.parent)


def _names(folder: Path) -> set[str]:
    """List exact names. Testing for MEMORY.md directly would also match Memory.md on most systems."""
    try:
        return {entry.name for entry in folder.iterdir()}
    except OSError:
        return set()
