from base64 import b64decode
from types import SimpleNamespace

import httpx
import pytest

from subconscious.core.sources.calendar_sync import caldav_account
from subconscious.core.sources.mail.network import credential
from subconscious.core.sources.mail.presets import complete_options


@pytest.mark.parametrize(
    ("options", "password"),
    [
        ({"user": "ana@yahoo.co.uk"}, "abcdefgh"),
        ({"user": "ana@example.org", "host": "imap.gmail.com"}, "abcdefgh"),
        ({"user": "ana@example.org", "host": "mail.example.org"}, " abcd\u00a0efgh "),
    ],
)
def test_a_providers_app_password_may_be_pasted_with_spaces_and_any_other_keeps_them(options, password):
    config = SimpleNamespace(secret=SimpleNamespace(get=lambda: " abcd\u00a0efgh \n"))
    assert credential(config, complete_options(options)) == password


def test_yahoo_needs_only_the_address():
    options = complete_options({"user": "ana@ymail.com"})
    assert (options["host"], options["smtp_host"]) == ("imap.mail.yahoo.com", "smtp.mail.yahoo.com")


@pytest.mark.parametrize(
    ("url", "password"), [("https://caldav.fastmail.com/", "abcdefgh"), ("https://dav.example.org/", "abcd efgh")]
)
def test_the_same_holds_for_caldav(url, password, monkeypatch):
    site = SimpleNamespace()
    monkeypatch.setattr(caldav_account, "Site", lambda *arguments: site)
    secret = SimpleNamespace(get=lambda: " abcd efgh\n")
    caldav_account.Account(SimpleNamespace(options={"url": url, "user": "ana@fastmail.com"}, secret=secret))
    signed = next(site.auth.auth_flow(httpx.Request("PROPFIND", url)))
    assert b64decode(signed.headers["Authorization"].split()[1]).decode() == f"ana@fastmail.com:{password}"
