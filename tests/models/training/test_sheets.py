"""Labels that are written against a printed sheet come back whole from under their hashes."""

import pytest

from subconscious.core.sources.mail.parse import parse_mail
from training.data import labelled_mail
from training.data.inboxes import ARRIVED, Mail, quoted_messages
from training.data.sheets import label_lines, sheet

RAW = b"""From: Ana Ruiz <ana@example.com>
To: sam@example.org
Subject: Re: Mill Lane lease

I signed the form. Have a look at it when you can.

On Mon, 2 Mar 2026 at 09:00, Sam Okafor <sam@example.org> wrote:
> Please sign the form.
"""
ITEM = parse_mail(RAW, arrived=ARRIVED)
MAIL = Mail("abc", "", ("sam@example.org",), RAW, ITEM, next(quoted_messages(RAW, ITEM)))


def test_labels_survive_and_hold_no_text(monkeypatch, tmp_path):
    assert "\nq1 Please sign the form.\n" in sheet(MAIL)
    (line,) = label_lines("# abc personal\nq1 R1\n1 delivered:1\n2 R2 => look at {Mill Lane lease}", {"abc": MAIL})
    assert "lease" not in line
    (tmp_path / "mail.tsv").write_text(line, encoding="utf-8")
    monkeypatch.setattr(labelled_mail, "LABELS", tmp_path)
    monkeypatch.setattr(labelled_mail, "mails_of", lambda data, part: [MAIL])
    ((_, (asked, reply)),) = labelled_mail.labelled_mail(tmp_path, "train")
    assert [str(tags) for tags in asked.tags + reply.tags] == ["", "R1", "", "delivered:1", "R2"]
    assert reply.tags[2].title == "look at {Mill Lane lease}"


@pytest.mark.parametrize("answer", ["# abd personal", "# abc friendly", "# abc personal\n9 R1", "# abc personal\n1 X"])
def test_a_slip_in_the_answers_is_refused(answer):
    with pytest.raises(ValueError, match=r"is not a|has no sentence"):
        list(label_lines(answer, {"abc": MAIL}))
