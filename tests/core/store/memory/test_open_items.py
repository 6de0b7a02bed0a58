import random
import re
from datetime import timedelta, timezone

import pytest

from subconscious.core.domain.search import Filter
from subconscious.core.store.memory import open_items as module
from subconscious.core.store.memory.open_items import open_items
from tests.support.harness import OMAR


@pytest.fixture(params=range(3))
def now(request, app, world):
    """Fills the store with items of every age, whose dates are crowded together and in many offsets."""
    heard = world.receive("Please water the plants.").id
    muted = world.receive("Please feed the cat.", sender=OMAR).id
    world.index()
    draw, now, db = random.Random(request.param), app.context.now(), app.context.store.db

    def near(*days):
        moment = now + timedelta(days=draw.choice(days), hours=draw.randint(-40, 40))
        return moment.astimezone(timezone(timedelta(hours=draw.choice([-12, 0, 14]))))

    with db.transaction():
        for _ in range(400):
            at, due = near(-60, -14, -3).timestamp(), near(-40, -14, 0, 7)
            item = db.insert(
                "concepts",
                message_id=draw.choice([heard] * 9 + [muted]),
                kind=draw.choice(["action_item"] * 5 + ["deadline"]),
                status=draw.choice(["open"] * 5 + ["probably_done"]),
                at=at,
                touched_at=max(at, near(-90, -90, -14).timestamp()),
                owner=draw.choice(["me", "Omar"]),
                counterpart="me",
                due=draw.choice([None, due, due.date()]),
                snoozed_until=draw.choice([None] * 5 + [near(-14, 0)]),
                edits=draw.choice([None] * 9 + [{"body": "Edited"}]),
                phrased=True,
                quote="",
                body="",
                metadata=draw.choice([{}, {}, {"unsure": True}, {"moment": True}]),
            )
            if draw.random() < 0.2:
                db.insert("leanings", concept_id=item, weight=1, demoted=draw.choice([None, "Why"]), lifted=item % 2)
            if draw.random() < 0.1:
                db.insert("corrections", key=str(item), status="open", corrected=1, overruled_at=at, concept_id=item)
                db.execute("UPDATE concepts SET edits = ? WHERE id = ?", [{"merged": str(item)}, item - 1])
        if request.param:
            db.insert("mutes", who=OMAR.address, pattern=OMAR.address, since=now)
    return now


@pytest.mark.parametrize("head", [3, 20])
@pytest.mark.parametrize("days", [None, 5])
@pytest.mark.parametrize("sources", [None, [1]])
def test_the_shortcuts_give_what_reading_every_item_gives(app, now, monkeypatch, head, days, sources):
    def lists():
        where = Filter(sources=sources, since=days and now - timedelta(days=days))
        return open_items(app.context.store.db, where, now, dict, ignore_other_sources=True)

    with monkeypatch.context() as patch:
        patch.setattr(module, "_LIVELY", "SELECT id FROM concepts")
        patch.setattr(module, "_RESTING", {})
        patch.setattr(module, "_narrow_index", lambda *_: None)
        expected = [each.ids() for each in lists()]
    assert days or all(expected)
    monkeypatch.setattr(module, "HEAD", head)
    for listed, ids in zip(lists(), expected, strict=True):
        assert (len(listed), bool(listed), listed.ids()) == (len(ids), bool(ids), ids)
        for part in (slice(head), slice(1, head + 1), slice(-2, None), slice(2, -1)):
            assert (listed[part].ids(), listed[::-1][part].ids()) == (ids[part], ids[::-1][part])
        rest = listed.without(ids[::2]).above(100)
        kept = [each for each in ids[1::2] if each > 100]
        assert (len(rest), rest[:head].ids()) == (len(kept), kept[:head])


def test_a_long_list_is_counted_from_a_range_of_its_index(app):
    counted = app.memory.open_items().older._query.resting
    (step,) = app.context.store.db.rows(f"EXPLAIN QUERY PLAN SELECT count(*) {counted}", {"until": 0})
    assert re.match(r"SEARCH c USING (COVERING )?INDEX concepts_resting", step["detail"])
