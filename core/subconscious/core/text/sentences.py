"""Splits mail, chat and notes into sentences, as offsets into the text, for indexing, tasks and rumination."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

# A sentence that never ends is cut at the last space before this many characters.
MAX_SENTENCE_CHARS = 600
# The segmenter gets a bounded stretch at a time, which keeps any text linear.
WINDOW_CHARS = 4000
# Mail programs wrap at 60 to 80 columns: a line and the next word must reach this to have been wrapped.
MIN_WRAP_COLUMN = 58
MAX_WRAP_COLUMN = 100

_LINE = re.compile(r"[^\r\n\u2028\u2029]*(?:\r\n|[\r\n\u2028\u2029]|\Z)")
_MARKER = re.compile(r"(?:(?:[-*+•◦▪‣·–—]|\(?\d{1,2}[.)]|\(?[a-z]\)|#{1,6})\s+(?:\[[ xX]\]\s+)?|\[[ xX]?\]\s+|[•☐]\s*)")
_GREETING = re.compile(
    r"(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: [\w.'’-]+){0,3} ?[,:!-]*"
    r"|[A-Z][\w.'’-]*(?:(?: and| &|,)? [A-Z][\w.'’-]*){0,2} ?(?:[,:]|--?)"
)
_SIGN_OFF = re.compile(
    r"(?:(?:many |best |kind |warm )?(?:thanks|regards|wishes)|thank you|thx|cheers|best|sincerely)[,.!]*",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[A-Z][\w-]{0,20}(?: \w{1,12})?:\s")
_RULE = re.compile(r"[-=_*~`]{3}|[|>]")
_DANGLING = re.compile(r"\b(?:the|a|an|of|to|and|or|for|with|by|that|your|our|my|if|from|will)$")
_HEADER = re.compile(
    r"\W{0,3}(?:from|to|cc|bcc|sent|date|received|reply-to|message-id|return-path|importance|tel|fax|phone"
    r"|mime-version|content-[\w-]+|x-[\w-]+):|-{3,} ?(?:original|forwarded|begin|end)",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[{}]$|\);$|^(?:\$ |#include|#!|//|/\*|def \w+\(|import [\w.]+$|from [\w.]+ import |</?\w+[ >])"
    r"|^[\w.\[\]]+ ?[-+:]?= ?\S|^SELECT .* FROM |^at [\w.$]+\(|^File \""
)
# The dots of "account ...0932", "REPORT.XLS" and "Node.JS" end nothing. "Done.I will" only lacks a space.
_WITHIN_A_WORD = re.compile(r"(?<=\.\.)\d|(?<=\w\.)(?![AI]\b)[A-Z][A-Z\d]{0,3}\b")
_ORDINAL = re.compile(r"(?<![\w:,])\d{1,2}\.$")
_WORD = re.compile(r"\W{0,3}[^\W\d_]+(?:['’./&-][^\W\d_]+){0,3}\W{0,4}")
_NUMBER = re.compile(r"\W{0,2}\d[\d.,:/-]{0,12}[a-zA-Z]{0,2}\W{0,3}")


def sentence_spans(text: str, english: bool = True) -> list[tuple[int, int]]:
    """Start and end of each sentence, in order, without surrounding space or list markers."""
    spans: list[tuple[int, int]] = []
    for block_start, block_end in _blocks(text):
        for start, end in _segment(text, block_start, block_end, english):
            spans.extend(_trim_and_cut(text, start, end))
    return spans


def is_prose(sentence: str) -> bool:
    """False for what is not a person's words: tables, code, bare links, mail headers."""
    sentence = sentence[:MAX_SENTENCE_CHARS].strip()
    if _HEADER.match(sentence) or _CODE.search(sentence) or sentence.endswith(" wrote:") or sentence.startswith("| "):
        return False
    if sentence.count("|") >= 2 or len(re.findall(r"\S(?: {3,}|\t+)(?=\S)", sentence)) >= 3:
        return False
    tokens = [token for token in sentence.split() if any(map(str.isalnum, token))]
    words = [token for token in tokens if _WORD.fullmatch(token)]
    numbers = sum(bool(_NUMBER.fullmatch(token)) for token in tokens)
    others = len(tokens) - len(words) - numbers
    return any(len(word) > 1 for word in words) and others <= len(words) and numbers <= 2 * len(words)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of consecutive lines that were broken only by line wrapping."""
    start = end = 0
    previous, ragged = "", False
    for match in _LINE.finditer(text):
        line = match[0].strip()
        marker = _MARKER.match(line)
        if previous and line and not marker and _continues(previous, line, ragged):
            # Text wrapped twice alternates long lines with the few words that fell off them.
            ragged = len(previous) + len(line.split(None, 1)[0]) >= MIN_WRAP_COLUMN
        else:
            if previous:
                yield start, end
            indent = len(match[0]) - len(match[0].lstrip())
            start, ragged = match.start() + indent + (marker.end() if marker else 0), False
        previous, end = line, match.end()
    if previous:
        yield start, end


def _continues(previous: str, line: str, ragged: bool) -> bool:
    if previous.startswith("#") or _RULE.match(previous) or _RULE.match(line):
        return False
    if _SIGN_OFF.fullmatch(line) and not _DANGLING.search(previous[-8:]):
        return False
    if not ragged and (_GREETING.fullmatch(previous) or _SIGN_OFF.fullmatch(previous)):
        return False
    if _DANGLING.search(previous[-8:]) or previous.endswith(","):
        return True
    if _FIELD.match(line) or (previous.endswith(":") and not line[0].islower()):
        return False
    if len(previous) > MAX_WRAP_COLUMN:
        return line[0].islower()
    if len(previous) + len(line.split(None, 1)[0]) >= MIN_WRAP_COLUMN:
        return not (_HEADER.match(previous) or previous.startswith("Subject:"))
    if ragged:
        return line[0].islower() or len(line) >= MIN_WRAP_COLUMN
    # In a narrow column, the sentence visibly continues and has punctuation, which chat lines lack.
    return previous[0].isupper() and len(previous) > 30 and line[0].islower() and bool(re.search(r"[.?,]", line))


def _segment(text: str, start: int, end: int, english: bool) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = min(end, start + WINDOW_CHARS)
        # Each character is replaced by exactly one, so offsets stay valid. The segmenter refuses lone surrogates.
        window = re.sub(r"[\s\ud800-\udfff]", " ", text[start:stop])
        cuts = [start + found["start_index"] for found in sentencex.get_sentence_boundaries("en", window)]
        cuts = [start, *(cut for cut in cuts if start < cut < stop and (english or not _goes_on(text, cut)))]
        cuts = [cut for cut in cuts if cut == start or not _WITHIN_A_WORD.match(text, cut)]
        # The window's last sentence may go on, so it is read again with the next window.
        if stop == end or stop - cuts[-1] > WINDOW_CHARS // 2:
            cuts.append(stop)
        yield from pairwise(cuts)
        start = cuts[-1]


def _goes_on(text: str, cut: int) -> bool:
    """Outside English, a full stop also makes an ordinal ("11. Juli") and ends abbreviations that we don't know."""
    before = text[max(cut - 8, 0) : cut].rstrip()
    return bool(_ORDINAL.search(before)) or (before.endswith(".") and not text[cut].isupper() and text[cut].isalnum())


def _trim_and_cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > MAX_SENTENCE_CHARS:
            space = text.rfind(" ", start + MAX_SENTENCE_CHARS // 2, start + MAX_SENTENCE_CHARS)
            stop = space if space > 0 else start + MAX_SENTENCE_CHARS
        piece = text[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
