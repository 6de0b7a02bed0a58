"""Turns a finding into the exact writes that its task asks for, without sending them. `run` calls it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

from subconscious.core.domain.approval import SLACK_SELF, Action, Write
from subconscious.core.domain.message import ME
from subconscious.core.runtime.echoes import NEAR_VERBATIM
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.tasks.evaluate.audience import targets
from subconscious.core.tasks.evaluate.finding import Advice, Finding, Line
from subconscious.core.tasks.evaluate.forwarding import forward_warning, sender_warnings
from subconscious.core.tasks.evaluate.marks import is_retracted
from subconscious.core.tasks.evaluate.model_calls import Asker
from subconscious.core.tasks.evaluate.model_text import reply_to
from subconscious.core.tasks.evaluate.situation import Situation, fingerprint
from subconscious.core.tasks.parse.grants import covering, is_destination
from subconscious.core.tasks.parse.write_words import SENDER
from subconscious.core.text.calendar_words import day_words
from subconscious.core.text.words import one_line, words_of

MAX_SUBJECT_CHARACTERS = 200
# Of the messages that were there before the task, this many are forwarded or answered.
MAX_OLD_MESSAGES = 5
# The user has probably dealt with an old message by this age, so a grant doesn't cover it.
STALE = timedelta(days=3)
UNSURE = "The model is unsure that this is what the task means."
INCOMPLETE = "A source could not be read, so this may be incomplete."


@dataclass(frozen=True)
class Intent:
    write: Write
    # Writes with the same key are duplicates, and only one is sent.
    key: str
    # The task itself asks for this write unconditionally, so a grant may cover it.
    grantable: bool
    # It is based only on the model's guesses, so its card appears without a notification.
    quiet: bool
    # Every message that it drew on, and the open items among them.
    messages: frozenset[int]
    concepts: tuple[int, ...]
    # The part of the text that the app wrote rather than quoted.
    own_words: str


class Composer:
    def __init__(self, situation: Situation, finding: Finding, local: Callable[[], Asker]) -> None:
        self._situation = situation
        self._task = situation.task
        self._finding = finding
        self._local = local
        self._asked = targets(situation.context, situation.plan, situation.task.grants)

    def intents(self) -> list[Intent]:
        if not self._finding.is_news:
            return []
        found: dict[str, Intent] = {}
        for intent in (*self._from_words(), *self._from_advice(self._finding.advice)):
            found.setdefault(intent.key, intent)
        return list(found.values())

    def _from_words(self) -> Iterator[Intent]:
        reason = f"Your task asks for it: {self._task.title}"
        for asked in self._asked:
            if not (asked.action and asked.destination):
                continue
            if asked.action != "mail.forward" and asked.destination != SENDER:
                yield self._digest(asked.action, asked.destination, reason)
                continue
            for line in self._each_message():
                message = line.message
                if asked.destination != SENDER:
                    if message.sender.address != asked.destination:
                        intent = self._forward(line, asked.destination, reason)
                        doubt = forward_warning(self._situation, message)
                        yield self._require_approval(intent, doubt) if doubt else intent
                elif message.traits.mail and not message.bulk and is_destination(asked.action, message.sender.address):
                    yield self._reply(asked.action, line, reason)

    def _from_advice(self, advice: Advice | None) -> Iterator[Intent]:
        if advice is None:
            return
        reason = f"The deep model recommends it for your task: {self._task.title}\n{self._finding.answer}".strip()
        if advice.action == "mail.forward":
            intent = self._forward(advice.about, advice.destination, reason)
        elif advice.action == "mail.draft":
            intent = self._reply(advice.action, advice.about, reason)
        else:
            intent = self._digest(advice.action, advice.destination, reason)
        flags = () if advice.action == "mail.draft" else self._recipient_flags(advice)
        # A model's idea is never the user's request, whatever the task is granted.
        write = replace(intent.write, flags=(*flags, *intent.write.flags))
        yield replace(intent, write=write, grantable=False, messages=intent.messages | self._finding.messages)

    def _each_message(self) -> list[Line]:
        """Return one line for each message to forward or answer, oldest first."""
        new = {message.id for message in self._situation.new}
        lines = {
            line.message.id: line
            for line in self._finding.lines
            if line.message.id in new and not (line.message.from_me or line.looked_up)
        }
        ordered = sorted(lines.values(), key=lambda line: line.message.timestamp)
        old = [line for line in ordered if self._situation.is_old(line.message)]
        chosen = old[-MAX_OLD_MESSAGES:] + [line for line in ordered if not self._situation.is_old(line.message)]
        return [line for line in chosen if not is_retracted(self._situation.context, line.message)]

    def _digest(self, action: Action, destination: str, reason: str) -> Intent:
        finding, situation = self._finding, self._situation
        # Other people read this, and "me" or a message number would mean nothing to them.
        name = next((entry for entry in situation.context.settings.me if entry[0].isalpha() and "@" not in entry), ME)
        text = finding.worded(lambda line: line.shown(name))
        if situation.failing_sources and finding.lines:
            text += f"\n{INCOMPLETE}"
        subject = f"{finding.headline.rstrip(':')} ({day_words(situation.now.date(), situation.zone)})"
        lines = finding.lines[: finding.shown]
        write = Write(
            action=action,
            destination=destination,
            subject="" if action == "slack.post" else one_line(subject, MAX_SUBJECT_CHARACTERS),
            text=text,
            reason=reason,
            evidence=tuple(line.evidence for line in lines),
        )
        ours = [finding.answer, *(f"{line.origin(name)}: {line.gist}" for line in lines if line.gist)]
        own = "\n".join(part for part in ours if not any(_repeats(part, line.quote) for line in lines))
        meeting = situation.meeting
        turn = (meeting.id, meeting.span(situation.zone)[0].timestamp()) if meeting else self._task.rounds
        key = fingerprint(self._task.id, turn, action, destination)
        return self._intent(write, key, lines, own, finding.messages)

    def _forward(self, line: Line, destination: str, reason: str) -> Intent:
        message = line.message
        header = {
            "From": f"{message.sender.name} <{message.sender.address}>".strip()
            if message.sender.address
            else message.writer,
            "Date": f"{message.timestamp:%a, %d %b %Y %H:%M %z}",
            "Subject": message.subject,
        }
        fields = "".join(f"{name}: {one_line(value)}\n" for name, value in header.items() if value)
        attached = message.metadata.get("attachments")
        left_behind = f"\n\nNot included: {one_line(', '.join(attached))}" if attached else ""
        write = Write(
            action="mail.forward",
            destination=destination,
            subject=_prefixed("Fwd:", message.subject or message.place),
            text=f"---------- Forwarded message ----------\n{fields}\n{message.body}{left_behind}",
            reason=reason,
            evidence=(line.evidence,),
            flags=("Only the text is forwarded. Attachments aren't stored, so they stay behind.",) * bool(attached),
            about=message.id,
        )
        return self._message_intent(write, line, "")

    def _reply(self, action: Action, line: Line, reason: str) -> Intent:
        message = line.message
        words = reply_to(self._local(), self._task.title, line)
        other = message.metadata.get("reply_to")
        redirected = other and other != message.sender.address
        write = Write(
            action=action,
            destination=message.sender.address,
            subject=_prefixed("Re:", message.subject),
            text=words,
            reason=reason,
            evidence=(line.evidence,),
            flags=(f"The mail asks for replies to go to {one_line(other or '')}. This goes to its sender.",)
            * bool(redirected),
            about=message.id,
        )
        # The user may send a draft as their own, and then what it promises is theirs.
        return self._message_intent(write, line, "" if action == "mail.draft" else words)

    def _message_intent(self, write: Write, line: Line, own_words: str) -> Intent:
        message = line.message
        # Use the remote id, which stays the same if the message is erased and fetched again.
        key = fingerprint(write.action, write.destination, message.source_type, message.remote_id, message.variant)
        intent = self._intent(write, key, [line], own_words, {message.id})
        if self._situation.is_old(message) and self._situation.now - message.timestamp > STALE:
            return self._require_approval(
                intent, "This message is older than the task, so it waits for you despite the grant."
            )
        return intent

    def _require_approval(self, intent: Intent, why: str) -> Intent:
        """If a grant would have sent the write, make it wait for approval instead and add the reason."""
        write = intent.write
        if not covering(self._task.grants, write.action, write.destination):
            return intent
        return replace(intent, write=replace(write, flags=(*write.flags, why)), grantable=False)

    def _intent(self, write: Write, key: str, lines: Sequence[Line], own_words: str, messages: set[int]) -> Intent:
        concepts = [line.concept.id for line in lines if line.concept and line.concept.status == "open"]
        unsure = [line.unsure for line in lines if not line.looked_up]
        confirmed = self._task.senders if covering(self._task.grants, write.action, write.destination) else None
        doubts = [warning for line in lines for warning in sender_warnings(line.message, confirmed)]
        if self._finding.answer and write.about is None:
            # The deep model's answer may repeat anything that it read.
            doubts += [warning for each in self._finding.consulted for warning in sender_warnings(each, None)]
        if (meeting := self._situation.meeting) and meeting.warning:
            doubts.append(meeting.warning)
        doubts += [UNSURE] * any(unsure)
        write = replace(write, flags=(*write.flags, *dict.fromkeys(doubts)))
        # Closing the items withdraws the card only if it is about nothing else.
        return Intent(
            write,
            key,
            grantable=not (self._situation.plan.writes.ask_first or doubts),
            quiet=bool(lines) and all(line.unsure or line.looked_up for line in lines),
            messages=frozenset(messages),
            concepts=tuple(concepts) if len(concepts) == len(lines) else (),
            own_words=own_words,
        )

    def _recipient_flags(self, advice: Advice) -> tuple[str, ...]:
        where, store = advice.destination, ApprovalStore(self._situation.context.store.db)
        grants = self._task.grants
        named = {SLACK_SELF} | {each.destination for each in self._asked} | {each.destination for each in grants}
        if where in named or where in self._task.title.lower().replace(",", " ").rstrip(".").split():
            return ()
        if advice.action == "slack.post" or not store.in_headers(where):
            return (f"{where} appears only in the body of a message. Make sure that you trust it.",)
        return () if store.in_headers(where, from_me=True) else (f"You have never written to {where}.",)


def _repeats(text: str, quote: str) -> bool:
    """Whether a model's text is so close to a quote that the original would be mistaken for the app's echo."""
    said, quoted = (set(pairwise(words_of(each))) for each in (text, quote))
    return len(said & quoted) >= NEAR_VERBATIM * len(quoted) > 0


def _prefixed(prefix: str, subject: str) -> str:
    line = one_line(subject, MAX_SUBJECT_CHARACTERS)
    return line if line.lower().startswith(prefix.lower()) else f"{prefix} {line}".strip()
