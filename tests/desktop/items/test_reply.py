"""Reply and Nudge in the window."""

import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMessageBox

from subconscious.core.base.errors import UserError
from subconscious.desktop.dialogs.items.reply import ReplyDialog
from tests.support.harness import DANA, OMAR
from tests.support.mails import mail
from tests.support.servers.dovecot import dovecot
from tests.support.servers.smtp import smtp_server

ME = "alex@example.org"


@pytest.fixture
def owed(app, world):
    app.set_setting("inference", False)
    world.receive("Could you send the lease by today?", subject="Lease", copied=(OMAR,))
    world.index()


def drafted(desk, key="R"):
    desk.press(key)
    dialog = desk.dialog(ReplyDialog)
    desk.until(lambda: dialog.ways)
    return dialog


@pytest.mark.dovecot
@pytest.mark.parametrize("way", ["Send", "Save as Draft"])
def test_an_edited_nudge_leaves_through_the_account(desk, app, world, qtbot, way):
    app.set_setting("inference", False)
    with dovecot([ME]) as imap, smtp_server({ME: imap.password(ME)}, authority=imap.authority) as smtp:
        app.sources.add("imap", "work", imap.options(ME) | smtp.options(), secret=imap.password(ME))
        asked = mail(f"Alex Kim <{ME}>", DANA.address, "Lease", "Could you send me the lease?", app.now(), "<2@x.org>")
        imap.deliver(ME, asked, folder="Sent", arrived=app.now())
        world.index()
        desk.start().page("Today")
        desk.show_list("Waiting")
        assert desk.button("Nudge")
        dialog = drafted(desk)
        qtbot.keyClick(dialog.text, Qt.Key.Key_Return)
        qtbot.keyClicks(dialog.text, "No rush.")
        assert smtp.arrived == []
        desk.click(way, dialog)
        [card] = app.tasks.approvals()
        assert card.status == "sent" and "No rush." in card.text
        assert [each.message["In-Reply-To"] for each in smtp.arrived] == ["<2@x.org>"] * (way == "Send")
        assert desk.says("Sent to dana" if way == "Send" else "The draft is saved")


def test_with_no_account_it_opens_in_the_mail_program_as_edited(desk, app, owed, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: False)
    desk.start().page("Today")
    dialog = drafted(desk)
    assert list(dialog.ways) == ["open", "copy"]
    dialog.others.setCurrentIndex(0)
    dialog.others.activated.emit(0)
    dialog.text.selectAll()
    dialog.text.insertPlainText("50% & a <b>half</b>?")
    desk.click("Open in Mail Program", dialog)
    assert "No mail program" in dialog.outcome.text() and app.tasks.approvals()[0].open

    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toEncoded().data().decode()) or True)
    desk.click("Open in Mail Program", dialog)
    link = urlsplit(opened[0])
    assert (link.path, parse_qs(link.query)["body"]) == (f"{DANA.address},{OMAR.address}", ["50% & a <b>half</b>?"])
    assert not app.tasks.approvals()[0].open and desk.says("Nothing is sent until")


def test_a_card_that_was_put_off_opens_again_and_is_copied(desk, app, owed):
    desk.start().page("Today")
    dialog = drafted(desk)
    dialog.text.insertPlainText("Mine. ")
    dialog.reject()
    desk.click("Lose Changes", desk.dialog(QMessageBox))
    desk.page("Approval Needed")
    desk.until(lambda: desk.titles()[1:] == [f"Reply to {DANA.address}"])
    desk.click("Copy Text", drafted(desk, "Return"))
    assert QGuiApplication.clipboard().text() == app.tasks.approvals()[0].text
    assert app.tasks.approvals(open_only=True) == []


def test_a_draft_that_was_not_waited_for_leaves_no_card(desk, app, owed, monkeypatch, qtbot):
    draft, written = app.replies.draft, threading.Event()
    monkeypatch.setattr(app.replies, "draft", lambda *given, **named: written.wait() and draft(*given, **named))
    page = desk.start().page("Today")
    qtbot.keyClick(page.list, Qt.Key.Key_R)
    desk.window.findChild(ReplyDialog).reject()
    written.set()
    desk.settle()
    assert [each.status for each in app.tasks.approvals()] == ["skipped"]


def test_it_asks_for_an_address_where_the_thread_has_none(desk, app, owed, monkeypatch, qtbot):
    draft = app.replies.draft

    def only_addressed(concept_id, to):
        if not to:
            raise UserError("The mail doesn't show whom to write to.")
        return draft(concept_id, to=to)

    monkeypatch.setattr(app.replies, "draft", only_addressed)
    desk.start().page("Today")
    desk.press("R")
    dialog = desk.dialog(ReplyDialog)
    qtbot.keyClicks(dialog.to, "pat@example.net")
    qtbot.keyClick(dialog.to, Qt.Key.Key_Return)
    desk.until(lambda: dialog.ways)
    assert app.tasks.approvals()[0].destination == dialog.to.text() == "pat@example.net"
