"""Two places at once, and someone is away."""

import pytest

from subconscious.core.domain.message import Party
from subconscious.core.store.rumination.facts import FactStore
from tests.support.calendars import attendee, calendar, invitation, meeting, vevent
from tests.support.harness import DANA, OMAR

DENTIST = "The dentist is on 16 March at 10:15."
LEAVE = "I'm away from 16 March to 20 March."


def review(desk, *lines, **values):
    desk.diary.add(calendar(vevent(*lines, **values)))


def test_talk_that_overlaps_the_calendar_is_raised_by_the_index_run(desk):
    review(desk)
    said = desk.says(DANA, DENTIST, marks=["fixed"])
    desk.world.index()
    assert desk.thread.text == (
        "On Mon 16 Mar, “Stock review”, 10:00 to 11:00 (in your calendar) overlaps “Dentist” at 10:15 "
        "(Dana Reyes's message of Tue 10 Mar). Move or cancel one of them."
    )
    assert [each.quote for each in desk.thread.evidence] == ["Stock review", DENTIST]
    assert desk.thread.evidence[1].message_id == said.id
    assert (desk.thread.tier, desk.notices) == ("preconscious", ["pending"])
    assert len(desk.clashes) == len(desk.log) == len(desk.notices) == 1


def test_what_followed_a_fact_is_sought_once_however_many_clashes_it_is_in(desk, monkeypatch):
    for number, name in enumerate(("Stock review", "Fire drill", "Audit")):
        review(desk, uid=f"event-{number}", summary=name)
    desk.says(DANA, DENTIST, claim="when", marks=["fixed"])
    sought, links = [], FactStore.links

    def counted(store, now, earlier=None):
        sought.append(earlier and earlier.quote)
        return links(store, now, earlier)

    monkeypatch.setattr(FactStore, "links", counted)
    desk.world.index()
    assert desk.threads and sought.count(DENTIST) == 1


def test_a_far_clash_waits_for_a_cycle_and_lasts_until_it_has_passed(desk):
    review(desk, dtstart="20260406T100000Z")
    desk.says(DANA, "The dentist is on 6 April at 10:15.", marks=["fixed"])
    desk.world.index()
    assert desk.threads == []
    assert [each.tier for each in desk.clashes] == ["fresh"]
    desk.world.advance(days=22)
    assert [each.tier for each in desk.clashes] == ["preconscious"]
    assert len(desk.notices) == 1
    desk.world.advance(days=4)
    assert [each.why for each in desk.app.today().picks] == ["Clash"]
    desk.world.advance(days=2)
    assert desk.thread.ended_reason == "settled"


@pytest.mark.parametrize(
    "lines",
    [
        ["TRANSP:TRANSPARENT"],
        ["STATUS:CANCELLED"],
        ["ORGANIZER:mailto:nora@example.com", attendee("DECLINED")],
        ["ORGANIZER:mailto:nora@example.com", attendee("TENTATIVE")],
        ["DTSTART;VALUE=DATE:20260316", "DURATION:P1D"],
        ["DTSTART:20260316T091500Z"],
        ["DTSTART:20260316T111500Z"],
        ["SUMMARY:Dentist check-up"],
    ],
)
def test_an_event_that_leaves_the_time_free_is_no_clash(desk, lines):
    review(desk, *lines)
    desk.says(DANA, DENTIST, marks=["fixed"])
    assert desk.clashes == []


@pytest.mark.parametrize("morning", ["Thursday morning", "the morning of 12 March"])
@pytest.mark.parametrize(("hours", "clashes"), [("PT3H", 1), ("PT30M", 0)])
def test_a_morning_clashes_with_what_takes_most_of_it(desk, morning, hours, clashes):
    review(desk, dtstart="20260312T083000Z", duration=hours)
    desk.says(DANA, f"The workshop is on {morning}.", marks=["fixed"])
    assert len(desk.clashes) == clashes


def test_a_journey_lasts_until_it_arrives(desk):
    review(desk)
    desk.says(DANA, "Our train leaves on 16 March at 8:05 and gets in at 10:40.", marks=["fixed"])
    assert "08:05 to 10:40" in desk.clashes[0].text


def test_what_a_calendar_held_when_it_was_added_notifies_nobody(desk):
    desk.diary.add(calendar(vevent(), vevent(uid="2", summary="Fire drill")))
    assert (len(desk.clashes), desk.notices) == (1, ["window"])
    desk.world.advance(hours=5)
    later = {"dtstart": "20260317T100000Z", "dtstamp": "20260310T133000Z"}
    desk.diary.add(calendar(vevent(uid="3", summary="Audit", **later), vevent(uid="4", summary="Eye test", **later)))
    assert (len(desk.clashes), desk.notices) == (2, ["pending", "window"])


