"""Defines the `Item` that a collector produces and the `Message` that the store returns to every other layer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from subconscious.core.base.clock import iso
from subconscious.core.domain.source_types import SourceType, traits_of
from subconscious.core.domain.who import ME as ME
from subconscious.core.domain.who import Doubt, Other, Who, other, warning_of, writer_of


@dataclass(frozen=True)
class Party:
    """A sender or recipient. `address` is a lower-case mail address, a phone number, or empty."""

    name: str = ""
    address: str = ""

    @property
    def label(self) -> Other:
        return other(self.name, self.address)


@dataclass(frozen=True)
class ForwardedPart:
    """`body[start:end]` was written by someone other than the sender, as in a forwarded mail."""

    start: int
    end: int
    author: Party
    timestamp: datetime | None = None
    recipients: tuple[Party, ...] = ()


@dataclass(frozen=True)
class Document:
    """The text of an attached file, or of a file in a folder. Its words are not the sender's own sentences."""

    name: str
    text: str = ""
    # Why it, or a part of it, is unread.
    problem: str = ""

    @property
    def notice(self) -> str:
        """A sentence to show beside the message, or "" if the whole file was read."""
        return self.problem and f"{self.name} is {'partly ' if self.text else ''}unread. {self.problem}"


# The reactions that can affect an item. The heart is read only as a tapback, where it is as usual a yes as the thumb.
TICK, THUMBS_UP, HEART = "✅", "👍", "❤️"


class Reaction(NamedTuple):
    who: Who
    # One of the three above, whichever of its forms was used.
    emoji: str


# What now stands on each message that was seen, by its type and remote id. An empty set undoes earlier ones.
Reactions = Mapping[tuple[str, str], Collection[Reaction]]


@dataclass(frozen=True, kw_only=True)
class Item:
    """One mail, chat message, file or passage of a page."""

    # A key of `SOURCE_TYPES`.
    source_type: str
    remote_id: str
    # Tells apart two items that share a `remote_id`. An item is stored once per (type, remote id,
    # variant), whichever sources bring it. Except for mail, an item that comes back changed is an edit.
    variant: str = ""
    sender: Party
    # Aware, in the writer's own offset where known: "tomorrow" is resolved against it.
    timestamp: datetime
    subject: str = ""
    body: str
    # Who is addressed: To, the other side of a direct chat, or those @-mentioned in a group.
    recipients: tuple[Party, ...] = ()
    copied: tuple[Party, ...] = ()
    # Set where the source itself knows. The store also compares the parties with the `me` setting.
    from_me: bool = False
    to_me: bool = False
    # Posted where people other than the recipients read it: a channel, group chat or mailing list.
    group: bool = False
    # Made by a machine or sent to a crowd. It makes concepts only if the reader finds it a notice.
    bulk: bool = False
    # The folder, channel, chat, page or file, as the user would name it.
    place: str = ""
    # Equal for all items of one mail thread, chat, Slack thread, page or file.
    conversation: str = ""
    # Opens the original, where the service has links.
    link: str = ""
    forwarded_parts: tuple[ForwardedPart, ...] = ()
    documents: tuple[Document, ...] = ()
    # Plain JSON. Keys that the engine reads:
    #   references  remote ids that this replies to, oldest first
    #   checkbox    true if ticked, false if not; a task row is a checkbox too
    #   assignee, due   of a task row: "me" or a name, and an ISO date or time
    #   long_term   a standing note, as opposed to a dated log
    #   important   the sender or the service flagged it
    #   private     its channel is closed to all but its members
    #   own_output  it carries the mark of something that we sent
    #   checked     it came from outside, so the receiving server checked where from
    #   chosen_name the sender is not among the user's contacts, and picked this name themselves
    #   failed_checks   the receiving server's checks show the From address to be forged
    #   unconfirmed the server checked where it came from, and nothing ties that to the sender named
    #   via_list    with either of those, the address of the list that the server saw it come from
    #   list_sender, list_variant   where a list replaced From: its address, and the variant that this address gives
    #   spam        the receiving server marked it as spam
    #   machine_answer  it is a bounce, an automatic reply or a digest
    #   tool, schema    a work tool's headers and the mail's JSON-LD, as `sources.mail.parsing` reduces them
    #   digest, revision, export   of a calendar's entry: a hash of it, its SEQUENCE and stamp, and if it is from a file
    #   organiser   of a calendar's entry: the name and address that it gives, which exclusions take for its sender
    #   attachments the names of a mail's files, in whatever format
    #   typed       it holds an item that the user typed, and the reader never sees it
    #   doubt       a `Doubt` or null, set when it is indexed
    metadata: Mapping[str, Any] = field(default_factory=dict)

    @property
    def traits(self) -> SourceType:
        return traits_of(self.source_type)

    @property
    def is_checkbox(self) -> bool:
        return self.metadata.get("checkbox") is not None

    def checkbox_text(self, limit: int) -> str:
        """Below its title, a Notion row lists its status, assignee and date."""
        text = self.body.strip()
        return (text.partition("\n")[0] if self.traits.task_rows else text)[:limit].rstrip()


