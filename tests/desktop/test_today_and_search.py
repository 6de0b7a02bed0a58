from dataclasses import replace
from typing import get_args

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices

from subconscious.core.domain.concept import ReceiptRole
from subconscious.core.domain.message import Document
from subconscious.desktop.content import Empty, Listing, Ref, Row
from subconscious.desktop.details.concepts import _RECEIPTS
from subconscious.desktop.details.messages import in_context
from subconscious.desktop.widgets.row_list import PAGE
from tests.support.harness import ALEX, OMAR

BUDGET, VENUE, PLAN = (
    "Could you send the budget by today?",
    "Can you book the venue by Friday?",
    "I'll share the floor plan.",
)
QUESTION, SLIDES = "Did this get done?", "Send Dana the slides"
REPLIES = {"Halfway there.": "progress", "That should be it.": "delivered?"}


def test_today_says_why_and_shows_the_quote_in_its_message(desk, inbox):
    page = desk.start().page("Today")
    assert desk.titles() == ["Needs you", BUDGET, VENUE]
    assert desk.tabs() == ["Needs You", "You Owe 2", "Waiting 1"]
    assert [row.note for row in desk.rows()[1:3]] == ["Due today", "Due in 3 days"]
    quote = next(block for block in page.pane.document.blocks if block.marks)
    assert quote.text[slice(*quote.marks[0])] == BUDGET
    assert "It is the last piece." in quote.text


@pytest.mark.parametrize(
    ("key", "status", "snoozed"), [("D", "done", False), ("X", "dismissed", False), ("S", "open", True)]
)
def test_one_key_settles_an_item_and_it_can_be_undone(desk, inbox, key, status, snoozed):
    desk.start().page("Today")
    desk.press(key)
    budget = inbox.items()[0]
    assert (budget.status, budget.snoozed_until is not None) == (status, snoozed)
    assert BUDGET not in desk.titles()
    assert VENUE in desk.details()
    desk.undo()
    assert BUDGET in desk.titles()


@pytest.fixture
def doubted(inbox, worker):
    """A request with a title, an update, and a reply that may have met it."""
    worker.titles["Could you send me the slides?"] = "Send me the slides"
    worker.verdicts |= {(words, "Could you send me the slides?"): said for words, said in REPLIES.items()}
    inbox.receive("Could you send me the slides?", conversation="slides")
    for words in REPLIES:
        inbox.send(words, conversation="slides")
    inbox.index()
    return inbox.items()[-1]


def choose(desk, item):
    desk.window.page.reveal(Ref("concept", item.id))
    desk.settle()


def test_today_asks_about_what_is_probably_done_and_shows_the_reply(desk, doubted):
    page = desk.start().page("Today")
    desk.press("Left")
    assert [(row.title, row.note, row.detail) for row in desk.rows()] == [
        (SLIDES, "Delivered?", "“That should be it.”")
    ]
    marked = [block for block in page.pane.document.blocks if block.marks]
    assert [each.text[slice(*each.marks[0])] for each in marked] == [
        "That should be it.",
        doubted.quote,
        "Halfway there.",
    ]
    assert QUESTION in desk.details() and marked[-1].caption.startswith("Update")


@pytest.mark.parametrize(("label", "key", "status"), [("Yes, Done", "D", "done"), ("No, Reopen", "R", "open")])
def test_yes_or_no_ends_the_question_and_can_be_undone(desk, app, doubted, label, key, status):
    desk.start().page("Today")
    desk.show_list("Done?")
    for answer in (lambda: desk.click(label), lambda: desk.press(key)):
        choose(desk, doubted)
        answer()
        assert app.memory.concept(doubted.id).status == status
        assert (desk.titles(), "You Owe 3" in desk.tabs()) == ([], status == "open")
        desk.undo()
        assert desk.titles() == [SLIDES]
        assert app.memory.concept(doubted.id) == doubted


