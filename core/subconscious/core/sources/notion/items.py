"""Turns Notion's pages, rows and comments into items. The Notion collector calls it."""

from base64 import urlsafe_b64encode
from dataclasses import replace
from datetime import datetime, tzinfo
from hashlib import sha256

from subconscious.core.domain.message import Item, Party
from subconscious.core.sources.notes.passages import split_passages
from subconscious.core.sources.notion import rows
from subconscious.core.sources.notion.markdown import plain_markdown
from subconscious.core.sources.notion.people import UNKNOWN, People
from subconscious.core.sources.web_api import Json
from subconscious.core.text.words import storable

# The cursor holds a digest for every passage. They need only differ within one page.
DIGEST_LENGTH = 7


def digest(text: str) -> str:
    return urlsafe_b64encode(sha256(text.encode(errors="replace")).digest()).decode()[:DIGEST_LENGTH]


class PageItems:
    """The items of one page. `database` is the data source that it is a row of, if any."""

    def __init__(self, page: Json, database: Json | None, people: People, zone: tzinfo) -> None:
        self._page = page
        self._database = database
        self._people = people
        self._zone = zone
        self.title = rows.title(page)
        self.place = rows.plain((database or {}).get("title") or []) or self.title

    def row(self) -> list[Item]:
        if self._database is None:
            return []
        body = rows.describe(self._page, self._people)
        item = self._edit(self._page["id"], body, rows.assignees(self._page))
        metadata = rows.task_metadata(self._page, self._database, self._people)
        # The body begins with the row's own title.
        return [replace(item, subject="" if self.place == self.title else self.place, metadata=metadata)]

    def passages(self, markdown: str) -> dict[str, Item]:
        """Return the page's passages, keyed by the digest at the end of their remote id."""
        mentioned: dict[str, Json] = {}

        def mention(user_id: str, label: str) -> str:
            party = self._people.party({"id": user_id}) if user_id else UNKNOWN
            name = label or party.label if party == UNKNOWN else party.label
            mentioned[name] = {"id": user_id, "name": name} if party == UNKNOWN else {"id": user_id}
            return name

        items = {}
        for passage in split_passages(plain_markdown(markdown, mention)):
            addressed = [user for name, user in mentioned.items() if f"@{name}" in passage.text]
            key = digest(passage.key)
            item = self._edit(f"{self._page['id']}:{key}", passage.text, addressed)
            if passage.checkbox is not None:
                metadata: Json = {"checkbox": passage.checkbox}
                for name, user in mentioned.items():
                    if passage.text.startswith(f"@{name}"):
                        metadata["assignee"] = "me" if self._people.is_me(user) else Party(name).label
                item = replace(item, metadata=metadata)
            items[key] = item
        return items

    def comment(self, comment: Json) -> Item:
        author = comment["created_by"]
        self._people.note_name(author["id"], (comment.get("display_name") or {}).get("resolved_name"))
        for part in comment["rich_text"]:
            if user := (part.get("mention") or {}).get("user"):
                self._people.note_name(user["id"], part.get("plain_text", "").removeprefix("@"))
        mentions = [part["mention"] for part in comment["rich_text"] if part.get("type") == "mention"]
        addressed = [mention["user"] for mention in mentions if "user" in mention]
        item = self._item(comment["id"], rows.plain(comment["rich_text"]), author, comment["created_time"], addressed)
        return replace(
            item,
            bulk=self._people.is_bot(author) and not item.from_me,
            conversation=comment.get("discussion_id") or item.conversation,
        )

    def _edit(self, remote_id: str, body: str, addressed: list[Json]) -> Item:
        page = self._page
        return self._item(remote_id, body, page["last_edited_by"], page["last_edited_time"], addressed)

    def _item(self, remote_id: str, body: str, author: Json, time: str, addressed: list[Json]) -> Item:
        others = [user for user in addressed if user["id"] != author["id"]]
        return Item(
            source_type="notion",
            remote_id=remote_id,
            sender=self._people.party(author),
            timestamp=datetime.fromisoformat(time).astimezone(self._zone),
            subject=self.title,
            body=storable(body),
            recipients=tuple(map(self._people.party, others)),
            from_me=self._people.is_me(author),
            to_me=any(map(self._people.is_me, others)),
            group=True,
            place=self.place,
            conversation=self._page["id"],
            link=self._page.get("url") or "",
        )
