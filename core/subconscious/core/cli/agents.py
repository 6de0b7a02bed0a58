"""Defines the `connect`, `agents`, `mcp` and `hook` commands, which `main` registers."""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from subconscious.core.app import App, UserError
from subconscious.core.cli.common import Json, Limit, app_of, group, interactive
from subconscious.core.cli.light.output import DEFAULT_LIMIT, say, show, show_list, when

if TYPE_CHECKING:
    from subconscious.core.domain.reports.agent_clients import ClientStatus, ConnectPlan

commands = typer.Typer()
agents = group(
    commands, "agents", "List agent clients and whether they are connected, or read what they were given.", lists=True
)


@commands.command()
def connect(
    context: typer.Context,
    client: Annotated[str, typer.Argument(metavar="CLIENT", help="claude-code, claude-desktop, cursor or codex.")],
    share: Annotated[list[str] | None, typer.Option(metavar="SOURCE", help="Share it. May be repeated.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing. It shares only what --share names.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take Subconscious out of the client's settings.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the change.")] = False,
    as_json: Json = False,
) -> None:
    """Give an agent client the hook and the MCP tools, and choose which sources agents see."""
    from subconscious.core.domain.reports.agent_clients import CLOUD_WARNING

    if undo and share:
        raise UserError("--undo shares nothing.", "Leave --share out.")
    app = app_of(context)
    names = [app.sources.named(name).name for name in share or ()]
    plan = app.agents.plan(client, undo)
    if not as_json:
        say(_planned(plan) if undo else f"{_planned(plan)}\n\n{CLOUD_WARNING}\n")
    if not (yes or undo or dry_run):
        if interactive() and not as_json:
            if plan.changes and not typer.confirm(f"Connect {plan.title}?"):
                say("Nothing was changed.")
                return
            names = names or _ask_sources(app)
        elif plan.changes or names:
            raise UserError("Nothing was changed.", "Add --yes to go ahead, and --share SOURCE for each to share.")
    if not dry_run:
        plan = app.agents.undo(client) if undo else app.agents.connect(client, names)
    shared = [source.name for source in app.agents.sources() if source.share]
    facts = {"applied": not dry_run, "shared": shared, "warning": CLOUD_WARNING}
    show(as_json, plan.json() | facts, "Nothing was changed." if dry_run else _outcome(plan, shared))


def _planned(plan: "ConnectPlan") -> str:
    if plan.changes:
        return f"The change to {plan.title}'s settings; the rest of them stays as it is.\n\n{plan.text}"
    return f"{plan.title} is {'not' if plan.undo else 'already'} connected."


def _ask_sources(app: App) -> list[str]:
    unshared = [source for source in app.agents.sources() if not source.share]
    return [source.name for source in unshared if typer.confirm(f"Share {source.name} ({source.kind}) with agents?")]


def _outcome(plan: "ConnectPlan", shared: list[str]) -> str:
    lines = (
        [f"{plan.title} is {'disconnected' if plan.undo else 'connected'}. {plan.next_step}"] if plan.changes else []
    )
    if shared:
        lines.append(
            f"Shared with agents: {', '.join(shared)}. `subconscious source set SOURCE share false` ends that."
        )
    elif not plan.undo:
        lines.append(
            "No source is shared, so agents see nothing yet. `subconscious source set SOURCE share true` shares one."
        )
    return "\n".join(lines)


def _client_line(client: "ClientStatus") -> str:
    states = {
        "connected": f"connected. {client.gets}",
        "outdated": f"connected in part, or to another installation or home. Run `subconscious connect {client.name}`.",
        "not_connected": "not connected" if client.installed else "not found on this machine",
        "error": client.error,
    }
    return f"{client.name:<15} {states[client.state]}"


@agents.callback()
def list_clients(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        show_list(as_json, app_of(context).agents.clients()[: limit or None], _client_line, "")


@agents.command("log")
def show_log(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """Show what the hook injected and which items agents changed, newest first."""
    app = app_of(context)

    entries, lines = app.agents.log(limit), []
    for entry in entries:
        heading = f"{entry.id:>5}  {when(entry.timestamp, app)}  {entry.event}  {entry.conversation}".rstrip()
        lines.append(f"{heading}\n{textwrap.indent(entry.text, ' ' * 7)}")
    show(as_json, [entry.json() for entry in entries], "\n".join(lines) or "Agents have been given nothing yet.")


@commands.command()
def mcp(context: typer.Context) -> None:
    """Serve the MCP tools on standard input and output. A connected client starts this itself."""
    from subconscious.core.agents.server import build_server

    app = app_of(context)
    app.watch_for_damage()
    build_server(app).run()


# Here for --help. The real command is started before this tree is imported; see `entry`.
@commands.command()
def hook(
    home: Annotated[str | None, typer.Option(metavar="DIR", help="In place of SUBCONSCIOUS_HOME.")] = None,
) -> None:
    """Read a client's hook event as JSON and print the context to add, if any. Always exits 0."""
    from subconscious.core.agents.hook import run

    run(["--home", home] if home else [])
