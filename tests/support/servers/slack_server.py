"""A Slack workspace on loopback, in the Web API's documented shapes.

with SlackServer() as slack:
    ana = slack.add_user("Ana Ruiz")
    ts = slack.say("#team", ana, f"<@{slack.me}> can you send the plan?", at=when)
    slack.say("#team", slack.me, "Tomorrow.", thread=ts)
    ...  # use slack.url as the base URL and slack.token as the secret
    slack.posted  # the arguments of each chat.postMessage
"""

import json
import time

from subconscious.core.sources.slack.manifest import SCOPES
from tests.support.servers.loopback import LoopbackServer

_KINDS = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}


class _RefusedError(Exception):
    pass


class SlackServer(LoopbackServer):
    prefix = "/api/"

    def __init__(self, me="Sam Carter", email="sam@example.com", *, token="xoxp-loopback", page_size=200):
        super().__init__(token, page_size)
        self.scopes = set(SCOPES)
        self.users = {}
        self.channels = {}
        self.messages = {}
        self.posted = []
        self.me = self.add_user(me, email)

    def add_user(self, name, email=None, *, tz=None, bot=False):
        user_id = f"U{len(self.users) + 1:08}"
        handle = name.split()[0].lower()
        profile = {"real_name": name, "display_name": handle}
        if not bot:
            profile["email"] = email or f"{handle}@example.com"
        self.users[user_id] = {
            "id": user_id,
            "name": handle,
            "real_name": name,
            "deleted": False,
            "is_bot": bot,
            "tz": tz,
            "profile": profile,
        }
        return user_id

    def add_channel(self, name, *, private=False):
        return self._add("C", name=name.removeprefix("#"), is_channel=True, is_private=private)

    def add_dm(self, user):
        known = [key for key, channel in self.channels.items() if channel.get("user") == user]
        return known[0] if known else self._add("D", is_im=True, user=user)

    def add_group_dm(self, *users):
        handles = "--".join(self.users[user]["name"] for user in (self.me, *users))
        return self._add("G", name=f"mpdm-{handles}-1", is_mpim=True, is_private=True)

    def say(self, channel, user, text, *, at=None, thread=None, **fields):
        """Add a message and return its ts. `channel` is an id, a user's id, or a "#name" (made if new)."""
        messages = self.messages[self.channel_id(channel)]
        micros = round((at.timestamp() if at else time.time()) * 1e6)
        while (ts := f"{micros // 10**6}.{micros % 10**6:06}") in messages:
            micros += 1
        messages[ts] = {"type": "message", "ts": ts, "text": text, **({"user": user} if user else {}), **fields}
        if thread:
            parent = messages[thread]
            messages[ts]["thread_ts"] = parent["thread_ts"] = thread
            parent["reply_count"] = parent.get("reply_count", 0) + 1
            parent["latest_reply"] = max(ts, parent.get("latest_reply", ts), key=float)
        return ts

    def edit(self, channel, ts, text):
        message = self.messages[self.channel_id(channel)][ts]
        message.update(text=text, edited={"user": message.get("user"), "ts": f"{time.time():.6f}"})

    def react(self, channel, ts, user, name, *, remove=False):
        """As in Slack, this changes none of the message's timestamps."""
        message = self.messages[self.channel_id(channel)][ts]
        users = {each["name"]: each["users"] for each in message.pop("reactions", ())}
        users[name] = [each for each in users.get(name, ()) if each != user] + [user] * (not remove)
        if reactions := [{"name": key, "users": ids, "count": len(ids)} for key, ids in users.items() if ids]:
            message["reactions"] = reactions

    def channel_id(self, channel):
        if channel in self.users:
            return self.add_dm(channel)
        if not channel.startswith("#"):
            return channel
        known = [key for key, record in self.channels.items() if record.get("name") == channel[1:]]
        return known[0] if known else self.add_channel(channel)

    def rate_limit(self, name=None, *, retry_after=1, **selectors):
        body = {"ok": False, "error": "ratelimited"}
        self.answer_with(name, 429, body, {"retry-after": retry_after}, **selectors)

    def fail(self, name=None, error="internal_error", **selectors):
        self.answer_with(name, 200, {"ok": False, "error": error}, **selectors)

    def respond(self, request):
        if not self.is_signed_in(request):
            return 200, {"ok": False, "error": "token_revoked" if self.revoked else "invalid_auth"}
        method = getattr(self, "_" + request.name.replace(".", "_").lower(), None)
        try:
            if method is None:
                raise _RefusedError({"error": "unknown_method"})
            return 200, {"ok": True, **method(request.arguments)}
        except _RefusedError as refusal:
            return 200, {"ok": False, **refusal.args[0]}

    def _add(self, letter, **fields):
        channel_id = f"{letter}{len(self.channels) + 1:08}"
        self.channels[channel_id] = {"id": channel_id, "created": 1700000000, "is_archived": False, **fields}
        self.messages[channel_id] = {}
        return channel_id

    def _need(self, scope):
        if scope not in self.scopes:
            provided = ",".join(sorted(self.scopes))
            raise _RefusedError({"error": "missing_scope", "needed": scope, "provided": provided})

    def _listing(self, field, records, arguments):
        page, cursor = self.page(records, arguments.get("cursor"), arguments.get("limit"))
        return {field: page, "has_more": bool(cursor), "response_metadata": {"next_cursor": cursor or ""}}

    def _auth_test(self, _):
        user = self.users[self.me]["name"]
        return {"url": "https://example.slack.com/", "team_id": "T00000001", "user": user, "user_id": self.me}

    def _users_list(self, arguments):
        self._need("users:read")
        return self._listing("members", [self._visible(user) for user in self.users.values()], arguments)

    def _users_info(self, arguments):
        self._need("users:read")
        if arguments["user"] not in self.users:
            raise _RefusedError({"error": "user_not_found"})
        return {"user": self._visible(self.users[arguments["user"]])}

    def _visible(self, user):
        hidden = () if "users:read.email" in self.scopes else ("email",)
        return {**user, "profile": {key: value for key, value in user["profile"].items() if key not in hidden}}

    def _users_conversations(self, arguments):
        kinds = arguments.get("types", "public_channel").split(",")
        for kind in kinds:
            self._need(f"{_KINDS[kind]}:read")
        return self._listing("channels", [c for c in self.channels.values() if _kind(c) in kinds], arguments)

    def _readable(self, arguments):
        if arguments["channel"] not in self.channels:
            raise _RefusedError({"error": "channel_not_found"})
        self._need(f"{_KINDS[_kind(self.channels[arguments['channel']])]}:history")
        messages = sorted(self.messages[arguments["channel"]].values(), key=lambda m: float(m["ts"]))
        hidden = () if arguments.get("include_all_metadata") in ("1", "true") else ("metadata",)
        return [{key: value for key, value in message.items() if key not in hidden} for message in messages]

    def _conversations_history(self, arguments):
        messages = [
            message
            for message in reversed(self._readable(arguments))
            if message.get("thread_ts", message["ts"]) == message["ts"] or message.get("subtype") == "thread_broadcast"
        ]
        return self._listing("messages", messages, arguments)

    def _conversations_replies(self, arguments):
        thread = [m for m in self._readable(arguments) if m.get("thread_ts", m["ts"]) == arguments["ts"]]
        if not thread:
            raise _RefusedError({"error": "thread_not_found"})
        answer = self._listing("messages", thread[1:], arguments)
        return {**answer, "messages": [thread[0], *answer["messages"]]}

    def _chat_postmessage(self, arguments):
        self._need("chat:write")
        if arguments["channel"] not in self.channels.keys() | self.users.keys():
            raise _RefusedError({"error": "channel_not_found"})
        fields = {"metadata": json.loads(arguments["metadata"])} if "metadata" in arguments else {}
        channel = self.channel_id(arguments["channel"])
        ts = self.say(
            channel, self.me, arguments["text"], thread=arguments.get("thread_ts"), bot_id="B00000001", **fields
        )
        self.posted.append(arguments)
        return {"channel": channel, "ts": ts, "message": self.messages[channel][ts]}


def _kind(channel):
    if channel.get("is_im") or channel.get("is_mpim"):
        return "im" if channel.get("is_im") else "mpim"
    return "private_channel" if channel["is_private"] else "public_channel"
