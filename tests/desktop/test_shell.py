import plistlib
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox, QWidget

from subconscious.core.app import Home
from subconscious.core.store.db.database import Database
from subconscious.desktop import theme
from subconscious.desktop.formatting import for_window
from subconscious.desktop.system import login
from subconscious.desktop.system.instance import Instance
from subconscious.desktop.tray import tray_icon


def every_page(desk):
    pages = desk.window.sidebar.pages
    for title in [pages.item(place).text() for place in range(pages.count())]:
        page = desk.page(title)
        for tab in range(page.switcher.count() if hasattr(page, "switcher") else 1):
            if tab:
                page.switcher.setCurrentIndex(tab)
                desk.settle()
            yield page


def test_the_tray_runs_pauses_and_shows_its_state(desk, app, world, worker):
    world.receive("Could you call me?")
    worker.titles["Could you call me?"] = "Call me"
    read, go_on = worker.read, threading.Event()
    worker.read = lambda messages: go_on.wait(60) and read(messages)
    tray = desk.start().shell.tray
    actions = {action.text(): action for action in tray.menu.actions()}
    assert (tray.state, tray.menu.actions()[0].text()) == ("idle", "1 message to read")
    actions["Run Now"].trigger()
    assert (tray.state, actions["Run Now"].isEnabled()) == ("working", False)
    go_on.set()
    desk.until(lambda: tray.state == "idle" and "Call Dana" in desk.titles())
    actions["Pause"].trigger()
    desk.until(lambda: tray.state == "paused")
    assert (app.settings.enabled, actions["Pause"].text()) == (False, "Resume")


def test_each_state_has_its_own_template_icon(qapp):
    icons = [tray_icon(state, template=True) for state in ("idle", "working", "attention", "paused")]
    images = [icon.pixmap(22).toImage() for icon in icons]
    assert all(icon.isMask() for icon in icons)
    assert all(images.count(image) == 1 for image in images)


def test_with_no_tray_the_window_opens_and_closing_it_quits(desk, inbox, qtbot):
    desk.start(hidden=True)
    with qtbot.waitSignal(desk.shell.quit_asked):
        desk.window.close()


def test_a_second_launch_knocks_on_the_first(home, qtbot):
    first, second = Instance(home), Instance(home)
    assert (first.claim(), second.claim()) == (True, False)
    with qtbot.waitSignal(first.activation_requested):
        assert second.activate_existing()
    first.release()
    assert second.claim()
    second.release()


def test_reopening_on_macos_shows_the_window_but_a_mere_activation_does_not(qapp, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        home, shown = Home(tmp_path), []
        patch.setattr("subconscious.desktop.system.instance.sys", SimpleNamespace(platform="darwin"))
        instance = Instance(home)
    instance.activation_requested.connect(lambda: shown.append(True))
    states = Qt.ApplicationState
    for state in (states.ApplicationActive, states.ApplicationInactive, states.ApplicationActive):
        qapp.applicationStateChanged.emit(state)
    assert not shown
    qapp.applicationStateChanged.emit(states.ApplicationActive)
    assert shown == [True]


def test_geometry_is_remembered(desk, inbox):
    desk.start().window.resize(desk.window.minimumWidth(), 571)
    desk.window.close()
    assert desk.shell.open_window().height() == 571


def test_no_page_reads_the_database_on_the_ui_thread(desk, inbox, monkeypatch):
    threads, rows = set(), Database.rows
    monkeypatch.setattr(Database, "rows", lambda *given: threads.add(threading.current_thread()) or rows(*given))
    assert list(every_page(desk.start()))
    assert threads and threading.main_thread() not in threads


def test_whatever_takes_focus_has_an_accessible_name(desk, inbox):
    for page in every_page(desk.start()):
        for widget in page.findChildren(QWidget):
            inner = isinstance(widget.parent(), QComboBox | QSpinBox)
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not inner:
                spoken = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
                assert spoken or widget.accessibleName(), (page.title, widget)


def test_open_pages_follow_a_change_to_dark(desk, inbox):
    page = desk.start().page("Today")
    theme.set_appearance("Dark")
    QApplication.processEvents()
    try:
        assert page.summary.palette().windowText().color().lightness() > 128
        assert theme.colour("plain").name() in page.pane.document.toHtml()
    finally:
        theme.set_appearance("Light")


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_start_at_login_goes_on_and_off(platform, monkeypatch, tmp_path):
    monkeypatch.setattr(login, "user_config_path", lambda: tmp_path)
    monkeypatch.setattr(login, "command", lambda: ["/My Apps/100% $ub", "--hidden"])
    with monkeypatch.context() as system:
        system.setattr("sys.platform", platform)
        assert not login.is_on()
        login.switch(True)
        assert login.is_on()
        if platform == "darwin":
            job = plistlib.loads(login.entry_path().read_bytes())
            assert (job["ProgramArguments"], job["ProcessType"]) == (login.command(), "Interactive")
        elif platform == "linux":
            assert r'Exec="/My Apps/100%% \\$ub" "--hidden"' in login.entry_path().read_text()
        login.switch(False)
        assert not login.is_on()


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Run `subconscious model get` or choose another.", "Use Settings › Models or choose another."),
        ("Give the port with --smtp-port.", "Give the port with “Outgoing port”."),
        ("The file a--host.txt is missing.", "The file a--host.txt is missing."),
    ],
)
def test_remedies_name_places_and_fields(said, shown):
    assert for_window(said) == shown


def test_loading_qt_leaves_no_hook_that_keeps_the_source_of_later_modules():
    script = """import linecache
from subconscious.desktop.main import load_qt
load_qt()
from subconscious.desktop.shell import Shell
print(*linecache.cache)"""
    assert "shell.py" not in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_the_tray_reads_mail_and_learns_without_loading_a_models_library(app, world):
    """They would stay in memory for good, whereas the models' own process ends when it is idle."""
    app.set_setting("inference", False)
    world.receive("Could you send the budget by Friday? Let's meet on Thursday at 3pm.")
    script = """import sys
import subconscious.desktop.shell
from subconscious.core.app import App
app = App()
assert not any(outcome.problems for outcome in app.run().values())
app.corrections.set_status([app.memory.open_items().owed[0].id], "dismissed")
assert app.learning.summary().corrections == 1
print(app.status().unread, *sys.modules)
app.close()"""
    unread, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unread == "0" and {"numpy", "tokenizers", "onnxruntime", "llama_cpp", "pydantic"} & set(modules) == set()
