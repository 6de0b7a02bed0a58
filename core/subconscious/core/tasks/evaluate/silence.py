"""Evaluates a task that waits for someone's silence. `run` calls it at every tick, until they answer or it fires."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from subconscious.core.domain.message import Message, Party
from subconscious.core.domain.search import Filter
from subconscious.core.domain.source import Source
from subconscious.core.domain.source_types import SOURCE_TYPES
from subconscious.core.store.tasks.senders import SenderStore
from subconscious.core.store.tasks.tasks import judged_key
from subconscious.core.tasks.evaluate.finding import Finding, Line, nothing
from subconscious.core.tasks.evaluate.judged.passages import pieces_of
from subconscious.core.tasks.evaluate.marks import is_mass_mail
from subconscious.core.tasks.evaluate.report import build_report
from subconscious.core.tasks.evaluate.situation import Situation, is_called
from subconscious.core.text.calendar_words import day_words
from subconscious.core.text.subjects import marks_auto_reply, split_subject
from subconscious.models.reader.schema import Statement, cosine

# A sentence this close in meaning is on the subject. One real mail in a hundred comes as close by chance.
ON_SUBJECT = 0.35
# A message may answer one of the user's that is at most this much older.
ASKED_WITHIN = timedelta(days=14)
# The sources that have carried their messages in this time may carry the answer.
KNOWN_WITHIN = timedelta(days=180)
# The user is told of a source that still can't be read this long after the time.
PATIENCE = timedelta(hours=1)
UNREAD = "A message from them has yet to be read."
# The types of message that an answer comes in.
_TALK = [name for name, traits in SOURCE_TYPES.items() if traits.mail or traits.chat]


def _is_export(source: Source) -> bool:
    return source.snapshot or source.kind == "folder"


class Silence:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._context = situation.context
        self._plan = situation.plan
        self._senders = SenderStore(self._context.store.db)
        schedule = situation.task.schedule
        self._since, self._until = map(datetime.fromisoformat, (schedule.waits_from, schedule.once))
        self._notice_key = f"silence:{situation.task.id}"

    def conclude(self) -> Finding:
        finding = self._finding()
        if not finding.unfinished:
            self._context.notices.clear(self._notice_key)
        return finding

    def _finding(self) -> Finding:
        situation, people = self._situation, self._plan.people
        came = self._came()
        read = [each for each in came if each.seq is not None]
        answers = [each for each in read if judged_key(each) not in situation.told and self._is_answer(each)]
        others = [each for each in read if each not in answers]
        build_report(situation, map(self._line, read), len(read), items=False)
        silent = [name for name in people if not any(is_called(each.sender, name) for each in answers)]
        if answers and not (silent and self._plan.from_each):
            return Finding(
                state="noop", headline="An answer came, so this task has ended:", lines=[self._line(answers[-1])]
            )
        nothing_yet = replace(
            nothing(f"No answer yet from {self._named(silent)}."),
            told={judged_key(each): each.id for each in others},
            unfinished=True,
        )
        if situation.now < self._until:
            return nothing_yet
        if why := UNREAD if len(read) < len(came) else self._why_unknown(silent):
            return replace(nothing_yet, state="cancelled", headline=f"Waiting. {why}", waiting=why)
        since = day_words(self._since, situation.zone)
        remarks = [f"Not counted as an answer: {self._line(each).cited()}" for each in others[-3:]]
        if unknown := [name for name in silent if not self._types_of([name])]:
            remarks.append(
                f"Nobody called {' or '.join(unknown)} is known, so an answer may have come under another name."
            )
        return Finding(
            headline=f"No answer from {self._named(silent)} since {since}.", remarks=remarks, consulted=others[-3:]
        )

    def _named(self, people: Sequence[str]) -> str:
        return " or ".join(people) + "".join(f" about “{term.words}”" for term in self._plan.terms)

    def _line(self, message: Message) -> Line:
        return Line(message, self._situation.opening(message))

    def _came(self) -> list[Message]:
        """Return what came under their names, oldest first. A mute hides no answer."""
        situation = self._situation
        senders = self._senders.since(situation.where, self._since, situation.task.added_seq)
        ids = [number for number, sender in senders.items() if self._is_awaited(sender, self._plan.people)]
        return sorted(self._context.store.messages.by_ids(ids).values(), key=lambda each: (each.timestamp, each.id))

    @staticmethod
    def _is_awaited(party: Party, people: Sequence[str]) -> bool:
        return any(is_called(party, name) for name in people)

    def _is_answer(self, message: Message) -> bool:
        automatic = message.metadata.get("machine_answer") or marks_auto_reply(message.subject)
        if automatic or is_mass_mail(message) or message.claims_identity or message.traits.calendar:
            return False
        earlier = Filter(
            conversation=message.conversation, since=message.timestamp - ASKED_WITHIN, until=message.timestamp
        )
        asked = [each for each in self._context.store.messages.find(earlier) if each.from_me and message.conversation]
        if self._plan.terms:
            return any(map(self._is_on_subject, [message, *asked[:1]]))
        # What they say to a group answers the user only where the user has spoken.
        return bool(asked) or message.to_me or not message.group

    def _is_on_subject(self, message: Message) -> bool:
        (term,), situation = self._plan.terms, self._situation
        if situation.holds(message.text, term):
            return True
        texts = [term.words, split_subject(message.subject)[0], *(each.text for each in pieces_of(situation, message))]
        subject, *meanings = self._context.inference.worker.embed([Statement(text) for text in texts])
        return any(cosine(subject, each) >= ON_SUBJECT for each in meanings)

    def _why_unknown(self, silent: Sequence[str]) -> str:
        """Say which source was not read up to the time. If it won't catch up by itself, the user is told once."""
        situation, sources = self._situation, self._sources(silent)
        behind = [each for each in sources if self._is_behind(each)]
        if sources and not behind:
            return ""
        why = " ".join(self._last_read(each) for each in behind) or "No source of mail or chat is connected."
        is_stuck = not sources or any(_is_export(each) or each.paused or each.error for each in behind)
        if is_stuck and situation.now - self._until >= PATIENCE:
            title = f"Can't tell whether {' or '.join(silent)} answered"
            self._context.notices.post(self._notice_key, "health", title, why, asked=True)
        return why

    def _is_behind(self, source: Source) -> bool:
        # A sync that ended with a problem may have skipped the answer.
        is_partial = bool(source.error and not source.failures)
        read = self._read_until(source)
        return read is None or read < self._until or is_partial

    def _read_until(self, source: Source) -> datetime | None:
        """An export may have been made long before it was read, so it reaches only as far as its newest message."""
        if source.last_success is None or not _is_export(source):
            return source.last_success
        each_type = (Filter(sources=[source.id], source_type=name, until=source.last_success) for name in _TALK)
        newest = (each for where in each_type for each in self._context.store.messages.find(where, 1))
        return max((each.timestamp for each in newest), default=None)

    def _last_read(self, source: Source) -> str:
        read = self._read_until(source)
        if read is None or source.error:
            return f"“{source.name}” could not be read up to now."
        verb = "ends" if _is_export(source) else "was last read"
        return f"“{source.name}” {verb} on {day_words(read, self._situation.zone)}."

    def _sources(self, silent: Sequence[str]) -> list[Source]:
        """Return every running source of mail or chat, and the freshest source of each type that they are known in."""
        chosen = self._situation.task.source_ids
        allowed = [each for each in self._context.store.sources.all() if chosen is None or each.id in chosen]
        needed = [each for each in allowed if each.live and not each.paused and each.carries_answers]
        for ids in self._types_of(silent).values():
            known = [each for each in allowed if each.id in ids]
            needed += [each for each in known if not _is_export(each)] or self._freshest(known)
        # A calendar or a folder of notes says nothing of who has written.
        others = [each for each in allowed if (each.live and each.carries_answers) or self._holds_talk(each)]
        return list({each.id: each for each in needed}.values()) or self._freshest(others)

    def _holds_talk(self, source: Source) -> bool:
        return _is_export(source) and self._read_until(source) is not None

    def _freshest(self, sources: Sequence[Source]) -> list[Source]:
        return sorted(sources, key=lambda each: self._read_until(each) or each.added)[-1:]

    def _types_of(self, people: Sequence[str]) -> dict[str, set[int]]:
        """Return the sources in which they have written or been written to, by the type of message."""
        found: dict[str, set[int]] = {}
        for party, source_type, source_id in self._senders.correspondents(self._since - KNOWN_WITHIN):
            if source_type in _TALK and self._is_awaited(party, people):
                found.setdefault(source_type, set()).add(source_id)
        return found
