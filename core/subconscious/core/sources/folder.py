"""Collects the changed files of a watched folder of notes or exports. `kinds.open_collector` creates it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources.files import is_export_folder, read_entry
from subconscious.core.sources.notes.parse import SUFFIXES, passage_of
from subconscious.core.sources.notes.passages import text_key
from subconscious.core.sources.protocol import Batch, SourceConfig, is_excluded
from subconscious.core.sources.walk import FileEntry, walk

# The cursor lists every passage, so it is saved only after this many files, and at the end.
FILES_PER_CHECKPOINT = 200
# Change it when files yield more than before, as they did with documents. All but notes are then read again once.
READERS_VERSION = "3"


@dataclass
class _FileState:
    """The state that the cursor stores for one file."""

    # A hash of the file's size and modification time when it was last read completely.
    stamp: str = ""
    # The remote ids of a note's passages.
    passages: list[str] = field(default_factory=list)
    # The parts that could not be read. They are reported until the file changes.
    problems: list[str] = field(default_factory=list)
    # The remote ids of a calendar's events.
    events: list[str] = field(default_factory=list)
    # A document's remote id, and a hash of its text.
    document: list[str] = field(default_factory=list)


class _PassageTracker:
    """Tracks passage ids across files, so that a renamed note or a moved line does not count as new."""

    def __init__(self, cursor: dict[str, Any]) -> None:
        self.files = {place: _FileState(**known) for place, known in cursor.get("files", {}).items()}
        self._used = {remote_id for known in self.files.values() for remote_id in known.passages}
        # Ids that disappeared from their file in this run and may still appear in another.
        self._unclaimed: defaultdict[str, list[str]] = defaultdict(list)
        self._mark_unclaimed(cursor.get("loose", []))
        # Events that have gone from a file, and may be in no other.
        self.lost_events: set[str] = set(cursor.get("lost_events", []))
        # The hashes of the documents whose file is gone, by remote id. They may yet appear under another name.
        self.lost_documents: dict[str, str] = dict(cursor.get("lost_documents", {}))

    def forget(self, place: str) -> None:
        self.lost_events.update(self.files[place].events)
        if document := self.files[place].document:
            self.lost_documents[document[0]] = document[1]
        self._mark_unclaimed(self.files.pop(place).passages)

    def assign_document_id(self, place: str, item: Item) -> Item:
        """A document keeps its id when it is edited, and when it is renamed or moved."""
        known, digest = self.files[place], text_key(item.documents[0].text)
        moved = (remote_id for remote_id, lost in self.lost_documents.items() if lost == digest)
        if not (remote_id := next(iter(known.document), "") or next(moved, "")):
            remote_id = item.remote_id
            # The id may have moved away with an earlier file of this name.
            while any(remote_id in each.document for each in self.files.values()):
                remote_id = f"+{remote_id}"
        self.lost_documents.pop(remote_id, None)
        known.document = [remote_id, digest]
        return replace(item, remote_id=remote_id)

    def release(self, place: str, items: Sequence[Item]) -> None:
        """Release the ids of passages that the file no longer contains."""
        known = self.files[place]
        held = {passage_of(item.remote_id) for item in items if item.traits.notebook}
        self._mark_unclaimed([remote_id for remote_id in known.passages if passage_of(remote_id) not in held])
        known.passages = [remote_id for remote_id in known.passages if passage_of(remote_id) in held]

    def assign_ids(self, place: str, items: Sequence[Item]) -> list[Item]:
        """Return the file's items, giving each note passage the id that it was first stored with."""
        self.release(place, items)
        known = self.files[place]
        ids = {passage_of(remote_id): remote_id for remote_id in known.passages}
        assigned = []
        for item in items:
            if item.traits.notebook:
                passage = passage_of(item.remote_id)
                if passage not in ids:
                    ids[passage] = self._claim(item.remote_id)
                item = replace(item, remote_id=ids[passage])
            assigned.append(item)
        known.passages = list(ids.values())
        return assigned

    def cursor(self) -> dict[str, Any]:
        loose = [remote_id for remote_ids in self._unclaimed.values() for remote_id in remote_ids]
        files = {place: asdict(known) for place, known in self.files.items()}
        lost = {"lost_events": sorted(self.lost_events), "lost_documents": dict(self.lost_documents)}
        return {"files": files, "loose": loose, **lost}

    def _claim(self, remote_id: str) -> str:
        if loose := self._unclaimed.get(passage_of(remote_id)):
            return loose.pop()
        # The id may have moved to another file, with an earlier passage of the same text.
        while remote_id in self._used:
            remote_id = f"+{remote_id}"
        self._used.add(remote_id)
        return remote_id

    def _mark_unclaimed(self, remote_ids: list[str]) -> None:
        self._used.update(remote_ids)
        for remote_id in remote_ids:
            self._unclaimed[passage_of(remote_id)].append(remote_id)


