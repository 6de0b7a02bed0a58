from datetime import UTC, datetime

import pytest

from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.parse import parse_mail
from tests.support.mails import mail

ANNA, LIST = "Anna Berg <anna@example.com>", "choir@lists.example"


def parsed(sender, **headers):
    raw = mail(sender, LIST, **{"list_post": f"<mailto:{LIST}>"} | headers)
    return parse_mail(raw, arrived=datetime(2026, 3, 9, tzinfo=UTC))


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        (f"\"'Anna Berg' via Choir\" <{LIST}>", {"x_original_from": ANNA, "reply_to": LIST}),
        (f"\"'Anna Berg' via Choir\" <{LIST}>", {"x_original_sender": "anna@example.com"}),
        (f"Anna Berg via Choir <{LIST}>", {"reply_to": f"Desk <desk@example.com>, {ANNA}"}),
        (f"Anna Berg via Choir <{LIST}>", {"reply_to": LIST, "cc": f"{ANNA}, Tom Lee <tom@example.com>"}),
        (f"Anna Berg über Chor <{LIST}>", {"reply_to": ANNA, "list_post": None, "list_id": "<choir.lists.example>"}),
        (f'"Berg, Anna via Choir" <{LIST}>', {"cc": '"Berg, Anna" <anna@example.com>'}),
        (f"Anna Berg via Choir <{LIST}>", {"x_mailman_version": "3", "x_original_from": "a@b.example", "cc": ANNA}),
        ('"Anna Berg via groups.io" <anna=example.com@groups.io>', {}),
        (f'"Anna Berg" (via choir Mailing List) <{LIST}>', {"x_original_from": ANNA}),
        ('"Anna Berg (via choir Mailing List)" <choir-request@lists.example>', {"x_original_from": ANNA}),
    ],
)
def test_the_author_is_the_sender_and_the_post_is_a_copy_of_what_they_sent(sender, headers):
    item, sent = parsed(sender, **headers), parsed(ANNA)
    assert (item.sender, item.variant) == (Party("Anna Berg", "anna@example.com"), sent.variant)


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        ("Tom Lee <tom@example.com>", {"x_original_from": ANNA, "reply_to": ANNA}),
        (f"Choir <{LIST}>", {"reply_to": ANNA}),
        (f"Anna Berg via Choir <{LIST}>", {"cc": "Tom Lee <tom@example.com>"}),
        ("Anna Berg via Docs <docs@example.net>", {"reply_to": ANNA, "x_original_from": ANNA, "list_post": None}),
        (f"Anna Berg via Choir <{LIST}>", {"reply_to": ANNA, "authentication_results": "mx.example; dmarc=fail"}),
        (f"Anna Berg via Choir <{LIST}>", {"reply_to": ANNA, "authentication_results": "mx.example; spf=none"}),
        (
            "Anna Berg via Choir <eve@gmail.com>",
            {"reply_to": ANNA, "list_post": "<mailto:eve@gmail.com>", "authentication_results": "mx; dmarc=pass"},
        ),
    ],
)
def test_other_mail_keeps_its_sender(sender, headers):
    assert f"<{parsed(sender, **headers).sender.address}>" in sender
