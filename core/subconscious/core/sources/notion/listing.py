"""Lists the pages and rows that a Notion connection can see, and fetches their text. The collector calls it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from subconscious.core.sources.notion import rows
from subconscious.core.sources.notion.client import PAGE_SIZE, Client
from subconscious.core.sources.protocol import MAX_ITEM_CHARACTERS, Batch, SourceConfig
from subconscious.core.sources.web_api import Json, RequestError
from subconscious.core.text.words import caseless

# A page too long for one answer comes in parts.
MAX_PAGE_PARTS = 200

_NEWEST_FIRST = {"timestamp": "last_edited_time", "direction": "descending"}


@dataclass
class Listing:
    pages: dict[str, Json] = field(default_factory=dict)
    databases: dict[str, Json] = field(default_factory=dict)
    complete: bool = True
    # It was stopped before the oldest page.
    cut: bool = False

    def database_of(self, page: Json) -> Json | None:
        parent = page.get("parent") or {}
        if parent.get("type") not in ("data_source_id", "database_id"):
            return None
        return self.databases.get(parent.get("data_source_id", ""), {})


def edited(page: Json) -> datetime:
    return datetime.fromisoformat(page["last_edited_time"])


def fill_listing(listing: Listing, client: Client, config: SourceConfig, since: datetime) -> Iterator[Batch]:
    """List the pages edited since then, and some older pages, which may have new comments.

    The batches hold only problems. Empty ones show that a long listing is still under way.
    """
    for found in client.results("POST", "search", filter={"property": "object", "value": "data_source"}):
        if found["object"] == "data_source" and not found.get("in_trash"):
            listing.databases[found["id"]] = found
    only_pages = {"property": "object", "value": "page"}
    search = client.results("POST", "search", filter=only_pages, sort=_NEWEST_FIRST)
    yield from _add(listing, "The list of pages", search, since)

    # Search lags and can miss rows. A query does neither.
    recent = {"timestamp": "last_edited_time", "last_edited_time": {"on_or_after": since.isoformat()}}
    for database_id, database in listing.databases.items():
        name = rows.plain(database.get("title") or []) or "Untitled"
        if caseless(name) not in config.excluded:
            path = f"data_sources/{database_id}/query"
            query = client.results("POST", path, filter=recent, sorts=[_NEWEST_FIRST])
            yield from _add(listing, name, query, since)


def _add(listing: Listing, name: str, results: Iterator[Json], since: datetime) -> Iterator[Batch]:
    try:
        for number, found in enumerate(results):
            if number % PAGE_SIZE == 0:
                yield Batch()
            if found["object"] == "page":
                listing.pages[found["id"]] = found
                if number + 1 >= PAGE_SIZE and edited(found) < since:
                    listing.cut = True
                    break
    except RequestError as error:
        listing.complete = False
        yield Batch(problems=[f"{name}: {error}"])
    yield Batch()


def page_markdown(client: Client, page_id: str) -> str:
    parts: list[str] = []
    wanted = [page_id]
    for block_id in wanted:
        try:
            answer = client.get(f"pages/{block_id}/markdown")
        except RequestError as error:
            # Blocks that are not shared with the connection are listed as missing too.
            if block_id != page_id and error.code in ("not_found", "forbidden"):
                continue
            raise
        parts.append(answer["markdown"])
        wanted.extend(block for block in answer.get("unknown_block_ids") or () if block not in wanted)
        if len(wanted) > MAX_PAGE_PARTS or sum(map(len, parts)) > MAX_ITEM_CHARACTERS:
            raise RequestError(
                f"It has more than {MAX_ITEM_CHARACTERS:,} characters or {MAX_PAGE_PARTS} parts.",
                "Split the page or exclude it.",
                "too_long",
            )
    return "\n".join(parts)
