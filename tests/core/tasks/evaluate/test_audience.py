"""What a task that writes to other people leaves out."""

import pytest

PLACES = {
    "open": {"source_type": "slack", "place": "#dev", "group": True},
    "hidden": {"source_type": "slack", "place": "#hr", "group": True, "metadata": {"private": True}},
    "direct": {"source_type": "slack", "place": "Dana Reyes"},
    "huddle": {"source_type": "slack", "place": "Dana Reyes, Omar Haddad", "group": True},
    "unknown": {"source_type": "pigeon", "place": "Loft", "group": True},
    "family": {"source_type": "whatsapp", "place": "Family", "group": True},
}


@pytest.mark.parametrize(
    ("text", "destinations", "expected"),
    [
        ("Send daily summary to Slack", ["#team"], {"open"}),
        ("Post what I owe to #team", ["#team"], {"open"}),
        ("Post a summary of messages from Dana to #team", ["#team"], {"open"}),
        ("Post a summary to #hr", ["#hr"], {"open", "hidden"}),
        ("Post a summary to #hr and #team", ["#hr", "#team"], {"open"}),
        ("Send daily summary to Slack", ["@dana reyes"], {"open", "direct"}),
        ("Post a summary of #hr to #team", ["#team"], {"hidden"}),
        ("Post a summary of WhatsApp to #team", ["#team"], {"family"}),
        ("Post the boiler news in the Family chat to #team", ["#team"], {"open", "family"}),
        ("Post the boiler news in my DMs to #team", ["#team"], {"open", "direct", "huddle"}),
        ("Post the boiler news to #team, leaving out #hr and DMs", ["#team"], {"open"}),
        ("DM me a summary", ["@me"], set(PLACES)),
    ],
)
def test_private_conversations_stay_out_unless_named(desk, world, text, destinations, expected):
    senders = ["dana@example.com"] if "from Dana" in text else None
    task = desk.add(text, sources=["work"], allow=[f"slack.post:{each}" for each in destinations], senders=senders)
    for name, fields in PLACES.items():
        world.receive(f"Could you check the {name} boiler today?", conversation=name, to_me=True, **fields)
    desk.obey("Yes")
    entry = desk.tick(task)
    assert [{name for name in PLACES if f"{name} boiler" in write.text} for write in desk.left] == [expected] * len(
        destinations
    )
    assert not any("Left out" in write.text for write in desk.left)
    if "open" in expected:
        assert ("Left out" in entry.result) == (expected != set(PLACES))


def test_the_preview_says_what_it_left_out(desk, world):
    world.receive("Between us, the boiler is a wreck.", **PLACES["direct"])
    desk.index()
    preview = desk.tasks.preview("Post a summary to #team", sources=["work"])
    assert ("1 message from direct or private" in preview.result, preview.writes) == (True, ())


def test_the_deep_model_cannot_look_up_what_is_withheld(desk, world):
    desk.add("Work out why the boiler fails and post it to #team", sources=["work"], allow=["slack.post:#team"])
    world.receive("The boiler fails every night.", **PLACES["open"])
    world.receive("Between us, Omar broke the boiler.", **PLACES["direct"])
    desk.obey("Yes", "search", "nothing", text="boiler")
    desk.tick()
    assert desk.left
    assert not any("broke" in question.text for question in desk.model.questions)