class FolderCollector:
    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._root = Path(config.options["path"]).expanduser()

    def check(self) -> list[str]:
        self._identity()
        return []

    def collect(self) -> Iterator[Batch]:
        identity = self._identity()
        tracker = _PassageTracker(dict(self._config.cursor))
        present = {found.place: found for found in walk(self._root, self._config.excluded, is_export_folder)}
        # An unmounted drive leaves an empty folder with a different device and inode.
        if not present and tracker.files and identity != self._config.cursor.get("folder"):
            raise SourceError(
                f"The folder {self._root} is empty, as if its drive were not mounted.",
                "Mount it. If it is meant to be empty, put a note in it or remove the source.",
            )
        # A folder that the walk did not enter may still hold its notes.
        unseen = tuple(f"{place}/" for place, found in present.items() if found.error)
        entered = all(found.path != self._root for found in present.values())
        for place in tracker.files.keys() - present.keys():
            if entered and not place.startswith(unseen) and self._is_gone(place):
                tracker.forget(place)
        stamps = {place: self._fingerprint(found) for place, found in present.items()}
        known = {place: tracker.files.setdefault(place, _FileState()) for place in present}
        changed = [place for place in present if not stamps[place] or stamps[place] != known[place].stamp]
        if old_problems := [p for place in sorted(present.keys() - changed) for p in known[place].problems]:
            yield Batch(problems=old_problems)
        # A line can move to a file that is read before the one it came from.
        for place in changed:
            if known[place].passages and len(changed) > 1:
                with suppress(SourceError):
                    batches = read_entry(present[place], self._config)
                    tracker.release(place, [item for batch in batches for item in batch.items])
        for number, place in enumerate(changed, 1):
            yield from self._read(present[place], stamps[place], tracker)
            if number % FILES_PER_CHECKPOINT == 0:
                yield Batch(cursor=tracker.cursor() | {"folder": identity})
        # Nothing is withdrawn if the drive went away while we were reading.
        if self._identity() != identity:
            raise SourceError(f"The folder {self._root} was replaced while it was read.", "It will be read again.")
        yield from self._withdraw_events(tracker, present, changed)
        cursor: dict[str, Any] = tracker.cursor() | {"folder": identity}
        gone = [("note", each) for each in cursor["loose"]] + [("file", each) for each in cursor["lost_documents"]]
        cursor |= {"loose": [], "lost_documents": {}}
        if cursor != self._config.cursor:
            yield Batch(cursor=cursor, withdrawn=gone)

    def _withdraw_events(
        self, tracker: _PassageTracker, present: Mapping[str, FileEntry], read: Sequence[str]
    ) -> Iterator[Batch]:
        """Withdraw the events that are gone from their file. If an unchanged file has one too, it takes over."""
        gone = tracker.lost_events - {remote_id for place in read for remote_id in tracker.files[place].events}
        if gone:
            yield Batch(withdrawn=[("calendar", remote_id) for remote_id in sorted(gone)])
        for place, known in tracker.files.items():
            if not gone.isdisjoint(known.events):
                known.stamp = ""
                if place in present:
                    yield from self._read(present[place], self._fingerprint(present[place]), tracker)
        tracker.lost_events.clear()

    def _read(self, found: FileEntry, stamp: str, tracker: _PassageTracker) -> Iterator[Batch]:
        known = tracker.files[found.place]
        known.stamp, known.problems = "", []
        events: set[str] = set()
        try:
            for batch in read_entry(found, self._config, named=found.path == self._root):
                known.problems += batch.problems
                events.update(item.remote_id for item in batch.items if item.traits.calendar)
                if batch.items and batch.items[0].source_type == "file":
                    batch = replace(batch, items=[tracker.assign_document_id(found.place, batch.items[0])])
                elif found.path.suffix.lower() in SUFFIXES:
                    batch = replace(batch, items=tracker.assign_ids(found.place, batch.items))
                yield batch
        except SourceError as error:
            if _is_content_error(error):
                known.stamp, known.problems = stamp, [str(error), *known.problems]
            yield Batch(problems=[str(error)])
        else:
            known.stamp = stamp
        # An event that could not be read may still be there.
        if known.problems or not known.stamp:
            events.update(known.events)
        tracker.lost_events.update(set(known.events) - events)
        known.events = sorted(events)

    def _identity(self) -> list[int]:
        try:
            with os.scandir(self._root):
                status = self._root.stat()
        except PermissionError as error:
            raise SourceError(
                f"Reading the folder {self._root} is not allowed.", "Give Subconscious access to it."
            ) from error
        except OSError as error:
            raise SourceError(
                f"The folder {self._root} is missing.", "Mount its drive, put it back, or remove the source."
            ) from error
        return [status.st_dev, status.st_ino]

    def _is_gone(self, place: str) -> bool:
        """Whether a missing file was deleted, as opposed to excluded or replaced by an iCloud placeholder."""
        path = self._root / place
        stand_in = path.with_name(f".{path.name}.icloud")
        return not is_excluded(place, self._config.excluded) and not os.path.lexists(stand_in)

    def _fingerprint(self, found: FileEntry) -> str:
        """A hash of file sizes, times and the options that affect parsing. It is empty if the file is unreadable."""
        if found.error:
            return ""
        with suppress(OSError):
            files = sorted(found.path.rglob("*")) if found.path.is_dir() else [found.path]
            sizes = [f"{status.st_size} {status.st_mtime_ns}" for status in map(Path.stat, files)]
            sizes += [] if found.path.suffix.lower() in SUFFIXES else [READERS_VERSION]
            return text_key(
                str(self._root), str(self._config.options.get("date_order")), *sorted(self._config.excluded), *sizes
            )
        return ""


def _is_content_error(error: BaseException | None) -> bool:
    """Whether the file's content caused the error. Other failures are retried, as their fix may not touch the file."""
    while isinstance(error, SourceError):
        error = error.__cause__
    return error is None
