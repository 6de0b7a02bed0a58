from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.domain.message import Party
from subconscious.core.sources.notes.dates import find_date
from subconscious.core.sources.notes.folders import written_by_agent
from subconscious.core.sources.text_file import decode
from tests.support.reading import NOW, read, write


@pytest.fixture
def note(tmp_path):
    return lambda text, name="note.md", **fields: read(write(tmp_path / name, text), **fields)


def test_an_undated_note_is_mine_long_term_and_first_seen_now(note, tmp_path):
    (item,) = note("# Flat\n- [ ] Call Ana").items
    assert (item.source_type, item.sender, item.from_me, item.subject) == ("note", Party("me"), True, "")
    assert (item.timestamp, item.place, item.link) == (NOW, "note.md", (tmp_path / "note.md").resolve().as_uri())
    assert item.metadata == {"heading": "Flat", "checkbox": False, "long_term": True}


@pytest.mark.parametrize(
    "name",
    ["2026-03-14.md", "2026_03_14 Sat.txt", "20260314.md", "Standup 14.03.2026.md", "2026/03/14.md", "Mar 14 2026.md"],
)
def test_the_file_name_dates_a_log_before_any_heading(note, name):
    haul = note("## 2026-01-01\nRan", name)
    assert haul.times == ["2026-03-14 12:00"]
    assert "long_term" not in haul.items[0].metadata


@pytest.mark.parametrize(
    "heading",
    [
        "## 2026-03-14",
        "## [[2026-03-14]]",
        "# Saturday, March 14th, 2026",
        "## 14. März 2026",
        "## Call with Ana (3/14/26)",
        "## Sat 14 March",
        "**2026/03/14**",
        "Saturday 14 March 2026:",
        "2026-03-14\n----------",
    ],
)
def test_a_heading_or_a_line_of_its_own_dates_what_follows(note, heading):
    assert note(f"Intro\n\n{heading}\nRan\n### Evening\nRead").times == [
        "2026-03-20 09:30",
        "2026-03-14 12:00",
        "2026-03-14 12:00",
    ]


@pytest.mark.parametrize("heading", ["Version 1.2.10", "May 3 ideas", "Due 2026-03-01", "Launch on 2027-01-05"])
def test_other_headings_leave_the_time_as_first_seen(note, heading):
    assert note(f"## {heading}\nRan").items[0].timestamp == NOW


def test_a_date_ends_with_its_section(note):
    assert note("## 2026-03-14\nRan\n## Someday\nSail").times == ["2026-03-14 12:00", "2026-03-20 09:30"]


def test_todays_log_is_not_in_the_future_and_tomorrows_is(note):
    assert note("Ran", "2026-03-20.md").times == ["2026-03-20 09:30"]
    assert note("Ran", "2026-03-21.md").times == ["2026-03-21 12:00"]


def test_a_recurring_line_keeps_an_id_for_each_day(note):
    first = note("## 2026-03-14\nSlept badly")
    second = note("## 2026-03-15\nSlept badly\n## 2026-03-14\nSlept badly")
    assert second.ids[0] != second.ids[1] == first.ids[0]


def test_an_ambiguous_date_is_settled_by_the_user_or_the_file(note):
    text = "## 03/02/2026\nRan\n"
    assert note(text).items == []
    assert "--date-order" in note(text).problems[0]
    assert "--date-order" in note("Ran", "03-02-2026.md").problems[0]
    assert note(text, date_order="mdy").times == ["2026-03-02 12:00"]
    assert note(text + "## 13/02/2026\nRead").times[0] == "2026-02-03 12:00"
    assert "contradict" in note(text + "## 13/02/2026\nRead", date_order="mdy").problems[0]
    assert note("# 3 February 2026\nRan", "03-02-2026.md").times == ["2026-02-03 12:00"]


def test_ids_follow_the_file_and_not_its_name_or_the_way_in(note, tmp_path):
    one, other = note("Call Ana", "a/todo.md"), note("Call Ana", "b/todo.md")
    assert one.ids != other.ids
    assert read(tmp_path).ids == one.ids + other.ids


def test_obsidian_markup_is_read_and_a_moved_due_date_is_an_edit(note):
    (item,) = note("![[plan.png]]\n- [ ] Ask [[People/Ana]] about [[Lease 2|the lease]] 📅 2026-04-01 ^a1").items
    assert (item.body, item.metadata["due"]) == ("Ask Ana about the lease", "2026-04-01")
    (moved,) = note("- [x] Ask [[Ana]] about the lease [due:: 2026-04-08] ✅ 2026-03-20").items
    assert (moved.remote_id, moved.metadata["due"]) == (item.remote_id, "2026-04-08")


@pytest.mark.parametrize(
    ("root", "by_agent", "kept", "skipped"),
    [
        ("", False, ["Memory.md", "Soul.md"], [".trash/a.md", "Templates/a.md", "Forms/a.md", "a.excalidraw.md"]),
        ("", True, ["MEMORY.md", "memory/2026-03-14.md"], ["AGENTS.md", "SOUL.md", "USER.md", "skills/a/SKILL.md"]),
        (
            ".claude",
            True,
            ["projects/-home-ana-shop/memory/MEMORY.md"],
            ["CLAUDE.md", "plans/a.md", "projects/-home-ana-shop/1/tool-results/a.txt"],
        ),
        (".claude/projects/-home-ana-shop/memory", True, ["MEMORY.md", "testing.md"], []),
    ],
)
def test_known_folders_work_as_they_are(tmp_path, root, by_agent, kept, skipped):
    for name in kept + skipped:
        write(tmp_path / root / name, "A line")
    if not by_agent:
        write(tmp_path / ".obsidian/templates.json", '{"folder": "Forms"}')
    assert [item.place for item in read(tmp_path / root).items] == kept
    assert written_by_agent(tmp_path / root) is by_agent


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_that_editors_save(note, encoding):
    assert note("Pay Zoë the €40 – “soon”".encode(encoding)).bodies == ["Pay Zoë the €40 – “soon”"]


@pytest.mark.parametrize("text", ["£40", "Inês", "Grüße", "déjà créée", "¿Qué?"])
def test_windows_1252_is_read_from_a_single_word(note, text):
    assert note(f"Ask about {text} today".encode("cp1252")).bodies == [f"Ask about {text} today"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Ольга", "cp1251"),
        ("Ольга", "koi8_r"),
        ("Γιώργος", "cp1253"),
        ("Paweł", "cp1250"),
        ("Ayşe Yıldız", "cp1254"),
        ("שרה", "cp1255"),
        ("田中さん", "shift_jis"),
    ],
)
def test_a_mostly_english_note_in_another_code_page_is_refused(note, name, encoding):
    haul = note(("The flat is free from April.\n" * 200 + f"Ask {name} about the keys").encode(encoding))
    assert haul.items == []
    assert "Save it as UTF-8" in haul.problems[0]


def test_a_markdown_log_with_times_and_labels_is_not_a_chat(note):
    haul = note("2026-03-13 09:01 - Dentist: call back\n2026-03-13 10:00 - Gym: renew")
    assert [item.source_type for item in haul.items] == ["note", "note"]


def test_terminal_colours_are_dropped(note):
    assert note("\x1b[32m- [ ] Call Ana\x1b[0m").bodies == ["Call Ana"]


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


@given(
    st.dates(date(2000, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d %B %Y", "%a, %b %d, %Y", "%d/%m/%Y", "%d.%m.%y"]),
)
def test_any_day_is_found_in_any_spelling(day, form):
    written = find_date(f"{day:{form}}")
    assert date(written.year, *written.readings["dmy"]) == day
