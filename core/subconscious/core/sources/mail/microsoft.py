"""Signs in to Microsoft with the user's own client id, for the source manager and `mail.network`.

The msal token cache is stored as the account's secret.
"""

import logging
import re
import threading
import webbrowser
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
import msal

from subconscious.core.base.errors import SignInError, SourceError
from subconscious.core.base.secrets import Secret
from subconscious.core.sources.protocol import NETWORK_TIMEOUT_SECONDS
from subconscious.models.network import https_context

AUTHORITY = "https://login.microsoftonline.com/common"
SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send"]
BROWSER_SECONDS = 300

# Below this level the library logs its requests and the token cache.
logging.getLogger("msal").setLevel(logging.WARNING)

_RECONNECT = "Reconnect the account to sign in again."
# The problem and remedy for each of Entra's AADSTS error codes.
_CAUSES = {
    (65001, 90094, 90095): (
        "Your organisation has not approved this app for mail.",
        "Ask an administrator to grant it consent, then reconnect.",
    ),
    (530035, 53003): (
        "Your organisation's policy blocks this way of signing in.",
        "Sign in on a computer with a browser, or ask an administrator.",
    ),
    (700016, 700038): ("Microsoft knows no app with this client id.", "Check --client-id."),
    (7000218, 70002): (
        "The app is not registered as a public client.",
        "Turn on 'Allow public client flows' under its Authentication settings.",
    ),
    (50194, 9002331, 9002332): (
        "The app is not registered for this kind of account.",
        "Set its supported account types to any organisation and personal accounts.",
    ),
    (50011, 500113): (
        "The app lacks its redirect address.",
        "Add http://localhost under 'Mobile and desktop applications'.",
    ),
}
# Collecting and sending may refresh at the same time, and one would overwrite the other's token.
_CACHE_LOCK = threading.Lock()


def sign_in(options: Mapping[str, Any], secret: Secret, show: Callable[[str], None]) -> None:
    """Sign in through the browser, else with a code. Blocks until done; `show` is told what to do."""
    cache = msal.SerializableTokenCache()
    with _application(options, cache) as app:
        result = _with_browser(app, options["user"], show) or _with_code(app, show)
    _token(result)
    with _CACHE_LOCK:
        secret.set(cache.serialize())


def access_token(options: Mapping[str, Any], secret: Secret) -> str:
    """A current token, refreshed without the user if need be."""
    with _CACHE_LOCK:
        cache = msal.SerializableTokenCache()
        try:
            cache.deserialize(secret.get())
            accounts = list(cache.search(cache.CredentialType.ACCOUNT))
        except (ValueError, AttributeError):
            accounts = []
        if not accounts:
            raise SignInError(f"{options['user']} is not signed in to Microsoft.", _RECONNECT)
        with _application(options, cache) as app:
            result = app.acquire_token_silent_with_error(SCOPES, accounts[0])
        if cache.has_state_changed and not secret.in_environment:
            secret.set(cache.serialize())
    return _token(result or {})


@contextmanager
def _application(options: Mapping[str, Any], cache: msal.SerializableTokenCache) -> Iterator[Any]:
    try:
        # msal's own client would trust other roots than the rest of the app does.
        with httpx.Client(verify=https_context(), timeout=NETWORK_TIMEOUT_SECONDS, follow_redirects=True) as client:
            yield msal.PublicClientApplication(
                options["client_id"],
                authority=AUTHORITY,
                token_cache=cache,
                instance_discovery=False,
                http_client=client,
            )
    except (OSError, httpx.TransportError):
        raise SourceError(
            "Microsoft's sign-in service could not be reached.", "Check the network connection."
        ) from None
    except (ValueError, RuntimeError, httpx.HTTPError, msal.exceptions.MsalError):
        raise SourceError(
            "Microsoft's sign-in service gave no usable answer.", "Check the network, or try again later."
        ) from None


def _with_browser(app: Any, user: str, show: Callable[[str], None]) -> Any:
    """Sign in through the browser. Returns None if there is no browser or it does not respond."""
    try:
        webbrowser.get()
        show(f"Sign in as {user} in your browser.")
        return app.acquire_token_interactive(
            SCOPES,
            login_hint=user,
            timeout=BROWSER_SECONDS,
            auth_uri_callback=lambda address: show(f"Open this address on this computer: {address}"),
        )
    except (webbrowser.Error, msal.BrowserInteractionTimeoutError, PermissionError):
        return None


def _with_code(app: Any, show: Callable[[str], None]) -> Any:
    flow = app.initiate_device_flow(SCOPES)
    if "user_code" not in flow:
        return flow
    show(f"Open {flow['verification_uri']} on any device and enter the code {flow['user_code']}.")
    return app.acquire_token_by_device_flow(flow)


def _token(result: Mapping[str, Any]) -> str:
    if "access_token" in result:
        return str(result["access_token"])
    error = result.get("error")
    codes = [int(code) for code in re.findall(r"AADSTS(\d{1,9})", result.get("error_description") or "")]
    for known, (problem, remedy) in _CAUSES.items():
        if set(known) & set(codes):
            raise SignInError(problem, remedy)
    if error in ("temporarily_unavailable", "server_error"):
        raise SourceError("Microsoft's sign-in service is unavailable.", "Try again later.")
    if error in ("access_denied", "authorization_declined", "authorization_pending", "expired_token"):
        raise SignInError("The Microsoft sign-in was declined or not finished in time.", _RECONNECT)
    code = f" (AADSTS{codes[0]})" if codes else ""
    raise SignInError(f"The Microsoft sign-in has expired or was refused{code}.", _RECONNECT)
