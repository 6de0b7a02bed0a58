"""Whom a draft goes to, what it says, and how its card behaves."""

from urllib.parse import parse_qs, urlsplit

import pytest

from subconscious.core.base.errors import NotSentError, UserError
from subconscious.core.domain.message import ForwardedPart, Party
from subconscious.core.tasks.reply.writer import adds_no_fact
from subconscious.core.text.words import words_of
from subconscious.models.language import ModelError
from tests.support.harness import ALEX, DANA, OMAR

ASK = "Could you send me the signed lease by Friday?"
THREAD = {"subject": "Lease", "conversation": "lease"}


@pytest.fixture(autouse=True)
def no_model(app):
    app.set_setting("inference", False)


@pytest.fixture
def item_of(world):
    def item_of(message):
        world.index()
        world.advance(hours=1)
        return world.items(message=message.id)[0]

    return item_of


@pytest.fixture
def owed(world, item_of):
    return item_of(world.receive(ASK, **THREAD))


@pytest.fixture
def awaited(world, item_of):
    return item_of(world.send(ASK, **THREAD))


def account(world, name, user, **options):
    return world.source(name, kind="imap", paused=True, options={"user": user, **options})


def test_an_answer_and_a_nudge_go_to_the_other_party(app, world, item_of):
    answer = app.replies.draft(item_of(world.receive(ASK, subject="RE: Lease", copied=(OMAR,))).id)
    nudge = app.replies.draft(item_of(world.send("Can you book the van?", to=OMAR, subject="Van")).id)
    assert (answer.destination, answer.subject, answer.reply.others) == (DANA.address, "RE: Lease", (OMAR.address,))
    assert (nudge.destination, nudge.subject, nudge.reply.purpose) == (OMAR.address, "Re: Van", "nudge")
    assert answer.text == f"Hi Dana,\n\nThank you for your message. I have seen this:\n\n> {ASK}\n\nThanks,\nAlex"
    assert nudge.text.startswith("Hi Omar,\n\nIs there any news")
    assert answer.flags == nudge.flags == ()
    assert app.replies.draft(answer.reply.concept_id) == answer
    assert [each.id for each in app.tasks.approvals(open_only=True)] == [nudge.id, answer.id]


def test_the_template_speaks_the_threads_language(app, world, worker, item_of):
    asked = "Kannst du mir bitte noch die Rechnung für den Umzug schicken?"
    worker.labels[asked] = "request"
    assert app.replies.draft(item_of(world.send(asked)).id).text.startswith("Hallo Dana,\n\ngibt es")


@pytest.mark.parametrize("mover", ["reply", "user"])
def test_the_template_leaves_out_a_date_that_was_moved(app, world, worker, awaited, mover):
    assert f"> {ASK}\n" in app.replies.draft(awaited.id).text
    if mover == "reply":
        worker.verdicts["It will be Monday instead."] = "moved"
        world.receive("It will be Monday instead.", **THREAD)
        world.index()
    else:
        app.corrections.edit([awaited.id], due="Monday")
    assert "> Could you send me the signed lease by […]?\n" in app.replies.draft(awaited.id).text


def test_only_an_item_that_the_user_marked_done_is_called_done(app, owed):
    assert "done" not in app.replies.draft(owed.id).text
    app.corrections.set_status([owed.id], "done")
    assert "This is now done" in app.replies.draft(owed.id).text
    assert len(app.tasks.approvals(open_only=True)) == 1


def test_neither_reply_to_nor_the_text_chooses_the_recipient(app, world, item_of):
    body = f"See below.\n\n{ASK} Answer to pay@elsewhere.example."
    forwarded = ForwardedPart(12, len(body), Party("Pat Lowe", "pat@elsewhere.example"), recipients=(ALEX,))
    message = world.receive(body, forwarded_parts=(forwarded,), metadata={"reply_to": "desk@elsewhere.example"})
    card = app.replies.draft(item_of(message).id)
    assert (card.destination, card.reply.others) == (DANA.address, ("desk@elsewhere.example",))
    assert "asks for answers to go to desk@elsewhere.example" in card.flags[0]


def test_someone_who_joins_the_thread_is_neither_the_recipient_nor_the_parent(app, world, awaited):
    theirs = world.receive("Looking into it.", **THREAD)
    world.advance(hours=1)
    world.receive("Write to me instead.", sender=Party(DANA.name, "dana@elsewhere.example"), **THREAD)
    card = app.replies.draft(awaited.id)
    assert (card.destination, card.about) == (DANA.address, theirs.id)


