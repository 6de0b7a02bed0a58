"""The agenda on Today, briefs, and calendars in Search."""

from datetime import date
from functools import partial

import pytest

from subconscious.core.domain.event import SpokenEvent
from subconscious.desktop.content import Ref
from subconscious.desktop.dialogs.import_files import ImportDialog
from subconscious.desktop.formatting import joined
from tests.support.calendars import Diary, calendar, invitation, meeting, vevent
from tests.support.meetings import book

TODAY = "Today's agenda"


@pytest.fixture
def booked(app, tmp_path):
    app.set_setting("inference", False)
    return partial(book, app, tmp_path)


@pytest.fixture
def diary(app, tmp_path):
    return Diary(app, tmp_path)


def set_clock(desk, app, hour, minute=0):
    app.context.clock.frozen = app.context.clock.frozen.replace(hour=hour, minute=minute)
    desk.shell.session.refresh()


def follow(desk, caption):
    pane = desk.window.page.pane
    pane.document.followed.emit(next(each.link for each in pane.document.blocks if caption in each.caption))
    desk.settle()


def test_a_full_today_fits_the_smallest_window_and_spreads_out_in_a_larger(desk, world, booked):
    booked()
    booked(uid="next", summary="Dentist", dtstart="20260310T150000Z", people=())
    for thing in ("budget", "lease", "slides", "rota", "minutes", "invoice", "roadmap"):
        world.receive(f"Could you send the {thing} by today?", subject=thing)
    world.index()
    rows = desk.start().page("Today").list
    assert len(desk.rows()) == 11
    roomy = rows.rowHeight(10)
    size = desk.window.size()
    desk.window.resize(desk.window.minimumSize())
    desk.until(lambda: rows.rowHeight(10) < roomy and rows.verticalScrollBar().maximum() == 0)
    desk.window.resize(size)
    desk.until(lambda: rows.rowHeight(10) == roomy)


def test_today_opens_with_the_agenda_which_moves_on_with_the_clock(desk, app, inbox, booked):
    booked(location="Room 2")
    booked(uid="next", summary="Dentist", dtstart="20260311T080000Z", people=())
    desk.start().page("Today")
    row = desk.rows()[1]
    assert desk.titles()[:3] == [TODAY, "Stock review", "Needs you"]
    assert (row.hours, row.detail, row.faint) == ("11:00–12:00", "Room 2 · Dana Reyes", False)
    for time, side in (((10, 40), "In 20 min"), ((11, 10), "Now")):
        set_clock(desk, app, *time)
        desk.until(lambda side=side: desk.rows()[1].side == side)
    set_clock(desk, app, 17)
    desk.until(lambda: desk.titles()[2:4] == ["Tomorrow's agenda", "Dentist"])
    assert desk.rows()[1].faint
    desk.window.close()
    desk.page("Today")
    assert "Dentist" in desk.details()


def test_events_are_told_apart(desk, app, world, diary):
    def sent(uid, start, *lines, method="REQUEST", **values):
        event = meeting(*lines, uid=uid, summary=uid, dtstart=f"20260310T{start}0000Z", **values)
        return invitation(event, method=method)

    diary.add(sent("Asked", 13), sent("Off", 14), sent("Off", 14, method="CANCEL", sequence=1))
    diary.add(sent("Shifted", 12), sent("Shifted", 15, sequence=1))
    weekly = vevent("RRULE:FREQ=WEEKLY", uid="w", summary="Weekly", dtstart="20260302T160000Z")
    change = vevent(uid="w", summary="Weekly", recurrence_id="20260309T160000Z", dtstart="20260310T160000Z")
    diary.add(calendar(weekly, change))
    leave = SpokenEvent("Omar is off.", "Off work", date(2026, 3, 10), date(2026, 3, 11), "away", "Omar")
    app.context.store.events.set_spoken(world.receive("Omar is off."), [leave])
    desk.start().page("Today")
    assert [(row.title, joined(row.hours, row.note), row.struck) for row in desk.rows()[1:6]] == [
        ("Off work", "All day · Omar is away", False),
        ("Asked", "13:00–14:00 · Not answered", False),
        ("Off", "14:00–15:00 · Cancelled", True),
        ("Shifted", "15:00–16:00 · Not answered · Moved from 12:00", False),
        ("Weekly", "16:00–17:00 · Moved from yesterday at 16:00", False),
    ]


def test_a_spoken_event_is_tentative_and_shows_its_quote(desk, app, world):
    words = "I am in Leeds until Wednesday."
    trip = SpokenEvent(words, "In Leeds", date(2026, 3, 10), date(2026, 3, 12), "away")
    app.context.store.events.set_spoken(world.send(words), [trip])
    desk.start().page("Today")
    assert (desk.rows()[1].hours, desk.rows()[1].note) == ("All day", "Tentative")
    assert words in desk.details() and "Today to tomorrow" in desk.details()


def test_a_free_day_has_no_heading(desk, inbox, booked):
    booked(dtstart="20260320T110000Z")
    page = desk.start().page("Today")
    assert desk.titles()[0] == "Needs you" and page.summary.text().endswith("Nothing is on the calendar")


def test_a_pause_alone_makes_no_agenda(desk, app, inbox):
    app.set_setting("enabled", False)
    desk.start().page("Today")
    assert TODAY not in desk.titles()


def test_a_failing_calendar_is_said(desk, world):
    world.source("diary", kind="calendar", error="The address no longer works.")
    desk.start().page("Today")
    assert desk.titles()[0] == TODAY and "diary" in desk.rows()[1].note
    desk.click("Show Sources")
    assert "no longer works" in desk.details()


def test_an_events_detail_is_its_brief_with_links(desk, inbox, booked):
    booked()
    page = desk.start().page("Today")
    assert all(part in desk.details() for part in ("You owe them", "book the venue", "share the floor plan"))
    for caption, kind in (("With", "person"), ("Due today", "concept"), ("From", "message")):
        follow(desk, caption)
        assert page.pane.ref.kind == kind and len(page.pane.document.blocks) > 1
        page.pane.go_back()
        desk.settle()


def test_a_meetings_notification_opens_its_brief(desk, app, inbox, booked):
    event = booked()
    set_clock(desk, app, 10, 52)
    app.run(["tick"])
    desk.start()
    desk.until(lambda: desk.notified)
    desk.page("Settings")
    desk.notified[0].clicked()
    desk.settle()
    assert desk.window.page.pane.ref == Ref("event", name=event.id) and "You owe them" in desk.details()


def test_a_brief_opens_though_today_is_empty(desk, booked):
    event = booked(dtstart="20260320T110000Z")
    desk.start().shell.reveal(Ref("event", name=event.id), False)
    desk.settle()
    assert desk.window.page.pane.isVisible() and "Fri 20 Mar, 11:00–12:00" in desk.details()


def test_a_dropped_calendar_is_found_in_search_and_leads_to_its_brief(desk, app, tmp_path):
    app.set_setting("inference", False)
    path = tmp_path / "work.ics"
    path.write_bytes(calendar(vevent(location="Room 2")))
    desk.start().shell.open_window().import_paths([path])
    desk.click("Import", desk.dialog(ImportDialog))
    page = desk.page("Search")
    page.words.setText("stock")
    desk.until(lambda: page.summary.text() == "1 result")
    desk.settle()
    assert desk.rows()[0].detail == "Monday 16 March 2026, 10:00 to 11:00 UTC · Room 2"
    assert "From" not in desk.details()
    follow(desk, "Event")
    assert page.pane.ref.kind == "event"
