"""Saves what a cycle or the clash watch found: logs each candidate, keeps its thread, and notifies the user once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from subconscious.core.domain import thread_lifecycle
from subconscious.core.domain.insight import Evidence, Thread, notice_key
from subconscious.core.domain.thread_lifecycle import News, State
from subconscious.core.domain.who import last_warning, with_warning
from subconscious.core.rumination.candidate import Candidate, Cited, cite
from subconscious.core.rumination.lines import Line, digest, mark_of
from subconscious.core.rumination.recent import Cursor
from subconscious.core.runtime.context import Context
from subconscious.core.store.rumination.insights import InsightStore
from subconscious.core.store.rumination.threads import Earlier, ThreadStore
from subconscious.core.text.quoting import inert


@dataclass
class Tally:
    logged: int = 0
    started: int = 0
    reinforced: int = 0
    ended: int = 0


class CycleRecorder:
    """Use a recorder inside a single transaction."""

    def __init__(self, context: Context, now: datetime, cursor: Cursor, tally: Tally) -> None:
        self._context = context
        self._cursor = cursor
        self._now = now
        self._threshold = context.settings.insight_threshold
        self._insights = InsightStore(context.store.db)
        self._threads = ThreadStore(context.store.db)
        self.tally = tally

    def thread_of(self, candidate: Candidate) -> int | None:
        earlier = self._threads.anchored(candidate.anchors)
        return earlier.thread_id if earlier and not candidate.rejected else None

    def consider(self, candidate: Candidate) -> None:
        """Start a thread for a candidate that has no active one, or log why it was dropped."""
        if not self._is_intact(candidate.cited) or any(line.message.muted for line in candidate.signs):
            return
        earlier = None if candidate.rejected else self._threads.anchored(candidate.anchors)
        before = self._threads.get(earlier.thread_id) if earlier and earlier.thread_id else None
        if earlier and earlier.dismissed:
            self._threads.anchor(candidate.anchors, earlier, self._now)
            if not before or self._news(before, candidate.signs):
                self._log(candidate, None, "Dropped: you ended its thread for good", once=digest(earlier.thread_id))
        elif before and not self._is_back(before, candidate):
            return
        elif candidate.rejected:
            self._log(candidate, None, f"Rejected: {candidate.rejected}")
        elif candidate.score < self._threshold:
            self._log(candidate, None, f"Dropped: below the threshold of {self._threshold}")
        else:
            # The user was already notified of a thread that only faded, or was erased along with one of its quotes.
            lapsed = before and before.ended_reason == "no_new_evidence" and before.notified
            again = before and before.notified and before.signal == "clash" and before.text == candidate.text
            told = bool(earlier and (before is None or again or (lapsed and candidate.score <= before.score)))
            self._start(candidate, told, shown=bool(before and before.state.shown))

    def advance(self, thread: Thread, candidate: Candidate | None, mentions: Sequence[Line]) -> None:
        """Reinforce or age an active thread, given its signal's current candidate and any new mentions."""
        if candidate and not self._is_intact(candidate.cited):
            candidate = None
        if not self._is_intact(cite("mention", mentions)):
            mentions = []
        lines = [*(candidate.signs if candidate else ()), *mentions]
        # Days may have passed without a cycle. Only lines written before the thread would have faded count.
        lapse = self._day(thread.state.last_evidence + thread_lifecycle.FADE_AFTER)
        news = self._news(thread, [line for line in lines if line.day <= lapse])
        if candidate and candidate.missed > thread.missed:
            news |= {"absence"}
        state = thread_lifecycle.reinforce(thread.state, news, self._now)
        if state == thread.state:
            state = thread_lifecycle.age(state, self._now)
            self._set_state(thread, state)
            if candidate and state.ended_reason:
                self.consider(candidate)
            return
        cited = [*(candidate.cited if candidate else ()), *cite("mention", mentions)]
        self._add_evidence(thread, cited)
        self._set_state(thread, state)
        self.tally.reinforced += 1
        if candidate:
            self._update_from_candidate(thread, candidate)

    def uphold(self, thread: Thread, candidate: Candidate) -> None:
        """Bring the thread of a clash that still holds up to date."""
        if not self._is_intact(candidate.cited):
            return
        state = replace(thread.state, holds_until=candidate.holds_until)
        if not {line.mark for line in candidate.signs} <= self._marks(thread):
            state = thread_lifecycle.reinforce(state, frozenset({"world"}), self._now)
            self._add_evidence(thread, candidate.cited)
            self._update_from_candidate(thread, candidate)
            self.tally.reinforced += 1
        elif (candidate.text, candidate.score) != (thread.text, thread.score):
            self._threads.update(thread.id, **_thread_fields(candidate))
            self._context.echoes.record(f"{candidate.title}\n{candidate.text}", self._now)
        if candidate.concept_id != thread.concept_id:
            self._threads.update(thread.id, concept_id=candidate.concept_id)
        self._set_state(thread, thread_lifecycle.graduate(state, self._now) if candidate.near else state)

    def settle(self, thread: Thread, line: Line | None) -> None:
        """End a thread as settled. `line` is None if the user closed its item or the item's event has passed."""
        if self._is_intact(cite("settled", [line])):
            self._add_evidence(thread, cite("settled", [line]))
        self._set_state(thread, thread_lifecycle.end(thread.state, "settled"))

    def _start(self, candidate: Candidate, told: bool, shown: bool) -> None:
        state = State(last_evidence=self._now, shown=shown, holds_until=candidate.holds_until)
        thread_id = self._threads.add(
            thread_lifecycle.graduate(state, self._now) if candidate.near else state,
            **_thread_fields(candidate),
            signal=candidate.signal,
            started=self._now,
            concept_id=candidate.concept_id,
            notified=told,
        )
        self._threads.add_evidence(thread_id, self._evidence(candidate.cited))
        self._threads.anchor(candidate.anchors, Earlier(thread_id, False), self._now)
        self._log(candidate, thread_id, "Kept")
        self._notify(thread_id, candidate, told)
        self.tally.started += 1

    def _update_from_candidate(self, thread: Thread, candidate: Candidate) -> None:
        self._threads.update(
            thread.id, **_thread_fields(candidate), concept_id=thread.concept_id or candidate.concept_id
        )
        self._threads.anchor(candidate.anchors, Earlier(thread.id, False), self._now)
        kept = candidate.score >= self._threshold
        verdict = "Kept" if kept else f"Below the threshold of {self._threshold}"
        self._log(candidate, thread.id, f"{verdict}, as new evidence for its thread")
        if kept and not thread.notified and _is_news(candidate):
            # The thread started silently from imported history, and now it has live evidence.
            self._context.notices.clear(notice_key(thread.id))
            self._notify(thread.id, candidate, told=False)

    def _set_state(self, thread: Thread, state: State) -> None:
        if state != thread.state:
            self._threads.set_state(thread.id, state)
        if state.ended_reason:
            self._context.notices.clear(notice_key(thread.id))
            self.tally.ended += 1

    def _notify(self, thread_id: int, candidate: Candidate, told: bool) -> None:
        alert = _is_news(candidate) and not told
        self._context.notices.post(
            notice_key(thread_id),
            "insight",
            candidate.title,
            with_warning(candidate.text, last_warning([line.message.warning for _, line in candidate.cited])),
            target=thread_id,
            silent=not alert,
            messages={line.message.id for _, line in candidate.cited},
        )
        if alert:
            self._threads.update(thread_id, notified=True)

    def _log(self, candidate: Candidate, thread_id: int | None, verdict: str, once: str = "") -> None:
        """Log a candidate. A dropped one is logged only once for its fingerprint, or for `once` if that is given."""
        fingerprint = once or candidate.fingerprint
        if thread_id is None and self._insights.has(fingerprint):
            return
        self._insights.add(
            self._now,
            self._evidence(candidate.cited),
            fingerprint=fingerprint,
            signal=candidate.signal,
            text=candidate.text,
            score=candidate.score,
            kept=thread_id is not None and candidate.score >= self._threshold,
            reason=f"{verdict}." if candidate.rejected else f"{verdict}. Score: {candidate.grounds.explain()}.",
            thread_id=thread_id,
        )
        if thread_id and candidate.signal == "connection":
            # The text quotes the model, so the quoted part is this app's own output too.
            self._context.echoes.record(inert(candidate.text, len(candidate.text)), self._now)
        # The user may copy any log entry, so each is recorded as this app's own output.
        self._context.echoes.record(f"{candidate.title}\n{candidate.text}", self._now)
        self.tally.logged += 1

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._now.tzinfo).date()

    def _marks(self, thread: Thread) -> set[str]:
        return {mark_of(each.quote, self._day(each.timestamp)) for each in thread.evidence}

    def _news(self, thread: Thread, lines: Iterable[Line]) -> frozenset[News]:
        """Return the kinds of new evidence, ignoring messages already read and same-day copies from other files."""
        marks, messages = self._marks(thread), {each.message_id for each in thread.evidence}
        return frozenset(
            "agent" if line.message.agent_written else "world"
            for line in lines
            if self._cursor.is_new(line) and line.mark not in marks and line.message.id not in messages
        )

    def _is_back(self, ended: Thread, candidate: Candidate) -> bool:
        """Whether a candidate is more than the evidence of an ended thread. A clash is found only while it holds."""
        return (
            candidate.signal == "clash"
            or bool(self._news(ended, candidate.signs))
            or self._is_other_item(ended, candidate)
        )

    def _is_other_item(self, thread: Thread, candidate: Candidate) -> bool:
        """Whether the candidate is about a second, still open item in the same message as a settled thread."""
        quotes = {each.quote for each in thread.evidence}
        return bool(thread.ended_reason == "settled" and candidate.concept_id and candidate.signs[0].text not in quotes)

    def _add_evidence(self, thread: Thread, cited: Sequence[Cited]) -> None:
        marks = self._marks(thread)
        unseen = {line.mark: (role, line) for role, line in reversed(cited) if line.mark not in marks}
        self._threads.add_evidence(thread.id, self._evidence(list(unseen.values())))

    def _evidence(self, cited: Sequence[Cited]) -> list[Evidence]:
        return [
            Evidence(
                quote=line.text,
                message_id=line.message.id,
                role=role,
                author=line.author,
                source=line.message.source,
                timestamp=line.when,
                noticed=self._now,
            )
            for role, line in cited
        ]

    def _is_intact(self, cited: Sequence[Cited]) -> bool:
        """Whether the cited lines still exist. A message may have been erased or edited during the cycle."""
        stored = self._context.store.messages.by_ids({line.message.id for _, line in cited})
        return all(line.message.id in stored and line.text in stored[line.message.id].text for _, line in cited)


def _thread_fields(candidate: Candidate) -> dict[str, object]:
    return {
        "title": candidate.title,
        "text": candidate.text,
        "topic": sorted(candidate.topic),
        "score": candidate.score,
        "missed": candidate.missed,
    }


def _is_news(candidate: Candidate) -> bool:
    return candidate.missed_live or not all(line.history for line in candidate.signs)
