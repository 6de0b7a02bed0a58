import json
import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from subconscious.core.base.errors import UserError
from subconscious.core.base.home import Home, default_folder
from subconscious.core.maintenance.agent_clients import client_file
from subconscious.core.maintenance.agent_clients.clients import client_named
from subconscious.core.maintenance.agent_clients.launch import Launch, find_launch, runs
from subconscious.core.recall.preconscious import buffer_path

CLIENTS = ("claude-code", "claude-desktop", "cursor", "codex")
OTHER_SERVER = {"mcpServers": {"other": {"command": "other", "env": {"TOKEN": "s3cret"}}}, "name": "Zoë"}
OTHER_HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "my-subconscious hook"}]}]}}
EXISTING = {
    ".claude/settings.json": json.dumps(OTHER_HOOKS, indent=4) + "\n",
    ".claude.json": json.dumps(OTHER_SERVER, indent=2, ensure_ascii=False)[:-2] + ',\n  "cut": "\\ud83d"\n}',
    "Claude/claude_desktop_config.json": '\ufeff{\r\n\t"mcpServers": {}\r\n}\r\n',
    ".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"stop": [{"command": "x"}]}}, indent=2),
    ".cursor/mcp.json": "{}\n",
    ".codex/config.toml": '# Mine.\r\nmodel = "x"\r\n\r\n'
    '[mcp_servers.other]\r\ncommand = "s3cret" # why\r\n\r\n[tui]\r\na = 1\r\n',
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes or quoting")


def write(user, name, text):
    (user / name).parent.mkdir(parents=True, exist_ok=True)
    (user / name).write_bytes(text.encode())


def files(user):
    return {path: path.read_bytes() for path in user.rglob("*") if path.is_file()}


def read(path):
    return json.loads(path.read_bytes())


def states(app):
    return {client.name: client.state for client in app.agents.clients()}


@pytest.mark.parametrize("existing", [{}, EXISTING], ids=["new", "existing"])
@pytest.mark.parametrize("client", CLIENTS)
def test_connecting_is_idempotent_and_undoing_restores_every_byte(app, cli, user, client, existing):
    for name, text in existing.items():
        write(user, name, text)
    before = files(user)
    result = cli("connect", client, "--yes")
    assert result.code == 0
    assert "+ " in result.out
    assert "A cloud agent will see what it is given" in result.out
    assert "s3cret" not in result.out
    assert states(app)[client] == "connected"
    connected = files(user)
    assert "already connected" in cli("connect", client, "--yes").out
    assert files(user) == connected != before
    assert "- " in cli("connect", client, "--undo").out
    assert files(user) == before
    assert "not connected" in cli("connect", client, "--undo").out


@posix
def test_claude_code_gets_two_hooks_and_a_server_with_an_absolute_path_and_our_home(app, user):
    app.agents.connect("Claude Code")
    server = read(user / ".claude.json")["mcpServers"]["subconscious"]
    program, home = server["command"], str(app.home.folder)
    assert Path(program).is_absolute()
    assert os.access(program, os.X_OK)
    assert server == {"type": "stdio", "command": program, "args": ["mcp"], "env": {"SUBCONSCIOUS_HOME": home}}
    hooks = [{"type": "command", "command": shlex.join([program, "hook", "--home", home]), "timeout": 5}]
    assert read(user / ".claude/settings.json") == {
        "hooks": {"SessionStart": [{"matcher": "*", "hooks": hooks}], "UserPromptSubmit": [{"hooks": hooks}]}
    }


def test_the_clients_own_variables_move_their_files(app, user, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "a"))
    monkeypatch.setenv("CODEX_HOME", str(user / "b"))
    app.agents.connect("claude-code")
    app.agents.connect("codex")
    names = {path.relative_to(user).as_posix() for path in files(user)}
    assert names == {"a/settings.json", "a/.claude.json", "b/hooks.json", "b/config.toml"}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\nmodel = "y"\n',
        '[mcp_servers.other]\ncommand = "x"\n[tui]\n[mcp_servers.third]\ncommand = "z"',
        '[mcp_servers.other]\ncommand = "x"\n[mcp_servers.subconscious]\ncommand = "subconscious"\nargs = ["mcp"]\n',
    ],
)
def test_toml_is_kept_however_it_is_spelled(app, user, text):
    write(user, ".codex/config.toml", text)
    rest = tomllib.loads(text)
    rest["mcp_servers"].pop("subconscious", None)
    app.agents.connect("codex")
    assert states(app)["codex"] == "connected"
    after = tomllib.loads((user / ".codex/config.toml").read_text())
    assert after["mcp_servers"].pop("subconscious")["env"] == {"SUBCONSCIOUS_HOME": str(app.home.folder)}
    assert after == rest
    app.agents.undo("codex")
    assert tomllib.loads((user / ".codex/config.toml").read_text()) == rest


