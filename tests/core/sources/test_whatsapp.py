import zipfile
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.base.errors import SourceError
from subconscious.core.domain.message import Party
from subconscious.core.sources.whatsapp.transcript import parse_transcript
from tests.support.reading import read, write

CHAT = """\
13/03/2026, 09:00 - Messages and calls are end-to-end encrypted.
13/03/2026, 09:01 - Ana: Can you send the lease?
It is due on Monday.
13/03/2026, 09:02 - Alex: ok
13/03/2026, 09:02 - Alex: ok
14/03/2026, 18:30 - Ana: Thanks
"""


@pytest.fixture
def export(tmp_path):
    return lambda text, name="chat.txt", **fields: read(write(tmp_path / name, text), **fields)


@pytest.mark.parametrize(
    "stamp",
    [
        "3/19/26, 4:05\u202fPM -",
        "19/3/2026 4:05 p.\xa0m. -",
        "19-03-2026 16:05 -",
        "[19.03.26, 16:05:11]",
        "[2026/3/19 16:05:11]",
        "2026-03-19 16 h 05 -",
        "2026. 03. 19. 16:05 -",
        "19.3.2026 klo 16.05 -",
        "19.03.26, 4:05 nachm. -",
        "19/03/2026 às 16:05 -",
        "19/03/26, 4:05 da tarde -",
        "19.03.26 г., 16:05 ч. -",
        "16:05, 19/03/2026 -",
        "[19.03.2026 ÖS 4:05:11]",
        "2026/3/19 下午4:05 -",
        "26. 3. 19. 오후 4:05 -",
        "[2026년 3월 19일 오후 4:05:11]",
        "[١٩\u200f/٣\u200f/٢٠٢٦، ٤:٠٥:١١ م]",
        "[19/3/2569 BE, 16:05:11]",
        "19/3/69 16:05 -",
        "۱۴۰۴/۱۲/۲۸, ۱۶:۰۵ -",
    ],
)
def test_every_locale_gives_the_same_moment(export, stamp):
    haul = export(f"{stamp} Ana: Note: hi")
    assert (haul.times, haul.bodies, haul.items[0].sender) == (["2026-03-19 16:05"], ["Note: hi"], Party("Ana"))


def test_midnight_and_noon(export):
    haul = export("3/19/26, 12:05 AM - Ana: a\n3/19/26, 12:05 PM - Ana: b")
    assert haul.times == ["2026-03-19 00:05", "2026-03-19 12:05"]


@pytest.mark.parametrize(
    "saved",
    [
        CHAT.replace("\n", "\r\n").encode("utf-8-sig"),
        CHAT.encode("utf-16"),
        CHAT.replace("14/03/2026", "\x1b[32m14/03/2026\x1b[0m"),
        f"Chat about the flat\n\n{CHAT}\n\n",
        CHAT.replace("14/03/2026", "2026-03-14"),
    ],
)
def test_a_file_saved_another_way_gives_the_same_items(export, saved):
    assert export(saved).items == export(CHAT).items


def test_a_longer_later_or_renamed_export_adds_only_what_is_new(export):
    first = export(CHAT, "WhatsApp Chat with Ana.txt")
    assert len(set(first.ids)) == 4
    later = "".join(CHAT.splitlines(keepends=True)[3:]) + "15/03/2026, 08:00 - Alex: Sent"
    for name in ("WhatsApp Chat with Ana (1).txt", "flat.txt"):
        second = export(later, name)
        assert [item.body for item in second.items if item.remote_id not in first.ids] == ["Sent"]
        assert second.items[0].conversation == first.items[0].conversation


def test_a_direct_chat_is_named_after_the_other_person(export):
    asked, answered, *_ = export(CHAT, "WhatsApp Chat with Ana (2).txt").items
    assert (asked.place, asked.recipients, asked.to_me, asked.from_me) == ("Ana", (Party("Alex"),), True, False)
    assert (answered.recipients, answered.from_me, answered.group) == ((Party("Ana"),), True, False)
    assert not export(CHAT, "WhatsApp Chat with Ana.txt", me=["Ana"]).items[1].from_me