def test_two_regular_events_are_no_clash(desk):
    weekly = "RRULE:FREQ=WEEKLY"
    desk.diary.add(calendar(vevent(weekly), vevent(weekly, uid="2", summary="Fire drill")))
    assert desk.clashes == []


@pytest.mark.parametrize(("address", "clashes"), [("nora@example.com", 1), ("nora@elsewhere.example", 0)])
def test_a_strangers_invitation_is_no_clash(desk, address, clashes):
    desk.says(DANA, DENTIST, marks=["fixed"])
    desk.diary.add(invitation(meeting(organiser=f"ORGANIZER:mailto:{address}"), sender=f"Nora Quist <{address}>"))
    assert len(desk.clashes) == clashes


def test_moving_a_side_settles_it_and_a_dismissed_clash_never_returns(desk):
    review(desk)
    desk.says(DANA, DENTIST, marks=["fixed"])
    assert desk.clashes
    review(desk, dtstart="20260316T140000Z", sequence=1)
    desk.world.index()
    assert (desk.thread.ended_reason, desk.notices) == ("settled", ["cleared"])
    review(desk, dtstart="20260316T100500Z", sequence=2)
    desk.app.rumination.dismiss(desk.clashes[0].id)
    review(desk, dtstart="20260316T101000Z", sequence=3, summary="Stocktake")
    assert desk.clashes == []


def test_a_job_inside_its_owners_holiday_lasts_until_it_is_done(desk):
    desk.says(OMAR, LEAVE, marks=["away"])
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    (thread,) = desk.clashes
    assert thread.text == (
        "Omar Haddad is away from Mon 16 Mar to Fri 20 Mar (Omar Haddad's message of Tue 10 Mar), but "
        "“Please file the return by 18 March.” is due on Wed 18 Mar. "
        "Ask Omar Haddad about it before Mon 16 Mar, or find someone to cover."
    )
    desk.app.memory.set_status(thread.concept_id, "done")
    assert desk.thread.ended_reason == "settled"
    assert desk.clashes == []


@pytest.mark.parametrize(
    ("job", "owner"),
    [
        ("Please file the return by 13 March.", OMAR),
        ("Please file the return by 23 March.", OMAR),
        ("Please file the return by 18 March.", Party("Omar Velez", "velez@example.net")),
    ],
)
def test_a_job_outside_the_holiday_or_of_a_namesake_is_no_clash(desk, job, owner):
    desk.says(OMAR, LEAVE, marks=["away"])
    desk.says(None, job, to=owner)
    assert desk.clashes == []


def test_one_holiday_interrupts_once_for_all_its_jobs(desk):
    desk.says(None, LEAVE, marks=["away"], to=OMAR)
    desk.says(DANA, "Please sign the lease by 17 March.")
    desk.says(DANA, "Could you approve the budget by 19 March?")
    (thread,) = desk.clashes
    assert thread.text.endswith("Also in that time: “Could you approve the budget by 19 March?” is due on Thu 19 Mar.")
    assert (len(thread.evidence), desk.notices) == (3, ["pending"])
    desk.app.memory.set_status(desk.world.items()[0].id, "done")
    assert [(each.id, "lease" in each.text) for each in desk.clashes] == [(thread.id, False)]
    desk.app.rumination.dismiss(thread.id)
    desk.says(DANA, "Please book the auditors by 18 March.")
    assert ["budget" in each.text for each in desk.clashes] == [False]


def test_what_comes_during_the_users_own_absence_interrupts_nobody(desk):
    desk.says(None, LEAVE, marks=["away"], to=OMAR)
    desk.world.advance(days=6)
    desk.says(DANA, "Please sign the lease by 17 March.")
    assert desk.clashes == []


@pytest.mark.parametrize(("answer", "clashes"), [("ACCEPTED", 1), ("DECLINED", 0)])
def test_a_guest_who_is_away(desk, answer, clashes):
    review(desk, "ORGANIZER:mailto:alex@example.org", attendee(answer, OMAR.address, OMAR.name))
    desk.says(OMAR, LEAVE, marks=["away"])
    assert len(desk.clashes) == clashes


@pytest.mark.parametrize(("place", "clashes"), [("Leeds", 1), ("Lisbon", 0)])
def test_a_meeting_at_the_place_of_a_trip_is_no_clash(desk, place, clashes):
    review(desk, "ORGANIZER:mailto:dana@example.com", attendee("ACCEPTED"), location=place)
    desk.says(None, "I'm in Lisbon from 16 March to 20 March.", marks=["away"], to=OMAR)
    assert len(desk.clashes) == clashes


