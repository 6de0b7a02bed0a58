"""Decides which sentences of a work tool's mail are put to the user. `items` and `follow_up` call it."""

import re
from itertools import pairwise

from subconscious.core.domain.identity import Identity, name_words
from subconscious.core.domain.message import Message
from subconscious.core.index.notices.audience import actor_name
from subconscious.core.index.reader_input import Sentence
from subconscious.core.text.subjects import marks_reply

# What the user is to do when the tool's header gives them a role.
ROLE_VERBS = {"review": "Review", "assigned": "Work on"}

_NUMBER = re.compile(r"[#!]\d+\b|\b[A-Z][A-Z\d]+-\d+\b")
_MENTION = re.compile(r"(?<![\w.])@([\w-]+(?:[./@][\w-]+)*)")


class WorkTool:
    def __init__(self, message: Message, identity: Identity) -> None:
        self._message = message
        self._identity = identity
        self._tool = message.metadata["tool"]
        self.reason: str = self._tool.get("reason", "")

    @property
    def is_own_action(self) -> bool:
        return self.reason == "own" or self._identity.has_full_name(actor_name(self._message))

    @property
    def gives_role(self) -> bool:
        """A reason sticks to every later mail of its thread, so by itself it counts only on the first."""
        message = self._message
        first = not (message.metadata.get("references") or marks_reply(message.subject))
        return self.reason in ROLE_VERBS and first and not self._tool.get("closed")

    def is_tools_own(self, text: str) -> bool:
        """Whether the tool wrote the sentence to say what someone did, as in "@dana requested your review"."""
        actors = filter(None, (self._tool.get("actor"), actor_name(self._message).lower()))
        return any(text.lower().removeprefix("@").startswith(f"{actor} ") for actor in actors)

    def names_work(self, text: str) -> bool:
        """Whether the text has the number that the subject gives the pull request or ticket."""
        return not set(_NUMBER.findall(self._message.subject)).isdisjoint(_NUMBER.findall(text))

    def announces_role(self, opening: str) -> bool:
        """Whether a later mail opens with the tool's own line about the user, as in "Assigned #91 to @alex"."""
        handle = self._tool.get("user") in map(str.lower, _MENTION.findall(opening))
        words = re.findall(r"\w+", opening)
        named = any(self._identity.has_full_name(" ".join(pair)) for pair in pairwise(words))
        is_tools = self.is_tools_own(opening) or (self.names_work(opening) and not opening.startswith("@"))
        # Only GitHub, which names the actor in a header, opens a mail with a comment's own words.
        is_tools |= "actor" not in self._tool
        return self.reason in ROLE_VERBS and is_tools and (handle or named) and not self._tool.get("closed")

    def is_direct_question(self, text: str) -> bool:
        return self.reason == "mentioned" and text.endswith("?") and any(map(self._may_be_user, _MENTION.findall(text)))

    def is_for_user(self, sentence: Sentence) -> bool:
        if self.reason == "watching" or self.is_own_action:
            return False
        if self.is_tools_own(sentence.text):
            return True
        body = self._message.body
        paragraph = next((each for each in body.split("\n\n") if sentence.text in each), "")
        # A mention holds for its sentence, or else for its paragraph or the whole comment.
        for text in (sentence.text, paragraph, body):
            if mentions := [each for each in _MENTION.findall(text) if each.lower() != self._tool.get("actor")]:
                return any(map(self._may_be_user, mentions))
        if sentence.addressee and sentence.addressee.lower().removeprefix("@") != self._tool.get("actor"):
            return self._identity.answers_to(sentence.addressee)
        if self._identity.is_named_in(sentence.text):
            return True
        # A question to nobody is put to whoever the thread belongs to.
        return self.reason in ("", "author", "assigned") or self.gives_role

    def _may_be_user(self, handle: str) -> bool:
        if user := self._tool.get("user"):
            is_team = "/" in handle and self.reason in ("review", "joined")
            return handle.lower() == user or is_team
        first = next(iter(name_words(re.split(r"[._@-]", handle)[0])), "")
        # Without a header for it, the user's handle is unknown.
        is_unknown = not self.reason and handle.islower() and "@" not in handle
        return self._identity.answers_to(first) or self.reason == "mentioned" or is_unknown
