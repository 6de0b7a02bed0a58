"""Makes the manual's screenshots from the sample week, on the current desktop: `python assets/make_screenshots.py`."""

import os
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from subconscious.core.app import App, sample_home
from subconscious.desktop import theme
from subconscious.desktop.content import Ref
from subconscious.desktop.dialogs.add_source import AddSourceDialog
from subconscious.desktop.dialogs.connect_agent import ConnectAgentDialog
from subconscious.desktop.dialogs.first_run import FirstRun
from subconscious.desktop.shell import Shell

FOLDER = Path(__file__).parent / "screenshots"
# Each picture's page and appearance, and the signal of the insight that is selected in it.
PAGES = {"today.png": ("Today", "Light", "clash"), "insights.png": ("Insights", "Dark", "figure")}


def settle(shell: Shell) -> None:
    for step in range(1000):
        time.sleep(0.1)
        QApplication.processEvents()
        if step > 5 and shell.session.state and not shell.session.background.unfinished:
            return
    raise SystemExit("The window never settled.")


def save(shell: Shell, widget: QWidget, name: str) -> None:
    widget.show()
    settle(shell)
    widget.screen().grabWindow(widget.winId()).save(str(FOLDER / name))


def shoot(shell: Shell) -> None:
    window, session = shell.open_window(), shell.session
    for name, (title, appearance, signal) in PAGES.items():
        theme.set_appearance(appearance)
        page = window.turn_to(title)
        settle(shell)
        threads = [each for each in session.app.rumination.threads(0) if each.signal == signal]
        if not any(page.list.select(Ref("thread", each.id)) for each in threads):
            print(f"{title} lists no insight of the kind {signal!r}, so its first row is selected.", file=sys.stderr)
        save(shell, window, name)

    source = AddSourceDialog(window, session)
    source.fields["user"].setText("you@gmail.com")
    agent = ConnectAgentDialog(window, session, session.app.agents.plan("claude-code"))
    for name, tick in agent.shared.items():
        tick.setChecked(name == "notes")
    # The change names the scratch folders, so it is given the paths of an ordinary install.
    text = agent.change.toPlainText()
    for real, shown in (
        (f" --home {session.app.home.folder}", ""),
        (str(session.app.home.folder), "/home/alex/.local/share/subconscious"),
        (os.environ["HOME"], "/home/alex"),
        (sys.prefix, "/home/alex/subconscious/.venv"),
    ):
        text = text.replace(real, shown)
    agent.change.setPlainText(text)
    first = FirstRun(session, window.download)
    for dialog, name in ((source, "add-source.png"), (agent, "connect-agent.png"), (first, "first-run.png")):
        save(shell, dialog, name)
        dialog.hide()


qt = QApplication([])
with tempfile.TemporaryDirectory() as folder:
    app = App(sample_home(Path(folder)))
    if problems := app.replay_sample():
        raise SystemExit("\n".join(problems))
    shell = Shell(app)
    shell.start(engine=False)
    shoot(shell)
    shell.close()
