"""Finds who wrote a post whose From a mailing list replaced with its own address. `mail.parse` calls it.

Lists do that so that the post passes DMARC. Anyone can write these headers, so `checks` decides how far they count.
"""

import re
from email.message import Message

from subconscious.core.domain.identity import name_words, share_domain
from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.parsing.bulk import has_list_headers, is_list_post
from subconscious.core.sources.mail.parsing.headers import header, readable
from subconscious.core.sources.mail.parsing.parties import ADDRESS, parties

_VIA = re.compile(r"[ (]via ", re.IGNORECASE)
# Google Groups quotes the author's name, and writes "via" in the group's language.
_QUOTED_NAME = re.compile(r"\"?'([^<>]+)' \S+ [^<\s]")
# groups.io writes ana@example.org as ana=example.org@groups.io.
_FOLDED_ADDRESS = re.compile(r"(.+)=([\w-]+(?:\.[\w-]+)+)@.+")


def list_author(message: Message, shown: Party) -> Party | None:
    if not (is_list_post(message) or has_list_headers(message) or "list-id" in message):
        return None
    written = readable(header(message, "from"))
    quoted = _QUOTED_NAME.match(written)
    says_via = bool(quoted or _VIA.search(written))
    name = quoted[1] if quoted else _VIA.split(shown.name)[0].strip("' ")
    if says_via and (folded := _FOLDED_ADDRESS.fullmatch(shown.address)):
        return Party(name, f"{folded[1]}@{folded[2]}")
    own = _list_addresses(message)
    is_list = shown.address in own
    # Sympa can be set to write from another of its addresses.
    if not is_list and not (says_via and any(share_domain(shown.address, each) for each in own)):
        return None

    def others(*names: str) -> list[Party]:
        found = (party for each in names for party in parties(message, each))
        return [party for party in found if party.address and party.address not in (*own, shown.address)]

    # Mailman moves the author to Reply-To or Cc. Google Groups and Sympa have headers for it.
    moved, stated = others("reply-to", "cc") if is_list else [], others("x-original-from")
    fitting = [party for party in reversed(moved) if _is_named(party, shown.name)]
    candidates = [*fitting, *stated] if "x-mailman-version" in message else [*stated, *fitting]
    # The list itself notes who sent the post, while the poster can add any of the others.
    posters = others("x-mailfrom", "x-original-sender")
    candidates.sort(key=lambda party: party.address not in [each.address for each in posters])
    if says_via and is_list:
        candidates += posters or others("reply-to")[-1:]
    if not candidates:
        return None
    # Mailman calls a poster who has no name "ana---".
    return Party(candidates[0].name or ("" if name.endswith("---") or not says_via else name), candidates[0].address)


def _list_addresses(message: Message) -> list[str]:
    found = ADDRESS.findall(" ".join(header(message, name) for name in ("list-post", "x-beenthere")).lower())
    found += ADDRESS.findall(header(message, "mailing-list").lower())[:1]
    # The id of choir@example.org is choir.example.org.
    list_id = header(message, "list-id").lower().rpartition("<")[2].strip("> ")
    return found + [each.address for each in parties(message, "from") if each.address.replace("@", ".") == list_id]


def _is_named(party: Party, shown: str) -> bool:
    """Whether the shown name starts with this person's. What follows it is in the list's language."""
    words, all_words = name_words(party.name or party.address.partition("@")[0]), name_words(shown.replace(",", " "))
    return bool(words) and len(all_words) > len(words) and set(all_words[: len(words)]) == set(words)
