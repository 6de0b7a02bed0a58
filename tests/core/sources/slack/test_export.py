import json
import zipfile

import pytest

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.slack.export import read, recognises
from tests.support import reading
from tests.support.collecting import ago


@pytest.fixture
def files(slack, ana):
    parent = slack.say("#café", ana, f"<@{slack.me}> the menu?", at=ago(days=2))
    slack.say("#café", slack.me, "Tomorrow", at=ago(days=1), thread=parent)
    slack.say(ana, ana, "Thanks", at=ago(days=1))
    cafe, direct = slack.channels
    content = {
        "users.json": list(slack.users.values()),
        "channels.json": [slack.channels[cafe]],
        "dms.json": [{"id": direct, "members": [slack.me, ana]}],
        "café/2026-03-08.json": list(slack.messages[cafe].values()),
        f"{direct}/2026-03-09.json": list(slack.messages[direct].values()),
    }
    return {name: json.dumps(records) for name, records in content.items()}


def as_folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


def as_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def essentials(items):
    fields = ("body", "sender", "timestamp", "recipients", "from_me", "to_me", "place", "conversation")
    return {item.remote_id: [getattr(item, name) for name in fields] for item in items}


@pytest.mark.parametrize("save", [as_folder, as_zip])
@pytest.mark.parametrize("inside", ["", "Acme export/"])
def test_an_export_gives_the_same_items_as_the_api(tmp_path, files, runs, save, inside):
    saved = {inside + name: "\ufeff" + text for name, text in files.items()}
    path = save(tmp_path / "export", {**saved, "__MACOSX/._channels.json": "x"})
    runs.collect(me=["SAM@example.com"])
    assert recognises(path)
    imported = [item for batch in read(path, runs.source_config()) for item in batch.items]
    assert len(imported) == 3
    assert essentials(imported) == essentials(runs.stored.values())


def test_other_things_are_not_exports(tmp_path, files):
    beside = {**{f"export/{name}": text for name, text in files.items()}, "notes.md": "Hello"}
    assert not recognises(as_folder(tmp_path / "downloads", beside))
    assert not recognises(tmp_path / "downloads" / "notes.md")
    assert not recognises(as_folder(tmp_path / "app", {"channels.json": "[1]", "users.json": "[]"}))
    assert not recognises(as_zip(tmp_path / "chat.zip", {"_chat.txt": "Hello"}))
    assert not recognises(tmp_path / "missing")


def test_damage_is_named_and_the_rest_is_read(tmp_path, files, runs):
    files["café/2026-03-01.json"] = '[{"ts": '
    files["café/2026-03-02.json"] = '[7, {"ts": "soon", "text": "x"}, {"ts": "1.5", "text": "Kept \\ud83d"}]'
    batches = list(read(as_zip(tmp_path / "export.zip", files), runs.source_config()))
    assert sum(len(batch.items) for batch in batches) == 4
    broken, partial = (problem for batch in batches for problem in batch.problems)
    assert "café/2026-03-01.json is damaged" in broken
    assert "left out 2 messages" in partial


def test_a_zip_bomb_is_refused(tmp_path, files, runs):
    path = as_zip(tmp_path / "bomb.zip", {**files, "café/2026-03-01.json": bytes(50 * 1024**2)})
    assert recognises(path)
    with pytest.raises(SourceError, match="would unpack to 50 MB"):
        next(read(path, runs.source_config()))


def test_half_an_emoji_in_a_name_does_not_keep_a_message_from_being_stored(tmp_path, files, app):
    files["café/2026-03-02.json"] = '[{"ts": "1.5", "text": "Built", "bot_id": "B1", "username": "CI \\ud83d"}]'
    assert app.sources.import_paths([as_zip(tmp_path / "export.zip", files)]).problems == []
    assert "CI ?" in [message.sender.name for message in app.memory.messages()]


def grid():
    """An organisation with two workspaces, in one of which Sam has another id."""

    def day(user, text, ts):
        return [{"user": user, "text": text, "ts": f"177313320{ts}.000100"}]

    sam, ivo = (
        {"id": f"W{name}", "name": name, "profile": {"email": f"{name}@example.com"}} for name in ("sam", "ivo")
    )
    content = {
        "org_users.json": [sam, ivo],
        "channels.json": [{"id": "C0", "name": "everyone"}],
        "integration_logs.json": [],
        "teams/design/users.json": [sam | {"id": "U1"}],
        "teams/design/channels.json": [{"id": "C1", "name": "general"}],
        "teams/design/general/2026-03-10.json": day("Wivo", "<@U1> the logo?", 1),
        "teams/design/everyone/2026-03-10.json": day("U1", "Hello", 2),
        "teams/sales/channels.json": [{"id": "C2", "name": "general"}],
        "teams/sales/general/2026-03-10.json": day("Wivo", "<@Wsam> the quote?", 3),
    }
    return {name: json.dumps(records) for name, records in content.items()}


@pytest.mark.parametrize("save", [as_folder, as_zip])
@pytest.mark.parametrize("inside", ["", "Downloads/Acme export/"])
def test_every_workspace_of_an_organisation_is_read(tmp_path, save, inside):
    haul = reading.read(save(tmp_path / "export", {inside + n: text for n, text in grid().items()}), me=["sam"])
    assert [(item.conversation, item.body, item.from_me, item.to_me) for item in haul.items] == [
        ("C0", "Hello", True, False),
        ("C1", "@sam the logo?", False, True),
        ("C2", "@sam the quote?", False, True),
    ]
    assert haul.problems == []


@pytest.mark.parametrize("save", [as_folder, as_zip])
def test_each_file_of_an_organisation_that_is_not_read_is_named(tmp_path, save):
    unread = {"teams/sales/channels.json": "[7]", "teams/legal.zip": "PK", "teams/design/general/tuesday.json": "[]"}
    haul = reading.read(save(tmp_path / "export", grid() | unread), me=["sam"])
    assert haul.bodies == ["Hello", "@sam the logo?"]
    assert len(haul.problems) == 4
    assert all(name in " ".join(haul.problems) for name in [*unread, "teams/sales/general/2026-03-10.json"])