def test_a_name_is_one_person_however_its_accents_are_encoded(export):
    haul = export(CHAT.replace("Ana", "Zoe\u0308", 1).replace("Ana", "Zo\xeb"), "WhatsApp Chat with Zoe\u0308.txt")
    assert [(i.sender.name, i.from_me) for i in haul.items[:2]] == [("Zo\xeb", False), ("Alex", True)]
    assert not haul.items[0].group


def test_a_group_has_no_recipients_and_numbers_are_addresses(export):
    last = export(CHAT + "14/03/2026, 18:31 - \u202a+49 151 234-5678\u202c: Hi").items[-1]
    assert (last.group, last.recipients, last.sender) == (True, (), Party(address="+491512345678"))
    renamed = export(CHAT + '14/03/2026, 18:31 - Ana changed the subject to "Trip: Rome"')
    assert [item.group for item in renamed.items] == [True] * 4


def test_placeholders_go_and_captions_stay(export):
    android = [
        "<Medien ausgeschlossen>",
        "IMG-20260313-WA0001.jpg (fichier joint)\nSign this one",
        "This message was deleted",
        "At six <This message was edited>",
        "Read lease.pdf (page two)",
    ]
    haul = export("\n".join(f"13/03/2026, 09:00 - Ana: {text}" for text in android))
    assert haul.bodies == ["Sign this one", "At six", "Read lease.pdf (page two)"]
    haul = export(
        "[13/03/2026, 09:00:00] Flat: \u200eViestit on salattu.\n"
        "\u200e[13/03/2026, 09:00:01] Ana: Sign this one \u200ekuva jätetty pois\n"
        "\u200e[13/03/2026, 09:00:02] Ana: Lease.pdf • \u200e2 sivua \u200easiakirja jätetty pois\n"
        "[13/03/2026, 09:00:03] Ana: \u200eTämä viesti poistettiin.\n"
        "[13/03/2026, 09:00:04] ~\u202fTom: Done"
    )
    assert [(i.sender.name, i.body, i.place, i.group) for i in haul.items] == [
        ("Ana", "Sign this one", "Flat", True),
        ("Tom", "Done", "Flat", True),
    ]


def test_an_agenda_or_a_pasted_chat_stays_in_its_message(export):
    pasted = "Thanks\n20.03.2026 10:00 - Viewing\n[3/1/26, 9:00:00 AM] Ana: earlier"
    assert export(CHAT.replace("Thanks", pasted)).bodies[-1] == pasted


def test_an_ambiguous_order_imports_nothing_until_it_is_given(export):
    text = "03/04/2026, 09:00 - Ana: Hi"
    haul = export(text)
    assert haul.items == []
    assert "chat.txt" in haul.problems[0] and "--date-order" in haul.problems[0]
    assert export(text, date_order="dmy").times == ["2026-04-03 09:00"]
    assert export(text, date_order="mdy").times == ["2026-03-04 09:00"]


def test_the_sequence_of_messages_can_settle_the_order(export):
    text = "11/01/26, 09:00 - Ana: a\n02/02/26, 09:00 - Ana: b"
    assert export(text).times == ["2026-01-11 09:00", "2026-02-02 09:00"]
    assert "backwards" in export(text, date_order="mdy").problems[0]


@pytest.mark.parametrize(
    ("text", "order", "cause"),
    [
        (CHAT, "mdy", "--date-order dmy"),
        (CHAT + "03/15/2026, 09:00 - Ana: a", None, "Line 7"),
        (CHAT + "31/02/2026, 09:00 - Ana: a", None, "Line 7"),
        (CHAT + "15/03/2026, 29:00 - Ana: a", None, "line 7"),
        (CHAT + "15/03/2026, 9:00 xy - Ana: a", None, "line 7"),
        (CHAT.replace("/03/", " Mar "), None, "date and time"),
    ],
)
def test_a_broken_export_is_a_problem_and_never_a_note(export, text, order, cause):
    haul = export(text, date_order=order)
    assert haul.items == []
    assert cause in haul.problems[0]


