import pytest

from subconscious.core.domain.message import ForwardedPart, Party
from subconscious.core.index.duplicates import MAX_COMPARED, MAX_CONCEPTS
from tests.support.harness import ALEX, OMAR

PLAN, NEED = "Could you send the floor plan?", "The movers need to see it by Friday."
MOVER = Party("Ida Berg", "ida@movers.example")


def found(world):
    world.index()
    return [(item.quote, str(item.due)) for item in world.items()]


def test_two_sentences_about_one_job_are_one_item_with_the_date_of_either(world, worker):
    worker.verdicts[NEED, PLAN] = "same"
    world.receive(f"{PLAN} Can you book the van? {NEED}")
    assert found(world) == [(PLAN, "2026-03-13"), ("Can you book the van?", "None")]


def test_a_task_stands_for_its_deadline(world, worker):
    worker.verdicts[PLAN] = "same"
    world.receive(f"The drawing is due on Friday. {PLAN}")
    assert found(world) == [(PLAN, "2026-03-13")]


def test_a_sentence_stands_for_the_subject_that_it_repeats(world, worker):
    worker.labels["Send floor plan"] = "request"
    world.receive(PLAN, subject="Send floor plan")
    assert found(world) == [(PLAN, "None")]


def test_an_item_keeps_its_id_when_an_edit_puts_a_twin_before_it(world, worker):
    worker.verdicts[NEED] = "same"
    ids = []
    for text in (NEED, f"{PLAN} {NEED}"):
        world.receive(text, source_type="slack", remote_id="1")
        world.index()
        ids += [item.id for item in world.items()]
    assert ids == [ids[0]] * 2


def test_other_owners_other_kinds_and_concerns_are_not_compared(world, worker):
    text = "Alex, can you book it? Omar, can you book it? We agreed on it. I'm worried. I'm worried about it."
    world.receive(text, recipients=(ALEX, OMAR))
    assert (len(found(world)), worker.pairs) == (5, [])


def test_a_document_keeps_its_dated_items_and_costs_few_comparisons(world, worker):
    tasks = [f"Please check shelf {number}." for number in range(100, 140)] + ["Please lock up by Friday."]
    worker.verdicts |= dict.fromkeys(tasks, "")
    world.receive(" ".join(tasks))
    assert [quote for quote, _ in found(world)] == [*tasks[: MAX_CONCEPTS - 1], tasks[-1]]
    assert len(worker.pairs) < MAX_COMPARED


def test_a_sentence_that_the_reader_is_much_surer_of_stands_for_the_job(world, worker):
    worker.labels[NEED], worker.confidences[NEED] = "request", 0.5
    worker.verdicts[PLAN] = "same"
    world.receive(f"{NEED} {PLAN}")
    assert found(world) == [(PLAN, "2026-03-13")]


@pytest.mark.parametrize(
    ("note", "first_reader", "unsure"),
    [("See below.", OMAR, True), ("See below.", ALEX, False), ("Can you deal with this?", OMAR, False)],
)
def test_a_forwarded_request_to_someone_else_is_doubtful_unless_the_note_asks_it_too(
    app, world, worker, note, first_reader, unsure
):
    worker.verdicts[PLAN], worker.confidences[note] = "same", 0.7
    body = f"{note}\n\n{PLAN}"
    part = ForwardedPart(len(note), len(body), MOVER, app.context.now(), (first_reader,))
    world.receive(body, forwarded_parts=(part,))
    world.index()
    assert [(item.quote, item.is_unsure) for item in world.items()] == [(PLAN, unsure)]
