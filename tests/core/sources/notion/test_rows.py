import pytest

from subconscious.core.sources.notion.rows import assignees


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["Reviewer", "Owner"], "Owner"),
        (["Prüfer", "Zuständig"], "Zuständig"),
        (["Approver", "People"], "People"),
        (["Requested by"], None),
        (["People", "Team"], None),
    ],
)
def test_the_assignee_is_told_by_the_propertys_name(names, chosen):
    row = {"properties": {name: {"type": "people", "people": [{"id": name}]} for name in names}}
    assert assignees(row) == [{"id": chosen}] * bool(chosen)
