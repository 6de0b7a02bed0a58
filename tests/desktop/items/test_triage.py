"""Editing, merging, snoozing, adding, tracking, muting and exporting items in the window."""

import csv
from datetime import date
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMenuBar

from subconscious.desktop.commands import Command
from subconscious.desktop.content import Ref
from subconscious.desktop.dialogs.add_task import AddTaskDialog
from subconscious.desktop.dialogs.items.add import AddItemDialog
from subconscious.desktop.dialogs.items.export import ExportDialog
from subconscious.desktop.dialogs.items.merge import MergeDialog
from subconscious.desktop.dialogs.items.snooze import SnoozeDialog
from subconscious.desktop.widgets.actions import ActionMenu

BUDGET, VENUE, PLAN = (
    "Could you send the budget by today?",
    "Can you book the venue by Friday?",
    "I'll share the floor plan.",
)


@pytest.fixture
def page(desk, inbox):
    return desk.start().page("Today")


def statuses(world):
    return [each.status for each in world.items()]


def enter(desk, field, text):
    field.setText(text)
    desk.settle()
    desk.qtbot.keyClick(field, Qt.Key.Key_Return)
    desk.settle()


def menu(desk, title):
    found = next(each for each in desk.window.findChild(QMenuBar).findChildren(ActionMenu) if each.title() == title)
    found.aboutToShow.emit()
    return {each.text(): each for each in found.actions() if each.isVisible()}


def test_an_edit_in_place_stores_only_what_was_changed(desk, inbox, page):
    desk.press("E")
    fields = page.pane.editor.fields
    assert [each.text() for each in fields.values()] == [BUDGET, "2026-03-10", "me"]
    assert "Who acts" not in desk.details() and "It is the last piece." in desk.details()
    fields["body"].setText("<b>Budget</b> & more")
    enter(desk, fields["due"], "soonish")
    assert desk.says("is not a date") and not inbox.items()[0].edited
    enter(desk, fields["due"], "Thursday")
    item = inbox.items()[0]
    assert (item.body, item.due, item.edited) == ("<b>Budget</b> & more", date(2026, 3, 12), {"body", "due"})
    assert not page.pane.editor.isVisible() and page.focusWidget() is page.list
    assert "<b>Budget</b> & more" in desk.details() and "Messages say\tToday" in desk.details()
    desk.undo()
    assert inbox.items()[0].body == BUDGET


def test_escape_drops_an_edit_and_moving_on_keeps_it(desk, inbox, page, qtbot):
    title = page.pane.editor.fields["body"]
    desk.press("E")
    title.setText("Dropped")
    qtbot.keyClick(desk.button("Save"), Qt.Key.Key_X)
    qtbot.keyClick(title, Qt.Key.Key_Escape)
    desk.press("E")
    assert title.text() == BUDGET
    title.setText("Kept")
    desk.press("Down")
    assert [(each.body, each.status) for each in inbox.items()[:2]] == [("Kept", "open"), (VENUE, "open")]
    assert VENUE in desk.details()


def test_several_are_settled_and_undone_in_one_step(desk, inbox, page):
    desk.press("Shift+Down")
    assert "2 items selected" in desk.details()
    page.reload()
    desk.settle()
    desk.press("D")
    assert statuses(inbox) == ["done", "done", "open"]
    desk.undo()
    assert statuses(inbox) == ["open"] * 3


def test_several_are_handed_on_and_keep_their_dates(desk, inbox, page):
    desk.press("Ctrl+A", "E")
    assert not page.pane.editor.fields["body"].isVisible()
    enter(desk, page.pane.editor.fields["owner"], "Omar")
    assert [(each.owner, each.due.day) for each in inbox.items()[:2]] == [("Omar", 10), ("Omar", 13)]


def test_space_picks_rows_and_escape_keeps_one(desk, page):
    desk.press("Ctrl+Down", "Space")
    assert len(page.list.ref.parts) == 2
    desk.press("Esc")
    assert page.list.ref.kind == "concept" and VENUE in desk.details()


