"""Lays a scenario's messages over its real inbox, and replays both through the real import, index and rumination."""

import gzip
import json
import mailbox
import tempfile
from contextlib import closing, contextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime
from pathlib import Path

from tests.evaluation.clashes.scoring import Kept, judge
from tests.evaluation.scenario import Replay


class Overlay(Replay):
    def __init__(self, scenario, address, real, folder, worker, model):
        script = {
            "me": [scenario.owner, "me@example.org", address],
            "start": scenario.start,
            "days": scenario.days,
            "messages": [*scenario.messages, *real],
        }
        super().__init__(script, folder, worker, model)
        self._scenario, self._real_mails = scenario, len(real)

    def _raw_mail(self, remote_id, entry):
        return entry.get("raw") or super()._raw_mail(remote_id, entry)

    def _judge(self):
        plants = {each.id: self._planted(each.id) for each in self._app.memory.messages(limit=0)}
        if lost := {each["plants"] for each in self._scenario.messages}.difference(*plants.values()):
            raise RuntimeError(f"These cases and sides of {self._scenario.name} were not stored: {sorted(lost)}")
        log = self._app.rumination.insights(limit=0)[::-1]
        kept = [
            Kept(
                day=(insight.timestamp - self._start).days,
                thread=insight.thread_id,
                signal=insight.signal,
                text=insight.text,
                cites={plant for each in insight.evidence for plant in plants[each.message_id]},
            )
            for insight in log
            if insight.kept
        ]
        score = judge(self._scenario, kept)
        score.real_mails, score.log = self._real_mails, log
        score.model_calls = self._app.context.store.state.usage().calls
        return score


def real_mail(scenario, inboxes, folder):
    """Every mail that the inbox received in the scenario's days."""
    unpacked = folder / "inbox.mbox"
    unpacked.write_bytes(gzip.decompress((inboxes / f"{scenario.inbox}.mbox.gz").read_bytes()))
    with closing(mailbox.mbox(unpacked)) as box:
        for key, mail in box.iteritems():
            sent = parsedate_to_datetime(mail["Date"]).astimezone(UTC)
            if 0 <= (day := (sent.date() - scenario.start).days) < scenario.days:
                yield {"day": day, "time": f"{sent:%H:%M:%S}", "source": "mail", "raw": box.get_bytes(key)}


@contextmanager
def laid_out(overlay, scenario, data, worker, model=None, real=True):
    """Give an `overlay`, which is `Overlay` or a subclass, a temporary home and the scenario's `real` mail."""
    inboxes = data / "mail" / "inboxes"
    address = json.loads((inboxes / "owners.json").read_text(encoding="utf-8"))[scenario.inbox]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        mails = list(real_mail(scenario, inboxes, Path(name))) if real else []
        yield overlay(scenario, address, mails, Path(name), worker, model)


def replay(scenario, data, worker, model=None):
    with laid_out(Overlay, scenario, data, worker, model) as overlay:
        return overlay.result()
