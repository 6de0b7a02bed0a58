"""What the hook adds to a conversation: at its start, and with a prompt."""

from datetime import datetime, timedelta
from pathlib import Path

from subconscious.core.agents.cues import Cues
from subconscious.core.agents.journal import Given, Journal
from subconscious.core.agents.relevance import bearing_on
from subconscious.core.agents.view import View
from subconscious.core.agents.wording import concept_line, freshness, is_behind, paragraphs, section
from subconscious.core.clock import Clock
from subconscious.core.context import Context
from subconscious.core.home import Home
from subconscious.core.rumination.quoting import DATA_NOTICE
from subconscious.core.store.agents import AgentStore, is_ready

SOON = timedelta(hours=48)
# What is overdue is owed all the more, until it has been so for this long.
OVERDUE = timedelta(days=14)
MAX_OWED_LINES = 6
MAX_PROMPT_LINES = 3
MAX_SOURCE_LINES = 4
# Past 10,000, clients put a preview and a file's path in its place.
MAX_CHARACTERS = 9500


def injection(folder: str | None, now: str | None, conversation: str, cues: Cues | None, resumed: bool) -> str:
    """Without `cues` it is the conversation's start. It neither creates nor upgrades a home."""
    home = Home(Path(folder) if folder else None)
    if not is_ready(home.database):
        return ""
    context = Context(home, Clock(datetime.fromisoformat(now) if now else None))
    try:
        if not context.settings.enabled:
            return ""
        AgentStore(context.store.db).skip_syncing()
        return at_start(context, conversation, resumed) if cues is None else for_prompt(context, conversation, cues)
    except Exception as error:
        from subconscious.core.logs import explain, log, log_to_file

        log_to_file(home)
        log.warning("The hook gave nothing. %s", explain(error))
        return ""
    finally:
        context.store.db.close()


def at_start(context: Context, conversation: str, resumed: bool) -> str:
    """A conversation that is not `resumed` is new, cleared or compacted, and holds nothing that it was given."""
    # A prompt has no use for it, and prompts are what the user waits for.
    from subconscious.core.rumination.buffer import block_of, preconscious

    view, now, zone = View(context), context.now(), context.settings.zone
    thoughts = preconscious(context)
    owed = view.owed(now - OVERDUE, now + SOON)
    # Where not all fit, what can still be met goes first, and then what was missed last.
    late = [concept for concept in owed if (concept.due_moment(zone) or now) < now]
    shown = [*owed[len(late) :], *reversed(late)][:MAX_OWED_LINES]
    behind = [freshness(source, now) for source in view.sources if is_behind(source, now)]
    while True:
        title = "From Subconscious, what the user owes within 48 hours or is late with"
        text = paragraphs(
            block_of(thoughts) or (DATA_NOTICE if shown else ""),
            section(title, [concept_line(concept, now) for concept in shown], len(owed)),
        )
        text = text and paragraphs(text, section("Not up to date", behind[:MAX_SOURCE_LINES], len(behind)))
        if len(text) <= MAX_CHARACTERS or not shown:
            break
        shown.pop()
    threads = [thought.thread for thought in thoughts]
    if text or (conversation and not resumed):
        given = Given("start", conversation, [each.id for each in shown], [each.id for each in threads], not resumed)
        Journal(context).record(given, text)
    return text


def for_prompt(context: Context, conversation: str, cues: Cues) -> str:
    journal = Journal(context)
    # The best are chosen before those already given are dropped, so asking twice doesn't dredge up weaker ones.
    concepts = bearing_on(cues, View(context))[:MAX_PROMPT_LINES]
    told = journal.told(conversation) if concepts else set()
    if not (concepts := [concept for concept in concepts if concept.id not in told]):
        return ""
    title = "From Subconscious, what the user's mail, chat and notes hold on this"
    text = paragraphs(DATA_NOTICE, section(title, [concept_line(concept, context.now()) for concept in concepts]))
    journal.record(Given("prompt", conversation, [concept.id for concept in concepts]), text)
    return text