def test_a_plan_that_names_someone_who_is_away(desk):
    desk.says(OMAR, LEAVE, marks=["away"])
    desk.says("Lena Fox", "Omar is doing the inspection on 17 March.", "plan: inspection")
    assert "“Omar is doing the inspection on 17 March.”" in desk.clashes[0].text


def test_a_plan_that_only_speaks_of_someone_who_is_away_is_no_clash(desk):
    desk.says(OMAR, LEAVE, marks=["away"])
    desk.says("Lena Fox", "I'm doing the inspection for Omar on 17 March, as Omar is off.", "plan: inspection")
    assert desk.clashes == []


@pytest.mark.parametrize(
    ("title", "mine", "omars"), [("Annual leave", 1, 0), ("Omar OOO", 0, 1), ("Sprint 9", 0, 0), ("Omar on call", 0, 0)]
)
def test_a_calendars_entry_can_be_an_absence(desk, title, mine, omars):
    review(desk, "DTSTART;VALUE=DATE:20260316", "DURATION:P5D", "TRANSP:TRANSPARENT", summary=title)
    desk.says(DANA, "Please sign the lease by 17 March.")
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    assert [each.text.split()[0] for each in desk.clashes] == ["You"] * mine + ["Omar"] * omars


def test_a_trip_in_the_calendar_after_a_passport_expires(desk):
    trip = ("DTSTART;VALUE=DATE:20260420", "DURATION:P5D")
    review(desk, *trip, summary="Tokyo")
    desk.says(DANA, "Your passport expires on 2 April.", "ends: passport", "ends")
    assert "Your calendar has “Tokyo”." in desk.clashes[0].text
    review(desk, *trip, summary="Tokyo", status="CANCELLED", sequence=1)
    assert desk.clashes == []


def test_talk_that_gives_a_calendars_event_another_day(desk):
    review(desk)
    desk.says(DANA, "The stock review is on 18 March.", "when: Stock review", "same")
    assert desk.clashes[0].text.startswith(
        "There are two dates for “Stock review”: Mon 16 Mar at 10:00 and Wed 18 Mar."
    )
    review(desk, dtstart="20260318T100000Z", sequence=1)
    assert desk.clashes == []


@pytest.mark.parametrize(
    ("text", "clashes"),
    [
        ("Your eye test is booked for 16 March at 10:15.", 1),
        ("My eye test is on 16 March at 10:15.", 0),
        ("Your form is due by 16 March at 10:15.", 0),
    ],
)
def test_an_hour_that_the_agenda_missed_counts_if_it_is_the_users(desk, text, clashes):
    review(desk)
    desk.says(DANA, text, "when: it")
    assert len(desk.clashes) == clashes


@pytest.mark.parametrize(("hours", "clashes"), [("Let's do 9 to 12 in my room.", 1), ("We are 9 to 12 people.", 0)])
def test_the_day_and_the_hours_may_stand_in_two_sentences(desk, hours, clashes):
    review(desk)
    desk.worker.claims[hours] = "when: it"
    desk.says(None, f"Monday the 16th works. {hours}")
    assert len(desk.clashes) == clashes


@pytest.mark.parametrize(("day", "clashes"), [(13, 0), (24, 1)])
def test_a_job_after_its_owners_last_day(desk, day, clashes):
    desk.says(OMAR, "My last day is 13 March.", "ends: last day")
    desk.says(None, f"Please file the return by {day} March.", to=OMAR)
    assert [each.text[:37] for each in desk.clashes] == ["Omar Haddad is leaving on Fri 13 Mar "] * clashes


def test_a_job_takes_the_day_that_its_short_message_names(desk):
    desk.says(OMAR, LEAVE, marks=["away"])
    desk.worker.claims["The vendor comes on 17 March."] = "when: vendor"
    desk.says(None, "The vendor comes on 17 March. Please show them round.", to=OMAR)
    assert "is needed on Tue 17 Mar" in desk.clashes[0].text


def test_an_absence_that_the_agenda_missed_counts(desk):
    desk.says(OMAR, "Your vacation from 16 March to 20 March is approved.", "ends: vacation")
    desk.says(DANA, "Please sign the lease by 17 March.")
    assert desk.clashes[0].text.startswith("You are away from Mon 16 Mar to Fri 20 Mar")


def test_a_correction_in_another_channel_settles_an_absence(desk):
    desk.says(OMAR, LEAVE, "ends: leave", marks=["away"])
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    assert desk.clashes
    desk.says("Omar Haddad", "My leave is cancelled.", "changes: leave", "corrects")
    assert desk.clashes == []
    assert desk.thread.evidence[-1].quote == "My leave is cancelled."


