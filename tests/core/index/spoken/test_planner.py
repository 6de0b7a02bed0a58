from datetime import UTC, date, timedelta, timezone

import pytest

from subconscious.core.agenda.view import Agenda
from subconscious.core.domain.message import ForwardedPart, Party
from subconscious.core.domain.search import Filter
from tests.support.calendars import Diary, calendar, meeting, vevent
from tests.support.harness import ALEX, DANA, OMAR

TRIP = "I'm in Lisbon 12–19 March."
ASK = "Can you meet me for lunch on Thursday at 1?"
YES = "Sure, sounds good."
REVIEW = "Our budget review is on Friday 3–4:30pm in room 12."
MOVED = "The review has moved to Monday at 10."
OFF = "Sorry, I have to cancel."
NORA = Party("Nora Quist", "nora@example.com")


@pytest.fixture(autouse=True)
def marks(worker):
    worker.marks |= {
        TRIP: ["away"],
        ASK: ["proposed", "moment"],
        REVIEW: ["fixed"],
        MOVED: ["fixed"],
        OFF: ["called_off"],
    }
    worker.verdicts |= {MOVED: "moved", OFF: "cancelled"}


@pytest.fixture
def talk(world, worker):
    """Adds a message to one thread, a minute after the last. Its marks may be given with it."""

    def say(who, text, *marks, **fields):
        if marks:
            worker.marks[text] = list(marks)
        world.advance(minutes=1)
        fields = {"conversation": "talk", "recipients": (DANA if who == ALEX else ALEX,)} | fields
        return world.receive(text, sender=who, **fields)

    return say


def events(world, **where):
    world.index()
    return Agenda(world.app.context).agenda(date(2026, 3, 1), date(2026, 4, 30), Filter(**where))


def shown(world, **where):
    def when(moment):
        return moment.isoformat()[5:16].replace("T", " ")

    return [
        f"{each.title}, {when(each.start)} to {when(each.end)}{', cancelled' * (each.status == 'cancelled')}"
        for each in events(world, **where)
    ]


def test_the_users_trip_is_a_tentative_event_with_its_quote(world, talk):
    message = talk(ALEX, TRIP)
    (event,) = events(world)
    assert (event.title, event.location, event.status, event.busy) == ("Away in Lisbon", "Lisbon", "tentative", True)
    assert (event.start, event.last_day) == (date(2026, 3, 12), date(2026, 3, 19))
    assert event.mentions == ((TRIP, message.id),)
    assert Agenda(world.app.context).event(event.id) == event


@pytest.mark.parametrize(
    ("sender", "text", "mark", "whose"),
    [
        (DANA, "I'm off on Friday.", "away", "Dana Reyes"),
        (OMAR, "Priya is on leave on Friday.", "other_away", "Priya"),
        (ALEX, "Dana is on leave on Friday.", "other_away", "Dana Reyes"),
        (DANA, "I know you're away on Friday.", "other_away", "me"),
        (DANA, "Alex is away on Friday.", "other_away", "me"),
        (ALEX, "Enjoy your day off on Friday.", "other_away", "Dana Reyes"),
        (DANA, "Our accountant is away on Friday.", "other_away", None),
        (DANA, "Priya is away on Friday, so Tom is covering.", "other_away", "Priya"),
        (DANA, "Tom is covering while Oyelaran is away on Friday.", "other_away", "Oyelaran"),
        (DANA, "btw xiomara is off on friday", "other_away", "Xiomara"),
        (DANA, "I'm off on Friday, so ask Priya.", "away", "Dana Reyes"),
    ],
)
def test_leave_belongs_to_whoever_is_away(world, talk, sender, text, mark, whose):
    talk(sender, text, mark)
    assert [(each.whose, each.busy) for each in events(world)] == ([(whose, whose == "me")] if whose else [])


def test_two_people_can_be_away_in_one_sentence(world, talk):
    talk(DANA, "Priya and Tom are away on Friday.", "other_away")
    assert sorted(each.whose for each in events(world)) == ["Priya", "Tom"]


@pytest.mark.parametrize(("before", "whose"), [("I asked Priya about it.", ["Priya"]), ("The lease is ready.", [])])
def test_a_pronoun_stands_for_the_person_just_named(world, worker, talk, before, whose):
    worker.marks["She is away on Friday."] = ["other_away"]
    talk(DANA, f"{before} She is away on Friday.")
    assert [each.whose for each in events(world)] == whose


