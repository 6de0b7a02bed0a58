"""Two versions, a decision undone, a promise that can't hold, and resting on something that ends."""

import gc
from dataclasses import replace
from datetime import timedelta

import pytest

from subconscious.core.domain.message import Party
from subconscious.core.recall.preconscious import preconscious
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.core.store.rumination.facts import FactStore
from subconscious.models.language import ModelError
from tests.support.harness import DANA, OMAR

TILES = "quantity: floor tiles"
# Figures that a sentence gives only in passing make a doubtful clash.
IN_PASSING = "plan: floor tiles"
ORDER, OTHER = "We want 40 boxes of floor tiles.", "Told the yard 55 boxes."
PROMISE = "You will have the report on 13 March."


def two_orders(desk, claim=TILES):
    return desk.says(None, ORDER, claim), desk.says("Lena Fox", OTHER, claim, "same")


def facts(desk):
    return FactStore(desk.app.context.store.db).live(desk.app.now(), 100)


def test_two_quantities_cite_both_sides_and_say_what_to_do(desk):
    first, second = two_orders(desk)
    (thread,) = desk.clashes
    assert thread.text == (
        "There are two quantities for “floor tiles”: “40 boxes” and “55 boxes”. "
        f"On Tue 10 Mar you told Dana Reyes: “{ORDER}” On Tue 10 Mar Lena Fox wrote in #team: “{OTHER}” "
        "Check with Lena Fox which is right."
    )
    assert [each.message_id for each in thread.evidence] == [first.id, second.id]
    assert desk.worker.language.questions == []


@pytest.mark.parametrize(
    ("kind", "first", "second", "clashes"),
    [
        ("price", "The rent is $18,000 a month.", "Rent is 18k monthly.", 0),
        ("price", "The rent is $18,000 a month.", "Rent is $19,500 a month.", 1),
        ("price", "The fee is $40.", "The fee has gone up from $40 to $45.", 0),
        ("price", "The fee has gone up from $40 to $45.", "The fee is $40.", 1),
        ("quantity", "We expect forty guests.", "Between 35 and 45 are coming.", 0),
        ("quantity", "We expect forty guests.", "It is 55 people, up from 40.", 0),
        ("quantity", "Order 7714 is for 20 binders.", "Order 7790 is for 55 binders.", 0),
        ("quantity", "We need 20 binders on 16 March.", "We need 55 binders on 23 March.", 0),
        ("quantity", "tb +9.5 for 250", "tb +5.5 for 200", 0),
        ("when", "The retreat is on 10 April.", "The retreat is on the 10th.", 0),
        ("when", "The retreat is on 10 April.", "The retreat is on 17 April.", 1),
        ("when", "The review is on 17 April.", "Good review this morning.", 0),
        ("when", "The retreat is next week.", "The retreat is on 18 March.", 0),
        ("when", "Dinner is on 12 March at 6:30 pm.", "Dinner is on Thursday at 8:30 pm.", 1),
    ],
)
def test_code_compares_the_values(desk, kind, first, second, clashes):
    desk.says(DANA, first, f"{kind}: it")
    desk.says("Lena Fox", second, f"{kind}: it", "same")
    assert len(desk.clashes) == clashes


def test_an_index_run_leaves_no_facts_of_a_large_import_for_a_cycle(desk):
    for mail in range(35):
        sentences = [f"We keep supplier {mail} for part {part}." for part in range(10)]
        desk.worker.claims |= {each: f"plan: thing{mail}x{part}" for part, each in enumerate(sentences)}
        desk.world.receive(" ".join(sentences))
    desk.world.index()
    store, now = FactStore(desk.app.context.store.db), desk.app.now()
    assert (len(store.live(now, 1000)), store.unpaired(now, 1)) == (350, [])


def test_an_open_correction_is_no_clash_and_replaces_the_old_figure(desk):
    desk.says(None, ORDER, TILES)
    desk.says(None, "Make that 55 boxes.", TILES, "corrects")
    desk.says("Lena Fox", OTHER, TILES, "same")
    assert desk.clashes == []


