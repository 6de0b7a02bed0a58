"""How the real reader behaves, whatever it makes of a sentence. Its accuracy is tested elsewhere."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from installers.project import ROOT
from subconscious.models.host import READING_NICENESS, Host
from subconscious.models.language import ModelError
from subconscious.models.reader.runtime import MANIFEST, WEIGHTS_FOLDER, Reader
from subconscious.models.reader.schema import (
    AUDIENCES,
    EFFECTS,
    FACTS,
    LABELS,
    MARKS,
    TIME_MARKS,
    Line,
    Pair,
    Quote,
    Verdict,
)
from subconscious.models.worker import Worker

FILES = sorted(file.name for file in WEIGHTS_FOLDER.iterdir() if file.is_file())
MAX_WEIGHTS_BYTES = 50_000_000
DAMAGE = {
    "flipped": lambda data: data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 0x80]) + data[len(data) // 2 + 1 :],
    "truncated": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
}
ODD = {
    "empty": "",
    "blank": " \n\t",
    "nul": "\0",
    "lone surrogate": "\ud83d",
    "special tokens": "[SEP] [CLS] [PAD]",
    "emoji": "👩‍👩‍👧" * 500,
    "rule": "=" * 100_000,
    "one word": "x" * 1_000_000,
    "many words": "a, " * 300_000,
    "chinese": "語" * 5_000,
    "expands when normalised": "ﷺ" * 5_000,
}
ASK = "Could you send me the seating chart by Tuesday?"
MESSAGES = [
    [Line("Seating", ["subject", "to_me"]), Line("Hi Alex,", ["to_me"]), Line(ASK, ["to_me"])],
    [Line("ill get the stamps after work", ["chat", "from_me"])],
    [Line(f"We decided to move box {number} to the basement.", ["to_me"]) for number in range(25)],
]
PAIRS = [
    Pair("request", ASK, "Seating", ["Morning.", "Here it is."], "doer", files=["chart.pdf"]),
    Pair("request", ASK, "Seating", ["Any news?"], "asker", history=[("doer", "Will do.")]),
    Pair("promise", "I'll book it.", "", ["Booked."], "doer", about="The van?", closed=True, place="elsewhere"),
]
QUOTES = [Quote(ASK), Quote("Leave it with me.", ["The boiler needs a service.", "Flat 2"])]


@pytest.fixture(scope="module")
def reader():
    return Reader(threads=1)


@pytest.fixture(scope="module")
def real_worker():
    with closing(Worker()) as worker:
        yield worker


@pytest.fixture
def weights(tmp_path):
    """pytest would keep each copy."""
    yield shutil.copytree(WEIGHTS_FOLDER, tmp_path / "weights")
    shutil.rmtree(tmp_path)


def test_the_weights_are_small_and_each_file_has_a_checksum():
    files = [WEIGHTS_FOLDER / name for name in FILES]
    checksums = json.loads((WEIGHTS_FOLDER / MANIFEST).read_text(encoding="utf-8"))["checksums"]
    assert {*checksums, MANIFEST} == set(FILES)
    # The relations serve only clashes, and are loaded only when two facts are compared.
    assert sum(file.stat().st_size for file in files if file.name != "relations.onnx") < MAX_WEIGHTS_BYTES


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_or_missing_file_names_the_remedy(weights, name):
    Reader(1, weights)
    whole = (weights / name).read_bytes()
    for damage in DAMAGE.values():
        (weights / name).write_bytes(damage(whole))
        with pytest.raises(ModelError, match=r"missing or damaged\. Reinstall"):
            Reader(1, weights)
    (weights / name).unlink()
    with pytest.raises(ModelError, match=r"missing or damaged\. Reinstall"):
        Reader(1, weights)


def assert_answers(reader, texts, facts=()):
    """Puts the texts in every place that takes one."""
    first = texts[0]
    message = reader.read([Line(text, facts) for text in texts])
    assert message.audience in AUDIENCES and len(message.lines) == len(texts)
    assert all(
        each.label in LABELS and 0 <= each.confidence <= 1 and {*each.marks} <= {*MARKS, *TIME_MARKS}
        for each in message.lines
    )
    history = [("asker", text) for text in texts[:2]]
    verdict = reader.compare(
        Pair("request", first, first, texts, "doer", first, history, True, "elsewhere", first, texts)
    )
    assert verdict.effect in EFFECTS and 0 <= verdict.evidence <= len(texts)
    assert set(verdict.same) <= set(range(len(texts)))
    title = reader.title(Quote(first, texts))
    assert title.source in (None, *range(len(texts))) and len(title.text.encode()) < 10_000


@pytest.mark.parametrize("name", ODD)
def test_odd_and_huge_text_gets_an_answer(reader, name):
    assert_answers(reader, [ODD[name]])
    assert_answers(reader, [ASK, ODD[name]])


@settings(max_examples=30)
@given(st.lists(st.text(st.characters(), max_size=40), min_size=1, max_size=4), st.lists(st.sampled_from(FACTS)))
def test_any_text_gets_an_answer(reader, texts, facts):
    assert_answers(reader, texts, facts)


def test_a_message_of_very_many_sentences_gets_an_answer(reader):
    assert_answers(reader, [f"Bring box {number}." for number in range(400)], ["to_me", "only_recipient"])


def test_a_huge_sentence_is_judged_by_its_start(reader):
    start = "Please send me the invoices for " + "the hall, the band, the flowers, " * 10
    assert reader.read([Line(start + "and never mind " * 50_000)]) == reader.read([Line(start)])


def test_a_later_message_that_says_nothing_does_nothing(reader):
    assert reader.compare(Pair("request", ASK, "", [], "doer")) == Verdict()


def test_a_reply_that_was_not_read_to_its_end_closes_nothing_for_sure(reader):
    rest = ["The caterers have changed their menu twice this week, and the hall is being painted as well."] * 7
    short, long = (reader.compare(PAIRS[0]._replace(sentences=["Here it is.", *more])) for more in ([], rest))
    assert (short.effect, short.sure, long.sure) == ("delivered", True, False)


@pytest.mark.parametrize(
    ("closed", "faulted", "effect"), [(True, 0.7, "faulted"), (True, 0.3, "progress"), (False, 0.3, "faulted")]
)
def test_reopening_needs_more_than_being_the_likeliest_effect(monkeypatch, reader, closed, faulted, effect):
    chances = np.array([faulted if each == "faulted" else (1 - faulted) / (len(EFFECTS) - 1) for each in EFFECTS])
    monkeypatch.setattr(reader, "pair_scores", lambda pair: [np.log(chances), np.zeros(1), np.zeros(1)])
    assert reader.compare(Pair("request", ASK, "", ["Hm."], "asker", closed=closed)).effect == effect


@pytest.mark.parametrize(("text", "names"), [("Please renew the van's insurance.", True), ("Any news on this?", False)])
def test_a_title_says_whether_its_sentence_names_a_thing(reader, text, names):
    assert reader.title(Quote(text, ["Yard"])).names_thing is names


def test_files_alone_are_the_evidence(reader):
    verdict = reader.compare(Pair("request", ASK, "", [], "doer", files=["chart.pdf"]))
    assert (verdict.evidence, verdict.same) == (0, [])


@pytest.mark.parametrize(("call", "questions"), [("read", MESSAGES), ("compare", PAIRS), ("title", QUOTES)])
def test_an_answer_is_the_same_whatever_it_is_batched_with(real_worker, reader, call, questions):
    """The worker's answers have also crossed its pipe, and may come from more threads."""
    ask = getattr(real_worker, call)
    alone = list(map(getattr(reader, call), questions))
    assert [ask([question])[0] for question in questions] == alone
    assert ask([*questions, *questions[::-1]]) == [*alone, *alone[::-1]]


