import gc

import pytest
from PySide6.QtCore import QEvent

from subconscious.desktop.system import login
from tests.support.desk import Desk


@pytest.fixture(autouse=True)
def user_folders(tmp_path, monkeypatch):
    """No test touches the real autostart entries, agents' settings or models."""
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setattr("subconscious.models.catalogue.models_folder", lambda: tmp_path / "models")
    registry = {}
    monkeypatch.setattr(login, "_registry_value", registry.get)
    monkeypatch.setattr(login, "_set_registry_value", registry.__setitem__)


@pytest.fixture
def desk(qtbot, qapp, app):
    """The desktop app on the test's home, not yet started. Its scheduler stays off."""
    # As in the app: a widget that is collected on another thread crashes Qt.
    gc.disable()
    desk = Desk(qtbot, app)
    yield desk
    desk.shell.close()
    for widget in qapp.topLevelWidgets():
        widget.deleteLater()
    desk.shell.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def inbox(app, world):
    """Two requests of the user and a promise to them, on a Tuesday."""
    app.set_setting("inference", False)
    world.receive("Hello Alex,\n\nCould you send the budget by today? It is the last piece.", subject="Budget")
    world.receive("Can you book the venue by Friday?", subject="Venue", link="https://mail.example.com/7")
    world.receive("I'll share the floor plan.", subject="Plan")
    world.index()
    return world
