"""Verdicts on insights, examples for tasks, and what is learned from corrections, in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from subconscious.core.domain.message import Party
from subconscious.desktop.content import Ref
from tests.support.calendars import Diary, calendar, vevent

TASK = "Warn me if a delivery is late"


@pytest.fixture
def task(app, world):
    app.set_setting("inference", False)
    return app.tasks.add(TASK)


def pick(desk, key, place=0):
    desk.press(key)
    for each in (*[Qt.Key.Key_Down] * place, Qt.Key.Key_Return):
        desk.qtbot.keyClick(QApplication.activePopupWidget(), each)
    desk.settle()


def examples(app, task):
    return [(each.message.id, each.wanted, each.sentence) for each in app.tasks.examples(task.id)]


def test_a_clash_shows_both_sides_and_what_to_do(desk, app, tmp_path):
    app.set_setting("inference", False)
    Diary(app, tmp_path).add(calendar(vevent(), vevent(uid="2", summary="Dr. Ames. Bring the forms")))
    app.run(["ruminate"])
    page = desk.start().page("Today")
    blocks = [(each.style, each.text) for each in page.pane.document.blocks]
    assert blocks[3:6] == [
        ("heading", "What to do next"),
        ("text", "Move or cancel one of them."),
        ("heading", "Both sides"),
    ]
    assert {text.partition("\n")[0] for _, text in blocks[6:]} == {"Stock review", "Dr. Ames. Bring the forms"}
    desk.press("X")
    assert desk.titles() == []
    desk.undo()
    assert desk.titles()[1].startswith("Two places at once")


def test_this_too_teaches_the_selected_words_and_can_be_forgotten(desk, app, world, task):
    message = world.receive("Good morning. Your crate is stuck at customs.")
    world.index()
    page = desk.start().page("Search")
    page.words.clearFocus()
    page.reveal(Ref("message", message.id))
    desk.settle()
    page.pane.document.find("Your crate is stuck at customs.")
    pick(desk, "Y")
    taught = [(message.id, True, "Your crate is stuck at customs.")]
    assert examples(app, task) == taught
    desk.page("Tasks")
    assert "This too" in desk.details()
    pick(desk, "F")
    assert examples(app, task) == []
    desk.undo()
    assert examples(app, task) == taught


def test_not_this_asks_which_message_of_a_result(desk, app, world, task):
    for body in ("Your delivery is late.", "The milk delivery is late again today."):
        world.receive(body)
    app.run(["index", "tick"])
    [entry] = app.tasks.log(task=task.id)
    desk.start().window.reveal(Ref("entry", entry.id))
    desk.settle()
    pick(desk, "N", 1)
    assert examples(app, task) == [(entry.messages[1], False, "")]
    desk.undo()
    assert examples(app, task) == []


def test_what_was_learned_is_explained_overruled_and_reset(desk, app, world):
    app.set_setting("inference", False)
    world.receive("Please: piano?")
    for thing in ("van", "gate", "lease", "roof", "badge", "boiler"):
        world.receive(f"Please: {thing}?", sender=Party("Nils Berg", "nils@example.org"), subject=thing)
        world.advance(minutes=5)
    world.index()
    first, *noisy, last = world.items()
    app.corrections.set_status([first.id], "done")
    app.corrections.set_status([each.id for each in noisy], "dismissed")
    reason = "You dismissed 5 of 5 items from Nils Berg."
    desk.start().page("Today")
    desk.show_list("Maybe")
    assert desk.rows()[0].detail.startswith(reason) and reason in desk.details()
    desk.press("K")
    assert "You Owe 1" in desk.tabs()
    desk.undo()
    desk.page("Settings").switcher.setCurrentIndex(4)
    desk.until(lambda: desk.says(reason))
    desk.click("Reset…")
    desk.click("Reset", desk.dialog(QMessageBox))
    desk.until(lambda: not desk.says(reason))
    assert not app.memory.concept(last.id).demoted and not desk.button("Reset…").isEnabled()
