from datetime import date, timedelta

import pytest

from subconscious.core.app import UserError
from subconscious.core.recall.agent_view import AgentView
from subconscious.core.store.memory.replies import Effect, ReplyStore
from tests.support.calendars import Diary, invitation, meeting
from tests.support.harness import OMAR
from tests.support.trials.office import holders

LEASE, COPY = "Could you sign the lease by Thursday?", "Please return the tenancy papers."
FRIDAY = date(2026, 3, 13)


def fields(item):
    return item.body, item.due, item.owner


def test_a_later_message_changes_no_edited_field_but_still_closes_the_item(app, world, worker, fix, ask):
    item = ask(LEASE, conversation="lease")
    fix.edit([item.id], body="Lease for the shop", due="Friday")
    worker.verdicts["Monday is fine."] = "moved"
    world.receive("Monday is fine.", conversation="lease")
    world.index()
    moved = app.memory.concept(item.id)
    assert (*fields(moved), moved.stated_due) == ("Lease for the shop", FRIDAY, "me", date(2026, 3, 16))
    assert app.memory.search("shop")[0].found.id == item.id
    world.advance(minutes=5)
    world.send("Done.", conversation="lease")
    world.index()
    fix.undo()
    undone = app.memory.concept(item.id)
    assert (*fields(undone), undone.status) == (item.body, date(2026, 3, 16), "me", "done")


def test_an_edit_outlasts_a_reader_that_no_longer_finds_the_item(world, worker, fix, ask, reread):
    item = ask(LEASE)
    fix.edit([item.id], body="Lease", due="", owner="Priya")
    for label in ("nothing", "decision"):
        worker.labels[LEASE] = label
        reread()
        assert [(each.id, each.kind, *fields(each)) for each in world.items()] == [
            (item.id, "action_item", "Lease", None, "Priya")
        ]


def test_what_is_handed_on_is_waited_for_and_can_be_taken_back(app, fix, ask):
    item = ask(LEASE)
    fix.edit([item.id], owner="Priya")
    assert app.memory.open_items().waiting.ids() == [item.id]
    [mine] = fix.edit([item.id], owner="alex@example.org").items
    assert (mine.owner, mine.counterpart) == ("me", "Priya")


def test_an_edited_invitation_keeps_its_title_and_date_when_the_event_changes(app, world, fix, tmp_path):
    diary = Diary(app, tmp_path)
    diary.add(invitation(meeting(), subject="Invitation: Stock review"))
    world.index()
    fix.edit([world.items()[0].id], body="Decide on the review", due="Friday")
    moved = meeting(sequence=1, dtstart="20260317T140000Z", dtstamp="20260309T130000Z")
    diary.add(invitation(moved, subject="Updated: Stock review", date="Mon, 09 Mar 2026 13:00:00 +0000"))
    world.index()
    world.advance(days=4)
    [item] = app.memory.open_items().owed
    assert (*fields(item), item.stated_due.day) == ("Decide on the review", FRIDAY, "me", 17)


def test_corrections_go_with_their_sentence_when_a_note_is_edited(app, world, fix, tmp_path):
    note = tmp_path / "notes" / "plans.md"
    note.parent.mkdir()
    note.write_text("I need to sign the lease. I need to find the old papers. The gate squeaks a lot.\n")
    app.sources.add("folder", "notes", {"path": str(note.parent)})
    world.index()
    lease, papers = world.items()
    fix.edit([lease.id], body="Lease", due="Friday")
    fix.merge([papers.id], lease.id)
    [gate] = fix.track(lease.message_id, "The gate squeaks a lot.").items
    note.write_text(f"It rained. {note.read_text()}")
    world.advance(minutes=5)
    world.index()
    found = {each.id: each for each in world.items()}
    assert (found.keys(), fields(found[lease.id])) == ({lease.id, gate.id}, ("Lease", FRIDAY, "me"))
    assert [each.quote for each in found[lease.id].receipts] == [papers.quote]
    assert found[lease.id].message_id != lease.message_id


def test_a_merged_item_is_a_receipt_and_its_replies_count(app, world, fix, ask, reread):
    lease, copy = ask(LEASE), ask(COPY, sender=OMAR, conversation="papers")
    [kept] = fix.merge([lease.id], copy.id).items
    assert (kept.due, [each.quote for each in kept.receipts]) == (lease.due, [LEASE])
    fix.undo()
    assert world.items() == [lease, copy]
    fix.merge([copy.id], lease.id)
    reread()
    assert [each.id for each in world.items()] == [lease.id]
    assert [hit.found.id for hit in app.memory.search("tenancy")] == [copy.message_id]
    with pytest.raises(UserError, match=f"merged into {lease.id}"):
        fix.set_status([copy.id], "done")
    world.advance(minutes=5)
    world.send("Done.", to=OMAR, conversation="papers")
    world.index()
    assert app.memory.concept(lease.id).status == "done"
    fix.undo()
    world.index()
    assert [each.status for each in world.items()] == ["open", "done"]


