"""The tasks of Logseq, Org and Obsidian's plugins, and the copies that must add none."""

import pytest

from tests.support.reading import read, write

JOURNAL = """\
tags:: home

- TODO [#A] Renew the passport
  id:: 65f0c1de-1111-2222-3333-444455556666
  SCHEDULED: <2026-03-16 Mon>
  DEADLINE: <2026-03-18 Wed 10:30 .+1y>
  :LOGBOOK:
  CLOCK: [2026-03-09 Mon 10:00:00]--[2026-03-09 Mon 10:20:00] =>  00:20:00
  :END:
\t- LATER Clean the [[gutter]]
\t  SCHEDULED: <2026-03-21 Sat>
\t- DONE Send the invoice
- ```python
  TODO = 1
  ```
- Weekly review
  template:: review
\t- TODO Empty the inbox
- WAITING Hear from the bank
  due:: [[Mar 25th, 2026]]
- CANCELED Call the ferry
- {{query (todo now)}}
- Nowhere to park
  mood:: cross
"""
ORG = """\
#+TITLE: Home
* TODO [#B] Renew the [[https://example.org][passport]] :errand:
DEADLINE: <2026-03-18 Wed> SCHEDULED: <2026-03-16 Mon>
:PROPERTIES:
:ID: 12
:END:
** DONE Send the invoice
CLOSED: [2026-03-09 Mon 10:00]
"""
BOARD = """\
---

kanban-plugin: board

---

## {lane}

{mark}
- [ ] Book the stall

## Next

- [ ] Order the flyers @{{04/05/2026}}

***

## Ablage

- [ ] Hire the van

%% kanban:settings
```
{{"kanban-plugin":"board","date-format":"DD/MM/YYYY"}}
```
%%
"""


def tasks(path):
    haul = read(path)
    assert haul.problems == []
    return [(item.body, item.metadata.get("checkbox"), item.metadata.get("due")) for item in haul.items]


def test_a_logseq_page_gives_its_tasks_and_text_without_its_machinery(tmp_path):
    write(tmp_path / "logseq/config.edn", "{}")
    assert tasks(write(tmp_path / "journals/2026_03_09.md", JOURNAL)) == [
        ("Renew the passport", False, "2026-03-18T10:30:00"),
        ("Clean the gutter", False, "2026-03-21"),
        ("Send the invoice", True, None),
        ("Hear from the bank", False, "2026-03-25"),
        ("Call the ferry", True, None),
        ("Nowhere to park", None, None),
    ]


def test_an_org_file_gives_its_tasks(tmp_path):
    write(tmp_path / "home.org", ORG)
    assert tasks(tmp_path) == [("Renew the passport", False, "2026-03-18"), ("Send the invoice", True, None)]


def test_outside_a_graph_a_field_is_the_users_text(tmp_path):
    assert tasks(write(tmp_path / "Ana.md", "phone:: 555 0100")) == [("phone:: 555 0100", None, None)]


@pytest.mark.parametrize(
    "copy",
    [
        "logseq/bak/Kitchen/2026-03-08T10_15_02.114Z.Desktop.md",
        "logseq/version-files/local/Kitchen.md",
        "logseq/.recycle/Kitchen.md",
        "Kitchen.sync-conflict-20260308-101530-K4TQ7ZD.md",
        "Kitchen (Sam's conflicted copy 2026-03-08).md",
        "Kitchen (In Konflikt stehende Kopie von Sam 2026-03-08).md",
        "Kitchen (conflicted copy 2026-03-08 101530).md",
        "Kitchen (Conflicted copy iPhone 202603081015).md",
        "Kitchen_conflict-20260308-101530.md",
        "Kitchen 2.md",
        "Kitchen (1).md",
    ],
)
def test_backups_and_conflict_copies_add_nothing(tmp_path, copy):
    write(tmp_path / "Kitchen.md", "- [x] Order the tiles")
    write(tmp_path / copy, "- [ ] Order the tiles\n- [ ] Measure the wall")
    assert tasks(tmp_path) == [("Order the tiles", True, None)]


def test_a_numbered_note_and_a_copy_without_its_original_are_read(tmp_path):
    for name in ("Chapter 2.md", "Chapter.md", "Plan (conflicted copy 2026-03-08).md"):
        write(tmp_path / name, f"# Draft\nThis is {name}")
    assert len(tasks(tmp_path)) == 3


@pytest.mark.parametrize(
    ("field", "due"),
    [
        *((form.replace("D", "2026-03-17"), "2026-03-17") for form in ("@{D}", "@[[D]]", "@[D](D.md)", "(@D)", "⏰ D")),
        *(
            (form.replace("D", "2026-03-17"), "2026-03-17")
            for form in ("(due:: D)", "[due:: [[D]]]", "due:: D", "⏳ D")
        ),
        ("@{17.03.2026}", "2026-03-17"),
        ("@{2026-03-17} @@{2:30 pm}", "2026-03-17T14:30:00"),
        ("(@2026-03-17 09:15)", "2026-03-17T09:15:00"),
        ("[due:: 2026-03-17T09:15]", "2026-03-17T09:15:00"),
        ("⏳ 2026-03-12 (@2026-03-13) 📅 2026-03-17", "2026-03-17"),
        ("🛫 2026-03-12 [created:: 2026-03-01]", None),
    ],
)
def test_the_plugins_dates_are_due_dates(tmp_path, field, due):
    assert tasks(write(tmp_path / "a.md", f"- [ ] Return it {field}")) == [("Return it", False, due)]


@pytest.mark.parametrize("text", ["Ask Ana (@ana_quist)", "Pay @{04/05/2026}", "Pay 📅 2026-02-30"])
def test_what_is_no_clear_date_stays_in_the_task(tmp_path, text):
    assert tasks(write(tmp_path / "a.md", f"- [ ] {text}")) == [(text, False, None)]


@pytest.mark.parametrize(
    ("lane", "mark", "finished"),
    [
        ("✅ Done (5)", "", True),
        ("Erledigt", "", True),
        ("Completed in May", "", True),
        ("Yay", "**Complete**", True),
        ("Yay", "**完了**", True),
        ("Yay", "", False),
        ("Still to be done", "", False),
    ],
)
def test_cards_in_finished_and_archived_lanes_are_closed(tmp_path, lane, mark, finished):
    assert tasks(write(tmp_path / "Board.md", BOARD.format(lane=lane, mark=mark))) == [
        ("Book the stall", finished, None),
        ("Order the flyers", False, "2026-05-04"),
        ("Hire the van", True, None),
    ]


def test_text_between_two_rules_is_no_front_matter(tmp_path):
    assert read(write(tmp_path / "a.md", "---\n\nNote: call Ana\n\n---\nRan")).bodies == ["Note: call Ana", "Ran"]
