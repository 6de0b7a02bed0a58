"""A whole day with local sources: it works, reaches nothing else, and logs no secret and no message text."""

import json
import os
import re
import shutil
import subprocess
import sys

from tests.support.servers.dovecot import HOST
from tests.support.trials.local_day import FEEDS, SECRET, WORD

HALF_HOURS = 48
# Python runs this at the start of every process, so of the model's worker too.
OBSERVER = """
import json, os, sys

def note(*facts):
    with open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.seen"), "a") as file:
        print(json.dumps(facts, default=str), file=file)

def observe(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        note("connection", arguments[1])
    elif event.startswith(("socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo")):
        note("look-up", arguments[0])

note("process", " ".join(sys.orig_argv))
sys.addaudithook(observe)
"""


def namespace():
    """The command that gives a process a network of its own, or nothing where that is forbidden."""
    for command in (["unshare", "-n"], ["unshare", "-rn"]) if shutil.which("unshare") else ():
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
            return command
    return []


def test_a_day_works_reaches_nothing_else_and_logs_nothing_private(home, tmp_path, pytestconfig, full, count):
    (tmp_path / "sitecustomize.py").write_text(OBSERVER, encoding="utf-8")
    confining, trace = namespace(), tmp_path / "trace"
    # It also sees what native code does.
    tracing = ["strace", "-f", "--seccomp-bpf", "-e", "trace=%network", "-s", "0", "-o", trace]
    tracing = tracing if full and shutil.which("strace") else []
    program = ["-m", "tests.support.trials.local_day", tmp_path, str(HALF_HOURS if full else FEEDS), *confining[:1]]
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment |= {"PYTHONPATH": str(tmp_path), "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
    command = [*confining, *tracing, sys.executable, *program]
    done = subprocess.run(
        command, env=environment, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    day = json.loads(done.stdout)

    assert day["read"] == ["caldav", "calendar", "folder", "imap", "imessage", "notion", "slack"]
    assert day["lasting"] == []
    assert day["status"]["concepts"] and day["posted"] and not day["status"]["backlog"]["unread"]
    assert bool(day["status"]["model"]["calls"]) == day["model"]
    count("local day: messages", day["status"]["messages"])
    count("local day: calls of the language model", day["status"]["model"]["calls"])
    count("local day: runs in a namespace with only loopback", day["interfaces"] == ["lo"])

    seen = [json.loads(line) for path in tmp_path.glob("*.seen") for line in path.read_text("utf-8").splitlines()]
    processes, connections, look_ups = (
        [what for kind, what in seen if kind == wanted] for wanted in ("process", "connection", "look-up")
    )
    own = {(HOST, port) for port in day["ports"]}
    assert any("--model-worker" in process for process in processes)
    assert set(map(tuple, connections)) == own
    assert set(look_ups) <= {HOST}
    count("local day: processes observed", len(processes))
    count("local day: connections to its own sources", len(connections))
    count("local day: other connections and name look-ups", sum(tuple(each) not in own for each in connections))
    if tracing:
        # Before the last mock server listens, Radicale asks the C library's cache for the user's name.
        starting, _, running = trace.read_text("utf-8").rpartition(" listen(")
        calls = re.sub(r".*/nscd/socket.*", "", starting) + running
        aimed = re.findall(r"(?:connect|sendto|sendm?msg)\(.*?\{sa_family=(?!AF_NETLINK)([^}]*)", calls)
        assert set(aimed) == {f'AF_INET, sin_port=htons({port}), sin_addr=inet_addr("{HOST}")' for _, port in own}
        count("local day: connections that strace saw, all to its own sources", len(aimed))

    log = "".join(path.read_text("utf-8") for path in home.folder.glob("*.log*"))
    assert {problem.partition(":")[0] for problem in day["problems"]} >= set(day["read"])
    assert "ValueError" in log and "settings.toml" in log
    leaks = [line for line in (log + done.stderr).splitlines() if SECRET in line.lower() or WORD in line.lower()]
    assert leaks == []
    count("local day: different failures provoked", len(day["problems"]))
    count("local day: lines of log", log.count("\n"))
    count("local day: lines with a secret or message text", len(leaks))
