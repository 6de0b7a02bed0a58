import pytest

from subconscious.core.index.mentions import addressee, find_names, named_actor


def test_full_names_are_found_verbatim():
    sentence = "Ask Dana Ruiz, Dr. Oyelaran Bello and José de la Cruz on Friday."
    assert find_names(sentence) == ["Dana Ruiz", "Oyelaran Bello", "José de la Cruz"]


def test_companies_places_and_headings_are_not_people():
    assert find_names("Quarterly Sales Review: Charles Schwab, John Lewis Ltd, San Diego Zoo") == []


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Priya, can you check?", "Priya"),
        ("Hi Tom,", "Tom"),
        ("@Ana Ruiz pls review", "Ana Ruiz"),
        ("Mark --", "Mark"),
        ("can you send it, Jo?", "Jo"),
        ("Hi All,", None),
        ("Team, please read this.", None),
        ("Also, can you check?", None),
        ("Thanks,", None),
    ],
)
def test_addressee(sentence, name):
    assert addressee(sentence) == name


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Dana will send the draft.", "Dana"),
        ("Tom to book the room", "Tom"),
        ("We will send it to Dana.", None),
        ("Hope to see you there!", None),
        ("Prices will rise.", None),
    ],
)
def test_named_actor(sentence, name):
    assert named_actor(sentence) == name