def test_a_merge_shows_agents_nothing_of_a_private_source_and_ends_with_an_erased_message(app, world, fix, ask):
    world.source("work", share=True)
    lease, copy = ask(LEASE), ask(COPY, sender=OMAR, source="private")
    fix.merge([copy.id], lease.id)
    [seen] = AgentView(app.context).open_items().owed
    assert seen.receipts == ()
    fix.edit([lease.id], body="Zanzibar lease")
    app.sources.remove("work", erase=True)
    assert [each.id for each in world.items()] == [copy.id]
    assert not holders(app.home, "Zanzibar")


def test_a_snooze_warns_when_it_passes_the_due_date(fix, ask):
    item = ask(LEASE)
    assert fix.snooze([item.id], "Thursday").warning is None
    assert fix.snooze([item.id], FRIDAY).warning == "The snooze ends after it is due, on Thu 12 Mar."
    assert "may end after" in fix.snooze_until_reply([item.id]).warning


def test_a_snooze_until_they_reply_ends_with_their_reply_only(app, world, fix, ask):
    item = ask("I'll send the inventory.", conversation="stock")
    fix.snooze_until_reply([item.id])
    world.advance(days=2)
    world.send("How is it going?", conversation="stock")
    world.receive("I am away.", conversation="stock", bulk=True)
    world.receive("Lovely weather.", conversation="weather")
    world.index()
    assert not app.memory.open_items().waiting
    world.receive("It is a long list.", conversation="stock", timestamp=item.timestamp + timedelta(minutes=1))
    world.index()
    assert [(each.id, each.until_reply) for each in app.memory.open_items().waiting] == [(item.id, False)]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda fix, ids: fix.edit(ids),
        lambda fix, ids: fix.edit(ids, body=" \n"),
        lambda fix, ids: fix.edit(ids, body="x" * 501),
        lambda fix, ids: fix.edit(ids, body="Lease", due="whenever"),
        lambda fix, ids: fix.edit(ids, due="9999-12-31T23:59"),
        lambda fix, ids: fix.set_status([*ids, 999], "done"),
        lambda fix, ids: fix.snooze(ids, "2020-01-01"),
        lambda fix, ids: fix.merge(ids, ids[0]),
        lambda fix, ids: fix.track(1, "Words that it lacks."),
        lambda fix, ids: fix.add("Lease", owner="x" * 200),
        lambda fix, ids: fix.unmute("nobody"),
        lambda fix, ids: fix.mute("alex@example.org"),
    ],
)
def test_a_mistake_changes_nothing(world, fix, ask, mistake):
    item = ask(LEASE)
    with pytest.raises(UserError):
        mistake(fix, [item.id])
    assert (world.items(), fix.last()) == ([item], None)


def test_a_change_is_not_undone_from_under_a_later_one(fix, ask):
    item = ask(LEASE)
    first = fix.edit([item.id], body="Lease")
    fix.set_status([item.id], "done")
    with pytest.raises(UserError, match="later change"):
        fix.undo(first.id)


def test_the_commands(cli, world, ask, tmp_path):
    world.send("Welcome aboard.")
    lease, copy = ask(LEASE), ask(COPY, sender=OMAR)
    assert [each["why"] for each in cli.json("today")["needs_you"]][:1] == ["Due in 2 days"]
    assert "Due in 2 days" in cli("today").out
    assert "concepts add" in cli("task", "add", "Buy a present by Saturday").err
    own = cli.json("concepts", "add", "call the bank Friday")
    assert (own["body"], own["due"], own["owner"]) == ("Call the bank", "2026-03-13", "me")
    assert cli.json("concepts", "edit", own["id"], "--no-due")["due"] is None
    assert [each["status"] for each in cli.json("concepts", "done", lease.id, copy.id)] == ["done", "done"]
    assert cli.json("undo")["kind"] == "done"
    assert "after it is due" in cli("concepts", "snooze", lease.id, "--until", "next Monday").err
    assert cli.json("concepts", "merge", copy.id, lease.id)["id"] == lease.id
    assert [each["who"] for each in cli.json("mute", "choices", lease.id)] == ["dana@example.com", "@example.com"]
    assert cli.json("mute", "add", "example.com") == cli.json("mute", "list") != []
    assert cli.json("concepts", "export", tmp_path / "items.md")["items"] == 2
    assert cli.json("mute", "remove", "@Example.com") == []
    assert cli("concepts", "export", "--format", "ics").out.count("BEGIN:VTODO") == 2


