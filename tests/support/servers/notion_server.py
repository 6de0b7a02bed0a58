"""A Notion workspace on loopback, in the API's documented shapes.

    with NotionServer() as notion:
        ana = notion.add_user("Ana Ruiz")
        page = notion.add_page("Launch", "We ship in May.\\n- [ ] Book the hall", by=ana, at=when)
        notion.comment(page, "Is the hall big enough?", by=ana)
        tasks = notion.add_database("Tasks")
        notion.add_row(tasks, "Print badges", status="Not started", assignee=notion.me, due="2026-03-09")
        ...  # use notion.url as the base URL and notion.token as the secret

Faults name requests as "search", "query", "page", "markdown", "comments", "users", "user" and "me". An id
in the path is the argument `id`.
"""

import re
from datetime import UTC, datetime
from itertools import count
from uuid import UUID

from tests.support.servers.loopback import LoopbackServer

_ROUTES = {
    "me": "users/me",
    "user": "users/([^/]+)",
    "page": "pages/([^/]+)",
    "markdown": "pages/([^/]+)/markdown",
    "query": "data_sources/([^/]+)/query",
}
_CAPABILITIES = {"comments": "comments", "users": "users", "user": "users", "markdown": "content"}
_GROUPS = {"To-do": ["Not started"], "In progress": ["In progress"], "Complete": ["Done", "Shipped"]}


def rich_text(text):
    return [{"type": "text", "text": {"content": text, "link": None}, "plain_text": text, "href": None}]


