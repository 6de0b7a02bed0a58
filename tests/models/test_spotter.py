import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subconscious.models import spotter as module
from subconscious.models.language import ModelError
from subconscious.models.spotter import CLASSES, MAX_CHARACTERS, THRESHOLDS, Spot, Spotter, choose, prepare
from training import corpus
from training.corpus import Example

# None of these is a training example.
CASES = [
    ("Could you send me the seating chart by Tuesday?", "request"),
    ("can u return the drill to omar", "request"),
    ("I'll post the signed forms tomorrow morning.", "promise"),
    ("ill get the stamps after work", "promise"),
    ("We decided to move the archive to the basement.", "decision"),
    ("We're going with the green cover.", "decision"),
    ("I'm worried that the glaze won't dry in time.", "concern"),
    ("Let me know if you have any other questions.", "nothing"),
    ("I posted the forms last week.", "nothing"),
    ("We haven't decided on a cover yet.", "nothing"),
    ("Don't worry, the glaze is fine.", "nothing"),
    ("Buy now and get a second pair free!", "nothing"),
    ("You still owe me the receipts.", "request"),
    ("Könntest du mir morgen die Unterlagen bringen?", "nothing"),
    ("请明天把合同寄给我。", "nothing"),
]


@pytest.fixture(scope="module")
def spotter():
    return Spotter(threads=1)


@pytest.mark.parametrize(("sentence", "label"), CASES)
def test_labels_plain_sentences(spotter, sentence, label):
    assert spotter.spot([sentence])[0].label == label


def test_cases_are_not_trained_on():
    examples = [row for path in corpus.EXAMPLES_FOLDER.glob("*.tsv") for row in corpus.read_tsv(path)]
    assert not {row.text for row in examples} & {sentence for sentence, _ in CASES}


def test_neighbours_in_a_batch_change_nothing(spotter, monkeypatch):
    monkeypatch.setattr(module, "CHUNK_SENTENCES", 9)
    sentences = [sentence for sentence, _ in CASES]
    for sentence, together in zip(sentences, spotter.spot(sentences), strict=True):
        [alone] = spotter.spot([sentence])
        assert together == Spot(alone.label, pytest.approx(alone.confidence, abs=0.03))


def test_no_sentences(spotter):
    assert spotter.spot([]) == []


def test_junk_is_nothing(spotter):
    junk = ["", " \n\t", "\0", "\ud83d", "[SEP] [CLS]", "=" * 100_000, "x" * 100_000, "語" * 5_000]
    assert [spot.label for spot in spotter.spot(junk)] == ["nothing"] * len(junk)


def test_a_long_sentence_is_judged_by_its_start(spotter):
    sentence = "Please send me the invoices for " + "the hall, the band, the flowers, " * 500
    assert spotter.spot([sentence])[0].label == "request"


@settings(max_examples=30, deadline=None)
@given(st.lists(st.text(st.characters(), max_size=40), max_size=4))
def test_any_text_gets_a_verdict(spotter, sentences):
    spots = spotter.spot(sentences)
    assert len(spots) == len(sentences)
    assert all(THRESHOLDS.get(spot.label, 0) <= spot.confidence <= 1 for spot in spots)


def test_prepare_evens_out_typography():
    assert prepare("  I’ll\r\n send\u00a0“it” ") == 'I\'ll send "it"'
    assert len(prepare("word " * 1000)) == MAX_CHARACTERS


def verdict(**chances):
    return choose([chances.get(label, 0.0) for label in CLASSES])


def test_request_and_promise_pool_their_chances():
    assert verdict(request=0.4, promise=0.5, nothing=0.1) == Spot("promise", pytest.approx(0.9))


def test_a_hint_is_a_weak_request():
    assert verdict(hint=1.0) == Spot("request", module.HINT_WEIGHT)


def test_a_doubtful_label_becomes_nothing():
    assert verdict(concern=0.4, decision=0.3, nothing=0.3) == Spot("nothing", 0.3)


def test_missing_weights_name_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "WEIGHTS_FOLDER", tmp_path)
    with pytest.raises(ModelError, match="Reinstall"):
        Spotter(threads=1)


def test_importing_loads_no_heavy_library():
    code = "import sys, subconscious.models.spotter; print({'numpy', 'llama_cpp'} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "set()"


def test_near_duplicates_stay_on_one_side_of_the_split():
    examples = [
        Example("No", f"{letter}a {letter}b {letter}c {letter}d {ending}")
        for letter in "abcdefghijklmnopqrstuvwxyz"
        for ending in ("today", "tomorrow")
    ]
    parts = corpus.split(examples, held_out_share=0.5)
    assert parts["train"] and parts["held-out"]
    for part in parts.values():
        starts = [example.text[0] for example in part]
        assert all(starts.count(start) == 2 for start in starts)


def test_a_bad_example_line_is_named(tmp_path):
    path = tmp_path / "examples.tsv"
    path.write_text("request\tCall me.\n\nwish\tIf only.\n", encoding="utf-8")
    with pytest.raises(ValueError, match="line 3"):
        corpus.read_tsv(path)
