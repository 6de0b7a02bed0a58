"""Passwords and tokens. They live in the OS keyring and nowhere else."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import keyring
from keyring.errors import InitError, KeyringError, KeyringLocked, NoKeyringError

from subconscious.core.errors import SignInError, SourceError

# A Windows credential holds 1,280 UTF-16 units, so longer secrets are stored in parts.
PART_LENGTH = 600


class Secret:
    """One named secret. Calls can block on an unlock prompt, so keep them off the UI thread."""

    def __init__(self, service: str, name: str) -> None:
        self._service = service
        self._name = name
        self.variable = "SUBCONSCIOUS_SECRET_" + re.sub(r"[^A-Z0-9]", "_", name.upper())

    @property
    def in_environment(self) -> bool:
        return bool(os.environ.get(self.variable))

    def find(self) -> str | None:
        """The secret from the environment, else from the keyring, or None."""
        if self.in_environment:
            return os.environ[self.variable]
        with self._explained():
            return "".join(value for _, value in self._parts()) or None

    def get(self) -> str:
        value = self.find()
        if value is None:
            raise SignInError(
                f"The keyring holds no password or token for {self._name}.",
                "Reconnect it to store one.",
            )
        return value

    def set(self, value: str) -> None:
        parts = [value[start : start + PART_LENGTH] for start in range(0, len(value), PART_LENGTH)]
        with self._explained():
            stale = [account for account, _ in self._parts()][len(parts) :]
            for number, part in enumerate(parts):
                keyring.set_password(self._service, self._account(number), part)
            for account in stale:
                keyring.delete_password(self._service, account)

    def delete(self) -> None:
        self.set("")

    def _account(self, number: int) -> str:
        return f"{self._name}\n{number}" if number else self._name

    def _parts(self) -> Iterator[tuple[str, str]]:
        for account in map(self._account, count()):
            value = keyring.get_password(self._service, account)
            if value is None:
                return
            yield account, value

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except NoKeyringError as error:
            raise SourceError(
                "This system has no keyring to keep passwords in.",
                f"Install and unlock GNOME Keyring or KWallet or, on a server, set {self.variable}.",
            ) from error
        except (KeyringLocked, InitError) as error:
            raise SourceError("The keyring is locked.", "Unlock it and try again.") from error
        except (KeyringError, OSError) as error:
            raise SourceError(f"The keyring failed: {error}.", "Check that it is running.") from error
