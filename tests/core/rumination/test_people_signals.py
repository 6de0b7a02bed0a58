from email.utils import format_datetime

import pytest

from subconscious.core.domain.message import ForwardedPart, Party
from tests.support.calendars import Diary, invitation, meeting
from tests.support.harness import ALEX, DANA, OMAR

pytestmark = pytest.mark.usefixtures("acquainted")

STRANGERS = [Party(name, f"{name.lower()}@{name.lower()}.example") for name in ("Sid", "Tess", "Viktor")]
# Nobody in Slack is a stranger, so only the pitch holds this one back.
SELLER = {"sender": Party("Vic Lowe"), "source_type": "slack"}
STUCK = "The dock door was stuck again when the lorry came"
SHUT_OUT = "Our driver could not open your dock door."
SLIDES = {"conversation": "slides", "subject": "Slides"}
SHED = "The shed comes in oak or pine, your call."


@pytest.fixture(autouse=True)
def marks(worker):
    worker.marks |= {
        STUCK: ["trouble"],
        SHUT_OUT: ["trouble"],
        "The dock door has been repaired.": ["settled"],
        "Hello, I haven't heard from you.": ["chase"],
    }


def chased_request(days, world, worker, before=""):
    worker.verdicts["Any news on the budget slides?"] = "chased"
    world.receive(f"{before}Could you send me the budget slides by Thursday?", **SLIDES)
    days.live(4)
    assert not days.log
    world.receive("Any news on the budget slides?", sender=OMAR, **SLIDES)


@pytest.mark.parametrize("promise", ["the slides by Thursday", "the signed contract by next Monday"])
def test_what_is_only_due_or_overdue_stands_once_on_today_and_is_no_insight(days, world, promise):
    world.send(f"I'll send you {promise}.")
    days.live(6)
    assert (days.log, days.notices) == ([], [])
    assert [pick.item.id for pick in days.app.today().picks] == [world.items()[0].id]


@pytest.mark.parametrize("before", ["", "The hall was built long ago.\n\n" * 150])
def test_a_second_persons_chase_makes_it_an_insight_and_time_alone_promotes_nothing(days, world, worker, before):
    chased_request(days, world, worker, before)
    days.live(3)
    assert (days.thread.tier, days.thread.title[:6], days.notices) == ("fresh", "Chased", ["pending"])
    assert days.thread.text.endswith("Its date is Thu 12 Mar.")
    assert [pick.item for pick in days.app.today().picks] == [days.thread]


def test_closing_the_item_ends_its_thread_at_once(days, world, worker):
    chased_request(days, world, worker)
    days.live(1)
    days.app.memory.set_status(days.thread.concept_id, "done")
    assert days.thread.ended_reason == "settled"


def test_a_sign_of_progress_holds_it_back(days, world):
    world.receive("Could you confirm the insurance details?")
    days.live(1)
    world.note("Half way through the insurance details")
    days.live(7)
    assert not days.threads
    assert "there is a sign of progress" in days.log[-1].reason
    assert "No answer" not in days.log[-1].text


def test_a_source_that_is_not_syncing_holds_it_back(days, world):
    world.receive("Could you confirm the insurance details?")
    days.live(3)
    days.offline.add("work")
    days.live(5)
    assert not days.threads


def test_a_snoozed_item_is_left_alone(days, world):
    world.receive("Could you confirm the insurance details?")
    days.live(1)
    days.app.memory.snooze(world.items()[0].id, "2026-04-01")
    days.live(7)
    assert not days.log


def test_a_request_is_kept_once_it_has_waited_long_and_matters(days, world):
    world.receive("Could you confirm the insurance details?", sender=DANA)
    world.receive("Could you recommend a novel?", sender=OMAR)
    days.live(6)
    assert not days.threads
    days.live(1)
    assert "insurance" in days.thread.title


