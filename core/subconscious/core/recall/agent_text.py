"""Formats items, messages and sources for the hook and the MCP tools. Other people's words are always quoted."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.source import REMEMBER_KIND, TYPED_KIND, Source
from subconscious.core.domain.who import with_warning
from subconscious.core.text.quoting import MAX_QUOTE_CHARACTERS, QUOTE_MARK, day_name, inert, plain_name, quoted

MAX_ITEM_QUOTE_CHARACTERS = 240
MAX_SUBJECT_CHARACTERS = 60
# A live source that was last reached longer ago than this is behind.
BEHIND = timedelta(days=1)
# A date further from today than this is shown with its year.
SAME_SEASON = timedelta(days=120)

_STATUS = {"open": "", "probably_done": "probably done", "done": "done", "dismissed": "dismissed"}
# The other receipt roles are shown by their own names.
_RECEIPTS = {"progress": "an update"}


def when(moment: date, now: datetime) -> str:
    if isinstance(moment, datetime):
        local = moment.astimezone(now.tzinfo)
        return f"{when(local.date(), now)} {local:%H:%M}"
    return day_name(moment) + (f" {moment.year}" if abs(moment - now.date()) > SAME_SEASON else "")


def concept_line(concept: Concept, now: datetime) -> str:
    """Describe an item in one line. This quotes the original sentence, because `body` is a model's title."""
    asks = "an answer to an invitation" * concept.is_invitation
    facts = [asks, _role(concept, now), _due(concept, now), _STATUS[concept.status], "unconfirmed" * concept.is_unsure]
    if concept.snoozed_until and concept.is_snoozed(now):
        facts.append(f"snoozed until {when(concept.snoozed_until, now)}")
    file = concept.metadata.get("attachment")
    words = _quotation(concept.quote, concept.metadata.get("author") or "someone", concept.timestamp, now)
    line = f"Item {concept.id}, {', '.join(filter(None, facts))}: {words} {_origin(concept, file)}"
    if about := concept.metadata.get("about"):
        line += f" It refers to {quoted(about)}."
    if concept.receipts:
        last = concept.receipts[-1]
        day = when(last.timestamp.astimezone(now.tzinfo).date(), now)
        then = f"Then {_RECEIPTS.get(last.role, last.role)} on {day}"
        line += f" {'Its date follows the event' if last.role == 'dated' else then}: {quoted(last.quote)}"
    return with_warning(line, concept.warning)


def message_line(message: Message, words: str, now: datetime) -> str:
    """Describe a message in one line, quoting `words` from it."""
    what = "Note by an agent" if message.agent_written else "Note" if message.traits.notebook else "Message"
    forwarding = ", with forwarded text" if message.forwarded_parts else ""
    document = message.document_with(words)
    unread = "".join(f" The file {quoted(each.name)}: {each.problem}" for each in message.documents[:3] if each.problem)
    words = _quotation(words, message.writer, message.timestamp, now)
    origin = _origin(message, document.name if document else None)
    return with_warning(f"{what}{forwarding}: {words} {origin}{unread}", message.warning)


def in_file(name: str | None) -> str:
    return f", in the file {quoted(name, MAX_SUBJECT_CHARACTERS)}" if name else ""


def section(title: str, lines: Sequence[str], total: int | None = None) -> str:
    """Format a titled list that says how many of `total` were left out. Returns "" if there are no lines."""
    more = [f"{total - len(lines):,} more, not shown."] if total and total > len(lines) else []
    return "\n- ".join([f"{title}:", *lines, *more]) if lines else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def is_behind(source: Source, now: datetime) -> bool:
    stale = source.last_success is None or now - source.last_success > BEHIND
    return source.live and (stale or source.paused or source.error is not None)


def freshness(source: Source, now: datetime) -> str:
    """Describe how current a source is. Error text is left out because it can name hosts, files and folders."""
    last = source.last_success and when(source.last_success, now)
    if source.kind == REMEMBER_KIND:
        facts = ["notes left by agents, always current"]
    elif source.kind == TYPED_KIND:
        facts = ["items that the user typed, always current"]
    elif source.snapshot:
        facts = [f"imported {last}" if last else "imported", "not kept up to date"]
    else:
        facts = [f"last synced {last}" if last else "never synced"]
        facts += ["paused"] * source.paused + ["its latest sync had a failure"] * (source.error is not None)
    return f"{inert(source.name)}: {', '.join(facts)}"


def _role(concept: Concept, now: datetime) -> str:
    if concept.kind != "action_item":
        return concept.kind
    owner, counterpart = (name and _who(name) for name in (concept.owner, concept.counterpart))
    if concept.has_lapsed(now):
        return f"a plan for {owner or 'someone unknown'}" + (f" with {counterpart}" if counterpart else "")
    return f"owed by {owner or 'someone unknown'}" + (f" to {counterpart}" if counterpart else "")


def _who(name: str) -> str:
    """Senders choose their own names, so a name is quoted like their other words."""
    return "the user" if name == ME else quoted(plain_name(name))


def _due(concept: Concept, now: datetime) -> str:
    if concept.due is None:
        return ""
    if concept.has_lapsed(now):
        return f"passed {when(concept.due, now)}"
    late = concept.due < (now if isinstance(concept.due, datetime) else now.date())
    return f"{'was due' if late else 'due'} {when(concept.due, now)}"


def _quotation(text: str, author: str, written: datetime, now: datetime) -> str:
    day = written.astimezone(now.tzinfo).date()
    year = f" in {day.year}" if abs(day - now.date()) > SAME_SEASON else ""
    return quotation(text, author, day, MAX_ITEM_QUOTE_CHARACTERS) + year


def _origin(found: Concept | Message, file: str | None) -> str:
    subject = f", under {quoted(found.subject, MAX_SUBJECT_CHARACTERS)}" if found.subject.strip() else ""
    return f"({inert(found.source)}{subject}{in_file(file)})"


def quotation(text: str, author: str, written: date, limit: int = MAX_QUOTE_CHARACTERS) -> str:
    """Format a quotation for an agent. The opening mark identifies it as ours if it is copied into a note."""
    who = "the user" if author == ME else plain_name(author)
    return f"{QUOTE_MARK}{who}, {day_name(written)}: {quoted(text, limit)}]"
