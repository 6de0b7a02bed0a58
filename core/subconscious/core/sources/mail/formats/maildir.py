"""Finds the mails in a Maildir and its subfolders. `mail.files` and `layout` call it."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from subconscious.core.sources.mail.folder_names import decoded_name

PARTS = ("cur", "new", "tmp")
# After the colon, or what stands for it on Windows, D marks a draft and T a deleted mail.
DRAFT_OR_TRASHED = re.compile(r"[:;!_\uf03a\uf022]2,[A-Za-z]*[DT][A-Za-z]*$")

_SERVER_FILES = (".", "dovecot", "courier", "maildir", "subscriptions")


def is_maildir(path: Path, is_mail: Callable[[Path], bool]) -> bool:
    # Archives and version control drop the empty ones of the three folders.
    present = [path / name for name in PARTS if (path / name).is_dir()]
    if path / "cur" in present and len(present) > 1:
        return True
    if not all(child in present or child.name.startswith(_SERVER_FILES) for child in path.iterdir()):
        return False
    # A folder of notes and .eml files may be called "new" too.
    first = next((file for folder in (path, *sorted(path.glob(".*"))) for file in messages(folder)), None)
    return first is not None and first.suffix.lower() != ".eml" and is_mail(first)


def folders(root: Path, on_error: Callable[[OSError], None]) -> Iterator[tuple[Path, str]]:
    """Yield each folder with its path below the root. Maildir++ spells Work/Clients as ".Work.Clients"."""
    for name, children, _ in os.walk(root, onerror=on_error):
        children[:] = sorted(set(children) - set(PARTS))
        words = (word for part in Path(name).relative_to(root).parts for word in part.split(".") if word)
        yield Path(name), "/".join(map(decoded_name, words))


def messages(folder: Path) -> Iterator[Path]:
    for part in (folder / "cur", folder / "new"):
        if part.is_dir():
            with os.scandir(part) as entries:
                yield from (Path(e.path) for e in entries if e.is_file() and not e.name.startswith("."))
