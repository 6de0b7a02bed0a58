import pytest

from subconscious.core.domain.message import Party
from tests.support.calendars import Diary
from tests.support.days import Days
from tests.support.harness import DANA, OMAR


class Desk(Days):
    """The user has written to Dana and Omar before. It is Tuesday 10 March."""

    def __init__(self, world, worker, folder):
        super().__init__(world)
        self.worker = worker
        self.diary = Diary(world.app, folder)
        for party in (DANA, OMAR):
            world.send("Hello.", to=party)

    def says(self, who, text, claim="", relation="", marks=(), **fields):
        """An hour later, a mail from a party, a mail from the user (`who` is None), or a post by a name."""
        self.world.advance(hours=1)
        self.worker.claims[text], self.worker.marks[text] = claim, marks
        self.worker.relations[text] = relation or "unrelated"
        if who is None:
            return self.world.send(text, **fields)
        return (
            self.world.receive(text, sender=who, **fields) if isinstance(who, Party) else self.post(who, text, **fields)
        )

    @property
    def clashes(self):
        """Run a cycle, and return the clashes that then hold."""
        assert not self.cycle().problems
        return [each for each in self.threads if each.signal == "clash" and not each.ended_reason]


@pytest.fixture
def desk(world, worker, tmp_path):
    return Desk(world, worker, tmp_path)
