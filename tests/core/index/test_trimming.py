import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.index.trimming import trimmed


@pytest.mark.parametrize(
    ("label", "quote", "title"),
    [
        ("request", "Also, could you please\nsign the lease?", "Sign the lease"),
        ("request", "PLEASE call Ana, thanks!", "Call Ana"),
        ("request", "Can you call Ana, please?", "Call Ana"),
        ("request", "Please don't forget the keys.", "Please don't forget the keys"),
        ("request", "Please do not share this.", "Do not share this"),
        ("request", "Would you mind signing it?", "Would you mind signing it?"),
        ("request", "Can you and Ana sign it?", "Can you and Ana sign it?"),
        ("request", "Can you not park there?", "Can you not park there?"),
        ("promise", "No problem, I’ll send it by 9 a.m.", "Send it by 9 a.m."),
        ("promise", "I will not be there.", "I will not be there"),
        ("promise", "I'll probably send it today.", "I'll probably send it today"),
        ("decision", "We'll keep the van.", "We'll keep the van"),
        ("concern", "iPhone sales worry me.", "iPhone sales worry me"),
        ("concern", "So many orders are late.", "So many orders are late"),
        ("promise", "Sure!", "Sure!"),
    ],
)
def test_only_politeness_is_dropped(label, quote, title):
    assert trimmed(quote, label) == title


_WORDS = st.sampled_from(["also,", "and", "can you", "please", "I'll", "just", "not", "send", "it", "?", ".", "thanks"])


@given(st.lists(_WORDS, min_size=1).map(" ".join), st.sampled_from(["request", "promise", "concern"]))
def test_what_is_left_is_part_of_the_quote_and_keeps_its_negations(quote, label):
    title = trimmed(quote, label).lower()
    assert title and title in quote.lower()
    assert title.count("not") == quote.count("not")
