import shutil

import pytest

from subconscious.core.sources.folder import FolderCollector
from tests.support.mails import mail, mbox
from tests.support.reading import collect, read, write


@pytest.fixture(params=["import", "watch"])
def run(request):
    return read if request.param == "import" else lambda path: collect(FolderCollector, path)


def subjects(haul):
    assert haul.problems == []
    return sorted(item.subject for item in haul.items)


def test_a_thunderbird_profile(tmp_path, run):
    kept = ["Draft contracts", "Inbox", "Inbox.sbd/Junk food", "mail.bin"]
    for name in [*kept, "Junk", "Trash-1", "Trash.sbd/Old", "[Gmail].sbd/Entw&APw-rfe", "INBOX.Corbeille", "Templates"]:
        write(tmp_path / "ImapMail/host" / name, mbox(mail(subject=name)))
        write(tmp_path / f"ImapMail/host/{name}.msf", "// <!-- <mdb:mork:z v='1.4'/> -->")
    write(tmp_path / "Mail/Local Folders/Gone", mbox(mail(x_mozilla_status="0009"), mail(x_mozilla_status2="00200000")))
    write(tmp_path / "prefs.js", "")
    write(tmp_path / "pkcs11.txt", "library=")
    assert subjects(run(tmp_path)) == kept


def test_maildirs_side_by_side_and_without_an_inbox(tmp_path, run):
    kept = ["a/INBOX/cur/1", "b/.R&D/cur/1", "b/.Spam reports/new/1"]
    unwanted = ["a/Gelöschte Elemente/cur/1", "a/[Gmail].Spam/cur/1", "b/.Junk-E-Mail/new/1", "b/.Trash.Old/cur/1"]
    for name in [*kept, *unwanted, "a/INBOX/cur/2;2,ST"]:
        write(tmp_path / name, mail(subject=name))
    write(tmp_path / "b/dovecot-uidlist", "3 V1")
    assert subjects(run(tmp_path)) == kept


@pytest.mark.parametrize("form", ["folder", "zip", "gztar"])
@pytest.mark.parametrize(
    ("kept", "unwanted"),
    [
        (["Contracts/Drafts/a.eml", "Projects/Trash pickup/a.eml"], ["Junk/a.eml"]),
        (["me/Contracts/Drafts/a.eml", "me/Inbox/a.eml"], ["me/Deleted Items/a.eml", "me/Inbox/Spam/a.eml"]),
        (["pst/Posteingang/a.eml", "pst/Verträge/Entwürfe/a.eml"], ["pst/Entwürfe/a.eml", "pst/Junk-E-Mail/a.eml"]),
        (["Local/Contracts.sbd/Drafts", "Local/Inbox.sbd/Shop.sbd/Bulk", "Local/a.mbox"], ["Local/Trash.sbd/Old"]),
        (["V10/7F/Contracts.mbox/Drafts.mbox/mbox"], ["V10/7F/[Gmail].mbox/Spam.mbox/mbox", "V10/7F/Junk.mbox/mbox"]),
        (["M/.Contracts.Drafts/cur/{}", "M/cur/{}"], ["M/.INBOX.Trash/cur/{}", "M/.Drafts.Old/cur/{}"]),
        (["a/Contracts/Drafts/cur/{}", "a/Contracts/cur/{}", "a/INBOX/cur/{}"], ["a/Trash/cur/{}"]),
        (["a/Contracts.Drafts/cur/{}", "a/Shop/Bulk/cur/{}", "a/INBOX/cur/{}"], ["a/INBOX/Spam/cur/{}"]),
    ],
)
def test_a_roles_name_counts_only_at_the_top_of_an_account(tmp_path, form, kept, unwanted):
    path = tmp_path / "export"
    for name in (*kept, *unwanted):
        file = path / name.format("1773000000.host")
        write(file, mail(subject=name) if name.endswith((".eml", "}")) else mbox(mail(subject=name)))
        if file.parent.name == "cur":
            (file.parent.parent / "new").mkdir()
    if form != "folder":
        path = tmp_path / shutil.make_archive(path, form, path)
    assert subjects(read(path)) == sorted(kept)


def test_only_mail_is_left_out_and_not_when_it_is_named(tmp_path):
    write(tmp_path / "Drafts/a.eml", mail(body="Unsent."))
    write(tmp_path / "Drafts/essay.md", "A note.")
    write(tmp_path / "Draft.eml", mail(body="About a draft."))
    assert read(tmp_path).bodies == ["About a draft.", "A note."]
    assert read(tmp_path / "Drafts").bodies == ["Unsent.", "A note."]


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        ("Ouvert,Corbeille", False),
        ("=?UTF-8?Q?Ge=C3=B6ffnet,Entw?=\n =?UTF-8?Q?=C3=BCrfe?=", False),
        ("=?UTF-8?B?6L+35oOR44Oh44O844OrLOacquiqrQ==?=", False),
        ('Opened, "Correo no deseado"', False),
        ("Непрочитанные,\n Корзина", False),
        ("[Imap]/Drafts", False),
        ('Inbox,"Eggs,Spam,Ham"', True),
        ("Spam reports,Contracts/Drafts", True),
    ],
)
def test_gmail_labels(tmp_path, labels, kept):
    path = write(tmp_path / "All.mbox", mbox(f"X-Gmail-Labels: {labels}\n".encode() + mail()))
    assert len(read(path).items) == kept


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("a.pst", b"!BDN\0\0", "readpst"),
        ("a.OST", b"", "readpst"),
        ("a.bak", b"!BDN\0\0", "readpst"),
        ("a.olm", b"PK\3\4", "Outlook for Mac"),
        ("a.dbx", b"\xcf\xad", "Export its mails"),
        ("a.msg", b"words", "Save it again"),
        ("a.eml", b"", "export it again"),
    ],
)
def test_what_was_not_read_is_named(tmp_path, run, name, content, remedy):
    write(tmp_path / name, content)
    write(tmp_path / "Empty.mbox", "")
    write(tmp_path / "z.eml", mail(body="Fine."))
    haul = run(tmp_path)
    (problem,) = haul.problems
    assert haul.bodies == ["Fine."]
    assert problem.startswith(f"{tmp_path / name}: ")
    assert remedy in problem
