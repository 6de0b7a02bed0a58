import json

import pytest

from subconscious.core.agents.hook import respond
from subconscious.core.api import Subconscious
from subconscious.core.domain.insight import Evidence
from subconscious.core.domain.message import Party
from subconscious.core.domain.thread_lifecycle import State
from subconscious.core.store.rumination.threads import Earlier, ThreadStore
from tests.support.calendars import Diary, calendar, invitation, meeting
from tests.support.harness import OMAR
from tests.support.meetings import book

SHOP = Party("Zoë Müller", "zoe@mail.shop.example")
RATE = "Could you rate the kettle by tomorrow?"


def insight(app, *items, signal="concern"):
    now, threads = app.now(), ThreadStore(app.context.store.db)
    words = {"title": "Noticed", "text": "Noticed.", "topic": []}
    thread = threads.add(State(last_evidence=now), signal=signal, **words, score=5, started=now)
    times = {"role": "sign", "author": "Dana", "source": "work", "timestamp": now, "noticed": now}
    threads.add_evidence(thread, [Evidence(quote=each.quote, message_id=each.message_id, **times) for each in items])
    threads.anchor([f"anchor {thread}"], Earlier(thread, False), now)
    return app.rumination.thread(thread)


@pytest.mark.parametrize(
    ("who", "fields"),
    [
        ("Zoe@Mail.Shop.example", {}),
        ("Zoë <zoe@mail.shop.example>", {}),
        ("shop.example", {}),
        ("@shop.example", {}),
        ("ZOË MÜLLER", {}),
        ("Random", {"source_type": "slack", "place": "#random"}),
        ("five-a-side", {"source_type": "whatsapp", "place": "Five-a-side"}),
        ("+44 7700 900123", {"source_type": "imessage", "sender": Party("", "+447700900123")}),
    ],
)
def test_a_mute_hides_items_and_insights_until_it_is_lifted(app, world, fix, ask, who, fields):
    fields = {"sender": SHOP} | fields
    muted, kept = ask(RATE, **fields), ask("Could you sign the lease?", sender=Party("Li", "li@workshop.example"))
    thread = insight(app, muted)
    assert "1 open item" in fix.mute(who).said
    later = world.receive("Could you review the toaster?", **fields)
    world.index()
    assert (world.items(), app.rumination.threads(), list(app.memory.open_items().owed)) == ([kept], [], [kept])
    assert [hit.found.id for hit in app.memory.search("toaster")] == [later.id]
    fix.unmute(who)
    assert (len(world.items()), app.rumination.threads()) == (3, [thread])
    fix.undo()
    assert ([each.who for each in fix.mutes()], world.items()) == ([who], [kept])


@pytest.mark.parametrize("mute", [True, False])
def test_nothing_is_notified_for_a_muted_sender(app, world, fix, mute):
    world.send("Hello.", to=SHOP)
    app.tasks.add("Tell me when a mail mentions kettle")
    app.run()
    if mute:
        assert "No message so far" in fix.mute(SHOP.address).warning
    world.advance(hours=1)
    world.receive(f"{RATE} It is urgent.", sender=SHOP)
    app.run()
    assert bool(app.notices.take_due()) != mute


def test_what_others_ask_and_what_the_user_tracks_is_not_muted(world, worker, fix, ask):
    first = ask(RATE, sender=SHOP, conversation="kettle")
    fix.mute(SHOP.address)
    worker.verdicts[RATE] = "same"
    again = ask(RATE, sender=OMAR, conversation="kettle")
    fix.track(first.message_id)
    assert [each.id for each in world.items()] == [first.id, again.id]


@pytest.mark.parametrize(
    ("fields", "choices"),
    [
        ({"sender": SHOP}, [SHOP.address, "@shop.example"]),
        ({"sender": Party("Li", "li@gmail.com")}, ["li@gmail.com"]),
        ({"sender": Party("Li", "li@example.org")}, ["li@example.org"]),
        ({"sender": Party("Li"), "source_type": "slack", "place": "#ops"}, ["Li", "#ops"]),
    ],
)
def test_what_can_be_muted_from_an_item(fix, ask, fields, choices):
    assert [each.who for each in fix.mute_choices(ask(RATE, **fields).id)] == choices


