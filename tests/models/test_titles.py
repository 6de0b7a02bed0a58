"""How a title is put together from scores that the test chooses."""

import numpy as np
import pytest

from subconscious.models.reader.encoding import tidy, title_words
from subconscious.models.reader.schema import Quote, Title
from subconscious.models.reader.titles import choice, wordings
from subconscious.models.reader.titles.choice import build_title
from subconscious.models.reader.titles.cuts import DROP, KEEP, REPLACE, VERBS
from subconscious.models.reader.titles.edges import OPENINGS, edge_scores
from subconscious.models.reader.titles.wordings import MAX_TOPIC_WORDS, Sentence

SURE = 10


@pytest.fixture(autouse=True)
def even_edges(monkeypatch):
    """Every gap is as good a place to cut as any other, unless a test says otherwise."""
    even = dict.fromkeys([*OPENINGS, "outside", "inside", "ends", "resumes"], 0)
    monkeypatch.setattr(wordings, "edge_scores", lambda text, words: [even] * (len(words) + 1))
    return even


def scores(quote, keep="", verb="", replace="", phrase=""):
    """Each names words. The phrase runs from its first word in the context to its last."""
    texts = [tidy(text) for text in (quote.text, *quote.context)]
    words = title_words(quote)
    overall, by_word = np.zeros(len(VERBS) + 1, np.float32), np.zeros((len(words), 5), np.float32)
    overall[VERBS.index(verb)], overall[-1] = SURE, SURE if phrase else -SURE
    for row, word in zip(by_word, words, strict=True):
        text = texts[word.text][word.start : word.end]
        row[REPLACE if text == replace else KEEP if text in keep.split() else DROP] = SURE
        row[3:] = [SURE * ([text] == end) for end in (phrase.split()[:1], phrase.split()[-1:])]
    return overall, by_word


def title(text, *context, **wanted):
    quote = Quote(text, context)
    return build_title(quote, *scores(quote, **wanted))


@pytest.mark.parametrize(
    ("text", "keep", "verb", "expected"),
    [
        ("Could you send Priya the slides by Friday?", "send Priya the slides", "", "Send Priya the slides"),
        ("Please bring cups, plates & forks.", "bring cups plates forks", "", "Bring cups, plates & forks"),
        ("Legal needs your figures.", "your figures", "Send", "Send your figures"),
        ("I need confirmation of the date.", "confirmation of the date", "Confirm", "Confirmation of the date"),
        ("We lack address labels.", "address labels", "Add", "Add address labels"),
        ("It needs approval by Jo.", "approval by Jo", "Approve", "Approval by Jo"),
        ("Do send the figures.", "send the figures", "Send", "Send the figures"),
        ("Sam, which room is free?", "which room is free", "Answer", "Answer: which room is free?"),
        ("Please sign the form (page 2).", "sign the form page 2", "", "Sign the form (page 2)"),
        ("Jo, did the bank ever reply?", "the bank reply", "Answer", "Answer: did the bank ever reply?"),
        ('Mark it "paid" today', "Mark it paid", "", 'Mark it "paid"'),
        ("Flag trades with volume> 500", "Flag trades with volume 500", "", "Flag trades with volume> 500"),
        ("Say what it is for", "Say what it is for", "", "Say what it is for"),
        ("iPhone repair today", "iPhone repair", "", "iPhone repair"),
    ],
)
def test_it_is_the_kept_words_after_at_most_one_verb(text, keep, verb, expected):
    assert title(text, keep=keep, verb=verb) == Title(expected)


def test_a_phrase_of_the_context_takes_a_pronouns_place():
    found = title(
        "Can you sign it today?", "Hello", "I attach the new lease.", keep="sign", replace="it", phrase="the lease"
    )
    assert found == Title("Sign the new lease", 1)


def test_without_a_pronoun_the_phrase_follows_in_brackets():
    assert title("Please approve.", "Travel budget", keep="approve", phrase="Travel budget") == Title(
        "Approve (Travel budget)", 0
    )


def test_a_phrase_that_is_cut_inside_brackets_closes_them():
    assert title("Please come.", "Drill (Tues am)", keep="come", phrase="Drill Tues").text == "Come (Drill (Tues))"


@pytest.mark.parametrize("subject", ["<<Claim>> Taxi", "[Claim] Taxi", "(Claim) Taxi"])
def test_a_phrase_that_starts_inside_brackets_loses_their_end(subject):
    assert title("Please approve.", subject, keep="approve", phrase="Claim Taxi").text == "Approve (Claim Taxi)"


def test_a_phrase_is_not_said_twice():
    assert title("Sign the lease.", "Lease", keep="Sign the lease", phrase="Lease") == Title("Sign the lease")
    found = title("Fix the Java build.", "Java build broken", keep="Fix the Java build", phrase="Java broken")
    assert found == Title("Fix the Java build")


def test_a_pronoun_stays_where_there_is_no_context():
    assert title("Please sign it.", keep="sign", replace="it", phrase="lease") == Title("Sign it")


