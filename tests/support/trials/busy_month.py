"""Days of a busy inbox under the real scheduler, with fake models.

It is a program, so that its memory is its own:
`python -m tests.support.trials.busy_month DAYS MESSAGES_A_DAY STEP_MINUTES`.
It prints a line of JSON with each day's measurements, and a last one after 200 days with hardly a message.
"""

import json
import random
import sys
import threading
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import psutil

from subconscious.core.app import App
from subconscious.core.base import logs
from subconscious.core.domain.message import Item, Party
from subconscious.core.sources.protocol import Batch
from subconscious.core.tasks import tick
from subconscious.core.tasks.evaluate.report import rough_tokens
from tests.support.fakes import FakeWorker
from tests.support.harness import ALEX
from tests.support.trials.moving_clock import MovingClock, live

START = datetime(2026, 3, 2, tzinfo=UTC)
# Each is too short to be taken for a jump of the clock.
QUIET_STEPS, QUIET_STEP = 8, timedelta(days=25)
# For each day of the run. The real limits on the activity log and the log file would take months to reach.
ENTRIES_A_DAY, LOG_BYTES_A_DAY = 6, 300
PEOPLE = [
    Party(f"{given} {family}", f"{given}.{family}@example.com".lower())
    for given in ("Dana", "Omar", "Ines", "Jonas", "Mei", "Priya")
    for family in ("Reyes", "Haddad", "Berg", "Okafor", "Novak")
]
PROJECTS = ["harbour", "lantern", "mosaic", "orchard", "summit", "willow", "canyon", "meadow", "falcon", "juniper"]
THINGS = ["budget", "contract", "invoice", "roadmap", "slides", "audit", "lease", "survey", "forecast", "brochure"]
SENTENCES = {
    "Could you send me the {thing} by Friday?": 8,
    "I'll review the {thing} tomorrow.": 8,
    "Here is the {thing}, as promised.": 8,
    "We decided to postpone the {thing}.": 3,
    "I'm worried that the {thing} will be late.": 3,
    "Urgent: please sign the {thing} today.": 1,
    "Spend on the {thing}: ${number}": 4,
    "The {thing} is in the shared folder, and the coffee machine works again.": 130,
}
# A colleague's request that is chased, so that even a short run has an insight. True stands for the user's own mail.
OPENING = [
    (True, "Welcome to the team."),
    (False, "Could you check the harbour permit?"),
    (False, "Any update on this?"),
]
# Newsletters, receipts and bots.
BULK_SHARE = 0.5
TASKS = [
    "Tell me when anyone mentions the harbour lease",
    "Check my email for anything urgent",
    "Every morning at 8, tell me what I owe",
    "Every day at 18:00, summarise Slack",
    "Tell me if any email sounds unhappy",
    "Draft a reply to any email from Dana Reyes",
]


