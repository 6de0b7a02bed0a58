from contextlib import suppress
from types import SimpleNamespace

import keyring
import pytest
from jaraco.functools import once
from keyring.backends import fail
from keyring.errors import KeyringLocked

from subconscious.core.base.errors import SignInError, SourceError
from subconscious.core.base.secrets import Secret


@pytest.fixture(params=["linux", "darwin", "win32"])
def platform(request, monkeypatch):
    monkeypatch.setattr("subconscious.core.base.secrets.sys", SimpleNamespace(platform=request.param))
    return request.param


def store_as_version_0_1(keyring, value):
    for number, start in enumerate(range(0, len(value), 600)):
        keyring.passwords["test", f"work\n{number}" if number else "work"] = value[start : start + 600]


def test_a_long_secret_is_split_only_for_windows_and_leaves_nothing_behind(memory_keyring, platform):
    secret = Secret("test", "work")
    secret.set("t" * 5000)
    assert secret.get() == "t" * 5000
    assert max(map(len, memory_keyring.passwords.values())) == (600 if platform == "win32" else 5000)
    secret.set("short")
    assert list(memory_keyring.passwords.values()) == ["short"]
    secret.delete()
    assert not memory_keyring.passwords
    with pytest.raises(SignInError):
        secret.get()


@pytest.mark.parametrize("new", ["short", "n" * 600, "n" * 1500], ids=len)
@pytest.mark.parametrize("released", [False, True])
def test_a_write_that_stops_anywhere_leaves_the_old_secret_or_the_new(memory_keyring, platform, released, new):
    secret, old = Secret("test", "work"), "".join(map(str, range(700)))

    def failing_after(steps, name):
        def call(*arguments):
            steps.pop()
            return getattr(type(memory_keyring), name)(memory_keyring, *arguments)

        return call

    for allowed in range(12):
        memory_keyring.passwords.clear()
        store_as_version_0_1(memory_keyring, old) if released else secret.set(old)
        assert secret.get() == old
        with pytest.MonkeyPatch.context() as patch, suppress(SourceError):
            steps = [None] * allowed
            for name in ("set_password", "delete_password"):
                patch.setattr(memory_keyring, name, failing_after(steps, name))
            secret.set(new)
        assert secret.get() in (old, new)
    assert secret.get() == new
    secret.delete()
    assert not memory_keyring.passwords


def test_without_a_keyring_the_remedy_names_the_variable_that_serves(monkeypatch):
    keyring.set_keyring(fail.Keyring())
    with pytest.raises(SourceError, match=r"no keyring.*SUBCONSCIOUS_SECRET_MY_WORK"):
        Secret("test", "my work").get()
    monkeypatch.setenv("SUBCONSCIOUS_SECRET_MY_WORK", "hunter2")
    assert Secret("test", "my work").get() == "hunter2"


def test_a_keyring_that_starts_after_the_app_is_found(memory_keyring, monkeypatch):
    memory_keyring.set_password("test", "work", "hunter2")
    present = [fail.Keyring()]
    monkeypatch.setattr("keyring.backend.get_all_keyring", once(lambda: list(present)))
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND", raising=False)
    monkeypatch.setattr("keyring.core.load_config", lambda: None)
    keyring.core.init_backend()
    present.insert(0, memory_keyring)
    with pytest.raises(SourceError, match="no keyring"):
        Secret("test", "work").get()
    assert Secret("test", "work").get() == "hunter2"


def test_a_locked_keyring_is_not_a_missing_password(memory_keyring, monkeypatch):
    def locked(service, username):
        raise KeyringLocked

    monkeypatch.setattr(memory_keyring, "get_password", locked)
    with pytest.raises(SourceError, match="locked") as raised:
        Secret("test", "work").get()
    assert not isinstance(raised.value, SignInError)
