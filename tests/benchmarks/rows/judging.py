"""Judged tasks: which made-up, model-labelled matches and near misses notify, among a hundred real mails.

Every real mail counts as no match, so read the wrong notifications before believing them.
"""

import gzip
import mailbox
import re
import tomllib
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from pathlib import Path

from subconscious.core.app import App
from subconscious.core.domain.message import Party
from subconscious.core.domain.task import Task
from subconscious.core.tasks.evaluate.finding import UNSURE_REMARK
from tests.benchmarks.bench import USER, Bench, Figures, write_mails
from tests.support.harness import World

CASES = Path(__file__).parents[2] / "evaluation" / "data" / "judged"
REAL_MAILS = 100
MORNING, NOON, EVENING = (datetime(2026, 3, 10, hour, tzinfo=UTC) for hour in (8, 12, 18))


def measure(bench: Bench) -> Figures:
    """The tasks share the real mails, and each has a source of its own for its cases. One tick reads them all."""
    cases = tomllib.loads((CASES / f"{bench.part}.toml").read_text(encoding="utf-8"))["tasks"]
    cases = cases[: bench.sized(len(cases))]
    with bench.app("judging", MORNING, inference=False, model_minutes_per_day=1440) as app:
        world = World(app)
        sources = [world.source(name).name for name in ("inbox", *(f"case {n}" for n in range(len(cases))))]
        tasks = [app.tasks.add(case["task"], sources=["inbox", sources[n]]) for n, case in enumerate(cases, 1)]
        world.advance(seconds=(EVENING - MORNING).seconds)
        real = write_mails(bench.scratch / "real", _real_mails(bench), MORNING, EVENING, sent=False)
        app.sources.import_paths([real], "inbox")
        matches = [
            _lay(bench, world, source, case["messages"]) for source, case in zip(sources[1:], cases, strict=True)
        ]
        world.index()
        app.set_setting("inference", bool(bench.model))
        if problems := app.engine.run_each(["tick"], manual=False)["tick"].problems:
            raise RuntimeError(problems[0])
        return _score(app, tasks, matches)


def _real_mails(bench: Bench) -> list[Path]:
    if bench.inbox is None:
        return bench.mails()[:REAL_MAILS]
    unpacked = bench.scratch / "inbox.mbox"
    unpacked.write_bytes(gzip.decompress(bench.inbox.read_bytes()))
    paths = []
    with closing(mailbox.mbox(unpacked)) as box:
        for key in box.keys()[:REAL_MAILS]:
            paths.append(bench.scratch / f"inbox-{key}.eml")
            paths[-1].write_bytes(box.get_bytes(key))
    return paths


def _lay(bench: Bench, world: World, source: str, cases: list[dict]) -> dict[int, bool]:
    """Store a task's messages, and return whether each is a match."""
    matches = {}
    for number, case in enumerate(cases):
        remote_id, written = f"<{source.replace(' ', '.')}.{number}@case.example>", NOON + timedelta(minutes=number)
        if case["channel"] == "mail":
            path = bench.scratch / "case.eml"
            path.write_bytes(_mail(case, remote_id, written))
            world.app.sources.import_paths([path], source)
        else:
            place = case["subject"] or case["from"]
            fields = {"place": place, "conversation": place, "group": bool(case["subject"]), "bulk": case["automated"]}
            fields |= {"source_type": case["channel"], "sender": Party(case["from"]), "timestamp": written}
            world.receive(case["text"], source, remote_id=remote_id, **fields)
        matches[max(each.id for each in world.app.memory.messages(limit=0))] = case["matches"]
    return matches


def _mail(case: dict, remote_id: str, written: datetime) -> bytes:
    mail = EmailMessage()
    mail["Message-ID"], mail["Date"], mail["Subject"] = remote_id, format_datetime(written), case["subject"]
    mail["From"], mail["To"] = case["from"], formataddr(USER)
    if case["automated"]:
        mail["Precedence"] = "bulk"
    mail.set_content(case["text"])
    return mail.as_bytes()


def _score(app: App, tasks: list[Task], matches: list[dict[int, bool]]) -> Figures:
    shown = {notice.target for notice in app.notices.take_due() if notice.kind == "task"}
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("matches", "near misses", "real mails")}
    wrong = []
    for task, planted in zip(tasks, matches, strict=True):
        (entry,) = app.tasks.log(task=task.id)
        cited = re.findall(rf"• (.*) \[message (\d+)\]( {UNSURE_REMARK})?", entry.result)
        results = {int(number): (words, not unsure and entry.id in shown) for words, number, unsure in cited}
        for number in planted.keys() | results.keys():
            words, notified = results.get(number, ("", False))
            kind = "real mails" if number not in planted else "matches" if planted[number] else "near misses"
            counts[kind]["notified" if notified else "only logged" if words else "passed over"] += 1
            wrong += [f"{task.title}: {words}"] * (notified and kind != "matches")
    right, usage = counts["matches"]["notified"], app.status().usage
    return {
        "matches notified": f"{right} of {counts['matches'].total()}",
        "notifications that are right": f"{right} of {right + len(wrong)}",
        **counts,
        "wrong notifications": wrong,
        "calls": usage.calls,
        "tokens read": usage.prompt_tokens,
        "model-minutes": round(usage.seconds / 60, 1),
    }
