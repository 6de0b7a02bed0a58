"""Joins the public inboxes to our labels of them. The labels stand under hashes, and hold none of the mail's text.

A line of `labels/*.tsv` has a mail's key, its audience, and how many sentences of it and of what it answers were
labelled. Each further column has a sentence's key (`q` before it if it is quoted), its tags and, after `=>`, its title:
an added verb, the numbers of its own words, and in braces another sentence's key with a range of its words.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from subconscious.core.domain.identity import Identity
from subconscious.models.reader.encoding import WORD, tidy
from training.data.cases import Case, Labelled, unlabelled
from training.data.inboxes import Mail, Part, read_inboxes, text_key
from training.data.more_mail import more_mail
from training.data.tags import parse_tags

LABELS = Path(__file__).parent.parent / "labels"
SENTENCE_KEY = 6


def mails_of(data: Path, part: Part) -> list[Mail]:
    inboxes = list(read_inboxes(data, part))
    more = more_mail(data, inboxes) if part == "train" else ()
    # A message that several mails quote is taught once.
    return inboxes + list({mail.key: mail for mail in more}.values())


def labelled_mail(data: Path, part: Part, name: str = "mail") -> Iterator[tuple[Mail, Case]]:
    """Each case is the mail, after what it answers where that was labelled too."""
    rows = (line.split("\t") for line in (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines())
    labels = {key: rest for key, *rest in rows}
    for mail in mails_of(data, part):
        if mail.key in labels:
            yield mail, _case(mail, *labels[mail.key])


def parts_of(mail: Mail, audience: str = "personal") -> dict[str, Labelled]:
    """What the mail answers, if anything, and the mail itself, by the prefix of their sentences' keys."""
    answered = {"q": unlabelled(mail.answered, Identity(mail.me), "personal")} if mail.answered else {}
    return {**answered, "": unlabelled(mail.item, Identity(mail.me), audience)}


def _case(mail: Mail, audience: str, counts: str, *columns: str) -> Case:
    own, quoted = map(int, counts.split())
    parts = {prefix: part for prefix, part in parts_of(mail, audience).items() if quoted or not prefix}
    places: dict[str, tuple[Labelled, int]] = {}
    for prefix, part in parts.items():
        for values in (part.sentences, part.lines, part.tags):
            del values[quoted if prefix else own :]
        for number, sentence in enumerate(part.sentences):
            places.setdefault(prefix + text_key(sentence.text, SENTENCE_KEY), (part, number))
    words = {key: WORD.findall(tidy(part.sentences[number].text)) for key, (part, number) in places.items()}
    for column in columns:
        labels, _, title = column.partition(" => ")
        key, _, tags = labels.partition(" ")
        if key in places:
            part, number = places[key]
            part.tags[number] = parse_tags(tags, _spelled_out(title, words[key], words))
    return list(parts.values())


def _spelled_out(title: str, own: list[str], words: dict[str, list[str]]) -> str:
    def spell(piece: str) -> str:
        if phrase := re.fullmatch(r"\{(\w+):(\d+)-(\d+)\}", piece):
            return "{" + " ".join(words.get(phrase[1], [])[int(phrase[2]) : int(phrase[3]) + 1]) + "}"
        return own[int(piece)] if piece.isdigit() else piece

    return " ".join(map(spell, title.split()))