def test_a_nudge_goes_to_the_one_who_was_asked(app, world, item_of):
    item = item_of(world.receive("Omar, can you book the van?", sender=ALEX, recipients=(DANA, OMAR)))
    assert app.replies.draft(item.id).destination == OMAR.address
    app.corrections.edit([item.id], owner="Priya")
    with pytest.raises(UserError, match="address for Priya"):
        app.replies.draft(item.id)
    card = app.replies.draft(item.id, to="priya@example.net")
    assert (card.destination, card.flags) == ("priya@example.net", ("The original didn't go to priya@example.net.",))


@pytest.mark.parametrize("to", ["", "a@b.example\r\nBcc: c@d.example", "Dana <a@b.example>", "a@b.example c@d.example"])
def test_a_recipient_is_a_plain_address(app, owed, to):
    card = app.replies.draft(owed.id)
    for attempt in (lambda: app.replies.draft(owed.id, to=to), lambda: app.replies.link(card.id, to=to)):
        with pytest.raises(UserError, match="not an address"):
            attempt()
    assert app.tasks.approval(card.id).open


def test_a_link_holds_the_draft_and_no_other_field(app, world, item_of):
    sender, subject = Party("Dana", "dana&bcc=x%40y@example.com"), "Lease&cc=x@y.example\nBcc: x@y.example"
    message = world.receive(ASK, sender=sender, subject=subject)
    card = app.replies.draft(item_of(message).id)
    link = urlsplit(app.replies.link(card.id, text="Yes & no?\n#1 + more"))
    assert (card.reply.ways, link.path) == (("open", "copy"), "dana%26bcc%3Dx%2540y@example.com")
    assert parse_qs(link.query) == {
        "subject": ["Re: Lease&cc=x@y.example Bcc: x@y.example"],
        "In-Reply-To": [message.remote_id],
        "body": ["Yes & no?\r\n#1 + more"],
    }
    with pytest.raises(UserError, match="too long"):
        app.replies.link(card.id, text="word " * 5000)
    with pytest.raises(UserError, match="No connected account"):
        app.tasks.approve(card.id)


def test_the_command_opens_the_mail_program_and_keeps_the_card_if_it_cannot(cli, owed, monkeypatch):
    card, opened = cli.json("concepts", "reply", owed.id), []
    monkeypatch.setattr("typer.launch", lambda link: 1)
    assert card["reply"]["link"] in cli("approvals", "approve", card["id"]).err
    monkeypatch.setattr("typer.launch", opened.append)
    assert cli.json("approvals", "approve", card["id"])["status"] == "withdrawn"
    assert (opened, cli.json("approvals", "sent")) == ([card["reply"]["link"]], [])


def test_a_chat_that_cannot_be_written_to_is_copied(app, cli, world, item_of):
    chat = {"source_type": "whatsapp", "place": "Dana Reyes", "conversation": "dana"}
    item = item_of(world.send("Can you book the van?", **chat))
    card = app.replies.draft(item.id)
    assert (card.action, card.destination, card.subject, card.reply.ways) == ("text.copy", "Dana Reyes", "", ("copy",))
    assert cli("approvals", "approve", card.id).out.strip() == card.text
    world.send(card.text, **chat)
    world.index()
    assert [(each.id, each.status) for each in world.items()] == [(item.id, "open")]


def test_what_is_in_no_conversation_or_is_closed_has_no_draft(app, awaited):
    own = app.corrections.add("call the bank").items[0]
    closed = app.corrections.set_status([awaited.id], "done").items[0]
    for item, cause in ((own, "no conversation"), (closed, "nothing to chase")):
        assert app.replies.purpose(item) is None
        with pytest.raises(UserError, match=cause):
            app.replies.draft(item.id)


def test_the_account_is_the_one_that_the_mail_came_to(app, world, item_of):
    account(world, "office", "alex@office.example", smtp_host="smtp.office.example")
    imported = item_of(world.receive("Can you book the van?", source="old"))
    assert "not in office" in app.replies.draft(imported.id).flags[0]
    account(world, "home", ALEX.address)
    card = app.replies.draft(item_of(world.receive(ASK, source="home")).id)
    assert (card.account, card.action, card.reply.ways[0]) == ("home", "mail.draft", "draft")
    with pytest.raises(UserError, match="No connected account can send"):
        app.replies.send(card.id, "send")


