import re

import pytest

from subconscious.core.text.masking import Mask
from subconscious.core.text.words import printable
from tests.evaluation.masking import MORE, missed, written, wrongly_masked

# Put together here, so that no secret scanner takes it for a real one.
WORD = "Fake" + "-Otter-42x"
ORIGINAL = f"The password is {WORD}. Please log in today."


def test_the_written_secrets_are_hidden_but_for_the_known_misses():
    assert {text.split()[0] for text in missed()} == {"user", "Sure,", "Guest", "New"}
    assert len(missed()) == 4
    assert [text.split()[0] for text in missed(MORE)] == ["I've", "mysql", "Post", "creds", "ok"]
    assert wrongly_masked(MORE) == []


@pytest.mark.parametrize(
    "text",
    [
        "The password for the\nshared drive is «».",
        "https://filter.example/?url=https%3A%2F%2Fa.example%2Fgo%3Ftoken%3D«»&data=05",
        "Your backup codes are «», «» and «».",
        "Recovery codes\n\nEach works once. Keep them safe.\n\n- «»\n- «»\n\nSent on 2026-03-14",
    ],
)
def test_wrapped_and_listed_secrets_are_hidden(text):
    original = text.replace("«»", "fake0-code1")
    assert re.sub(r"\[hidden [a-z ]+\]", "«»", Mask([original])(original)) == text


def test_every_password_of_a_long_list_is_known_without_its_label():
    words = [f"Fake{number:05}x" for number in range(5000)]
    mask = Mask(["".join(f"password: {word}\n" for word in words)])
    assert mask("\n".join(f"Try {word} now" for word in words)) == "\n".join(["Try [hidden password] now"] * 5000)


def test_masking_twice_changes_nothing():
    once = [Mask([text])(text) for text, _ in written()]
    assert list(map(Mask(), once)) == once


@pytest.mark.parametrize(
    "text",
    [
        "Order 112-4455667-1234567 of $1,250.00 ships on 2026-03-14. Call +1 555 010 0123.",
        "Order number 4111" + "111111111111 is on its way.",
        "Tracking: 9400 1118 9922 3344 5566 77",
        "Pay to DE89 3704 0044 0532 0130 00 by Friday.",
        "Your booking confirmation code is HX42KQ, and your zip code is 94107.",
        "Use the promo code 202603 for 20% off. The error code is 50012.",
        "Your card ending in 4242 was charged 1200 euros.",
        "The password is wrong. My password has expired, and the password is case sensitive.",
        "Please reset your password by 14/03/2026. The password policy changes in 2027.",
        "Forgot your password? Go to https://example.org/login/help",
        "The PIN is 4 digits. Pin 2026-03-14 in your calendar. The access code is 555-010-0123.",
        "https://docs.example.org/d/1aB2cD3eF4gH5iJ6kL7mN8oP/edit?usp=sharing&utm_source=mail2026",
        "https://example.org/blog/how-to-reset-your-password-in-2026",
        "https://example.org/unsubscribe?token=" + "fake0000fake0000",
        "The secret is patience. A token of thanks. Commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b.",
        "Meeting ID: 812 3456 7890",
        "Print the backup codes on these days:\n2026-03-14\n2026-03-21",
        "Backup codes are self-service, read-only and cost 120000 a year.",
    ],
)
def test_everyday_text_stays(text):
    assert Mask([text])(text) == text


@pytest.mark.parametrize(
    ("drawn", "shown"),
    [
        (f"Log in with {WORD}", "Log in with [hidden password]"),
        (f"Log in with {WORD.lower().replace('-', ' ')} today", "Log in with [hidden password] today"),
        (f"Dana: “Use {WORD[:8]}…” (due Friday)", "Dana: “Use [hidden password]…” (due Friday)"),
        (f"Use {WORD[:10]}", "Use [hidden password]"),
        (f"…{WORD[5:]}. Please log in", "…[hidden password]. Please log in"),
        (f"…{WORD[5:10]}…", "…[hidden password]…"),
        (f"Use {WORD[:6]}\u200b{WORD[6:]} now", "Use [hidden password] now"),
    ],
)
def test_a_secret_is_hidden_without_its_label_or_cut_in_half(drawn, shown):
    assert Mask([ORIGINAL])(drawn) == shown


def test_a_code_is_not_hidden_inside_an_amount_or_a_date():
    text = "Type 2026, pay $2026 or 2026.50 by 2026-03-14, order 120264."
    assert Mask(["The door code is 2026."])(text) == text.replace("2026", "[hidden code]", 1)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[1;32mok\x1b[0m \x1b]8;;https://example.org\x1b\\link\x1b]8;;\x07", "ok link"),
        ("pa\u200by\u200f no\u200dw\U000e0041\U000e0042", "pay now"),
        ("🏴\U000e0068\U000e0069\U000e007f", "🏴"),
    ],
)
def test_colour_codes_and_invisible_characters_go(text, shown):
    assert printable(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻 ❤\ufe0f\u200d🔥",
        "می\u200cخواهم",
        "क्\u200dष",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_emoji_and_scripts_keep_their_joiners(text):
    assert printable(text) == text


@pytest.mark.parametrize(
    "link",
    [
        "https://teams.microsoft.com/meet/281004517330?p=«»",
        "https://filter.example/?url=https%3A%2F%2Fteams.live.com%2Fmeet%2F281004517330%3Fp%3D«»&data=05",
        "https://tel.meet/abc-defg-hij?pin=«»&hs=0",
        "https://calendar.google.com/calendar/event?action=VIEW&tok=«»&hl=en",
        "https://www.icloud.com/calendar/eventreply/?t=«»&p=p01",
        "https://example.com/blog?p=1234",
    ],
)
def test_a_link_does_not_give_away_a_meetings_passcode(link):
    assert Mask()(link.replace("«»", "Fake0Code1")) == link.replace("«»", "[hidden link token]")


@pytest.mark.parametrize("before", ["", "İ" * 200, "shipping a keyboard, " * 500])
def test_a_secret_is_found_however_far_its_match_starts_before_its_cue(before):
    secret = "a1" * 20
    assert Mask()(f"{before}\n{secret} is the password") == f"{before}\n[hidden password] is the password"
