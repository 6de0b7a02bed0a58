import json
from datetime import date

import pytest

from subconscious.core.api import Subconscious, UserError


@pytest.fixture
def api(app, world):
    world.source("work", share=True)
    world.receive("Can you send the Halcyon forecast by Friday?")
    world.receive("We decided to sell the Halcyon shares.", "private")
    world.index()
    with Subconscious(app.home.folder, now=app.context.now()) as api:
        yield api


def test_it_returns_what_the_command_line_prints(api, cli):
    assert api.search("halcyon") == cli.json("search", "halcyon") != []
    assert api.search("halcyon", kind="decision", source="Private") == cli.json(
        "search", "halcyon", "--kind", "decision"
    )
    assert api.open_items() == cli.json("loops")
    assert api.context() == ""
    assert api.search("halcyon", since=date(2026, 3, 11)) == []
    assert len(api.search("halcyon", limit=1)) == 1


def test_its_shapes_are_plain_data(api):
    (dana,), briefing, sources = api.person("dana"), api.briefing(), api.sources()
    assert json.loads(json.dumps([dana, briefing, sources])) == [dana, briefing, sources]
    assert (dana["name"], dana["addresses"]) == ("Dana Reyes", ["dana@example.com"])
    assert (len(dana["concepts"]), len(dana["messages"])) == (2, 2)
    lists = ["owed", "waiting", "due", "older", "probably_done", "decisions", "concerns"]
    assert list(briefing) == [*lists, "context", "agenda", "agenda_notes"]
    assert [each["source"] for each in briefing["decisions"]] == ["private"]
    assert list(sources[0]) == ["name", "kind", "share", "paused", "snapshot", "last_success", "failing"]


def test_shared_only_sees_what_agents_see(app, world, api):
    for source in ("private", "work"):
        world.receive("Halcyon lunch.", source, remote_id="<twice@example.com>", place=f"{source} folder")
    with Subconscious(shared_only=True, now=app.context.now()) as shared:
        seen = json.dumps([shared.search("halcyon"), shared.person("dana"), shared.briefing(), shared.sources()])
    assert "forecast" in seen
    assert "lunch" in seen
    assert "private" not in seen
    assert "sell" not in seen


@pytest.mark.parametrize("arguments", [{"kind": "todo"}, {"source": "none"}, {"since": "lately"}, {"limit": -1}])
def test_a_wrong_argument_raises_a_user_error(api, arguments):
    with pytest.raises(UserError):
        api.search("halcyon", **arguments)


def test_what_is_probably_done_obeys_the_share_switch(app, world, worker, api, cli):
    worker.verdicts["That should be it."] = "delivered?"
    for source, request in (("work", "Please sign the lease."), ("private", "Please call the clinic.")):
        world.receive(request, source, conversation=source)
        world.send("That should be it.", source="private", conversation=source)
    world.index()
    assert api.open_items() == cli.json("loops")
    assert [len(each["receipts"]) for each in api.open_items()["probably_done"]] == [1, 1]
    with Subconscious(shared_only=True, now=app.context.now()) as shared:
        (lease,) = shared.open_items()["probably_done"]
    assert (lease["quote"], lease["receipts"]) == ("Please sign the lease.", [])


def test_it_corrects_items(api, cli):
    [asked], own = api.open_items()["owed"], api.add("call the bank Friday")
    assert (own["body"], own["due"]) == ("Call the bank", "2026-03-13")
    assert api.edit(own["id"], due=date(2026, 3, 20))["due"] == "2026-03-20"
    assert api.snooze(own["id"])["snoozed_until"].startswith("2026-03-11")
    assert api.merge(own["id"], asked["id"])["id"] == asked["id"]
    assert api.set_status(asked["id"], "done")["status"] == "done"
    assert api.undo()["concepts"][0]["status"] == "open"
    assert api.mute("shop.example") == cli.json("mute", "list") != api.unmute("shop.example")
    assert "Halcyon" in api.export("markdown")


@pytest.mark.parametrize("call", [lambda api: api.export(), lambda api: api.mutes(), lambda api: api.edit(1, due="")])
def test_code_for_agents_has_no_corrections(app, call):
    with Subconscious(app.home.folder, shared_only=True) as api, pytest.raises(UserError, match="user's own"):
        call(api)
