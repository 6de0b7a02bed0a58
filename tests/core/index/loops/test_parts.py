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
    "asked", ["Can you sign the lease and send it back?", "Can you sign the lease and order form?"]
)
def test_an_and_alone_makes_no_second_task(world, asked):
    (item,) = talk(world, "mail", asked, "Signed the lease.")
    assert item.status == "done"
