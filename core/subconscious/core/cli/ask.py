"""Defines the `ask` command, which `main` registers."""

from typing import Annotated

import typer

from subconscious.core.app import App, one_line
from subconscious.core.cli.common import Json, Limit, app_of, status_line
from subconscious.core.cli.light.output import say, show, warning_line, when
from subconscious.core.domain.reports.answer import DEFAULT_EVIDENCE, UNKNOWN, Answer, Citation

commands = typer.Typer()


@commands.command(context_settings={"ignore_unknown_options": True})
def ask(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In plain words.")],
    limit: Limit = DEFAULT_EVIDENCE,
    as_json: Json = False,
) -> None:
    """Answer a question from memory, with the evidence."""
    app = app_of(context)
    answer = app.ask.find(" ".join(question), limit)
    if as_json:
        show(True, app.ask.finish(answer).json(), "")
        return
    # The evidence comes first, since the model may take a while and the end of the output is what stays in view.
    if answer.evidence:
        lines = [_citation_line(number, each, app) for number, each in enumerate(answer.evidence, 1)]
        say("\n".join(["Evidence" if answer.text or answer.pending else "Nearest passages", *lines, ""]))
    with status_line() as status:
        if answer.pending:
            status("Asking the local model…")
        answer = app.ask.finish(answer)
    say(_answer_text(answer))


def _citation_line(number: int, citation: Citation, app: App) -> str:
    facts = (
        f"item {citation.concept.id}" if citation.concept else "",
        f"message {citation.message_id} from {citation.author}",
        f"in {citation.attachment}" if citation.attachment else "",
        one_line(citation.subject, 60),
        f"{citation.source}, {when(citation.timestamp, app)}",
        "outdated" * citation.outdated,
    )
    details = one_line("; ".join(filter(None, facts)))
    return f"{f'[{number}]':>5}  “{one_line(citation.quote)}”\n       {details}{warning_line(citation.warning)}"


def _answer_text(answer: Answer) -> str:
    lead = "Best quote: " if answer.basis == "quote" else ""
    return "\n".join([lead + (answer.text or UNKNOWN), *answer.notes])
