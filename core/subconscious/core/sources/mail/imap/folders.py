"""Finds each folder's role by its special-use flag, or else its name. The collector and `outgoing` call it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from imapclient import IMAPClient

from subconscious.core.sources.mail.folder_names import is_unwanted, unwanted_role
from subconscious.core.sources.protocol import is_excluded
from subconscious.core.text.words import caseless

Role = Literal["inbox", "sent", "drafts", "all", "own"]

_SENT_NAMES = (
    "sent|sent items|sent messages|sent mail|gesendet|gesendete elemente|gesendete objekte|envoyés"
    "|éléments envoyés|messages envoyés|enviados|elementos enviados|itens enviados|posta inviata|inviata"
    "|verzonden|verzonden items|skickat|sendt|wysłane|отправленные|送信済み|已发送"
)
_UNWANTED = {rb"\junk", rb"\spam", rb"\trash", rb"\drafts"}
# These only show mail that is in other folders, which may be the junk.
_VIEWS = {rb"\all", rb"\flagged", rb"\important"}
# Mail programs keep things in these that are not mail, or not sent yet. Exchange lists all of Outlook's folders.
_NOT_MAIL = {"notes", "outbox", "templates", "scheduled"}
_NOT_MAIL_ON_EXCHANGE = {"calendar", "contacts", "tasks", "journal", "sync issues", "conversation history", "rss feeds"}
_UNOPENABLE = {rb"\noselect", rb"\nonexistent"}


@dataclass(frozen=True)
class Folder:
    name: str
    role: Role


class Folders:
    def __init__(self, client: IMAPClient) -> None:
        self.is_gmail: bool = client.has_capability("X-GM-EXT-1")
        self._not_mail = _NOT_MAIL | (_NOT_MAIL_ON_EXCHANGE if b"Microsoft Exchange" in client.welcome else set())
        # Where other people's folders and public ones are.
        spaces = client.namespace() if client.has_capability("NAMESPACE") else ()
        self._others = tuple(prefix for kind in spaces[1:] for prefix, _ in kind or () if prefix)
        # Some servers keep all of the user's folders in one, such as "mail/".
        self._prefix: str = next((prefix.lower() for kind in spaces[:1] for prefix, _ in kind or ()), "")
        self._listed = [
            ({flag.lower() for flag in flags}, (separator or b"/").decode(), name)
            for flags, separator, name in client.list_folders()
        ]

    def find(self, role: Role) -> list[Folder]:
        own = [each for each in self._listed if not (each[0] & _UNOPENABLE or each[2].startswith(self._others))]
        found = [name for flags, _, name in own if b"\\" + role.encode() in flags] or [
            name for _, separator, name in own if _named_role(name.lower().removeprefix("inbox" + separator)) == role
        ]
        return [Folder(name, role) for name in found]

    def to_read(self, excluded: frozenset[str]) -> list[Folder]:
        def kept(folders: list[Folder]) -> list[Folder]:
            return [folder for folder in folders if not self._is_excluded(folder.name, excluded)]

        # Only Gmail's All Mail leaves out spam and deleted mail.
        if self.is_gmail and (everything := kept(self.find("all"))):
            return everything
        # The sent folders come later, and so keep their role.
        folders = [Folder("INBOX", "inbox"), *self._own(), *self.find("sent")]
        return kept(list({folder.name: folder for folder in folders}.values()))

    def _own(self) -> Iterator[Folder]:
        """The folders that the user files mail in. Junk, trash and drafts stay out, with the folders inside them."""
        unwanted = tuple(name + separator for flags, separator, name in self._listed if flags & _UNWANTED)
        for flags, separator, name in self._listed:
            path = name.lower().removeprefix(self._prefix).removeprefix("inbox" + separator).split(separator)
            is_mail = name.upper() != "INBOX" and path[0] not in self._not_mail and not is_unwanted(path)
            is_wanted = not (flags & (_UNOPENABLE | _VIEWS) or (name + separator).startswith(unwanted + self._others))
            if is_mail and is_wanted:
                yield Folder(name, "own")

    def _is_excluded(self, name: str, excluded: frozenset[str]) -> bool:
        """Excluding a folder excludes its subfolders, except for the inbox, which on some servers contains them all."""
        separator = next((separator for _, separator, listed in self._listed if listed == name), "/")
        paths = frozenset(place.replace(separator, "/") for place in excluded - {"inbox"})
        return caseless(name) in excluded or is_excluded(name.replace(separator, "/"), paths)


def _named_role(name: str) -> str | None:
    return "sent" if name in _SENT_NAMES.split("|") else unwanted_role(name)
