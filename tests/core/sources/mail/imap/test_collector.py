import json
import logging
from datetime import UTC, datetime, timedelta, timezone

import pytest

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail.imap import collector
from subconscious.core.sources.mail.imap.collector import ImapCollector
from tests.support.documents import pdf_of
from tests.support.mails import mail
from tests.support.servers.dovecot import PASSWORD, dovecot

pytestmark = pytest.mark.dovecot


def day(number):
    return datetime(2020, 3, number, 12, tzinfo=UTC)


class Account:
    """A mailbox, and a cursor kept as the store keeps it."""

    def __init__(self, server, config):
        self.server, self.source_config, self.user, self.cursor = server, config, server.add_user(), {}

    def put(self, subject, on=19, folder="INBOX", flags=(), **headers):
        arrived = day(on) if isinstance(on, int) else on
        raw = mail(subject=subject, **{"date": arrived} | headers)
        self.server.deliver(self.user, raw, folder=folder, arrived=arrived, flags=flags)

    def batches(self, **changes):
        return ImapCollector(
            self.source_config(self.server.options(self.user), cursor=self.cursor, **changes)
        ).collect()

    def sync(self, stop_after=None, **changes):
        self.items, self.problems = [], []
        for number, batch in enumerate(self.batches(**changes), 1):
            self.items += batch.items
            self.problems += batch.problems
            self.cursor, self.me = json.loads(json.dumps(batch.cursor)), batch.me
            if number == stop_after:
                break
        return [item.subject for item in self.items]


@pytest.fixture
def account(server, config):
    return Account(server, config)


def test_reads_the_users_folders_newest_first_and_changes_nothing(account, server, caplog):
    caplog.set_level(logging.DEBUG)
    account.put("inbox", 18, flags=[r"\Flagged"])
    account.put("older inbox", 10)
    account.put("sent", 19, "Sent")
    account.put("archived", 12, "Archive/2020")
    account.put("filed", 11, "Clients/Spam Fritters Ltd")
    for folder in ("Trash", "Trash/Old project", "Junk", "Drafts", "Papierkorb", "Notes"):
        account.put("unwanted", 19, folder)
    account.put("deleted", flags=[r"\Deleted"])
    assert account.sync() == ["sent", "inbox", "archived", "filed", "older inbox"]
    assert [item.from_me for item in account.items] == [True, False, False, False, False]
    inbox = account.items[1]
    assert (inbox.place, inbox.metadata["folder"], inbox.metadata["uid"]) == ("INBOX", "INBOX", 1)
    assert inbox.metadata["important"] and inbox.metadata["uidvalidity"] > 0
    assert server.flags(account.user) == [{r"\Flagged"}, set(), {r"\Deleted"}]
    assert PASSWORD not in caplog.text and "budget" not in caplog.text


def test_each_batch_says_how_far_back_it_reached_and_how_much_is_left(account, monkeypatch):
    monkeypatch.setattr(collector, "BATCH_MAILS", 2)
    for number, folder in ((12, "INBOX"), (18, "Sent"), (10, "INBOX"), (19, "INBOX"), (11, "Sent")):
        account.put("any", number, folder)
    found = [(batch.reached, batch.left) for batch in account.batches()]
    assert found == [(day(18), 3), (day(11), 1), (day(10), 0), (None, 0)]


def test_a_roles_name_counts_only_where_mail_programs_put_it(account):
    own = ["Contracts/Drafts", "Projects/Trash pickup", "Shop/Bulk/2025"]
    for folder in (*own, "INBOX/Spam", "[Gmail]/Papierkorb", "Corbeille/Vieux"):
        account.put(folder, 19, folder)
    assert sorted(account.sync()) == own


def test_later_runs_bring_only_new_mail(account):
    account.put("first")
    assert account.sync() == ["first"]
    assert account.sync() == []
    account.put("moved here, and older", 8)
    assert account.sync() == ["moved here, and older"]
    assert len(account.cursor["folders"]["INBOX"]["spans"]) == 1


def test_the_start_is_exact_goes_by_arrival_and_can_be_moved_earlier(account):
    start = day(6).astimezone(timezone(timedelta(hours=13)))
    account.put("just before", start - timedelta(seconds=1))
    account.put("at the start", start, date=day(1))
    account.put("long before", 2)
    assert account.sync(since=start) == ["at the start"]
    assert account.sync(since=day(1)) == ["just before", "long before"]
    assert account.sync(since=day(10)) == account.sync(since=day(1)) == []


def test_stopping_after_every_batch_loses_and_repeats_nothing(account, monkeypatch):
    monkeypatch.setattr(collector, "BATCH_MAILS", 2)
    monkeypatch.setattr(collector, "MAILS_PER_SEARCH", 2)
    for number, on in enumerate([12, 18, 12, 9, 12, 15]):
        account.put(str(number), on, "Sent" if number == 5 else "INBOX")
    assert account.sync(stop_after=1) == ["1", "5"]
    account.put("new", 20)
    assert [account.sync(stop_after=1) for _ in range(4)] == [["new", "4"], ["2", "0"], ["3"], []]


def test_a_batch_is_bounded_in_bytes(account, monkeypatch):
    monkeypatch.setattr(collector, "BATCH_BYTES", 5000)
    for number in range(3):
        account.put(str(number), body="word " * 600)
    assert [len(batch.items) for batch in account.batches()] == [1, 1, 1, 0]