class Month:
    def __init__(self, days, per_day, steps_a_day):
        self.days, self.per_day, self.steps_a_day = days, per_day, steps_a_day
        self.random, self.made, self.prompt, self.wal, self.problems = random.Random(1), 0, 0, 0, set()
        self.waiting = {"mail": deque(), "slack": deque()}
        self.worker = worker = FakeWorker()
        worker.language.respond = self.respond
        worker.language.count_tokens = rough_tokens
        self.app = app = App(clock=MovingClock(START), worker=worker)
        logs.log_to_file(app.home)
        model = app.home.folder / "fake.gguf"
        model.write_bytes(b"GGUF")
        settings = {"me": [ALEX.name, ALEX.address], "timezone": "UTC", "model": str(model), "rest_on_battery": False}
        # A cycle reads weeks of messages, which is most of what a simulated month costs.
        for key, value in (settings | {"cycles_per_day": 2}).items():
            app.set_setting(key, value)
        for name, kind in (("mail", "imap"), ("slack", "slack")):
            options = {"queue": name, "user": ALEX.address}
            app.context.store.sources.save(name, kind=kind, options=options, added=START, since=START, share=True)
        for task in TASKS:
            app.tasks.add(task, sources=list(self.waiting))

    def respond(self, question):
        whole = [question.instructions, *(text for example in question.examples for text in example), question.text]
        self.prompt = max(self.prompt, rough_tokens("\n".join(whole)))
        # Jobs run in threads, so drawing from the messages' dice would change the messages from run to run.
        dice = random.Random(question.text)
        return dice.choice(question.choices) if question.choices else "{}" if question.schema else ""

    def collector(self, config):
        """Stands in for every kind's."""
        queue = self.waiting[config.options["queue"]]

        class Collector:
            def collect(self):
                yield Batch(items=[queue.popleft() for _ in range(len(queue))])

        return Collector()

    def before_step(self, number):
        for asked in (self.worker.sentences, self.worker.pairs, self.worker.quotes, self.worker.language.questions):
            asked.clear()
        self.problems |= {problem for job in self.app.context.store.jobs.all().values() for problem in job.problems}
        self.wal = max(self.wal, size_of(self.app.home.folder.glob("*-wal")))
        day, step = divmod(number, self.steps_a_day)
        if 0 < day <= self.days and not step:
            print(json.dumps(self.measurements()), flush=True)
        if day >= self.days:
            self.app.context.clock.moment += QUIET_STEP
            self.waiting["mail"].append(replace(self.item(), source_type="mail", body="The harbour lease is signed."))
            return
        # A day's messages come in its first two thirds, so that its last index run has them all.
        while self.made < self.per_day * (day + min(1.5 * step / self.steps_a_day, 1)):
            item = self.item()
            self.waiting[item.source_type].append(item)

    def item(self):
        self.made += 1
        choose = self.random.choice
        project, other, kind = choose(PROJECTS), choose(PEOPLE), choose(["mail", "slack"])
        thing, mine = f"{project} {choose(THINGS)}", self.random.random() < 0.2
        [sentence] = self.random.choices(list(SENTENCES), list(SENTENCES.values()))
        bulk = not mine and self.random.random() < BULK_SHARE
        if self.made <= len(OPENING):
            (mine, sentence), other, kind, thing, bulk = (
                OPENING[self.made - 1],
                PEOPLE[0],
                "mail",
                "harbour permit",
                False,
            )
        return Item(
            source_type=kind,
            remote_id=f"<{self.made}@example.com>",
            sender=ALEX if mine else other,
            recipients=(other if mine else ALEX,) if kind == "mail" else (),
            timestamp=self.app.context.now(),
            subject=thing if kind == "mail" else "",
            body=sentence.format(thing=thing, number=self.random.randrange(10, 900)),
            group=kind == "slack",
            bulk=bulk,
            place="INBOX" if kind == "mail" else f"#{project}",
            conversation=f"{other.address} {thing}" if kind == "mail" else project,
        )

    def measurements(self):
        app = self.app
        home, db, process = app.home, app.context.store.db, psutil.Process()
        # Its thread looks every two seconds, in which a small day passes.
        app.upkeep.maintain()
        histories = {
            "activity": app.tasks.log(0),
            "notices": app.notices.recent(0),
            # An insight that started a thread is part of its timeline, and is kept with it.
            "insights": [each for each in app.rumination.insights(0) if each.thread_id is None],
        }
        backups = list(home.backups.glob("*.db"))
        measured = {
            "memory": process.memory_info().rss,
            "handles": process.num_handles() if sys.platform == "win32" else process.num_fds(),
            "threads": threading.active_count(),
            "prompt": self.prompt,
            "wal": self.wal,
            "problems": sorted(self.problems),
            "logs": size_of(home.folder.glob("*.log*")),
            "database": db.size(),
            "backups": len(backups),
            "backup_bytes": size_of(backups),
            "files": len(list(home.folder.rglob("*"))),
            "days_kept": {
                name: max(((app.context.now() - each.timestamp).days for each in records), default=0)
                for name, records in histories.items()
            },
            "rows": {table: db.value(f"SELECT count(*) FROM {table}") for table in db.tables()},
        }
        self.prompt, self.wal, self.problems = 0, 0, set()
        return measured


def size_of(paths):
    return sum(path.stat().st_size for path in paths)


def main(days, per_day, step_minutes):
    tick.MAX_LOG_ENTRIES, logs.MAX_BYTES = days * ENTRIES_A_DAY, days * LOG_BYTES_A_DAY
    month = Month(days, per_day, 24 * 60 // step_minutes)
    with patch("subconscious.core.index.collect.open_collector", lambda kind, config: month.collector(config)):
        live(month.app, timedelta(minutes=step_minutes), days * month.steps_a_day + QUIET_STEPS, month.before_step)
    print(json.dumps(month.measurements()))
    month.app.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
