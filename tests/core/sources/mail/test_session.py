import socket

import pytest
import trustme

from subconscious.core.errors import SignInError, SourceError
from subconscious.core.sources.mail import session
from subconscious.core.sources.mail.imap import ImapCollector
from tests.support.dovecot import HOST, dovecot
from tests.support.scripted_imap import STALL


def failure(visit):
    with pytest.raises(SourceError) as caught:
        ImapCollector(visit).check()
    assert caught.value.remedy
    return caught.value


@pytest.mark.dovecot
@pytest.mark.parametrize("password", ["pässwörd-密码", 'with "quotes" \\ and spaces'])
def test_any_password_works(server, visit, password):
    user = server.add_user(password=password)
    assert ImapCollector(visit(server.options(user), password)).check() == [user]


@pytest.mark.dovecot
def test_a_non_ascii_password_works_without_sasl_plain(visit):
    with dovecot(mechanisms="login") as server:
        user = server.add_user(password="pässwörd")
        assert ImapCollector(visit(server.options(user), "pässwörd")).check() == [user]


@pytest.mark.dovecot
def test_a_wrong_password(server, user, visit):
    error = failure(visit(server.options(user), "hunter2"))
    assert isinstance(error, SignInError) and "refused the password" in str(error)
    assert "hunter2" not in str(error)


@pytest.mark.dovecot
@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_untrusted_certificate(server, user, visit, security):
    error = failure(visit(server.options(user, security) | {"ca_file": None}))
    assert "not trusted" in error.problem and "--ca-file" in error.remedy


def test_a_certificate_for_another_name(scripted, visit):
    options, commands = scripted({}, name="mail.example.org")
    assert "--host" in failure(visit(options)).remedy
    assert commands == []


@pytest.mark.dovecot
@pytest.mark.parametrize(("port", "security"), [("tls", "starttls"), ("starttls", "tls")])
def test_the_wrong_security_for_a_port(server, user, visit, monkeypatch, port, security):
    monkeypatch.setattr(session, "NETWORK_TIMEOUT_SECONDS", 0.5)
    assert "--security" in failure(visit(server.options(user, port) | {"security": security})).remedy


def test_no_password_goes_to_a_server_without_starttls(scripted, visit):
    options, commands = scripted({}, tls=False)
    assert "does not offer STARTTLS" in failure(visit(options)).problem
    assert set(commands) == {"CAPABILITY"}


def test_a_stall(scripted, visit, monkeypatch):
    monkeypatch.setattr(session, "NETWORK_TIMEOUT_SECONDS", 1)
    options, _ = scripted({"EXAMINE": STALL})
    assert "stopped answering" in failure(visit(options)).problem


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"LOGIN": ""}, "broke off"),
        ({"LOGIN": "TAG NO [UNAVAILABLE] later\r\n"}, "busy"),
        ({"LOGIN": "TAG NO [ALERT] Your account is not enabled for IMAP use\r\n"}, "IMAP is off"),
        ({"EXAMINE": "TAG BAD User is authenticated but not connected.\r\n"}, "did not open the mailbox"),
    ],
)
def test_other_failures_are_not_blamed_on_the_password(scripted, visit, script, cause):
    error = failure(visit(scripted(script)[0]))
    assert cause in error.problem and not isinstance(error, SignInError)


@pytest.mark.parametrize(
    ("error", "cause"), [(socket.gaierror(), "not found"), (ConnectionRefusedError(), "refused the connection")]
)
def test_no_connection(visit, monkeypatch, error, cause):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr(socket, "create_connection", fail)
    assert cause in failure(visit({"user": "ana", "host": HOST, "port": 1})).problem


def test_bad_local_input_is_refused_before_connecting(scripted, visit, tmp_path):
    options, commands = scripted({})
    assert isinstance(failure(visit(options, "two\r\nlines")), SignInError)
    trustme.CA().private_key_pem.write_to_path(tmp_path / "key.pem")
    assert "No certificate" in failure(visit(options | {"ca_file": tmp_path / "key.pem"})).problem
    assert commands == []
