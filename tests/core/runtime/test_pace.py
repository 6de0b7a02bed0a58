import pytest

from subconscious.core.runtime.pace import Pace


@pytest.mark.parametrize(
    ("seconds", "done", "left", "phrase"),
    [
        (1, 150, 9000, ""),
        (10, 100, 9000, ""),
        (10, 200, 200, ", under a minute left"),
        (10, 200, 600, ", about 1 minute left"),
        (10, 200, 9000, ", about 15 minutes left"),
        (10, 200, 110_000, ", about 3 hours left"),
    ],
)
def test_the_time_left_follows_the_pace_since_the_first_report(monkeypatch, seconds, done, left, phrase):
    pace, times = Pace(), [500, 500 + seconds]
    with monkeypatch.context() as patched:
        patched.setattr("time.monotonic", lambda: times.pop(0))
        assert [pace.time_left(100, left), pace.time_left(done, left)] == ["", phrase]