def test_a_ticket_gives_the_end_of_the_journey_in_another_row(desk):
    review(desk)
    rows = "Departs 16 March, 7:25 AM", "Arrives 16 March, 11:10 AM"
    desk.worker.claims |= dict.fromkeys(rows, "when: train")
    desk.worker.audiences[rows[0]] = "broadcast"
    desk.says(DANA, "\n\n".join(rows))
    assert "07:25 to 11:10" in desk.clashes[0].text


@pytest.mark.parametrize(
    ("text", "clashes"),
    [("Your fitting with Ms Roe is on 16 March at 10:15.", 1), ("Join our free class on 16 March at 10:15.", 0)],
)
def test_a_booking_that_reads_like_a_circular_counts_and_an_advert_does_not(desk, text, clashes):
    review(desk)
    desk.worker.audiences[text] = "broadcast"
    desk.says(DANA, text, "when: it")
    assert len(desk.clashes) == clashes


@pytest.mark.parametrize(
    ("text", "marks", "clashes"),
    [
        ("Canoeing in Sweden 16 March to 20 March.", [], 1),
        ("We fly out on 15 March and come home on 22 March.", [], 1),
        ("My parental leave starts on 16 March.", [], 1),
        ("I'm in Oslo 16 March to 20 March but working as usual.", ["away"], 0),
    ],
)
def test_an_absence_may_be_put_in_other_words(desk, text, marks, clashes):
    desk.says(OMAR, text, "plan: it", marks=marks)
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    assert len(desk.clashes) == clashes


@pytest.mark.parametrize(("writer", "name"), [(OMAR, "Omar"), (None, "Alex")])
def test_the_day_and_whom_it_needs_may_stand_in_two_sentences(desk, writer, name):
    desk.says(writer, LEAVE, marks=["away"])
    day, job = "The upgrade is on 17 March.", f"{name} runs the backups."
    desk.worker.claims |= {day: "when: upgrade", job: "plan: backups"}
    desk.says("Lena Fox", f"{day} {job}")
    assert [each.quote for each in desk.clashes[0].evidence] == [LEAVE, job, day]


@pytest.mark.parametrize("name", ["Omar", "Thandeka"])
def test_someone_elses_last_day_is_theirs_however_rare_the_name(desk, name):
    desk.says(DANA, f"Drinks on 13 March for {name}, it's the last day of the placement.", "when: drinks")
    desk.says("Lena Fox", f"{name} runs the backups on 24 March.", "plan: backups")
    assert desk.clashes[0].text.startswith(f"{name} is leaving on Fri 13 Mar")


def test_a_firm_in_a_farewell_is_no_person(desk):
    desk.says(OMAR, "My last day with Initech is 13 March.", "ends: last day")
    desk.says(None, "Please file the return by 24 March.", to=OMAR)
    assert desk.clashes[0].text.startswith("Omar Haddad is leaving")


@pytest.mark.parametrize(("summary", "clashes"), [("Stock review", 1), ("Stock review in Porto", 0)])
def test_a_hotel_booking_is_an_absence_between_its_two_days(desk, summary, clashes):
    desk.diary.add(calendar(vevent(attendee(address=DANA.address, name=DANA.name), summary=summary)))
    rows = "Your room in Porto is confirmed.", "Check-in: 14 March", "Check-out: 18 March"
    desk.worker.claims |= dict.fromkeys(rows[1:], "when: stay")
    desk.says(OMAR, "\n\n".join(rows))
    assert len(desk.clashes) == clashes


def test_working_from_there_may_be_said_in_the_next_sentence(desk):
    desk.worker.marks[LEAVE] = ["away"]
    desk.says(OMAR, f"{LEAVE} I'll be working from there as usual.")
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    assert desk.clashes == []


@pytest.mark.parametrize(
    ("job", "clashes"), [("Omar runs the backups on 18 March.", 1), ("Pia runs them on 18 March.", 0)]
)
def test_a_hint_of_an_absence_counts_only_against_a_plan_that_names_them(desk, monkeypatch, job, clashes):
    monkeypatch.setattr("subconscious.core.rumination.clashes.plans.states_absence", lambda fact, least=1: least < 0.5)
    desk.says(OMAR, "I'm at the coast from 16 March to 20 March.", "plan: coast")
    desk.says(None, "Please file the return by 18 March.", to=OMAR)
    assert desk.clashes == []
    desk.says("Lena Fox", job, "plan: backups")
    assert len(desk.clashes) == clashes
