"""Fits the weights in `rumination.clashes.belief` to the dev scenarios, and prints them with their cross-validation.

python -m tests.evaluation.clashes.fit DATA
"""

import argparse
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from subconscious.core.rumination.clashes import conflicts
from subconscious.core.rumination.clashes.belief import WEIGHTS, Signs, signs_of
from subconscious.core.rumination.clashes.scene import Scene
from subconscious.core.store.rumination.facts import FactStore
from subconscious.models.linear import sigmoid
from subconscious.models.worker import Worker
from tests.evaluation.clashes import replay
from tests.evaluation.clashes.cases import read_scenarios

# The other scenarios lie over held-out inboxes, so their real mail is left out, and that of these counts for more.
TUNING_INBOXES = ("arnold-j", "kitchen-l", "taylor-m", "ybarbo-p")
REAL_WEIGHT = 4
FOLDS, DECAY = 7, 1


class Pair(NamedTuple):
    """Two messages, with the signs of each pair of their facts whose values are at odds."""

    signs: np.ndarray
    is_clash: bool
    weight: int


class Collector(replay.Overlay):
    def pairs(self):
        self._seen, self._signs, self._labels = set(), defaultdict(list), {}
        self.result()
        return [Pair(np.array(signs, float), *self._labels[key]) for key, signs in self._signs.items()]

    def _cycles(self):
        for now in super()._cycles():
            yield now
            scene = Scene(self._app.context)
            for link in FactStore(self._app.context.store.db).links(scene.now):
                if (link.earlier.id, link.later.id) not in self._seen:
                    self._seen.add((link.earlier.id, link.later.id))
                    self._collect(scene, link)

    def _collect(self, scene, link):
        with patch.object(conflicts, "belief", return_value=1):
            conflict = conflicts._Conflict(scene, link)
        if not conflict.clash():
            return
        key = link.earlier.message_id, link.later.message_id
        plants = [min(self._planted(each), default=None) for each in key]
        is_case = all(plants) and plants[0][0] == plants[1][0]
        if not (is_case and conflict.changes()):
            is_clash = is_case and self._scenario.cases[plants[0][0]].is_clash
            self._labels[key] = is_clash, 1 if all(plants) else REAL_WEIGHT
            self._signs[key].append(signs_of(scene, link, conflicts._relation(link)))


def fit(pairs):
    """Logistic regression by Newton's method, in which the likeliest pair of facts stands for its two messages."""
    wanted, counts = np.array([each[1:] for each in pairs], float).T
    weights, decay = np.array(WEIGHTS), DECAY * (np.array(Signs._fields) != "prior")
    for _ in range(15):
        values = np.array([each.signs[(each.signs @ weights).argmax()] for each in pairs])
        chances = 1 / (1 + np.exp(-values @ weights))
        curve = (values.T * (counts * chances * (1 - chances))) @ values + np.diag(decay)
        weights -= np.linalg.solve(curve, values.T @ (counts * (chances - wanted)) + decay * weights)
    return weights


def report(scenarios):
    judged = []
    for fold in range(FOLDS):
        weights = fit([pair for number, pairs in enumerate(scenarios) if number % FOLDS != fold for pair in pairs])
        judged += [((pair.signs @ weights).max(), pair) for pairs in scenarios[fold::FOLDS] for pair in pairs]
    clashes = sum(pair.is_clash for _, pair in judged)
    for bar in (conflicts.SURE, conflicts.DOUBTFUL):
        passed = [pair.is_clash for odds, pair in judged if sigmoid(odds) >= bar]
        print(f"From {bar}: {sum(passed)} of {clashes} clashes, and {passed.count(False)} other pairs")
    print(Signs(*fit([pair for pairs in scenarios for pair in pairs]).round(2).tolist()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    data, scenarios = parser.parse_args().data, []
    with closing(Worker()) as worker:
        for each in read_scenarios("dev"):
            with replay.laid_out(Collector, each, data, worker, real=each.inbox in TUNING_INBOXES) as collector:
                scenarios.append(collector.pairs())
    report(scenarios)


if __name__ == "__main__":
    main()
