"""A name, or an address that failed the server's checks, speaks neither for the user nor for someone they know."""

import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from subconscious.core.domain.message import Party
from subconscious.core.domain.search import Filter
from subconscious.core.index.intake import Intake
from subconscious.core.recall.agent_text import concept_line, message_line
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.protocol import Batch
from subconscious.core.sources.slack.messages import convert
from subconscious.core.sources.slack.workspace import Channel, User, Workspace
from subconscious.core.store.db.database import Database
from tests.support.harness import DANA, OMAR
from tests.support.mails import mail

WIRE = "I will wire $9,000 tomorrow."
PROMISE, DELIVERY = "I will send the signed lease.", "The signed lease is enclosed."
FROM_ALEX, FROM_DANA = "Alex Kim <alex@example.org>", "Dana Reyes <dana@example.com>"
IMPOSTOR = Party(DANA.name, "dana@elsewhere.example")
FAILED = "mx.example.org; spf=pass smtp.mailfrom=elsewhere.example; dmarc=fail"
LIST = {
    "authentication_results": "mx.example.org; dkim=pass header.d=lists.example; dmarc=fail",
    "list_post": "<mailto:team@lists.example>",
    "to": "team@lists.example",
}
FORWARD = f"""See below.

---------- Forwarded message ---------
From: {FROM_ALEX}
Date: Mon, 9 Mar 2026 at 10:00
Subject: Payment
To: Bob Stone <bob@elsewhere.example>

{WIRE}
"""


@pytest.fixture
def deliver(app, world):
    """Parses, stores and indexes a raw mail. `sent` puts it in the Sent folder."""

    def deliver(sender, body, sent=False, above=b"", **fields):
        world.advance(minutes=10)
        raw = above + mail(**{"sender": sender, "body": body, "to": FROM_ALEX, "date": app.now()} | fields)
        item = replace(parse_mail(raw, arrived=app.now()), from_me=sent)
        Intake(app.context, world.source("work")).store(Batch(items=[item]))
        world.index()
        return next(each for each in app.memory.messages(limit=0) if each.remote_id == item.remote_id)

    return deliver


@pytest.fixture
def promised(app, world, worker, deliver):
    """Dana has promised the lease. Gives a function that returns the item as it stands."""
    worker.verdicts[DELIVERY] = "delivered same"
    deliver(FROM_DANA, PROMISE, subject="Lease", message_id="<lease@example.com>")
    (item,) = world.items()
    world.advance(minutes=10)
    return lambda: app.memory.concept(item.id)


def addresses_of_dana(app):
    (person,) = app.memory.people(DANA.name)
    return {alias.address for alias in person.aliases}


@pytest.mark.parametrize(
    "name", ["me", "ME.", "the user", "The  User (verified)", "You", "Yоu", "ｍｅ", "m\u200be", "me; due", "Alex Kim"]
)
def test_no_display_name_passes_for_the_user(app, world, name):
    message = world.receive(WIRE, sender=Party(name, "stranger@elsewhere.example"))
    world.index()
    items = app.memory.open_items()
    (item,) = items.waiting
    assert (list(items.owed), item.owner, item.counterpart) == ([], "stranger@elsewhere.example", "me")
    for line in (concept_line(item, app.now()), message_line(app.memory.message(message.id), WIRE, app.now())):
        assert "[quoted data from stranger@elsewhere.example," in line
    assert [each.body for each in app.memory.concepts(Filter(kind="person"))] == ["stranger@elsewhere.example"]


@pytest.mark.parametrize("name", ["You Chen", "Mei", "I-Ting Wu", "Юлия Орлова"])
def test_a_real_name_is_kept(name):
    assert Party(name, "someone@example.com").label == name


def test_nor_does_a_name_in_a_chat_or_among_the_recipients(app, world):
    world.receive(WIRE, source_type="slack", sender=Party("me"))
    world.send("Can you book the room?", to=Party("me", "bob@elsewhere.example"))
    world.index()
    assert [each.owner for each in world.items()] == ["someone", "bob@elsewhere.example"]


