"""Defines the `config` command, which `main` registers."""

from typing import Annotated, Any

import typer

from subconscious.core.app import DECLARED, known_key
from subconscious.core.cli.common import Json, app_of, group
from subconscious.core.cli.light.output import show

commands = typer.Typer()
config = group(commands, "config", "Show or change the settings.", lists=True)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ", ".join(value) if isinstance(value, tuple) else str(value)


@config.callback()
def everything(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        app = app_of(context)
        values = {key: getattr(app.settings, key) for key in DECLARED}
        lines = [
            f"{f'{key} = {_plain(value)}':36}  # {DECLARED[key].metadata['meaning']}" for key, value in values.items()
        ]
        show(as_json, values, "\n".join([f"# {app.home.settings}", *lines]))


@config.command()
def get(context: typer.Context, key: str, as_json: Json = False) -> None:
    """Print one setting."""
    value = getattr(app_of(context).settings, known_key(key))
    show(as_json, value, _plain(value))


@config.command("set", context_settings={"ignore_unknown_options": True})
def change(
    context: typer.Context, key: str, value: Annotated[list[str], typer.Argument()], as_json: Json = False
) -> None:
    """Change one setting. A running app follows at once."""
    app, name = app_of(context), known_key(key)
    app.set_setting(name, ("," if DECLARED[name].default == () else " ").join(value))
    stored = getattr(app.settings, name)
    show(as_json, {name: stored}, f"{name} = {_plain(stored)}")
