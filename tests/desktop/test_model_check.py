from subconscious.models.language import ModelError


def test_the_check_names_a_failure_and_then_gives_its_verdict(desk, app, inbox, worker):
    app.set_setting("inference", True)
    desk.start().page("Settings").switcher.setCurrentIndex(1)
    worker.language.respond = lambda question: ModelError("It ran out of memory.")
    desk.click("Check")
    assert desk.says("ran out of memory")
    worker.language.respond = lambda question: "Yes"
    desk.click("Check")
    assert desk.says("Not trusted with matching messages to your tasks")
    assert not desk.says("ran out of memory")
