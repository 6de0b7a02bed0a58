"""Defines the `model` command, which `main` registers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from subconscious.core.app import App
from subconscious.core.cli.common import Json, Limit, SecretStdin, app_of, group, read_secret, status_line
from subconscious.core.cli.light.output import DEFAULT_LIMIT, say, show, show_list, warn

if TYPE_CHECKING:
    from subconscious.core.domain.reports.status import ModelChoice
    from subconscious.models.install.download import Progress

commands = typer.Typer()
model = group(commands, "model", "List, fetch, choose and check the language model.")


def _line(choice: "ModelChoice") -> str:
    entry = choice.entry
    marks = {
        "installed": choice.path,
        "in use": choice.in_use,
        "recommended": choice.recommended,
        "unmeasured": not choice.measured,
    }
    state = ", ".join(mark for mark, holds in marks.items() if holds)
    return f"{entry.name:14} {entry.download_bytes / 1e9:4.1f} GB  {entry.title}" + (f"  ({state})" if state else "")


@contextmanager
def _reporting() -> Iterator["Callable[[Progress], None]"]:
    """Print a line for each stage and, on a terminal, the percentage done."""
    stages = set()
    with status_line() as update:

        def report(progress: "Progress") -> None:
            if progress.stage not in stages:
                stages.add(progress.stage)
                update("")
                warn(progress.stage)
            if progress.total:
                update(f"  {progress.percent}%")

        yield report


def fetch(app: App, name: str | None, cancel: threading.Event | None = None) -> "ModelChoice":
    with _reporting() as report:
        return app.models.get(name, report, cancel)


@model.command("list")
def list_models(context: typer.Context, limit: Limit = DEFAULT_LIMIT, as_json: Json = False) -> None:
    """Show the catalogue."""
    show_list(as_json, app_of(context).models.all()[: limit or None], _line, "")


@model.command()
def get(context: typer.Context, name: Annotated[str | None, typer.Argument()] = None, as_json: Json = False) -> None:
    """Download a model, by default the best that fits this machine. An interrupted download resumes."""
    app = app_of(context)
    choice = fetch(app, name and name.lower())
    hint = "" if choice.in_use else f" `subconscious model use {choice.entry.name}` switches to it."
    show(as_json, choice.json(), f"{choice.entry.title} is ready.{hint}")
    if fault := app.models.llama_fault():
        warn(fault)


@model.command()
def use(context: typer.Context, name_or_path: str, as_json: Json = False) -> None:
    """Choose a model of the catalogue, or any GGUF file."""
    app = app_of(context)
    chosen = app.models.use(name_or_path)
    show(as_json, {"name": chosen}, f"Using {chosen}. {app.models.error() or ''}".strip())


@model.command()
def check(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A model of the catalogue, a GGUF file, or `endpoint`.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Use all the examples, which takes twice as long.")] = False,
    as_json: Json = False,
) -> None:
    """Try a model on made-up examples, set its thresholds, and say what it can be trusted with. Takes minutes."""
    with _reporting() as report:
        result = app_of(context).models.check(name, report, full=full)
    show(as_json, result.json(), "\n".join(result.lines()))


@model.command()
def key(context: typer.Context, secret_stdin: SecretStdin = False) -> None:
    """Keep the key of `deep_endpoint` in the keyring. An empty one deletes it."""
    secret = read_secret("key", secret_stdin)
    app_of(context).models.set_endpoint_key(secret)
    say("The key is in the keyring." if secret else "The key is deleted.")
