"""Collects changed Notion pages, rows and comments. `kinds.open_collector` creates it.

Notion says only that a page changed, and only to the minute. The cursor therefore holds a digest of
every passage, row and comment, and a changed page is compared with those.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from subconscious.core.domain.message import Item
from subconscious.core.sources import web_api
from subconscious.core.sources.notion.client import Client
from subconscious.core.sources.notion.items import DIGEST_LENGTH, PageItems, digest
from subconscious.core.sources.notion.listing import Listing, edited, fill_listing, page_markdown
from subconscious.core.sources.notion.people import People
from subconscious.core.sources.protocol import Batch, SourceConfig
from subconscious.core.sources.web_api import MALFORMED, Json, RequestError, catch_malformed
from subconscious.core.text.words import caseless

# An edit this soon after the one that we read may not have changed the page's time.
OVERLAP = timedelta(minutes=5)
# Comments do not change a page's time either. Each run asks the most recently edited pages for theirs,
# and also the same number of pages that have gone longest without a check.
COMMENT_POLLS = 25
# Digests are kept for this many pages. Others are stored afresh when they change, which adds no copies.
COMPARED_PAGES = 1000

# Most runs list only what was edited since the run before, less this margin, because search lags.
SEARCH_LAG = timedelta(hours=2)
# A page that is shared or unshared later keeps its time of editing, so everything is listed this often. Such a run
# also asks more of the quiet pages for their comments.
FULL_LISTING, FULL_POLLS = timedelta(days=1), 200

_NOTHING_SHARED = "No Notion page is shared with the connection. Add it under Connections in a page's menu."
_TICKS = {True: "x", False: "o", None: "-"}


@dataclass
class PageState:
    """The state that the cursor stores for one page."""

    edited: str = ""
    # The page was read so soon after an edit that it must be read again.
    unsettled: bool = False
    row: str = ""
    # Each passage's digest and the state of its checkbox, run together.
    passages: str = ""
    comments: str = ""
    polled_at: int = 0


class NotionCollector:
    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._saved: dict[str, Json] = dict(config.cursor.get("pages", {}))
        # The newest edit that has been read, and when, from what date and without what everything was last listed.
        self._checkpoint: Json = dict(config.cursor.get("checkpoint", {}))
        self._connection: str = config.cursor.get("connection", "")
        self._comments_allowed = True

    @catch_malformed("Notion")
    def check(self) -> Sequence[str]:
        with closing(Client(self._config)) as client:
            people = People(client, self._config.me)
            pages = client.results("POST", "search", filter={"property": "object", "value": "page"})
            for page in islice(pages, 1):
                next(client.results("GET", "comments", block_id=page["id"]), None)
            return people.own_names

    def collect(self) -> Iterator[Batch]:
        return web_api.with_saved_pauses("Notion", self._config, self._collect())

    def _collect(self) -> Iterator[Batch]:
        with closing(Client(self._config)) as client:
            people = People(client, self._config.me)
            yield Batch(me=people.own_names)
            if self._connection not in ("", people.connection_id):
                # Another token can't tell a page that was unshared from one that isn't shared with it yet.
                self._saved, self._checkpoint = {}, {}
            self._connection = people.connection_id
            listing, start = Listing(), self._start_of_listing()
            yield from fill_listing(listing, client, self._config, start)
            is_whole = start == self._config.since or not listing.cut
            if listing.complete:
                if not (listing.pages or listing.databases or self._saved):
                    yield Batch(problems=[_NOTHING_SHARED])
                yield from self._withdraw_gone(client, listing, self._config.since if is_whole else start)
            pages = sorted(listing.pages.values(), key=edited, reverse=True)
            pages = [page for page in pages if not page.get("in_trash")]
            if is_whole:
                self._trim(pages)
            waiting = sorted(pages[COMMENT_POLLS:], key=lambda page: self._page_state(page["id"]).polled_at)
            polls = FULL_POLLS if start == self._config.since and self._checkpoint else COMMENT_POLLS
            polled = {page["id"] for page in pages[:COMMENT_POLLS] + waiting[:polls]}
            read_to = edited(pages[0]) if pages else start
            for page in pages:
                for batch in self._page(client, people, listing, page, edited(pages[0]), page["id"] in polled):
                    read_to = edited(page) if batch.problems and self._has_changed(page) else read_to
                    yield batch
            if listing.complete:
                self._checkpoint["edited"] = read_to.isoformat()
                if start == self._config.since:
                    self._checkpoint |= {"listed": self._config.now.isoformat(), "scope": self._scope()}
                yield Batch(cursor=self._cursor())

    def _scope(self) -> list[str]:
        return [self._config.since.isoformat(), *sorted(self._config.excluded)]

    def _start_of_listing(self) -> datetime:
        since, known = self._config.since, self._checkpoint
        if known.get("scope") != self._scope():
            return since
        is_recent = timedelta() <= self._config.now - datetime.fromisoformat(known["listed"]) < FULL_LISTING
        return max(since, datetime.fromisoformat(known["edited"]) - SEARCH_LAG) if is_recent else since

    def _page(
        self, client: Client, people: People, listing: Listing, page: Json, newest: datetime, polled: bool
    ) -> Iterator[Batch]:
        name = page["id"]
        try:
            items = PageItems(page, listing.database_of(page), people, self._config.zone)
            name = items.title
            if not self._config.excluded.isdisjoint({caseless(name), caseless(items.place)}):
                return
            if changed := self._has_changed(page):
                yield from self._content(client, page, items, newest)
            if self._comments_allowed and (changed or polled):
                yield self._comments(client, page, items)
        except RequestError as error:
            # A page that has just been deleted stays in the search results for a while.
            if error.code != "not_found":
                yield Batch(problems=[f"{name}: {error}"])
        except MALFORMED:
            yield Batch(problems=[f"{name}: {web_api.bad_response_error('Notion')}"])

    def _has_changed(self, page: Json) -> bool:
        known = self._page_state(page["id"])
        differs = known.edited != page["last_edited_time"]
        return edited(page) >= self._config.since and (differs or known.unsettled)

    def _content(self, client: Client, page: Json, items: PageItems, newest: datetime) -> Iterator[Batch]:
        known = self._page_state(page["id"])
        before = _split(known.passages, DIGEST_LENGTH + 1)
        passages = items.passages(page_markdown(client, page["id"]))
        marks = {key: key + _TICKS[item.metadata.get("checkbox")] for key, item in passages.items()}
        row = items.row()
        row_digest = "".join(map(_content_digest, row))

        # The local clock may be wrong, so a page counts as settled only after a later edit or a second read.
        confirmed = known.edited == page["last_edited_time"] and self._config.now - edited(page) > OVERLAP
        updated = replace(
            known,
            edited=page["last_edited_time"],
            unsettled=not confirmed and newest - edited(page) <= OVERLAP,
            row=row_digest,
            passages="".join(marks.values()),
        )
        gone = sorted({mark[:-1] for mark in before} - passages.keys())
        written = [item for key, item in passages.items() if marks[key] not in before]
        # The new passages are stored first, so that the user's corrections can move to them.
        yield Batch(items=[*(row if row_digest != known.row else ()), *written])
        yield Batch(
            withdrawn=[("notion", f"{page['id']}:{key}") for key in gone], cursor=self._save(page["id"], updated)
        )

    def _comments(self, client: Client, page: Json, items: PageItems) -> Batch:
        try:
            listed = list(client.results("GET", "comments", block_id=page["id"]))
        except RequestError as error:
            if error.code != "forbidden":
                raise
            self._comments_allowed = False
            return Batch(problems=[f"Comments: {error}"])
        comments = [item for item in map(items.comment, listed) if item.body]
        marks = {_content_digest(item): item for item in comments if item.timestamp >= self._config.since}
        known = self._page_state(page["id"])
        before = _split(known.comments, DIGEST_LENGTH)
        updated = replace(known, comments="".join(marks), polled_at=int(self._config.now.timestamp()))
        return Batch(
            items=[item for mark, item in marks.items() if mark not in before],
            cursor=self._save(page["id"], updated),
        )

    def _withdraw_gone(self, client: Client, listing: Listing, start: datetime) -> Iterator[Batch]:
        """Withdraw pages that are trashed or no longer shared. Search misses some, so each missing one is fetched."""
        for page_id in list(self._saved):
            known = self._page_state(page_id)
            page = listing.pages.get(page_id)
            if page is None:
                if not known.edited or datetime.fromisoformat(known.edited) < start:
                    continue
                try:
                    page = listing.pages[page_id] = client.get(f"pages/{page_id}")
                except RequestError as error:
                    if error.code != "not_found":
                        yield Batch(problems=[f"Page {page_id}: {error}"])
                        continue
            if page is None or page.get("in_trash"):
                del self._saved[page_id]
                gone = {f"{page_id}:{mark[:-1]}" for mark in _split(known.passages, DIGEST_LENGTH + 1)}
                # The cursor doesn't know comments, nor the passages of old pages. Each links to its page.
                gone |= {*([page_id] if known.row else []), *self._config.stored_with_link(page_id.replace("-", ""))}
                yield Batch(withdrawn=[("notion", key) for key in sorted(gone)], cursor=self._cursor())

    def _trim(self, pages: list[Json]) -> None:
        listed = {page["id"] for page in pages}
        by_age = sorted(self._saved, key=lambda page_id: self._page_state(page_id).edited, reverse=True)
        for page_id in by_age[COMPARED_PAGES:]:
            if page_id in listed:
                self._save(page_id, replace(self._page_state(page_id), passages=""))
            else:
                del self._saved[page_id]

    def _page_state(self, page_id: str) -> PageState:
        return PageState(**self._saved.get(page_id, {}))

    def _save(self, page_id: str, known: PageState) -> Json:
        self._saved[page_id] = {name: value for name, value in asdict(known).items() if value}
        return self._cursor()

    def _cursor(self) -> Json:
        return {"pages": dict(self._saved), "checkpoint": dict(self._checkpoint), "connection": self._connection}


def _content_digest(item: Item) -> str:
    return digest(f"{item.remote_id}\n{item.body}\n{item.metadata}")


def _split(marks: str, length: int) -> set[str]:
    return {marks[start : start + length] for start in range(0, len(marks), length)}
