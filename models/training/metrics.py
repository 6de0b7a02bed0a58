"""Precision, recall and F1 of the spotter's labels."""

from collections.abc import Collection, Sequence

from training.corpus import Example

ACTION_ITEM = ("request", "promise", "Yes")


def report(name: str, examples: Sequence[Example], labels: Sequence[str]) -> None:
    """Prints a line for action items, and for decisions and concerns where the examples mark them."""
    for kind, members in (
        ("action items", ACTION_ITEM),
        ("decisions", ("decision",)),
        ("concerns", ("concern",)),
    ):
        if any(example.label in members for example in examples):
            print(f"{name}, {kind}: {_figures(examples, labels, members)}", flush=True)


def _figures(examples: Sequence[Example], labels: Sequence[str], members: Collection[str]) -> str:
    wanted = {index for index, example in enumerate(examples) if example.label in members}
    found = {index for index, label in enumerate(labels) if label in members}
    right = len(wanted & found)
    return (
        f"F1 {2 * right / (len(wanted) + len(found)):.3f}, precision {right / max(1, len(found)):.3f}, "
        f"recall {right / len(wanted):.3f} ({len(wanted)} of {len(examples)} sentences)"
    )
