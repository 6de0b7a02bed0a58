"""Tells a person's message from the articles, press releases and legal texts that are pasted into it.

Those stay searchable. They ask nothing of anyone, and reading them would take most of the spotter's time.
"""

import re

from subconscious.core.index.wording import any_of, is_imperative, plain

# Shorter text is never taken for a document, and all of its sentences are read.
LONG_CHARACTERS = 1000
# Signs are looked for this far. What comes later in a message makes no concepts.
MAX_CHARACTERS = 12_000
# So many weak signs make a document.
ENOUGH_SIGNS = 3
# A covering note is no longer than this.
NOTE_CHARACTERS = 600
# A line of a task list has its verb this near its start.
OPENING_CHARACTERS = 30

_SURE = re.compile(
    r"\((?:AP|Reuters|AFP|UPI|Bloomberg|Dow Jones|BUSINESS WIRE)\)|PRNewswire|\bStaff (?:Writer|Reporter)\b"
    r"|FOR IMMEDIATE RELEASE|^.{0,20}(?i:(?:news|press) (?:release|advisory))\W{0,3}$|\bWHEREAS\b"
    r"|(?i:copyright|©|\(c\)) ?(?:\(c\) |© |\? )?(?:19|20)\d\d|(?i:all rights reserved)"
    r"|^ {0,8}(?:By|BY) [A-Z][\w.]+(?: [A-Z][\w.'-]*){1,3}(?:,.{0,60}| and .{0,40})? {0,8}$",
    re.MULTILINE,
)
_WEAK = re.compile(
    r"[\"”]\s{1,2}(?:[\w.]+\s){0,3}(?:said|says|added|told)\b|\bsaid[.,]|,\ssaid\s[A-Z]|\bspokes(?:man|woman|person)\b"
    r"|\b(?:hereby|herein|hereunder|thereof|hereinafter|pursuant\sto|notwithstanding)\b"
    r"|\b(?<!I )(?<!we )shall\s(?!we|I)"
)
_PARAGRAPH = re.compile(r"\n[ \t]*\n")
_PERSONAL = any_of(r"i|i'(?:ll|m|ve|d)|me|my|you|your|please|pls|we|we'(?:ll|re|ve)|let's|fyi")
# In long text, a sentence without any of these is not worth the spotter's time.
_TELLING = any_of(
    r"you|please|pls|let's|let me|(?:i|we)(?:'ll| will| shall| need| must| should| can| plan| intend| have to)",
    r"(?:i'm|i am|we're|we are) going|needs? to|action|to-?do|asap|decid\w+|decision|agreed?|approved|going with",
    r"chose\w*|settled|concern\w*|worr\w+|afraid|fear|nervous|risks?|problem|due|deadline|expires?|by \w+day|no later",
)
_ASSIGNS = re.compile(r"(?:[A-Z]\w+ ){1,2}(?:will|to) [a-z]")


def document_start(text: str) -> int:
    """Where the writer's own note ends and a document begins. Without one, the end of what is read."""
    text = text[:MAX_CHARACTERS]
    if len(text) < LONG_CHARACTERS:
        return len(text)
    weak = [sign.start() for sign in _WEAK.finditer(text)]
    sure = _SURE.search(text)
    # A copyright line at the very end may be no more than a footer.
    if sure and not weak and len(text) - sure.start() < NOTE_CHARACTERS:
        return sure.start()
    signs = ([sure.start()] if sure else []) + (weak[:1] if sure or len(weak) >= ENOUGH_SIGNS else [])
    if not signs:
        return len(text)
    # The note is the opening paragraphs that are short or speak of "I" and "you".
    end = 0
    for gap in _PARAGRAPH.finditer(text, 0, min(signs)):
        paragraph = text[end : gap.start()]
        if not _PERSONAL.search(plain(paragraph)) and (gap.start() > NOTE_CHARACTERS or (end and len(paragraph) > 80)):
            break
        end = gap.end()
    return end


def may_hold_item(sentence: str) -> bool:
    text = plain(sentence)
    return bool(_TELLING.search(text) or is_imperative(text[:OPENING_CHARACTERS]) or _ASSIGNS.match(sentence))
