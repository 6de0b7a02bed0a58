def test_an_empty_home_has_empty_lists_and_no_context(cli):
    assert cli.json("insights") == cli.json("threads") == []
    assert (cli("context").code, cli("context").out) == (0, "")


def test_lists_hold_the_documented_fields_newest_first(days, cli):
    days.zero_spend(4)
    insights, (thread,) = cli.json("insights"), cli.json("threads")
    assert [(each["score"], each["kept"]) for each in insights] == [(5, True), (5, True), (4, True), (3, False)]
    assert {"id", "text", "reason"} <= insights[0].keys()
    assert {"quote", "message"} <= insights[0]["evidence"][0].keys() & thread["evidence"][0].keys()
    assert (thread["tier"], thread["cycles"], thread["ended_reason"]) == ("preconscious", 3, None)
    assert len(cli.json("insights", "--limit", 1)) == 1
    assert len(cli.json("insights", "--min-score", 4)) == 3
    assert thread["text"] in cli("context").out
    assert "Hosting spend: $43" in cli("threads", "show", thread["id"]).out


def test_threads_and_insights_are_judged_and_dismissed(days, cli):
    thread = days.zero_spend(4)
    assert cli.json("insights", "good-catch", days.log[-1].id)["feedback"] == "good_catch"
    assert cli.json("threads", "dismiss", thread.id)["ended_reason"] == "dismissed"
    assert cli("context").out == ""
    assert cli.json("threads", "not-useful", thread.id)["feedback"] == "not_useful"
    missing = cli("threads", "dismiss", 99)
    assert (missing.code, "no thread 99" in missing.err) == (1, True)
