"""Reads the mail and calendars in a zip, tar or gzip file, such as Google Takeout's. `sources.files` calls it.

Each file in it is read as a stream. Nothing is written to disk, so the paths inside are only names.
"""

import gzip
import io
import tarfile
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Item
from subconscious.core.sources import zips
from subconscious.core.sources.calendar import files as calendar_files
from subconscious.core.sources.calendar.blocks import check_size as check_calendar_size
from subconscious.core.sources.mail import files as mail_files
from subconscious.core.sources.mail.formats import layout, unread
from subconscious.core.sources.protocol import MAX_FILE_BYTES, Batch, SourceConfig

# Google's largest parts are 50 GB.
MAX_UNPACKED_BYTES = 200 * 1024**3
MAX_FILES = 200_000
# tarfile reads a long name in one piece, whatever length the archive claims for it.
MAX_TAR_HEADER_BYTES = 1024**2
# A tar has no list of its files. One that is merely found in a folder is judged by this many of its first.
TAR_SAMPLE_FILES = 200

_DAMAGED = (tarfile.TarError, gzip.BadGzipFile, *zips.DAMAGED)
_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class _Member:
    path: PurePosixPath
    size: int
    open: Callable[[], Any]

    @property
    def is_calendar(self) -> bool:
        return self.path.suffix.lower() in calendar_files.SUFFIXES

    @property
    def is_mailbox(self) -> bool:
        """Thunderbird's mailboxes have no suffix, so the index beside each stands for it."""
        return self.path.suffix.lower() in (".mbox", ".mbx", ".msf") or self.path.name == "mbox"

    @property
    def is_mail(self) -> bool:
        in_maildir = self.path.parent.name in ("cur", "new") and self.path.name[:9].isdigit()
        return self.is_mailbox or in_maildir or self.path.suffix.lower() in unread.SUFFIXES


class _LimitedTarReader(io.BufferedReader):
    in_header = True

    def read(self, size: int | None = -1) -> bytes:
        if self.in_header and (size or 0) > MAX_TAR_HEADER_BYTES:
            raise tarfile.ReadError("header too long")
        return super().read(size)


class _LimitedGzipFile(gzip.GzipFile):
    """A gzip file doesn't say how much it holds."""

    def readinto(self, buffer: Any) -> int:
        zips.check_unpacked_size(Path(self.name), self.tell(), MAX_UNPACKED_BYTES)
        return super().readinto(buffer)


def has_mailbox(path: Path) -> bool:
    """Whether this is an export of mail, whatever else it holds."""
    return _has(path, lambda member: member.is_mailbox)


def recognises(path: Path, named: bool) -> bool:
    """A zip of calendars alone is the calendar reader's."""
    if (kind := _kind(path)) in ("tar", "gzip"):
        is_takeout = path.name.lower().startswith("takeout")
        return named or is_takeout or _has(path, lambda each: each.is_mail or each.path.parts[0] == "Takeout")
    return kind == "zip" and _has(path, lambda member: member.is_mail)


def read(path: Path, config: SourceConfig, named: bool) -> Iterator[Batch]:
    found = False
    changed = min(datetime.fromtimestamp(max(path.stat().st_mtime, 0), config.zone), config.now)
    # Listing a tar means unpacking it, so that waits until a folder's name raises a doubt.
    folders = cache(partial(_folders, path))
    try:
        for member in _members(path, checked=True):
            for batch in _read_member(member, changed, config, lambda folder: folders()[folder]):
                found = True
                yield batch
    except _DAMAGED:
        yield Batch(problems=["It is damaged or cut short, so the rest of it was not read. Download it again."])
    else:
        if named and not found:
            raise SourceError("It holds no mail or calendars to read.", "Unpack it to import its other files.")


def _folders(path: Path) -> dict[PurePath, set[str]]:
    """Return the names in each folder. Damage is reported when the reading gets there."""
    folders: dict[PurePath, set[str]] = defaultdict(set)
    with suppress(SourceError, *_DAMAGED):
        for member in _members(path, checked=True):
            for each in (member.path, *member.path.parents[:-1]):
                folders[each.parent].add(each.name)
    return folders


