"""Hypothesis strategies that the parsers' property tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# Characters that trip code up: digits that are not ASCII, letters that change length with their case, rare breaks.
ODD = [*"²٣İßſ\0\x0c\x85\u2028\u200e\xa0😀", "9" * 30]

# Plain words that mean nothing to any parser.
words = st.lists(st.sampled_from(["harbour", "lantern", "Velvet", "grün", "mosaic", "pebble"]), min_size=1, max_size=5)
phrases = words.map(" ".join)

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=6,
)


def soup(pieces, glue="", most=14):
    """A parser's own tokens, given with "¬" between them, in any order and with odd characters among them."""
    own = st.sampled_from(pieces.split("¬"))
    return st.lists(st.one_of(own, own.map(str.upper), own.map(str), st.sampled_from(ODD)), max_size=most).map(
        glue.join
    )


def damaged(value):
    """A JSON value with one of its parts, at any depth, replaced by any other value."""
    if not (value and isinstance(value, dict | list)):
        return json_values

    def replaced(key, part):
        copy = value.copy()
        copy[key] = part
        return copy

    keys = st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
    return keys.flatmap(lambda key: (damaged(value[key]) | json_values).map(lambda part: replaced(key, part)))


def shares_fixtures(test):
    """For a property whose examples use one app or folder. Each costs more, so fewer are tried."""
    examples = settings().max_examples // 3
    return settings(max_examples=examples, suppress_health_check=[HealthCheck.function_scoped_fixture])(test)
