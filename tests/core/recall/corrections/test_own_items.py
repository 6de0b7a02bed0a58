from datetime import UTC, date, datetime

import pytest

from subconscious.core.recall.agent_view import AgentView

FRIDAY = date(2026, 3, 13)
GATE = "The gate squeaks\nand the hinge is loose."


@pytest.mark.parametrize(
    ("text", "title", "due"),
    [
        ("call the bank Friday", "Call the bank", FRIDAY),
        ("Buy a present by Saturday", "Buy a present", date(2026, 3, 14)),
        ("tomorrow: pay the rent", "Pay the rent", date(2026, 3, 11)),
        ("ring Dana on Friday at 3pm about the van", "Ring Dana about the van", datetime(2026, 3, 13, 15, tzinfo=UTC)),
        ("turn the heating on tomorrow", "Turn the heating on", date(2026, 3, 11)),
        ("return the signed lease Thursday", "Return the signed lease", date(2026, 3, 12)),
        ("file the return (by 31 January)", "File the return", date(2027, 1, 31)),
        ("type up the notes from Monday", "Type up the notes from Monday", None),
        ("iPad repair", "iPad repair", None),
        ("Friday", "Friday", FRIDAY),
    ],
)
def test_a_typed_date_leaves_the_title(fix, text, title, due):
    assert fix.read_typed(text) == (title, due)


def test_an_own_item_is_quoted_searchable_private_and_never_read(app, world, worker, fix, reread, real_time):
    [item] = fix.add("Please call the bank. I'll ask about the loan.").items
    app.set_setting("me", ["Alex Kim", "Loan"])
    app.set_setting("retention_days", 1)
    world.advance(days=20)
    reread()
    assert (list(app.memory.open_items().owed), worker.sentences) == ([item], [])
    assert item.quote in app.memory.message(item.message_id).text
    assert [hit.found for hit in app.memory.search("bank")] == [item]
    assert not AgentView(app.context).open_items().owed
    app.context.store.sources.save("my items", share=True)
    assert AgentView(app.context).open_items().owed.ids() == [item.id]
    fix.undo()
    assert app.memory.search("bank") == []


def test_replies_follow_a_tracked_sentence(app, world, fix, reread):
    message = world.receive(f"Hello. {GATE}", conversation="gate")
    world.index()
    [item] = fix.track(message.id, GATE.replace("\n", " ")).items
    assert (item.quote, item.owner, item.counterpart) == (GATE, "me", "Dana Reyes")
    reread()
    assert world.items() == [item]
    world.advance(minutes=5)
    world.send("Done.", conversation="gate")
    world.index()
    assert app.memory.concept(item.id).status == "done"


def test_tracking_a_message_takes_its_dated_sentence_or_the_item_that_it_has(app, world, worker, fix, ask):
    bulk = world.receive("Hello all. The fair is a big event. Stall forms close on Friday.", bulk=True)
    worker.confidences["Could you oil the gate?"] = 0.3
    doubtful = ask("Could you oil the gate?")
    fix.set_status([doubtful.id], "dismissed")
    assert fix.track(bulk.id).items[0].quote == "Stall forms close on Friday."
    [item] = fix.track(doubtful.message_id).items
    assert (item.id, item.status, item.is_unsure) == (doubtful.id, "open", False)
    assert (len(app.memory.open_items().owed), len(app.memory.open_items().unsure)) == (2, 0)


def test_text_that_is_not_in_the_message_is_the_title(world, fix):
    message = world.receive(GATE)
    [item] = fix.add_for_message(message.id, "fix the gate Friday").items
    assert (item.body, item.due) == ("Fix the gate", FRIDAY)
    assert item.quote in message.text


@pytest.mark.parametrize("in_backup", [True, False])
def test_all_that_the_user_did_outlasts_a_restore(app, world, fix, wreck, in_backup):
    sent = app.now()

    def collect():
        for number, text in enumerate(("Could you sign the lease?", "Please return the papers.", GATE)):
            world.receive(text, remote_id=f"<{number}@x>", timestamp=sent)
        world.receive("Could you rate us?", remote_id="<ad@x>", timestamp=sent, source_type="slack", place="#ads")
        world.index()

    def state():
        return sorted((each.body, each.quote, str(each.due), each.owner, len(each.receipts)) for each in world.items())

    for _ in range(30):
        world.receive("Hello.")
    if in_backup:
        collect()
    fix.add("a slip of the finger")
    world.advance(days=1)
    app.run()
    fix.undo()
    collect()
    lease, papers, _ = world.items()
    fix.edit([lease.id], body="Lease", due="Friday", owner="Priya")
    fix.merge([papers.id], lease.id)
    fix.track(app.memory.search("hinge")[0].found.id)
    fix.add("call the bank Friday")
    fix.mute("#ads")
    expected = state()
    for _ in range(2):
        wreck()
        assert fix.last() is None
        collect()
        assert [each for each in state() if "slip" not in each[1]] == expected
        assert len(world.items(statuses=["open"])) == len(expected) == 3


@pytest.mark.parametrize(
    ("text", "is_item"),
    [
        ("Buy a present by Saturday", True),
        ("call the bank Friday", True),
        ("Renew the dog licence", True),
        ("Tell me when the bank writes", False),
        ("Summarise my mail every Monday", False),
        ("", False),
    ],
)
def test_a_job_is_told_from_a_standing_task(fix, text, is_item):
    assert fix.is_item(text) == is_item