def test_it_needs_neither_llama_cpp_nor_what_the_installers_leave_out():
    script = """
import sys
from installers.contents import UNUSED_MODULES
sys.modules.update(dict.fromkeys([*UNUSED_MODULES, "llama_cpp"]))
from subconscious.models.reader.schema import Line, Pair
from subconscious.models.reader.runtime import Reader
reader = Reader(1)
print(reader.read([Line("Hi.")]).audience, reader.compare(Pair("request", "Hi.", "", ["Hi."], "doer")).effect)
"""
    audience, effect = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert audience in AUDIENCES and effect in EFFECTS


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("I'll be in Vienna all next week for the trade fair.", ["away"]),
        ("Rosa is on holiday until the 18th.", ["other_away"]),
        ("Our appointment is confirmed for Tuesday at 11:15.", ["fixed"]),
        ("Could we meet on Wednesday at 4?", ["proposed"]),
        ("I'll schedule a meeting with the architects.", ["arranges"]),
        ("Please send the drawings by Wednesday at 4.", []),
        ("I was on holiday last week.", []),
        ("Choir practice is every Wednesday at 7.", ["repeats"]),
    ],
)
def test_time_marks_arrive_with_the_others(reader, text, marks):
    (line,) = reader.read([Line(text, ["to_me", "only_recipient"])]).lines
    assert [mark for mark in line.marks if mark in TIME_MARKS] == marks


@pytest.mark.parametrize("folder", [WEIGHTS_FOLDER, WEIGHTS_FOLDER / "multilingual"], ids=["english", "multilingual"])
def test_the_time_head_was_taught_from_the_packaged_encoder(folder):
    checksums = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["checksums"]
    with np.load(folder / "time.npz") as head:
        assert head["encoder"] == checksums["sentences.onnx"], "Run `python -m training.time_marks DATA WORK`."


def test_one_pass_checks_an_item_and_titles_it(monkeypatch):
    reader = Reader(threads=1)
    [_, _, label] = reader.read([Line("Re: Seating", ["subject"], "Seating"), *MESSAGES[0][1:]]).lines
    monkeypatch.setattr(reader, "_run", None)
    assert label.label == "request"
    assert "seating chart" in reader.title(Quote(ASK, ["Seating"])).text


def test_a_pick_up_is_a_moment(reader):
    (line,) = reader.read([Line("I'll fetch the girls from ballet tomorrow at 5.", ["chat", "from_me"])]).lines
    assert (line.label, "moment" in line.marks) == ("promise", True)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere all threads have one niceness.")
def test_reading_ahead_gives_way_to_what_is_waited_for():
    host, own = Host(lambda done, total: None), os.nice(0)
    assert host._background.submit(os.nice, 0).result() == min(own + READING_NICENESS, 19)
    assert os.nice(0) == own


def test_reading_ahead_changes_no_label(reader, real_worker):
    """Some are asked for out of order, one twice and one never, as after a run that was stopped."""
    real_worker.read_ahead([[Line("Nobody asks for this one.")], *MESSAGES, [], MESSAGES[0]])
    asked = [*MESSAGES[::-1], MESSAGES[0]]
    assert real_worker.read(asked) == list(map(reader.read, asked))
