"""Merges the sentences of a message that describe the same item, as judged by the reader. `Backlog` calls it."""

from collections.abc import Sequence
from dataclasses import replace

from subconscious.core.domain.concept import Draft
from subconscious.core.index.extract import with_due
from subconscious.core.text.dates import Due
from subconscious.core.text.subjects import split_subject
from subconscious.models.reader.schema import Pair
from subconscious.models.worker import Worker

# A message with more items than this is a document. Only its dated and most confident items are kept.
MAX_CONCEPTS = 8
MAX_COMPARED = 12
# A job is quoted by its first sentence, unless the reader is surer of another by this much.
CLEAR_LEAD = 0.15


def distinct_items(drafts: Sequence[Draft], subject: str, known: Sequence[str], worker: Worker) -> list[Draft]:
    """Merge duplicate drafts.

    `known` lists the quotes of existing items. A merged group uses the first of them, which keeps its id.
    """

    def rank(draft: Draft) -> tuple[int, bool, bool, bool]:
        place = known.index(draft.quote) if draft.quote in known else len(known)
        is_doubtful = draft.metadata["confidence"] < max(each.metadata["confidence"] for each in group) - CLEAR_LEAD
        return place, draft.kind == "deadline", draft.quote == subject, is_doubtful

    left, items = _best(drafts, MAX_COMPARED), []
    while left:
        first = left.pop(0)
        group = [first]
        if others := [each for each in left if _may_be_duplicates(first, each)]:
            quotes = [each.quote for each in others]
            pair = Pair(
                first.metadata["label"], first.quote, split_subject(subject)[0], quotes, "asker", place="message"
            )
            group += [others[number] for number in worker.compare([pair])[0].same]
            left = [each for each in left if each not in group]
        item = min(group, key=rank)
        if not all(each.metadata.get("unsure") for each in group if each.kind == item.kind):
            # "Can you deal with this?" makes a job of the forwarded request below it.
            item = replace(item, metadata={key: value for key, value in item.metadata.items() if key != "unsure"})
        dates = (Due(each.due, each.metadata["due_phrase"]) for each in group if each.due)
        items.append(with_due(item, next(dates, None)))
    return _best(items, MAX_CONCEPTS)


def _may_be_duplicates(first: Draft, second: Draft) -> bool:
    kinds = {first.kind, second.kind}
    if kinds == {"action_item", "deadline"}:
        return True
    return len(kinds) == 1 and first.kind != "concern" and first.owner == second.owner


def _best(drafts: Sequence[Draft], limit: int) -> list[Draft]:
    """Keep the `limit` best drafts, in their original order."""
    ranked = sorted(drafts, key=lambda each: ("forwarded" in each.metadata, not each.due, -each.metadata["confidence"]))
    return [each for each in drafts if each in ranked[:limit]]
