"""Finds out from the API who is in a workspace."""

from functools import partial
from itertools import islice

from subconscious.core.sources.slack.client import Client
from subconscious.core.sources.slack.workspace import User, Workspace
from subconscious.core.sources.web_api import Json, RequestError

# In a larger workspace it is cheaper to look up the rest one by one, as they turn up.
LISTED_USER_PAGES = 5


def load_workspace(client: Client) -> tuple[Workspace, list[Json]]:
    """The workspace, and the conversations that the user is in."""
    account = client.call("auth.test")
    conversations = client.conversations()
    pages = islice(client.pages("users.list", "members"), LISTED_USER_PAGES)
    workspace = Workspace(
        (User.parse(record) for page in pages for record in page),
        conversations,
        me=[account["user_id"]],
        url=account.get("url") or "https://slack.com",
        look_up=partial(_look_up, client),
    )
    return workspace, conversations


def _look_up(client: Client, user_id: str) -> User | None:
    try:
        return User.parse(client.call("users.info", user=user_id)["user"])
    except RequestError as error:
        if error.code in ("user_not_found", "user_not_visible"):
            return None
        raise