class NotionServer(LoopbackServer):
    """With `personal`, the token belongs to the user. Without, it is the workspace's."""

    prefix = "/v1/"

    def __init__(self, me="Sam Carter", email="sam@example.com", *, token="ntn_loopback", page_size=100, personal=True):
        super().__init__(token, page_size)
        self.personal = personal
        self.capabilities = {"content", "comments", "users"}
        # As a personal access token is: it may look up nobody but its own user.
        self.restricted = False
        self.users = {}
        self.pages = {}
        self.databases = {}
        self.markdown = {}
        self.comments = {}
        # Ids that search leaves out, and for each page the ids in `markdown` that its answer lacks.
        self.unindexed = set()
        self.missing_blocks = {}
        self._ids = (str(UUID(int=number)) for number in count(1))
        self.me = self.add_user(me, email)

    def add_user(self, name, email=None):
        user_id = next(self._ids)
        person = {"email": email or f"{name.split()[0].lower()}@example.com"}
        self.users[user_id] = {"object": "user", "id": user_id, "name": name, "type": "person", "person": person}
        return user_id

    def add_page(self, title, markdown="", *, by=None, at=None):
        page_id = next(self._ids)
        self.pages[page_id] = {
            "object": "page",
            "id": page_id,
            "created_time": _minute(at),
            "created_by": self._reference(by),
            "parent": {"type": "workspace", "workspace": True},
            "in_trash": False,
            "properties": {"Name": {"id": "title", "type": "title", "title": rich_text(title)}},
            "url": f"https://app.notion.com/p/{page_id.replace('-', '')}",
        }
        self.edit_page(page_id, markdown, by=by, at=at)
        return page_id

    def edit_page(self, page_id, markdown, *, by=None, at=None):
        self.markdown[page_id] = markdown
        self.pages[page_id].update(last_edited_time=_minute(at), last_edited_by=self._reference(by))

    def trash(self, page_id):
        self.pages[page_id]["in_trash"] = True

    def add_database(self, title):
        database_id = next(self._ids)
        groups = [{"id": name, "name": name, "option_ids": options} for name, options in _GROUPS.items()]
        self.databases[database_id] = {
            "object": "data_source",
            "id": database_id,
            "title": rich_text(title),
            "last_edited_time": _minute(None),
            "in_trash": False,
            "properties": {"Status": {"type": "status", "status": {"groups": groups}}},
        }
        return database_id

    def add_row(self, database_id, title, markdown="", *, by=None, at=None, **values):
        """`values` are those of `edit_row`."""
        row_id = self.add_page(title, markdown, by=by, at=at)
        self.pages[row_id]["parent"] = {"type": "data_source_id", "data_source_id": database_id}
        self.edit_row(row_id, by=by, at=at, **values)
        return row_id

    def edit_row(self, row_id, *, status=None, assignee=None, due=None, properties=(), by=None, at=None):
        values = self.pages[row_id]["properties"]
        if status:
            values["Status"] = {"type": "status", "status": {"id": status, "name": status}}
        if assignee:
            values["Assignee"] = {"type": "people", "people": [self._reference(assignee)]}
        if due:
            values["Due"] = {"type": "date", "date": {"start": due, "end": None, "time_zone": None}}
        values.update(properties)
        self.edit_page(row_id, self.markdown[row_id], by=by, at=at)

    def comment(self, page_id, text, *, by=None, at=None, mention=None):
        """Add a comment. As in Notion, the page's own time stays as it is."""
        parts = rich_text(text)
        if mention:
            target = {"type": "user", "user": self._reference(mention)}
            label = f"@{self.users[mention]['name']}"
            parts = [{"type": "mention", "mention": target, "plain_text": label}, *rich_text(f" {text}")]
        comment = {
            "object": "comment",
            "id": next(self._ids),
            "parent": {"type": "page_id", "page_id": page_id},
            "discussion_id": f"discussion-{page_id}",
            "created_time": _minute(at),
            "last_edited_time": _minute(at),
            "created_by": self._reference(by),
            "rich_text": parts,
        }
        self.comments.setdefault(page_id, []).append(comment)
        return comment["id"]

    def rate_limit(self, name=None, *, retry_after=1, status=429, **selectors):
        code = "rate_limited" if status == 429 else "service_overload"
        self.answer_with(name, *_error(status, code), {"Retry-After": retry_after}, **selectors)

    def fail(self, name=None, status=500, code="internal_server_error", **selectors):
        self.answer_with(name, *_error(status, code), **selectors)

    def identify(self, path, arguments):
        for name, pattern in _ROUTES.items():
            if match := re.fullmatch(pattern, path):
                arguments.update({"id": match[1]} if match.groups() else {})
                return name
        return path

    def respond(self, request):
        if not self.is_signed_in(request):
            return _error(401, "unauthorized")
        if request.name not in (*_ROUTES, "search", "users", "comments"):
            return _error(400, "invalid_request_url")
        if request.name in _CAPABILITIES and _CAPABILITIES[request.name] not in self.capabilities:
            return _error(403, "restricted_resource")
        if self.restricted and request.name in ("users", "user") and request.arguments.get("id") != self.me:
            return _error(403, "restricted_resource")
        answer = getattr(self, f"_{request.name}")(request.arguments)
        return (200, answer) if answer else _error(404, "object_not_found")

    def _reference(self, user_id):
        return {"object": "user", "id": user_id or self.me}

    def _listing(self, records, arguments):
        page, cursor = self.page(records, arguments.get("start_cursor"), arguments.get("page_size"))
        return {"object": "list", "results": page, "next_cursor": cursor, "has_more": bool(cursor)}

    def _me(self, _):
        owner = {"type": "user", "user": self.users[self.me]}
        owner = owner if self.personal else {"type": "workspace", "workspace": True}
        return {"object": "user", "id": "connection", "name": "Reader", "type": "bot", "bot": {"owner": owner}}

    def _users(self, arguments):
        return self._listing(list(self.users.values()), arguments)

    def _user(self, arguments):
        return self.users.get(arguments["id"])

    def _page(self, arguments):
        return self.pages.get(arguments["id"])

    def _search(self, arguments):
        kind = arguments.get("filter", {}).get("value")
        found = [
            record
            for record in (*self.pages.values(), *self.databases.values())
            if kind in (None, record["object"]) and record["id"] not in self.unindexed
        ]
        return self._listing(_newest_first(found), arguments)

    def _query(self, arguments):
        earliest = arguments.get("filter", {}).get("last_edited_time", {}).get("on_or_after")
        found = [
            row
            for row in self.pages.values()
            if row["parent"].get("data_source_id") == arguments["id"]
            if not earliest or datetime.fromisoformat(row["last_edited_time"]) >= datetime.fromisoformat(earliest)
        ]
        return self._listing(_newest_first(found), arguments)

    def _markdown(self, arguments):
        if arguments["id"] not in self.markdown:
            return None
        missing = self.missing_blocks.get(arguments["id"], [])
        return {
            "object": "page_markdown",
            "id": arguments["id"],
            "markdown": self.markdown[arguments["id"]],
            "truncated": bool(missing),
            "unknown_block_ids": missing,
        }

    def _comments(self, arguments):
        return self._listing(self.comments.get(arguments["block_id"], []), arguments)


def _minute(moment):
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:00.000Z")


def _newest_first(records):
    kept = [record for record in records if not record["in_trash"]]
    return sorted(kept, key=lambda record: record["last_edited_time"], reverse=True)


def _error(status, code):
    return status, {"object": "error", "status": status, "code": code, "message": code}
