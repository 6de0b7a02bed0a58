"""Installs and verifies catalogue models for core and `host`. A model looks installed only after the final rename."""

import os
import shutil
import threading
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from pathlib import Path

import filelock

from subconscious.models import catalogue
from subconscious.models.catalogue import MB, Checkpoint, Entry
from subconscious.models.install import hub
from subconscious.models.install.hub import Unreachable
from subconscious.models.language import ModelError
from subconscious.models.process import ChildProcess
from subconscious.models.progress import Cancelled, Progress, Reporter

__all__ = ["Cancelled", "Progress", "Unreachable", "get", "get_reranker", "verify"]

# A download never takes the last of the disk.
SPARE_DISK_BYTES = 200 * MB
LOCK_POLL_SECONDS = 0.25
CONVERSION_TIMEOUT_SECONDS = 3600
CHECKPOINT_SIDE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


def get(name: str | None, progress: Callable[[Progress], None], cancel: threading.Event | None = None) -> Entry:
    """Installs or repairs the named model or, with None, the best default that the hub serves."""
    reporter = Reporter(progress, cancel or threading.Event())
    entries = catalogue.defaults() if name is None else [catalogue.find(name)]
    try:
        for entry in entries:
            if _checksum_matches(entry, reporter):
                return entry
        with _download_lock(reporter):
            return _install_first(entries, reporter)
    except OSError as error:
        raise ModelError(
            f"The model could not be saved in {catalogue.models_folder()}: {error.strerror}. "
            "Fix that and try again; the download will resume."
        ) from error


def get_reranker(progress: Callable[[Progress], None], cancel: threading.Event | None = None) -> None:
    """Installs or repairs the re-ranker."""
    reporter, target = Reporter(progress, cancel or threading.Event()), catalogue.reranker_path()
    if _is_sound_zip(target):
        return
    folder = target.with_suffix(".partial")
    try:
        with _download_lock(reporter):
            # Whoever held the lock may have just installed it.
            if _is_sound_zip(target):
                return
            with hub.connect() as connection:
                listings = [connection.look_up(file) for file in catalogue.RERANKER_FILES]
                _make_room(folder, listings, catalogue.RERANKER_BYTES)
                files = [str(connection.fetch(each, folder, reporter, catalogue.RERANKER_TITLE)) for each in listings]
            draft = folder / "converted"
            with closing(ChildProcess()) as child:
                child.call("convert_reranker", {"files": files, "target": str(draft)}, CONVERSION_TIMEOUT_SECONDS)
            _remove_others(folder, {draft})
            draft.replace(target)
            folder.rmdir()
    except hub.Refused as error:
        raise ModelError(f"The model hub does not serve {catalogue.RERANKER_TITLE} ({error}).") from None
    except OSError as error:
        raise ModelError(f"The re-ranker could not be saved in {target.parent}: {error.strerror}.") from error