def test_a_request_that_an_invitations_update_repeats_is_not_chased(app, days, worker, tmp_path):
    body, diary = "Could you bring the floor plan?", Diary(app, tmp_path)
    worker.verdicts[body] = ""

    def invite(sequence):
        event = meeting(organiser=f"ORGANIZER:mailto:{DANA.address}", dtstart="20260420T100000Z", sequence=sequence)
        sent = format_datetime(app.now())
        diary.add(invitation(event, sender=f"{DANA.name} <{DANA.address}>", body=body, date=sent))

    for sequence in range(4):
        days.live(1, lambda sequence=sequence: invite(sequence))
    assert [each.title for each in days.threads] == []


def test_each_chase_is_new_evidence_and_delivery_settles_it(days, world, worker):
    worker.verdicts |= {"I'm still waiting for the floor plan.": "chased", "The floor plan is attached.": "delivered"}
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
    days.post("Raj", STUCK, "#drivers")
    days.live(1)


def test_a_concern_is_kept_when_several_raise_it_and_ends_when_it_is_fixed(days, world):
    worry(days)
    assert not days.threads
    days.live(1, lambda: world.receive(SHUT_OUT, sender=OMAR))
    assert [each.author for each in days.thread.evidence] == ["Pia", "Raj", "Omar Haddad"]
    days.live(2, lambda: days.post("Pia", "The dock door has been repaired."))
    assert days.thread.ended_reason == "settled"


def test_a_copy_is_no_further_voice(days, world):
    worry(days)
    days.live(1, lambda: world.receive("FYI: I'm worried about the loading dock door, it sticks.", sender=OMAR))
    assert not days.threads


def test_one_discussion_is_not_kept(days, worker):
    for name, words in (("Pia", "is broken"), ("Raj", "keeps jamming for me"), ("Uma", "is a real problem today")):
        worker.marks[f"The label printer {words}"] = ["trouble"]
        days.post(name, f"The label printer {words}")
    days.live(1)
    assert [(each.kept, "single discussion" in each.reason) for each in days.log] == [(False, True)]


def test_a_chase_is_noticed_where_no_request_was_spotted_and_a_reply_settles_it(days, world):
    thread = {"conversation": "shed", "subject": "Shed"}
    days.live(1, lambda: world.receive(SHED, **thread))
    days.live(1, lambda: world.receive("Hello, I haven't heard from you.", **thread))
    assert (days.thread.title, days.thread.concept_id) == ("Chased: “The shed comes in oak or pine, your call.”", None)
    days.live(1, lambda: world.send("Pine.", **thread))
    assert (days.thread.ended_reason, days.thread.evidence[-1].quote) == ("settled", "Pine.")


def test_a_chase_that_the_index_did_not_link_stands_for_the_earlier_item(days, world, worker):
    ask, chase = "Could you check the shed drawings?", "Still waiting on those shed drawings."
    worker.marks[chase], worker.verdicts[chase] = ["chase"], "unrelated"
    days.live(1, lambda: world.receive(f"The shed drawings for the north yard came today. {ask}", subject="Yard"))
    days.live(1, lambda: world.receive(chase, subject="Hello"))
    (item,) = world.items()
    assert (days.thread.concept_id, days.thread.evidence[0].quote) == (item.id, ask)
    assert list(days.app.today().owed) == []


@pytest.mark.parametrize(("subject", "threads"), [("Yard", 1), ("RE: Yard", 0)])
def test_a_reply_elsewhere_that_asks_nothing_is_not_what_is_chased(days, world, worker, subject, threads):
    chase = "Still waiting on those shed drawings."
    worker.marks[chase] = ["chase"]
    days.live(1, lambda: world.receive("The shed drawings went out yesterday.", subject=subject))
    days.live(1, lambda: world.receive(chase, subject="Hello"))
    assert len(days.threads) == threads


@pytest.mark.parametrize(("sender", "chased"), [(DANA, True), (OMAR, False)])
def test_a_forwarded_request_is_chased_only_if_its_own_writer_forwards_it(days, world, sender, chased):
    ask = "Could you send me the floor plan?"
    days.live(1, lambda: world.receive(ask, subject="Plan"))
    part = ForwardedPart(0, len(ask), DANA, recipients=(ALEX,))
    days.live(1, lambda: world.receive(ask, subject="FW: Plan", sender=sender, forwarded_parts=(part,)))
    assert [each.role for each in world.items()[0].receipts] == ["repeated"]
    assert any(each.title.startswith("Chased") for each in days.threads) is chased


