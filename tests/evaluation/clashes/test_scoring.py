"""Checks the scorer and the replay on a scenario of their own. The scenarios in `data` are only parsed here."""

import gzip

import pytest

from tests.evaluation.clashes.cases import KINDS, PARTS, parse_scenario, read_scenarios
from tests.evaluation.clashes.replay import replay
from tests.evaluation.clashes.scoring import Kept, judge, summary

SCENARIO = parse_scenario(
    """inbox lee-k | Kim Lee | 2001-10-01 | 2
= clash away 1 | Dana is away
> a 0 09:00 mail | Dana Reyes | Leave
Hi {me},\\I'm off on {2f}.
> b 0 10:00 note | me |
Dana runs the audit on the {2n}.
= twin two_places | One follows the other
> a 0 11:00 invite 3 09:00 10:00 | Tom Hale | Invitation: Review
Room 4.
> b 1 12:00 whatsapp | me > Ann Ito |
See you at ten on {3w}.
""",
    "test",
)
BOTH_SIDES = {(0, "a"), (0, "b")}


def kept(thread, cites=(), signal="connection", day=1):
    return Kept(day, thread, signal, "", set(cites))


def test_dates_follow_the_first_day():
    assert [each["text"] for each in SCENARIO.messages[:2]] == [
        "Hi Kim,\nI'm off on Wednesday, October 3.",
        "Dana runs the audit on the 3rd.",
    ]


@pytest.mark.parametrize(
    ("insights", "caught"),
    [
        ([kept(1, BOTH_SIDES)], 1),
        ([kept(1, BOTH_SIDES), kept(2, BOTH_SIDES)], 1),
        ([kept(1, BOTH_SIDES, day=2)], 0),
        ([kept(1, {(0, "a")}), kept(1, {(0, "b")})], 0),
    ],
)
def test_a_clash_is_caught_once_by_an_insight_that_cites_both_sides_in_time(insights, caught):
    assert len(judge(SCENARIO, insights).caught) == caught


def test_each_stray_thread_counts_once_in_its_own_column():
    twin = {(1, "a")}
    insights = [kept(1, twin, "due"), kept(1, twin), kept(2), kept(3, signal="concern"), kept(4, {(0, "a")}, "due")]
    text = summary([judge(SCENARIO, insights)])
    assert "two_places: caught 0 of 0 (0%); 1 threads on 1 twins" in text
    assert "false interruptions: 2 (7.00 a week), of which unplanted clashes: 1 " in text
    assert "from the real mail: 1 (3.50 a week)" in text
    assert "on one side of a clash: 1 " in text


def test_the_replay_stores_every_side_and_only_the_real_mail_of_its_days(tmp_path, worker, monkeypatch):
    monkeypatch.setattr("tests.evaluation.scenario.CYCLE_HOURS", (23,))
    inboxes = tmp_path / "mail" / "inboxes"
    inboxes.mkdir(parents=True)
    (inboxes / "owners.json").write_text('{"lee-k": "kim@firm.example"}')
    mails = (f"From x\nFrom: jo@firm.example\nDate: {day} Oct 2001 09:00:00 -0700\n\nHello.\n\n" for day in (2, 3))
    (inboxes / "lee-k.mbox.gz").write_bytes(gzip.compress("".join(mails).encode()))
    assert replay(SCENARIO, tmp_path, worker).real_mails == 1


@pytest.mark.parametrize("scenario", [each for part in PARTS for each in read_scenarios(part)], ids=lambda s: s.name)
def test_every_case_has_two_sides_that_arrive_in_time(scenario):
    assert scenario.start.weekday() == 0
    for number, case in enumerate(scenario.cases):
        days = {each["plants"][1]: each["day"] for each in scenario.messages if each["plants"][0] == number}
        assert case.kind in KINDS
        assert max(days["a"], days["b"]) < min(scenario.days, case.last_day or scenario.days)
