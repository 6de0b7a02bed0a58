from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from subconscious.core.domain.concept import Concept
from subconscious.core.domain.search import Filter


def texts(app, query, **where):
    hits = app.memory.search(query, Filter(**where))
    return [hit.found.quote if isinstance(hit.found, Concept) else hit.found.body for hit in hits]


@pytest.mark.parametrize(
    ("body", "query"),
    [
        ("The clients are meeting today.", "client meetings"),
        ("Lunch at the café with José.", "CAFE jose"),
        ("Lunch at the cafe.", "café"),
        ("Søren is in Łódź.", "soren lodz"),
        ("明日の会議は中止になりました。", "会議"),
        ("合同已经签好了", "合同"),
        ("Ask about the C++ build, and the 3.11 upgrade.", "C++ 3.11"),
        ("The budget is fine.", "Dana's budget"),
        ("To be or not to be.", "to be or not"),
    ],
)
def test_plain_words_find_a_message(app, world, body, query):
    world.receive("Something else entirely.")
    world.receive(body)
    assert texts(app, query) == [body]


def test_a_question_finds_the_decision_first(app, world):
    world.receive("The pricing page loads slowly.")
    world.receive("We agreed to keep the price at $29.")
    world.receive("We agreed on the blue logo.")
    world.index()
    hit = app.memory.search("what did we decide about pricing?")[0]
    assert (hit.found.kind, hit.found.quote) == ("decision", "We agreed to keep the price at $29.")


def test_deadline_finds_all_that_has_a_due_date(app, world):
    world.receive("Please send the deck by Friday. Please also water the plants.")
    world.index()
    assert texts(app, "deadline") == texts(app, "please", kind="deadline") == ["Please send the deck by Friday."]


def test_all_words_must_match_unless_it_is_a_question(app, world):
    world.receive("The invoice is paid.")
    assert texts(app, "zebra invoice") == []
    assert texts(app, "what happened to the invoice") == ["The invoice is paid."]


def test_quotes_keep_a_phrase_together(app, world):
    world.receive("The board pack is ready.")
    world.receive("Pack the board games.")
    assert texts(app, '"board pack"') == ["The board pack is ready."]


def test_of_equal_matches_the_newer_ranks_first_whenever_it_was_stored(app, world):
    world.receive("Roof repair, second quote.")
    world.receive("Roof repair, first quote.", timestamp=app.context.now() - timedelta(days=90))
    assert texts(app, "roof") == ["Roof repair, second quote.", "Roof repair, first quote."]
    assert texts(app, "roof", since=app.context.now() - timedelta(days=1)) == ["Roof repair, second quote."]


def test_the_snippet_marks_the_matching_words(app, world):
    world.receive("filler " * 200 + "the Leases were signed " + "filler " * 200)
    (hit,) = app.memory.search("lease")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["Leases"]
    assert len(hit.snippet) < 250


def test_an_unfinished_word_matches_while_typing(app, world):
    world.receive("The questionnaire is late.")
    assert [len(app.memory.search("questi", as_typed=typed)) for typed in (False, True)] == [0, 1]


def test_no_sources_match_nothing(app, world):
    world.receive("Private matter.")
    assert texts(app, "private", sources=[]) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(
    st.text() | st.lists(st.sampled_from([*"\"'()*:^-+{}\0 _", "AND", "NOT", "NEAR", "body", "\ud800"])).map("".join)
)
def test_no_input_is_a_syntax_error(app, query):
    assert app.memory.search(query) == app.memory.search(query, as_typed=True) == []


def test_a_message_is_found_in_every_source_that_brought_it(app, world):
    world.receive("Please sign the lease.", remote_id="<1@example.com>")
    world.index()
    world.receive("Please sign the lease.", "home", remote_id="<1@example.com>")
    work, home, other = (world.source(name).id for name in ("work", "home", "other"))
    assert [len(texts(app, "lease", sources=[each])) for each in (work, home, other)] == [1, 1, 0]
    app.context.store.messages.release(work)
    assert [len(texts(app, "lease", sources=[each])) for each in (work, home)] == [0, 1]


@pytest.mark.parametrize("status", ["open", "probably_done", "done", "dismissed"])
def test_a_search_by_kind_and_status_follows_a_change_of_status(app, world, status):
    world.receive("Please sign the lease.")
    world.index()
    app.context.store.concepts.update(world.items()[0].id, status=status)
    assert len(texts(app, "lease", kind="action_item", statuses=[status], source_type="mail")) == 1
    assert len(texts(app, "lease", statuses=["done"])) == (status == "done")
    assert texts(app, "lease", kind="concern") == texts(app, "lease", source_type="slack") == []


def test_what_a_search_is_narrowed_by_is_not_searched(app, world):
    world.receive("Please sign the lease.")
    world.index()
    assert [app.memory.search(word, as_typed=True) for word in ("mail", "open", "1")] == [[], [], []]


def test_until_is_exact_within_its_hour(app, world):
    now = app.context.now()
    for minutes in (10, 50):
        world.receive(f"Lease, minute {minutes}.", timestamp=now + timedelta(minutes=minutes))
    assert texts(app, "lease", until=now + timedelta(minutes=30)) == ["Lease, minute 10."]


def test_an_old_match_of_a_rare_word_is_not_crowded_out_by_a_common_one(app, world, monkeypatch):
    monkeypatch.setattr("subconscious.core.store.search.index.RANKED_MATCHES", 3)
    monkeypatch.setattr("subconscious.core.store.search.table.COMMON_MATCHES", 6)
    world.receive("The gazebo leaks.", timestamp=app.context.now() - timedelta(days=400))
    for number in range(8):
        world.receive(f"Meeting {number} is over.")
    hits = app.context.store.search.find("meeting gazebo", Filter(), app.context.now(), 3, any_word=True)
    assert [hit.found.body for hit in hits] == ["The gazebo leaks.", "Meeting 7 is over.", "Meeting 6 is over."]


def test_a_word_in_the_subject_or_in_a_short_text_counts_for_more(app, world):
    world.receive("See below.", subject="Lease")
    world.receive("The lease ends.")
    world.receive("The lease ends, " + "and so on, " * 20)
    assert [text[:15] for text in texts(app, "lease")] == ["See below.", "The lease ends.", "The lease ends,"]


def test_a_short_page_is_the_start_of_a_longer_one(app, world):
    for thing in ("lease", "budget", "slides", "permit"):
        world.receive(f"Could you finish the harbour {thing}?")
    world.receive("The harbour.", subject="Harbour")
    world.index()
    whole = app.memory.search("harbour")
    assert [app.memory.search("harbour", limit=limit) for limit in range(1, 9)] == [whole[:n] for n in range(1, 9)]
