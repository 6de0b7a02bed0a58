import json
import logging
from datetime import timedelta

import pytest

from subconscious.core.base.errors import SignInError, SourceError
from subconscious.core.domain.message import Party
from tests.support.collecting import NOW, ago

LONG = "\n".join(f"Line number {number} of the plan." for number in range(200))


def test_a_page_is_its_passages(notion, ana, runs):
    mention = f'<mention-user url="user://{notion.me}"/>'
    page = notion.add_page("Launch", f"# Plan\nWe ship.\n- [ ] {mention} book it", by=ana, at=ago(hours=1))
    assert runs.collect() == ["We ship.", "@Sam Carter book it"]
    item = runs.item("book it")
    assert (item.subject, item.place, item.conversation) == ("Launch", "Launch", page)
    assert (item.sender, item.timestamp) == (Party("Ana Ruiz", "ana@example.com"), ago(hours=1))
    assert (item.to_me, item.metadata) == (True, {"checkbox": False, "assignee": "me"})
    assert {request.headers["notion-version"] for request in notion.requests} == {"2026-03-11"}


def test_editing_one_line_yields_that_line(notion, ana, runs):
    page = notion.add_page("Plan", LONG, at=ago(days=1))
    runs.collect()
    notion.edit_page(page, LONG.replace("number 7 of", "seven of"), by=ana, at=NOW)
    assert runs.collect() == ["Line seven of the plan."]
    assert runs.withdrawn == ["Line number 7 of the plan."]
    assert len(json.dumps(runs.cursor)) < 2000


def test_ticking_keeps_the_id(notion, runs):
    page = notion.add_page("Plan", "- [ ] Book the hall", at=ago(days=1))
    runs.collect()
    notion.edit_page(page, "- [x] Book the hall", at=NOW)
    runs.collect()
    assert (runs.item("hall").metadata, runs.withdrawn) == ({"checkbox": True}, [])


def test_a_second_edit_in_the_same_minute_is_seen_and_then_the_page_rests(notion, runs):
    page = notion.add_page("Plan", "One.", at=NOW)
    runs.collect()
    notion.edit_page(page, "One.\nTwo.", at=NOW + timedelta(seconds=40))
    assert runs.collect(now=NOW + timedelta(minutes=30)) == ["Two."]
    notion.requests.clear()
    assert (runs.collect(), notion.count("markdown")) == ([], 0)


def test_pages_shared_later_and_an_earlier_since(notion, runs):
    notion.add_page("New", "Fresh.", at=NOW)
    notion.add_page("Old", "Ancient.", at=ago(days=50))
    assert runs.collect() == ["Fresh."]
    notion.add_page("Shared", "Last week's.", at=ago(days=7))
    assert runs.collect() == ["Last week's."]
    assert runs.collect(since=ago(days=60)) == ["Ancient."]


def test_a_task_row_even_if_search_misses_it(notion, runs):
    tasks = notion.add_database("Tasks")
    row = notion.add_row(tasks, "Print badges", status="Not started", assignee=notion.me, due="2026-03-12", at=NOW)
    notion.unindexed.add(row)
    assert runs.collect() == ["Print badges\nStatus: Not started\nAssignee: Sam Carter\nDue: 2026-03-12"]
    assert runs.stored[row].metadata == {"checkbox": False, "assignee": "me", "due": "2026-03-12"}
    assert runs.stored[row].place == "Tasks"
    notion.edit_row(row, status="Shipped", at=NOW)
    runs.collect()
    assert (list(runs.stored), runs.stored[row].metadata["checkbox"]) == ([row], True)


def date(start, end=None):
    return {"type": "date", "date": {"start": start, "end": end}}


@pytest.mark.parametrize(
    ("properties", "metadata"),
    [
        ({"Date": date("2026-03-12"), "Vegan": {"type": "checkbox", "checkbox": False}}, {}),
        (
            {"Done?": {"type": "checkbox", "checkbox": False}, "When": date("2026-03-12", "2026-03-14")},
            {"checkbox": False, "due": "2026-03-14"},
        ),
        (
            {"State": {"type": "select", "select": {"name": "✅ done"}}, "Start": date("2026-03-01")},
            {"checkbox": True},
        ),
        ({"Status": {"type": "select", "select": {"name": "Not done"}}}, {"checkbox": False}),
        ({"Status": {"type": "select", "select": {"name": "Erledigt"}}}, {"checkbox": True}),
        ({"Status": {"type": "status", "status": None}, "Due": {"type": "date", "date": None}}, {"checkbox": False}),
    ],
)
def test_what_makes_a_row_a_task(notion, runs, properties, metadata):
    row = notion.add_row(notion.add_database("Things"), "Thing", properties=properties, at=NOW)
    runs.collect()
    assert runs.stored[row].metadata == metadata


