"""Looks up the names and addresses of Notion user ids. The collector, `items` and `rows` use it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from subconscious.core.domain.message import Party
from subconscious.core.sources.notion.client import Client
from subconscious.core.sources.web_api import Json, ignoring
from subconscious.core.text.words import storable

# In a larger workspace it is cheaper to look up the rest one by one, as they turn up.
LISTED_USERS = 500
UNKNOWN = Party("Unknown")


class People:
    def __init__(self, client: Client, me: Sequence[str]) -> None:
        self._client = client
        account = client.get("users/me")
        self.connection_id: str = account["id"]
        # A personal token has an owner. A workspace's connection does not say who the user is.
        owner = ((account.get("bot") or {}).get("owner") or {}).get("user") or {}
        owner = account if account.get("type") == "person" else owner
        self._owner_id = owner.get("id")
        # A personal token may look up nobody else, so names are also taken from wherever Notion shows them.
        self._seen: dict[str, Json] = {}
        party = self.party(owner) if owner else UNKNOWN
        self.own_names = [] if party == UNKNOWN else [name for name in (party.name, party.address) if name]
        self._me = {name.casefold() for name in (*me, *self.own_names) if name}

    def party(self, user: Json) -> Party:
        """`user` is a user object, which often holds nothing but an id."""
        if user.get("name"):
            self._seen[user["id"]] = user | self._seen.get(user["id"], {})
        else:
            user = self._record(user["id"]) or self._seen.get(user["id"], {})
        address = (user.get("person") or {}).get("email") or ""
        return Party(storable(user.get("name") or ""), address.lower()) if user.get("name") or address else UNKNOWN

    def note_name(self, user_id: str, name: str | None) -> None:
        if name:
            self._seen.setdefault(user_id, {"id": user_id, "name": name})

    def is_me(self, user: Json) -> bool:
        party = self.party(user)
        return user["id"] == self._owner_id or not self._me.isdisjoint((party.name.casefold(), party.address))

    def is_bot(self, user: Json) -> bool:
        return self._record(user["id"]).get("type") == "bot"

    @cached_property
    def _records(self) -> dict[str, Json]:
        with ignoring("forbidden"):
            return {user["id"]: user for user in islice(self._client.results("GET", "users"), LISTED_USERS)}
        return {}

    def _record(self, user_id: str) -> Json:
        if user_id not in self._records:
            # Guests are never listed, and former members may not be found at all.
            record: Json = {}
            with ignoring("forbidden", "not_found"):
                record = self._client.get(f"users/{user_id}")
            self._records[user_id] = record
        return self._records[user_id]
