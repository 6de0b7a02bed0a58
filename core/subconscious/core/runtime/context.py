"""Bundles one home's settings, store, clock and models. The facades pass it to every job and service."""

from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from subconscious.core.base.clock import Clock
from subconscious.core.base.home import Home
from subconscious.core.base.once import once
from subconscious.core.base.settings import Settings
from subconscious.core.base.settings_file import SettingsFile
from subconscious.core.domain.identity import Identity
from subconscious.core.domain.source import Source
from subconscious.core.runtime.echoes import Echoes
from subconscious.core.store import Store
from subconscious.core.text.words import caseless

if TYPE_CHECKING:  # slow to import, and readers of the store need none of them
    from subconscious.core.base.secrets import Secret
    from subconscious.core.inference.gateway import Inference
    from subconscious.core.runtime.notices import Notices
    from subconscious.core.sources.protocol import SourceConfig
    from subconscious.models.worker import Worker

_identity_of = lru_cache(maxsize=1)(Identity)


class Context:
    def __init__(self, home: Home, clock: Clock, worker: "Worker | None" = None) -> None:
        home.create()
        self.home = home
        self.clock = clock
        self.settings_file = SettingsFile(home.settings)
        self.settings_file.create()
        self.store = Store(home)
        self.echoes = Echoes(self.store.db)
        self._worker = worker

    @once
    def notices(self) -> "Notices":
        from subconscious.core.runtime.notices import Notices

        return Notices(self.store.db, self.settings_file, self.now)

    @property
    def settings(self) -> Settings:
        return self.settings_file.current

    @property
    def identity(self) -> Identity:
        return _identity_of(self.settings.me)

    @once
    def inference(self) -> "Inference":
        from subconscious.core.inference.gateway import Inference
        from subconscious.models.worker import Worker

        return Inference(self, self._worker or Worker())

    @once
    def fitter(self) -> "Worker":
        """Learning has its own process, so that NumPy stays out of this one and a click waits for no model."""
        from subconscious.models.worker import FITTER_IDLE_SECONDS, Worker

        return self._worker or Worker(FITTER_IDLE_SECONDS)

    def now(self) -> datetime:
        """In the user's time zone."""
        return self.clock.now(self.settings.zone)

    def horizon(self) -> datetime | None:
        """While history is replayed, items dated after this are left for a later run."""
        return self.now() if self.clock.frozen else None

    def secret(self, name: str) -> "Secret":
        from subconscious.core.base.secrets import Secret

        return Secret(self.home.keyring_service, name)

    def endpoint_key(self) -> "Secret":
        """The key is stored per host, so that a new address is never sent the key of the old one."""
        return self.secret(f"endpoint:{urlsplit(self.settings.deep_endpoint).hostname}")

    def source_config(self, source: Source) -> "SourceConfig":
        from subconscious.core.sources.protocol import SourceConfig

        settings = self.settings
        return SourceConfig(
            options=source.options,
            secret=self.secret(source.name),
            now=self.now(),
            zone=settings.zone,
            since=source.since,
            cursor=self.store.sources.cursor(source.id),
            excluded=frozenset(map(caseless, source.exclude + settings.exclude)),
            me=settings.me,
            stored_events=lambda: self.store.sources.events(source.id),
            stored_with_link=lambda ending: self.store.sources.with_link(source.id, ending),
        )

    def stop_models(self) -> None:
        if "inference" in vars(self):
            self.inference.worker.close()
        if "fitter" in vars(self):
            self.fitter.close()
