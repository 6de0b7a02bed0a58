"""What reads the sentences of a message, and what a model answers."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gguf import GGMLQuantizationType
from hypothesis import given
from hypothesis import strategies as st

from subconscious.core.index.mentions import addressees, find_names, named_actor
from subconscious.core.index.phrase import is_faithful
from subconscious.core.rumination.connections import find_flaw
from subconscious.core.tasks.evaluate.model_text import invents_nothing
from subconscious.core.text.subjects import split_subject
from subconscious.desktop.formatting import for_window
from subconscious.models.answers import checked
from subconscious.models.install.convert import _list_tensors, _read_quantised
from subconscious.models.language import Answer, ModelError, Question
from subconscious.models.llama.grammar import finished
from tests.support.strategies import json_values, phrases, shares_fixtures, soup

SENTENCE = (
    "Hi¬Dana¬Omar Haddad¬,¬.¬?¬\n¬\n\n- ¬and¬will¬to¬can you¬please send¬I'll send¬the report¬it¬done¬sorry¬not¬but"
    "¬we decided¬worried about¬by¬Friday¬31/2¬in¬days¬at 25:00¬9999-12-31¬spend:¬$¬1,5¬0¬%¬|¬@"
)
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@given(soup(SENTENCE, " "))
def test_names_stand_in_their_sentence(sentence):
    for name in filter(None, [*find_names(sentence), *addressees(sentence, {"dana"}), named_actor(sentence)]):
        assert all(word in sentence for word in name.split())


@given(st.lists(st.sampled_from(["Re: ", "RE:", "Fwd: ", "AW: ", "[team] "]), max_size=5), phrases)
def test_a_subject_is_the_same_under_any_prefixes(prefixes, subject):
    assert split_subject("".join(prefixes) + subject) == (subject, any(":" in prefix for prefix in prefixes))


@shares_fixtures
@given(soup(SENTENCE, " "), st.sampled_from(["receive", "send", "note"]))
def test_any_message_is_indexed_and_ruminated_with_true_quotes(world, body, way):
    message = getattr(world, way)(body, conversation="one")
    world.advance(hours=7)
    assert not [problem for outcome in world.app.run(["index", "ruminate"]).values() for problem in outcome.problems]
    assert all(concept.quote in message.text for concept in world.items(message=message.id))


@given(phrases, st.integers(0, 10**6).map(str) | st.sampled_from(["Zelda", "eve@example.net"]))
def test_no_check_lets_a_model_add_a_name_or_number(text, invention):
    said = f"{text} because {invention} {text}"
    assert not is_faithful(said, text, text)
    assert not invents_nothing(said, text)
    assert find_flaw(said, [text, text])


@given(st.lists(st.text("ab ", min_size=1).map("x{}".format), min_size=1, unique=True), st.data())
def test_a_choice_is_never_cut_short_to_another(choices, data):
    question, chosen = Question(instructions="", text="", choices=tuple(choices)), data.draw(st.sampled_from(choices))
    assert {finished(question, f" {chosen[:end]}") for end in range(len(chosen) + 1)} <= {None, chosen}


@given(st.dictionaries(st.text('}]"a'), json_values).map(json.dumps))
def test_json_is_finished_only_at_its_end(text):
    question = Question(instructions="", text="", schema=SCHEMA)
    assert [finished(question, text[:end]) for end in range(len(text) + 1)] == [None] * len(text) + [text]


@given(soup('{¬}¬"n"¬:¬1¬"a"¬,¬[¬NaN¬{"n": 1}', most=5))
def test_an_answer_that_passes_has_the_form_that_was_asked_for(text):
    with suppress(ModelError):
        answer = checked(Question(instructions="", text="", schema=SCHEMA), Answer(text, 0, 0))
        assert isinstance(json.loads(answer.text)["n"], int)


@given(st.lists(st.lists(st.integers(-100, 100), min_size=1), min_size=1, max_size=4), st.integers(0, 7), st.randoms())
def test_safetensors_give_back_their_numbers_in_any_order_and_padding(layers, padding, random):
    entries, data = [("__metadata__", {})], b""
    for number, values in enumerate(layers):
        facts = {"dtype": "BF16", "shape": [len(values)], "data_offsets": [len(data), len(data) + 2 * len(values)]}
        entries.append((f"model.layers.{number}.input_layernorm.weight", facts))
        data += (np.array(values, np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
    random.shuffle(entries)
    header = json.dumps(dict(entries)).encode() + b" " * padding
    with TemporaryDirectory() as folder:
        file = Path(folder, "model.safetensors")
        file.write_bytes(len(header).to_bytes(8, "little") + header + data)
        tensors = _list_tensors(file, len(layers), GGMLQuantizationType.Q8_0)
        assert [_read_quantised(tensor).ravel().tolist() for tensor in tensors] == layers


@given(phrases, soup("Run ¬`subconscious ¬source list¬doctor¬model get¬`¬--host¬--other¬ "), phrases)
def test_the_window_rewords_only_commands_and_flags(before, middle, after):
    shown = for_window(f"{before}. {middle}. {after}")
    assert shown.startswith(f"{before}. ")
    assert shown.endswith(f". {after}")
