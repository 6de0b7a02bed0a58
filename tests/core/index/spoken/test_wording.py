import pytest

from subconscious.core.index.spoken.wording import meeting_title, place_of


@pytest.mark.parametrize(
    ("sentence", "subject", "company", "title"),
    [
        ("See you Thursday at 3.", "", "Dana Reyes", "Meeting with Dana"),
        ("See you Thursday at 3.", "Re: Mill Lane lease", "Dana Reyes", "Mill Lane lease with Dana"),
        ("Shall we have a call on Monday?", "Catch up", "Dana Reyes", "Call with Dana: Catch up"),
        ("I'm having coffee with Marta on Wednesday at 10.", "", None, "Coffee with Marta"),
        ("The plumber is coming on Friday between 8 and 10.", "", None, "Plumber"),
        ("The meeting Louise called is on Friday.", "", None, "Meeting"),
        ("It starts at 9.", "Audit kick-off - Tuesday, March 17 @ 9:00 a.m.", None, "Audit kick-off"),
        ("We start at 9.", "Stand-ups (Tuesday & Thursday)", None, "Stand-ups"),
    ],
)
def test_a_title_stands_alone_and_holds_no_date(sentence, subject, company, title):
    assert meeting_title(sentence, subject, company) == title


@pytest.mark.parametrize(
    ("sentence", "away", "place"),
    [
        ("I fly to New York on Monday.", True, "New York"),
        ("im in valparaiso until thursday", True, "valparaiso"),
        ("I'm away in March.", True, ""),
        ("I'm off Friday, so write to Peter.", True, ""),
        ("We meet at 3 in the Oak room.", False, "the Oak room"),
    ],
)
def test_places(sentence, away, place):
    assert place_of(sentence, away) == place
