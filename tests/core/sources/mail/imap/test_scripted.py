"""Gmail's extensions and misbehaving servers."""

from types import SimpleNamespace

import pytest

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail.imap.collector import ImapCollector
from tests.support.mails import mail

DONE = "TAG OK done\r\n"


def listings(*extras):
    line = '* {0} FETCH (UID {0} INTERNALDATE "1{0}-Mar-2020 10:00:00 +0000" RFC822.SIZE 300 FLAGS (){1})\r\n'
    return "".join(line.format(uid, extra) for uid, extra in enumerate(extras, 1)) + DONE


def bodies(*uids):
    raws = {uid: mail(subject=f"mail {uid}").decode() for uid in uids}
    return "".join(f"* {u} FETCH (UID {u} BODY[] {{{len(r)}}}\r\n{r})\r\n" for u, r in raws.items()) + DONE


def items_of(batches):
    return [item for batch in batches for item in batch.items]


GMAIL = {
    "CAPABILITY": "* CAPABILITY IMAP4rev1 X-GM-EXT-1\r\n" + DONE,
    "LIST": '* LIST () "/" INBOX\r\n* LIST (\\All) "/" "[Gmail]/All Mail"\r\n'
    '* LIST (\\Sent) "/" "[Gmail]/Sent Mail"\r\n' + DONE,
    "INTERNALDATE": listings(
        r' X-GM-MSGID 255 X-GM-LABELS ("\\Inbox" "Caf&AOk-" 2020)',
        r' X-GM-MSGID 256 X-GM-LABELS ("\\Sent")',
        r' X-GM-MSGID 257 X-GM-LABELS ("\\Draft")',
    ),
    "BODY.PEEK[]": bodies(1, 2, 3),
}


def test_gmail_is_read_from_all_mail_without_drafts(scripted, config):
    options, _ = scripted(GMAIL)
    sent, received = items_of(ImapCollector(config(options)).collect())
    assert (sent.place, sent.from_me) == ("[Gmail]/Sent Mail", True)
    assert (received.place, received.from_me) == ("INBOX", False)
    assert received.metadata["folder"] == "[Gmail]/All Mail"
    assert received.link == "https://mail.google.com/mail/?authuser=ana%40example.org#all/ff"


def test_a_gmail_label_can_be_excluded_and_included_again(scripted, config):
    options, _ = scripted(GMAIL)
    batches = list(ImapCollector(config(options, excluded=frozenset({"café"}))).collect())
    assert [item.subject for item in items_of(batches)] == ["mail 2"]
    again = items_of(ImapCollector(config(options, cursor=batches[-1].cursor)).collect())
    assert "mail 1" in [item.subject for item in again]


def test_a_withheld_mail_is_named_and_asked_for_again(scripted, config):
    script = {
        "INTERNALDATE": listings("", "", ""),
        "FETCH 3,2,1 (BODY": "TAG NO broken\r\n",
        "FETCH 2 (BODY": "TAG NO broken\r\n",
        "SEARCH UID 2": "* SEARCH 2\r\n" + DONE,
        "BODY.PEEK[]": bodies(1, 2, 3),
    }
    options, _ = scripted(script)
    first, last = ImapCollector(config(options)).collect()
    assert [item.subject for item in first.items] == ["mail 3", "mail 1"]
    assert "Mail 2 in INBOX" in first.problems[0]
    del script["FETCH 2 (BODY"]
    first, last = ImapCollector(config(options, cursor=last.cursor)).collect()
    assert [item.subject for item in first.items] == ["mail 2"]
    assert last.cursor["folders"]["INBOX"]["retry"] == []


def test_a_folder_that_will_not_open_stops_no_other(scripted, config):
    options, _ = scripted(
        {
            "LIST": '* LIST () "." INBOX\r\n* LIST () "." "INBOX.Sent Items"\r\n' + DONE,
            "Sent Items": "TAG NO denied\r\n",
            "INTERNALDATE": listings(""),
            "BODY.PEEK[]": bodies(1),
        }
    )
    first, _ = ImapCollector(config(options)).collect()
    assert len(first.items) == 1 and "INBOX.Sent Items" in first.problems[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("* 1 FETCH (UID 1 BODY[] {900}\r\nSubject: private and cut sh", "broke off"),
        ("* 1 FETCH (UID 1 BODY[] (private\r\n" + DONE, "could not be read"),
    ],
)
def test_a_broken_reply_moves_no_cursor(scripted, config, reply, cause):
    options, _ = scripted({"INTERNALDATE": listings(""), "BODY.PEEK[]": reply})
    with pytest.raises(SourceError, match=cause) as caught:
        next(ImapCollector(config(options)).collect())
    assert "private" not in str(caught.value)