def test_a_date_that_came_with_a_merge_is_moved_by_replies(app, world, worker, fix, ask):
    lease, copy = ask(LEASE), ask(COPY, sender=OMAR, conversation="papers")
    [kept] = fix.merge([lease.id], copy.id).items
    assert (kept.due, kept.edited) == (lease.due, frozenset())
    worker.verdicts["Monday is fine."] = "moved"
    world.receive("Monday is fine.", sender=OMAR, conversation="papers")
    world.index()
    assert app.memory.concept(copy.id).due == date(2026, 3, 16)


@pytest.mark.parametrize("shared", [False, True])
def test_a_date_that_came_with_a_merge_obeys_sharing_a_restore_and_erasure(app, world, fix, ask, wreck, shared):
    world.source("work", share=True)
    world.source("home", share=shared)
    lease, copy = ask(LEASE, source="home"), ask(COPY, sender=OMAR)
    app.upkeep.maintain()
    fix.merge([lease.id], copy.id)
    wreck()
    world.source("third")
    view, due = AgentView(app.context), lease.due if shared else None
    assert app.memory.concept(copy.id).due == lease.due
    assert (view.item(copy.id).due, view.open_items().due.ids()) == (due, [copy.id] * shared)
    app.sources.remove("home", erase=True)
    assert app.memory.concept(copy.id).due is None


def test_a_secret_in_a_merged_quote_is_masked(app, world, fix, ask):
    world.source("work", share=True)
    lease, copy = ask(LEASE), ask("Please sign in with Tr0ub4dor99. The password is Tr0ub4dor99.", sender=OMAR)
    fix.merge([copy.id], lease.id)
    [receipt] = AgentView(app.context).item(lease.id).receipts
    assert "sign in" in receipt.quote and "Tr0ub4dor99" not in receipt.quote


def test_taking_an_item_back_shows_agents_no_name_from_a_private_reply(app, world, fix, ask):
    world.source("work", share=True)
    item = ask("I'll send the inventory.")
    private, replies = world.receive("Priya has it now.", "home", sender=OMAR), ReplyStore(app.context.store.db)
    replies.set_effects(private, [Effect(item.id, "moved", private.body, owner="Priya")])
    fix.edit([item.id], owner="me")
    seen = AgentView(app.context).item(item.id)
    assert (seen.owner, seen.counterpart) == ("me", "Dana Reyes")


def test_erasure_leaves_nothing_in_the_undo_records(app, world, fix, ask):
    item, other = ask("Could you sign the Zanzibar lease?", source="home"), ask(COPY, sender=OMAR)
    fix.edit([item.id], body="Zanzibar lease")
    fix.edit([item.id], body="Zanzibar papers")
    fix.undo()
    fix.track(item.message_id)
    fix.snooze([item.id])
    fix.merge([item.id], other.id)
    app.upkeep.maintain()
    app.sources.remove("home", erase=True)
    assert not holders(app.home, "Zanzibar")
    assert fix.undo().items == (other,)


@pytest.fixture
def write(app, world, tmp_path):
    """Writes a watched note, and returns the items."""
    (folder := tmp_path / "notes").mkdir()
    app.sources.add("folder", "notes", {"path": str(folder)})

    def write(text):
        (folder / "plans.md").write_text(f"{text}\n")
        world.advance(minutes=5)
        world.index()
        return world.items()

    return write


@pytest.mark.parametrize("lead", ["I need to ", "- [ ] "])
def test_corrections_follow_a_reworded_sentence(app, fix, write, lead):
    [item] = write(f"{lead}sign the Zanzibar shop lease today.")
    fix.edit([item.id], due="Friday")
    [after] = write(f"{lead}sign the new shop lease today.")
    assert (after.id, after.due, "new shop lease" in after.body) == (item.id, FRIDAY, True)
    assert not app.memory.search("Zanzibar")
    assert [each.edited for each in write(f"{lead}water the ferns.")] == [frozenset()]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("pay the March rent for flat 2 online", "done"),
        ("pay the Marhc rent for flat 2", "done"),
        ("pay the April rent for flat 2", "open"),
        ("pay the March rent for flat 3", "open"),
    ],
)
def test_a_new_job_does_not_inherit_done(fix, write, words, status):
    [item] = write("- [ ] pay the March rent for flat 2")
    fix.set_status([item.id], "done")
    assert [each.status for each in write(f"- [ ] {words}")] == [status]
