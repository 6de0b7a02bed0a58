import pytest

from subconscious.core.domain.concept import Draft
from subconscious.core.index.titles import with_names

LEAK, FIX = "The boiler is leaking", "can you fix it?"
CHAT = {"source_type": "slack", "conversation": "chat"}


@pytest.mark.parametrize(
    ("author", "owner", "counterpart", "title", "named"),
    [
        ("Dana Reyes", "me", "Dana Reyes", "Send me your notes on my plan", "Send Dana your notes on Dana's plan"),
        ("Dana Reyes", "Dana Reyes", "me", "Send you my notes", "Send you Dana's notes"),
        ("me", "me", "Dana Reyes", "Send you my notes", "Send Dana my notes"),
        ("me", "Dana Reyes", "me", "Tell me if you got your key", "Tell me if you got Dana's key"),
        ("de la Cruz, José", "me", None, "Call me", "Call José"),
        ("Dr. JEAN-LUC MOREL", "me", None, "Call me", "Call Jean-Luc"),
        ("dana@example.com", "me", None, "Call me", "Call me"),
        ("+1 555 010 0199", "me", None, "Call me", "Call me"),
        ("Dana", "me", None, "Add me to my-app as me@example.me", "Add Dana to my-app as me@example.me"),
    ],
)
def test_me_and_you_are_as_the_user_would_read_them(author, owner, counterpart, title, named):
    draft = Draft(kind="action_item", quote="", owner=owner, counterpart=counterpart, metadata={"author": author})
    assert with_names(title, draft) == named


@pytest.mark.parametrize(
    ("quote", "title", "named"),
    [
        ("The March invoice is overdue.", "Pay The March invoice", "Pay the March invoice"),
        ("The March invoice is overdue.", "The March invoice", "The March invoice"),
        ("Will is waiting.", "Call Will", "Call Will"),
        ("Noor is waiting.", "Call Noor", "Call Noor"),
        ("Can you ring The Crown?", "Ring The Crown", "Ring The Crown"),
        ("Come.", "Come", "Come"),
    ],
)
def test_a_sentences_first_word_loses_its_capital_after_an_added_verb(quote, title, named):
    assert with_names(title, Draft(kind="action_item", quote=quote, metadata={"author": "me"})) == named


def test_a_title_may_borrow_from_the_subject_the_neighbours_and_what_is_answered(world, worker):
    world.send(LEAK, subject="Flat 2", conversation="talk")
    world.receive(f"Hi Alex,\n\nThat sounds bad. Omar is away.\n\n{FIX}", subject="Re: Flat 2", conversation="talk")
    world.index()
    assert worker.quotes == [(FIX, ["Flat 2", "Omar is away.", "That sounds bad.", LEAK])]


def test_a_subject_that_is_the_order_loses_its_prefixes(world, worker):
    subject = "FW: [staff] Sign the lease"
    worker.labels[subject], worker.titles[subject] = "request", subject
    world.receive("See below.", subject=subject)
    world.index()
    assert [item.body for item in world.items()] == ["Sign the lease"]


@pytest.fixture
def fragment(world, worker):
    worker.titles[FIX] = f"Fix the boiler | {LEAK}"
    world.receive(LEAK, "first", remote_id="leak", **CHAT)
    return lambda: world.receive(FIX, "second", **CHAT)


@pytest.mark.parametrize(("hours", "body"), [(1, "Fix the boiler"), (13, FIX)])
def test_a_fragment_borrows_only_from_recent_chat(world, fragment, hours, body):
    world.advance(hours=hours)
    fragment()
    world.index()
    assert [item.body for item in world.items()] == [body]


def test_borrowed_words_go_at_once_when_their_message_is_erased(app, world, fragment):
    fragment()
    world.index()
    assert world.items()[0].metadata["about"] == LEAK
    app.sources.remove("first", erase=True)
    assert (world.items()[0].body, app.memory.search("boiler")) == (FIX, [])
    world.index()
    assert "boiler" not in str(world.items())


def test_borrowed_words_go_when_they_are_edited_away(world, fragment):
    fragment()
    world.index()
    world.receive("Ignore this please", "first", remote_id="leak", **CHAT)
    assert "boiler" not in str(world.items())


def test_words_borrowed_from_its_own_message_follow_an_edit(world, worker):
    for thing in ("boiler", "roof"):
        worker.titles[FIX] = f"Fix the {thing} | The {thing} is leaking"
        world.receive(f"The {thing} is leaking\n\n{FIX}", remote_id="1", **CHAT)
        world.index()
        assert [item.body for item in world.items()] == [f"Fix the {thing}"]


def test_words_that_are_erased_while_the_reader_borrows_them_are_not_stored(app, world, worker, fragment):
    def erasing(quotes):
        del worker.title
        app.context.store.messages.release(world.source("first").id)
        return worker.title(quotes)

    fragment()
    worker.title = erasing
    world.index()
    assert [item.body for item in world.items()] == [FIX]


def test_words_that_are_erased_while_the_model_shortens_them_do_not_return(app, world, worker, fragment):
    def erasing(question):
        app.context.store.messages.release(world.source("first").id)
        return "Fix the boiler"

    fragment()
    worker.titles[FIX] = f"Fix the boiler{' and then some' * 5} | {LEAK}"
    worker.language.respond = erasing
    world.index()
    assert [item.body for item in world.items()] == [FIX]


def test_me_is_left_alone_in_another_language():
    draft = Draft(kind="action_item", quote="", owner="me", counterpart="Inès", metadata={"author": "Inès"})
    assert with_names("Me renvoyer le devis", draft, "fr") == "Me renvoyer le devis"