def test_a_renumbered_folder_is_read_again_with_the_same_ids(account, server):
    account.put("kept", folder="Archive/old")
    account.sync()
    (before,) = account.items
    with server.client(account.user) as client:
        client.delete_folder("Archive/old")
    account.put("kept", folder="Archive/old")
    account.sync()
    (after,) = account.items
    assert (after.remote_id, after.variant) == (before.remote_id, before.variant)
    assert after.metadata["uidvalidity"] != before.metadata["uidvalidity"]


def test_mail_deleted_during_a_run_is_passed_over(account, server, monkeypatch):
    monkeypatch.setattr(collector, "BATCH_MAILS", 1)
    for on in (10, 11, 12):
        account.put(str(on), on)
    batches = account.batches()
    next(batches)
    with server.client(account.user) as client:
        client.select_folder("INBOX")
        client.delete_messages([2])
        client.expunge()
    rest = list(batches)
    assert [item.subject for batch in rest for item in batch.items] == ["10"]
    assert not any(batch.problems for batch in rest)


def test_oversized_and_unreadable_mail_is_named_once(account, monkeypatch):
    def parse(raw, real=collector.parse_mail, **known):
        if b"damaged" in raw:
            raise SourceError("The mail is damaged.")
        return real(raw, **known)

    monkeypatch.setattr(collector, "parse_mail", parse)
    monkeypatch.setattr(collector, "MAX_FILE_BYTES", 2000)
    monkeypatch.setattr("subconscious.core.sources.mail.limits.MAX_FILE_BYTES", 2000)
    account.put("fine", 10)
    account.put("damaged", 11)
    account.put("huge", 12, body="word " * 1000)
    assert account.sync() == ["fine"]
    huge, damaged = account.problems
    assert "Mail 3 in INBOX, of 2020-03-12" in huge and "larger than" in huge
    assert "Mail 2 in INBOX" in damaged and "damaged" in damaged
    assert account.sync() == account.problems == []


def test_a_future_date_becomes_the_arrival_in_the_writers_zone(account):
    account.put("future", 18, date="Wed, 01 Apr 2020 09:00:00 +0900")
    account.sync()
    assert account.items[0].timestamp.isoformat() == "2020-03-18T21:00:00+09:00"


def test_an_excluded_folder_is_read_once_it_is_included_again(account):
    account.put("inbox")
    account.put("archived", folder="Archive/2020")
    assert account.sync(excluded=frozenset({"archive"})) == ["inbox"]
    assert account.sync() == ["archived"]


def test_me_holds_the_name_and_aliases_and_nobody_else(account, server, config):
    login = account.user
    account.put("own", folder="Sent", sender=f"=?utf-8?q?Ana_Mu=C3=B1oz?= <{login}>")
    account.put("alias", folder="Sent", sender="Ana Muñoz <ana@studio.example>")
    account.put("filed here", folder="Sent", sender="Bo Lind <bo@example.org>")
    account.put("redirected", folder="Sent", sender="Ana Muñoz <other@example.net>", resent_from=login)
    account.put("namesake", sender="Ana Muñoz <namesake@example.net>")
    account.sync()
    assert account.me == [login, "Ana Muñoz", "ana@studio.example"]
    assert ImapCollector(config(server.options(login, "starttls"))).check() == account.me


def test_folders_are_found_by_flag_and_else_by_name(config):
    with dovecot(folders={"Outgoing": r"\Sent", "Heap": r"\Junk"}) as server:
        account = Account(server, config)
        account.put("by flag", 19, "Outgoing")
        account.put("by name", 18, "Архив")
        account.put("outranked", 17, "Sent")
        account.put("junk", 16, "Heap/Older")
        assert account.sync() == ["by flag", "by name", "outranked"]
        assert [item.from_me for item in account.items] == [True, False, False]


def test_a_moved_mail_is_not_new(app, account, server):
    account.put("filed later")
    app.set_setting("inference", False)
    app.sources.add("imap", "work", server.options(account.user), secret=PASSWORD, since=day(1))
    app.run(["index"])
    before = app.memory.messages()
    with server.client(account.user) as client:
        client.create_folder("Clients")
        client.select_folder("INBOX")
        client.move([1], "Clients")
    assert not app.run(["index"])["index"].problems
    assert [(each.id, each.seq) for each in app.memory.messages()] == [(before[0].id, before[0].seq)]


def test_attachments_are_fetched_and_an_older_releases_mail_is_read_again_once(account):
    account.put("letter", attachments=[("letter.pdf", pdf_of("Please sign by 20 March."))])
    account.sync()
    del account.cursor["version"]
    assert account.sync() == ["letter"]
    assert account.items[0].documents[0].text == "Please sign by 20 March."
    assert account.sync() == []


def test_old_mail_in_a_folder_that_is_read_for_the_first_time_is_no_news(app, account, server):
    app.set_setting("inference", False)
    app.context.clock.frozen = day(2)
    app.sources.add("imap", "work", server.options(account.user), secret=PASSWORD, since=day(1))
    app.context.clock.frozen = day(19)
    app.run(["index"])
    account.put("old", 5, "Clients")
    account.put("new", 19, "Clients")
    app.context.clock.frozen = day(20)
    app.run(["index"])
    assert {each.subject: each.history for each in app.memory.messages()} == {"old": True, "new": False}


def test_mail_that_leaves_the_junk_is_read_and_folders_may_be_renamed_or_deleted(account, server):
    account.put("rescued", 10, "Junk")
    account.put("filed", 11, "Clients")
    account.put("dropped", 12, "Old")
    assert account.sync() == ["dropped", "filed"]
    with server.client(account.user) as client:
        client.rename_folder("Clients", "Customers")
        client.delete_folder("Old")
        client.select_folder("Junk")
        client.move([1], "INBOX")
    assert (account.sync(), account.sync()) == (["filed", "rescued"], [])
