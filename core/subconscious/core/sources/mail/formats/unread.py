"""Says what to do about a mail file or mail store that can't be read. `sources.files` and `archives` call it."""

from pathlib import PurePath

from subconscious.core.base.errors import SourceError

_OUTLOOK = (
    "It is an Outlook data file, which we can't read.",
    "Connect the account, drag its mails from Outlook to a folder, or convert it with readpst. Then import those.",
)
_OUTLOOK_FOR_MAC = (
    "It is in a format of Outlook for Mac, which we can't read.",
    "Connect the account, or drag its mails from Outlook to a folder and import that.",
)
_OTHER_STORE = (
    "It is another mail program's own store, which we can't read.",
    "Export its mails from that program as .eml or mbox files.",
)
_NO_HEADERS = ("It does not start with a mail's headers.", "Save or export it again.")
STORES = {
    **dict.fromkeys((".pst", ".ost"), _OUTLOOK),
    **dict.fromkeys((".olm", ".olk14message", ".olk15message", ".olk15msgsource"), _OUTLOOK_FOR_MAC),
    **dict.fromkeys((".dbx", ".nsf", ".tbb", ".hxd", ".tnef"), _OTHER_STORE),
}
_CAUSES = {
    **STORES,
    **dict.fromkeys((".eml", ".emlx", ".mbox", ".mbx"), _NO_HEADERS),
    ".msg": ("It is damaged, or is not an Outlook message.", "Save it again from Outlook."),
}
SUFFIXES = frozenset(_CAUSES)


def refusal(path: PurePath, head: bytes) -> SourceError | None:
    """For a file that no reader knows, and that starts with `head`. None if nothing says that it holds mail."""
    suffix = path.suffix.lower()
    # An empty mailbox is whole.
    if suffix in (".mbox", ".mbx") and not head.strip():
        return None
    cause = _OUTLOOK if head.startswith(b"!BDN") else _CAUSES.get(suffix)
    return SourceError(*cause) if cause else None