def test_an_out_of_office_reply_counts_and_a_newsletter_does_not(world, worker, talk):
    away = "I am out of the office until Friday."
    worker.marks[away] = ["away"]
    body = f"Thank you for your message.\n\nIt matters to me.\n\nI will read it later.\n\n{away}"
    talk(DANA, body, bulk=True, subject="Automatic reply: Budget")
    talk(OMAR, away, bulk=True, subject="This week's digest")
    assert shown(world) == ["Dana Reyes is away, 03-10 to 03-14"]


def test_a_start_and_a_return_in_two_sentences_are_one_absence(world, worker, talk):
    worker.marks |= {"I leave on Thursday.": ["away"], "I'm back on the 23rd.": ["away"]}
    talk(DANA, "I leave on Thursday. I'm back on the 23rd.")
    assert shown(world) == ["Dana Reyes is away, 03-12 to 03-23"]


def test_the_same_trip_mentioned_twice_is_one_event(world, talk):
    talk(DANA, TRIP)
    talk(OMAR, "Dana is away until the 20th.", "other_away", conversation="other")
    assert shown(world) == ["Dana Reyes is away in Lisbon, 03-12 to 03-21"]
    assert len(events(world)[0].mentions) == 2


def test_a_settled_meeting_has_its_hours_place_and_people(world, talk):
    talk(DANA, REVIEW)
    assert shown(world) == ["Budget review with Dana, 03-13 15:00 to 03-13 16:30"]
    assert [(each.location, each.people) for each in events(world)] == [("room 12", (DANA,))]


def test_the_day_and_the_hour_may_stand_apart(world, talk):
    talk(DANA, "We start at 9:30.", "fixed", subject="Site visit on 17 March")
    assert shown(world) == ["Site visit with Dana, 03-17 09:30 to 03-17 10:30"]


def test_the_time_may_be_set_out_below_the_sentence(world, worker, talk):
    worker.marks["The audit has been moved to:"] = ["fixed"]
    talk(DANA, "The audit has been moved to:\n\n    Tuesday, March 17, 10:00 - 11:00\n\nDana")
    assert shown(world) == ["Audit, 03-17 10:00 to 03-17 11:00"]


def test_a_meeting_that_repeats_makes_none(world, talk):
    talk(ALEX, "I'll call you on Fridays at 5, from this Friday.", "repeats", "moment")
    assert shown(world) == []


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize(("audience", "recipients"), [("broadcast", (ALEX, OMAR, NORA)), ("personal", (OMAR,))])
def test_a_known_person_may_call_a_team_or_its_list_to_a_meeting(world, worker, talk, known, audience, recipients):
    if known:
        talk(ALEX, "Thanks for the tour.", conversation="earlier")
    worker.audiences[REVIEW] = audience
    talk(DANA, REVIEW, recipients=recipients)
    assert len(events(world)) == known


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Wir sehen uns dann am Donnerstag um 15 Uhr im Büro.", "03-12 15:00 to 03-12 16:00"),
        ("Notre réunion aura lieu le 17/03 à 14h30.", "03-17 14:30 to 03-17 15:30"),
        ("Nuestra reunión será el jueves a las 5.", "03-12 17:00 to 03-12 18:00"),
        ("Nuestra cena será el sábado a las 9.", "03-14 to 03-15"),
        ("Unser Treffen ist am Freitag von 10 bis 12 Uhr.", "03-13 to 03-14"),
    ],
)
def test_other_languages_give_appointments_and_no_doubtful_hour(world, talk, text, when):
    talk(DANA, text, "fixed")
    assert [each.partition(", ")[2] for each in shown(world)] == [when]


def test_the_writers_hour_is_shown_in_the_users_zone(world, talk):
    written = world.app.context.now().astimezone(timezone(timedelta(hours=-5)))
    talk(DANA, REVIEW, timestamp=written)
    assert events(world)[0].start.astimezone(UTC).hour == 20


@pytest.mark.parametrize(("asker", "other"), [(DANA, ALEX), (ALEX, DANA)])
def test_an_ask_and_its_acceptance_give_one_event(world, talk, asker, other):
    ask = talk(asker, ASK)
    assert shown(world) == []
    yes = talk(other, YES)
    assert shown(world) == ["Lunch with Dana, 03-12 13:00 to 03-12 14:00"]
    assert events(world)[0].mentions == ((ASK, ask.id), (YES, yes.id))
    talk(asker, "See you on Thursday.", "fixed")
    assert shown(world) == ["Lunch with Dana, 03-12 13:00 to 03-12 14:00"]