def test_a_correction_settles_it_but_not_a_strangers(desk):
    two_orders(desk)
    assert desk.clashes
    desk.says(Party("Rex Oddy", "rex@elsewhere.example"), "It is now 40 boxes.", TILES, "corrects")
    assert desk.clashes
    desk.says("Lena Fox", "Sorry, 40 boxes it is.", TILES, "corrects")
    desk.world.index()
    assert desk.thread.ended_reason == "settled"
    assert (desk.thread.evidence[-1].role, desk.thread.evidence[-1].quote) == ("settled", "Sorry, 40 boxes it is.")


def test_offers_in_one_thread_are_no_clash(desk):
    desk.says(DANA, "Our price is $900.", "price: fence", subject="Fence")
    desk.says(None, "We can pay $750.", "price: fence", "same", subject="RE: Fence")
    assert desk.clashes == []


@pytest.mark.parametrize(("hours", "clashes"), [(2, 0), (30, 1)])
def test_a_second_draft_under_the_same_subject_is_no_clash(desk, world, hours, clashes):
    desk.says(DANA, "Our price is $900.", "price: fence", subject="Fence")
    world.advance(hours=hours)
    desk.says(DANA, "The fence costs $750.", "price: fence", "same", subject="Fence")
    assert len(desk.clashes) == clashes


def test_a_look_for_clashes_frees_its_facts_without_a_collection(desk):
    desk.says(None, ORDER, TILES)
    desk.says(DANA, OTHER, TILES, "same")
    gc.collect()
    gc.disable()
    try:
        assert desk.clashes
        assert [each for each in gc.get_objects() if type(each) is Scene] == []
    finally:
        gc.enable()


def test_a_routine_report_is_no_clash(desk):
    for volume in (410, 385, 440):
        desk.says(DANA, f"Throughput is {volume} pallets.", "quantity: throughput", "same")
    assert desk.clashes == []


@pytest.mark.parametrize("audience", ["pitch", "broadcast"])
def test_pitches_and_broadcasts_state_no_facts(desk, audience):
    desk.worker.audiences[OTHER] = audience
    desk.says(None, ORDER, TILES)
    desk.says(Party("Rex Oddy", "rex@elsewhere.example"), OTHER, TILES, "same")
    assert (desk.clashes, len(facts(desk))) == ([], 1)


def test_two_strangers_raise_nothing(desk):
    desk.says(Party("Rex Oddy", "rex@elsewhere.example"), ORDER, TILES)
    desk.says(Party("Ria Moss", "ria@nowhere.example"), OTHER, TILES, "same")
    assert desk.clashes == []


def test_a_copy_of_the_insight_is_no_fact(desk):
    two_orders(desk)
    text = desk.clashes[0].text.partition(". On")[0] + "."
    desk.says(OMAR, text, TILES, "same")
    assert (len(desk.clashes), len(facts(desk))) == (1, 2)


def test_a_decision_undone_is_raised_at_once_and_only_shared_sources_reach_agents(desk):
    desk.says(DANA, "We keep the old archive.", "keeps: old archive")
    desk.says("Lena Fox", "Deleted the old archive.", "changes: old archive", "undoes")
    desk.world.index()
    assert desk.thread.title == "A decision on “old archive” is being undone"
    assert len(preconscious(desk.app.context)) == 1
    desk.world.source("chat", share=False)
    assert preconscious(desk.app.context) == []


def test_what_was_kept_until_a_date_may_go_after_it(desk):
    desk.says(DANA, "We keep the generator until 13 March.", "keeps: generator")
    desk.says("Lena Fox", "The generator goes on 16 March.", "changes: generator", "undoes")
    assert desk.clashes == []


@pytest.mark.parametrize("relation", ["same", "corrects", "waits"])
def test_a_promise_that_cannot_hold_lasts_until_the_client_hears(desk, relation):
    desk.says(None, PROMISE, "ready: report")
    desk.says("Lena Fox", "It won't be ready until 24 March.", "ready: report", relation)
    (thread,) = desk.clashes
    assert thread.text.startswith("Dana Reyes was told Fri 13 Mar for “report”, but Lena Fox expects Tue 24 Mar.")
    assert thread.text.endswith("Give Dana Reyes a new date, or ask Lena Fox for an earlier one.")
    for party, clashes in ((OMAR, 1), (DANA, 0)):
        text = f"{party.name}, it now comes on 24 March."
        desk.worker.relations[PROMISE, text] = "corrects"
        desk.says(None, text, "ready: report", to=party)
        assert len(desk.clashes) == clashes


