"""Detects a file's format from its content and reads it. The source manager and the folder collector call it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from subconscious.core.base.errors import SourceError
from subconscious.core.sources import archives
from subconscious.core.sources.calendar import files as calendar_files
from subconscious.core.sources.documents import files as document_files
from subconscious.core.sources.mail import files as mail_files
from subconscious.core.sources.mail.formats import layout, unread
from subconscious.core.sources.notes import parse
from subconscious.core.sources.protocol import Batch, SourceConfig
from subconscious.core.sources.slack import export as slack_export
from subconscious.core.sources.walk import FileEntry, walk
from subconscious.core.sources.whatsapp import export as whatsapp_export
from subconscious.core.text.words import storable

# Reading a file stops after this many of its parts have failed, if they outnumber the items read.
MAX_PROBLEMS = 1_000

# The readers are tried in this order. A file that none of them recognises may be a note.
_READERS = (slack_export, mail_files, whatsapp_export, calendar_files)
_KINDS = (
    "mail (.eml, .emlx, .msg, mbox, Maildir), Google Takeout, Slack and WhatsApp exports, calendars (.ics), "
    "documents (.pdf, .docx), and notes (.md, .org, .txt)"
)


def read_path(path: Path, config: SourceConfig) -> Iterator[Batch]:
    """Read everything at `path`, however old. Unreadable files are reported as problems and skipped."""
    path = path.expanduser()
    empty = True
    for found in walk(path, config.excluded, is_export_folder):
        try:
            for batch in read_entry(found, config, named=found.path == path):
                empty = False
                yield _with_unread_files(batch, found.path)
        except SourceError as error:
            empty = False
            yield Batch(problems=[str(error)])
    if empty and not path.is_file():
        cause = f"It holds nothing to read. We read {_KINDS}." if path.exists() else "It does not exist."
        yield Batch(problems=[_prefix_path(path, cause)])


def _with_unread_files(batch: Batch, path: Path) -> Batch:
    """An import reports a document that it can't read. A watched folder only lists it, or it would fail for good."""
    unread = [each for item in batch.items if item.source_type == "file" for each in item.documents if not each.text]
    return Batch(problems=[_prefix_path(path, f"It was not read. {unread[0].problem}")]) if unread else batch


def is_export_folder(folder: Path) -> bool:
    """Whether a folder is one export or mailbox, to be read as a whole."""
    return any(reader.recognises(folder) for reader in _READERS)


def read_entry(found: FileEntry, config: SourceConfig, *, named: bool = False) -> Iterator[Batch]:
    """Read one file; a `SourceError` names it. An unknown format is skipped unless the user `named` the file."""
    path = found.path
    try:
        if found.error:
            raise found.error
        suffix = path.suffix.lower()
        if not named and _is_unwanted_mail(found, config):
            return
        if read := _reader_for(path, named):
            for batch in _stop_after_many_problems(read(path, config)):
                yield replace(batch, problems=[_prefix_path(path, problem) for problem in batch.problems])
        elif document_files.recognises(path, named):
            yield Batch(items=[document_files.read_file(path, found.place, config)])
        elif suffix not in parse.SUFFIXES and (refusal := _unread_mail(path)):
            raise refusal
        elif suffix in parse.SUFFIXES or (named and not suffix):
            yield Batch(items=parse.read_note(path, found.place, config))
        elif named and suffix in (".mbox", ".mbx"):
            raise SourceError("It is empty.", "Save or export it again.")
        elif named:
            raise SourceError("It is of no kind that we know.", f"We read {_KINDS}.")
    except SourceError as error:
        raise SourceError(_prefix_path(path, error.problem), error.remedy) from error
    except OSError as error:
        problem = _prefix_path(path, f"It could not be read ({error.strerror}).")
        raise SourceError(problem, "Check that you may read it.") from error
    except Exception as error:
        # One bad file must not stop the others. The exception's message is left out because it could quote the file.
        problem = _prefix_path(path, f"Reading it failed ({type(error).__name__}).")
        raise SourceError(problem, "Please report this.") from error


def _reader_for(path: Path, named: bool) -> Callable[[Path, SourceConfig], Iterator[Batch]] | None:
    # Outlook for Mac's store is a zip, and would be taken for the calendars in it.
    if path.suffix.lower() in unread.STORES and path.is_file():
        return None
    # A chat's export may hold a mail that someone sent, and Google's export may hold a chat that the user saved.
    if archives.recognises(path, named) and not (
        slack_export.recognises(path) or (not archives.has_mailbox(path) and whatsapp_export.recognises(path))
    ):
        return partial(archives.read, named=named)
    return next((reader.read for reader in _READERS if reader.recognises(path)), None)


def _is_unwanted_mail(found: FileEntry, config: SourceConfig) -> bool:
    """Only mail is left out by its folder's name. The user's notes in a folder called Drafts are read."""
    base = found.path.absolute().parents[found.place.count("/")]
    return layout.is_left_out(base, found.place, config.excluded, is_folder=found.path.is_dir()) and (
        found.path.suffix.lower() in unread.SUFFIXES or mail_files.recognises(found.path)
    )


def _unread_mail(path: Path) -> SourceError | None:
    with path.open("rb") as file:
        return unread.refusal(path, file.read(mail_files.HEAD_BYTES))


def _stop_after_many_problems(batches: Iterator[Batch]) -> Iterator[Batch]:
    items = problems = 0
    for batch in batches:
        yield batch
        items, problems = items + len(batch.items), problems + len(batch.problems)
        if problems > max(MAX_PROBLEMS, items):
            raise SourceError(
                f"More than {MAX_PROBLEMS:,} of its parts failed, so the rest was left.", "Export it again."
            )


def _prefix_path(path: Path, problem: str) -> str:
    return storable(problem if problem.startswith(str(path)) else f"{path}: {problem}")
