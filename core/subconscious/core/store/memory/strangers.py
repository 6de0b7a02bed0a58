"""Decides whether a message is from a stranger. Recall and rumination use it to hold such messages back."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from subconscious.core.domain.identity import Identity, address_key, full_name_key, name_words
from subconscious.core.domain.message import Message
from subconscious.core.domain.source_types import traits_of
from subconscious.core.store.db.database import Database, Row
from subconscious.core.store.memory.replies import tie_of
from subconscious.core.text.domains import firm_of
from subconscious.core.text.subjects import split_subject

# How many of a sender's latest messages are checked.
MAX_RECEIVED_CHECKED = 20
# How many of the user's sent messages are checked for an address that is not recorded as a person.
MAX_SENT_CHECKED = 1000
# A firm is familiar once it has written on this many earlier days, the first at least this long before.
REGULAR_DAYS, REGULAR_SPAN = 2, timedelta(days=14)
MAX_FIRM_CHECKED = 200


def is_from_stranger(db: Database, message: Message) -> bool:
    """A stranger is someone the user never wrote to, who has written about only one topic or has sent a pitch.

    So is a sender who may be posing as someone else, and a firm that has not written regularly.
    Only mail and unsaved numbers can be a stranger's. Anyone else is in the user's workspace or contacts.
    """
    sender = message.sender
    unsaved = message.traits.phone_numbers and not (sender.name or message.group)
    if message.from_me or not (message.traits.mail or unsaved):
        return False
    if message.doubt in ("failed_checks", "new_address"):
        return True
    if message.audience == "notice":
        return not (is_honest(message.metadata) and (_was_answered(db, message) or _is_familiar_notice(db, message)))
    if _was_answered(db, message):
        return False
    theirs = db.rows(
        """SELECT source_type, subject, timestamp, audience, EXISTS (
               SELECT 1 FROM json_each(marks) sentence, json_each(sentence.value) mark WHERE mark.value = 'chase'
           ) AS chases
           FROM messages WHERE sender_address = ?1 AND ?1 != '' ORDER BY at DESC LIMIT ?2""",
        [sender.address, MAX_RECEIVED_CHECKED],
    )
    topics = {_topic(row) for row in theirs if not row["chases"]}
    return len(topics) < 2 or any(row["audience"] == "pitch" for row in theirs)


def is_honest(metadata: Mapping[str, Any]) -> bool:
    """Whether the receiving server, if it checks at all, found the message to be from its address."""
    return not any(map(metadata.get, ("failed_checks", "unconfirmed", "spam")))


def firm_key(message: Message) -> str:
    return firm_of(message.sender.address) or message.sender.name


def firm_tie(message: Message) -> int:
    return tie_of("firm", firm_key(message))


def is_regular_firm(db: Database, message: Message) -> bool:
    return _is_regular(_firms_mail(db, message), message)


def _is_familiar_notice(db: Database, message: Message) -> bool:
    """Anyone can send a bill through a well-known platform, so the name must be familiar as well as the firm."""
    earlier, name = _firms_mail(db, message), message.sender.name
    first = name_words(name)[:1]
    if "tool" not in message.metadata and (not first or firm_key(message).startswith(first[0])):
        return _is_regular(earlier, message)
    if _is_regular([row for row in earlier if name_words(row["sender_name"])[:1] == first], message):
        return True
    colleague = """SELECT 1 FROM appearances a CROSS JOIN messages m ON m.id = a.message_id
                   WHERE a.name_key = ? AND a.role = 'recipient' AND m.from_me"""
    person = "tool" in message.metadata and full_name_key(name.partition(" via ")[0])
    return bool(person and _is_regular(earlier, message) and db.value(colleague, [person]))


def _firms_mail(db: Database, message: Message) -> list[Row]:
    """Return the firm's earlier notices and the address's earlier mail, less what is doubtful or only chases."""
    return db.rows(
        """SELECT at, sender_name FROM messages WHERE id IN (
               SELECT * FROM (SELECT message_id FROM ties WHERE tie = :tie AND at < :at ORDER BY at DESC LIMIT :limit)
               UNION SELECT * FROM (SELECT message_id FROM ties WHERE tie = :tie AND at < :at ORDER BY at LIMIT 5)
               UNION SELECT * FROM (SELECT id FROM messages WHERE sender_address = :address AND :address != ''
                                    AND at < :at ORDER BY at DESC LIMIT :limit))
           AND audience IS NOT 'pitch'
           AND coalesce(metadata ->> 'failed_checks', metadata ->> 'unconfirmed', metadata ->> 'spam') IS NULL
           AND NOT EXISTS (SELECT 1 FROM json_each(marks) sentence, json_each(sentence.value) mark
                           WHERE mark.value = 'chase')""",
        {
            "tie": firm_tie(message),
            "at": message.timestamp.timestamp(),
            "address": message.sender.address,
            "limit": MAX_FIRM_CHECKED,
        },
    )


def _is_regular(earlier: list[Row], message: Message) -> bool:
    ages = {timedelta(seconds=message.timestamp.timestamp() - row["at"]).days for row in earlier}
    return len(ages - {0}) >= REGULAR_DAYS and max(ages) >= REGULAR_SPAN.days


def is_pitch(db: Database, message: Message, reads_as_pitch: bool) -> bool:
    """Someone the user has written to is not cold calling, and whoever follows up their own pitch still is."""
    follows_pitch = (
        "SELECT 1 FROM messages WHERE sender_address = ? AND conversation = ? AND at < ? AND audience = 'pitch'"
    )
    earlier = [message.sender.address, message.conversation, message.timestamp.timestamp()]
    suspect = reads_as_pitch or (message.traits.mail and db.value(follows_pitch, earlier))
    return bool(suspect) and not _was_answered(db, message)


def _was_answered(db: Database, message: Message) -> bool:
    """Whether the user wrote to them, auto-replies aside. Role mailboxes and mass mails have no appearances."""
    address = message.sender.address
    return bool(
        db.value(
            """SELECT 1 WHERE EXISTS (SELECT 1 FROM messages WHERE conversation = :thread AND from_me AND NOT bulk)
               OR :key != '' AND (
                   EXISTS (SELECT 1 FROM appearances a CROSS JOIN messages m ON m.id = a.message_id
                           WHERE a.address_key = :key AND a.role = 'recipient' AND m.from_me AND NOT m.bulk)
                   OR EXISTS (SELECT 1 FROM (SELECT recipients || copied AS readers FROM messages
                                             WHERE from_me AND NOT bulk ORDER BY at DESC LIMIT :sent)
                              WHERE instr(readers, json_quote(:address) || ']')))""",
            {"thread": message.conversation, "key": address_key(address), "address": address, "sent": MAX_SENT_CHECKED},
        )
    )


def _topic(row: Row) -> str:
    """Return a key for the message's topic. A chat has no subjects, so each day counts as one topic."""
    if traits_of(row["source_type"]).mail:
        return split_subject(row["subject"])[0].casefold()
    return str(row["timestamp"][:10])


