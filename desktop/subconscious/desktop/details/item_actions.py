"""Builds the actions for one item or for several. `concepts` and `selection` call it."""

from collections.abc import Callable, Sequence
from datetime import datetime

from subconscious.core.app import App, one_line
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.reports.change import Change, MuteChoice
from subconscious.desktop.commands import Command
from subconscious.desktop.content import Action, Navigator

# Mute is offered for a selection of up to this many items.
MUTE_AT_MOST = 20
NAME_CHARACTERS = 60


def item_actions(app: App, items: Sequence[Concept], now: datetime) -> list[Action]:
    """Each action is offered if it suits any of the items, and then acts on those."""
    live = [each for each in items if each.status in ("open", "probably_done")]
    jobs = [each for each in live if each.kind != "decision"]
    ahead = [each for each in jobs if each.status == "open" and not each.has_lapsed(now)]
    away = [each for each in items if each.status != "open" or each.is_snoozed(now)]
    awake = [each for each in ahead if not each.is_snoozed(now)]
    answerable = [each for each in ahead if not (each.is_own or each.until_reply)]
    demoted = [each for each in awake if each.demoted and each.is_unsure]
    asked = all(each.status == "probably_done" for each in items)
    actions = [
        *_on(jobs, Command.DONE, lambda app, ids: app.corrections.set_status(ids, "done"), "Yes, Done" * asked),
        *_on(away, Command.REOPEN, lambda app, ids: app.corrections.set_status(ids, "open"), "No, Reopen" * asked),
        *_on(
            demoted,
            Command.KEEP,
            lambda app, ids: app.corrections.set_status(ids, "open"),
            in_full="Keep as a Real Item",
        ),
        *(_reply_action(app, items[0], can_reopen=bool(away)) if len(items) == 1 else []),
        *_on(awake, Command.SNOOZE, lambda app, ids: app.corrections.snooze(ids), in_full="Snooze to Tomorrow"),
        *_on(awake, Command.NEXT_WEEK, lambda app, ids: app.corrections.snooze(ids, "next Monday")),
        *([Command.SNOOZE_UNTIL.does(lambda window: window.snooze(ahead))] if ahead else []),
        *_on(answerable, Command.UNTIL_REPLY, lambda app, ids: app.corrections.snooze_until_reply(ids)),
        *_on(live, Command.DISMISS, lambda app, ids: app.corrections.set_status(ids, "dismissed")),
    ]
    if live:
        actions.append(Command.EDIT.does(lambda window: window.edit(live)))
        actions.append(Command.MERGE.does(lambda window: window.merge(live)))
    return [*actions, *_mute_actions(app, items)]


def _on(
    items: Sequence[Concept],
    command: Command,
    change: Callable[[App, list[int]], Change],
    label: str = "",
    in_full: str = "",
) -> list[Action]:
    def run(window: Navigator) -> None:
        window.correct(lambda app: change(app, [each.id for each in items]))

    return [command.does(run, label, in_full=in_full)] if items else []


def _reply_action(app: App, item: Concept, can_reopen: bool) -> list[Action]:
    if (purpose := app.replies.purpose(item)) is None:
        return []
    named = Command.NUDGE if purpose == "nudge" else Command.REPLY
    return [(Command.REPLY_ANYWAY if can_reopen else named).does(lambda window: window.reply(item), named.label)]


def _mute_actions(app: App, items: Sequence[Concept]) -> list[Action]:
    """One press mutes the narrowest choice. Where the items have different ones, the user has to choose."""
    offers = [app.corrections.mute_choices(each.id) for each in items] if len(items) <= MUTE_AT_MOST else []
    choices = {each.who: _mute(each) for offer in offers for each in offer}
    firsts = {offer[0].who for offer in offers if offer}
    if len(firsts) != 1:
        return Command.MUTE.offers(list(choices.values()))
    first = choices.pop(firsts.pop())
    return [Command.MUTE.does(first.run, in_full=first.label), *Command.MUTE_OTHER.offers(list(choices.values()))]


def _mute(choice: MuteChoice) -> Action:
    label = one_line(choice.label, NAME_CHARACTERS)
    return Action(label, lambda window: window.correct(lambda app: app.corrections.mute(choice.who)))
