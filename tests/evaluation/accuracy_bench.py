"""A home of its own in which test messages go through the real index run."""

import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from subconscious.core.app import App
from subconscious.core.home import Home
from subconscious.core.index.intake import Intake
from subconscious.core.records import IMPORT_KIND
from subconscious.core.sources.protocol import Batch, Party

ME = Party("Sam Reed", "sam@example.org")


class Bench:
    def __init__(self, app):
        self.app = app

    def store(self, items):
        context = self.app.context
        now = context.now()
        source = context.store.sources.save("bench", kind=IMPORT_KIND, options={}, added=now, since=now)
        Intake(context, source).store(Batch(items=items))

    def index(self):
        """Every concept, by the remote id of its message, in the order that they were found."""
        while True:
            waiting = self.app.context.store.concepts.count_unphrased()
            if problems := self.app.run(["index"])["index"].problems:
                raise RuntimeError(" ".join(problems))
            if not self.app.settings.inference or self.app.context.store.concepts.count_unphrased() in (0, waiting):
                break
        remote_ids = {message.id: message.remote_id for message in self.app.memory.messages(limit=0)}
        found = defaultdict(list)
        for concept in reversed(self.app.memory.concepts(limit=0)):
            found[remote_ids[concept.message_id]].append(concept)
        return found


@contextmanager
def bench(worker, model=None):
    """Without a model, bodies stay quotes. The worker outlives the bench, so the spotter is loaded once."""
    with tempfile.TemporaryDirectory() as folder:
        app = App(Home(Path(folder)), worker=worker)
        try:
            app.set_setting("me", [ME.name, ME.address])
            app.set_setting("inference", model is not None)
            if model:
                app.models.use(model)
            yield Bench(app)
        finally:
            app.close()
