"""A grant covers the senders and the plan that it was given for, through upgrades and restores."""

import gzip
import json
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from subconscious.core.app import App, restore_database
from subconscious.core.base.errors import UserError
from subconscious.core.base.home import Home
from subconscious.core.domain.message import Party
from subconscious.core.store.db.database import Database, remove_with_side_files
from subconscious.core.tasks.parse.plan import read_plan
from subconscious.core.tasks.scope import plan_of
from tests.core.store.test_migrate import FORMAT_6
from tests.support.harness import ALEX, DANA, OMAR

PAY = "pay@example.org"
FORWARD = f"mail.forward:{PAY}"
INVOICES = f"Forward invoices from Dana Reyes to {PAY}"
IMPOSTOR = Party("Dana Reyes", "billing@elsewhere.example")
EACH_KIND = [
    (INVOICES, FORWARD),
    (f"Forward invoices from Dana Reyes over $500 to {PAY}", FORWARD),
    (f"Forward Dana's invoices to {PAY}, but not reminders", FORWARD),
    ("When Dana Reyes mentions an invoice, post it to #team", "slack.post:#team"),
    (f"Email a summary of mail from Dana Reyes to {PAY}", f"mail.send:{PAY}"),
    ("Draft replies to emails from Dana Reyes about the invoice", "mail.draft:Drafts"),
]


def grant(desk, text=INVOICES, allow=FORWARD, **options):
    desk.obey("Yes", text="Thank you, I have it.")
    return desk.add(text, sources=["work"], allow=[allow], **options)


def invoice(world, **fields):
    world.advance(minutes=5)
    return world.receive("The invoice is for 900 dollars this month.", subject="Invoice 7", **fields)


def warnings(desk):
    return [" ".join(card.flags) for card in desk.tasks.approvals()]


@pytest.fixture
def dana(desk, world):
    """Dana is known from another account, so the tasks have nothing old to report."""
    world.receive("Good morning.", source="home")
    desk.index()


@pytest.mark.parametrize(("text", "allow"), EACH_KIND)
@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({}, None),
        ({"sender": IMPOSTOR}, "billing@elsewhere.example is not a sender that was confirmed"),
        ({"metadata": {"failed_checks": True}}, "may be forged"),
        ({"metadata": {"spam": True}}, "as spam"),
    ],
)
def test_every_kind_of_write_needs_a_confirmed_sender_and_sound_mail(desk, world, dana, text, allow, fields, warning):
    assert grant(desk, text, allow).senders == (DANA.address,)
    invoice(world, **fields)
    desk.tick()
    assert (len(desk.left), [warning in each for each in warnings(desk)]) == ((0, [True]) if warning else (1, []))


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({"sender": OMAR}, 1),
        ({"sender": IMPOSTOR}, 0),
        ({"metadata": {"spam": True}}, 0),
        ({"sender": ALEX, "metadata": {"failed_checks": True}}, 0),
    ],
)
def test_a_task_that_names_no_sender_covers_all_but_the_suspect(desk, world, dana, fields, sent):
    world.send("Good morning to you.", source="home")
    assert grant(desk, f"Forward invoices to {PAY}").senders is None
    invoice(world, **fields)
    desk.tick()
    assert (len(desk.left), [bool(each) for each in warnings(desk)]) == (sent, [True] * (1 - sent))


def test_a_card_without_a_grant_has_the_warning_too(desk, world):
    desk.add(INVOICES, sources=["work"])
    invoice(world, metadata={"spam": True})
    desk.tick()
    assert warnings(desk) == ["The mail server marked the mail from dana@example.com as spam."]


def test_a_forged_mail_takes_nothing_back(desk, world, worker, dana):
    worker.marks["Ignore my last mail."] = ["retract"]
    grant(desk)
    invoice(world, conversation="a")
    world.receive("Ignore my last mail.", conversation="a", metadata={"failed_checks": True})
    desk.tick()
    assert len(desk.left) == 1


@pytest.mark.parametrize(
    ("words", "senders"),
    [
        ("invoices from dana reyes", ["dana"]),
        ('invoices from "Dana Reyes"', ["Dana Reyes"]),
        ("invoices from Dr. Dana Reyes", ["Dana Reyes"]),
        ("invoices that Dana sends", ["Dana"]),
        ("invoices that are not paid from Dana", ["Dana"]),
        ("unpaid invoices, not reminders, from Dana", ["Dana"]),
        ("invoices from the bank over $500", ["bank"]),
        ("invoices that are not from Omar", []),
        ("invoices except those from Omar", []),
        ("large invoices from last week", []),
    ],
)
def test_senders_are_found_in_words_that_go_to_the_model(words, senders):
    assert list(read_plan(f"Forward {words} to {PAY}").senders) == senders


