from subconscious.core.sources.protocol import Party
from tests.support.harness import DANA, OMAR


def test_an_overdue_promise_is_kept_and_time_alone_promotes_nothing(days, world):
    world.send("I'll send you the slides by Thursday.")
    days.live(3)
    assert [(each.kept, each.signal) for each in days.log] == [(False, "due")]
    days.live(4)
    assert (days.thread.tier, days.thread.title[:7], days.notices) == ("fresh", "Overdue", ["pending"])


def test_a_promise_in_the_middle_of_a_long_mail_is_followed_too(days, world):
    filler = "The hall was built long ago.\n\n"
    world.send(f"{filler * 150}I'll send you the slides by Thursday.\n\n{filler * 60}")
    days.live(7)
    assert days.thread.title.startswith("Overdue")


def test_closing_the_item_ends_its_thread_at_once(days, world):
    world.send("I'll send you the slides by Thursday.")
    days.live(4)
    days.app.memory.set_status(days.thread.concept_id, "done")
    assert days.thread.ended_reason == "settled"


def test_an_old_promise_with_stakes_is_kept_when_nearly_due(days, world):
    world.send("I'll send you the signed contract by next Monday.")
    days.live(6)
    assert days.thread.title.startswith("Nearly due")


def test_a_sign_of_progress_holds_it_back(days, world):
    world.send("I'll send you the budget slides by Thursday.")
    days.live(1)
    world.note("Half way through the budget slides")
    days.live(3)
    assert not days.threads
    assert "there is a sign of progress" in days.log[-1].reason


def test_a_source_that_is_not_syncing_holds_it_back(days, world):
    world.send("I'll send you the floor plan by Thursday.")
    days.live(1)
    days.offline.add("work")
    days.live(4)
    assert not days.threads
    assert "up to the last sync on Tue 10 Mar" in days.log[-1].text


def test_a_snoozed_item_is_left_alone(days, world):
    world.send("I'll send you the slides by Thursday.")
    days.live(1)
    days.app.memory.snooze(world.items()[0].id, "2026-04-01")
    days.live(4)
    assert not days.log


def test_a_request_is_kept_once_it_has_waited_long_and_matters(days, world):
    world.receive("Could you confirm the insurance details?", sender=DANA)
    world.receive("Could you recommend a novel?", sender=OMAR)
    days.live(6)
    assert not days.threads
    days.live(1)
    assert "insurance" in days.thread.title


def test_each_chase_is_new_evidence_and_delivery_settles_it(days, world):
    thread = {"conversation": "plan", "subject": "Floor plan"}
    world.receive("Could you send me the floor plan?", **thread)
    days.live(1)
    for chase in ("Any news on the floor plan?", "I'm still waiting for the floor plan."):
        days.live(1, lambda chase=chase: world.receive(chase, **thread))
    assert (days.thread.tier, len(days.thread.evidence)) == ("developing", 3)
    days.live(1, lambda: world.send("The floor plan is attached.", **thread))
    assert (days.thread.ended_reason, days.thread.evidence[-1].quote) == ("settled", "The floor plan is attached.")


def worry(days):
    days.post("Pia", "I'm worried about the loading dock door, it sticks.")
    days.live(1)
    days.post("Raj", "The dock door was stuck again when the lorry came", "#drivers")
    days.live(1)


def test_a_concern_is_kept_when_several_raise_it_and_ends_when_it_is_fixed(days, world):
    worry(days)
    assert not days.threads
    days.live(1, lambda: world.receive("Our driver could not open your dock door.", sender=OMAR))
    assert [each.author for each in days.thread.evidence] == ["Pia", "Raj", "Omar Haddad"]
    days.live(2, lambda: days.post("Pia", "The dock door has been repaired."))
    assert days.thread.ended_reason == "settled"


def test_a_copy_is_no_further_voice(days, world):
    worry(days)
    days.live(1, lambda: world.receive("FYI: I'm worried about the loading dock door, it sticks.", sender=OMAR))
    assert not days.threads


def test_one_discussion_is_not_kept(days):
    for name, words in (("Pia", "is broken"), ("Raj", "keeps jamming for me"), ("Uma", "is a real problem today")):
        days.post(name, f"The label printer {words}")
    days.live(1)
    assert [(each.kept, "single discussion" in each.reason) for each in days.log] == [(False, True)]


def test_a_chase_is_noticed_where_no_request_was_spotted_and_a_reply_settles_it(days, world):
    thread = {"conversation": "shed", "subject": "Shed"}
    days.live(1, lambda: world.receive("The shed comes in oak or pine, your call.", **thread))
    days.live(1, lambda: world.receive("Hello, I haven't heard from you.", **thread))
    assert (days.thread.title, days.thread.concept_id) == ("Chased: “The shed comes in oak or pine, your call.”", None)
    days.live(1, lambda: world.send("Pine.", **thread))
    assert (days.thread.ended_reason, days.thread.evidence[-1].quote) == ("settled", "Pine.")


def test_talk_on_a_mailing_list_is_left_alone(days, world):
    for sender, words in ((DANA, "I'm worried the"), (OMAR, "Real trouble with my"), (Party("Uma"), "A bug in that")):
        world.receive(f"{words} kernel module loader", sender=sender, recipients=(), group=True)
    days.live(1)
    assert not days.log
