"""Lists the people in a message's headers and text, which `steps` then records."""

from collections.abc import Iterator, Sequence

from subconscious.core.domain.identity import Identity
from subconscious.core.domain.message import Message, Party
from subconscious.core.index.mentions import find_names, is_organisation
from subconscious.core.index.reader_input import Sentence
from subconscious.core.index.senders import Senders
from subconscious.core.store.memory.people import Role
from subconscious.core.text.words import one_line

# Recipients of a message sent to more people than this are not recorded as contacts.
MAX_RECIPIENTS = 8
MAX_MENTIONS = 8
NAMING_SENTENCES = 12


def appearances(
    message: Message, sentences: Sequence[Sentence], audience: str, identity: Identity, senders: Senders
) -> list[tuple[Party, Role]]:
    if message.doubt == "failed_checks":
        return []
    # People named in a forward, a broadcast or late in a long text are seldom the user's contacts.
    own = [each for each in sentences if not (each.authorship.forwarded or each.is_subject)][:NAMING_SENTENCES]
    contacts = [
        (senders.as_contact(party, message, chosen_by_user=message.from_me and role == "recipient"), role)
        for party, role in _everyone(message, own if audience == "personal" else ())
        if not identity.is_me(party)
    ]
    return [(party, role) for party, role in contacts if party.label and not is_organisation(party.name, party.address)]


def _everyone(message: Message, sentences: Sequence[Sentence]) -> Iterator[tuple[Party, Role]]:
    if not (message.from_me or message.agent_written):
        yield message.sender, "sender"
    # The only recipient of a message to the user is the user, whatever the source calls them.
    readers = (() if message.to_me and len(message.recipients) == 1 else message.recipients) + message.copied
    # A mailing list's address is not a person.
    if len(readers) <= MAX_RECIPIENTS and not (message.group and message.traits.mail):
        yield from ((party, "recipient") for party in readers)
    yield from ((part.author, "mentioned") for part in message.forwarded_parts)
    names = dict.fromkeys(name for sentence in sentences for name in find_names(sentence.text))
    # Skip a name that wraps over two lines, because its displayed form would not match the text.
    yield from ((Party(name), "mentioned") for name in list(names)[:MAX_MENTIONS] if name == one_line(name))
