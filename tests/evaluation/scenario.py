"""A multi-day scenario with planted findings, and its replay through the real index and rumination.

A scenario is a TOML file in `data/rumination/`, with these keys:

- `me`, `start` and `days` are the user's names, day 0 and the number of days.
- `offline` gives, for a source, the day when it stops syncing.
- Each of the `findings` has `about` and `from_day`.
- Each of the `messages` has `day`, `time`, `source` and `text`. It may have `from`, `to`, `place`, `subject`,
  `thread`, `automatic`, `calendar` (an invitation) and `plants` (the index of its finding).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from pathlib import Path

from subconscious.core.app import App
from subconscious.core.base.clock import Clock
from subconscious.core.base.home import Home
from subconscious.core.domain.message import Item, Party
from subconscious.core.domain.reports.today import Rank
from subconscious.core.index.intake import Intake
from subconscious.core.sources.mail.parse import parse_mail
from subconscious.core.sources.notes.passages import split_passages
from subconscious.core.sources.protocol import Batch

# The default of six cycles a day.
CYCLE_HOURS = (3, 7, 11, 15, 19, 23)
LATE = (Rank.OVERDUE, Rank.OTHERS_LATE, Rank.LONG_OVERDUE)


@dataclass(frozen=True)
class Result:
    findings: list[str]
    missed: list[str]
    # The findings that made no insight because Today already showed them as overdue. They are not missed.
    overdue: list[str]
    # The texts of kept insights that started a thread and were no planted finding.
    false: list[str]
    days: int
    model_calls: int
    # Every candidate, oldest first.
    log: list


class Replay:
    def __init__(self, script: dict, folder: Path, worker, model: str | None) -> None:
        self._script = script
        self._start = datetime.combine(script["start"], time(), UTC)
        self._model = model
        self._notes = folder / "notes"
        self._notes.mkdir()
        self._me = Party(script["me"][0], next((each for each in script["me"] if "@" in each), "me@example.org"))
        self._threads: dict[str, str] = {}
        # Each day and message of an item that Today showed as overdue.
        self._overdue: set[tuple[int, int]] = set()
        self._app = App(Home(folder / "home"), Clock(self._start), worker)
        for key, value in {"me": script["me"], "timezone": "UTC", "model": model or ""}.items():
            self._app.set_setting(key, value)

    def result(self) -> Result:
        waiting = sorted(enumerate(self._script["messages"]), key=lambda pair: self._written(pair[1]))
        self._add_sources()
        for now in self._cycles():
            self._app.context.clock.frozen = now
            self._sync([pair for pair in waiting if self._written(pair[1]) <= now])
            waiting = [pair for pair in waiting if self._written(pair[1]) > now]
            # Titles play no part in the scores, so the model's time goes to rumination alone.
            for job, inference in (("index", False), ("ruminate", bool(self._model))):
                self._app.set_setting("inference", inference)
                if problems := self._app.run([job])[job].problems:
                    raise RuntimeError(problems[0])
            if now.hour == CYCLE_HOURS[-1]:
                late = (pick.item for pick in self._app.today().picks if pick.rank in LATE)
                # A promise that accepts a request is a receipt of that request's item.
                cited = (each.message_id for item in late for each in (item, *item.receipts))
                self._overdue |= {((now - self._start).days, each) for each in cited}
        result = self._judge()
        self._app.close()
        return result

    def _cycles(self) -> Iterator[datetime]:
        for day in range(self._script["days"]):
            yield from (self._start + timedelta(days=day, hours=hour, minutes=59) for hour in CYCLE_HOURS)

    def _written(self, entry) -> datetime:
        return datetime.combine(self._start + timedelta(days=entry["day"]), time.fromisoformat(entry["time"]), UTC)

    def _add_sources(self) -> None:
        """Notes are a watched folder. The rest stand for live accounts, paused so that nothing is contacted."""
        for name in {entry["source"] for entry in self._script["messages"]}:
            if name == "note":
                self._app.sources.add("folder", name, {"path": str(self._notes)})
            else:
                kind = "imap" if name == "mail" else "slack"
                values = {"options": {}, "added": self._start, "since": self._start, "paused": True}
                self._app.context.store.sources.save(name, kind=kind, **values)

    def _sync(self, arrived) -> None:
        context = self._app.context
        today = (context.now() - self._start).days
        for source in context.store.sources.all():
            entries = [(number, entry) for number, entry in arrived if entry["source"] == source.name]
            if today >= self._script.get("offline", {}).get(source.name, today + 1):
                context.store.sources.update(source.id, paused=True)
            elif source.name == "note":
                for _, entry in entries:
                    with (self._notes / f"{self._written(entry).date()}.md").open("a", encoding="utf-8") as log:
                        log.write(f"{entry['text']}\n\n")
            else:
                make = self._mail if source.name == "mail" else self._post
                Intake(context, source).store(Batch(items=[make(f"<{n}@scenario.example>", e) for n, e in entries]))
                context.store.sources.update(source.id, last_success=context.now())

    def _party(self, text: str) -> Party:
        return self._me if text == "me" else Party(*parseaddr(text)) if "@" in text else Party(text)

    def _mail(self, remote_id: str, entry) -> Item:
        return parse_mail(self._raw_mail(remote_id, entry), arrived=self._written(entry), place="INBOX")

    def _raw_mail(self, remote_id: str, entry) -> bytes:
        def header(text):
            party = self._party(text)
            return formataddr((party.name, party.address or f"{party.name.replace(' ', '.')}@scenario.example"))

        mail = EmailMessage()
        mail["Message-ID"], mail["Date"] = remote_id, format_datetime(self._written(entry))
        mail["From"], mail["To"] = header(entry["from"]), ", ".join(map(header, entry.get("to", ["me"])))
        mail["Subject"] = entry.get("subject", "")
        if (first := self._threads.setdefault(entry.get("thread", remote_id), remote_id)) != remote_id:
            mail["In-Reply-To"] = mail["References"] = first
        if entry.get("automatic"):
            mail["Precedence"] = "bulk"
        mail.set_content(entry["text"])
        if "calendar" in entry:
            mail.add_alternative(entry["calendar"], subtype="calendar", params={"method": "REQUEST"})
        return mail.as_bytes()

    def _post(self, remote_id: str, entry) -> Item:
        sender, recipients = self._party(entry.get("from", "me")), tuple(map(self._party, entry.get("to", ())))
        place = entry.get("place") or " and ".join(sorted(party.label for party in (sender, *recipients)))
        return Item(
            source_type=entry["source"],
            remote_id=remote_id,
            sender=sender,
            recipients=recipients,
            timestamp=self._written(entry),
            subject=place if entry["source"] == "notion" else "",
            body=entry["text"],
            group=not recipients or place.startswith("#"),
            bulk=entry.get("automatic", False),
            place=place,
            conversation=f"{entry['source']}/{place}",
        )

    def _planted(self, message_id: int) -> set[int]:
        """The findings that a stored message is evidence of."""
        message = self._app.memory.message(message_id)
        return {
            entry["plants"]
            for number, entry in enumerate(self._script["messages"])
            if "plants" in entry
            and (
                message.remote_id == f"<{number}@scenario.example>"
                or (
                    entry["source"] == message.source_type == "note"
                    and self._written(entry).date() == message.timestamp.date()
                    and message.body in [passage.text for passage in split_passages(entry["text"])]
                )
            )
        }

    def _judge(self) -> Result:
        findings = self._script.get("findings", [])
        log = self._app.rumination.insights(limit=0)[::-1]
        caught, threads, false = set(), set(), []
        for insight in (each for each in log if each.kept):
            day = (insight.timestamp - self._start).days
            planted = {number for each in insight.evidence for number in self._planted(each.message_id)}
            in_time = {number for number in planted if day >= findings[number]["from_day"]}
            caught |= in_time
            if not in_time and insight.thread_id not in threads:
                false.append(f"day {day}: {insight.text}")
            threads.add(insight.thread_id)
        shown = {n for day, each in self._overdue for n in self._planted(each) if day >= findings[n]["from_day"]}
        return Result(
            findings=[each["about"] for each in findings],
            missed=[each["about"] for number, each in enumerate(findings) if number not in caught | shown],
            overdue=[findings[number]["about"] for number in shown - caught],
            false=false,
            days=self._script["days"],
            model_calls=self._app.context.store.state.usage().calls,
            log=log,
        )
