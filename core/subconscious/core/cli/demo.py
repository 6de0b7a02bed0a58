"""Defines the `demo` command, which `main` registers."""

import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import typer

from subconscious.core.app import App, chosen_model, counted, one_line, sample_home
from subconscious.core.cli.agenda import agenda_text, brief_text
from subconscious.core.cli.common import Json, fail_on, status_line
from subconscious.core.cli.light.listings import concept_line, loops_text
from subconscious.core.cli.light.output import Listed, say, show, warn
from subconscious.core.cli.models import fetch
from subconscious.core.cli.rumination import thread_line
from subconscious.core.domain.search import Filter
from subconscious.models.language import ModelError

commands = typer.Typer()

LOOK_SECONDS = 0.2


@commands.command()
def demo(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to keep it.")] = None,
    model: Annotated[bool, typer.Option(help="Fetch the language model if need be, and phrase with it.")] = True,
    as_json: Json = False,
) -> None:
    """Replay a fictional week in a home of its own, and print what was found."""
    # The sample is phrased by the model that the user chose.
    chosen = chosen_model(context.obj.home)
    context.obj.home = sample_home(home)
    app: App = context.obj.app
    app.set_setting("model", chosen)
    tell = (lambda text: None) if as_json else say
    cancel = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            missing = model and not (app.status().model_installed or app.models.llama_fault())
            download = pool.submit(fetch, app, None, cancel) if missing else None
            with status_line() as update:
                problems = app.replay_sample(update)
            tell(_findings(app))
            if model:
                _wait_for_model(app, download)
        except ModelError as error:
            warn(f"{error} Until then, titles stay as the reader wrote them.")
        finally:
            cancel.set()
    app.set_setting("inference", model)
    if model and app.status().model_installed and not app.models.llama_fault():
        warn(f"Phrasing the items and running the tasks with {app.status().model}. This can take a few minutes.")
    titles = {concept.id: concept.body for concept in app.memory.concepts(limit=0)}
    problems += [problem for outcome in app.run(["index", "tick"]).values() for problem in outcome.problems]
    app.set_setting("inference", True)
    tell(_model_results(app, titles))
    lists: dict[str, Sequence[Listed]] = {
        "concepts": app.memory.concepts(limit=0),
        "agenda": app.agenda().events,
        "threads": app.rumination.threads(0),
        "log": app.tasks.log(0),
    }
    found = {name: [record.json() for record in records] for name, records in lists.items()}
    closing = f"To look around, set SUBCONSCIOUS_HOME={app.home.folder} and try `subconscious search lease`."
    show(as_json, {"home": str(app.home.folder), **found}, closing)
    fail_on(problems)


def _wait_for_model(app: App, download: Future[Any] | None) -> None:
    """Waits for the download and for llama.cpp. Raises `ModelError` as soon as either has failed."""
    if "compile" in app.models.setup():
        warn("The language model adds to this once llama.cpp is compiled. Ctrl+C stops here.")
    while True:
        compiling, downloading = "compile" in app.models.setup(), download and not download.done()
        if fault := app.models.llama_fault():
            raise ModelError(fault)
        if download and not downloading:
            download.result()
        if not (compiling or downloading):
            return
        time.sleep(LOOK_SECONDS)


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([title, *lines, "", ""]) if lines else ""


def _meetings(app: App) -> str:
    """The agenda, and the brief of the meeting that has the most to bring to it."""
    days = app.agenda()
    briefs = [app.brief(event.id) for event in days.events]
    fullest = max(briefs, key=lambda each: len((*each.owed, *each.waiting, *each.decisions, *each.concerns)))
    return f"{agenda_text(days, app)}\n\nThe brief before a meeting: {brief_text(fullest, app)}"


def _findings(app: App) -> str:
    status = app.status()
    settled = app.memory.concepts(Filter(statuses=("done", "probably_done")))
    asked = app.memory.open_items().probably_done.ids()
    sections = {
        "Settled by a reply": [concept_line(concept, app) for concept in settled if concept.id not in asked],
        "Decisions": [concept_line(concept, app) for concept in app.memory.concepts(Filter(kind="decision"))],
        "Concerns": [concept_line(concept, app) for concept in app.memory.concepts(Filter(kind="concern"))],
        "People": [f"{each.id:>5}  {each.body}" for each in app.memory.concepts(Filter(kind="person"))],
        "Threads of thought": [thread_line(thread, app) for thread in app.rumination.threads()],
    }
    return (
        f"A fictional week: {counted(status.messages, 'message')} from {counted(len(status.sources), 'source')}.\n\n"
        f"{_meetings(app)}\n\n{loops_text(app)}\n\n"
        + "".join(_section(title, lines) for title, lines in sections.items())
    ).rstrip("\n") + "\n"


def _model_results(app: App, titles: Mapping[int, str]) -> str:
    """`titles` are the reader's, from before the language model ran."""
    phrased = [
        f"{concept.id:>5}  {concept.body}\n       “{one_line(concept.quote)}”"
        for concept in app.memory.concepts(limit=0)
        if concept.kind != "person" and concept.body != titles.get(concept.id, concept.body)
    ]
    results = [
        "\n       ".join([f"{entry.id:>5}  {entry.task_title}", *entry.result.splitlines()])
        for entry in app.tasks.log()
        if entry.state != "noop"
    ]
    return (_section("As the model phrases them", phrased) + _section("Tasks", results)).removesuffix("\n")