def test_search_marks_a_title_and_shows_the_quote_under_it(desk, doubted):
    page = desk.start().page("Search")
    page.words.setText("slides")
    desk.until(lambda: page.summary.text() == "1 result")
    row = desk.rows()[0]
    assert (row.title, row.title[slice(*row.title_marks[0])], row.detail) == (SLIDES, "slides", doubted.quote)


def test_a_title_shows_the_message_that_it_borrowed_from(desk, app, world, worker):
    app.set_setting("inference", False)
    worker.titles["I'll fix it."] = "Fix the boiler | The boiler is leaking."
    world.receive("The boiler is leaking.", conversation="boiler")
    world.send("I'll fix it.", conversation="boiler")
    world.index()
    desk.start().page("Today")
    desk.show_list("You Owe")
    assert all(part in desk.details() for part in ("Fix the boiler", "I'll fix it.", "The boiler is leaking."))


def test_a_moment_that_has_passed_leaves_today_and_is_found_as_passed(desk, inbox, worker):
    lunch = "Can you join us for lunch today?"
    worker.marks[lunch] = ["moment"]
    inbox.receive(lunch)
    inbox.index()
    inbox.advance(days=1)
    desk.start().page("Today")
    assert lunch not in desk.titles()
    desk.page("Search")
    choose(desk, inbox.items()[-1])
    assert [(row.note, row.tone) for row in desk.rows() if row.title == lunch] == [("Passed yesterday", "muted")]
    assert "Passed yesterday" in desk.details() and not desk.button("Snooze")


def test_every_role_of_a_receipt_has_its_wording():
    assert set(_RECEIPTS) == set(get_args(ReceiptRole))


def test_a_long_today_is_the_same_in_pages(desk, inbox, doubted, monkeypatch):
    page = desk.start().page("Today")
    desk.show_list("You Owe")
    query = page.query()
    whole = query(inbox.app).rows
    monkeypatch.setattr("subconscious.desktop.pages.today.SHOWN_AT_ONCE", 1)
    paged = query(inbox.app)
    assert (paged.rows, paged.total) == (whole[:1], len(whole))
    assert [paged.page(offset) for offset in range(len(whole))] == [whole[offset:] for offset in range(len(whole))]


def test_a_key_that_outruns_the_pane_acts_on_the_selected_item(desk, inbox, qtbot):
    page = desk.start().page("Today")
    qtbot.keyClick(page.list, Qt.Key.Key_Down)
    desk.press("D")
    assert [each.status for each in inbox.items()] == ["open", "done", "open"]


def test_the_original_opens_only_on_request_and_only_if_it_is_a_page(desk, inbox, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()) or True)
    desk.start().page("Today")
    desk.press("Down")
    assert opened == []
    desk.press("O")
    for link in ("javascript:alert(1)", "file://elsewhere.example/share/run.exe"):
        desk.window.open_link(link)
    assert opened == ["https://mail.example.com/7"]


def test_search_follows_typing_marks_matches_and_never_acts_on_letters(desk, inbox, qtbot):
    inbox.receive("Budget figures are in.")
    page = desk.start().page("Search")
    qtbot.keyClicks(page.words, "budg")
    desk.until(lambda: page.summary.text() == "2 results")
    concept, message = desk.rows()
    assert concept.title[slice(*concept.title_marks[0])] == "budget"
    assert message.detail[slice(*message.detail_marks[0])] == "Budget"
    assert {each.status for each in inbox.items()} == {"open"}

    page.kind.setCurrentText("Concerns")
    page.kind.activated.emit(page.kind.currentIndex())
    desk.click("Clear Filters")
    assert len(desk.rows()) == 2


def test_a_persons_page_spans_channels(desk, inbox):
    inbox.receive("Lunch is at noon.", "chat", source_type="slack")
    inbox.index()
    page = desk.start().page("Today")
    page.pane.document.followed.emit(next(block.link for block in page.pane.document.blocks if block.caption == "For"))
    desk.settle()
    assert all(part in desk.details() for part in ("dana@example.com", "You owe them", PLAN, "Lunch is at noon."))
    desk.press("F")
    assert (desk.window.page.title, len(desk.rows())) == ("Search", 4)


