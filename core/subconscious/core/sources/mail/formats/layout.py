"""Tells from its place whether mail on disk is wanted. `walk`, `sources.files`, `archives` and `mail.files` call it."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePath, PurePosixPath

from subconscious.core.sources.mail.folder_names import SERVER_PARENT, decoded_name, is_unwanted, unwanted_role
from subconscious.core.sources.mail.formats import emlx, maildir
from subconscious.core.sources.protocol import is_excluded

# Programs add these to a folder's name. Thunderbird and Google number the second file of one name.
_MAILBOX_ENDING = re.compile(r"(?:-\d{1,3})?(?:\.partial)?\.(?:mbox|mbx|imapmbox|sbd|mozmsgs)$|-\d$", re.IGNORECASE)
# A folder with one of these holds the subfolders of a mailbox.
_PARENT_SUFFIXES = (".sbd", ".mbox", ".imapmbox")
_SAVED_SUFFIXES = (".eml", ".msg")

# Gives the names in a folder.
Listing = Callable[[PurePath], Collection[str]]


def _names_on_disk(folder: PurePath) -> list[str]:
    with suppress(OSError):
        return [each.name for each in Path(folder).iterdir()]
    return []


def without_program_files(folder: Path, names: list[str]) -> list[str]:
    """Leave out a mail program's settings and its copies of attachments, which would pass for the user's notes."""
    if "prefs.js" in names and (stores := [name for name in names if name in ("Mail", "ImapMail")]):
        return stores
    skipped = {"Templates", "Templates.sbd"} if "Templates.msf" in names else set()
    if re.fullmatch(r"V\d+", folder.name):
        skipped.add("MailData")
    if "Attachments" in names and (emlx.mailbox_of(folder / "Attachments") or any(folder.glob("Messages/*.emlx"))):
        skipped.add("Attachments")
    return [name for name in names if name not in skipped]


def is_left_out(
    base: PurePath, place: str, excluded: frozenset[str], *, is_folder: bool = False, names_in: Listing = _names_on_disk
) -> bool:
    """Whether mail at this place below `base` is junk, trash or a draft, or in a mailbox that the user excluded."""
    *parents, name = parts = PurePosixPath(place).parts or ("",)
    if parents and parents[-1] in maildir.PARTS and maildir.DRAFT_OR_TRASHED.search(name):
        return True
    mailboxes = list(map(_mailbox_name, parts))
    levels = [[word for word in each.split(".") if word] for each in mailboxes]
    is_saved = not is_folder and PurePosixPath(name).suffix.lower() in _SAVED_SUFFIXES
    # In a folder's name a dot parts two levels. In a file's it starts the suffix, as in "Draft.pdf".
    if not is_folder and (is_saved or not SERVER_PARENT.fullmatch(mailboxes[-1].partition(".")[0])):
        levels[-1] = mailboxes[-1:]
    for depth, own in enumerate(levels):
        if is_unwanted(own):
            folder = base.joinpath(*parts[:depth])
            # A program's own store starts at an account, while people save single mails in folders of any name.
            if parts[depth].startswith(".") or _is_account(folder, depth, names_in, not (is_saved and depth)):
                return True
    return any(is_excluded("/".join(each), excluded) for each in (mailboxes, chain(*levels)))


def _is_account(folder: PurePath, depth: int, names_in: Listing, in_doubt: bool) -> bool:
    """Whether a mail program would keep its junk, trash and drafts in this folder, which is `depth` below the base."""
    if SERVER_PARENT.fullmatch(_mailbox_name(folder.name)):
        return True
    if folder.suffix.lower() in _PARENT_SUFFIXES:
        return False

    def mailboxes(each: PurePath) -> set[str]:
        return {_mailbox_name(name).lower() for name in names_in(each)}

    inside = mailboxes(folder)
    if "inbox" in inside or len(set(map(unwanted_role, inside)) - {None}) > 1:
        return True
    # The account is further up if its inbox is. A Maildir is read by itself, so the folder around it counts too.
    above = folder.parents[: depth + ("cur" in inside)]
    return in_doubt and not any("inbox" in mailboxes(each) for each in above)


def _mailbox_name(name: str) -> str:
    return decoded_name(_MAILBOX_ENDING.sub("", name))