@pytest.mark.parametrize("relation", ["same", "corrects", "waits"])
def test_work_that_is_ready_before_it_was_promised_is_no_clash(desk, relation):
    desk.says(None, PROMISE, "ready: report")
    desk.says("Lena Fox", "It will be ready on 12 March.", "ready: report", relation)
    assert desk.clashes == []


def test_a_suppliers_own_new_date_is_no_clash(desk):
    desk.says(DANA, PROMISE, "ready: report")
    desk.says(DANA, "It has slipped to 24 March.", "ready: report", "corrects")
    assert desk.clashes == []


@pytest.mark.parametrize(
    ("ending", "day", "clashes"),
    [
        ("The server will be switched off for good on 18 March.", 20, 1),
        ("The server will be switched off for good on 18 March.", 17, 0),
        ("The server will be down for maintenance on 18 March.", 18, 1),
        ("The server will be down for maintenance on 18 March.", 20, 0),
        ("The server is unavailable until 18 March.", 17, 1),
        ("The server is unavailable until 18 March.", 20, 0),
    ],
)
def test_a_plan_that_falls_when_something_is_gone(desk, ending, day, clashes):
    desk.says(DANA, ending, "ends: server")
    desk.says("Lena Fox", f"The big run is on {day} March.", "plan: server", "ends")
    assert len(desk.clashes) == clashes


def test_a_plan_takes_its_date_from_the_sentence_before(desk):
    desk.says(DANA, "Our lease on the annex ends on 18 March.", "ends: annex")
    desk.worker.claims["We host it in the annex."] = "plan: annex"
    desk.worker.relations["We host it in the annex."] = "ends"
    desk.says("Lena Fox", "The seminar is on 25 March. We host it in the annex.")
    assert desk.clashes[0].text.startswith("A plan for Wed 25 Mar needs “annex”, which ends on Wed 18 Mar.")


@pytest.mark.parametrize(("reply", "clashes"), [("Yes", 1), ("No", 0)])
def test_the_model_is_asked_once_about_a_doubtful_pair(desk, reply, clashes):
    two_orders(desk, IN_PASSING)
    desk.app.set_setting("inference", False)
    assert desk.clashes == []
    assert "they may be about different things" in desk.log[0].reason
    desk.app.set_setting("inference", True)
    desk.worker.language.respond = lambda question: reply
    assert len(desk.clashes) == len(desk.clashes) == clashes
    assert len([each for each in desk.worker.language.questions if each.choices]) == 1
    desk.app.set_setting("inference", False)
    assert len(desk.clashes) == clashes


def test_a_model_that_fails_is_named_and_asked_again(desk):
    two_orders(desk, IN_PASSING)
    desk.worker.language.replies = [ModelError("It broke.")]
    assert desk.cycle().problems == ["Doubtful clashes were not judged. It broke."]
    assert desk.clashes


def test_a_reader_that_fails_is_named_and_settles_nothing(desk, monkeypatch):
    def fail(pairs):
        raise ModelError("It broke.")

    two_orders(desk)
    assert desk.clashes
    desk.says(OMAR, "I heard 70 boxes.", TILES)
    monkeypatch.setattr(desk.worker, "relate", fail)
    assert desk.app.run(["index"])["index"].problems == ["No clashes were looked for. It broke."]
    assert not desk.thread.ended_reason


def test_a_new_fact_costs_few_readings_and_nothing_new_costs_none(desk, monkeypatch):
    for number in range(30):
        desk.says(f"Person {number}", f"We have {100 + 10 * number} tiles.", TILES)
    desk.cycle()
    before = len(desk.worker.related)
    desk.says(DANA, ORDER.replace("boxes of floor ", ""), TILES)
    desk.cycle()
    assert len(desk.worker.related) == before + 4
    desk.cycle()
    monkeypatch.setattr("subconscious.core.rumination.clashes.watch.ClashWatch.look", None)
    desk.world.index()
    assert len(desk.worker.related) == before + 4