def _read_member(member: _Member, changed: datetime, config: SourceConfig, names_in: layout.Listing) -> Iterator[Batch]:
    if not member.is_calendar:
        # Apple Mail's copies of attachments are no mail of the user's.
        is_attachment = "Attachments" in member.path.parts and ".mbox/" in str(member.path)
        if not (
            is_attachment or layout.is_left_out(PurePosixPath(), str(member.path), config.excluded, names_in=names_in)
        ):
            yield from mail_files.batches(_mails(member, changed, config))
        return
    try:
        check_calendar_size(member.size)
        with member.open() as file:
            batch = calendar_files.read_bytes(file.read(member.size), member.path.stem, config)
        yield replace(batch, problems=[f"{member.path}: {problem}" for problem in batch.problems])
    except (SourceError, *_DAMAGED) as error:
        yield Batch(problems=[_problem(member, error)])


def _mails(member: _Member, changed: datetime, config: SourceConfig) -> Iterator[Item | str]:
    try:
        with io.BufferedReader(member.open(), mail_files.HEAD_BYTES) as stream:
            head = stream.peek(mail_files.HEAD_BYTES)
            if mail_files.holds_mail(head, member.path.suffix.lower()):
                yield from mail_files.mails(mail_files.MailFile(stream, member.path, member.size, changed), config)
            elif refusal := unread.refusal(member.path, head):
                raise refusal
    except (SourceError, *_DAMAGED) as error:
        if member.is_mail or not member.path.suffix:
            yield _problem(member, error)


def _problem(member: _Member, error: Exception) -> str:
    cause = error if isinstance(error, SourceError) else "It is damaged, cut short or locked. Download it again."
    return f"{member.path}: {cause}"


def _has(path: Path, wanted: Callable[[_Member], bool]) -> bool:
    is_zip, unpacked = _kind(path) == "zip", 0
    try:
        with suppress(SourceError), closing(_members(path, checked=False)) as members:
            for member in islice(members, None if is_zip else TAR_SAMPLE_FILES):
                if wanted(member):
                    return True
                # Getting past a file in a tar means unpacking it.
                if not is_zip and (unpacked := unpacked + member.size) > MAX_FILE_BYTES:
                    break
    except _DAMAGED:
        # It may have held mail, so it is named. The WhatsApp reader does that for a zip.
        return not is_zip
    return False


def _kind(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        head = file.read(tarfile.BLOCKSIZE)
    if head.startswith(b"PK"):
        return "zip"
    if packed := head.startswith(_GZIP):
        with suppress(*_DAMAGED), gzip.open(path) as unpacked:
            head = unpacked.read(tarfile.BLOCKSIZE)
    is_tar = head[257:262] == b"ustar" or (packed and path.name.lower().endswith((".tgz", ".tar.gz")))
    return "tar" if is_tar else "gzip" if packed else ""


def _members(path: Path, *, checked: bool) -> Generator[_Member, None, None]:
    """Yield the archive's files. In a tar, each can be read only until the next is asked for."""
    kind = _kind(path)
    if kind == "gzip":
        yield _Member(PurePosixPath(path.stem), MAX_FILE_BYTES, partial(_LimitedGzipFile, path))
    elif kind:
        for member in _zip_members(path, checked) if kind == "zip" else _tar_members(path):
            # macOS adds a hidden twin of each file.
            if member.path.name and not member.path.name.startswith("._"):
                yield member


def _zip_members(path: Path, checked: bool) -> Iterator[_Member]:
    with zips.open_zip(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        if checked:
            _check_totals(path, len(entries), sum(entry.file_size for entry in entries))
        for entry in entries:
            yield _Member(_inner_path(zips.name_of(entry)), entry.file_size, partial(zips.open_member, archive, entry))


def _tar_members(path: Path) -> Iterator[_Member]:
    with path.open("rb") as start:
        opened: Any = _LimitedGzipFile(path) if start.read(2) == _GZIP else io.FileIO(path)
    with _LimitedTarReader(opened) as file, tarfile.open(fileobj=file, mode="r:", encoding="utf-8") as archive:
        unpacked = 0
        for count, entry in enumerate(archive, start=1):
            _check_totals(path, count, unpacked := unpacked + entry.size)
            # Links and devices are passed over.
            if entry.isfile():
                file.in_header = False
                yield _Member(_inner_path(entry.name), entry.size, partial(archive.extractfile, entry))
                file.in_header = True
        # tarfile takes a damaged header for the end, and gzip checks its sum only at its own end.
        if not (rest := file.read(MAX_TAR_HEADER_BYTES)) or rest.strip(b"\0"):
            raise tarfile.ReadError("no end mark")


def _check_totals(path: Path, count: int, unpacked: int) -> None:
    if count > MAX_FILES:
        raise SourceError(f"It holds more than {MAX_FILES:,} files.", zips.UNPACK)
    zips.check_unpacked_size(path, unpacked, MAX_UNPACKED_BYTES)


def _inner_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))
