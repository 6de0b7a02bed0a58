"""Signs in to IMAP for the collector and `outgoing`. Errors never quote the server, which may echo secrets or mail."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, ProtocolError

from subconscious.core.base.errors import SourceError
from subconscious.core.sources.mail import network
from subconscious.core.sources.protocol import NETWORK_TIMEOUT_SECONDS, SourceConfig
from subconscious.models.timeouts import within

# Below this level the library logs all that it sends and receives.
logging.getLogger("imapclient").setLevel(logging.WARNING)

_BUSY = re.compile(r"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG|THROTTLED)\]|too many|bandwidth", re.I)
# Exchange answers any command in one of these ways while it limits an account. The mail that was asked for is fine.
_THROTTLED = re.compile(r"throttl|server unavailable", re.I)
_BACK_OFF = re.compile(r"Backoff Time: (\d{1,9})", re.I)
# A longer pause, or one more, is left to the next run.
MAX_PAUSE_SECONDS, MAX_PAUSES = 60, 3
_DISABLED = re.compile(r"not enabled for IMAP|IMAP access is disabled", re.I)
_PLAIN_LOGIN = re.compile(r"[\w.@+-]+", re.ASCII)

T = TypeVar("T")


def is_refusal(error: Exception) -> bool:
    """Whether the server said no to one command and the connection is still good."""
    is_broken = isinstance(error, IMAPClientAbortError | ProtocolError)
    return isinstance(error, IMAPClientError) and not (is_broken or _THROTTLED.search(str(error)))


def patiently(command: Callable[[], T], keep_alive: Callable[[], None]) -> T:
    """Run a command, again after each short pause that the server asks for."""
    for _ in range(MAX_PAUSES):
        keep_alive()
        try:
            return command()
        except IMAPClientError as error:
            if not (asked := _BACK_OFF.search(str(error))) or int(asked[1]) > 1000 * MAX_PAUSE_SECONDS:
                raise
            time.sleep(int(asked[1]) / 1000)
    return command()


@contextmanager
def imap_session(config: SourceConfig, *, lengthy: bool = False) -> Iterator[IMAPClient]:
    """Connect and sign in. A failure, there or in the body, comes out as a `SourceError`.

    The block has a time limit unless `lengthy` is set, in which case the caller must watch for hangs.
    """
    options = network.account_options(config)
    secret = network.credential(config, options)
    context = network.tls_context(options)
    connect = partial(
        IMAPClient,
        options["host"],
        options["port"],
        ssl=options["security"] == "tls",
        ssl_context=context,
        timeout=NETWORK_TIMEOUT_SECONDS,
    )
    client, greeted = None, False
    try:
        client = within(network.STEP_SECONDS, connect)
        client.normalise_times = False
        with network.time_limit(client.socket):
            if options["security"] == "starttls":
                client.starttls(context)
            greeted = True
            _sign_in(client, options, secret)
        with nullcontext() if lengthy else network.time_limit(client.socket):
            yield client
        with suppress(OSError, IMAPClientError), network.time_limit(client.socket):
            client.logout()
    except (OSError, IMAPClientError, ValueError) as error:
        raise _explain(error, options, greeted) from None
    finally:
        if client:
            with suppress(OSError):
                client.shutdown()


def _sign_in(client: IMAPClient, options: Mapping[str, Any], secret: str) -> None:
    user = options["user"]
    needs_sasl = not (secret.isascii() and _PLAIN_LOGIN.fullmatch(user))
    try:
        if "client_id" in options:
            client.oauth2_login(user, secret)
        elif client.has_capability("AUTH=PLAIN") and (needs_sasl or client.has_capability("LOGINDISABLED")):
            client.plain_login(user, secret)
        elif client.has_capability("AUTH=LOGIN") and needs_sasl:
            answers = iter([user, secret])
            client.sasl_login("LOGIN", lambda _: next(answers, None))
        else:
            client.login(user, secret)
    except UnicodeEncodeError:
        raise SourceError(
            f"{options['host']} takes only ASCII in a login and password.", "Use an app password."
        ) from None
    except IMAPClientError as error:
        # The library reports a dropped connection as a failed login too.
        if isinstance(error.__context__, IMAPClientAbortError):
            raise error.__context__ from None
        raise _known_cause(error, options) or network.refused_sign_in(options, options["host"]) from None


def _known_cause(error: Exception, options: Mapping[str, Any]) -> SourceError | None:
    host, words = options["host"], str(error)
    if "authenticated but not connected" in words.lower():
        return SourceError(
            f"Microsoft accepted the sign-in but did not open the mailbox of {options['user']}.",
            "Check that IMAP is on for it and that you signed in with this address. It can also pass by itself.",
        )
    if _DISABLED.search(words):
        return SourceError(f"IMAP is off for {options['user']}.", "Turn it on, or ask your administrator to.")
    if _BUSY.search(words) or _THROTTLED.search(words):
        return SourceError(f"{host} is busy or is limiting this account.", "Try again later.")
    return None


def _explain(error: Exception, options: Mapping[str, Any], greeted: bool) -> SourceError:
    host, port = options["host"], options["port"]
    if known := _known_cause(error, options):
        return known
    if isinstance(error, CapabilityError) and not greeted:
        return SourceError(
            f"{host}:{port} does not offer STARTTLS, so the password was not sent.",
            "Use its TLS port, usually 993, with --security tls.",
        )
    if greeted and is_refusal(error):
        return SourceError(f"{host} refused a request.", "Try again later.")
    if greeted and isinstance(error, ProtocolError | ValueError):
        return SourceError(f"{host} sent a reply that could not be read.", "Try again later.")
    return network.connection_failure(error, host, port, flag="--", greeted=greeted)
