from datetime import date, timedelta

import pytest

from subconscious.core.domain.message import Document
from subconscious.core.index.documents.sentences import DATED_SENTENCES, OPENING_SENTENCES
from tests.support.documents import SCAN, docx_of, pdf_of
from tests.support.harness import ALEX, DANA
from tests.support.mails import mail
from tests.support.reading import write

ASK = "Please return the consent form by 20 November 2026."
DUE = date(2026, 11, 20)


def attached(text, name="letter.pdf"):
    return {"documents": (Document(name, text),)}


def test_a_files_request_is_an_item_with_the_files_name(world, cli):
    message = world.receive("The letter is attached.", **attached(f"Dear Alex,\n\n{ASK}"))
    world.index()
    [item] = world.items()
    assert (item.quote, item.due, item.owner, item.metadata["attachment"]) == (ASK, DUE, "me", "letter.pdf")
    assert ASK in message.text and message.body == "The letter is attached."
    assert "in letter.pdf" in cli("loops").out


@pytest.mark.parametrize(
    "sentence",
    [
        "Please return the signed consent form together with the payment of £12 to the school office by 20 November.",
        "Bitte senden Sie uns das unterschriebene Formular bis zum 20. November 2026 zurück.",
    ],
)
def test_a_letters_long_or_foreign_sentence_has_its_date(world, worker, sentence):
    worker.labels[sentence] = "request"
    world.receive("See the file.", **attached(sentence))
    world.index()
    assert [item.due for item in world.items()] == [DUE]


def test_a_file_is_searched_and_quoted_and_goes_with_its_mail(world, cli):
    world.receive("See the file.", **attached("Welcome to the house.\n\nThe boiler is behind the pantry."))
    world.index()
    assert "letter.pdf" in cli("search", "boiler").out
    best = cli.json("ask", "Where is the boiler?")["evidence"][0]
    assert "behind the pantry" in best["quote"] and best["attachment"] == "letter.pdf"
    assert "in letter.pdf" in cli("ask", "Where is the boiler?").out
    assert cli("source", "remove", "work", "--erase").code == 0
    assert cli.json("search", "boiler") == []


def test_a_files_words_are_not_its_senders(world, worker):
    request = world.send("Could you send the floor plan?", subject="Plan")
    words = "Here it is. I will call Priya Raman on 20 November 2026. We decided to move. I am worried."
    thread = {"conversation": request.conversation, "metadata": {"references": [request.remote_id]}}
    world.advance(hours=1)
    reply = world.receive("Hello again.", subject="Re: Plan", **thread, **attached(words))
    world.send("Hello.", **attached(ASK))
    world.index()
    assert [(item.quote, item.status) for item in world.items()] == [("Could you send the floor plan?", "open")]
    assert not world.app.memory.message(reply.id).marks
    assert not any("Priya" in each.body for each in world.app.memory.concepts(limit=0))


def test_the_users_own_form_asks_nothing_of_them_when_it_comes_back(world):
    world.send("The form.", conversation="form", **attached(ASK))
    world.advance(hours=1)
    world.receive("Signed.", conversation="form", **attached(f"{ASK}\n\nDana Reyes"))
    world.index()
    assert world.items() == []


def test_a_long_contract_is_cheap_and_makes_two_items(world, worker):
    clauses = [f"Please keep record {n} for at least 30 days." for n in range(500)]
    dated = [f"Please pay instalment {word} by {n + 1} November 2026." for n, word in enumerate("ABCDE")]
    worker.verdicts |= dict.fromkeys(dated, "")
    worker.confidences[dated[0]] = 0.4
    world.receive("For your records.", **attached("\n\n".join(clauses + dated)))
    world.index()
    assert [item.due.day for item in world.items()] == [2, 3]
    assert len(worker.sentences) <= 1 + OPENING_SENTENCES + DATED_SENTENCES


@pytest.mark.parametrize(
    ("body", "audience", "text"),
    [
        ("Thanks for your order.", "notice", "Please tell us of any damage within 14 days."),
        ("Your payment of $30 is in.", "notice", "Amount: $30\n\nDue date: 20 November 2026"),
        ("Our catalogue.", "pitch", "Please order by 20 November 2026."),
    ],
)
def test_terms_paid_bills_and_adverts_make_nothing(world, worker, body, audience, text):
    worker.audiences[body], worker.marks["Your payment of $30 is in."] = audience, ["settled"]
    world.receive(body, bulk=True, **attached(text))
    world.index()
    assert world.items() == []