def typed_note(remote_id: str, timestamp: datetime, text: str) -> Item:
    """Return the note that holds an item which the user typed, so that the item has a quote like any other."""
    return Item(
        source_type="note",
        remote_id=remote_id,
        sender=Party(ME),
        timestamp=timestamp,
        body=text,
        from_me=True,
        metadata={"typed": True},
    )


@dataclass(frozen=True, kw_only=True)
class Message(Item):
    """A stored item. `from_me` and `to_me` take the `me` setting into account."""

    id: int
    source_id: int
    source: str
    agent_written: bool
    # It was already there when its source was added, or was imported long after. It never notifies.
    history: bool
    # Rises in the order that messages are indexed, and again on an edit. None until then.
    seq: int | None
    # The reader's results: the audience, such as "personal" or "pitch", and the marks of the sender's own sentences.
    audience: str | None = None
    marks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The user muted its sender, domain, channel or chat. It is searchable, and is no news.
    muted: bool = False

    def marked(self, mark: str) -> list[str]:
        """Return the sentences that have this mark. A mail's subject counts as a sentence."""
        return [sentence for sentence, marks in self.marks.items() if mark in marks]

    @property
    def text(self) -> str:
        attached = (f"[{each.name}]\n\n{each.text}" for each in self.documents if each.text)
        return "\n\n".join(part for part in (self.subject, self.body, *attached) if part)

    def document_with(self, quote: str) -> Document | None:
        """The file that a quote or a search's snippet is from, unless the sender wrote those words too."""

        def holds(text: str) -> bool:
            return " ".join(quote.strip("… ").split()) in " ".join(text.split())

        found = next((each for each in self.documents if holds(each.text)), None)
        return None if found is None or holds(self.body) or holds(self.subject) else found

    @property
    def automated(self) -> bool:
        """Whether no person waits behind it, by its headers or by the reader's word."""
        return self.bulk or self.audience == "notice"

    @property
    def doubt(self) -> Doubt | None:
        """Until a mail is indexed, only the server's checks are known."""
        failed = "failed_checks" if self.metadata.get("failed_checks") else None
        doubt: Doubt | None = self.metadata.get("doubt", failed)
        return None if self.from_me else doubt

    @property
    def claims_identity(self) -> bool:
        """Whether the doubt is about who sent it."""
        return self.doubt not in (None, "forwarded_as_user")

    @property
    def warning(self) -> str | None:
        """A sentence to show beside the message if it may not be by whom it says."""
        return warning_of(self.doubt, self.sender.address)

    @property
    def writer(self) -> Who:
        return writer_of(self.sender.name, self.sender.address, self.from_me, self.doubt)

    def author_of(self, part: ForwardedPart) -> Who:
        """Anyone can type a forwarded block, so in a doubted mail it counts as the sender's own words."""
        return self.writer if self.doubt else part.author.label

    @property
    def own_output(self) -> bool:
        """Whether this is the app's own output, collected again. Such a message is never evidence."""
        return bool(self.metadata.get("own_output"))

    def json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "remote_id": self.remote_id,
            "source": self.source,
            "source_type": self.source_type,
            "sender": self.sender.address or self.sender.name,
            "sender_name": self.sender.name,
            "recipients": [party.address or party.name for party in self.recipients],
            "from_me": self.from_me,
            "timestamp": iso(self.timestamp),
            "subject": self.subject,
            "text": self.text,
            "place": self.place,
            "link": self.link or None,
            "bulk": self.bulk,
            "warning": self.warning,
            "attachments": [{"name": each.name, "unread": each.problem or None} for each in self.documents],
        }
