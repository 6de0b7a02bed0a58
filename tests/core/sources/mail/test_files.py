from dataclasses import replace
from datetime import UTC, datetime

import pytest

from subconscious.core.sources.mail import files
from subconscious.core.sources.protocol import MAX_FILE_BYTES, SourceConfig
from tests.support.mails import mail, mbox

NOW = datetime(2026, 3, 9, tzinfo=UTC)
CONFIG = SourceConfig(options={}, secret=None, now=NOW, zone=UTC, since=NOW)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def read(path):
    assert files.recognises(path)
    batches = list(files.read(path, CONFIG))
    return [item for b in batches for item in b.items], [problem for b in batches for problem in b.problems]


def test_every_format_gives_the_same_item(tmp_path):
    raw = mail(body="Hello.\n\nFrom Monday on we meet at ten.\nNote: bring coffee.")
    write(tmp_path / "box/new/1.host", raw)
    paths = [
        write(tmp_path / "saved.txt", b"\xef\xbb\xbf" + raw),
        write(tmp_path / "Inbox", mbox(raw)),
        write(tmp_path / "unescaped", mbox(raw).replace(b">From", b"From").replace(b"\n", b"\r\n")),
        write(tmp_path / "Old Mac", mbox(raw).replace(b"\n", b"\r")),
        tmp_path / "box",
    ]
    items = [item for path in paths for item in read(path)[0]]
    assert len(items) == 5
    assert len({(item.remote_id, item.variant, item.body) for item in items}) == 1


@pytest.mark.parametrize(
    "note",
    [
        b"Subject: Ideas\nDate: 2026-03-02\n\nText",
        b"From: anna@example.com\nTo: Sam\nSubject: Memo\n\nText",
        b"From here on, we ship weekly.\n",
        b"",
    ],
)
def test_notes_are_not_mail(tmp_path, note):
    assert not files.recognises(write(tmp_path / "new/note.md", note))
    assert not files.recognises(tmp_path)


def test_a_maildir_is_read_with_subfolders_but_no_drafts_or_trash(tmp_path):
    for name in ("cur/1!2,S", "cur/2!2,DS", "cur/3!2,ST", "tmp/4", ".Work.Clients/new/5", ".Trash/cur/6"):
        write(tmp_path / "Mail" / name, mail(subject=name))
    items, problems = read(tmp_path / "Mail")
    assert [(item.subject, item.place) for item in items] == [
        ("cur/1!2,S", "Mail"),
        (".Work.Clients/new/5", "Work/Clients"),
    ]
    assert problems == []


def test_bad_mails_in_an_mbox_are_named_and_the_rest_go_on(tmp_path):
    huge = b"Subject: Huge\n\n" + b"x" * MAX_FILE_BYTES + b"\n"
    spam = mail(x_gmail_labels="Spam,Unread")
    items, problems = read(write(tmp_path / "all.mbox", mbox(mail(), huge, b"X: y\n", spam, mail(subject="Last"))))
    assert [item.subject for item in items] == ["Budget", "Last"]
    assert len(problems) == 2
    assert "all.mbox, mail 2: The mail is larger than 40 MB" in problems[0]
    assert "all.mbox, mail 3: This is not a mail" in problems[1]


def test_an_mbox_comes_in_batches(tmp_path):
    path = write(tmp_path / "all.mbox", mbox(*[mail()] * (files.BATCH_MAILS + 1)))
    assert [len(batch.items) for batch in files.read(path, CONFIG)] == [files.BATCH_MAILS, 1]


def test_exclusions_reach_the_labels_of_a_gmail_export_and_encoded_folder_names(tmp_path):
    labels = [b"Inbox,Sant\xc3\xa9/Bills", b"=?UTF-8?Q?Inbox,Sant=C3=A9?=", b'Inbox,\n "Sant\xc3\xa9/A, B"', b"Inbox"]
    mails = [b"X-Gmail-Labels: %s\n" % label + mail(subject=str(number)) for number, label in enumerate(labels)]
    write(tmp_path / "box/new/1.host", mail(subject="kept"))
    write(tmp_path / "box/.Sant&AOk-.Bills/new/2.host", mail(subject="private"))
    config = replace(CONFIG, excluded=frozenset({"santé"}))
    paths = (write(tmp_path / "all.mbox", mbox(*mails)), tmp_path / "box")
    assert [item.subject for path in paths for b in files.read(path, config) for item in b.items] == ["3", "kept"]


def test_a_group_may_say_via_in_its_own_language(tmp_path):
    raw = (
        "From: \"'Nora Quist' über Chor\" <chor@googlegroups.com>\nX-Original-Sender: nora@example.org\n"
        "List-Post: <mailto:chor@googlegroups.com>\nSubject: Noten\n\nHallo"
    )
    (item,), _ = read(write(tmp_path / "a.eml", raw.encode()))
    assert (item.sender.name, item.sender.address) == ("Nora Quist", "nora@example.org")
