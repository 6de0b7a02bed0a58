"""Sends native notifications for `shell`, with buttons where the system supports them."""

import asyncio
import html
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from subconscious.core.app import log
from subconscious.desktop.theme import APP_ICON

if TYPE_CHECKING:
    from desktop_notifier import DesktopNotifier

Callback = Callable[[], object]


@dataclass(frozen=True)
class Notification:
    title: str
    text: str
    clicked: Callback
    buttons: Mapping[str, Callback] = field(default_factory=dict)


class Notifier(QObject):
    """Loads its library and event loop on the first notification. Callbacks run on the UI thread."""

    # Emitted when the system can't show a notification, as for an app outside a bundle on macOS.
    unsupported = Signal(object)
    _answered = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._answered.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def send(self, notification: Notification) -> None:
        asyncio.run_coroutine_threadsafe(self._send(notification), self._loop)

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        return loop

    @cached_property
    def _native(self) -> "DesktopNotifier":
        from desktop_notifier import DesktopNotifier, Icon

        return DesktopNotifier("Subconscious", Icon(path=APP_ICON))

    async def _send(self, notification: Notification) -> None:
        try:
            from desktop_notifier import Button

            # Without the user's consent, the library would report success and show nothing. It asks them only once.
            if await self._native.get_capabilities() and await self._native.request_authorisation():
                text = html.escape(notification.text, quote=False) if await _reads_markup() else notification.text
                await self._native.send(
                    notification.title,
                    text,
                    on_clicked=partial(self._answered.emit, notification.clicked),
                    # macOS keeps the identifiers that it first saw with these titles, so they must never change.
                    buttons=[
                        Button(name, partial(self._answered.emit, call), identifier=name)
                        for name, call in notification.buttons.items()
                    ],
                )
                return
        except Exception as error:
            log.warning("The system's notifications failed (%s).", type(error).__name__)
        self._answered.emit(lambda: self.unsupported.emit(notification))

    def _call(self, callback: Callback) -> None:
        callback()


async def _reads_markup() -> bool:
    """Whether the server parses markup. Most on Linux do, and the library neither escapes text nor reports this."""
    if sys.platform != "linux":
        return False
    from dbus_fast import Message
    from dbus_fast.aio import MessageBus

    bus, service = await MessageBus().connect(), "org.freedesktop.Notifications"
    try:
        reply = await bus.call(Message(service, "/org/freedesktop/Notifications", service, "GetCapabilities"))
        return "body-markup" in reply.body[0]
    finally:
        bus.disconnect()