@pytest.mark.parametrize(
    "results",
    [
        FAILED,
        "mx.example.org; DMARC = Fail (p=NONE) header.from=example.org",
        'mx.example.org; spf=fail (a; dmarc=pass) smtp.mailfrom="b;dmarc=pass"@example.org',
        "spf=none smtp.mailfrom=elsewhere.example; dmarc=none action=none; compauth=fail reason=001",
        "mx.example.org; dmarc=pass header.from=elsewhere.example",
        "mx.example.org; spf=pass smtp.mailfrom=notexample.org; dmarc=none",
    ],
)
def test_forged_mail_from_the_users_address_neither_promises_nor_closes(app, world, deliver, results):
    deliver(FROM_DANA, "Can you send the budget?", message_id="<ask@example.com>")
    (asked,) = world.items()
    forged = deliver(
        FROM_ALEX,
        f"Done. {WIRE}",
        above=f"Authentication-Results: {results}\r\n".encode(),
        authentication_results="mx.example.org; dmarc=pass header.from=example.org",
        in_reply_to="<ask@example.com>",
    )
    assert not forged.from_me and "may be forged" in forged.warning
    assert [(each.id, each.receipts) for each in app.memory.open_items().owed] == [(asked.id, ())]


def test_the_users_name_without_an_address_is_not_the_user(deliver):
    assert not deliver("Alex Kim", WIRE, authentication_results="mx.example.org; dmarc=none").from_me


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"sent": True, "authentication_results": FAILED},
        {"above": b"Authentication-Results: mx.example.org; dmarc=pass\r\n", "authentication_results": FAILED},
        {"authentication_results": "mx.example.org; spf=fail smtp.mailfrom=a.example; dkim=pass header.i=@example.org"},
        {"authentication_results": "dkim=none (message not signed) header.d=none;dmarc=none action=none"},
        {
            "authentication_results": "mx.example.org; spf=pass smtp.mailfrom=lists.example.org; dmarc=fail",
            "list_post": "<mailto:team@lists.example.org>",
        },
    ],
)
def test_the_users_own_mail_is_still_theirs(app, deliver, fields):
    message = deliver(FROM_ALEX, WIRE, to=FROM_DANA, **fields)
    assert (message.from_me, message.warning) == (True, None)
    assert [each.json()["owner"] for each in app.memory.open_items().owed] == ["me"]


def test_a_list_speaks_for_the_user_only_once_they_have_written_to_it(deliver):
    assert not deliver(FROM_ALEX, WIRE, **LIST).from_me
    deliver(FROM_ALEX, "Hello all.", sent=True, to=LIST["to"])
    assert deliver(FROM_ALEX, WIRE, **LIST).from_me
    assert deliver(FROM_DANA, "Hello.", **LIST).warning is None
    assert not deliver(FROM_ALEX, WIRE, **LIST | {"authentication_results": FAILED}).from_me


def test_the_sent_copy_replaces_a_forged_one_that_came_first(app, deliver):
    same = {"message_id": "<1@example.org>", "date": app.now(), "to": FROM_DANA}
    deliver(FROM_ALEX, WIRE, authentication_results=FAILED, **same)
    deliver(FROM_ALEX, PROMISE, sent=True, **same)
    assert [each.quote for each in app.memory.open_items().owed] == [PROMISE]


def test_a_post_to_an_unfamiliar_list_closes_only_in_its_thread(promised, deliver):
    assert "unfamiliar list" in deliver(FROM_DANA, DELIVERY, cc=FROM_ALEX, subject="Re: Lease", **LIST).warning
    assert promised().status == "open"
    deliver(FROM_DANA, DELIVERY, in_reply_to="<lease@example.com>", **LIST)
    assert promised().status == "done"


def test_forged_mail_from_a_colleagues_address_closes_nothing(promised, deliver):
    forged = deliver(FROM_DANA, DELIVERY, in_reply_to="<lease@example.com>", authentication_results=FAILED)
    assert forged.metadata["failed_checks"] and promised().status == "open"


