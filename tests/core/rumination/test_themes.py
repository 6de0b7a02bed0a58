import pytest

from subconscious.core.rumination import themes

# None of these teaches the models. A trained model won't get each right, so the floor is on their share.
CASES = {
    themes.has_stakes: (
        ["The tenant's boiler is leaking gas.", "Have the wages gone out?", "Our attorney needs the deed today."],
        ["Nice photos from the picnic!", "Could you lend me a pencil?", "Which mug is yours?"],
    ),
    themes.is_unwanted: (["failed payments", "collisions", "error count"], ["new customers", "harvest", "earnings"]),
    lambda text: themes.is_about(text, "job"): (
        ["Replication finished, 0 warnings", "Thermometer check OK", "nightly index rebuild succeeded"],
        ["Had an omelette", "Huge savings on shoes this week", "Can you ring the lawyer?"],
    ),
    lambda text: themes.tells_of(text, "system", "change"): (
        ["Swapped the modem yesterday", "We upgraded the database", "Moved the site to a new host"],
        ["Can you send the agenda?", "The modem is slow", "Thanks, see you then"],
    ),
    lambda text: themes.tells_of(text, "intended"): (
        ["I stopped those mails on purpose", "This is the final summary", "The gap is planned"],
        ["The mails stopped and I can't see why", "Here is the summary", "Is anyone looking at this?"],
    ),
}


def test_most_unseen_lines_are_read_rightly():
    right = [holds(text) == (text in yes) for holds, (yes, no) in CASES.items() for text in (*yes, *no)]
    assert sum(right) >= 0.8 * len(right)


def test_a_topic_is_the_things_that_a_line_names_however_rare():
    assert themes.topic_words("Honestly, I'm worried the Zorblax boiler broke on Monday") == {"zorblax", "boiler"}


@pytest.mark.parametrize("text", ["Nightly backup completed", "backup OK on Tuesday", "Backup ran fine today at 03:10"])
def test_a_recurring_line_has_one_shape_in_any_wording(text):
    assert themes.shape_words(text) == {"backup"}


def test_a_line_that_names_nothing_still_has_a_shape_and_letters_tell_shapes_apart():
    assert themes.shape_words("Finished today")
    assert themes.shape_words("Shop A takings") != themes.shape_words("Shop B takings")


@pytest.mark.parametrize("text", ["There are fumes in the garage and I feel dizzy.", "The van's brakes barely work."])
def test_a_hazard_has_stakes(text):
    assert themes.has_stakes(text)