@pytest.mark.parametrize(("days", "notices"), [(3, ["window"]), (30, []), (300, [])])
def test_imported_history_interrupts_nobody(desk, days, notices):
    written = desk.app.now() - timedelta(days=days)
    desk.says(None, ORDER, TILES, timestamp=written)
    desk.says(OMAR, OTHER, TILES, "same", timestamp=written + timedelta(hours=1))
    desk.cycle()
    assert desk.notices == notices


def test_erasing_a_side_erases_its_facts_and_the_clash(desk):
    two_orders(desk)
    assert desk.clashes
    desk.app.context.store.messages.release(desk.world.source("chat").id)
    assert ([each.quote for each in facts(desk)], desk.threads, desk.log, desk.notices) == ([ORDER], [], [], [])


def test_an_edit_takes_its_fact_away_at_once(desk):
    desk.worker.claims[ORDER] = TILES
    desk.world.note(ORDER, remote_id="plan")
    desk.world.index()
    assert len(facts(desk)) == 1
    desk.world.note("No tiles.", remote_id="plan")
    assert facts(desk) == []


def test_a_dismissed_clash_stays_away_when_a_side_is_repeated(desk):
    two_orders(desk)
    desk.app.rumination.dismiss(desk.clashes[0].id)
    desk.says(OMAR, "The yard has 55 boxes down for us.", TILES, "same")
    assert desk.clashes == []


@pytest.mark.parametrize(
    "advice", ["Check with Dr. Lena Fox which is right.", "Decline “Review. Part two”, or move one of them."]
)
def test_the_advice_is_the_last_sentence_outside_quotations(desk, advice):
    two_orders(desk)
    (thread,) = desk.clashes
    assert thread.gist == "There are two quantities for “floor tiles”: “40 boxes” and “55 boxes”."
    assert thread.advice == "Check with Lena Fox which is right."
    assert replace(thread, text=f"They differ. Lena wrote: “One. Two” {advice}").advice == advice
    assert replace(thread, signal="concern").advice == ""


def test_an_estimate_that_reads_as_an_event_is_no_clash_with_a_later_promise(desk):
    desk.says(None, PROMISE, "ready: report")
    desk.says("Lena Fox", "The report is on track for 12 March.", "when: report", "same")
    assert desk.clashes == []


def test_facts_that_share_only_rare_words_are_read_together(desk):
    desk.says(DANA, "We keep the Tampa Harbour depot.", "keeps: depot")
    desk.says("Lena Fox", "I gave the landlord notice in Tampa Harbour.", "changes: notice", "undoes")
    desk.cycle()
    assert len(desk.worker.related) == 1


@pytest.mark.parametrize(("parts", "clashes"), [("28 boxes and 12 boxes", 0), ("28 boxes and 30 boxes", 1)])
def test_parts_that_add_up_are_no_second_figure(desk, parts, clashes):
    desk.says(None, ORDER, TILES)
    desk.says("Lena Fox", f"The yard will send the tiles as {parts}.", TILES, "same")
    assert len(desk.clashes) == clashes


def test_the_reader_is_shown_the_sentence_that_ties_a_plan_to_an_ending(desk):
    plan, tie = "The regatta is on 25 March.", "Every skipper must show a radio licence."
    desk.says(DANA, "Your radio licence expires on 18 March.", "ends: radio licence")
    desk.worker.claims[plan], desk.worker.relations[f"{plan} {tie}"] = "plan: regatta", "ends"
    desk.says("Lena Fox", f"Good morning to you all. {plan} {tie}")
    assert desk.clashes[0].title == "A plan for Wed 25 Mar needs “radio licence”"


@pytest.mark.parametrize(("confidence", "clashes"), [(0.6, 0), (0.95, 1)])
def test_only_a_firm_yes_lifts_a_doubt(desk, confidence, clashes):
    two_orders(desk, IN_PASSING)
    desk.worker.language.confidence = confidence
    assert len(desk.clashes) == clashes
