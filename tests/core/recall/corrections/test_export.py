import csv
import io

import pytest
from icalendar import Calendar

from subconscious.core.app import UserError


@pytest.mark.parametrize("title", ["=1+1", "+44 call", "-2 days", "@SUM(A1)", "＝1+1"])
def test_a_formula_stays_text(fix, title):
    fix.add(title, due="", owner=title)
    [row] = csv.DictReader(io.StringIO(fix.export("csv")))
    assert row["title"] == row["owner"] == row["quote"] == f"'{title}"


def test_markup_stays_text(fix):
    fix.add("1. ![x](http://a.example) <b>*now*</b>", due="Friday")
    assert fix.export("markdown").splitlines()[-1] == (
        r"- [ ] 1\. !\[x\](http\://a.example) \<b\>\*now\*\</b\> (due 2026-03-13)"
    )


def test_to_dos_keep_their_uids_and_include_what_is_snoozed(app, fix, ask):
    def to_dos():
        return {str(each["uid"]): each for each in Calendar.from_ical(fix.export("ics")).walk("VTODO")}

    item, done = ask("Could you sign the lease by Thursday at 5pm?"), ask("Could you oil the gate?")
    fix.set_status([done.id], "done")
    [uid] = to_dos()
    fix.edit([item.id], body="Lease; END:VTODO, \\n")
    fix.snooze([item.id])
    assert (str(to_dos()[uid]["summary"]), to_dos()[uid]["due"].dt) == ("Lease; END:VTODO, \\n", item.due)


def test_a_file_takes_the_format_of_its_suffix(fix, tmp_path):
    fix.add("café")
    assert fix.export_to(tmp_path / "a.CSV") == 1
    assert "Café" in (tmp_path / "a.CSV").read_bytes().decode("utf-8-sig")
    for name in ("a.txt", "missing/a.csv"):
        with pytest.raises(UserError):
            fix.export_to(tmp_path / name)
