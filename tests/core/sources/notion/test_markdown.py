import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.sources.notion.markdown import plain_markdown


def plain(enhanced):
    return plain_markdown(enhanced, lambda user_id, label: label or user_id)


@pytest.mark.parametrize(
    ("enhanced", "expected"),
    [
        ('One {color="red"}\n<empty-block/>\n\ttwo<br>three', "One\n\ntwo three"),
        ('<callout icon="💡">\n\tMind <span color="red">this</span>\n</callout>', "Mind this"),
        ('By <mention-date start="2026-03-12" startTime="09:30"/>', "By 2026-03-12 09:30"),
        ('<mention-user url="{{user://u1}}"/> <mention-user url="u2">@Bo</mention-user>', "@u1 @Bo"),
        ("<table>\n<tr>\n<td>Hall</td>\n<td>Ana</td>\n</tr>\n</table>", "Hall | Ana"),
        ('![](https://files.test/a?signature=1)\n<page url="u">Child</page>\nText', "Text"),
        ("```html\n<b>kept</b>\n```\nAfter", "```html\n<b>kept</b>\n```\n\nAfter"),
    ],
)
def test_notion_tags_become_text(enhanced, expected):
    assert plain(enhanced) == expected


@given(st.lists(st.sampled_from(["<", ">", "br", "td", "mention-user", " ", "\\", "{", "$", "`"])).map("".join))
def test_typed_text_stays_as_typed(text):
    assert plain(re.sub(r"([\\`$<>{])", r"\\\1", text)) == text.strip()