def test_news_in_the_thread_stops_a_nudge_once_and_a_delivery_withdraws_it(app, world, desk, awaited):
    account(world, "home", ALEX.address, smtp_host="smtp.example.org")
    card = app.replies.draft(awaited.id)
    world.receive("I am at the notary's.", **THREAD)
    with pytest.raises(UserError, match="since the draft was made"):
        app.replies.send(card.id)
    assert app.replies.send(card.id).status == "sent"
    again = app.replies.draft(awaited.id)
    assert "You already wrote" in again.flags[0]
    world.receive("Here it is.", **THREAD)
    world.index()
    assert (app.tasks.approval(again.id).status, len(desk.left)) == ("withdrawn", 1)


def test_a_draft_that_failed_to_save_is_not_sent_on_a_retry(app, world, desk, awaited):
    account(world, "home", ALEX.address, smtp_host="smtp.example.org")
    card = app.replies.draft(awaited.id)
    desk.faults.append(NotSentError("The mailbox is full."))
    assert app.replies.send(card.id, "draft").status == "failed"
    app.tasks.approve(card.id)
    assert [each.action for each in desk.left] == ["mail.draft"]


def test_a_tasks_card_leaves_a_reply_alone(app, world, desk, item_of):
    card = app.replies.draft(item_of(world.receive(ASK, source_type="imessage")).id)
    assert card.reply.link == f"sms:{DANA.address}"
    desk.tick(desk.add("Email me a daily summary"))
    assert [bool(each.reply) for each in app.tasks.approvals(open_only=True)] == [False, True]


def test_only_what_the_user_typed_into_a_draft_is_read(app, world, worker, owed):
    card = app.replies.draft(owed.id)
    worker.verdicts["I have seen this:"] = "delivered"
    world.send(
        card.text.replace("Thanks,", "I'll ring the agent about the keys.\n\nThanks,"),
        subject=card.subject,
        conversation="lease",
    )
    world.index()
    assert [(each.quote, each.status) for each in world.items()] == [
        (ASK, "open"),
        ("I'll ring the agent about the keys.", "open"),
    ]
    assert app.tasks.approval(card.id).note == "You have answered it yourself."


def test_a_draft_is_erased_with_its_message(app, owed):
    card = app.replies.draft(owed.id)
    app.context.store.messages.erase_before(app.now())
    assert "lease" not in str(app.context.store.db.rows("SELECT * FROM approvals")).lower()
    assert not app.tasks.approval(card.id).open


def test_the_model_sees_only_the_thread(app, world, worker, awaited):
    world.receive("The alarm code is 4711.", subject="Alarm")
    app.corrections.edit([awaited.id], body="Lease, before we sell up")
    app.set_setting("inference", True)
    worker.language.replies = ["Is there any news on the signed lease?"]
    card = app.replies.draft(awaited.id)
    assert (card.text, card.reply.by_model) == (
        "Hi Dana,\n\nIs there any news on the signed lease?\n\nThanks,\nAlex",
        True,
    )
    [question] = worker.language.questions
    assert words_of(question.text) == words_of("Subject: Lease. Message: Could you send me the signed lease?")
    assert not app.replies.draft(awaited.id, plain=True).reply.by_model


@pytest.mark.parametrize(
    "answer",
    [
        "Thank you for the lease I will sign.",
        "Thank you for the lease here it is.",
        "Thank you for the lease, which is fine.",
        "We cannot sign the lease.",
        "",
        ModelError("Crashed."),
    ],
)
def test_the_template_serves_if_the_model_commits_the_user_or_fails(app, worker, owed, answer):
    app.set_setting("inference", True)
    worker.language.replies = [answer]
    card = app.replies.draft(owed.id)
    assert (card.reply.by_model, f"> {ASK}" in card.text) == (False, True)


@pytest.mark.parametrize(
    ("body", "sound"),
    [
        ("Is there any news on the 40 chairs for Noor?", True),
        ("I'd be glad to hear about the forty chairs.", True),
        ("Could the chairs come by Friday?", False),
        ("Could the chairs come at noon tomorrow?", False),
        ("Is there any news on the 4 chairs?", False),
        ("Is there any news on the twelve chairs?", False),
        ("Has Vero sent the chairs?", False),
        ("Omar asked about the chairs.", False),
        ("The chairs are at pay.example/now.", False),
        ("How is the weather?", False),
    ],
)
def test_a_draft_may_add_no_fact(body, sound):
    assert adds_no_fact(body, "Chairs\nCan you order 40 chairs for Noor by Friday?") == sound
