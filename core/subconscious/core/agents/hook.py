"""Runs the `hook` command. The client waits for it and may drop the prompt on an error, so it never hangs or fails."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from subconscious.core.hook_app import hook_context

# The process exits after this long, whatever is blocking it (standard input, a lock or a slow disk).
GIVE_UP_SECONDS = 3.0
MAX_INPUT_BYTES = 8 * 1024 * 1024
MAX_CONVERSATION_CHARACTERS = 100

# Claude Code and Codex use the same event names. Cursor has its own.
_STARTS = ("SessionStart", "sessionStart")
_PROMPTS = ("UserPromptSubmit", "beforeSubmitPrompt")
_CURSOR = ("sessionStart", "beforeSubmitPrompt")
_OPTIONS = ("--now", "--home")


def run(arguments: Sequence[str]) -> None:
    """`arguments` is the whole command line. Unknown arguments are ignored."""
    watchdog = threading.Timer(GIVE_UP_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()
    with suppress(BaseException):
        options = _options(arguments)
        if reply := respond(_read_event(), options.get("--home"), options.get("--now")):
            # Unbuffered, so that a closed pipe can't fail the exit.
            with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as output:
                output.write(f"{reply}\n".encode())
    watchdog.cancel()


def respond(event: object, home: str | None, now: str | None) -> str:
    """Return the reply to a client's event as JSON in that client's format, or "" for no reply."""
    if not isinstance(event, dict) or (name := event.get("hook_event_name")) not in _STARTS + _PROMPTS:
        return ""
    conversation = ascii(str(event.get("conversation_id") or event.get("session_id") or ""))[1:-1]
    if name == "beforeSubmitPrompt":
        # Cursor doesn't document taking context here, so what it is given doesn't count as told in that conversation.
        conversation = ""
    resumed = event.get("source") in ("resume", "fork")
    prompt = str(event.get("prompt") or "") if name in _PROMPTS else None
    if not (text := hook_context(home, now, conversation[:MAX_CONVERSATION_CHARACTERS], prompt, resumed)):
        return ""
    if name in _CURSOR:
        return json.dumps(({"continue": True} if name in _PROMPTS else {}) | {"additional_context": text})
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})


def _options(arguments: Sequence[str]) -> dict[str, str]:
    found = {}
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        option, equals, value = word.partition("=")
        if option in _OPTIONS:
            found[option] = value if equals else following
    return found


def _read_event() -> object:
    """Read the event from standard input, stopping at the end of the JSON since a client may leave the pipe open."""
    data = bytearray()
    while not sys.stdin.isatty() and (chunk := os.read(sys.stdin.fileno(), 1 << 20)):
        data += chunk
        if len(data) > MAX_INPUT_BYTES:
            break
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return json.loads(data.decode("utf-8-sig", errors="replace"))
    return None
