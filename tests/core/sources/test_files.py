import json
import zipfile

import pytest

from tests.support.reading import read, write

MAIL = "From: ana@example.org\nTo: alex@example.org\nSubject: Lease\nMessage-ID: <1@example.org>\n\nSign it."


def test_a_mixed_folder_is_read_by_content(tmp_path):
    write(tmp_path / "a.txt", MAIL)
    write(tmp_path / "b.txt", "13/03/2026, 09:01 - Ana: Hi")
    write(tmp_path / "c/log.txt", "2026-03-13 09:01 - Idea: sell the bike\n2026-03-13 10:00 - went out")
    write(tmp_path / "d/channels.json", json.dumps([{"id": "C1", "name": "general", "created": 1}]))
    write(tmp_path / "d/users.json", json.dumps([{"id": "U1", "name": "ana"}]))
    said = {"type": "message", "user": "U1", "ts": "1773392460.000100", "text": "Hello"}
    write(tmp_path / "d/general/2026-03-13.json", json.dumps([said]))
    write(tmp_path / "photo.png", b"\x89PNG\0\0")
    write(tmp_path / ".git/x.md", "Hidden")
    haul = read(tmp_path)
    assert [item.source_type for item in haul.items] == ["mail", "whatsapp", "note", "note", "slack"]
    assert (haul.items[2].place, haul.problems) == ("c/log.txt", [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.eml", "Sign it."),
        ("a.txt", "cut off\n" + MAIL.replace("To:", "MIME-Version: 1.0\nTo:")),
        ("a.zip", b"PK\3\4cut off"),
        ("a.txt", b"\x89PNG\0\0\0\rIHDR\0\0"),
        ("WhatsApp Chat with Ana.txt", "Can you send the lease?"),
        pytest.param("a.md", "word " * 300_000, id="long passage"),
        pytest.param("a.md", "a\n" * 100_001, id="many lines"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_goes_on(tmp_path, name, content):
    write(tmp_path / name, content)
    write(tmp_path / "z.md", "Fine")
    haul = read(tmp_path)
    assert haul.bodies == ["Fine"]
    assert [problem.partition(": ")[0] for problem in haul.problems] == [str(tmp_path / name)]


def test_a_path_that_gives_nothing_says_why(tmp_path):
    assert "does not exist" in read(tmp_path / "gone.md").problems[0]
    assert "no kind that we know" in read(write(tmp_path / "photo.png", b"\x89PNG")).problems[0]
    assert "nothing to read" in read(tmp_path).problems[0]
    assert read(write(tmp_path / "TODO", "Call Ana")).bodies == ["Call Ana"]


@pytest.mark.parametrize("name", ["huge.md", "_chat.txt"])
def test_an_oversized_file_is_refused(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(50 * 1024**2)
    assert "MB of text" in read(tmp_path).problems[0]


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_chat.txt", bytes(41 * 1024**2))
    assert "bomb.zip: It would unpack to 41 MB" in read(tmp_path).problems[0]


def test_links_are_followed_once(tmp_path):
    write(tmp_path / "notes/real/a.md", "Inside")
    write(tmp_path / "elsewhere/b.md", "Outside")
    try:
        for name, target in {"alias": "notes/real", "loop": "notes", "out": "elsewhere", "self": "notes/self"}.items():
            (tmp_path / "notes" / name).symlink_to(tmp_path / target, target_is_directory=True)
    except OSError:
        pytest.skip("This account may not make links.")
    haul = read(tmp_path / "notes")
    assert ([item.place for item in haul.items], haul.problems) == (["real/a.md", "out/b.md"], [])
