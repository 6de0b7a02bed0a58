"""Reads a WhatsApp export, as a text file or a zip. `sources.files` calls it."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.identity import Identity
from subconscious.core.domain.message import Item, Party
from subconscious.core.sources import zips
from subconscious.core.sources.notes.passages import text_key
from subconscious.core.sources.protocol import MAX_FILE_BYTES, Batch, SourceConfig
from subconscious.core.sources.text_file import check_byte_limit, decode, read_text
from subconscious.core.sources.whatsapp.placeholders import plain_name
from subconscious.core.sources.whatsapp.transcript import Transcript, is_transcript, parse_transcript
from subconscious.core.text.words import caseless

# A file is recognised by this much of its start.
OPENING_BYTES = 16 * 1024
BATCH_SIZE = 1000
MAX_FILE_NAME_CHARACTERS = 255
# At most this many text files in a zip are inspected.
MAX_ZIPPED_TEXTS = 200

_IOS_NAME = "_chat"
_EXPORT_NAME = re.compile(
    r"(?:WhatsApp[ -]Chat (?:with|mit|met|-)|Chat de WhatsApp con|Chat WhatsApp (?:con|dengan)"
    r"|Conversa (?:do|no) WhatsApp com|Discussion WhatsApp avec|Чат WhatsApp с) (.+)",
    re.IGNORECASE,
)
_COPY_SUFFIX = re.compile(r"(?: ?\(\d{1,3}\)| (?:- )?copy(?: \d{1,3})?)+$", re.IGNORECASE)
_ATTACHMENT_NAME = re.compile(r"\d{8}-|DOC-\d{8}-WA\d")
_PHONE = re.compile(r"\+\d[\d ().\-‑]{6,24}")


def recognises(path: Path) -> bool:
    """Whether this is an export, even a damaged one. Raises `SourceError` for an unreadable zip."""
    if not path.is_file():
        return False
    if _is_zip(path):
        with _open_archive(path) as archive:
            return bool(_chats(archive)) or _has_export_name(path.stem)
    if path.suffix.lower() == ".txt" and _has_export_name(path.stem):
        return True
    with path.open("rb") as file:
        return _starts_like_chat(file.read(OPENING_BYTES), markdown=path.suffix.lower() == ".md")


def without_attachments(names: list[str]) -> list[str]:
    """In an unpacked export, documents that people sent are not the user's notes."""
    if not any(name.endswith(".txt") and _has_export_name(name.removesuffix(".txt")) for name in names):
        return names
    return [
        name for name in names if not (_ATTACHMENT_NAME.match(name) and name.endswith((".txt", ".md", ".pdf", ".docx")))
    ]


def read(path: Path, config: SourceConfig) -> Iterator[Batch]:
    for file_names, text in _texts(path):
        names = [_original_name(name) for name in file_names if name]
        title = next((match[1] for name in names if (match := _EXPORT_NAME.fullmatch(name))), "")
        items = _items(parse_transcript(text, config.options.get("date_order"), title), names, config)
        while some := list(islice(items, BATCH_SIZE)):
            yield Batch(items=some)


def _texts(path: Path) -> Iterator[tuple[list[str], str]]:
    """Yield each chat's candidate titles, best first, and its text."""
    if not _is_zip(path):
        names = [path.stem, path.parent.name] if path.stem.startswith(_IOS_NAME) else [path.stem]
        yield names, read_text(path, MAX_FILE_BYTES)
        return
    with _open_archive(path) as archive:
        chats = _chats(archive)
        if not chats:
            raise SourceError("It holds no chat.", "Export the chat again.")
        check_byte_limit(sum(chat.file_size for chat in chats), MAX_FILE_BYTES)
        for chat in chats:
            inner = PurePosixPath(chat.filename)
            yield [inner.stem, inner.parent.name, path.stem], decode(_unpack(archive, chat, chat.file_size))


def _items(chat: Transcript, names: list[str], config: SourceConfig) -> Iterator[Item]:
    title = chat.title
    place = title or next((name for name in names if name != _IOS_NAME), ", ".join(chat.authors[:3]))
    if caseless(place) in config.excluded:
        return
    parties = {author: _party(author) for author in chat.authors}
    if not chat.group and len(parties) == 1 and title:
        parties.setdefault(title, _party(title))
    direct = not chat.group and len(parties) == 2
    # A direct chat is named after the other person, unless it was they who exported it.
    exported_by_me = direct and title in parties and not Identity(config.me).is_me(parties[title])
    conversation = text_key(*sorted(parties)) if direct else text_key(place.casefold())
    seen: Counter[str] = Counter()
    for said in chat.messages:
        # File and group names change between exports, and so do the seconds, so none is part of the id.
        key = text_key(said.time.isoformat(timespec="minutes"), said.author, " ".join(said.text.split()))
        seen[key] += 1
        yield Item(
            source_type="whatsapp",
            remote_id=f"{key}-{seen[key]}",
            sender=parties[said.author],
            timestamp=said.time.replace(tzinfo=config.zone),
            body=said.text,
            recipients=tuple(p for name, p in parties.items() if name != said.author) if direct else (),
            from_me=exported_by_me and said.author != title and not said.chosen_name,
            to_me=not chat.group and said.author == title and (exported_by_me or not direct),
            group=chat.group,
            place=place,
            conversation=f"whatsapp:{conversation}",
            metadata={"chosen_name": True} if said.chosen_name else {},
        )


def _party(author: str) -> Party:
    if _PHONE.fullmatch(author):
        return Party(address="+" + "".join(str(int(digit)) for digit in author if digit.isdecimal()))
    return Party(author)


def _has_export_name(stem: str) -> bool:
    name = _original_name(stem)
    return name == _IOS_NAME or bool(_EXPORT_NAME.fullmatch(name))


def _original_name(stem: str) -> str:
    return _COPY_SUFFIX.sub("", plain_name(stem[:MAX_FILE_NAME_CHARACTERS]))


def _starts_like_chat(opening: bytes, *, markdown: bool = False) -> bool:
    # Without NULs, the stamps of a UTF-16 file show too. A damaged byte must not hide a chat.
    text = opening.replace(b"\0", b"").decode(errors="ignore")
    return is_transcript(text, markdown=markdown)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\3\4" or path.suffix.lower() == ".zip"


@contextmanager
def _open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zips.open_zip(path) as archive:
            zips.check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
            yield archive
    except zips.DAMAGED as error:
        raise SourceError("It is a damaged or locked zip file.", "Export or download it again.") from error


def _chats(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    texts = {
        member: name.stem
        for member in archive.infolist()
        if (name := PurePosixPath(member.filename)).suffix.lower() == ".txt" and not name.name.startswith(".")
    }
    return [member for member, stem in texts.items() if _has_export_name(stem)] or [
        member
        for member in list(texts)[:MAX_ZIPPED_TEXTS]
        if _starts_like_chat(_unpack(archive, member, OPENING_BYTES))
    ]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    with zips.open_member(archive, member) as file:
        return file.read(limit)
