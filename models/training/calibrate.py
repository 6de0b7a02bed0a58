"""Sets the reader's temperatures and thresholds from the dev cases, which never teach it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from subconscious.models.reader.runtime import Floats, Reader, sigmoid, softmax
from subconscious.models.reader.schema import AUDIENCES, CLOSING_EFFECTS, EFFECTS, LABELS, MARKS
from training.data.cases import Labelled
from training.data.pair_targets import PairTarget
from training.facts.relation_targets import RelationTarget

Flags = NDArray[np.bool_]
Settings = dict[str, dict[str, float]]

STEPS = np.round(np.arange(0.06, 0.99, 0.02), 2)
# With fewer cases than this, a threshold would be fitted to chance, and stays at even odds.
ENOUGH = 40
# Of the replies that leave an item open, no more than this share may hide it, or close it for sure. An item gets
# about two replies, so it is hidden more often than that.
WRONGLY_HIDDEN, WRONGLY_DONE = 0.015, 0.005
# A pitch makes no items, so no more than this share of the messages that have one may be taken for a pitch.
WRONGLY_PITCH = 0.0025
# How many false alarms a miss is worth, where that is not one. A missed retraction lets a granted forward leave.
# An advert that passes for a notice can become an item.
MISS_COSTS = {"retract": 6, "urgent": 2, "notice": 0.4}
# Chosen on MailEx. It is a little under the best for F1 on dev mail, as a missed job costs more than a spare row.
ACTION_THRESHOLD = 0.3
# F1 is about the same from 0.08 to 0.3 for deadlines and concerns, and at the low end half of the concerns are false.
LOWEST_LABEL_THRESHOLD = 0.18
# Real pairs are nearly all unrelated, so these were chosen by how many of the dev inboxes' shortlisted pairs pass:
# about three in a thousand for sure, and three in a hundred for the language model to judge.
RELATION_THRESHOLDS = {"sure_relation": 0.8, "doubtful_relation": 0.25}


def temperature(scores: Floats, truth: Sequence[int]) -> float:
    def loss(value: float) -> float:
        return float(-np.log(softmax(scores / value)[np.arange(len(truth)), truth] + 1e-9).mean())

    return round(float(min(np.arange(0.6, 3, 0.05), key=loss)), 2)


def f1(found: Flags, truth: Flags, miss_cost: float = 1) -> float:
    return float((1 + miss_cost) * (found & truth).sum() / max(1, found.sum() + miss_cost * truth.sum()))


def best_threshold(name: str, chances: Floats, truth: Flags) -> float:
    """The middle of those whose F1 is near the best, which is steadier than the best itself."""
    scores = np.array([f1(chances >= step, truth, MISS_COSTS.get(name, 1)) for step in STEPS])
    threshold = float(np.median(STEPS[scores >= scores.max() - 0.005])) if truth.sum() >= ENOUGH else 0.5
    return report(name, chances, truth, round(threshold, 2))


def cautious_threshold(name: str, chances: Floats, truth: Flags, false_share: float) -> float:
    safe = (step for step in STEPS if step >= 0.5 and (chances[~truth] >= step).mean() <= false_share)
    return report(name, chances, truth, float(next(safe, STEPS[-1])))


def report(name: str, chances: Floats, truth: Flags, threshold: float) -> float:
    found = chances >= threshold
    hits = (found & truth).sum()
    print(
        f"{name} at {threshold}: {hits} of {truth.sum()} found, {found.sum() - hits} false, F1 {f1(found, truth):.3f}"
    )
    return threshold


def calibration_error(chances: Floats, truth: Flags) -> float:
    """The mean gap between confidence and outcome, over ten bins."""
    bins = np.minimum((chances * 10).astype(int), 9)
    return float(sum(abs((chances - truth)[bins == each].sum()) for each in range(10)) / len(truth))


def calibrate_sentences(messages: Sequence[Labelled], scores: Sequence[Sequence[Floats]]) -> Settings:
    tags = [each for message in messages for each in message.tags]
    labels, marks = (np.concatenate([each[part] for each in scores]) for part in (0, 1))
    audiences = np.stack([each[2] for each in scores])
    kinds, said = np.array([each.kind for each in tags]), np.array([each.audience for each in messages])
    temperatures = {
        "label": temperature(labels, list(map(LABELS.index, kinds))),
        "audience": temperature(audiences, list(map(AUDIENCES.index, said))),
    }
    chances, by_audience = softmax(labels / temperatures["label"]), softmax(audiences / temperatures["audience"])
    acts, is_action = chances[:, 1] + chances[:, 2], np.isin(kinds, ["request", "promise"])
    print(f"calibration error of action items: {calibration_error(acts, is_action):.3f}")
    thresholds = {"action": report("action", acts, is_action, ACTION_THRESHOLD)}
    for name in LABELS[3:]:
        best = best_threshold(name, chances[:, LABELS.index(name)], kinds == name)
        thresholds[name] = max(best, LOWEST_LABEL_THRESHOLD)
    for number, mark in enumerate(MARKS):
        among = is_action if mark in ("others", "moment") else np.ones_like(is_action)
        truth = np.array([mark in each.marks for each in tags])
        thresholds[mark] = best_threshold(mark, sigmoid(marks[among, number]), truth[among])
    matters = (said == "pitch") | np.array([any(each.item for each in message.tags) for message in messages])
    thresholds["pitch"] = cautious_threshold("pitch", by_audience[matters, 2], said[matters] == "pitch", WRONGLY_PITCH)
    thresholds["personal"] = best_threshold("personal", by_audience[:, 0], said == "personal")
    thresholds["notice"] = best_threshold("notice", by_audience[:, 3], said == "notice")
    return {"temperatures": temperatures, "thresholds": thresholds}


def calibrate_pairs(reader: Reader, written: Sequence[PairTarget], real: Sequence[PairTarget]) -> Settings:
    """The real replies are too few to set thresholds, so they only show how those hold on real mail."""
    scored = [(each, reader.pair_scores(each.pair)) for each in (*written, *real)]
    same = np.array(
        [(scores[2][n], is_same) for each, scores in scored for n, is_same in each.same.items() if n < len(scores[2])]
    )
    replies = [
        (each.effect, scores[0], number < len(written), not each.pair.closed)
        for number, (each, scores) in enumerate(scored)
        if each.effect is not None and len(scores[0])
    ]
    truth, effects, is_written, is_open = map(np.array, zip(*replies, strict=True))
    heat = temperature(effects[is_written], truth[is_written].tolist())
    print(f"effects right: {(effects.argmax(1) == truth)[is_written].mean():.3f}")
    closing = list(map(EFFECTS.index, CLOSING_EFFECTS))
    chances, closes = softmax(effects / heat)[:, closing].sum(1), np.isin(truth, closing)
    tuning, checking = ((chances[rows & is_open], closes[rows & is_open]) for rows in (is_written, ~is_written))
    print(f"calibration error of closings: {calibration_error(*tuning):.3f}")
    thresholds = {
        "hide": cautious_threshold("hide", *tuning, WRONGLY_HIDDEN),
        "done": cautious_threshold("done", *tuning, WRONGLY_DONE),
    }
    for name, threshold in thresholds.items() if real else ():
        report(f"{name}, in real mail,", *checking, threshold)
    faulted, closed = EFFECTS.index("faulted"), is_written & ~is_open
    thresholds["reopen"] = best_threshold("reopen", softmax(effects / heat)[closed, faulted], truth[closed] == faulted)
    thresholds["same"] = best_threshold("same", sigmoid(same[:, 0]), same[:, 1] > 0)
    return {"temperatures": {"effect": heat}, "thresholds": thresholds}


def calibrate_relations(reader: Reader, pairs: Sequence[RelationTarget]) -> Settings:
    scores = np.stack([reader.relation_scores(each.earlier, each.later) for each in pairs])
    truth = np.array([each.relation for each in pairs])
    heat = temperature(scores, truth.tolist())
    print(f"relations right: {(scores.argmax(1) == truth).mean():.3f}")
    related = softmax(scores / heat)[:, 1:]
    chances, right = related.max(1), related.argmax(1) + 1 == truth
    print(f"calibration error of relations: {calibration_error(chances, right):.3f}")
    thresholds = {name: report(name, chances, right, each) for name, each in RELATION_THRESHOLDS.items()}
    return {"temperatures": {"relation": heat}, "thresholds": thresholds}
