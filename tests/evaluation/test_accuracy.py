"""The accuracy command's own arithmetic and plumbing, with the fake spotter."""

from tests.evaluation import accuracy_closing, accuracy_draw, accuracy_sentences

CASE = """
[[cases]]
done = {done}
[[cases.messages]]
hours = 0
source = "mail"
from = "Ana Ruiz <ana@example.com>"
to = ["me"]
subject = "Van"
text = "{first}"
[[cases.messages]]
hours = 1
source = "mail"
from = "me"
to = ["Ana Ruiz <ana@example.com>"]
subject = "Re: Van"
text = "Booked."
"""


def test_f1():
    figures = accuracy_sentences.f1([True, True, True, False], [True, False, False, True])
    assert figures == "F1 0.400, precision 0.500, recall 0.333 (3 of 4 sentences)"


def test_a_wrong_closing_and_an_item_never_found_both_count_against_us(worker, tmp_path):
    cases = [("true", "Please book the van."), ("false", "Please book the van."), ("true", "The van, then.")]
    path = tmp_path / "closing.toml"
    path.write_text("".join(CASE.format(done=done, first=first) for done, first in cases), encoding="utf-8")
    precision, recall, _ = accuracy_closing.summary(list(accuracy_closing.outcomes(worker, path))).values()
    assert (precision, recall) == ("1 of 2 (50.0%)", "1 of 2 (50.0%); 1 of the rest were never found")


def test_the_draw_takes_the_second_half_and_counts_only_what_has_a_verdict(worker, tmp_path):
    folder, verdicts = tmp_path / "mail", tmp_path / "verdicts.tsv"
    folder.mkdir()
    for name in ("attic", "boat"):
        mail = f"From: ana@example.com\nDate: Tue, 10 Mar 2026 09:00 +0000\nSubject: Hi\n\nPlease paint the {name}."
        (folder / f"{name}.eml").write_text(mail, encoding="utf-8")
    verdicts.write_text("key\tworth_keeping\n", encoding="utf-8")
    figures, (item, _) = accuracy_draw.worth_keeping(worker, folder, verdicts, None)
    assert "boat" in item and figures["Items worth keeping"] == "0 of 0, drawn from 1; 1 without a verdict"
    verdicts.write_text(f"key\tworth_keeping\n{item.split()[0]}\tyes\n", encoding="utf-8")
    figures, _ = accuracy_draw.worth_keeping(worker, folder, verdicts, None)
    assert figures["Items worth keeping"] == "1 of 1, drawn from 1; 0 without a verdict"
