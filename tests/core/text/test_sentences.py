import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.text.sentences import MAX_SENTENCE_CHARS, is_prose, sentence_spans


def sentences(text):
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapped_lines_join_but_greeting_and_sign_off_stand_alone(newline):
    body = ["Could you send the revised contract and both of the schedules over to", "our", "lawyer? It is late."]
    assert sentences(newline.join(["Hi Tom,", *body, "Thanks,", "Ana"])) == [
        "Hi Tom,",
        "Could you send the revised contract and both of the schedules over to our lawyer?",
        "It is late.",
        "Thanks,",
        "Ana",
    ]


def test_headings_list_items_and_chat_lines_stand_alone():
    text = "# Plan\n- [ ] book room\n2. Pay Dr. Wu\n\nok cool\nsend it tmrw"
    assert sentences(text) == ["Plan", "book room", "Pay Dr. Wu", "ok cool", "send it tmrw"]


@pytest.mark.parametrize("name", ["REPORT.XLS", "scripts/tides.R", "the ASP.NET page", "account ...0932", "a.MP3"])
def test_a_dot_within_a_name_ends_no_sentence(name):
    assert sentences(f"Check {name} by Friday.") == [f"Check {name} by Friday."]


@pytest.mark.parametrize("second", ["I will call.", "A van is booked.", "We can talk.", "PLEASE CALL."])
def test_a_full_stop_needs_no_space_after_it(second):
    assert sentences(f"That is done.{second}") == ["That is done.", second]


def test_an_endless_sentence_is_cut_and_nothing_is_lost():
    text = "word " * 3000
    assert max(map(len, sentences(text))) <= MAX_SENTENCE_CHARS
    assert " ".join(sentences(text)) == text.strip()


@given(st.text(alphabet='aB1.?"- \n\r\t😀é'))
def test_spans_are_ordered_and_trimmed(text):
    last = 0
    for start, end in sentence_spans(text):
        assert last <= start < end <= len(text)
        assert text[start:end] == text[start:end].strip()
        last = end


def test_only_words_are_prose():
    assert all(map(is_prose, ["Pay $40 by 3/14.", "Please read https://example.com/a today"]))
    assert not any(map(is_prose, ["https://example.com/a", "| a | b |", "x = f(1);", "Cc: Ana Ruiz", "-----"]))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Bitte schick mir das Angebot bis zum 11. Juli.", "Danke."],
        ["Bitte bis 3.4. per Mail.", "Wir sehen uns um 10:30.", "Gut."],
        ["Envíalo antes del 3 de abr. por favor.", "¿Vale?"],
        ["Merci d'écrire à M. Dupont avant le 3 févr. 2027.", "Merci !"],
    ],
)
def test_in_other_languages_an_ordinal_or_abbreviation_ends_no_sentence(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, english=False)] == sentences
