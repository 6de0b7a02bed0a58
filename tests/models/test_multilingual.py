"""Which reader a text goes to, and that the multilingual one answers. `test_floors.py` scores it."""

import json

import pytest

from subconscious.models.reader.multilingual import MULTILINGUAL_FOLDER, MultilingualReader, Readers
from subconscious.models.reader.runtime import MANIFEST
from subconscious.models.reader.schema import TIME_MARKS, Line, Pair, Quote
from tests.models.test_reader import MAX_WEIGHTS_BYTES, ODD, assert_answers


@pytest.fixture(scope="module")
def readers():
    return Readers(threads=1)


def test_its_weights_are_small_and_each_file_has_a_checksum():
    files = list(MULTILINGUAL_FOLDER.iterdir())
    checksums = json.loads((MULTILINGUAL_FOLDER / MANIFEST).read_text(encoding="utf-8"))["checksums"]
    assert {file.name for file in files} == {*checksums, MANIFEST}
    assert sum(file.stat().st_size for file in files) < MAX_WEIGHTS_BYTES


def test_english_never_loads_it(monkeypatch):
    monkeypatch.delattr(Readers, "_multilingual")
    assert_answers(Readers(threads=1), ["Could you send me the seating chart?", "rerun ci"])


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("Unsere Besprechung mit der Bank ist am Dienstag um 11 Uhr.", ["fixed"]),
        ("¿Podemos reunirnos el miércoles a las 4?", ["proposed"]),
        ("Merci de m'envoyer le devis avant mardi à 11h.", []),
    ],
)
def test_it_gives_time_marks(readers, text, marks):
    (line,) = readers.read([Line(text, ["to_me", "only_recipient"])]).lines
    assert [mark for mark in line.marks if mark in TIME_MARKS] == marks


def test_odd_and_huge_text_gets_an_answer():
    reader = MultilingualReader(1, MULTILINGUAL_FOLDER)
    for text in ODD.values():
        assert_answers(reader, ["Kannst du mir den Plan schicken?", text])


@pytest.mark.parametrize(
    ("ask", "thing", "done", "not_done"),
    [
        ("Kannst du mir bitte den Sitzplan schicken?", "Sitzplan", "Hier ist er.", "Ich bin noch nicht dazu gekommen."),
        ("¿Puedes enviarme el plano de las mesas?", "plano", "Aquí lo tienes.", "Todavía no he podido terminarlo."),
        ("Peux-tu m'envoyer le plan de table ?", "plan de table", "Le voici.", "Je n'ai pas encore eu le temps."),
    ],
)
def test_it_reads_a_request_titles_it_in_its_language_and_follows_the_reply(readers, ask, thing, done, not_done):
    assert readers.read([Line(ask, ["to_me", "only_recipient"])]).lines[0].label == "request"
    title = readers.title(Quote(ask)).text
    assert thing in title and all(word in ask.lower() for word in title.lower().split())
    effects = [readers.compare(Pair("request", ask, "", [reply], "doer")).effect for reply in (done, not_done)]
    assert effects[0] == "delivered" and effects[1] not in ("delivered", "cancelled")