def test_a_zip_gives_its_chat_and_not_the_attachments(export, tmp_path):
    with zipfile.ZipFile(tmp_path / "WhatsApp Chat - Ana.zip", "w") as archive:
        archive.writestr("_chat.txt", CHAT)
        archive.writestr("00000012-list.txt", "Buy milk")
        archive.extractall(tmp_path / "WhatsApp Chat - Ana")
    expected = export(CHAT, "WhatsApp Chat with Ana.txt").items
    assert read(tmp_path / "WhatsApp Chat - Ana.zip").items == expected
    assert read(tmp_path / "WhatsApp Chat - Ana").items == expected


@given(
    st.lists(st.datetimes(datetime(2010, 1, 1), datetime(2030, 1, 1)), min_size=1, max_size=5).map(sorted),
    st.sampled_from(["%d/%m/%Y, %H:%M -", "%m/%d/%y, %I:%M %p -", "[%d.%m.%y, %H:%M:%S]", "[%Y/%m/%d %H:%M]"]),
)
def test_dates_are_right_or_refused_as_ambiguous(times, form):
    try:
        chat = parse_transcript("\n".join(f"{time:{form}} Ana: hi" for time in times), None)
    except SourceError as error:
        assert "--date-order" in error.remedy
        assert max(time.day for time in times) <= 12
    else:
        assert [f"{said.time:%F %R}" for said in chat.messages] == [f"{time:%F %R}" for time in times]


@given(st.lists(st.sampled_from([*'\n\n[]:/ 1"\u200e', "13/03/26, 09:00", " - ", "Ana: ", "PM", "<a b>"])))
def test_any_text_gives_messages_or_a_clear_error(pieces):
    with suppress(SourceError):
        assert all(said.author and said.text for said in parse_transcript("".join(pieces), None).messages)


PASTES = [
    "11/03/2026, 16:40 - Piet: It is free from April.",
    "01/02/2025, 16:40 - Piet: It is free.\nFrom April.\n01/02/2025, 16:45 - Ana: Good\n01/02/2025, 16:41 - Piet: Yes",
    "12/03/2026, 08:00 - Alex: I will ask him",
    "3/11/26, 4:40 PM - Alex: I will ask him\n" * 5 + "3/11/26, 4:41 PM - Piet: Do",
    "[11/03/2026, 16:40:02] Piet: It is free.",
    "[11/03, 16:40] Alex: I will ask him",
]


@pytest.mark.parametrize("name", ["WhatsApp Chat with Ana.txt", "flat.txt"])
@pytest.mark.parametrize("paste", PASTES)
def test_pasted_lines_are_part_of_their_message(export, name, paste):
    haul = export(CHAT.replace("It is due on Monday.", f"He wrote:\n{paste}"), name)
    assert haul.bodies == [f"Can you send the lease?\nHe wrote:\n{paste}", "ok", "ok", "Thanks"]
    assert not haul.items[0].group


@pytest.mark.parametrize("paste", [*PASTES[:2], *PASTES[4:], "14/03/2026, 18:30 - Piet: In the same minute"])
def test_a_chat_of_two_has_no_third_sender_though_nothing_announces_the_paste(export, paste):
    haul = export(CHAT + paste, "WhatsApp Chat with Ana.txt")
    assert (haul.bodies[-1], haul.items[1].from_me) == (f"Thanks\n{paste}", True)


def test_a_paste_in_an_iphones_export(export):
    lines = ["[13/03/2026, 09:00:00] Ana: Look", "[11/03, 16:40] Ana: Free?", "[11/03/2026, 16:41:00] Piet: Yes"]
    haul = export("\n".join([*lines, "[13/03/2026, 09:01:00] Alex: Good"]))
    assert haul.bodies == ["\n".join(["Look", *lines[1:]]), "Good"]


@pytest.mark.parametrize("time", ["18:10", "18:30", "18:31"])
def test_a_groups_member_who_writes_once_is_kept_even_if_the_message_came_late(export, time):
    haul = export(
        f"{CHAT}14/03/2026, {time} - Piet: Hi\n{PASTES[0].replace('Piet', 'Kim')}", "WhatsApp Chat with Flat.txt"
    )
    assert [(item.sender.name, item.group) for item in haul.items[3:]] == [("Ana", True), ("Piet", True)]
