import json
from contextlib import closing

import numpy as np
import pytest

from subconscious.models.reader.runtime import MANIFEST, WEIGHTS_FOLDER, Reader
from subconscious.models.reader.schema import MEANING_BYTES, MEANING_LENGTH, RELATIONS, Line, Statement
from subconscious.models.worker import Worker
from tests.models.test_reader import ODD

ORDER = Statement("Please send us 70 bags of compost for the allotments.", "Compost order", "compost")
REPEAT = Statement("told the garden centre we want 90 bags of compost", "", "compost")


@pytest.fixture(scope="module")
def reader():
    return Reader(threads=1)


def claim_of(reader, text):
    (line,) = reader.read([Line(text, ["to_me", "only_recipient"])]).lines
    return line.claim


def nearness(reader, *statements):
    first, second = (np.frombuffer(reader.embed(each), np.int8) / MEANING_LENGTH for each in statements)
    return first @ second


@pytest.mark.parametrize(
    ("text", "kind", "word"),
    [
        (ORDER.text, "quantity", "compost"),
        ("Our quote for the new fence is £2,150.", "price", "fence"),
        ("The choir rehearsal is on Tuesday at 7.", "when", "rehearsal"),
        ("You'll have the translation by 4 May.", "ready", "translation"),
        ("We agreed to keep the night bus.", "keeps", "bus"),
        ("I've cancelled the window cleaner.", "changes", "cleaner"),
        ("Your fishing licence expires on 31 March.", "ends", "licence"),
    ],
)
def test_a_stated_fact_has_a_kind_and_a_thing_in_its_own_words(reader, text, kind, word):
    claim = claim_of(reader, text)
    assert claim.kind == kind and word in claim.thing and claim.thing in text


@pytest.mark.parametrize("text", ["Thanks for all your help.", "How was the weekend?", "Please see the attached file."])
def test_talk_has_no_claim(reader, text):
    assert claim_of(reader, text) is None


def test_a_subject_has_no_claim(reader):
    subject, body = reader.read([Line(ORDER.text, ["subject", "to_me"]), Line(ORDER.text, ["to_me"])]).lines
    assert subject.claim is None and body.claim


def test_statements_about_one_thing_are_nearer_than_those_of_one_form(reader):
    other = Statement("Please send us 70 boxes of envelopes for the office.", "Stationery order", "envelopes")
    assert nearness(reader, ORDER, ORDER) == pytest.approx(1, abs=0.03)
    assert nearness(reader, ORDER, REPEAT) > nearness(reader, ORDER, other)


@pytest.mark.parametrize(
    ("earlier", "later", "relation"),
    [
        (ORDER, REPEAT, "same"),
        (ORDER, Statement("Sorry, make that 90 bags.", "Re: Compost order"), "corrects"),
        (ORDER, Statement("We need 90 chairs for the concert.", "Seating"), "unrelated"),
        (Statement("We agreed to keep the night bus."), Statement("I've cancelled the night bus."), "undoes"),
        (
            Statement("The server orion will be shut down on 3 May."),
            Statement("I'll run the import on orion on 9 May."),
            "ends",
        ),
    ],
)
def test_two_statements_have_a_relation(reader, earlier, later, relation):
    link = reader.relate(earlier, later)
    assert link.relation == relation
    assert list(link.chances) == list(RELATIONS) and sum(link.chances.values()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("text", ODD.values(), ids=ODD)
def test_odd_text_has_a_vector_and_a_relation(reader, text):
    odd = Statement(text, text, text)
    assert len(reader.embed(odd)) == MEANING_BYTES
    assert reader.relate(odd, odd).relation in RELATIONS


def test_answers_cross_the_workers_pipe_unchanged(reader):
    lines = [Line(ORDER.text, ["to_me"])]
    with closing(Worker()) as worker:
        assert worker.embed([]) == worker.relate([]) == [] and not worker.running
        assert worker.read([lines])[0].lines[0].claim.thing == reader.read(lines).lines[0].claim.thing
        assert worker.embed([ORDER, REPEAT]) == [reader.embed(ORDER), reader.embed(REPEAT)]
        assert worker.relate([(ORDER, REPEAT)]) == [reader.relate(ORDER, REPEAT)]


def test_the_fact_head_was_taught_from_the_packaged_encoder():
    checksums = json.loads((WEIGHTS_FOLDER / MANIFEST).read_text(encoding="utf-8"))["checksums"]
    with np.load(WEIGHTS_FOLDER / "facts.npz") as head:
        assert head["encoder"] == checksums["sentences.onnx"], "Run `python -m training.facts DATA WORK`."