def test_comments_arrive_though_the_page_is_unchanged(notion, ana, runs):
    pages = [notion.add_page(f"Page {days}", at=ago(days=days)) for days in range(60)]
    runs.collect()
    notion.comment(pages[0], "can you check?", by=ana, at=NOW, mention=notion.me)
    notion.comment(pages[59], "Still true?", by=ana, at=NOW)
    bodies = runs.collect(now=NOW + timedelta(hours=1)) + runs.collect(now=NOW + timedelta(hours=2))
    assert bodies == ["@Sam Carter can you check?", "Still true?"]
    assert runs.item("check").to_me


def test_the_trash_withdraws_a_page_and_a_gap_in_search_does_not(notion, runs):
    page = notion.add_page("Plan", "- [ ] Book the hall", at=ago(days=1))
    runs.collect()
    notion.unindexed.add(page)
    assert (runs.collect(), runs.withdrawn) == ([], [])
    notion.trash(page)
    assert (runs.collect(), runs.withdrawn) == ([], ["Book the hall"])


def test_a_truncated_page_is_read_to_its_end(notion, runs):
    page = notion.add_page("Plan", "Start.", at=NOW)
    notion.missing_blocks[page] = ["private", "rest"]
    notion.markdown["rest"] = "End."
    assert runs.collect() == ["Start.", "End."]


def test_an_oversized_page_is_named_and_an_excluded_one_skipped(notion, runs):
    notion.add_page("Huge", "word " * 200_001, at=NOW)
    notion.add_page("Diary", "Private.", at=NOW)
    assert runs.collect(excluded=frozenset({"diary"})) == []
    assert [problem[:22] for problem in runs.problems] == ["Huge: It has more than"]


@pytest.mark.parametrize(("name", "after"), [("search", 2), ("markdown", 1), ("comments", 1)])
@pytest.mark.parametrize("fault", ["fail", "break_off", "hang"])
def test_a_failure_in_mid_page_loses_nothing(notion, runs, impatient, name, after, fault):
    notion.page_size = 2
    for days in range(5):
        notion.comment(notion.add_page("Page", f"Text {days}.", at=ago(days=days)), "Noted", at=NOW)
    getattr(notion, fault)(name, after=after, times=1)
    assert runs.collect()
    assert len(runs.problems) == 1
    runs.collect()
    assert (len(runs.stored), runs.problems) == (10, [])


@pytest.mark.parametrize("status", [429, 529])
def test_retry_after_is_obeyed(notion, runs, waits, status):
    notion.add_page("Plan", "Text.", at=NOW)
    notion.rate_limit("search", retry_after=75, status=status)
    assert (runs.collect(), waits.elapsed) == (["Text."], 75)


def test_a_revoked_token(notion, runs, caplog):
    caplog.set_level(logging.DEBUG)
    notion.revoke()
    for attempt in (runs.check, runs.collect):
        with pytest.raises(SignInError, match="Reconnect"):
            attempt()
    assert notion.token not in caplog.text


def test_missing_capabilities_are_named_and_pages_still_read(notion, runs):
    notion.add_page("One", "First.", at=NOW)
    notion.add_page("Two", "Second.", at=NOW)
    notion.capabilities = {"content"}
    with pytest.raises(SourceError, match="Read comments"):
        runs.check()
    assert runs.collect() == ["First.", "Second."]
    assert len(runs.problems) == 1


def test_nothing_shared_is_not_nothing_to_report(runs):
    runs.collect()
    assert "No Notion page is shared" in runs.problems[0]


@pytest.mark.parametrize("suffix", ["", "/", "/v1/"])
def test_check_names_the_owner_of_a_personal_token(notion, runs, suffix):
    runs.fields["options"] = {"base_url": notion.url + suffix}
    assert runs.check() == ["Sam Carter", "sam@example.com"]


def test_a_workspace_token_relies_on_the_me_setting(notion, runs):
    notion.personal = False
    notion.add_page("Plan", "Mine.", at=NOW)
    assert runs.check() == []
    runs.collect(me=["Sam@Example.com"])
    assert runs.item("Mine").from_me


