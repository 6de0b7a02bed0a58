"""People: appearances joined by address, phone number or full name, with one concept each."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from subconscious.core.identity import address_key, full_name_key, name_words
from subconscious.core.records import Filter, Person
from subconscious.core.sources.protocol import Party
from subconscious.core.store.database import Database
from subconscious.core.store.filters import message_conditions
from subconscious.core.store.state import StateStore

Role = Literal["sender", "recipient", "mentioned"]


class PeopleStore:
    def __init__(self, db: Database, state: StateStore) -> None:
        self._db = db
        self._state = state

    def record(self, message_id: int, appearances: Iterable[tuple[Party, Role]], place: str) -> None:
        """Replace who appears in a message. Call it in a transaction.

        Someone known only by a first name is the same person only within `place`, their chat.
        """
        before = self._db.rows("DELETE FROM appearances WHERE message_id = ? RETURNING *", [message_id])
        present = set()
        for party, role in appearances:
            name = full_name_key(party.name)
            address = address_key(party.address) or ("" if name else f"{party.name.casefold()} in {place}")
            earlier = [row["person_id"] for row in before if (row["name_key"], row["address_key"]) == (name, address)]
            person = self._join(name, address, earlier)
            self._db.execute(
                "INSERT OR IGNORE INTO appearances VALUES (?, ?, ?, ?, ?, ?, ?)",
                [person, message_id, party.name, party.address, name, address, role],
            )
            self._introduce(person, renamed=bool(name))
            present.add(person)
        for person in {row["person_id"] for row in before} - present:
            self._db.execute("DELETE FROM concepts WHERE person_id = ? AND message_id = ?", [person, message_id])
            self._introduce(person)

    def introduce_all(self) -> None:
        """After an erasure: give a new receipt to each person who lost theirs but appears elsewhere."""
        lost = """SELECT DISTINCT person_id FROM appearances
                  WHERE person_id NOT IN (SELECT person_id FROM concepts WHERE person_id IS NOT NULL)"""
        with self._db.transaction():
            for person in self._db.values(lost):
                self._introduce(person)

    def of_concept(self, concept_id: int) -> int | None:
        person: int | None = self._db.value("SELECT person_id FROM concepts WHERE id = ?", [concept_id])
        return person

    def identify(self, party: Party) -> int | None:
        return min(self._matching(full_name_key(party.name), address_key(party.address)), default=None)

    def get(self, person_id: int, where: Filter) -> Person | None:
        conditions, values = message_conditions(where)
        rows = self._db.rows(
            f"""SELECT name, address, count(*) AS times FROM appearances a JOIN messages m ON m.id = a.message_id
                WHERE person_id = :id AND {conditions} GROUP BY 1, 2 ORDER BY times DESC""",
            values | {"id": person_id},
        )
        aliases = tuple(Party(row["name"], row["address"]) for row in rows)
        best = max(aliases, key=lambda alias: (bool(full_name_key(alias.name)), bool(alias.name)), default=None)
        return Person(person_id, best.label, aliases) if best else None

    def called(self, name: str, where: Filter) -> list[Person]:
        """Everyone whose address it is, or whose name holds all its words. Most often seen first."""
        words, address = set(name_words(name)), address_key(name)
        seen: Counter[int] = Counter()
        for row in self._db.rows(
            "SELECT person_id, name, address_key, count(*) AS times FROM appearances GROUP BY 1, 2, 3"
        ):
            if (address and row["address_key"] == address) or (words and words <= set(name_words(row["name"]))):
                seen[row["person_id"]] += row["times"]
        return [person for person_id, _ in seen.most_common() if (person := self.get(person_id, where))]

    def _matching(self, name: str, address: str) -> set[int]:
        return {
            person
            for column, key in (("name_key", name), ("address_key", address))
            if key
            and (person := self._db.value(f"SELECT person_id FROM appearances WHERE {column} = ? LIMIT 1", [key]))
        }

    def _join(self, name: str, address: str, earlier: list[int]) -> int:
        """The person with this name or address. Where those are two people, they become one."""
        person, *others = sorted(self._matching(name, address)) or earlier or [self._state.next("person")]
        for other in others:
            self._db.execute("UPDATE appearances SET person_id = ? WHERE person_id = ?", [person, other])
            self._db.execute("DELETE FROM concepts WHERE person_id = ?", [other])
        return person

    def _introduce(self, person: int, renamed: bool = False) -> None:
        """Give a person their concept, or a better receipt once their full name is known."""
        concept = self._db.row("SELECT id, metadata ->> 'name' AS name FROM concepts WHERE person_id = ?", [person])
        if concept and (not renamed or full_name_key(concept["name"])):
            return
        best = self._db.row(
            """SELECT a.*, m.at FROM appearances a JOIN messages m ON m.id = a.message_id WHERE person_id = ?
               ORDER BY name_key = '', address = '', m.at LIMIT 1""",
            [person],
        )
        if best is None:
            return
        name, address = best["name"], best["address"]
        values = {
            "message_id": best["message_id"],
            "at": best["at"],
            "touched_at": best["at"],
            "quote": name or address,
            "body": f"{name} <{address}>" if name and address else name or address,
            "metadata": {"name": name, "address": address, "role": best["role"]},
        }
        if concept:
            self._db.update("concepts", concept["id"], **values)
        else:
            self._db.insert("concepts", kind="person", status="open", phrased=True, person_id=person, **values)
