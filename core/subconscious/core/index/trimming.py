"""A quote without the politeness around it. What is left is often a title already."""

import re

from subconscious.core.words import one_line

_FILLER = r"""(?:also|and|but|so|anyway|btw|by\ the\ way|ok|okay|sure|yes|yep|thanks|honestly|actually|finally
    |no\ (?:problem|worries)|in\ addition|as\ (?:always|discussed|promised))
    (?:\s*[,:!–—]\ ?|\ -+\ )|(?:also|and|but)\ """
_ASKING = r"""(?:(?:can|could|would|will)\ you|please,?|pls|kindly
    |(?:i|we)(?:\ need|\ would\ like|['’]d\ like)\ you\ to)\ """
_PROMISING = r"(?:i|we)(?:['’]ll|\ will)\ "
_SOFTENER = r"(?:(?:please|kindly|also|just|possibly)\ )*"
# After these the rest is no command: "Would you mind…", "I will not…", "Can you and Ana…".
_NO_COMMAND = r"""(?!(?:not|never|no|be|have|mind|like|prefer|rather|want|need|ever|still|and|or|all|both|guys|two
    |probably|likely|maybe|perhaps|only|either|please|kindly|also|just|possibly)\b)(?=[^\W\d_]+\ )"""

_FLAGS = re.IGNORECASE | re.VERBOSE
_FILLERS = re.compile(f"(?:{_FILLER})*", _FLAGS)
_OPENINGS = {
    "request": re.compile(_ASKING + _SOFTENER + _NO_COMMAND, _FLAGS),
    "promise": re.compile(_PROMISING + _SOFTENER + _NO_COMMAND, _FLAGS),
}
# The stop of "a.m." stays.
_ENDING = re.compile(r"(?:, (?:please|thanks|thank you))?(?:(?<!\.\w)\.|[!:;])?$", re.IGNORECASE)


def trimmed(quote: str, label: str) -> str:
    """Only words at either end are dropped: "Also, could you please sign it?" is "Sign it"."""
    line = one_line(quote)
    if fillers := _FILLERS.match(line):
        line = line[fillers.end() :]
    if opening := label in _OPENINGS and _OPENINGS[label].match(line):
        line = line[opening.end() :].rstrip("?")
    line = _ENDING.sub("", line)
    # "iPhone" keeps its spelling.
    return line[:1].upper() + line[1:] if line.partition(" ")[0].islower() else line or one_line(quote)
