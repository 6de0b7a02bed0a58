import gzip
import io
import random
import tarfile
import zipfile

import pytest

from subconscious.core.sources import archives
from subconscious.core.sources.folder import FolderCollector
from tests.support.mails import mail, mbox
from tests.support.reading import collect, read, write

CALENDAR = (
    b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20260323T100000Z\nSUMMARY:Dentist\nEND:VEVENT\nEND:VCALENDAR\n"
)
TAKEOUT = {
    "Takeout/Drive/WhatsApp Chat with Ana.txt": b"13/03/2026, 09:01 - Ana: Hi",
    "Takeout/Mail/All mail Including Spam and Trash.mbox": mbox(mail(), mail(subject="Prize", x_gmail_labels="Spam")),
    "Takeout/Mail/Entwürfe.mbox": mbox(mail(subject="Unsent")),
    "Takeout/Mail/Empty.mbox": b"",
    "__MACOSX/Takeout/Mail/._Work.mbox": b"\0\5\26\7",
    "../../Work.mbox": mbox(mail(subject="Work")),
    "Takeout/Kalender/sam.ics": CALENDAR,
}
every_kind = pytest.mark.parametrize("name", ["a.zip", "a.tgz", "a.tar.gz", "a.tar"])


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path


@every_kind
def test_a_takeout_gives_its_mail_and_calendars(tmp_path, name):
    path = pack(tmp_path / name, TAKEOUT)
    for haul in (read(path), collect(FolderCollector, tmp_path)):
        assert ([item.subject for item in haul.items], haul.problems) == (["Budget", "Work", "Dentist"], [])
    assert collect(FolderCollector, tmp_path, haul).items == []
    assert list(tmp_path.iterdir()) == [path]


@every_kind
def test_a_mailbox_larger_than_a_block_and_then_cut(tmp_path, name):
    noise = random.Random(1).randbytes
    mails = [mail(subject=str(n), attachments=[("a.bin", noise(300_000))]) for n in range(8)]
    path = pack(tmp_path / name, {"All.mbox": mbox(*mails), "z.eml": mail(subject="8")})
    assert [item.subject for item in read(path).items] == list("012345678")
    write(path, path.read_bytes()[:-500_000])
    assert "damaged" in read(tmp_path).problems[0]


@every_kind
def test_an_archive_that_is_cut_at_its_start_is_named(tmp_path, name):
    path = pack(tmp_path / name, {"a.png": b"\0" * 600, "All.mbox": mbox(mail())})
    write(path, path.read_bytes()[: 600 if name == "a.tar" else 60])
    assert f"{name}: It is" in collect(FolderCollector, tmp_path).problems[0]


def test_a_packed_mailbox(tmp_path):
    write(tmp_path / "list.mbox.gz", gzip.compress(mbox(mail())))
    assert len(read(tmp_path).items) == 1


@every_kind
def test_what_was_not_read_in_it_is_named(tmp_path, name):
    haul = read(pack(tmp_path / name, {"old.pst": b"!BDN", "bad.eml": b"words", "a.png": b"\0", "z.eml": mail()}))
    assert ([problem.split(": ")[1] for problem in haul.problems], len(haul.items)) == (["old.pst", "bad.eml"], 1)


def test_an_archive_of_other_things_matters_only_if_it_is_named(tmp_path):
    path = pack(tmp_path / "code.tgz", {"main.py": b"pass"})
    assert "holds no mail" in read(path).problems[0]
    assert collect(FolderCollector, tmp_path).problems == []


def test_a_chat_with_an_attached_mail_is_a_chat(tmp_path):
    path = pack(tmp_path / "a.zip", {"_chat.txt": b"[13/03/2026, 09:01:00] Ana: Hi", "a.eml": mail()})
    assert read(path).bodies == ["Hi"]


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_an_archive_past_a_limit_is_refused(tmp_path, name, monkeypatch):
    assert "would unpack to 41 MB" in read(pack(tmp_path / name, {"a.mbox": bytes(41 * 1024**2)})).problems[0]
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    assert "more than 2 files" in read(pack(tmp_path / name, {f"{n}.eml": mail() for n in range(3)})).problems[0]


def test_a_gzip_bomb_and_an_endless_name_are_refused(tmp_path):
    path = write(tmp_path / "a.mbox.gz", gzip.compress(mbox(mail()) + bytes(45 * 1024**2)))
    assert "would unpack" in read(path).problems[0]
    assert "damaged" in read(pack(tmp_path / "a.tgz", {"n" * 2 * 1024**2: mail()})).problems[0]