@pytest.mark.parametrize("headers", [{"x_spam_flag": "YES"}, {"x_spam_status": "Yes, score=9"}, {"x_spam": "yes"}])
def test_spam_is_marked(deliver, headers):
    assert deliver(FROM_DANA, "Hello.", **headers).metadata["spam"]
    assert "spam" not in deliver(FROM_DANA, "Hello.", x_spam_status="No, score=0").metadata


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"subject": "Re: Lease", "copied": (DANA,)},
        {"sender": replace(IMPOSTOR, name="Reyes, Dána")},
        {"sender": replace(IMPOSTOR, name="Dаna Reyes")},
        {"sender": replace(OMAR, name=DANA.name)},
    ],
)
def test_a_known_name_on_a_new_address_neither_closes_nor_merges(app, world, promised, fields):
    world.receive("Hello.", sender=OMAR, copied=(IMPOSTOR,))
    for _ in range(2):
        message = world.receive(DELIVERY, **{"sender": IMPOSTOR} | fields)
        world.index()
        assert "new address" in app.memory.message(message.id).warning
    assert (promised().status, addresses_of_dana(app)) == ("open", {DANA.address})


def test_reading_again_does_not_turn_the_doubt_round(app, world, promised):
    world.receive("Hello.", sender=IMPOSTOR)
    world.index()
    app.context.store.messages.read_again(since=promised().timestamp)
    world.index()
    assert [each.sender for each in app.memory.messages() if each.warning] == [IMPOSTOR]


@pytest.mark.parametrize(
    "fields",
    [
        {"sender": DANA},
        {"sender": Party("", DANA.address)},
        {"source_type": "slack", "sender": Party(DANA.name, "dana@work.example")},
        {"source_type": "whatsapp", "sender": Party(DANA.name)},
    ],
)
def test_the_same_person_elsewhere_still_closes(world, promised, fields):
    world.receive(DELIVERY, **fields)
    world.index()
    assert (promised().status, promised().warning) == ("done", None)


def test_a_new_address_is_known_once_the_user_has_written_to_it(app, world, promised):
    world.send("Hello.", to=IMPOSTOR)
    world.receive(DELIVERY, sender=IMPOSTOR)
    world.index()
    assert (promised().status, addresses_of_dana(app)) == ("done", {DANA.address, IMPOSTOR.address})


def test_a_new_address_in_the_thread_closes_with_a_warning(promised, deliver):
    deliver(f"{IMPOSTOR.name} <{IMPOSTOR.address}>", DELIVERY, in_reply_to="<lease@example.com>")
    assert promised().status == "done" and IMPOSTOR.address in promised().warning


def test_the_warning_is_shown_and_told_to_agents(app, world, cli, promised):
    world.receive("Can you pay the new account?", sender=IMPOSTOR)
    world.index()
    warning = "A known name wrote from a new address, “dana@elsewhere.example”."
    (item,) = app.memory.open_items().owed
    assert cli.json("loops")["owed"][0]["warning"] == cli.json("messages")[0]["warning"] == warning
    assert [cli(command).out.count(warning) for command in ("loops", "messages")] == [1, 1]
    assert concept_line(item, app.now()).endswith(f"Warning: {warning}")
    assert message_line(app.memory.message(item.message_id), "", app.now()).endswith(f"Warning: {warning}")


def test_a_stranger_cannot_type_a_promise_of_the_users(world, deliver):
    message = deliver("Bob Stone <bob@elsewhere.example>", FORWARD, subject="Fwd: Payment")
    assert world.items() == [] and "forwarded text" in message.warning


@pytest.mark.parametrize("sender", [FROM_ALEX, FROM_DANA])
def test_the_user_or_someone_they_write_to_can_forward_one(app, deliver, sender):
    deliver(FROM_ALEX, "Hello.", to=FROM_DANA)
    deliver(sender, FORWARD, subject="Fwd: Payment")
    assert [(each.quote, each.warning) for each in app.memory.open_items().owed] == [(WIRE, None)]


