from datetime import UTC, datetime

import pytest
from compressed_rtf import compress

from subconscious.core.domain.message import Party
from tests.core.sources.mail.formats.outlook_files import Narrow, compound_file, message, storage
from tests.support.mails import mail
from tests.support.reading import read, write

SUBJECT, BODY, HTML, RTF, HEADERS, FLAGS, CLASS = 0x37, 0x1000, 0x1013, 0x1009, 0x7D, 0xE07, 0x1A
EXCHANGE = "/O=FIRM/OU=GROUP/CN=RECIPIENTS/CN=ANNA"
ANNA = Party("Anna Berg", "anna@example.com")
USUAL = {
    CLASS: "IPM.Note",
    SUBJECT: "Budget",
    BODY: "Send it.",
    0x39: datetime(2026, 3, 2, 8, 30, tzinfo=UTC),
    0xC1A: "Berg, Anna",
    0xC1F: EXCHANGE,
    0x5D01: "anna@example.com",
    0x1035: "<1@example.com>",
}
SAM = {0x3001: "Sam Reed", 0x3003: "/O=FIRM/CN=SAM", 0x39FE: "sam@example.org", 0xC15: 1}


@pytest.fixture
def saved(tmp_path):
    def saved(changes=None, recipients=(SAM,), attachments=()):
        return write(tmp_path / "a.msg", compound_file(message(USUAL | (changes or {}), recipients, attachments)))

    return saved


def test_a_message_is_the_same_mail_as_its_eml(saved, tmp_path):
    copied, hidden = {0x3001: "Tom", 0x3003: "tom@example.org", 0xC15: 2}, {0x3003: "x@example.org", 0xC15: 3}
    (item,) = read(saved(recipients=(SAM, copied, hidden))).items
    (eml,) = read(write(tmp_path / "a.eml", mail(body="Send it.", message_id="<1@example.com>"))).items
    for name in ("remote_id", "variant", "sender", "recipients", "subject", "body", "timestamp"):
        assert getattr(item, name) == getattr(eml, name)
    assert item.copied == (Party("Tom", "tom@example.org"),)


@pytest.mark.parametrize(
    ("changes", "sender"),
    [
        ({0x5D01: None}, Party("Anna Berg")),
        ({0x5D01: None, 0x3FF8: "Berg, Anna", 0x5D0A: "anna@example.com"}, ANNA),
        ({0x5D01: None, 0x3FF8: "Sam Reed", 0x5D0A: "sam@example.org"}, Party("Anna Berg")),
        ({0x5D01: None, 0xC1A: "Sam Reed", 0xC1F: "/O=FIRM/CN=SAM"}, Party("Sam Reed", "sam@example.org")),
        ({0x42: "Tom Boss", 0x5D02: "tom@example.com"}, Party("Tom Boss", "tom@example.com")),
        ({0x42: "Tom Boss", 0x65: "/O=FIRM/CN=TOM"}, Party("Tom Boss")),
        ({FLAGS: 8}, Party()),
        ({SUBJECT: "Hi\r\nFrom: sam@example.org"}, ANNA),
    ],
)
def test_who_wrote_it(saved, changes, sender):
    assert read(saved(changes)).items[0].sender == sender


def test_the_headers_that_it_arrived_with_count(saved):
    head = (
        "Microsoft Mail Internet Headers Version 2.0\r\nAuthentication-Results: mx.example.org;\r\n dmarc=fail\r\n"
        "Content-Type: application/ms-tnef\r\nContent-Transfer-Encoding: binary\r\nIn-Reply-To: <0@example.com>\r\n\r\n"
    )
    (item,) = read(saved({HEADERS: head})).items
    assert (item.body, item.conversation, item.metadata["failed_checks"]) == ("Send it.", "<0@example.com>", True)


WRAPPED = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fswiss\fcharset0 Arial;}}{\*\htmltag64 <p>}\htmlrtf {\b\htmlrtf0 "
    rb"Caf\'e9 at ten\htmlrtf junk}\htmlrtf0 {\*\htmltag72 </p>}{\*\htmltag64 <p hidden>}Secret{\*\htmltag72 </p>}}"
)


@pytest.mark.parametrize(
    "changes",
    [
        {BODY: None, HTML: "<p>Café at ten</p>".encode("cp1252"), 0x3FDE: 1252},
        {BODY: "Café at ten Secret", HTML: "<p>Café at ten</p><p hidden>Secret</p>"},
        {BODY: "Café at ten Secret", RTF: compress(WRAPPED)},
        {BODY: None, RTF: compress(rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Caf\u233? at {\b ten}\par}")},
        {BODY: "Café at ten", RTF: b"damaged"},
        {BODY: Narrow("Café at ten\0".encode("cp1252")), 0x3FFD: 65001, 0x3FDE: 1252},
        {BODY: "Café at ten", 0x3FDE: 38598},
    ],
)
def test_every_kind_of_body(saved, changes):
    assert read(saved(changes)).bodies == ["Café at ten"]


def test_other_alphabets(saved):
    rtf = rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f1\fnil\fcharset204 A;}}\f1 \'c4\'e0 \u-10179?\u-8704?}"
    (item,) = read(saved({SUBJECT: Narrow("Да".encode("cp1251")), 0x3FFD: 1251, BODY: None, RTF: compress(rtf)})).items
    assert (item.subject, item.body) == ("Да", "Да 😀")


def test_files_and_embedded_messages(saved):
    inner = message(USUAL | {BODY: "Pay it.", 0xC1A: "Tom Boss", 0x5D01: "tom@example.com"}, header=24)
    attachments = [
        storage({0x3707: "Größe.txt", 0x3701: b"Ten metres"}),
        storage({0x3707: "logo.png", 0x3701: b"\x89PNG", 0x370E: "image/png", 0x3712: "logo"}),
        storage({0x3705: 5}, **{"__substg1.0_3701000D": inner}),
    ]
    (item,) = read(saved(attachments=attachments)).items
    assert (item.body, item.forwarded_parts[0].author.name) == ("Send it.\n\nPay it.", "Tom Boss")
    assert (item.metadata["attachments"], item.documents[0].text) == (["Größe.txt"], "Ten metres")


def test_a_signed_message_is_read_once(saved):
    signed = b'Content-Type: multipart/signed; boundary="b"\r\n\r\n--b\r\n\r\nSend it.\r\n--b--\r\n'
    assert read(saved(attachments=[storage({0x370E: "multipart/signed", 0x3701: signed})])).bodies == ["Send it."]


def test_a_contact_is_named(saved):
    assert "not a mail" in read(saved({CLASS: "IPM.Contact"})).problems[0]


def test_a_cut_anywhere_is_named(saved, tmp_path):
    whole = saved().read_bytes()
    for size in range(0, len(whole.rstrip(b"\0")), 97):
        write(tmp_path / "a.msg", whole[:size])
        haul = read(tmp_path)
        assert haul.items == [], size
        assert haul.problems[0].endswith("Save it again from Outlook."), size
