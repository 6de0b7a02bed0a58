"""Reads and writes all that the user has said of one item. The corrections code and the action log call it.

An item's `edits` are a JSON object. A trigger holds the fields that it names to the user's values.
  kind, body, due, owner, counterpart   the user's value, where null clears the field
  tracked      the user made it an item: where its quote stands, and what is needed to make it again after a restore
  merged, merged_at   the key of the item that it was merged into, and when
  reply_after  it is snoozed until a reply that is later than this
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from subconscious.core.base.clock import iso, parse_due
from subconscious.core.domain.concept import Draft, Status
from subconscious.core.domain.message import Message
from subconscious.core.store.db.database import Tables

Edits = Mapping[str, Any]


class Standing(NamedTuple):
    """The stored columns that a user's correction changes, saved so that it can be undone."""

    status: Status
    corrected: bool
    corrected_seq: int
    snoozed_until: str | None
    edits: Edits


def origin_of(message: Message, quote: str) -> dict[str, Any]:
    """Say where a quote stands, without its words."""
    start = message.text.index(quote)
    return {"message": [message.source_type, message.remote_id, message.variant], "span": [start, start + len(quote)]}


def tracking(message: Message, draft: Draft) -> dict[str, Any]:
    """Return the `tracked` edit from which `tracked_draft` makes the draft again."""
    parties = {"owner": draft.owner, "counterpart": draft.counterpart}
    return origin_of(message, draft.quote) | parties | {"due": iso(draft.due), "label": draft.metadata["label"]}


def tracked_draft(message: Message, tracked: Mapping[str, Any]) -> Draft:
    return Draft(
        kind="action_item",
        quote=message.text[slice(*tracked["span"])],
        owner=tracked["owner"],
        counterpart=tracked["counterpart"],
        due=parse_due(tracked["due"]),
        metadata={"label": tracked["label"], "confidence": 1.0, "author": message.writer},
    )


class EditStore(Tables):
    """Call the methods that write in a transaction."""

    def standing(self, concept_id: int) -> Standing:
        row = self._db.rows(f"SELECT {', '.join(Standing._fields)} FROM concepts WHERE id = ?", [concept_id])[0]
        return Standing(**row | {"edits": json.loads(row["edits"] or "{}")})

    def put_back(self, concept_id: int, standing: Standing) -> None:
        """Unlike setting the old status, this leaves no word of the user's that would overrule replies."""
        plain = {name: getattr(standing, name) for name in ("status", "corrected", "snoozed_until")}
        self._db.update("concepts", concept_id, **plain)
        # Setting `corrected` fires a trigger that overrules every reply so far, so `corrected_seq` is set afterwards.
        self._db.update("concepts", concept_id, corrected_seq=standing.corrected_seq)
        self.replace(concept_id, standing.edits)
        self.settle_status(concept_id)

    def change(self, concept_id: int, values: Edits, without: str = "") -> None:
        edits = self.standing(concept_id).edits
        if (changed := {name: value for name, value in {**edits, **values}.items() if name != without}) != edits:
            self.replace(concept_id, changed)

    def replace(self, concept_id: int, edits: Edits) -> None:
        """A field that is no longer edited goes back to what the messages say."""
        self._db.execute(
            """UPDATE concepts SET edits = NULL, unedited = NULL, kind = unedited ->> 'kind',
                   body = unedited ->> 'body', counterpart = unedited ->> 'counterpart',
                   (due, owner) = (SELECT due, owner FROM concept_outcomes WHERE id = :id)
               WHERE id = :id AND edits IS NOT NULL;
               UPDATE concepts SET edits = :edits WHERE id = :id AND :edits IS NOT NULL""",
            {"id": concept_id, "edits": edits or None},
        )

    def settle_status(self, concept_id: int) -> None:
        """Let the replies that the user has not overruled decide the status. A checkbox may have none."""
        self._db.execute(
            """UPDATE concepts SET status = (SELECT status FROM concept_outcomes WHERE id = ?1)
               WHERE id = ?1 AND EXISTS (SELECT 1 FROM receipts WHERE concept_id = ?1 AND status IS NOT NULL)""",
            [concept_id],
        )

    def merged_into(self, concept_id: int) -> int | None:
        kept: int | None = self._db.value("SELECT into_id FROM merges WHERE id = ?", [concept_id])
        return kept

    def parts(self, concept_id: int) -> list[int]:
        """Return the items that were merged into this one."""
        return self._db.values("SELECT id FROM merges WHERE into_id = ?", [concept_id])