def test_talk_on_a_mailing_list_is_left_alone(days, world, worker):
    for sender, words in ((DANA, "I'm worried the"), (OMAR, "Real trouble with my"), (Party("Uma"), "A bug in that")):
        worker.marks[f"{words} kernel module loader"] = ["trouble"]
        world.receive(f"{words} kernel module loader", sender=sender, recipients=(), group=True)
    days.live(1)
    assert not days.log


@pytest.mark.parametrize(("marks", "kept"), [([], False), (["urgent"], True)])
def test_an_urgent_request_is_kept_sooner(days, world, worker, marks, kept):
    worker.marks["We are stuck without them."] = marks
    world.receive("Could you confirm the insurance details? We are stuck without them.")
    days.live(3)
    assert [each.kept for each in days.log] == [kept]


def test_a_request_in_no_hurry_is_not_kept(days, world):
    world.receive("Could you confirm the insurance details? No rush.")
    days.live(7)
    assert not days.threads
    assert "in no hurry" in days.log[-1].reason


@pytest.mark.parametrize(("from_me", "kept"), [(True, False), (False, True)])
def test_only_its_owners_reply_is_progress(days, world, worker, from_me, kept):
    worker.verdicts["Only the last page is left."] = "progress"
    chat = {"source": "chat", "source_type": "slack", "conversation": "dana"}
    world.receive("Could you confirm the insurance details?", **chat)
    days.live(1)
    (world.send if from_me else world.receive)("Only the last page is left.", **chat)
    days.live(7)
    assert [each.role for each in world.items()[0].receipts] == ["progress"]
    assert bool(days.threads) is kept


def test_a_moment_is_never_overdue(days, world, worker):
    promise = "I'll meet the client at the bank on Thursday."
    worker.marks[promise] = ["moment"]
    world.send(promise)
    days.live(6)
    assert not days.threads
    assert not any("has passed" in each.text for each in days.log)


def test_a_thread_ends_when_its_moment_has_passed(days, world, worker):
    ask, thread = "Could you join the client dinner on Friday?", {"conversation": "dinner", "subject": "Dinner"}
    worker.marks[ask] = ["moment"]
    days.live(1, lambda: world.receive(ask, **thread))
    days.live(1, lambda: world.receive("Any news on the dinner?", **thread))
    assert days.thread.tier == "fresh"
    world.advance(days=1, hours=14)
    assert days.thread.ended_reason is None
    # Friday has ended, and no cycle has run since.
    world.advance(hours=2)
    assert days.thread.ended_reason == "settled"
    days.live(1)
    assert (days.thread.ended_reason, days.notices) == ("settled", ["cleared"])


@pytest.mark.parametrize("pitches", [(), (0,), (1,), (0, 1)])
@pytest.mark.parametrize("body", ["Could you sign the contract?", "Could you sign the contract by tomorrow?", SHED])
def test_a_cold_caller_who_chases_makes_nothing_even_if_no_mail_reads_as_a_pitch(days, world, worker, body, pitches):
    texts = body, "Any news on that?"
    worker.audiences |= {texts[number]: "pitch" for number in pitches}
    for text in texts:
        days.live(1, lambda text=text: world.receive(text, sender=STRANGERS[0], conversation="offer", subject="Offer"))
    days.live(1)
    assert (days.log, days.app.today().picks) == ([], [])


def test_a_pitch_in_a_chat_is_owed_no_answer(days, world, worker):
    for text in ("Could you sign the contract?", "Any news on that?"):
        worker.audiences[text] = "pitch"
        days.live(1, lambda text=text: world.receive(text, conversation="offer", **SELLER))
    assert not days.log


def test_a_strangers_request_counts_once_the_user_has_written_to_them(days, world):
    world.receive("Could you sign the contract?", sender=STRANGERS[0])
    days.live(7)
    assert not days.log
    world.send("Good to meet you.", to=STRANGERS[0])
    days.live(1)
    assert days.thread.signal == "unanswered"


