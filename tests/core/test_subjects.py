import pytest

from subconscious.core.subjects import marks_forward, marks_reply, split_subject
from subconscious.core.tasks.urgency import is_urgent_subject

REPLIES = ["Re: ", "RE : ", "AW: ", "Sv: ", "Odp: ", "Re[2]: ", "[ops] Re: ", "Re: [ops] ", "Re: Fwd: ", "回复："]


@pytest.mark.parametrize("prefix", REPLIES)
def test_a_reply_is_known_alike_everywhere(prefix):
    subject = f"{prefix}The site is down"
    assert (marks_reply(subject), marks_forward(subject)) == (True, False)
    assert split_subject(subject) == ("The site is down", True)
    assert not is_urgent_subject(subject, subject)


@pytest.mark.parametrize("prefix", ["Fwd: ", "FW: ", "WG: ", "[ops] Fw: ", "Fwd: Re: "])
def test_a_forward_keeps_its_urgency(prefix):
    subject = f"{prefix}The site is down"
    assert (marks_reply(subject), marks_forward(subject)) == (False, True)
    assert split_subject(subject) == ("The site is down", True)
    assert is_urgent_subject(subject, subject)


@pytest.mark.parametrize("subject", ["Reminder: rent", "Results: Q3", "Invoice: 12", "More re: rent", ""])
def test_other_words_before_a_colon_mark_nothing(subject):
    assert (marks_reply(subject), marks_forward(subject)) == (False, False)
    assert split_subject(subject) == (subject, False)
