"""Provides verified TLS, credentials and readable connection errors to the IMAP and SMTP code."""

import errno
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from subconscious.core.base.errors import SignInError, SourceError, UserError
from subconscious.core.sources.mail.presets import complete_options, preset_of
from subconscious.core.sources.protocol import SourceConfig
from subconscious.models import network

# The time limit for signing in, or for storing or sending one mail, even if the server keeps sending slowly.
STEP_SECONDS = 90
# OpenSSL's verification results.
_OUT_OF_DATE = (9, 10)
_OTHER_NAME = (62, 64)


def account_options(config: SourceConfig) -> dict[str, Any]:
    try:
        return complete_options(config.options)
    except UserError as error:
        raise SourceError(error.problem, error.remedy) from error


def tls_context(options: Mapping[str, Any]) -> ssl.SSLContext:
    path = options.get("ca_file")
    try:
        return network.tls_context(path)
    except OSError as error:
        raise SourceError(f"No certificate could be read from {path}.", "Give a PEM file with --ca-file.") from error


@contextmanager
def time_limit(connection: Callable[[], socket.socket | None]) -> Iterator[None]:
    """Shut down the socket if the block takes over `STEP_SECONDS`. The block then fails as on a disconnect."""

    def hang_up() -> None:
        if current := connection():
            with suppress(OSError):
                # Avoid the TLS socket's own shutdown, which would let a write in progress continue unencrypted.
                socket.socket.shutdown(current, socket.SHUT_RDWR)

    timer = threading.Timer(STEP_SECONDS, hang_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def credential(config: SourceConfig, options: Mapping[str, Any]) -> str:
    """The password or, for Microsoft sign-in, a current access token."""
    if "client_id" in options:
        from subconscious.core.sources.mail.microsoft import access_token  # msal is slow to import

        return access_token(options, config.secret)
    password = config.secret.get().rstrip("\r\n")
    if preset_of(options):
        # These providers make the password, without spaces. They show it in groups, and it is often copied so.
        password = "".join(password.split())
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in password):
        raise SignInError("The password holds a line break or an unreadable character.", "Enter it again.")
    return password


def refused_sign_in(options: Mapping[str, Any], host: str) -> SignInError:
    if "client_id" in options:
        return SignInError(
            f"{host} refused the Microsoft sign-in for {options['user']}.",
            "Reconnect the account, and sign in with that address.",
        )
    preset = preset_of(options)
    return SignInError(
        f"{host} refused the password for {options['user']}.",
        f"Check the login and reconnect with the right password. {preset.password_help if preset else ''}".strip(),
    )


def connection_failure(error: Exception, host: str, port: int, *, flag: str, greeted: bool) -> SourceError:
    """Explain a failure. `flag` is the prefix of the server's options; `greeted` means it answered as a mail server."""
    server = f"{host}:{port}"
    check_settings = f"Check {flag}port and {flag}security (tls or starttls)."
    if isinstance(error, ssl.SSLCertVerificationError):
        if error.verify_code in _OTHER_NAME:
            remedy = f"Give {flag}host the name that the certificate is for."
        elif error.verify_code in _OUT_OF_DATE:
            remedy = "Check this computer's clock, or have the certificate renewed."
        else:
            remedy = "If the server is your own or Proton Bridge, give its certificate with --ca-file."
        cause = error.verify_message.rstrip(".")
        return SourceError(f"The certificate of {server} is not trusted: {cause}.", remedy)
    if isinstance(error, socket.gaierror | UnicodeError) and not greeted:
        return SourceError(f"{host} was not found.", f"Check the network connection and {flag}host.")
    if isinstance(error, ConnectionRefusedError):
        return SourceError(
            f"{server} refused the connection.", f"Check {flag}host and {flag}port, and that it is running."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH):
        return SourceError(f"There is no network route to {host}.", "Check the network connection.")
    if isinstance(error, TimeoutError):
        if greeted:
            return SourceError(f"{server} stopped answering.", "Check the network connection and try again.")
        return SourceError(f"{server} did not answer.", f"Check the network connection. {check_settings}")
    if greeted:
        return SourceError(f"The connection to {server} broke off.", "Check the network and try again.")
    if isinstance(error, ssl.SSLError):
        return SourceError(f"{server} did not start a TLS connection.", check_settings)
    return SourceError(f"{server} did not answer as a mail server of this kind.", check_settings)