def test_a_verb_and_a_phrase_can_be_the_whole_title():
    assert title("Leave it with me.", "Is the boiler broken?", verb="Fix", phrase="the boiler") == Title(
        "Fix the boiler", 0
    )


@pytest.mark.parametrize(("text", "expected"), [("leave it with me.", "Leave it with me"), ("👍", "👍"), ("", "")])
def test_with_nothing_kept_it_is_the_quote(text, expected):
    assert title(text, verb="Send") == Title(expected)


def test_a_phrase_is_short_and_stays_within_one_text():
    long = " ".join(f"w{number}" for number in range(20))
    found = title("Sign it", long, keep="Sign", replace="it", phrase="w0 w19")
    assert 1 < len(found.text.split()) <= 2 + MAX_TOPIC_WORDS
    found = title("Sign it", "old lease", "new deed", keep="Sign", replace="it", phrase="lease new")
    assert not {"lease", "new"} <= set(found.text.split())


def test_nothing_is_cut_out_of_the_middle():
    assert title("Please book the big van now", keep="book the van now") == Title("Book the big van now")


def offered(text, *context, **wanted):
    quote = Quote(text, context)
    return {each.text for each in Sentence(quote, *scores(quote, **wanted)).wordings()}


def test_the_whole_sentence_and_a_cut_are_offered_with_and_without_each_topic():
    assert offered("Please sign today.", "Mill Lane", "The lease is here.", keep="sign", phrase="lease lease") == {
        *("Please sign today", "Lease: Please sign today", "Mill Lane: Please sign today"),
        *("Sign", "Sign (lease)", "Sign (Mill Lane)"),
        *("Sign today", "Sign today (lease)", "Sign today (Mill Lane)"),
    }


def test_a_pronoun_in_mid_title_is_never_replaced():
    found = offered("Bring it with you.", "Board meeting", keep="Bring with you", replace="it", phrase="Board meeting")
    assert found == {"Bring it with you", "Bring it with you (Board meeting)", "Board meeting: Bring it with you"}


@pytest.mark.parametrize("keep", ["The invoice", ""])
def test_an_unlikely_verb_is_not_added(keep):
    quote = Quote("The invoice should be right now.", ["Rates"])
    overall, by_word = scores(quote, keep=keep, phrase="Rates")
    overall[VERBS.index("Send")] = 1
    assert not build_title(quote, overall, by_word).text.startswith("Send")


def test_a_whole_sentence_borrows_nothing_from_a_neighbour_that_it_does_not_need():
    quote = Quote("the hall is ours", ["", "Bingo is on Thursday"])
    overall, by_word = scores(quote, phrase="Bingo Thursday")
    overall[-1] = -SURE
    assert build_title(quote, overall, by_word) == Title("The hall is ours")


def test_a_doubtful_cut_leaves_the_sentence_whole_after_its_subject(even_edges):
    even_edges.update(dict.fromkeys(OPENINGS, -SURE))
    found = title("I was hoping that we might go over it.", "Mill Lane", keep="that we might", phrase="Mill Lane")
    assert found == Title("Mill Lane: I was hoping that we might go over it", 0)


def test_a_clear_wording_is_preferred_to_a_neat_but_risky_one():
    weights = {"clear": {"whole": 2, "cut": 0}, "neat": {"whole": -5, "cut": 0}}
    assert choice.worth({"whole": 1}, weights) > choice.worth({"cut": 1}, weights)


@pytest.mark.parametrize(("good_end", "expected"), [(7, "Send it to Ana or Omar"), (None, "Send it to Ana")])
def test_a_doubtful_end_runs_on_to_a_good_one(monkeypatch, even_edges, good_end, expected):
    def edges(text, words):
        return [even_edges | {"ends": 0 if gap == good_end else -1.5} for gap in range(len(words) + 1)]

    monkeypatch.setattr(wordings, "edge_scores", edges)
    quote = Quote("Please send it to Ana or Omar today.")
    overall, by_word = scores(quote, keep="send it to Ana")
    assert build_title(quote, overall, 0.4 * by_word).text == expected


def test_a_doubtful_phrase_replaces_no_pronoun_and_gives_way_to_the_subject():
    quote = Quote("Is this possible?", ["Office move", "We need desks and chairs."])
    overall, by_word = scores(quote, keep="Is possible", verb="Answer", replace="this")
    overall[-1], by_word[-1, 3:] = SURE, 1
    assert build_title(quote, overall, by_word) == Title("Answer: Is this possible? (Office move)", 0)


@pytest.mark.parametrize(
    ("text", "keep", "expected"),
    [
        ("Pay the deposit for everyone by Friday", "Pay deposit the for", "Pay the deposit for everyone"),
        ("Please order cups and plates today", "order cups and", "Order cups and plates"),
    ],
)
def test_the_trained_edges_let_no_title_end_in_mid_phrase(monkeypatch, text, keep, expected):
    monkeypatch.setattr(wordings, "edge_scores", edge_scores)
    quote = Quote(text)
    overall, by_word = scores(quote, keep=keep)
    by_word[:, :3] *= 0.6
    assert build_title(quote, overall, by_word).text == expected