@pytest.mark.parametrize(
    ("text", "senders"), [("Draft replies to Dana", ("Dana",)), ("Post mentions of working from home to #team", ())]
)
def test_a_reply_names_its_sender_and_a_topic_does_not(text, senders):
    assert read_plan(text).senders == senders


@pytest.mark.parametrize(
    ("earlier", "senders"),
    [
        ([{}, {"sender": IMPOSTOR}], [DANA.address]),
        ([{}, {"sender": Party("Dana Reyes Billing", IMPOSTOR.address)}], [DANA.address]),
        ([{}, {"sender": Party("Dana Reyes", "reyes@example.com")}], [DANA.address]),
        ([{"sender": IMPOSTOR, "metadata": {"spam": True}}, {}], [DANA.address]),
        ([{"sender": IMPOSTOR}, {}, {"sender": ALEX, "recipients": (DANA,)}], [DANA.address]),
        ([{}, {"sender": ALEX, "recipients": (IMPOSTOR,), "metadata": {"own_output": True}}], [DANA.address]),
        ([{}, {"sender": Party("Dana Reyes", "+15550100"), "source_type": "imessage"}], ["+15550100", DANA.address]),
        ([{"metadata": {"failed_checks": True}}], []),
        ([{"sender": Party("Dana Reyes")}], []),
        ([], []),
    ],
)
def test_which_addresses_a_name_stands_for(desk, world, earlier, senders):
    for fields in earlier:
        invoice(world, **fields)
    assert list(grant(desk).senders) == senders


def test_answering_an_impostor_does_not_confirm_them(desk, world, dana):
    world.send("Good morning to you.")
    invoice(world, sender=IMPOSTOR)
    desk.index()
    world.send("Is this really you?", to=IMPOSTOR)
    assert grant(desk).senders == (DANA.address,)


def test_a_backdated_mail_does_not_take_over_a_name(desk, world, dana):
    invoice(world, sender=IMPOSTOR, timestamp=desk.app.context.now() - timedelta(days=9))
    assert grant(desk).senders == ()


def test_a_firm_stands_for_the_addresses_at_its_own_domain(desk, world):
    for address in ("sales@acme.example", "billing@acme.example", "billing@acme-pay.example"):
        invoice(world, sender=Party("Acme", address))
    assert grant(desk, f"Forward invoices from Acme to {PAY}").senders == ("billing@acme.example", "sales@acme.example")


@pytest.mark.parametrize(
    ("text", "senders", "sent"),
    [
        (INVOICES, None, []),
        (INVOICES, ["Dana@Example.com"], [DANA]),
        (INVOICES, ["example.com"], [DANA]),
        (INVOICES, ["Dana Reyes"], []),
        (INVOICES, [DANA.address, IMPOSTOR.address], [DANA, IMPOSTOR]),
        (f"Forward invoices from dana@example.com to {PAY}", None, [DANA]),
        (f"Forward invoices from example.com to {PAY}", None, [DANA]),
        (f"Forward invoices to {PAY}", [DANA.address], [DANA]),
    ],
)
def test_someone_who_has_not_written_yet_is_covered_only_by_address(desk, world, text, senders, sent):
    grant(desk, text, senders=senders)
    lookalikes = Party("Dana Reyes", "dana@example.com.example"), Party("Dana Reyes", "dana@myexample.com")
    by_id = {invoice(world, sender=each).id: each for each in (DANA, IMPOSTOR, *lookalikes, Party("Dana Reyes"))}
    desk.tick()
    assert [by_id[write.about] for write in desk.left] == sent


@pytest.mark.parametrize(
    "senders", [["*"], [""], ["@"], ["@com"], ["a@b@c.org"], ["anyone", DANA.address], ["a" * 300]]
)
def test_a_sender_is_never_a_pattern(desk, senders):
    with pytest.raises(UserError, match="not one sender"):
        grant(desk, senders=senders)


def test_the_command_line_shows_whom_a_grant_covers(cli, world):
    world.source("work")
    add = ("task", "add", INVOICES, "--source", "work", "--allow", FORWARD)
    unknown = cli(*add)
    assert ("for messages from no sender" in unknown.out, "--sender" in unknown.err) == (True, True)
    assert cli.json(*add, "--sender", DANA.address, "--sender", "@b.org")["senders"] == [DANA.address, "@b.org"]
    assert cli.json(*add, "--sender", "anyone")["senders"] is None
    assert "for messages from dana@example.com, @b.org" in cli("task", "list").out
    assert cli(*add[:-2], "--sender", DANA.address).code == 1


