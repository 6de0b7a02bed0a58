"""A seeded draw of what is found in real mail, judged by stored verdicts. Only hashes are stored, never its text."""

import hashlib

from subconscious.core.words import one_line
from tests.evaluation.accuracy_bench import bench
from tests.evaluation.accuracy_sentences import read_rows

SEED = "worth keeping"
DRAWN = 100


def key(remote_id, concept):
    text = "\n".join((SEED, remote_id, concept.kind, one_line(concept.quote)))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def worth_keeping(worker, folder, verdicts_path, model):
    """The figures, and a line for each drawn concept that has no verdict yet."""
    files = sorted(folder.iterdir())
    with bench(worker, model) as home:
        # The first half is for tuning.
        home.app.sources.import_paths(files[len(files) // 2 :])
        found = {key(remote_id, each): each for remote_id, concepts in home.index().items() for each in concepts}
    verdicts = {row["key"]: row["worth_keeping"] == "yes" for row in read_rows(verdicts_path)}
    figures, unjudged = {}, []
    for name, people in (("Items worth keeping", False), ("People worth keeping", True)):
        pool = sorted(each for each, concept in found.items() if (concept.kind == "person") == people)
        judged = [verdicts[each] for each in pool[:DRAWN] if each in verdicts]
        missing = [each for each in pool[:DRAWN] if each not in verdicts]
        figures[name] = f"{sum(judged)} of {len(judged)}, drawn from {len(pool)}; {len(missing)} without a verdict"
        unjudged += [_line(each, found[each]) for each in missing]
    if model:
        items = [concept for concept in found.values() if concept.kind != "person"]
        figures["Bodies that the model phrased"] = f"{sum(each.body != each.quote for each in items)} of {len(items)}"
    return figures, unjudged


def _line(name, concept):
    shown = concept.body if concept.kind == "person" else concept.quote
    return "\t".join(
        (name, concept.kind, concept.owner or "", str(concept.due or ""), concept.subject, one_line(shown))
    )
