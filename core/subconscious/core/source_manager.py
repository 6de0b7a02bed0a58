"""Adding, testing, changing and removing sources, and importing files."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from subconscious.core import settings
from subconscious.core.clock import parse_past
from subconscious.core.context import Context
from subconscious.core.errors import SourceError, UserError
from subconscious.core.index.intake import Exclusions, Intake
from subconscious.core.records import IMPORT_KIND, Source
from subconscious.core.rumination.buffer import write_buffer_file
from subconscious.core.sources.kinds import SOURCE_KINDS

FIRST_SYNC = timedelta(days=14)
MAX_NAME_LENGTH = 60
SWITCHES = ("paused", "share", "agent_written", "remote_ok")
KEYS = (*SWITCHES, "exclude", "since", "date_order")


class SourceManager:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def all(self) -> list[Source]:
        return [source for source in self._store.sources.all() if not source.removed]

    def named(self, name: str) -> Source:
        """A removed source can still be named, for its kept messages."""
        source = self._store.sources.named(name)
        if source is None:
            raise UserError(f"There is no source called {name!r}.", "`subconscious source list` shows them.")
        return source

    def prepare(self, kind: str, name: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """Check a new source before its secret is asked for, and return its options, filled in."""
        if kind not in SOURCE_KINDS:
            raise UserError(f"{kind!r} is not a kind of source.", f"Choose one of {', '.join(SOURCE_KINDS)}.")
        existing = self._store.sources.named(_checked_name(name))
        if existing and not (existing.removed and existing.kind == kind):
            raise UserError(
                f"There is already a source called {existing.name}.",
                "Choose another name, or give it a new secret with `subconscious source reconnect`.",
            )
        given = {key: value for key, value in options.items() if value not in (None, "")}
        if stray := [key for key in given if key not in SOURCE_KINDS[kind].options]:
            raise UserError(f"A source of kind {kind} takes no {stray[0].replace('_', '-')}.", "Leave it out.")
        return dict(SOURCE_KINDS[kind].complete(given))

    def secret_needed(self, kind: str, name: str, options: Mapping[str, Any]) -> str | None:
        """What to ask the user for, if anything. Raises if there is no keyring to put it in."""
        secret = self._context.secret(name.strip())
        if not SOURCE_KINDS[kind].secret or secret.in_environment:
            return None
        secret.find()
        return None if options.get("client_id") else SOURCE_KINDS[kind].secret

    def secret_help(self, kind: str, options: Mapping[str, Any]) -> str:
        """Where the password or token comes from."""
        return SOURCE_KINDS[kind].secret_help(options)

    def add(
        self,
        kind: str,
        name: str,
        options: Mapping[str, Any],
        *,
        secret: str | None = None,
        me: Sequence[str] = (),
        since: datetime | None = None,
        show: Callable[[str], None] = lambda instruction: None,
    ) -> Source:
        """Stores the source without reaching it: `test` does that. `show` gets sign-in instructions."""
        name, options = name.strip(), self.prepare(kind, name, options)
        self._store_secret(kind, name, options, secret, show)
        own_address = [options["user"]] if "@" in options.get("user", "") else []
        self._context.settings_file.add_me([*me, *own_address])
        now = self._context.now()
        return self._store.sources.save(
            name,
            kind=kind,
            options=options,
            added=now,
            since=since or now - FIRST_SYNC,
            agent_written=kind == "folder" and _by_agent(Path(options["path"])),
            removed=False,
            cursor={},
        )

    def reconnect(self, name: str, secret: str | None, show: Callable[[str], None] = lambda instruction: None) -> None:
        source = self.live(name)
        self._store_secret(source.kind, source.name, source.options, secret, show)
        self._store.sources.update(source.id, failures=0)

    def test(self, name: str) -> Sequence[str]:
        """Returns who the user is there. Raises `SourceError` with the cause and the remedy."""
        source = self.live(name)
        me = SOURCE_KINDS[source.kind].collector(self._context.visit(source)).check()
        self._context.settings_file.add_me(me)
        return me

    def set(self, name: str, key: str, value: Any) -> Source:
        source, key = self.named(name), key.strip().lower().replace("-", "_")
        if key in ("remote_ok", "date_order") and source.kind != "folder":
            raise UserError(f"{key} is for watched folders, and {source.name} is not one.")
        if key == "agent_written" and source.kind not in ("folder", IMPORT_KIND):
            raise UserError(f"agent_written is for folders of notes, and {source.name} is not one.")
        changes: dict[str, Any]
        if key in SWITCHES:
            changes = {key: settings.checked(key, value, settings.switch)}
        elif key == "exclude":
            # From the start again, so that what is no longer left out is fetched.
            changes = {key: settings.checked(key, value, settings.text_list)}
            changes |= {} if {*source.exclude} <= {*changes[key]} else {"cursor": {}}
        elif key == "since":
            changes = {key: parse_past(value, self._context.now())}
        elif key == "date_order":
            changes = {"options": {**source.options, key: settings.checked(key, value, settings.date_order) or None}}
        else:
            raise UserError(f"A source has no key {key!r}.", f"Choose one of {', '.join(KEYS)}.")
        changed = self._store.sources.save(source.name, **changes)
        write_buffer_file(self._context)
        return changed

    def erase_excluded(self, name: str) -> int:
        """Erase what was stored before it was left out."""
        source = self.named(name)
        exclusions = Exclusions(source.exclude + self._context.settings.exclude)
        erased = self._store.messages.release(source.id, exclusions.match)
        self.scrub()
        return erased

    def remove(self, name: str, erase: bool) -> int:
        """Its secret goes either way. Returns the number of messages erased."""
        source = self.named(name)
        if source.live and SOURCE_KINDS[source.kind].secret:
            # Where there is no keyring, there is nothing in it to delete.
            with suppress(SourceError):
                self._context.secret(source.name).delete()
        if not erase:
            self._store.sources.update(source.id, removed=True, share=False, remote_ok=False, error=None, failures=0)
            write_buffer_file(self._context)
            return 0
        with self._store.db.transaction():
            erased = self._store.messages.release(source.id)
            self._store.sources.delete(source.id)
        self.scrub()
        return erased

    def import_paths(
        self,
        paths: Sequence[Path],
        name: str | None = None,
        me: Sequence[str] = (),
        date_order: str | None = None,
        progress: Callable[[int], None] = lambda seen: None,
    ) -> Intake:
        """Stores files for the next index run. One that fails is named in `problems`; the rest go on."""
        from subconscious.core.sources.files import read_path

        order = settings.checked("--date-order", date_order or "", settings.date_order)
        self._context.settings_file.add_me(me)
        by_agent = all(map(_by_agent, paths))
        name = _checked_name(name or ("agent notes" if by_agent else "imported"))
        now, existing = self._context.now(), self._store.sources.named(name)
        if existing and existing.removed and existing.kind == IMPORT_KIND:
            existing = self._store.sources.save(name, removed=False)
        source = existing or self._store.sources.save(
            name, kind=IMPORT_KIND, options={}, added=now, since=now, agent_written=by_agent
        )
        intake = Intake(self._context, source)
        visit = replace(self._context.visit(source), options={"date_order": order or None}, cursor={})
        for path in paths:
            for batch in read_path(path, visit):
                intake.store(replace(batch, cursor=None))
                progress(intake.seen)
        if not existing and not intake.seen:
            self._store.sources.delete(source.id)
        elif source.snapshot and intake.seen:
            self._store.sources.update(source.id, last_attempt=now, last_success=now)
        return intake

    def live(self, name: str) -> Source:
        source = self.named(name)
        if not source.live:
            raise UserError(f"{source.name} is not a live source, so there is nothing to reach.")
        return source

    def _store_secret(
        self, kind: str, name: str, options: Mapping[str, Any], secret: str | None, show: Callable[[str], None]
    ) -> None:
        if secret:
            self._context.secret(name).set(secret)
        elif options.get("client_id"):
            from subconscious.core.sources.mail.microsoft import sign_in

            sign_in(options, self._context.secret(name), show)
        elif needed := self.secret_needed(kind, name, options):
            raise UserError(f"No {needed} was given.", "Enter it when asked, or pass --secret-stdin.")

    def scrub(self) -> None:
        """After an erasure, leave no trace in any of our files."""
        self._store.privacy.forget_question_texts()
        self._store.people.introduce_all()
        self._store.db.scrub()
        write_buffer_file(self._context)
        # Our own backups hold the same messages.
        shutil.rmtree(self._context.home.backups, ignore_errors=True)


def _checked_name(name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()) or "," in name or ":" in name:
        raise UserError(f"A source's name is 1 to {MAX_NAME_LENGTH} characters, with no comma or colon.")
    return name


def _by_agent(path: Path) -> bool:
    from subconscious.core.sources.notes import written_by_agent

    return written_by_agent(path if path.is_dir() else path.parent)