def test_undo_goes_back_step_by_step_and_selects_what_returns(desk, inbox, page):
    desk.press("X", "D")
    undo = menu(desk, "&Edit")["Undo"]
    for expected in (["dismissed", "open", "open"], ["open"] * 3):
        undo.trigger()
        desk.settle()
        assert statuses(inbox) == expected
    assert BUDGET in desk.details()
    undo.trigger()
    desk.until(lambda: desk.says("nothing to undo"))


def test_a_doubled_key_is_one_step(desk, inbox, page, qtbot):
    qtbot.keyClicks(page.list, "dd")
    desk.settle()
    assert statuses(inbox) == ["done", "open", "open"]
    desk.undo()
    assert statuses(inbox) == ["open"] * 3


def test_a_snooze_warns_before_and_after_it_passes_the_date(desk, inbox, page):
    desk.press("Down", "Shift+S")
    dialog = desk.dialog(SnoozeDialog)
    assert dialog.outcome.text() == "Back tomorrow at 08:00."
    dialog.calendar.setSelectedDate(dialog.calendar.selectedDate().addDays(5))
    desk.until(lambda: "after it is due" in dialog.outcome.text())
    enter(desk, dialog.words, "2020-01-01")
    assert "not a time in the future" in dialog.outcome.text()
    enter(desk, dialog.words, "in 2 weeks")
    assert inbox.items()[1].snoozed_until.date() == date(2026, 3, 24) and desk.says("after it is due")


def test_what_waits_for_a_reply_is_listed_as_snoozed(desk, inbox, page):
    desk.show_list("Waiting")
    desk.press("U", "Right")
    assert desk.titles() == [PLAN] and desk.rows()[0].note.startswith("Snoozed until they reply")
    desk.press("R")
    assert "Waiting 1" in desk.tabs()


def test_an_item_is_merged_into_one_that_is_searched_for(desk, page):
    desk.press("G")
    dialog = desk.dialog(MergeDialog)
    assert {row.title for row in dialog.list.rows.rows.values()} == {VENUE, PLAN}
    enter(desk, dialog.words, "ven")
    assert desk.titles() == ["Needs you", VENUE] and BUDGET in desk.details()
    desk.undo()
    assert BUDGET in desk.titles()


def test_selected_items_are_merged_into_the_chosen_one(desk, page):
    desk.press("Shift+Down", "G")
    desk.click("Merge", desk.dialog(MergeDialog))
    assert desk.titles() == ["Needs you", BUDGET]


def test_a_typed_item_is_previewed_added_and_selected(desk, page):
    desk.click("Add Item…")
    dialog = desk.dialog(AddItemDialog)
    dialog.words.setText("call the bank Friday")
    desk.until(lambda: desk.says("Call the bank\nDue Fri 13 Mar", dialog))
    enter(desk, dialog.words, "call the bank Friday")
    assert "Call the bank" in desk.titles() and "call the bank Friday" in desk.details()
    assert not desk.button("Mute")


def test_the_tray_adds_an_item_with_no_window_and_the_window_can_undo_it(desk, inbox):
    desk.start().window.closed.disconnect()
    desk.shell._drop_window()
    next(each for each in desk.shell.tray.menu.actions() if each.text() == "Add Item…").trigger()
    enter(desk, desk.dialog(AddItemDialog).words, "water the plants today")
    assert desk.window is None and desk.shell.item_box is None
    desk.page("Today")
    assert "Water the plants" in desk.titles()
    menu(desk, "&Edit")["Undo"].trigger()
    desk.settle()
    assert "Water the plants" not in desk.titles()


def test_add_task_offers_a_to_do_as_an_item(desk, app, page):
    tasks = len(app.tasks.all())
    desk.window.add_task()
    dialog = desk.dialog(AddTaskDialog)
    dialog.words.setText("Tell me when anyone mentions the lease")
    desk.until(dialog.add.isEnabled)
    assert not dialog.add_item.isVisible()
    dialog.words.setText("Buy a present by Saturday")
    desk.until(dialog.add_item.isVisible)
    desk.qtbot.keyClick(dialog.words, Qt.Key.Key_Return)
    desk.settle()
    assert "Buy a present" in desk.titles() and len(app.tasks.all()) == tasks