def is_outsider(db: Database, message: Message, identity: Identity) -> bool:
    """Whether it is from a stranger who may be cold calling.

    A colleague is not, nor someone at a firm that the user writes to or in one of their chats. Chasing changes nothing,
    since the reader misses many pitches.
    """
    if not is_from_stranger(db, message):
        return False
    if not is_above_board(message):
        return True
    address = message.sender.address
    is_colleague = identity.has_domain_of(address) and firm_of(address) != address
    return not (is_colleague or _has_written_to_firm(db, address) or _is_in_chats(db, address))


def is_above_board(message: Message) -> bool:
    """Whether it is no pitch, and nothing suggests that it is by someone other than it says."""
    return is_honest(message.metadata) and message.audience != "pitch" and not message.doubt


def _is_in_chats(db: Database, address: str) -> bool:
    """Whether a member of the user's workspace has posted under this mail address. A name alone would prove nothing."""
    sql = """SELECT DISTINCT m.source_type FROM appearances a CROSS JOIN messages m ON m.id = a.message_id
             WHERE a.address_key = ? AND a.role = 'sender'"""
    return "@" in address and any(traits_of(each).public_channels for each in db.values(sql, [address_key(address)]))


def _has_written_to_firm(db: Database, address: str) -> bool:
    """Whether the user has lately written to anyone at the address's firm. A public mail provider is no firm."""
    sql = """SELECT 1 FROM (SELECT recipients || copied AS readers FROM messages
                            WHERE from_me AND NOT bulk ORDER BY at DESC LIMIT ?) WHERE instr(readers, ?)"""
    firm = firm_of(address)
    return firm != address and bool(db.value(sql, [MAX_SENT_CHECKED, f'@{firm}"]']))