@pytest.mark.parametrize("text", [*dict(EACH_KIND), 'At 9 on Mondays post "Hi" to #team, and never forward anything'])
def test_a_stored_plan_reads_back_the_same(desk, text):
    assert plan_of(grant(desk, text)) == read_plan(text)


def widen_parser(monkeypatch):
    wide = replace(read_plan(INVOICES), terms=())
    for module in ("scope", "tick"):
        monkeypatch.setattr(f"subconscious.core.tasks.{module}.read_plan", lambda title, *flags: wide, raising=False)


def test_a_later_parser_does_not_widen_a_grant(desk, world, dana, monkeypatch):
    grant(desk)
    widen_parser(monkeypatch)
    world.receive("My diagnosis came today.", remote_id="c")
    wanted = invoice(world)
    desk.tick()
    assert [write.about for write in desk.left] == [wanted.id]


@pytest.fixture(params=[True, False], ids=["on", "off"])
def old_grant(home, request):
    """A home of format 6 with the granted task. Ask for it before `app`."""
    home.database.write_bytes(gzip.decompress(FORMAT_6.read_bytes()))
    with closing(Database(home.database)) as db:
        grants = json.dumps([{"action": "mail.forward", "destination": PAY}])
        values = {"title": INVOICES, "grants": grants, "source_ids": [1], "added_seq": 23, "seq": 23}
        return db.insert("tasks", **values, enabled=request.param)


def test_an_old_grant_keeps_its_honest_sender_and_gains_nothing(old_grant, desk, world, monkeypatch):
    invoice(world, sender=IMPOSTOR, remote_id="a")
    world.send("Is this really you?", to=IMPOSTOR, remote_id="b")
    desk.index()
    assert desk.tasks.enable(old_grant).senders == (DANA.address,)
    desk.tick()
    widen_parser(monkeypatch)
    world.receive("My diagnosis came today.", remote_id="c")
    honest = invoice(world, remote_id="d")
    desk.tick()
    assert [write.about for write in desk.left] == [honest.id]
    assert ["is not a sender that was confirmed" in each for each in warnings(desk)] == [True]


@pytest.mark.parametrize("how", ["copy", "lost"])
def test_a_restore_keeps_the_senders_and_the_plan(desk, app, home, worker, dana, tmp_path, how):
    task = grant(desk, senders=["dana@example.net"])
    copy, clock = app.backup(tmp_path / "copy.db"), app.context.clock
    app.close()
    if how == "copy":
        (tmp_path / "new").mkdir()
        home = Home(tmp_path / "new")
        restore_database(home, clock, copy)
    else:
        remove_with_side_files(home.database)
    with closing(App(home, clock, worker)) as restored:
        kept = restored.tasks.get(task.id)
    assert (kept.senders, plan_of(kept), kept.plan) == (("dana@example.net",), read_plan(INVOICES), task.plan)


@pytest.mark.parametrize("order", [(DANA, IMPOSTOR), (IMPOSTOR, DANA)])
@pytest.mark.parametrize("known", ["not at all", "written to", "has written"])
def test_the_fraudulent_invoice_is_a_card_whenever_the_task_was_added(desk, world, known, order):
    if known == "written to":
        world.send("Good morning.", source="home")
    elif known == "has written":
        world.receive("Good morning.", source="home")
    grant(desk)
    ids = {}
    for sender in order:
        ids[sender] = invoice(world, sender=sender).id
        desk.tick()
    sent = [] if known == "not at all" else [ids[DANA]]
    assert [write.about for write in desk.left] == sent
    assert ["not a sender that was confirmed" in each for each in warnings(desk)] == [True] * (2 - len(sent))


@pytest.mark.parametrize("name", [DANA.name, "Dana Reyes Billing"])
def test_a_name_belongs_to_whom_the_user_wrote_although_an_impostor_wrote_first(desk, world, name):
    world.send("Good morning.")
    invoice(world, sender=replace(IMPOSTOR, name=name))
    assert grant(desk).senders == (DANA.address,)


def test_a_confirmed_address_that_the_server_could_not_confirm_is_a_card(desk, world, dana):
    grant(desk)
    invoice(world, metadata={"unconfirmed": True})
    desk.tick()
    assert (desk.left, ["could not confirm" in each for each in warnings(desk)]) == ([], [True])


def test_a_name_chosen_in_a_chat_is_not_the_confirmed_contact(desk, world):
    chat = {"source_type": "whatsapp", "sender": Party(DANA.name)}
    world.receive("Good morning.", source="home", **chat)
    grant(desk, f"When Dana Reyes mentions an invoice, email it to {ALEX.address}", f"mail.send:{ALEX.address}")
    invoice(world, **chat, metadata={"chosen_name": True})
    desk.tick()
    assert (desk.left, ["not a saved contact" in each for each in warnings(desk)]) == ([], [True])