def test_a_garbled_answer_is_explained(notion, runs):
    notion.answer_with("search", 200, {"results": [{}]})
    with pytest.raises(SourceError, match="could not be understood"):
        runs.collect()


def test_a_page_that_is_no_longer_shared_is_withdrawn_with_its_comments(app, notion, ana):
    kept, page = (notion.add_page(name, f"{name} text.", at=app.now()) for name in ("Kept", "Private"))
    notion.comment(page, "A private remark.", by=ana, at=app.now())
    app.set_setting("inference", False)
    app.sources.add("notion", "wiki", {"base_url": notion.url}, secret=notion.token)
    app.run(["index"])
    assert len(app.memory.messages()) == 3
    del notion.pages[page]
    app.run(["index"])
    assert [each.conversation for each in app.memory.messages()] == [kept]


def test_most_runs_list_only_what_is_new_and_one_a_day_lists_everything(notion, runs, monkeypatch):
    for module in ("client", "listing"):
        monkeypatch.setattr(f"subconscious.core.sources.notion.{module}.PAGE_SIZE", 2)
    pages = [notion.add_page(f"P{day}", f"Text {day}.", at=ago(days=day)) for day in range(1, 11)]
    assert len(runs.collect()) == 10
    notion.add_page("Shared late", "Old news.", at=ago(days=9))
    notion.edit_page(pages[5], "Changed.", at=NOW)
    del notion.pages[pages[9]]
    notion.requests.clear()
    assert (runs.collect(now=NOW + timedelta(hours=1)), runs.withdrawn) == (["Changed."], ["Text 6."])
    assert (notion.count("search"), notion.count("page")) == (3, 0)
    assert (runs.collect(now=NOW + timedelta(hours=25)), runs.withdrawn) == (["Old news."], ["Text 10."])


def test_a_personal_token_takes_names_from_where_they_are_shown(notion, ana, runs):
    notion.restricted = True
    page = notion.add_page("Plan", "Mine.", at=NOW)
    notion.comment(page, "is the hall free?", mention=ana, at=NOW)
    notion.comment(page, "It is free.", by=ana, at=NOW)
    runs.collect()
    assert [runs.item(text).sender.name for text in ("Mine", "It is free")] == ["Sam Carter", "Ana Ruiz"]


@pytest.fixture
def many(notion, monkeypatch):
    """More pages than one answer holds, the newest first."""
    for module in ("client", "listing"):
        monkeypatch.setattr(f"subconscious.core.sources.notion.{module}.PAGE_SIZE", 2)
    return [notion.add_page(f"P{day}", f"Text {day}.", at=ago(days=day)) for day in range(1, 7)]


def test_a_page_that_is_no_longer_excluded_is_read_at_once(runs, many):
    assert len(runs.collect(excluded=frozenset({"p6"}))) == 5
    assert runs.collect(excluded=frozenset()) == ["Text 6."]


def test_the_checkpoint_passes_no_page_that_failed_or_was_not_reached(notion, runs, many):
    runs.collect(stop=lambda: len(runs.stored) == 2)
    notion.fail("markdown", 403, "restricted_resource", id=many[5])
    runs.collect()
    assert len(runs.problems) == 1 and len(runs.stored) == 5
    assert runs.collect() == ["Text 6."]


def test_an_earlier_releases_cursor_is_kept(notion, runs, many):
    runs.collect()
    runs.cursor = {"pages": runs.cursor["pages"]}
    del notion.pages[many[5]]
    assert (runs.collect(), runs.withdrawn) == ([], ["Text 6."])


def test_another_connections_token_withdraws_nothing(notion, runs, many):
    runs.collect()
    notion.pages.clear()
    notion.answer_with("me", 200, {"object": "user", "id": "another", "type": "bot", "bot": {}})
    runs.collect(now=NOW + timedelta(days=2))
    assert runs.withdrawn == [] and "No Notion page is shared" in runs.problems[0]


def test_corrections_follow_an_edited_line(app, notion):
    page = notion.add_page("Plan", "- [ ] Book the hall", at=app.now() - timedelta(hours=1))
    app.set_setting("inference", False)
    app.sources.add("notion", "wiki", {"base_url": notion.url}, secret=notion.token)
    app.run(["index"])
    [item] = app.memory.open_items().owed
    app.corrections.edit([item.id], due="Friday")
    notion.edit_page(page, "- [ ] Book the big hall", at=app.now())
    app.run(["index"])
    [after] = app.memory.open_items().owed
    assert (after.id, after.body, after.edited) == (item.id, "Book the big hall", {"due"})