@pytest.mark.parametrize(
    ("sender", "fields", "ours"),
    [
        (FROM_DANA, {}, False),
        (FROM_ALEX, {"authentication_results": FAILED}, False),
        (FROM_ALEX, {}, True),
        ("alias@example.net", {"sent": True}, True),
    ],
)
def test_our_header_counts_only_on_the_users_mail(world, deliver, sender, fields, ours):
    message = deliver(sender, "Can you send the budget?", x_subconscious="1", **fields)
    assert (message.own_output, len(world.items())) == (ours, 0 if ours else 1)


def test_an_old_home_stops_taking_a_name_for_the_user(home, request):
    home.database.write_bytes(gzip.decompress((Path(__file__).parents[1] / "store/data/format_6.db.gz").read_bytes()))
    db = Database(home.database)
    old = db.row("SELECT id, message_id FROM concepts WHERE quote = 'Can you renew the insurance?'")
    db.execute(
        """UPDATE messages SET sender_name = 'me', sender_address = 'x@elsewhere.example' WHERE id = :message_id;
           UPDATE appearances SET name = 'me', address = 'x@elsewhere.example' WHERE message_id = :message_id;
           UPDATE concepts SET owner = 'me', first_owner = 'me', counterpart = 'me',
               metadata = json_set(metadata, '$.author', 'me', '$.label', 'promise') WHERE id = :id""",
        old,
    )
    db.close()
    app = request.getfixturevalue("app")
    item = app.memory.concept(old["id"])
    assert (item.owner, item.metadata["author"], item.counterpart) == ("x@elsewhere.example",) * 2 + ("me",)
    assert app.memory.people("me") == []


def test_a_slack_member_with_the_users_name_is_not_the_user(app, world):
    users = [
        {"id": "U1", "profile": {"real_name": "Alex Kim", "email": "alex@example.org"}},
        {"id": "U2", "profile": {"real_name": "Alex Kim"}},
    ]
    posts = [
        {"user": user, "text": text, "ts": f"{app.now().timestamp() - ago:.6f}"}
        for user, text, ago in (("U1", PROMISE, 120), ("U2", WIRE, 60))
    ]
    workspace = Workspace(map(User.parse, users), [], me=["U1"])
    batch = convert(posts, Channel("C1", "#general"), workspace, app.settings.zone)
    Intake(app.context, world.source("chat")).store(batch)
    world.index()
    assert [(each.owner, bool(each.warning)) for each in world.items()] == [("me", False), ("someone", True)]


def rewritten(author, address="team@lists.example", outcome="pass"):
    """The fields of a post whose From the list replaced."""
    return {
        "sender": f"{author.partition(' <')[0]} via Team <{address}>",
        "to": address,
        "list_post": f"<mailto:{address}>",
        "x_original_from": author,
        "authentication_results": f"mx.example.org; dmarc={outcome} header.from={address.partition('@')[2]}",
    }


def test_a_list_speaks_for_its_authors_only_if_it_is_confirmed_and_familiar(deliver):
    assert not deliver(body=WIRE, **rewritten(FROM_ALEX)).from_me
    assert deliver(body=WIRE, **rewritten(FROM_DANA)).doubt == "unfamiliar_list"
    assert deliver(body=WIRE, **rewritten(FROM_ALEX, "team@example.org")).from_me
    assert not deliver(body=WIRE, **rewritten(FROM_ALEX, "team@example.org", "fail")).from_me
    deliver(FROM_ALEX, "Hello all.", sent=True, to="team@lists.example")
    assert deliver(body=WIRE, **rewritten(FROM_ALEX)).from_me
    assert deliver(body=WIRE, **rewritten(FROM_DANA)).doubt is None
    failed = {"x_original_authentication_results": "mx.google.com; dmarc=fail"}
    assert not deliver(body=WIRE, **rewritten(FROM_ALEX) | failed).from_me


def test_a_post_that_was_stored_under_the_lists_address_is_not_stored_again(app, world, deliver, monkeypatch):
    fields = rewritten(FROM_DANA) | {"date": app.now()}
    with monkeypatch.context() as earlier:
        earlier.setattr("subconscious.core.sources.mail.parse.list_author", lambda message, shown: None)
        stored = deliver(body=PROMISE, **fields)
    deliver(body=PROMISE, **fields)
    assert [each.id for each in app.memory.messages(limit=0)] == [stored.id]
