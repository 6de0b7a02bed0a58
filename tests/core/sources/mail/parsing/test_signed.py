import base64
from datetime import UTC, datetime

import pytest
from asn1crypto.cms import ContentInfo

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail.parse import parse_mail
from tests.support.mails import mail

WRAPPER = b"Content-Type: application/x-pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: %s\n\n"


def signed(entity, encoding=b"base64"):
    inner = {"content_type": "data", "content": entity}
    content = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    data = ContentInfo({"content_type": "signed_data", "content": content}).dump()
    return WRAPPER % encoding + (base64.encodebytes(data) if encoding == b"base64" else data)


def parsed(entity):
    return parse_mail(b"From: tom@example.com\nSubject: Audit\n" + entity, arrived=datetime(2026, 3, 9, tzinfo=UTC))


@pytest.mark.parametrize("wrap", [signed, lambda entity: signed(signed(entity))])
def test_a_signed_mail_keeps_its_words_and_files(wrap):
    item = parsed(wrap(mail(body="Sign it.", attachments=[("a.txt", b"Terms")])))
    assert (item.sender.address, item.body, item.documents[0].text) == ("tom@example.com", "Sign it.", "Terms")
    assert item.metadata["attachments"] == ["a.txt"]


@pytest.mark.parametrize("entity", [signed(b"%PDF-1.4"), signed(mail())[:200], WRAPPER % b"base64"])
def test_what_can_not_be_opened_keeps_its_subject(entity):
    assert (parsed(entity).subject, parsed(entity).body) == ("Audit", "")


def test_signatures_count_as_nesting():
    entity = b"\nHi"
    for _ in range(31):
        entity = signed(entity, b"binary")
    with pytest.raises(SourceError, match="nested"):
        parsed(entity)
