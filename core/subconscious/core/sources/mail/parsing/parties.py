"""Parses senders and recipients from real and quoted headers. `mail.parse` and `own_words` call it."""

import re
from email.message import Message
from functools import lru_cache

from subconscious.core.domain.identity import given_name_first
from subconscious.core.domain.message import Party
from subconscious.core.sources.mail.limits import MAX_HEADER_CHARACTERS
from subconscious.core.sources.mail.parsing.headers import headers, readable

MAX_PARTY_CHARACTERS = 600

ADDRESS = re.compile(r"(?<![\w.+%=&#$~-])\w[\w.+%=&#$~'/-]{0,127}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}")
# Quotes, brackets and encoded words may hold the separators.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.){0,200}"|<[^<>]*>|\([^()]*\)|=\?[^?\s]+\?\w\?[^?\s]*\?=|[^"<(,;:=]+|.')
_BRACKETED = re.compile(r"<[^<>]*>|\[(?:mailto|smtp):[^\[\]]*\]", re.IGNORECASE)
# Outlook repeats an address as a link, and names a list or an assistant before the author.
_LINK = re.compile(r"(?<=\w)<mailto:[^<>]*>(?=>| <)")
_ON_BEHALF = re.compile(r"(?<=[\]>]) ?on behalf of ", re.IGNORECASE)
_COMMENT = re.compile(r"\(([^()]*)\)")
# Lotus Notes writes "Ann Lee/HOU/Corp@Corp" and "Ann Lee@Corp".
_NOTES_ROUTE = re.compile(r"(?:/[^/@]*)*@.*|(?:/[^/]*){2,}")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


def parties(message: Message, name: str) -> tuple[Party, ...]:
    """Parse the people in the header `name`. Exports from Exchange and Notes keep their names in X-`name`."""
    found = parse_parties(", ".join(headers(message, name)))
    if all(party.name for party in found):
        return found
    exported = ", ".join(headers(message, f"x-{name}"))
    names = [party.name for party in parse_parties(exported) if party.name]
    by_word: dict[str, list[str]] = {}
    for candidate in dict.fromkeys(names):
        for word in _words(candidate):
            by_word.setdefault(word, []).append(candidate)
    if len(found) == len(names) == 1 and name == "from":
        return (Party(names[0], found[0].address),)
    return tuple(party if party.name else _named(party.address, by_word) for party in found)


def _named(address: str, by_word: dict[str, list[str]]) -> Party:
    """Find an address's name. The two headers differ in order and length, so exactly one name must match."""
    words = _words(address.partition("@")[0])
    fitting = set.intersection(*(set(by_word.get(word, ())) for word in words)) if words else set()
    return Party(fitting.pop() if len(fitting) == 1 else "", address)


def _words(text: str) -> set[str]:
    return set(_LETTERS.findall(text.lower()))


def parse_parties(text: str) -> tuple[Party, ...]:
    """More lenient than the standard library, which gives up on a whole list for one odd entry."""
    entries: list[str] = []
    current = ""
    tokens = _TOKEN.findall(text[:MAX_HEADER_CHARACTERS])
    # Outlook separates people with semicolons, and writes "Lee, Ann" without quotes.
    separators = (";",) if ";" in tokens and ":" not in tokens and "@" not in text else (",", ";")
    for token in [*tokens, ";"]:
        if token == ":" and not current.lower().endswith(("mailto", "smtp")):
            current = ""  # the name of a group
        elif token not in separators:
            current = (current + token)[:MAX_PARTY_CHARACTERS]
        elif token == "," and len(current.split()) == 1 and not {"@", "<"} & set(current):
            current += token  # a surname
        else:
            entries.append(current)
            current = ""
    return tuple(dict.fromkeys(party for party in map(parse_party, entries) if party.label))


def parse_party(text: str) -> Party:
    return _party(text[:MAX_PARTY_CHARACTERS])


@lru_cache(maxsize=1024)  # a mailbox names the same people again and again
def _party(text: str) -> Party:
    text = _LINK.sub("", _ON_BEHALF.split(text)[-1].replace("\\)", ""))
    # What is in brackets is the real address, whatever the display name imitates.
    bracketed = [part for part in _BRACKETED.findall(text) if "@" in part]
    found = ADDRESS.search(_COMMENT.sub("", bracketed[-1] if bracketed else text)) or ADDRESS.search(text)
    address = found[0] if found else ""
    if not bracketed and "." not in address.partition("@")[2] and address != text.strip():
        address = ""  # the tail of a Notes name
    name = readable(_BRACKETED.sub("", text))
    if address:
        name = name.replace(address, "").replace("[]", "")
    name = _COMMENT.sub("", name).strip() or " ".join(_COMMENT.findall(name))
    name = _NOTES_ROUTE.sub("", re.sub(r'["\\]', "", name).strip(" '*«»„“”,<>")).strip(" '")
    return Party(" ".join(given_name_first(name).split()), address.lower())
