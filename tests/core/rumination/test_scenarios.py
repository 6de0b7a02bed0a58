from tests.evaluation.rumination import DATA, replay, summary


def test_the_evaluation_replays_a_scenario_and_counts_what_was_caught(worker, monkeypatch):
    monkeypatch.setattr("tests.evaluation.scenario.CYCLE_HOURS", (23,))
    # Its distractions are a trouble that is fixed and a request that is met, so neither may interrupt.
    worker.marks |= {
        "CI is a bit slow this morning, looking": ["trouble"],
        "CI fixed, it was a cache miss": ["settled"],
    }
    worker.verdicts["Here it is, sorry for the wait."] = "delivered"
    result = replay(DATA / "tuning" / "startup.toml", worker)
    assert "caught 2 of 2 (100%); 0 of them only as overdue on Today; 0 false in 2.0 weeks" in summary([result])
