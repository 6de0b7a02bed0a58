import pytest

from tests.core.index.loops.test_replies import talk

BOTH = "Can you pay the florist by Wednesday and order the cake by Friday?"


@pytest.mark.parametrize("channel", ["mail", "slack"])
@pytest.mark.parametrize(
    ("status", "due", "replies"),
    [
        ("open", "2026-03-13", ["Paid the florist."]),
        ("open", "2026-03-11", ["The cake is ordered."]),
        ("open", "2026-03-11", ["> Never mind the cake."]),
        ("done", "2026-03-13", ["Paid the florist.", "Ordered the cake."]),
        ("done", "2026-03-11", ["Paid the florist and ordered the cake."]),
        ("done", "2026-03-11", ["Done."]),
    ],
)
def test_a_request_for_two_things_is_open_while_one_remains(world, channel, status, due, replies):
    (item,) = talk(world, channel, BOTH, *replies)
    assert (item.status, str(item.due)) == (status, due)


@pytest.mark.parametrize(
    ("status", "lines"),
    [
        ("done", ["Can you sign the lease and send it back?", "Signed and sent."]),
        ("done", ["Can you sign the lease and send it back?", "The signed lease is attached. +lease.pdf"]),
        ("probably_done", ["Can you sign the lease and send it back?", "Signed the lease."]),
        ("probably_done", ["Can you sign the lease and order form?", "Signed the lease."]),
        ("open", ["Can you send me a map and a timetable?", "Map attached. +map.pdf"]),
        ("open", ["Please send the map, timetable and menu.", "Here is the menu."]),
        ("done", ["Can you send me a map and a timetable?", "Map attached. +map.pdf", "Here is the timetable."]),
        ("done", ["Can you send me a map and a timetable?", "Both attached."]),
    ],
)
def test_one_verb_with_several_things_or_one_thing_with_several_steps(world, status, lines):
    (item,) = talk(world, "mail", *lines)
    assert item.status == status


@pytest.mark.parametrize(
    ("last", "dues"),
    [
        ("Please send the signed lease by Friday.", ["2026-03-13", "None"]),
        ("Please send the lease summary.", ["None"] * 3),
        ("Please review the lease.", ["None"] * 3),
    ],
)
def test_a_mail_that_asks_for_one_thing_twice_holds_one_item(world, last, dues):
    items = talk(world, "mail", f"Can you send me the lease? Can you book the van? {last}")
    assert [str(item.due) for item in items] == dues
