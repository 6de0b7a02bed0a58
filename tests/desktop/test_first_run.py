from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from subconscious.core.app import App
from subconscious.desktop.dialogs.add_source import AddSourceDialog
from subconscious.desktop.dialogs.add_task import AddTaskDialog
from subconscious.desktop.dialogs.approval import ApprovalDialog
from subconscious.desktop.dialogs.first_run import FirstRun
from subconscious.desktop.dialogs.reconnect import ReconnectDialog
from subconscious.desktop.download import Download
from subconscious.desktop.system import login
from subconscious.models import catalogue
from subconscious.models.install import setup_state
from subconscious.models.progress import Cancelled, Progress
from tests.support.fakes import BareEnvironment
from tests.support.mails import mail
from tests.support.servers.dovecot import dovecot
from tests.support.servers.smtp import smtp_server


def fill_in(form, options):
    form.more.setChecked(True)
    for key, value in options.items():
        form.fields[key].setText(str(value))


@pytest.mark.dovecot
def test_from_first_launch_to_a_card_approved_from_its_notification(desk, app, world, memory_keyring):
    app.set_setting("me", [])
    app.set_setting("inference", False)
    now = app.context.now()
    with dovecot() as server:
        user = server.add_user("sam@example.org")
        server.deliver(user, mail(date=now - timedelta(hours=1)))
        with smtp_server({user: server.password(user)}, authority=server.authority) as smtp:
            welcome = desk.start().dialog(FirstRun)
            desk.click("Connect a Source…", welcome)
            form = desk.dialog(AddSourceDialog)
            fill_in(form, smtp.options() | server.options(user) | {"smtp_security": "starttls"})
            form.secret.setText("mistyped")
            desk.click("Connect", form)
            assert "refused the password" in form.outcome.text()
            assert (app.sources.all(), app.sources.kept(), app.settings.me, memory_keyring.passwords) == (
                [],
                [],
                (),
                {},
            )

            form.secret.setText(server.password(user))
            desk.click("Connect", form)
            desk.until(lambda: user in welcome.me.toPlainText())
            welcome.me.insertPlainText("Sam Reed")
            desk.click("Continue", welcome)
            desk.click("None for now", welcome)
            welcome.at_login.click()
            desk.click("Finish", welcome)
            assert app.settings.me == (user, "Sam Reed")
            assert login.is_on()
            desk.until(lambda: "Could you send Anna the budget by Friday?" in desk.titles())

            desk.page("Tasks")
            desk.click("Add Task…")
            adding = desk.dialog(AddTaskDialog)
            adding.words.setText("Forward any mail that mentions invoice to books@example.net")
            desk.until(lambda: adding.grants)
            adding.sources.item(0).setCheckState(Qt.CheckState.Checked)
            desk.click("Add Task", adding)

            world.advance(minutes=10)
            server.deliver(user, mail(subject="Invoice 12", body="The invoice is for 90 EUR.", date=app.context.now()))
            desk.click("Run Now")
            desk.until(lambda: any(each.buttons for each in desk.notified))
            notification = next(each for each in desk.notified if each.buttons)
            assert list(notification.buttons) == ["Review", "Skip"]
            notification.buttons["Review"]()
            card = desk.dialog(ApprovalDialog)
            assert "The invoice is for 90 EUR." in card.text.toPlainText()
            assert smtp.arrived == []
            card.text.insertPlainText("For the books.\n")
            card.go_ahead.click()
            card.go_ahead.click()
            desk.settle()
            assert [each.recipients for each in smtp.arrived] == [["books@example.net"]]
            assert smtp.arrived[0].message.get_content().startswith("For the books.")
            assert "For the books." in desk.page("Privacy").document.toPlainText()

        app.context.secret("mail").set("revoked")
        desk.click("Run Now")
        desk.until(lambda: desk.shell.tray.state == "attention")
        desk.click("Show")
        assert "refused the password" in desk.details()
        desk.press("R")
        again = desk.dialog(ReconnectDialog)
        again.secret.setText(server.password(user))
        desk.click("Reconnect", again)
        desk.until(lambda: desk.shell.tray.state == "idle")

        desk.press("R")
        again, starttls = desk.dialog(ReconnectDialog), server.options(user, "starttls")
        fill_in(again, starttls)
        desk.click("Reconnect", again)
        assert app.sources.named("mail").options["port"] == starttls["port"]


def test_a_home_in_use_skips_the_first_run(desk, inbox):
    desk.start()
    assert desk.shell.first_run is None
    assert desk.window.isVisible()


def test_the_sample_is_kept_apart_and_can_be_left(desk, app, worker, monkeypatch):
    monkeypatch.setattr("subconscious.desktop.shell.App", lambda home: App(home, worker=worker))
    welcome = desk.start().dialog(FirstRun)
    desk.click("Try the Sample Week", welcome)
    desk.click("None for now", welcome)
    desk.click("Finish", welcome)
    desk.until(lambda: desk.window and len(desk.rows()) > 3)
    assert desk.says("made-up sample week")
    assert (app.status().messages, app.sources.all(), desk.notified) == (0, [], [])

    desk.page("Sources")
    desk.click("Add Source…")
    desk.dialog(QDialog).reject()
    assert desk.window.session.app is app
    assert not desk.says("made-up sample week")


def test_a_download_reports_can_be_cancelled_and_resumes(desk, app, inbox, monkeypatch):
    asked = []

    def get(name, progress, cancel):
        asked.append(name)
        progress(Progress("Downloading", 100_000_000, 400_000_000))
        if len(asked) == 1 and cancel.wait(60):
            raise Cancelled
        return catalogue.find(name)

    monkeypatch.setattr("subconscious.models.install.download.get", get)
    desk.start().page("Settings").switcher.setCurrentIndex(1)
    desk.until(lambda: desk.button("Download 390 MB"))
    desk.button("Download 390 MB").click()
    desk.until(lambda: desk.says("Downloading: 100 MB of 400 MB"))
    assert desk.shell.download.percent == 25
    desk.click("Cancel")
    assert desk.says("It will resume")
    desk.click("Resume")
    assert (asked, app.settings.model) == (["smollm2-360m"] * 2, "smollm2-360m")


def test_a_download_that_quit_interrupted_resumes(desk, app, inbox, monkeypatch):
    monkeypatch.setattr("subconscious.models.install.download.get", lambda name, *_: catalogue.find(name))
    with monkeypatch.context() as quitting:
        quitting.setattr(desk.shell.session.background, "slow", lambda *_: None)
        Download(desk.shell.session).start("smollm2-360m")
    desk.start()
    assert app.settings.model == "smollm2-360m"


def test_the_compilation_is_shown_and_so_is_its_failure(desk, tmp_path, monkeypatch):
    with BareEnvironment(tmp_path, monkeypatch).compiling():
        welcome = desk.start().dialog(FirstRun)
        desk.until(lambda: desk.says("Compiling llama.cpp: 25%", welcome))
        desk.shell.open_window()
        assert desk.says("Compiling llama.cpp: 25%")
        setup_state.record_fault("No compiler was found.")
    for window in (welcome, desk.window):
        desk.until(lambda window=window: desk.says("No compiler was found.", window))
        assert not desk.says("Compiling llama.cpp", window)