def test_the_order_of_reading_does_not_matter(world, talk):
    talk(ALEX, YES)
    world.index()
    talk(DANA, ASK, timestamp=world.app.context.now() - timedelta(hours=1))
    assert shown(world) == ["Lunch with Dana, 03-12 13:00 to 03-12 14:00"]


@pytest.mark.parametrize("answers", [[(ALEX, OFF)], [(DANA, YES)], [(OMAR, YES)], [(ALEX, OFF), (ALEX, YES)]])
def test_a_proposal_that_the_user_did_not_accept_is_no_event(world, talk, answers):
    talk(DANA, ASK)
    for who, text in answers:
        talk(who, text)
    assert shown(world) == []


def test_a_promise_to_answer_is_no_yes(world, worker, talk):
    talk(DANA, ASK)
    worker.verdicts["Let me check."] = "accepted same"
    talk(ALEX, "Let me check.", "undecided")
    assert shown(world) == []


def test_a_reply_with_no_time_mark_may_move_the_hour(world, worker, talk):
    talk(DANA, REVIEW)
    worker.verdicts["Make it 5."] = "moved"
    talk(DANA, "Make it 5.")
    assert shown(world) == ["Budget review with Dana, 03-13 17:00 to 03-13 18:00"]


def test_a_counter_proposal_counts_once_it_is_accepted(world, worker, talk):
    talk(DANA, ASK)
    worker.verdicts["Could you do 2pm instead?"] = "moved same"
    talk(ALEX, "Could you do 2pm instead?", "proposed", "moment")
    assert shown(world) == []
    talk(DANA, YES)
    assert shown(world) == ["Lunch with Dana, 03-12 14:00 to 03-12 15:00"]


def test_a_plan_moves_and_is_cancelled_and_keeps_its_id(world, talk):
    talk(DANA, REVIEW)
    (first,) = events(world)
    talk(DANA, MOVED)
    assert shown(world) == ["Budget review with Dana, 03-16 10:00 to 03-16 11:00"]
    talk(ALEX, OFF)
    assert [(each.id, each.status, each.busy) for each in events(world)] == [(first.id, "cancelled", False)]


def test_a_refused_move_leaves_the_old_time(world, worker, talk):
    talk(DANA, REVIEW)
    worker.verdicts["Could we do Monday at 10?"] = "moved"
    talk(DANA, "Could we do Monday at 10?", "proposed")
    talk(ALEX, "Monday is no good.", "called_off")
    assert shown(world) == ["Budget review with Dana, 03-13 15:00 to 03-13 16:30"]


def test_another_thread_cancels_only_the_plan_that_it_names(world, worker, talk):
    talk(DANA, REVIEW)
    talk(DANA, TRIP, conversation="trip")
    worker.verdicts["Lisbon is off."] = "cancelled"
    talk(DANA, "Lisbon is off.", "called_off", conversation="news")
    assert [each.status for each in events(world)] == ["cancelled", "tentative"]


def test_one_guest_of_many_cannot_cancel_for_all(world, talk):
    talk(DANA, REVIEW, recipients=(ALEX, OMAR))
    talk(OMAR, OFF)
    assert [each.status for each in events(world)] == ["tentative"]


def test_a_groups_plan_is_the_users_once_they_join_in(world, talk):
    group = {"source_type": "slack", "group": True, "recipients": ()}
    talk(DANA, REVIEW, **group)
    assert shown(world) == []
    talk(ALEX, YES, **group)
    assert shown(world) == ["Budget review, 03-13 15:00 to 03-13 16:30"]


def test_the_writers_own_appointment_is_not_the_users(world, talk):
    talk(DANA, "I have the dentist on Friday at 9.", "fixed")
    assert shown(world) == []
    talk(ALEX, "I have the optician on Monday at 9.", "fixed", conversation="other")
    assert shown(world) == ["Optician, 03-16 09:00 to 03-16 10:00"]


@pytest.mark.parametrize(
    "fields",
    [
        {"metadata": {"failed_checks": True}},
        {"metadata": {"spam": True}},
        {"metadata": {"own_output": True}, "sender": ALEX},
        {"forwarded_parts": (ForwardedPart(0, len(REVIEW), OMAR),)},
        {"recipients": (OMAR,), "copied": (ALEX,)},
        {"bulk": True},
        {"audience": "pitch"},
        {"audience": "broadcast"},
    ],
)
def test_what_the_user_never_agreed_to_makes_none(world, worker, fields):
    worker.audiences[REVIEW] = fields.get("audience", "personal")
    world.receive(REVIEW, **{name: value for name, value in fields.items() if name != "audience"})
    assert shown(world) == []


