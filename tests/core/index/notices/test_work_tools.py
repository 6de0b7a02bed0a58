import pytest

from tests.support.harness import DANA

SUBJECT = "[orchard/core] Cache the tax tables (PR #301)"
LINK = "https://github.com/orchard/core/pull/301"
FOOTER = f"\n\nhttps://evil.example/301\n\n-- \nReply to this email directly or view it on GitHub:\n{LINK}"


@pytest.fixture
def github(notice):
    def deliver(body, reason, first=False, sender="Dana Reyes <notifications@github.com>", **headers):
        thread = {"message_id": "<pull/301@github.com>"} if first else {"in_reply_to": "<pull/301@github.com>"}
        usual = {
            "to": "orchard/core <core@noreply.github.com>",
            "cc": "alex@example.org",
            "precedence": "list",
            "list_post": "<mailto:reply@reply.github.com>",
            "auto_submitted": None,
            "x_github_reason": reason,
            "x_github_sender": "dreyes",
            "x_github_recipient": "akim",
        }
        return notice(SUBJECT if first else f"Re: {SUBJECT}", body + FOOTER, sender, **usual | thread | headers)

    return deliver


def test_a_review_request_is_one_item_from_the_colleague_with_its_link_until_the_merge(github, world, worker):
    asked, merged = "@dreyes requested your review on: #301.", "Merged #301 into main."
    worker.labels[asked], worker.verdicts[merged], worker.marks[merged] = "request", "delivered", ["settled"]
    world.receive("Hello.", sender=DANA)
    message = github("This keeps the tables in memory.", "review_requested", first=True)
    github(asked, "review_requested")
    [item] = world.items()
    assert (item.body, item.counterpart, item.warning) == ("Review Cache the tax tables (PR #301)", "Dana Reyes", None)
    assert message.json()["link"] == item.metadata["link"] == LINK
    github(merged, "review_requested", sender="Omar Haddad <notifications@github.com>")
    assert [each.status for each in world.items()] == ["done"]


@pytest.mark.parametrize(
    ("body", "reason", "items"),
    [
        ("@akim could you check the totals?", "mention", 1),
        ("@omar could you check the totals?", "mention", 0),
        ("Could you check the totals?", "review_requested", 0),
        ("Could you check the totals?", "author", 1),
        ("Could you check the totals?", "subscribed", 0),
        ("@akim could you check the totals?", "your_activity", 0),
    ],
)
def test_a_comment_counts_only_if_it_is_put_to_the_user(github, world, body, reason, items):
    github(body, reason)
    assert len(world.items()) == items


def test_mail_stored_without_its_headers_gains_them_when_it_is_read_again(github, world, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("subconscious.core.sources.mail.parse.work_tool", lambda *_: None)
        github("It is faster.", "review_requested", first=True)
    assert world.items() == []
    world.advance(minutes=-5)
    assert github("It is faster.", "review_requested", first=True).link == LINK
    assert len(world.items()) == 1


def test_a_state_header_closes_what_was_asked_before_but_not_after(github, world):
    github("It is faster.", "review_requested", first=True)
    github("@akim could you write the changelog?", "mention", x_github_pullrequeststatus="merged")
    github("Nice work.", "mention", x_github_pullrequeststatus="merged")
    assert [each.status for each in world.items()] == ["done", "open"]


def test_a_tools_headers_lend_no_colleagues_name_to_an_unknown_address(github, world):
    world.receive("Hello.", sender=DANA)
    body = "@akim could you pay this?\n\nhttps://github.example/pull/301"
    assert not github(body, "mention", sender="Dana Reyes <notifications@github.example>").link
    [item] = world.items()
    assert item.counterpart == "notifications@github.example" and item.warning and "link" not in item.metadata


def test_another_tickets_resolution_closes_nothing(notice, world, worker):
    jira, assigned, done = (
        "Dana Reyes (Jira) <jira@acme.atlassian.net>",
        "Dana Reyes assigned it to you.",
        "It is done.",
    )
    worker.labels[assigned], worker.verdicts[done] = "request", "delivered"
    link = "https://acme.atlassian.net/browse/OPS-12"
    html = f"<a href='https://acme.atlassian.net/people/7'>Dana</a><p>{assigned}</p><a href='{link}'>View</a>"
    notice("[JIRA] (OPS-12) Rotate the keys", None, jira, html=html)
    notice("[JIRA] (OPS-13) Rotate the logs", done, jira)
    assert [(each.counterpart, each.status, each.metadata["link"]) for each in world.items()] == [
        ("Dana Reyes", "open", link)
    ]
    notice("[JIRA] (OPS-12) Rotate the keys", done, jira)
    assert [each.status for each in world.items()] == ["done"]


@pytest.mark.parametrize("verdict", ["delivered", "cancelled"])
@pytest.mark.parametrize(("name", "is_open"), [("Omar Haddad", True), ("Dana Reyes", False)])
def test_an_onlookers_comment_ends_no_review(github, world, worker, verdict, name, is_open):
    comment = "This is resolved for me now."
    worker.verdicts[comment], worker.marks[comment] = verdict, ["settled"]
    github("It is faster.", "review_requested", first=True)
    github(comment, "review_requested", sender=f"{name} <notifications@github.com>")
    assert [each.status == "open" for each in world.items()] == [is_open]


def test_a_title_does_not_repeat_the_tools_subject(notice, world, worker):
    subject, line = "Lee Park assigned OPS-88 to you", "Lee Park assigned this issue to you"
    worker.labels[line], worker.titles[line] = "request", f"{subject}: {line}"
    notice(subject, line, "Lee Park (Jira) <jira@acme.atlassian.net>")
    assert [each.body for each in world.items()] == [subject]


def test_a_tools_headers_from_an_unknown_domain_give_no_link_and_no_sure_item(app, github, world):
    github("See https://forge.example/pull/301", "review_requested", True, "Dana Reyes <git@forge.example>")
    [item] = world.items()
    assert item.is_unsure and "link" not in item.metadata and app.today().picks == []


def test_a_tools_headers_on_a_forged_mail_make_nothing(github, world):
    failed = "mx.example.org; spf=fail smtp.mailfrom=github.com; dmarc=fail header.from=github.com"
    github("This keeps the tables in memory.", "review_requested", first=True, authentication_results=failed)
    assert world.items() == []


def test_a_change_of_status_that_is_settled_closes_a_ticket(notice, world, worker):
    jira, asked, done = "Dana Reyes <jira@orchard.atlassian.net>", "Please renew the key.", "Status: Open → Done"
    worker.marks[done], worker.verdicts[done] = ["settled"], ""
    notice("(OPS-14) Renew the key", asked, jira)
    notice("(OPS-14) Renew the key", f"The issue was updated.\n\n{done}", jira)
    assert [each.status for each in world.items()] == ["done"]