def test_labels_nested_under_an_excluded_one_are_excluded(scripted, config):
    labels = ("Caf&AOk-/Bills/2020", "Cafe&AwE-/Rent", "Caf&AOk-s")
    options, _ = scripted(GMAIL | {"INTERNALDATE": listings(*(f' X-GM-LABELS ("{each}")' for each in labels))})
    batches = ImapCollector(config(options, excluded=frozenset({"café"}))).collect()
    assert [item.subject for item in items_of(batches)] == ["mail 3"]


THROTTLED = "TAG BAD Request is throttled. Suggested Backoff Time: {} milliseconds\r\n"


@pytest.mark.parametrize("reply", [THROTTLED.format(300_000), "TAG NO Server Unavailable. 15\r\n"])
def test_throttling_is_not_taken_for_damaged_mail(scripted, config, reply):
    options, _ = scripted({"INTERNALDATE": listings("", ""), "BODY.PEEK[]": reply})
    with pytest.raises(SourceError, match="limiting this account"):
        next(ImapCollector(config(options)).collect())


def test_a_short_back_off_is_waited_for(scripted, config, monkeypatch):
    script, waits = {"INTERNALDATE": listings(""), "BODY.PEEK[]": THROTTLED.format(1500)}, []

    def sleep(seconds):
        waits.append(seconds)
        script["BODY.PEEK[]"] = bodies(1)

    monkeypatch.setattr("subconscious.core.sources.mail.imap.session.time", SimpleNamespace(sleep=sleep))
    options, _ = scripted(script)
    first, _ = ImapCollector(config(options)).collect()
    assert (len(first.items), first.problems, waits) == (1, [], [1.5])


def test_a_long_listing_shows_that_it_is_alive_before_its_first_batch(scripted, config, monkeypatch):
    monkeypatch.setattr("subconscious.core.sources.mail.imap.collector.UIDS_PER_FETCH", 1)
    options, signs = scripted({"INTERNALDATE": listings("", "", ""), "BODY.PEEK[]": bodies(1, 2, 3)})[0], []
    next(ImapCollector(config(options, keep_alive=lambda: signs.append(True))).collect())
    assert len(signs) > 3


def test_other_peoples_folders_are_left_alone(scripted, config):
    script = {
        "CAPABILITY": "* CAPABILITY IMAP4rev1 NAMESPACE\r\n" + DONE,
        "NAMESPACE": '* NAMESPACE (("" "/")) (("Users/" "/")) (("Public/" "/"))\r\n' + DONE,
        "LIST": "".join(f'* LIST () "/" {name}\r\n' for name in ("INBOX", "Bills", "Users/bo", "Public/News")) + DONE,
        "INTERNALDATE": listings(""),
        "BODY.PEEK[]": bodies(1),
    }
    batches = ImapCollector(config(scripted(script)[0])).collect()
    assert {item.place for item in items_of(batches)} == {"INBOX", "Bills"}


@pytest.mark.parametrize("entry", ["private", "inbox.private", "inbox/private"])
def test_a_folder_is_excluded_by_its_own_name_whatever_the_separator(scripted, config, entry):
    names = ("INBOX", "INBOX.Bills", "INBOX.Private", "INBOX.Private.2025")
    listed = "".join(f'* LIST () "." {name}\r\n' for name in names) + DONE
    options, _ = scripted({"LIST": listed, "INTERNALDATE": listings(""), "BODY.PEEK[]": bodies(1)})
    batches = ImapCollector(config(options, excluded=frozenset({entry}))).collect()
    assert {item.place for item in items_of(batches)} == {"INBOX", "INBOX.Bills"}
