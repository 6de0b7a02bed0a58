"""Tells from its place whether mail on disk is wanted. `walk`, `sources.files`, `archives` and `mail.files` call it."""

import re
from pathlib import Path, PurePosixPath

from subconscious.core.sources.mail.folder_names import decoded_name, unwanted_role
from subconscious.core.sources.mail.formats import emlx, maildir
from subconscious.core.sources.protocol import is_excluded

# Programs add these to a folder's name. Thunderbird and Google number the second file of one name.
_MAILBOX_ENDING = re.compile(r"(?:-\d{1,3})?(?:\.partial)?\.(?:mbox|mbx|imapmbox|sbd|mozmsgs)$|-\d$", re.IGNORECASE)
# Servers keep their own folders inside one of these.
SERVER_PARENT = re.compile(r"^(?:inbox|\[[^\]]*\])[./]", re.IGNORECASE)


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


def is_left_out(place: str, excluded: frozenset[str], *, is_folder: bool = False) -> bool:
    """Whether mail at this path is junk, trash or a draft, or in a mailbox that the user excluded."""
    *parents, name = PurePosixPath(place).parts or ("",)
    if parents and parents[-1] in maildir.PARTS and maildir.DRAFT_OR_TRASHED.search(name):
        return True
    mailboxes = [decoded_name(_MAILBOX_ENDING.sub("", part)) for part in (*parents, name)]
    # In a folder's name a dot parts two levels. In a file's it starts the suffix, as in "Draft.eml".
    levels = [word for each in mailboxes[: None if is_folder else -1] for word in each.split(".") if word]
    levels += [] if is_folder else [SERVER_PARENT.sub("", mailboxes[-1])]
    return any(map(unwanted_role, levels)) or any(is_excluded("/".join(each), excluded) for each in (mailboxes, levels))
