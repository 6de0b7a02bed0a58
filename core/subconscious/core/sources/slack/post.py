"""Posts a message to Slack as the user, at most once. `tasks.send.delivery` calls it."""

from json import dumps
from xml.sax.saxutils import escape

from subconscious.core.base.errors import MaybeSentError, NotSentError, SourceError
from subconscious.core.sources.protocol import SourceConfig
from subconscious.core.sources.slack.client import UNCERTAIN, Client
from subconscious.core.sources.slack.messages import OWN_MARK
from subconscious.core.sources.slack.workspace import User
from subconscious.core.sources.web_api import RequestError, catch_malformed

# Slack silently cuts off whatever comes after this.
MAX_POST_CHARACTERS = 40_000


def post(config: SourceConfig, destination: str, text: str, thread: str = "") -> None:
    """Send `text` as plain text to "#channel", "@me" or "@name". Raises NotSentError or MaybeSentError.

    With `thread`, a message's remote id, it is the user's own answer to that message, and so carries no mark.
    """
    escaped = escape(text)
    if not text.strip():
        raise NotSentError("The message is empty.", "Write something to post.")
    if len(escaped) > MAX_POST_CHARACTERS:
        raise NotSentError(f"Slack takes at most {MAX_POST_CHARACTERS:,} characters.", "Shorten the message.")
    try:
        client = Client(config)
        channel, _, parent = thread.partition(":")
        _send(client, channel or _resolve(client, destination.strip()), escaped, parent, marked=not thread)
    except SourceError as error:
        raise NotSentError(f"Nothing was posted. {error.problem}", error.remedy) from error


def _send(client: Client, channel: str, escaped: str, parent: str, *, marked: bool) -> None:
    mark = {"event_type": OWN_MARK, "event_payload": {"generated": True}}
    try:
        client.call(
            "chat.postMessage",
            channel=channel,
            text=escaped,
            mrkdwn="false",
            parse="none",
            unfurl_links="false",
            unfurl_media="false",
            **({"thread_ts": parent} if parent else {}),
            **({"metadata": dumps(mark)} if marked else {}),
        )
    except RequestError as error:
        if error.code in UNCERTAIN:
            raise MaybeSentError(
                f"The message may or may not have been posted. {error.problem}",
                "Look in Slack before sending it again.",
            ) from error
        if not (marked and "metadata" in error.code):
            raise
        # Slack refused the post outright because of the mark, so this cannot make a second copy.
        _send(client, channel, escaped, parent, marked=False)


@catch_malformed("Slack")
def _resolve(client: Client, destination: str) -> str:
    """The id to post to. Given a person's id, Slack opens the direct message itself."""
    name = destination[1:].casefold()
    if destination.startswith("#"):
        found = {record["id"] for record in client.conversations() if record.get("name", "").casefold() == name}
        if not found:
            raise SourceError(f"You are in no Slack channel called {destination}.", "Check the name, or join it.")
    elif destination.casefold() == "@me":
        found = {client.call("auth.test")["user_id"]}
    elif destination.startswith("@"):
        records = [record for page in client.pages("users.list", "members") for record in page]
        users = [User.parse(record) for record in records if not record.get("deleted")]
        found = {user.id for user in users if user.matches_name(name)}
        if len(found) != 1:
            who = "Several people in Slack are" if found else "Nobody in Slack is"
            raise SourceError(f"{who} called {destination}.", "Use @ and their full name or mail address.")
    else:
        raise SourceError(f"{destination} is not a Slack destination.", "Write #channel, @name or @me.")
    return str(found.pop())
