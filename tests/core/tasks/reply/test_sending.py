"""A nudge from the command line to real servers, and back into its thread."""

from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest

from subconscious.core.base.errors import UserError
from subconscious.core.domain.search import Filter
from subconscious.core.sources.slack.manifest import APP_NAME
from tests.support.mails import mail
from tests.support.servers.dovecot import dovecot
from tests.support.servers.slack_server import SlackServer
from tests.support.servers.smtp import smtp_server

ME = "alex@example.org"
ALEX, DANA = f"Alex Kim <{ME}>", "Dana Reyes <dana@example.com>"


@pytest.fixture
def mailbox(app, world):
    """Alex has asked Dana for the lease, in answer to a mail of hers."""
    app.set_setting("inference", False)
    with dovecot([ME]) as imap, smtp_server({ME: imap.password(ME)}, authority=imap.authority) as smtp:
        app.sources.add("imap", "work", imap.options(ME) | smtp.options(), secret=imap.password(ME))
        imap.deliver(ME, mail(DANA, ALEX, "Büro", "The office is ours.", app.now(), "<1@x.org>"), arrived=app.now())
        world.advance(hours=1)
        asked = "Could you send me the signed lease?"
        raw = mail(ALEX, DANA, "Re: Büro", asked, app.now(), "<2@x.org>", references="<1@x.org>")
        imap.deliver(ME, raw, folder="Sent", arrived=app.now())
        world.index()
        world.advance(days=3)
        yield imap, smtp


@pytest.mark.dovecot
def test_a_nudge_is_sent_once_and_is_seen_in_its_thread(app, cli, world, mailbox):
    imap, smtp = mailbox
    [item] = app.memory.open_items().waiting
    card = cli.json("concepts", "reply", item.id)
    assert (card["action"], card["account"], card["status"], smtp.arrived) == ("mail.send", "work", "pending", [])
    assert cli.json("approvals", "approve", card["id"])["status"] == "sent"
    assert cli("approvals", "approve", card["id"]).code == 1
    [arrival] = smtp.arrived
    sent = arrival.message
    assert (arrival.recipients, sent["From"], sent["Subject"]) == (["dana@example.com"], ME, "Re: Büro")
    assert (sent["In-Reply-To"], sent["References"].split()) == ("<2@x.org>", ["<1@x.org>", "<2@x.org>"])
    assert sent.get_content().splitlines() == card["payload"]["text"].splitlines()

    world.index()
    nudge, *earlier = app.memory.messages(Filter(conversation="<1@x.org>"))
    assert (nudge.remote_id, nudge.from_me, nudge.own_output, len(earlier)) == (sent["Message-ID"], True, False, 2)
    assert [(each.id, each.status) for each in world.items()] == [(item.id, "open")]

    world.advance(hours=1)
    references = f"{sent['References']} {sent['Message-ID']}"
    imap.deliver(ME, mail(DANA, ALEX, "Re: Büro", "Here it is.", app.now(), references=references), arrived=app.now())
    world.index()
    assert [each.status for each in world.items()] == ["done"]


@pytest.mark.dovecot
def test_a_refused_nudge_can_be_edited_and_saved_as_a_draft(app, cli, mailbox):
    imap, smtp = mailbox
    card = app.replies.draft(app.memory.open_items().waiting[0].id)
    smtp.data_refusal = "451 Later"
    assert app.replies.send(card.id).status == "failed"
    to = "dana@example.com,omar@example.net"
    saved = cli.json("approvals", "approve", card.id, "--as", "draft", "--to", to, "--text", "Any luck?")
    [draft] = [message_from_bytes(raw, policy=policy.default) for raw in imap.mails(ME, "Drafts")]
    assert (
        (saved["action"], saved["destination"]) == ("mail.draft", draft["To"]) == ("mail.draft", to.replace(",", ", "))
    )
    assert (draft["In-Reply-To"], draft.get_content().strip(), smtp.arrived) == ("<2@x.org>", "Any luck?", [])


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_slack_answer_goes_into_the_thread_as_the_users_own(app, world, in_thread):
    app.set_setting("inference", False)
    # The server dates a post by the real clock.
    app.context.clock.frozen = datetime.now(UTC) - timedelta(minutes=5)
    with SlackServer("Alex Kim", ME) as slack:
        ana = slack.add_user("Ana Ruiz")
        root = slack.say("#team", ana, "The move is on.", at=app.now()) if in_thread else None
        world.advance(minutes=1)
        asked = slack.say("#team", ana, f"<@{slack.me}> can you book the van?", at=app.now(), thread=root)
        app.sources.add("slack", "chat", {"base_url": slack.url}, secret=slack.token)
        world.index()
        [item] = world.items()
        card = app.replies.draft(item.id)
        assert (card.action, card.destination) == ("slack.post", "#team")
        with pytest.raises(UserError, match="another recipient"):
            app.replies.send(card.id, to="#other")
        assert app.replies.send(card.id).status == "sent"
        assert [post["thread_ts"] for post in slack.posted] == [root or asked]
        posted = max(slack.messages[slack.channel_id("#team")].values(), key=lambda each: float(each["ts"]))
        posted["bot_profile"] = {"name": APP_NAME}
        world.advance(hours=1)
        world.index()
        answer = app.memory.messages()[0]
        assert (answer.body, answer.from_me, answer.own_output) == (card.text, True, False)
        assert [(each.id, each.status) for each in world.items()] == [(item.id, "open")]
