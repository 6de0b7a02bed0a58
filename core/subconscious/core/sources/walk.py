"""Lists the readable files below a folder. `files` and `folder` call it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from subconscious.core.sources.mail.formats.layout import without_program_files
from subconscious.core.sources.notes.folders import filter_note_names
from subconscious.core.sources.protocol import is_excluded
from subconscious.core.sources.whatsapp.export import without_attachments
from subconscious.core.text.words import storable

_CLUTTER = frozenset({"node_modules", "__pycache__", "__MACOSX", "$RECYCLE.BIN", "lost+found"})


@dataclass(frozen=True)
class FileEntry:
    """A file, or a folder that is read as a whole."""

    path: Path
    # The path below the root, with forward slashes.
    place: str
    # The error, if the path could not be inspected.
    error: OSError | None = None


def walk(root: Path, excluded: frozenset[str], is_export_folder: Callable[[Path], bool]) -> Iterator[FileEntry]:
    """Yield the entries below `root` by name. Links are followed, and each target is yielded once."""
    seen: set[Path] = set()
    pending = [(root, "")]
    # Links are visited last, so that a file is listed under its own name if it has one.
    links: list[tuple[Path, str]] = []
    while pending or links:
        path, place = pending.pop() if pending else links.pop(0)
        shown = storable(place or root.absolute().name)
        try:
            if not (path.is_dir() or path.is_file()) or path.resolve() in seen:
                continue
            seen.add(path.resolve())
            if path.is_file() or is_export_folder(path):
                yield FileEntry(path, shown)
                continue
            names = [entry.name for entry in path.iterdir() if not entry.name.startswith((".", "~$"))]
            names = without_program_files(path.resolve(), names)
            for name in sorted(filter_note_names(path.resolve(), without_attachments(names)), reverse=True):
                below = f"{place}/{name}" if place else name
                if name not in _CLUTTER and not is_excluded(below, excluded):
                    (links if (path / name).is_symlink() else pending).append((path / name, below))
        except OSError as error:
            yield FileEntry(path, shown, error)
