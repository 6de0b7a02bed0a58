"""Stores what the user has muted, for `recall.corrections` and a restore. Triggers keep the list of muted messages."""

from collections.abc import Sequence
from datetime import datetime

from subconscious.core.domain.reports.change import Mute
from subconscious.core.store.db.database import Row, Tables, moment


class MuteStore(Tables):
    def by_pattern(self) -> dict[str, Mute]:
        """Newest first."""
        rows = self._db.rows("SELECT * FROM mutes ORDER BY unixepoch(since) DESC, id DESC")
        return {row["pattern"]: Mute(row["who"], moment(row["since"])) for row in rows}

    def add(self, who: str, pattern: str, since: datetime | str) -> None:
        """A notification about these messages that is still waiting goes to the window only."""
        self._db.execute(
            """INSERT OR IGNORE INTO mutes VALUES (NULL, ?, ?, ?);
               UPDATE notices SET state = 'window' WHERE state = 'pending' AND id IN (
                   SELECT notice_id FROM notice_messages GROUP BY notice_id
                   HAVING min(message_id IN (SELECT message_id FROM muted_messages)))""",
            [who, pattern, since],
        )

    def remove(self, pattern: str) -> None:
        self._db.execute("DELETE FROM mutes WHERE pattern = ?", [pattern])

    def restore(self, saved: Sequence[Row]) -> None:
        """Make the mutes those that were saved, which are later than any backup."""
        for pattern in self.by_pattern().keys() - {row["pattern"] for row in saved}:
            self.remove(pattern)
        for row in reversed(saved):
            self.add(**row)

    def count_messages(self, pattern: str) -> int:
        sql = "SELECT count(*) FROM muted_messages WHERE mute_id = (SELECT id FROM mutes WHERE pattern = ?)"
        return int(self._db.value(sql, [pattern]))

    def known_names(self) -> list[str]:
        """Return each channel, chat, sender's name and phone number as it is stored."""
        return self._db.values(
            """SELECT DISTINCT value FROM (
                   SELECT DISTINCT iif(source_type IN ('mail', 'calendar'), '', place) AS place, sender_name,
                       iif(instr(sender_address, '@'), '', sender_address) AS number FROM messages
               ), json_each(json_array(place, sender_name, number)) WHERE value != ''"""
        )
