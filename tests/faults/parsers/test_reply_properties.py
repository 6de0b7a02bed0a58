"""What reads a Notion row, and the reply of a model server."""

import json
from contextlib import suppress
from datetime import datetime
from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from subconscious.core.sources.notion.people import People
from subconscious.core.sources.notion.rows import describe, task_metadata
from subconscious.core.sources.web_api import MALFORMED
from subconscious.models.endpoint import Endpoint
from subconscious.models.language import ModelError, Question
from tests.support.strategies import damaged, phrases

ANA = {"id": "u1", "name": "Ana Ruiz", "person": {"email": "ana@example.com"}}
PROPERTIES = {
    "Name": {"type": "title", "title": [{"plain_text": "Renew the lease"}]},
    "Owner": {"type": "people", "people": [ANA]},
    "Reviewer": {"type": "people", "people": [{"id": "u2", "name": "Bo Lind"}]},
    "Start": {"type": "date", "date": {"start": "2026-03-01"}},
    "Due": {"type": "date", "date": {"start": "2026-03-13T17:00:00", "time_zone": "Europe/Berlin"}},
    "Status": {"type": "status", "status": {"id": "s1", "name": "Done"}},
}
REPLY = {
    "choices": [{"message": {"content": '{"answer": "yes"}'}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 30, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 10}},
}
YES_OR_NO = Question(instructions="Answer.", text="Is it late?", choices=("yes", "no"))


def people():
    return People(SimpleNamespace(get=lambda path: {"id": "bot"}, results=lambda *_: []), me=["ana@example.com"])


def ask(question, reply):
    with patch.object(Endpoint, "_post", return_value=json.dumps(reply)):
        return Endpoint("http://127.0.0.1:1/v1", "any", None).ask(question)


@given(st.permutations(list(PROPERTIES)), st.sampled_from([str, str.lower, str.upper]), phrases)
def test_a_notion_row_is_the_same_task_in_any_order_and_case(names, case, note):
    properties = {case(name): PROPERTIES[name] for name in names}
    row = {"properties": properties | {"Notes": {"type": "rich_text", "rich_text": [{"plain_text": note}]}}}
    assert task_metadata(row, {}, people()) == {"checkbox": True, "assignee": "me", "due": "2026-03-13T17:00:00+01:00"}
    first, *_, last = describe(row, people()).splitlines()
    assert (first, last) == ("Renew the lease", f"Notes: {note}")


@given(damaged(PROPERTIES))
@example(PROPERTIES | {"Due": {"type": "date", "date": {"start": "soon"}}})
def test_a_damaged_notion_row_is_named_or_has_a_real_date(properties):
    try:
        metadata = task_metadata({"properties": properties}, {}, people())
    except MALFORMED:
        return
    assert "due" not in metadata or datetime.fromisoformat(metadata["due"])


@given(phrases, st.sampled_from(["", "<think>Let me see.</think>\n"]), st.sampled_from(["", "\n", "\nAnd more."]))
def test_a_servers_answer_is_its_first_line_after_any_thinking(text, thinking, rest):
    reply = {"choices": [{"message": {"content": thinking + text + rest}}]}
    assert ask(Question(instructions="Answer.", text="What?"), reply).text == text


@given(damaged(REPLY))
@example(REPLY | {"usage": {"completion_tokens": float("inf")}})
@example(REPLY | {"usage": {"prompt_tokens": 10**30, "completion_tokens": -1}})
def test_a_damaged_reply_is_refused_or_gives_a_choice_and_counts_that_can_be_stored(reply):
    with suppress(ModelError):
        answer = ask(YES_OR_NO, reply)
        assert answer.text in YES_OR_NO.choices
        assert min(answer.prompt_tokens, answer.generated_tokens) >= 0
        assert max(answer.prompt_tokens, answer.generated_tokens) < 2**32