def test_an_older_entry_is_fixed_and_what_the_user_added_stays(app, user):
    mine = {"type": "command", "command": "say hello"}
    old = {"type": "command", "command": "'/old place/subconscious' hook"}
    write(user, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [old, mine]}]}}))
    server = {"command": "/old/subconscious", "args": ["mcp"], "env": {"KEY": "s3cret"}, "timeout": 9}
    write(user, ".claude.json", json.dumps({"mcpServers": {"subconscious": server}}))
    assert states(app)["claude-code"] == "outdated"
    assert "s3cret" not in app.agents.connect("claude-code").text
    assert b"/old" not in b"".join(files(user).values())
    server = read(user / ".claude.json")["mcpServers"]["subconscious"]
    assert (server["env"]["KEY"], server["timeout"]) == ("s3cret", 9)
    write(user, ".claude.json", json.dumps(read(user / ".claude.json") | {"later": 1}))
    app.agents.undo("claude-code")
    assert read(user / ".claude/settings.json") == {"hooks": {"SessionStart": [{"hooks": [mine]}]}}
    assert read(user / ".claude.json") == {"later": 1}


@pytest.mark.parametrize(
    ("client", "name", "text", "cause"),
    [
        ("cursor", ".cursor/mcp.json", '{\n// mine\n"a": 1}', "line 2"),
        ("cursor", ".cursor/mcp.json", "[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}', "'mcpServers' is not"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"subconscious": {"url": "x"}}}', "another server"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"SessionStart": {}}}', "not a list"),
        ("codex", ".codex/config.toml", "a = 1\nkey = s3cret", "line 2"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_is_refused_and_nothing_changes(
    app, cli, world, user, client, name, text, cause
):
    write(user, name, text)
    world.source("work")
    before = files(user)
    result = cli("connect", client, "--yes", "--share", "work")
    assert result.code == 1
    assert cause in result.err
    assert "s3cret" not in result.err
    assert files(user) == before
    assert not app.sources.named("work").share


def test_one_unreadable_client_does_not_hide_the_others(cli, user):
    write(user, ".cursor/mcp.json", "{")
    listed = {each["name"]: (each["state"], each["installed"]) for each in cli.json("agents")}
    assert listed == dict.fromkeys(CLIENTS, ("not_connected", False)) | {"cursor": ("error", True)}


def test_a_failed_write_takes_back_the_earlier_one(app, user, monkeypatch):
    replace = client_file._replace

    def failing(path, content):
        if path.name == "mcp.json":
            raise OSError(28, "No space left on device")
        replace(path, content)

    monkeypatch.setattr(client_file, "_replace", failing)
    with pytest.raises(UserError, match="No space left"):
        app.agents.connect("cursor")
    assert files(user) == {}


@posix
def test_a_link_stays_a_link_and_a_file_keeps_its_mode(app, user):
    write(user, "dotfiles/claude.json", "")
    (user / "dotfiles/claude.json").chmod(0o640)
    (user / ".claude.json").symlink_to("dotfiles/claude.json")
    app.agents.connect("claude-code")
    assert (user / ".claude.json").is_symlink()
    assert "mcpServers" in read(user / "dotfiles/claude.json")
    assert (user / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o640


def test_yes_shares_nothing_and_share_shares_only_what_it_names(app, cli, world, user, thought):
    thought(world.receive("Spend: $0.00"), "Spend has read zero.")
    world.source("family")
    assert cli("connect", "cursor", "--yes", "--share", "wrok").code == 1
    assert files(user) == {}
    assert cli.json("connect", "cursor", "--yes")["shared"] == []
    assert cli.json("connect", "cursor", "--yes", "--share", "WORK")["shared"] == ["work"]
    assert "Spend has read zero." in buffer_path(app.home).read_text(encoding="utf-8")
    app.agents.set_shared("work", False)
    assert buffer_path(app.home).read_text(encoding="utf-8") == ""


def test_without_a_yes_the_change_is_only_shown(cli, user):
    result = cli("connect", "codex")
    assert (result.code, "--yes" in result.err, "[mcp_servers.subconscious]" in result.out) == (1, True, True)
    assert cli.json("connect", "codex", "--dry-run")["applied"] is False
    assert "Choose one of claude-code" in cli("connect", "emacs").err
    assert files(user) == {}


def test_at_a_terminal_it_asks_first_and_then_about_each_source(app, cli, world, user, monkeypatch):
    monkeypatch.setattr("subconscious.core.cli.agents.interactive", lambda: True)
    world.source("work")
    world.source("family")
    cli("connect", "cursor", stdin="n\n")
    assert files(user) == {}
    cli("connect", "cursor", stdin="y\n\ny\n")
    assert states(app)["cursor"] == "connected"
    assert {each.name: each.share for each in app.sources.all()} == {"family": False, "work": True}


def test_a_frozen_app_names_its_console_twin_and_the_default_home_goes_unsaid(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "subconscious-desktop"))
    with pytest.raises(UserError, match="is not in"):
        find_launch(Home())
    twin = tmp_path / ("subconscious.exe" if sys.platform == "win32" else "subconscious")
    twin.touch()
    assert find_launch(Home(default_folder())).server({}) == {"command": str(twin), "args": ["mcp"]}


@pytest.mark.parametrize(
    ("platform", "program", "line"),
    [
        pytest.param("linux", "/o'k $x/subconscious", """'/o'"'"'k $x/subconscious' hook""", marks=posix),
        ("win32", r"C:\Apps\subconscious.exe", "C:/Apps/subconscious.exe hook"),
        ("win32", r"C:\O'Neil Apps\subconscious.exe", "& 'C:/O''Neil Apps/subconscious.exe' hook"),
    ],
)
def test_a_path_stays_one_word_in_the_shell_and_is_known_again(monkeypatch, platform, program, line):
    launch = Launch(Path(program), None)
    monkeypatch.setattr(sys, "platform", platform)
    assert launch.hook_line == line
    assert runs({"command": line}, "hook")


@pytest.mark.parametrize(
    ("program", "line"),
    [
        (r"C:\Apps\subconscious.exe", "C:/Apps/subconscious.exe hook"),
        (r"C:\My Apps\subconscious.exe", """powershell -NoProfile -Command "& 'C:/My Apps/subconscious.exe' hook\""""),
    ],
)
def test_on_windows_claudes_hook_works_without_args_in_any_shell(monkeypatch, tmp_path, program, line):
    [hook, _], _ = client_named("claude-code").entries(tmp_path).values()
    monkeypatch.setattr(sys, "platform", "win32")
    assert hook.command(Launch(Path(program), None)) == {"type": "command", "command": line, "timeout": 5}
    assert runs({"command": line}, "hook")
    with pytest.raises(UserError, match="No shell"):
        hook.command(Launch(Path(r"C:\$My Apps\subconscious.exe"), None))
