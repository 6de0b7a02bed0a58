import threading

import pytest

from subconscious.desktop.system import notifier as module
from subconscious.desktop.system.notifier import Notification, Notifier


class Service:
    """Stands in for the system's notification service. The user presses the first button at once."""

    def __init__(self, capabilities):
        self.capabilities = capabilities
        self.texts = []

    async def get_capabilities(self):
        if self.capabilities is None:
            raise ConnectionError
        return self.capabilities

    async def send(self, title, text, on_clicked, buttons):
        self.texts.append(text)
        buttons[0].on_pressed()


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


@pytest.mark.parametrize("capabilities", [set(), None])
def test_without_a_service_it_is_handed_back_for_the_tray(qtbot, qapp, capabilities):
    notifier, notification = Notifier(qapp), Notification("Title", "Text", list)
    notifier._native = Service(capabilities)
    with qtbot.waitSignal(notifier.unsupported, timeout=60_000) as handed_back:
        notifier.send(notification)
    assert handed_back.args == [notification]