@pytest.mark.parametrize("selected", ["", "The spare key is with Omar."])
def test_a_message_or_its_selected_sentence_is_tracked(desk, inbox, page, selected):
    message = inbox.receive("The depot opens again on Monday. 🎉 The spare key is with Omar.")
    inbox.index()
    page.pane.follow(Ref("message", message.id))
    desk.settle()
    page.pane.document.find(selected)
    desk.click("Track Selection" if selected else "Track This")
    assert inbox.items()[-1].quote == (selected or "The depot opens again on Monday.")
    assert page.pane.ref == Ref("concept", inbox.items()[-1].id)


def test_only_a_messages_words_can_be_tracked_from_an_item(desk, inbox, page):
    page.pane.document.find("Who acts")
    assert not desk.button("Track Selection")
    page.pane.document.find("It is the last piece.")
    desk.press("T")
    assert inbox.items()[-1].quote == "It is the last piece."


def test_a_mute_takes_one_key_and_is_lifted_in_settings(desk, app, page):
    assert desk.button("Mute").accessibleName() == "Mute Dana Reyes"
    desk.press("M")
    assert desk.titles() == [] and desk.says("with 3 open items")
    settings = desk.page("Settings")
    settings.switcher.setCurrentIndex(4)
    desk.click("Unmute")
    enter(desk, settings.corrections.who, "<i>shop</i>")
    assert [each.who for each in app.corrections.mutes()] == ["<i>shop</i>"] and desk.says("No message so far")
    desk.page("Today")
    assert BUDGET in desk.titles()


def test_stale_items_are_cleared_in_one_step_or_kept(desk, app, world):
    app.set_setting("inference", False)
    things = "keys map rota lease badge deck memo quote photos audit ledger menu"
    for thing in things.split():
        world.receive(f"Could you send the {thing}?", conversation=thing)
    world.index()
    world.advance(days=20)
    desk.start().page("Today")
    assert desk.titles() == ["Tidy up", "Clear 12 stale items?"] and "send the rota" in desk.details()
    desk.press("C")
    assert set(statuses(world)) == {"dismissed"}
    desk.undo()
    desk.press("K")
    assert desk.titles() == [] and set(statuses(world)) == {"open"}


def test_export_follows_the_chosen_format(desk, page, tmp_path):
    menu(desk, "&File")["Export Open Items…"].trigger()
    dialog = desk.dialog(ExportDialog)
    dialog.findChild(QLineEdit).setText(str(tmp_path / "mine"))
    dialog.accept()
    desk.until(lambda: desk.says("Exported 3 items to mine.csv"))
    with (tmp_path / "mine.csv").open(encoding="utf-8-sig") as file:
        assert {each["title"] for each in csv.DictReader(file)} == {BUDGET, VENUE, PLAN}


def test_every_action_has_its_own_key_in_the_menu_and_a_name(desk, page):
    offered = page.pane.offered
    assert len({each.key for each in offered}) == len(offered) == len(menu(desk, "&Actions"))
    assert all(text.partition("\t")[2] for text in menu(desk, "&Actions"))
    assert all(not each.shortcut().isEmpty() for each in menu(desk, "&File").values())
    shown = [each for each in page.findChildren(QAbstractButton) if each.isVisible()]
    assert all(each.accessibleName() and each.accessibleDescription().startswith("Key: ") for each in shown)


def test_a_key_works_in_the_open_menu(desk, inbox, page, qtbot):
    desk.press("?")
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_W)
    desk.settle()
    assert inbox.items()[0].snoozed_until.date() == date(2026, 3, 16)


def test_a_right_click_that_outruns_the_pane_opens_that_rows_menu(desk, inbox, page, qtbot):
    qtbot.keyClick(page.list, Qt.Key.Key_Down)
    page.list.customContextMenuRequested.emit(QPoint())
    desk.until(QApplication.activePopupWidget)
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_D)
    desk.settle()
    assert statuses(inbox) == ["open", "done", "open"]


def test_the_guide_has_the_key_of_every_action_without_a_button():
    guide = (Path(__file__).parents[3] / "docs/guides/desktop.md").read_text(encoding="utf-8")
    assert all(not QKeySequence(each.key).isEmpty() for each in Command)
    assert [each for each in Command if each.tucked and f"| {each.key}" not in guide] == []