def _is_sound_zip(path: Path) -> bool:
    with suppress(OSError, EOFError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.testzip() is None
    return False


def verify(name: str) -> None:
    """Reads the whole file, and raises `ModelError` if it is missing or its checksum doesn't match."""
    entry = catalogue.find(name)
    if not _checksum_matches(entry, Reporter(lambda _: None, threading.Event())):
        raise ModelError(catalogue.unusable_message(entry.name))


def _checksum_matches(entry: Entry, reporter: Reporter) -> bool:
    path, receipt = catalogue.model_path(entry.name), catalogue.read_receipt(entry.name)
    if receipt is None:
        return False
    stamp = catalogue.stamp(path)
    try:
        sound = hub.file_digest(path, reporter, f"Checking {entry.title}") == receipt.sha256
    except OSError:
        return False
    catalogue.record_check(entry.name, receipt, stamp, sound)
    return sound


def _download_lock(reporter: Reporter) -> AbstractContextManager[object]:
    catalogue.models_folder().mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(catalogue.models_folder() / "download.lock")
    with suppress(filelock.Timeout):
        return lock.acquire(blocking=False)
    reporter.report("Waiting for another download to finish")
    while True:
        reporter.pause(LOCK_POLL_SECONDS)
        with suppress(filelock.Timeout):
            return lock.acquire(blocking=False)


def _install_first(entries: list[Entry], reporter: Reporter) -> Entry:
    refusal = ""
    for entry in entries:
        # Whoever held the lock may have just installed it.
        if _checksum_matches(entry, reporter):
            return entry
        if refusal:
            reporter.report(f"{refusal} Trying {entry.title} instead.")
        try:
            _install(entry, reporter)
        except hub.Refused as error:
            refusal = f"The model hub does not serve {entry.title} ({error})."
        else:
            return entry
    raise ModelError(f"{refusal} Choose another from `subconscious model list`, or use a GGUF file.")


def _install(entry: Entry, reporter: Reporter) -> None:
    target = catalogue.model_path(entry.name)
    if target.exists():
        reporter.report(f"{entry.title} is damaged, so it is being fetched again.")
        catalogue.receipt_path(entry.name).unlink(missing_ok=True)
        target.unlink()
    folder = catalogue.models_folder() / f"{entry.name}.partial"
    with hub.connect() as connection:
        path, digest = _obtain(entry, connection, folder, reporter)
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    catalogue.write_receipt(entry.name, catalogue.Receipt(path.stat().st_size, digest))
    # Delete intermediate files first: once the model looks installed, nothing would clean them up.
    _remove_others(folder, {path})
    path.replace(target)
    folder.rmdir()


def _obtain(entry: Entry, connection: hub.Hub, folder: Path, reporter: Reporter) -> tuple[Path, str]:
    """Returns a finished GGUF inside `folder`, and its SHA-256."""
    if entry.gguf is not None:
        try:
            listing = connection.look_up(entry.gguf)
            _make_room(folder, [listing], 0)
            return connection.fetch(listing, folder, reporter, entry.title), listing.digest
        except hub.Refused as error:
            if entry.checkpoint is None:
                raise
            reporter.report(
                f"The model hub does not serve {entry.title} as a GGUF ({error}). "
                "Its publisher's larger original will be converted on this machine."
            )
    assert entry.checkpoint is not None
    path = _convert(entry.title, entry.checkpoint, connection, folder, reporter)
    return path, hub.file_digest(path, reporter, f"Finishing {entry.title}")


def _convert(title: str, checkpoint: Checkpoint, connection: hub.Hub, folder: Path, reporter: Reporter) -> Path:
    shards = [connection.look_up(file) for file in checkpoint.weights]
    side_files = [
        connection.look_up(replace(checkpoint.weights[0], name=name, sha256=None)) for name in CHECKPOINT_SIDE_FILES
    ]
    _make_room(folder, [*shards, *side_files], checkpoint.converted_bytes)
    quiet = replace(reporter, progress=lambda _: None)
    files = {file.name: str(connection.fetch(file, folder, quiet, title)) for file in side_files}
    for number, shard in enumerate(shards, 1):
        part = f"{title}, part {number} of {len(shards)}" if len(shards) > 1 else title
        files[shard.name] = str(connection.fetch(shard, folder, reporter, part))
    target = folder / "converted"
    with closing(ChildProcess()) as child:
        child.call(
            "convert",
            {"files": files, "target": str(target), "title": title, "quantisation": checkpoint.quantisation},
            CONVERSION_TIMEOUT_SECONDS,
            lambda done, total: reporter.report(f"Converting {title}", done, total),
        )
    return target


def _make_room(folder: Path, listings: list[hub.Listing], output_bytes: int) -> None:
    folder.mkdir(exist_ok=True)
    _remove_others(folder, {listing.path_in(folder) for listing in listings})
    missing = sum(listing.size - listing.bytes_in(folder) for listing in listings)
    needed = missing + output_bytes + SPARE_DISK_BYTES
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"The model needs {needed // MB:,} MB of disk space in {folder.parent}, and {free // MB:,} MB "
            "is free. Make room, or choose a smaller one from `subconscious model list`."
        )


def _remove_others(folder: Path, keep: set[Path]) -> None:
    for path in set(folder.iterdir()) - keep:
        path.unlink()