def test_a_bill_that_is_only_a_table_has_its_date_and_sum(world, worker):
    worker.audiences["Your invoice is attached."] = "notice"
    world.receive("Your invoice is attached.", bulk=True, **attached("Total: $84.20\n\nDue date: 20 November 2026"))
    world.index()
    assert [(item.due, item.metadata["amount"]) for item in world.items()] == [(DUE, "84.20")]


@pytest.mark.parametrize(("audience", "dates"), [("notice", [DUE]), ("broadcast", [])])
def test_a_machines_cover_note_is_a_notice_if_its_letter_is_one(world, worker, audience, dates):
    worker.audiences |= {"The letter is attached.": "broadcast", ASK: audience}
    world.receive("The letter is attached.", bulk=True, **attached(ASK))
    world.index()
    assert [item.due for item in world.items()] == dates


def test_an_item_in_the_mail_and_its_file_is_one(world, worker):
    worker.verdicts["Could you sign this?"] = "same"
    world.receive("Could you sign this?", **attached(ASK))
    world.index()
    assert [(item.quote, item.due) for item in world.items()] == [("Could you sign this?", DUE)]


def test_an_unread_file_is_named_beside_its_mail(cli, tmp_path):
    assert cli("import", write(tmp_path / "a.eml", mail(attachments=[("scan.pdf", SCAN)]))).code == 0
    assert "scan.pdf is unread. It has no text" in cli("messages").out
    assert cli.json("messages")[0]["attachments"][0]["unread"].startswith("It has no text")


def test_stored_mail_gains_its_files_quietly_and_keeps_corrections(world):
    old = {"remote_id": "<1@example.com>", "timestamp": world.app.context.now(), "sender": DANA, "recipients": (ALEX,)}
    named = {"attachments": ["letter.pdf"]}
    world.receive("Could you call the bank?", metadata=named, **old)
    world.index()
    world.app.memory.set_status(world.items()[0].id, "dismissed")
    world.advance(days=3)
    forged = world.receive("Could you call the bank?", metadata=named | {"failed_checks": True}, **old, **attached(ASK))
    assert forged.documents == ()
    for _ in range(2):
        message = world.receive("Could you call the bank?", metadata=named, **old, **attached(ASK))
        world.index()
    assert [item.status for item in world.items()] == ["dismissed", "open"]
    [stored] = world.app.memory.messages()
    assert (stored.seq, stored.history, message.documents[0].text) == (forged.seq, True, ASK)


def test_a_file_in_a_watched_folder_keeps_its_item_through_edits_and_renames(world, cli, tmp_path):
    file = write(tmp_path / "Letter.DOCX", docx_of(ASK))
    write(tmp_path / "scan.pdf", SCAN)
    assert cli("source", "add", "folder", "--name", "papers", tmp_path).code == 0
    world.index()
    [item] = world.items()
    assert (item.owner, item.due, item.source_type) == ("me", DUE, "file")
    assert "scan.pdf is unread" in cli("messages").out
    world.app.memory.snooze(item.id, (world.app.context.now() + timedelta(days=2)).date().isoformat())
    for change in (
        lambda: write(file, b"half saved"),
        lambda: write(file, docx_of(f"A new line.\n{ASK}")),
        lambda: file.rename(tmp_path / "Trip.docx"),
    ):
        change()
        world.index()
        assert [(each.id, bool(each.snoozed_until)) for each in world.items()] == [(item.id, True)]
    assert world.items()[0].metadata["attachment"] == "Trip.docx"
    (tmp_path / "Trip.docx").unlink()
    world.index()
    assert world.items() == [] and cli.json("search", "consent") == []


def test_importing_a_file_reads_it_or_names_the_cause(world, cli, tmp_path):
    for _ in range(2):
        assert cli("import", write(tmp_path / "letter.pdf", pdf_of(ASK))).code == 0
    world.index()
    assert [item.quote for item in world.items()] == [ASK]
    refused = cli("import", write(tmp_path / "scan.pdf", SCAN))
    assert refused.code == 1 and "probably a scan" in refused.out + refused.err


def test_a_letters_request_has_the_sum_that_it_asks_for(world):
    world.receive("See the file.", **attached("The fee is £35.00 per child. Please pay it by 20 November 2026."))
    world.index()
    assert [(item.due, item.metadata["amount"]) for item in world.items()] == [(DUE, "35.00")]