def test_markup_in_a_message_stays_text(desk, world):
    markup = '<img src="http://tracker.example/x.png"><b>now</b> &amp; 🎉'
    message = world.receive(f"Please see {markup}", subject="<h1>Hi</h1>")
    world.index()
    page = desk.start().page("Search")
    page.pane.follow(Ref("message", message.id))
    desk.settle()
    assert markup in desk.details()
    assert "<img" not in page.pane.document.toHtml()


def test_a_change_from_the_command_line_shows_without_a_restart(desk, inbox, cli):
    desk.start().page("Today")
    assert cli("concepts", "done", inbox.items()[0].id).code == 0
    desk.until(lambda: BUDGET not in desk.titles())
    assert desk.titles()[1] == VENUE


def test_a_failing_source_is_never_shown_as_nothing_to_do(desk, world):
    world.source("work", kind="imap", error="The server refused the password.")
    page = desk.start().page("Today")
    assert page.empty.shown.title == "Something may be missing"
    desk.click("Show the Problem")
    assert "refused the password" in desk.details()


def test_a_list_of_100_000_rows_fetches_only_what_is_in_sight(desk, inbox, qtbot):
    fetched = []

    def page(offset):
        fetched.append(offset)
        return [Row(f"Row {number}", Ref("message", number), "mail") for number in range(offset, offset + PAGE)]

    search = desk.start().page("Search")
    search.query = lambda: lambda app: Listing(page(0), Empty(""), total=100_000, page=page)
    search.start_over()
    desk.settle()
    qtbot.keyClick(search.list, Qt.Key.Key_End)
    desk.until(lambda: search.list.ref == Ref("message", 99_999))
    assert set(fetched) == {0, 100_000 - PAGE}
    search.reload()
    desk.settle()
    assert search.list.ref == Ref("message", 99_999)


def test_a_row_that_takes_a_headings_place_gets_its_full_height(desk, inbox):
    rows = desk.start().page("Today").list
    desk.press("D")
    heights = {row.ref is None: set() for row in desk.rows()}
    for number, row in enumerate(desk.rows()):
        heights[row.ref is None].add(rows.rowHeight(number))
    assert [len(each) for each in heights.values()] == [1, 1]


def with_metadata(app, monkeypatch, **metadata):
    concept = app.memory.concept
    monkeypatch.setattr(app.memory, "concept", lambda number: replace(concept(number), metadata=metadata))


def test_a_quote_from_a_file_is_shown_within_that_file(app, world):
    message = world.receive("See the file.", documents=(Document("lease.pdf", "Dear Alex, sign by May. Thanks."),))
    block = in_context(message, "sign by May.", app.now())
    assert block.caption.startswith("lease.pdf") and block.text == "Dear Alex, sign by May. Thanks."


def test_a_maybe_item_says_why_it_is_one(desk, app, world):
    app.set_setting("inference", False)
    world.receive("Could you send the keys?", recipients=(OMAR,), copied=(ALEX,), subject="Depot")
    world.index()
    desk.start().page("Today")
    desk.show_list("Maybe")
    assert "Depot" in desk.rows()[0].detail
    assert "wasn't addressed to you" in desk.details()


@pytest.mark.parametrize(("link", "opens"), [("https://pay.example.com/1", True), ("file:///tmp/run.sh", False)])
def test_an_items_amount_file_and_web_link_are_used(desk, app, inbox, monkeypatch, link, opens):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()) or True)
    with_metadata(app, monkeypatch, amount="84.50", currency="EUR", attachment="bill.pdf", link=link)
    desk.start().page("Today")
    desk.press("O")
    assert "84.50 EUR" in desk.details() and "bill.pdf" in desk.details()
    assert opened == [link] * opens
