import threading

import pytest

from subconscious.desktop.system import notifier as module
from subconscious.desktop.system.notifier import Notification, Notifier


class Service:
    """Stands in for the system's notification service. The user presses the first button at once."""

    def __init__(self, capabilities, authorised=True):
        self.authorised = authorised
        # As on macOS, a set of titles keeps the identifiers that it was first sent with.
        self.categories = {}
        self.capabilities = capabilities
        self.texts = []

    async def get_capabilities(self):
        if self.capabilities is None:
            raise ConnectionError
        return self.capabilities

    async def request_authorisation(self):
        return self.authorised

    async def send(self, title, text, on_clicked, buttons):
        self.texts.append(text)
        pressed = self.categories.setdefault(tuple(each.title for each in buttons), buttons[0].identifier)
        for button in buttons:
            if button.identifier == pressed:
                button.on_pressed()


@pytest.mark.parametrize(("markup", "sent"), [(True, "&lt;b&gt;R&amp;D"), (False, "<b>R&D")])
def test_text_stays_text_and_a_button_answers_on_the_ui_thread(qtbot, qapp, monkeypatch, markup, sent):
    async def reads_markup():
        return markup

    monkeypatch.setattr(module, "_reads_markup", reads_markup)
    notifier, threads = Notifier(qapp), []
    service = notifier._native = Service({"buttons"})
    notifier.send(Notification("Title", "<b>R&D", list, {"Skip": lambda: threads.append(threading.current_thread())}))
    qtbot.waitUntil(lambda: bool(threads), timeout=60_000)
    assert (service.texts, threads) == ([sent], [threading.main_thread()])


def test_the_buttons_of_later_notifications_work_too(qtbot, qapp, monkeypatch):
    async def reads_markup():
        return False

    monkeypatch.setattr(module, "_reads_markup", reads_markup)
    notifier, pressed = Notifier(qapp), []
    notifier._native = Service({"buttons"})
    for number in range(2):
        notifier.send(Notification("Title", "Text", list, {"Skip": lambda number=number: pressed.append(number)}))
    qtbot.waitUntil(lambda: pressed == [0, 1], timeout=60_000)


def test_one_that_the_system_may_not_show_waits_in_the_tray(desk):
    tray, opened = desk.start().shell.tray, []
    tray.show_fallback(Notification("R&D is late", "Text", lambda: opened.append(True)))
    [entry] = [each for each in tray.menu.actions() if each.text() == "R&&D is late"]
    assert (entry.isVisible(), tray.state) == (True, "attention")
    entry.trigger()
    assert (opened, entry.isVisible(), tray.state) == ([True], False, "idle")


@pytest.mark.parametrize("service", [Service(set()), Service(None), Service({"buttons"}, authorised=False)])
def test_without_a_service_or_consent_it_is_handed_back_for_the_tray(qtbot, qapp, service):
    notifier, notification = Notifier(qapp), Notification("Title", "Text", list)
    notifier._native = service
    with qtbot.waitSignal(notifier.unsupported, timeout=60_000) as handed_back:
        notifier.send(notification)
    assert handed_back.args == [notification]