@pytest.mark.parametrize("through", ["item", "insight"])
def test_a_verdict_covers_the_item_and_its_insight(app, world, fix, ask, through):
    item = ask(RATE)
    thread = insight(app, item)
    fix.set_status([item.id], "dismissed") if through == "item" else fix.judge(thread.id, "not_useful")
    assert (world.items()[0].status, app.rumination.thread(thread.id).tier) == ("dismissed", "faded")
    assert app.today().picks == []
    fix.undo()
    assert (world.items(), app.rumination.threads()) == ([item], [thread])
    assert not ThreadStore(app.context.store.db).anchored([f"anchor {thread.id}"]).dismissed


def test_a_clash_that_is_not_useful_dismisses_neither_item(app, world, fix, ask):
    items = [ask(RATE), ask("Could you sign the lease?")]
    fix.judge(insight(app, *items, signal="clash").id, "not_useful")
    assert world.items() == items


def test_an_undone_verdict_stays_undone_after_a_restore(app, world, fix, ask, wreck):
    thread = insight(app, ask(RATE))
    fix.judge(thread.id, "not_useful")
    world.advance(days=1, hours=1)
    app.upkeep.maintain()
    fix.undo()
    wreck()
    assert (app.rumination.threads(), world.items()[0].status) == ([thread], "open")


def test_a_muted_senders_events_leave_the_agenda_until_the_mute_is_lifted(app, world, worker, fix, tmp_path):
    worker.marks[said := "Our budget review is on Friday 3–4:30pm in room 12."] = ["fixed"]
    diary = Diary(app, tmp_path).add(invitation(meeting()))
    world.receive(said)
    fix.mute("example.com")
    world.index()
    assert (diary.events(), world.items()) == ([], [])
    fix.undo()
    assert (len(diary.events()), [each.is_invitation for each in world.items()]) == (2, [True])


def test_a_muted_organiser_can_still_cancel_what_is_in_the_users_calendar(app, fix, tmp_path):
    diary = Diary(app, tmp_path).add(calendar(meeting(answer="ACCEPTED")))
    fix.mute("nora@example.com")
    assert diary.starts() == ["03-16 10:00"]
    diary.add(invitation(meeting(sequence=1, status="CANCELLED", dtstamp="20260309T130000Z"), method="CANCEL"))
    assert diary.only().status == "cancelled"


def test_someone_elses_request_is_not_muted_with_the_item_that_it_was_merged_into(world, fix, ask):
    kept, part = ask(RATE, sender=SHOP), ask("Could you test the kettle?", sender=OMAR)
    fix.merge([part.id], kept.id)
    fix.mute(SHOP.address)
    assert [each.id for each in world.items()] == [kept.id]
    fix.mute(OMAR.address)
    assert world.items() == []


@pytest.mark.parametrize("how", ["mute", "merge"])
def test_a_hidden_item_is_no_item_for_agents_briefs_or_ask(app, world, fix, ask, tmp_path, how):
    world.source("work", share=True)
    world.send("Hello.", to=OMAR)
    hidden, kept = ask(RATE, sender=OMAR), ask("Could you sign the lease?")
    book(app, tmp_path, people=(OMAR,), source="work")
    world.index()

    def shown():
        with Subconscious(app.home.folder, shared_only=True, now=app.now()) as api:
            [event] = api.agenda("2026-03-10", "2026-03-30")
            said = {
                "briefing": api.briefing(),
                "search": api.search("kettle"),
                "person": api.person(OMAR.address),
                "brief": api.brief(event["id"]),
            }
            found = {name for name, each in said.items() if f'"id": {hidden.id}, "kind"' in json.dumps(each)}
            assert "kettle" in json.dumps(said["search"])
            return found | ({"ask"} if "kettle" in json.dumps(api.ask("What do I owe Omar?")["answer"]) else set())

    assert shown() == {"briefing", "search", "person", "brief", "ask"}
    fix.mute(OMAR.address) if how == "mute" else fix.merge([hidden.id], kept.id)
    assert shown() == set()


@pytest.mark.parametrize("how", ["mute", "merge"])
def test_a_hidden_item_is_not_given_to_the_hook(app, world, fix, ask, how):
    def told(session):
        event = {"hook_event_name": "SessionStart", "session_id": session}
        return respond(event, str(app.home.folder), app.now().isoformat())

    world.source("work", share=True)
    world.send("Hello.", to=OMAR)
    hidden, kept = ask(RATE, sender=OMAR), ask("Could you sign the lease?")
    assert f"Item {hidden.id}," in told("before")
    fix.mute(OMAR.address) if how == "mute" else fix.merge([hidden.id], kept.id)
    assert f"Item {hidden.id}," not in told("after")