def test_a_notice_of_cancellation_cancels_the_time_that_it_repeats(world, worker, talk):
    worker.marks["Cancelled: Budget review"] = ["called_off"]
    talk(DANA, REVIEW, subject="Budget review", conversation="first")
    talk(DANA, REVIEW, subject="Cancelled: Budget review")
    assert [each.status for each in events(world)] == ["cancelled"]


def test_a_copy_of_our_own_words_makes_none(app, world, talk):
    app.context.echoes.record(REVIEW, app.context.now())
    talk(DANA, f"I saw this in your summary and wondered about it.\n\n{REVIEW}")
    assert shown(world) == []


def test_a_booking_that_a_machine_confirms_counts(world, talk):
    talk(OMAR, "Your eye test is confirmed for 18 March at 9:20am.", "fixed", bulk=True)
    assert [each.start.isoformat()[5:16] for each in events(world)] == ["03-18T09:20"]


def test_erasing_a_message_undoes_its_part(app, world, talk):
    talk(DANA, ASK, source="first")
    talk(ALEX, YES)
    talk(DANA, OFF, source="last")
    assert [each.status for each in events(world)] == ["cancelled"]
    app.sources.remove("last", erase=True)
    assert [each.status for each in events(world)] == ["tentative"]
    app.sources.remove("first", erase=True)
    assert shown(world) == []
    assert app.context.store.db.values("SELECT version FROM event_versions WHERE version LIKE '%lunch%'") == []


def test_an_answer_shows_nothing_of_an_ask_that_is_not_shared(app, world, talk):
    talk(DANA, ASK, source="private")
    talk(ALEX, YES, source="sent")
    assert len(events(world)) == 1
    assert shown(world, sources=[app.sources.named("sent").id]) == []


def test_an_edit_redoes_the_event(world, worker):
    for text in ("Dentist Thursday 3pm", "Dentist Friday 9am"):
        worker.marks[text] = ["fixed"]
        world.note(text, remote_id="diary")
        world.index()
    assert shown(world) == ["Dentist, 03-13 09:00 to 03-13 10:00"]


def test_recent_mail_gains_its_events_after_an_upgrade(app, world, worker, talk):
    talk(ALEX, TRIP)
    marks, worker.marks = worker.marks, {}
    assert shown(world) == []
    worker.marks = marks
    app.context.store.state.set("reader", None)
    assert shown(world) == ["Away in Lisbon, 03-12 to 03-20"]


@pytest.mark.parametrize(
    ("sender", "text", "joins"),
    [
        (NORA, "See you on Monday at 10.", True),
        (NORA, "See you on Monday at 10:15.", True),
        (DANA, "Our stock review is on Monday at 10.", True),
        (DANA, "Our stock review is on Monday.", True),
        (DANA, "See you on Monday at 10.", False),
        (NORA, "See you on Monday at 3.", False),
        (NORA, "Our dinner is on Monday.", False),
        (DANA, "Our stock review is on Wednesday at 10.", False),
    ],
)
def test_it_joins_the_calendars_event_by_time_and_people_or_topic(app, world, talk, tmp_path, sender, text, joins):
    Diary(app, tmp_path).add(calendar(meeting()))
    message = talk(sender, text, "fixed")
    found = events(world)
    assert len(found) == (1 if joins else 2)
    (known,) = [each for each in found if each.kind == "event"]
    assert (known.status, known.mentions) == ("confirmed", ((text, message.id),) * joins)


def test_a_trip_joins_its_calendar_entry_and_not_the_meeting_during_it(app, world, talk, tmp_path):
    days = ("DTSTART;VALUE=DATE:20260312", "DTEND;VALUE=DATE:20260321")
    Diary(app, tmp_path).add(calendar(meeting(summary="Lisbon budget"), vevent(*days, uid="trip", summary="Lisbon")))
    talk(ALEX, TRIP)
    assert [(each.title, len(each.mentions)) for each in events(world)] == [("Lisbon", 1), ("Lisbon budget", 0)]


def test_calling_it_off_in_words_leaves_the_calendars_event_alone(app, world, talk, tmp_path):
    Diary(app, tmp_path).add(calendar(meeting()))
    talk(DANA, "Our stock review is on Monday at 10.", "fixed")
    talk(DANA, OFF)
    assert [each.status for each in events(world)] == ["confirmed"]
