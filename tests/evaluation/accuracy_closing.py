"""Conversations that begin with one item: is it closed when, and only when, the thing was done?"""

import tomllib
from datetime import UTC, datetime, timedelta
from email.utils import parseaddr

from subconscious.core.sources.protocol import Item, Party
from tests.evaluation.accuracy_bench import ME, bench

START = datetime(2026, 3, 10, 9, tzinfo=UTC)


def outcomes(worker, path):
    """For each case, whether it was done, and its item's status: None where the first message made no item."""
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["cases"]:
        with bench(worker) as home:
            home.store(list(_items(case["messages"])))
            statuses = [concept.status for concept in home.index()["0"] if concept.kind == "action_item"]
        # Where the first message made several, it is as closed as the most open of them.
        yield case["done"], min(statuses, key=("open", "probably_done", "done").index, default=None)


def summary(results):
    closed = [done for done, status in results if status == "done"]
    finished = [status for done, status in results if done]
    caught = sum(status in ("done", "probably_done") for status in finished)
    unfinished = [status for done, status in results if not done]
    return {
        "Closed items that really were done": _share(sum(closed), len(closed)),
        "Done items that were closed or marked probably done": (
            f"{_share(caught, len(finished))}; {finished.count(None)} of the rest were never found"
        ),
        "Items not done that were marked probably done": _share(unfinished.count("probably_done"), len(unfinished)),
    }


def _share(part, whole):
    return f"{part} of {whole} ({part / max(1, whole):.1%})"


def _party(text):
    return ME if text == "me" else Party(*parseaddr(text)) if "<" in text else Party(text)


def _items(messages):
    """As the readers would give them: mail lists its files, Slack names them, and a phone's are left out."""
    thread = []
    # A chat with more than two people in it is a group throughout.
    chatting = {_party(name) for each in messages if each["source"] != "mail" for name in (each["from"], *each["to"])}
    for number, message in enumerate(messages):
        source, files, subject = message["source"], message.get("attachments", []), message.get("subject", "")
        recipients, group = tuple(map(_party, message["to"])), source != "mail" and len(chatting) > 2
        conversation, metadata, body = source, {}, message["text"]
        if source == "mail":
            thread = thread if subject.lower().startswith("re:") else []
            metadata = {"references": list(thread), "attachments": files}
            thread.append(str(number))
            conversation = thread[0]
        elif source == "slack":
            body = "\n".join([body, *(f"[file: {name}]" for name in files)])
        yield Item(
            source_type=source,
            remote_id=str(number),
            sender=_party(message["from"]),
            recipients=() if group else recipients,
            group=group,
            timestamp=START + timedelta(hours=message["hours"]),
            subject=subject,
            body=body,
            conversation=conversation,
            metadata=metadata,
        )
