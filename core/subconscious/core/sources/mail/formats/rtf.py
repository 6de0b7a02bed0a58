"""Reads the RTF body of an Outlook message, which often wraps the mail's HTML. `msg` calls it."""

import re

from compressed_rtf import decompress
from striprtf.striprtf import font_table_group, rtf_to_text

_TOKEN = re.compile(r"\\htmlrtf(?P<switch>\d?) ?|(?P<tag>\\\*\\htmltag\d* ?)|\\.|[{}]|[^\\{}]+", re.DOTALL)
_FONT = re.compile(r"\\f(\d{1,9})\D[^;{}]{0,100}?fcharset(\d{1,3})")


def read_rtf(compressed: bytes) -> tuple[str, str]:
    """Return the body, and "html" or "plain". Raises `ValueError` if it is damaged."""
    try:
        rtf = decompress(compressed).decode("cp1252", "replace")
    except Exception as error:  # the library raises nothing narrower
        raise ValueError("damaged RTF") from error
    is_html = "\\fromhtml1" in rtf[:1024]
    text = rtf_to_text(_simplified(_html_source(rtf) if is_html else rtf), errors="replace")
    # RTF writes an emoji as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), "html" if is_html else "plain"


def _html_source(rtf: str) -> str:
    """Make the HTML tags the document's text, and drop what only RTF readers should show ([MS-OXRTFEX])."""
    kept, hidden, outer = [], False, []
    for token in _TOKEN.finditer(rtf):
        if token["switch"] is not None:
            hidden = token["switch"] != "0"
            kept.append("{}")  # ends the control word before it
        elif token[0] == "{":
            outer.append(hidden)
            kept.append("{")
        elif token[0] == "}":
            hidden = outer.pop() if outer else False
            kept.append("}")
        elif not hidden and not token["tag"]:
            kept.append(token[0])
    return "".join(kept)


def _simplified(rtf: str) -> str:
    """The library's patterns for links and fonts can take minutes on odd input, so it gets only plain ones."""
    if table := font_table_group(rtf):
        fonts = "".join(f"{{\\f{number}\\fcharset{charset} x;}}" for number, charset in _FONT.findall(table))
        start = table.partition("\\fonttbl")[0]
        rtf = rtf.replace(table, f"{start}\\fonttbl{fonts}}}", 1)
    return re.sub(r"(?i)\\fldinst\{", r"\\fldinst {", rtf)
