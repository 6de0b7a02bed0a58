import pytest

from subconscious.core.index.mentions import addressees, find_names, is_organisation, named_actor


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
        ("Wanjiru, could you look at the rota?", "Wanjiru"),
        ("Priya, our new treasurer, has the figures.", None),
        ("@channel please read this", None),
        ("Will you check?", None),
        ("Hi All,", None),
        ("Dear Colleagues,", None),
        ("Rita can you count the float", "Rita"),
        ("Team, please read this.", None),
        ("Also, can you check?", None),
        ("Thanks,", None),
    ],
)
def test_addressee(sentence, name):
    assert addressees(sentence, ()) == [name] * bool(name)


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Dana will send the draft.", "Dana"),
        ("Tom to book the room", "Tom"),
        ("We will send it to Dana.", None),
        ("Hope to see you there!", None),
        ("Prices will rise.", None),
        ("I asked Tom to book the room.", None),
        ("Dana will be away on Friday.", None),
    ],
)
def test_named_actor(sentence, name):
    assert named_actor(sentence) == name


def test_every_name_of_a_list_is_addressed_and_a_bare_name_only_if_it_is_a_readers():
    assert addressees("Tom and Ana, can you both sign?", ()) == ["Tom", "Ana"]
    assert addressees("Tom, Ana will send it.", ()) == ["Tom"]
    assert addressees("will, can you check?", {"will"}) == ["will"]
    assert (addressees("Tom", {"tom"}), addressees("Tom", {"ana"})) == (["Tom"], [])


@pytest.mark.parametrize(
    ("name", "address", "expected"),
    [
        ("Harbour Lettings Ltd", "jo@harbour.example", True),
        ("Payroll Team", "", True),
        ("", "billing@harbour.example", True),
        ("Dana Reyes", "support@harbour.example", False),
        ("Wanjiru Kamau", "", False),
        ("", "wkamau@harbour.example", False),
        ("", "", False),
    ],
)
def test_organisations_are_told_from_people(name, address, expected):
    assert is_organisation(name, address) == expected
