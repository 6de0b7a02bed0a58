"""Builds the details of several items at once: the selected ones, or the stale ones. Today and `lookup` call it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from subconscious.core.app import App, UserError, counted, one_line
from subconscious.core.domain.concept import Concept
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Block, Detail, Ref, Row, section
from subconscious.desktop.details.concepts import TITLE_CHARACTERS, concept_row
from subconscious.desktop.details.item_actions import item_actions
from subconscious.desktop.formatting import joined

LISTED = 50


def selection_detail(app: App, ref: Ref) -> Detail:
    items, now = [], app.now()
    for part in (each for each in ref.parts if each.kind == "concept"):
        # A mute or a merge may have hidden it since it was selected.
        with suppress(UserError):
            items.append(app.memory.concept(part.id))
    items = [each for each in items if each.kind != "person"]
    blocks = [Block("title", f"{counted(len(items), 'item') if items else 'No item'} selected")]
    if unseen := ref.id - len(ref.parts):
        blocks.append(Block("text", f"Left out, until you scroll there: {counted(unseen, 'row')}.", tone="warning"))
    if others := len(ref.parts) - len(items):
        blocks.append(Block("text", f"Actions skip {counted(others, 'row')} of other kinds.", tone="muted"))
    return Detail([*blocks, *section("The items", _listed(items, now))], item_actions(app, items, now))


def stale_row(count: int) -> Row:
    return Row(f"Clear {counted(count, 'stale item')}?", Ref("stale"), "done", "Untouched for two weeks", "accent")


def stale_detail(app: App, ref: Ref) -> Detail:
    stale = app.corrections.stale()
    about = "Nothing has touched these for two weeks. Dismissed items stay searchable, and Undo brings them back."
    blocks = [Block("title", stale_row(len(stale)).title), Block("text", about)]
    kept = "Kept. You will be asked again only about newer ones."
    actions = [
        Command.CLEAR_STALE.does(lambda window: window.correct(lambda app: app.corrections.clear_stale())),
        Command.KEEP_STALE.does(lambda window: window.perform(lambda app: app.corrections.keep_stale(), kept)),
    ]
    return Detail([*blocks, *section("The items", _listed(stale, app.now()))], actions)


def _listed(items: Sequence[Concept], now: datetime) -> list[Block]:
    rows = [concept_row(each, now) for each in items[:LISTED]]
    blocks = [
        Block("quote", row.title, one_line(joined(row.note, row.detail, row.side), TITLE_CHARACTERS), link=row.ref)
        for row in rows
    ]
    return blocks + [Block("text", f"And {len(items) - LISTED:,} more.", tone="muted")] * (len(items) > LISTED)
