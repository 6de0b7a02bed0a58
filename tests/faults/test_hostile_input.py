"""Files and mail that are made to exhaust the app, given to a real process under a cap on memory and time."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.support.mails import mail, mbox
from tests.support.servers.dovecot import dovecot
from tests.support.trials.hostile_files import FROM_LINE, JUST_UNDER, MB, REFUSED, REFUSED_LATE, with_attachment

# For one process. The reader's takes about half of this with its most threads.
MEMORY = 768 * MB
# Of processor time, for one process. They are far above what is needed: a cap ends a runaway, and measures nothing.
REFUSAL_SECONDS = 20
READING_SECONDS = 60

# Only Linux counts all of a process's memory against the limit, and Windows has no limits to set.
CAPPED = """
import sys
seconds, memory = int(sys.argv.pop(1)), int(sys.argv.pop(1))
if sys.platform != "win32":
    import resource
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
from subconscious.core.cli.entry import main
main()
"""


@pytest.fixture
def capped(app):
    """Runs a command with the real reader, and returns its JSON."""
    app.set_setting("inference", False)

    def run(*arguments, seconds=READING_SECONDS):
        # Each thread's stack counts as memory, and a large machine would start many.
        environment = os.environ | {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring", "OMP_NUM_THREADS": "2"}
        command = [sys.executable, "-c", CAPPED, *map(str, (seconds, MEMORY, *arguments)), "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), f"stopped by the cap: {arguments}"
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def folder(tmp_path):
    """pytest would keep its hundreds of megabytes."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def good(topic):
    return mail(to="alex@example.org", subject=topic, body=f"Could you send me the {topic}?", date=datetime.now(UTC))


def save(path, pieces):
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def asked_for(cli):
    return " ".join(concept["quote"] for concept in cli.json("concepts", "--kind", "action_item", "--limit", 0))


def is_named(name, cause, problems):
    return any(name in problem and cause in problem for problem in problems)


def test_each_is_refused_by_name_and_the_rest_is_read(capped, cli, folder, full, count):
    cases = REFUSED | REFUSED_LATE if full else REFUSED
    save(folder / "0.eml", [good("budget")])
    save(folder / "z.eml", [good("contract")])
    save(folder / "between.mbox", [mbox(good("invoice")), FROM_LINE, *with_attachment(200), mbox(good("roadmap"))])
    for name, (cause, content) in cases.items():
        path = save(folder / name, content())
        if full:
            assert is_named(name, cause, capped("import", path, seconds=REFUSAL_SECONDS)["problems"]), name
            count("hostile input: files refused by name, each alone under the cap")
    result = capped("import", folder, seconds=2 * READING_SECONDS)
    causes = {name: cause for name, (cause, _) in cases.items()} | {"between.mbox, mail 2": "larger than 40 MB"}
    assert [name for name, cause in causes.items() if not is_named(name, cause, result["problems"])] == []
    assert [problem for outcome in capped("run").values() for problem in outcome["problems"]] == []
    assert all(topic in asked_for(cli) for topic in ("budget", "contract", "invoice", "roadmap"))
    count("hostile input: good mails imported from among them", result["imported"])


@pytest.mark.dovecot
def test_live_sources_pass_over_a_200_mb_mail(capped, cli, folder, monkeypatch, count):
    save(folder / "good.eml", [good("budget")])
    huge = save(folder / "huge.eml", with_attachment(200))
    (folder / ".obsidian").mkdir()
    save(folder / ".obsidian" / "templates.json", [b"[" * MB])
    cli.json("source", "add", "folder", folder, "--name", "watched")
    with dovecot() as server:
        user = server.add_user()
        server.deliver(user, good("invoice"), good("roadmap"))
        shutil.copy(huge, server.root / "mail" / user / "Maildir" / "new" / "1.huge")
        monkeypatch.setenv("SUBCONSCIOUS_SECRET_WORK", server.password(user))
        options = [f"--{key.replace('_', '-')}={value}" for key, value in server.options(user).items()]
        cli.json("source", "add", "imap", "--name", "work", *options)
        outcomes = capped("run")
    problems = [problem for outcome in outcomes.values() for problem in outcome["problems"]]
    assert len(problems) == 2
    assert is_named("huge.eml", "larger than 40 MB", problems)
    assert is_named("Mail 3 in INBOX", "larger than 40 MB", problems)
    assert all(topic in asked_for(cli) for topic in ("budget", "invoice", "roadmap"))
    count("hostile input: 200 MB mails named by a watched folder and by IMAP", len(problems))


def test_what_is_just_under_a_limit_is_read_within_the_cap(capped, cli, folder, full, count):
    for name in JUST_UNDER if full else ["long text.eml"]:
        result = capped("import", save(folder / name, JUST_UNDER[name]()))
        assert result["imported"], result["problems"]
        count("hostile input: files just under a limit, imported under the cap")
    assert [problem for outcome in capped("run").values() for problem in outcome["problems"]] == []
    assert cli.json("status")["backlog"]["unread"] == 0