@pytest.mark.parametrize(("audience", "threads"), [("personal", 1), ("pitch", 0)])
def test_a_stranger_bears_out_a_concern_and_a_pitch_does_not(days, world, worker, audience, threads):
    worker.audiences[SHUT_OUT] = audience
    worry(days)
    days.live(1, lambda: world.receive(SHUT_OUT, sender=STRANGERS[0]))
    assert [SHUT_OUT in each.text for each in days.threads] == [False] * threads


def test_strangers_alone_raise_no_concern(days, world):
    for sender, text in zip(STRANGERS, (STUCK, SHUT_OUT, "I'm worried about that dock door."), strict=True):
        world.receive(text, sender=sender)
    days.live(1)
    assert not days.log


@pytest.mark.parametrize(("origin", "audience"), [({"sender": STRANGERS[0]}, "personal"), (SELLER, "pitch")])
def test_neither_a_stranger_nor_a_pitch_settles_a_thread(days, world, worker, origin, audience):
    worker.audiences["The dock door has been repaired."] = audience
    worry(days)
    days.live(1, lambda: world.receive(SHUT_OUT, sender=OMAR))
    days.live(1, lambda: world.receive("The dock door has been repaired.", **origin))
    assert days.thread.ended_reason is None


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["The boiler failed overnight", "Showers cold, boiler broken", "Worried that boiler rattles"], True),
        (["The kettle is broken", "Wifi broken upstairs", "My chair arrived broken"], False),
    ],
)
def test_one_word_ties_worries_together_only_if_it_names_a_thing(days, texts, found):
    for name, text in zip(("Pia", "Raj", "Uma"), texts, strict=True):
        days.post(name, text, f"#{name}")
    days.live(1)
    assert bool(days.log) is found


def test_a_broadcasts_reminder_is_no_chase(days, world, worker):
    ask, thread = "Could you all complete the survey?", {"conversation": "survey", "subject": "Survey"}
    worker.audiences |= dict.fromkeys([ask, "Any news on the survey?"], "broadcast")
    days.live(1, lambda: world.receive(ask, **thread))
    days.live(1, lambda: world.receive("Any news on the survey?", **thread))
    assert world.items() and not days.threads


def test_a_colleagues_reminder_to_a_crowd_is_no_chase(days, world):
    crowd = (ALEX, *(Party("", f"p{number}@example.com") for number in range(8)))
    thread = {"conversation": "survey", "subject": "Survey", "recipients": crowd}
    days.live(1, lambda: world.receive("Could you complete the survey?", **thread))
    days.live(1, lambda: world.receive("Any news on the survey?", **thread))
    assert not days.log


DEALINGS = "Could you send the signed inventory for your flat? We can't register your deposit without it."
DISGUISED = "Could you send me your latest phone bill? I'd like to quote, as most firms like yours overpay."


@pytest.mark.parametrize(
    ("body", "audience", "threads"), [(DEALINGS, "personal", 1), (DEALINGS, "pitch", 0), (DISGUISED, "personal", 0)]
)
def test_a_newcomer_who_chases_counts_only_if_they_have_dealings_with_the_user(
    days, world, worker, body, audience, threads
):
    thread = {"sender": STRANGERS[0], "conversation": "new", "subject": "Paperwork"}
    chase = "Any news on that? We still need it."
    worker.audiences["Any news on that?"] = audience
    days.live(1, lambda: world.receive(body, **thread))
    days.live(5)
    assert not days.log
    days.live(1, lambda: world.receive(chase, **thread))
    assert [each.title[:6] for each in days.threads] == ["Chased"] * threads
    assert days.app.today().picks == []


@pytest.mark.parametrize(("done_first", "cited"), [(True, True), (False, False)])
def test_only_what_is_done_after_a_concern_settles_it(days, world, worker, done_first, cited):
    done, fear = "I oiled the dock door.", "I'm worried that the dock door will crush someone."
    worker.marks[done] = ["settled"]
    worry(days)
    days.live(1, lambda: world.receive(f"{done} {fear}" if done_first else f"{fear} {done}", sender=OMAR))
    assert any(fear == each.quote for thread in days.threads for each in thread.evidence) is cited
