import plistlib

import pytest

from subconscious.core.sources.folder import FolderCollector
from tests.support.mails import mail, mbox
from tests.support.reading import collect, read, write

PARTIAL = b"""From: anna@example.com
Subject: Plan
Content-Type: multipart/mixed; boundary=b

--b

See these.
--b
Content-Disposition: attachment; filename="../../secret.txt"
Content-Transfer-Encoding: base64
X-Apple-Content-Length: 16

--b
Content-Disposition: attachment; filename="later.pdf"
X-Apple-Content-Length: 9000

--b--
"""


def emlx(raw, flags=1):
    return b"%-10d\n" % len(raw) + raw + plistlib.dumps({"flags": flags, "date-received": 1773133200})


@pytest.mark.parametrize("change", [bytes, lambda data: data.replace(b"\r\n", b"\n"), lambda data: data[:-40]])
def test_a_file_gives_its_mail_and_no_property_list(tmp_path, change):
    assert read(write(tmp_path / "1.emlx", change(emlx(mail(body="Hello."))))).bodies == ["Hello."]


@pytest.mark.parametrize("size", [0, 5, 15, 200])
def test_a_cut_file_is_named(tmp_path, size):
    write(tmp_path / "Messages/1.emlx", emlx(mail())[:size])
    haul = read(tmp_path)
    assert (haul.items, len(haul.problems)) == ([], 1)
    assert "1.emlx: " in haul.problems[0]


@pytest.mark.parametrize(
    ("name", "content"), [("Attachments/7/2/plan.txt", "Zehn Fuß"), ("Messages/7.2.emlxpart", "WmVobiBGdcOf\n")]
)
def test_attachments_come_from_beside_the_mail(tmp_path, name, content):
    write(tmp_path / "INBOX.mbox/Data/Messages/7.partial.emlx", emlx(PARTIAL))
    write(tmp_path / "INBOX.mbox/Data" / name, content)
    (item,) = read(tmp_path).items
    assert [each.text for each in item.documents] == ["Zehn Fuß"]
    assert (item.metadata["attachments"][1], item.timestamp.timestamp()) == ("later.pdf", 1773133200)


def test_the_mail_folder_is_read_without_what_was_discarded(tmp_path):
    boxes = {"Work.mbox/Clients": 1, "Spam reports": 1, "Deleted Messages": 1, "[Gmail].mbox/Entwu\u0308rfe": 1}
    for box, flags in (boxes | {"a": 2, "b": 1 << 6, "c": 1 << 24, "Private": 1}).items():
        write(tmp_path / f"V10/ID/{box}.mbox/ID/Data/1/Messages/1001.emlx", emlx(mail(), flags))
    write(tmp_path / "V10/MailData/log.txt", "Not a note")
    write(tmp_path / "Exported.mbox/mbox", mbox(mail()))
    haul = read(tmp_path, excluded=frozenset({"private"}))
    assert ([item.place for item in haul.items], haul.problems) == (["Exported", "Spam reports", "Work/Clients"], [])


def test_a_watched_mailbox_is_read_again_only_where_it_grew(tmp_path):
    write(tmp_path / "INBOX.mbox/Data/Messages/1.emlx", emlx(mail(body="Old.")))
    first = collect(FolderCollector, tmp_path)
    write(tmp_path / "INBOX.mbox/Data/1/Messages/1001.emlx", emlx(mail(body="New.")))
    assert (first.bodies, collect(FolderCollector, tmp_path, first).bodies) == (["Old."], ["New."])
