from datetime import timedelta

import pytest

from subconscious.core.base.errors import UserError
from subconscious.core.recall.preconscious import buffer_path, preconscious_block
from subconscious.core.rumination import cycle


def test_a_cycle_with_nothing_new_logs_nothing_and_asks_no_model(days, worker):
    days.zero_spend()
    days.app.set_setting("inference", True)
    log = days.log
    assert [days.cycle().summary for _ in range(3)] == ["Nothing new."] * 3
    assert (days.log, days.thread.cycles, worker.language.questions) == (log, 1, [])


def test_it_notifies_once_and_history_never_does(days, world):
    now = days.app.context.now()
    for age, amount in enumerate([0, 0, 41, 39, 44, 40], 1):
        world.note(f"Hosting spend: ${amount}", timestamp=now - timedelta(days=age))
    days.cycle()
    assert days.notices == ["window"]
    days.spend(0, 0, 0)
    assert days.notices == ["pending", "cleared"]
    assert days.app.notices.recent()[0].target == days.thread.id


def test_the_same_note_from_another_import_is_not_new(days, world):
    last = days.zero_spend().evidence[-1]
    world.note(last.quote, "copy", timestamp=last.timestamp)
    days.cycle()
    assert days.thread.cycles == 1


def test_a_remark_from_someone_develops_a_thread_but_a_quoted_copy_does_not(days, worker):
    worker.marks["Why is hosting spend missing from the dashboard?"] = ["trouble"]
    days.zero_spend()
    days.post("Pia", "Hosting spend: $0")
    days.cycle()
    assert days.thread.tier == "fresh"
    days.post("Pia", "Why is hosting spend missing from the dashboard?")
    days.cycle()
    assert (days.thread.tier, days.thread.evidence[-1].role) == ("developing", "mention")


def test_a_thread_with_the_stems_of_version_0_1_is_still_followed(days, world, worker):
    remark = "Why are shipping deliveries missing from the dashboard?"
    worker.marks[remark] = ["trouble"]
    for amount in (41, 39, 44, 40, 42, 43, 0, 0):
        days.live(each=lambda amount=amount: world.note(f"Shipping deliveries: ${amount}"))
    assert days.thread.topic == {"ship", "deliveri"}
    days.app.context.store.db.update("threads", days.thread.id, topic=["deliver", "shipp"])
    days.post("Pia", remark)
    days.cycle()
    assert (days.thread.tier, days.thread.evidence[-1].role) == ("developing", "mention")


def test_evidence_that_comes_after_seven_days_starts_a_new_thread_without_telling_again(days, world):
    days.zero_spend(3)
    world.advance(days=9)
    days.spend(0)
    assert [(each.tier, each.cycles) for each in days.threads] == [("fresh", 1), ("faded", 2)]
    assert days.notices == ["window", "cleared"]


def test_agents_notes_develop_a_thread_until_agents_are_shown_it(days):
    assert days.zero_spend(4, source="agent").cycles == 3
    days.spend(0, 0, source="agent")
    assert days.thread.cycles == 3


def test_feeding_our_words_back_for_thirty_cycles_promotes_nothing(days, world, acquainted, worker, tmp_path):
    # From anyone else, these words would be a remark that counts.
    worker.MARKS += (("trouble", "zero"),)
    days.zero_spend(4)
    world.receive("Could you send me the signed lease? It is urgent.")
    days.live(5)
    before = {thread.id: thread.cycles for thread in days.threads}
    assert sorted(before.values()) == [1, 3]
    ours = [preconscious_block(days.app.context), *(f"{each.title}\n\n{each.text}" for each in days.threads)]
    days.app.sources.add("folder", "journal", {"path": str(tmp_path)})
    for number in range(30):
        (tmp_path / f"{days.app.context.now().date()} {number}.md").write_text("\n\n".join(ours), encoding="utf-8")
        days.cycle()
        world.advance(hours=4)
    assert {thread.id: thread.cycles for thread in days.threads} == before


@pytest.mark.parametrize("ending", ["dismissed", "not_useful"])
def test_the_user_ends_a_thread_for_good(days, ending):
    rumination, thread = days.app.rumination, days.zero_spend(4)
    rumination.dismiss(thread.id) if ending == "dismissed" else rumination.feedback(thread.id, ending)
    assert buffer_path(days.app.home).read_text() == ""
    days.spend(0, 0, 0)
    assert (days.thread.ended_reason, days.notices) == (ending, ["cleared"])
    assert sum("for good" in each.reason for each in days.log) == 1


def test_a_good_catch_is_logged_beside_the_score(days):
    days.app.rumination.feedback(days.zero_spend().id, "good_catch")
    assert [(each.score, each.feedback) for each in days.log] == [(3, None), (4, "good_catch")]
    assert days.app.rumination.count_by_score() == {1: 0, 2: 0, 3: 1, 4: 1, 5: 0}
    with pytest.raises(UserError, match="no thread 99"):
        days.app.rumination.feedback(99, "good_catch")


def test_a_lower_threshold_keeps_what_was_dropped(days):
    days.spend(41, 39, 44, 40, 42, 43, 0)
    days.app.set_setting("insight_threshold", 3)
    days.cycle()
    assert [each.kept for each in days.log] == [False, True]


def test_erasing_a_source_erases_all_that_quotes_it(days):
    days.zero_spend(4)
    days.app.sources.remove("notes", erase=True)
    assert (days.threads, days.log, days.notices) == ([], [], [])
    assert b"Hosting" not in days.app.home.database.read_bytes() + buffer_path(days.app.home).read_bytes()


@pytest.mark.parametrize("dismissed", [False, True])
def test_editing_a_quote_away_neither_tells_again_nor_undoes_a_dismissal(days, world, dismissed):
    thread = days.zero_spend()
    if dismissed:
        days.app.rumination.dismiss(thread.id)
    usual = days.app.memory.message(thread.evidence[0].message_id)
    world.note("Hosting spend: $41.50", remote_id=usual.remote_id, timestamp=usual.timestamp)
    assert not days.threads
    days.spend(0)
    assert (len(days.threads), days.notices) == ((0, []) if dismissed else (1, ["window"]))


def test_the_log_is_pruned_but_what_the_user_judged_stays(days, world, monkeypatch):
    days.spend(41, 39, 44, 40, 42, 43, 0, 41, 40, 42, 41, 43, 44, 90, 41)
    days.app.rumination.insight_feedback(days.log[0].id, "good_catch")
    assert len(days.log) == 2
    monkeypatch.setattr(cycle, "MAX_LOGGED", 0)
    days.cycle()
    assert [each.feedback for each in days.log] == ["good_catch"]
