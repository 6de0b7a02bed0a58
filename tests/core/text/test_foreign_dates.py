import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.text.dates import find_due
from training.dates.score import WRITTEN, due_of
from training.dates.train import examples

# Written on Tuesday 10 March 2026 at 10:00.
CASES = """
de | Schick es mir nächsten Freitag. | 03-20
de | Schick es mir Freitag nächster Woche. | 03-20
de | Ich liefere naechste Woche Mittwoch. | 03-18
de | Du bekommst es uebermorgen. | 03-12
de | Ich melde mich morgen Abend um 8. | 03-11T20:00
de | Ich melde mich heute Morgen noch. | 03-10
de | Bitte lüften Sie am Morgen. | -
de | Guten Morgen, schickst du mir die Liste? | -
de | Bitte bis 14. Maerz antworten. | 03-14
de | Bitte bis 4.5.2026 zahlen. | 05-04
de | Ich liefere in zwei Wochen. | 03-24
de | Ich liefere in vierzehn Tagen. | 03-24
de | Schick es bis 17 Uhr. | 03-10T17:00
de | Schick es Freitag bis 17.30 Uhr. | 03-13T17:30
de | Ich komme Freitagabend vorbei. | 03-13
de | Zahlen Sie bitte bis Ende April. | 04-30
de | Mach das so mit Sam und die an Jan. | -
de | Zahlen Sie 14,03 € auf Rechnung 2026-14-03. | -
de | Der Drucker geht seit Freitag nicht, schau bitte nach. | -
de | Schick mir das Protokoll vom letzten Freitag. | -
de | Bitte jeden Freitag um 10 Uhr berichten. | -
de | Can you send it by Friday? | 03-13
de | Kannst du es bis Freitag um 15 Uhr, 20. März, schicken? | 03-20T15:00
es | ¿Puedes enviarlo para el viernes por la mañana, 20 de marzo? | 03-20
es | Te lo mando el próximo viernes. | 03-20
es | Te lo mando el viernes proximo. | 03-20
es | Te lo envío pasado manana. | 03-12
es | Te lo envío mañana por la mañana. | 03-11
es | Llámame por la mañana. | -
es | Lo entrego el 3 de mayo. | 05-03
es | Lo entrego el tres de mayo de 2027. | 2027-05-03
es | Lo entrego el miercoles a las 5. | 03-11T17:00
es | Llámame mañana a las 7 de la mañana. | 03-11T07:00
es | Lo reviso la semana que viene. | 03-20
es | Lo reviso dentro de dos semanas. | 03-24
es | Reserva un hotel junto al mar para once personas. | -
es | Paga los 15,50 € del pedido 12/2026. | -
es | Revisa lo que mandé el viernes pasado. | -
fr | Envoie-le vendredi prochain. | 03-20
fr | Envoie-le apres demain. | 03-12
fr | Je le fais aujourd’hui. | 03-10
fr | Je le rends le 1er avril. | 04-01
fr | Je le rends le premier aout. | 08-01
fr | Appelle-moi demain à 14h30. | 03-11T14:30
fr | Appelle-moi jeudi à 14 h 30. | 03-12T14:30
fr | Je te réponds la semaine prochaine. | 03-20
fr | Je te réponds dans quinze jours. | 03-25
fr | Paie avant le 04/05. | 05-04
fr | Donne-moi mon sac neuf, je pars à la mer un an. | -
fr | Rembourse les 12.05 € de la commande 14-03-77812. | -
fr | Paie avant le 31 février. | -
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_due_date_is_read_in_its_language(case):
    language, sentence, due = case.split(" | ")
    assert due_of(sentence, language).removeprefix("2026-") == due


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_phrase_is_the_sentences_own_and_the_day_comes_first_whatever_the_setting(form):
    sentence = unicodedata.normalize(form, "Überweise es für Jörg bis 14. März bitte")
    assert find_due(sentence, WRITTEN, None, "de").phrase == unicodedata.normalize(form, "14. März")
    assert str(find_due("Bitte bis 04.05.2026 zahlen", WRITTEN, "mdy", "de").value) == "2026-05-04"


WORDS = "bis am um le el à las de 0 1 31 99 31.2. 24h 25:00 1er İ ß ² ٣ März mañana midi Woche Tagen lundi prochain - ."


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=9), st.sampled_from(["de", "es", "fr"]))
def test_any_text_gives_a_date_ahead_or_none(words, language):
    sentence = " ".join(words)
    if due := find_due(sentence, WRITTEN, None, language):
        assert due.phrase in sentence
        assert due.value.toordinal() >= WRITTEN.toordinal()


def test_every_mark_in_the_examples_is_a_candidates_reading():
    assert {"none", "plain", "time"} <= {label for _, label in examples()}


def test_english_loads_no_locale_data():
    script = """import sys, datetime
from subconscious.core.text.dates import find_due
assert find_due("by Friday", datetime.datetime.now(datetime.UTC)) and "babel" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)
