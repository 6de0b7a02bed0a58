"""Fills in an account's options from the known mail providers. `kinds`, `mail.network` and `outgoing` call it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subconscious.core.base.errors import UserError

_IMAP_PORTS = {"tls": 993, "starttls": 143}
_SMTP_PORTS = {"tls": 465, "starttls": 587}
_IMAP_SECURITY = {143: "starttls", 1143: "starttls"}
_SMTP_SECURITY = {465: "tls", 587: "starttls", 25: "starttls"}
_HOST = re.compile(r"(?:[\w-]{1,63}\.){0,20}[\w-]{1,63}\.?|[0-9a-f.]{0,4}:[0-9a-f]{0,4}:[0-9a-f:.]{1,40}")
_GUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


@dataclass(frozen=True, kw_only=True)
class Preset:
    name: str
    # A pattern for the domains of the provider's own addresses.
    domains: str
    host: str
    other_hosts: tuple[str, ...] = ()
    port: int = 993
    smtp_host: str
    smtp_port: int
    # One sentence for a form: where the password comes from.
    password_help: str
    # The user signs in through a browser, with a client id and no password.
    oauth: bool = False
    # The server puts what it sends in the Sent folder.
    files_sent: bool = False


GMAIL = Preset(
    name="Gmail",
    domains=r"gmail\.com|googlemail\.com",
    host="imap.gmail.com",
    other_hosts=("imap.googlemail.com",),
    smtp_host="smtp.gmail.com",
    smtp_port=465,
    password_help="Turn on 2-Step Verification and create an app password at myaccount.google.com/apppasswords.",
    files_sent=True,
)
ICLOUD = Preset(
    name="iCloud",
    domains=r"(icloud|me|mac)\.com",
    host="imap.mail.me.com",
    smtp_host="smtp.mail.me.com",
    smtp_port=587,
    password_help="Create an app-specific password at account.apple.com, under Sign-In and Security.",
)
FASTMAIL = Preset(
    name="Fastmail",
    domains=r"fastmail\.(com|fm|net|org|co\.uk|com\.au|ca|de|es|fr|jp|nl|se|us)",
    host="imap.fastmail.com",
    smtp_host="smtp.fastmail.com",
    smtp_port=465,
    password_help="Create an app password for IMAP and SMTP in Fastmail's Privacy & Security settings.",
)
YAHOO = Preset(
    name="Yahoo",
    # Yahoo Japan is another company.
    domains=r"yahoo\.(?!co\.jp)(com|((co|com)\.)?[a-z]{2})|ymail\.com|rocketmail\.com",
    host="imap.mail.yahoo.com",
    smtp_host="smtp.mail.yahoo.com",
    smtp_port=465,
    password_help="Create an app password at login.yahoo.com/account/security.",
    files_sent=True,
)
MICROSOFT_365 = Preset(
    name="Microsoft 365",
    domains=r".+\.onmicrosoft\.com",
    host="outlook.office365.com",
    other_hosts=("outlook.office.com",),
    smtp_host="smtp.office365.com",
    smtp_port=587,
    password_help="Microsoft takes no password: register an app in Entra and sign in with its client id.",
    oauth=True,
    files_sent=True,
)
OUTLOOK = Preset(
    name="Outlook.com",
    domains=r"(outlook|hotmail|live)\.(com|((co|com)\.)?[a-z]{2})|msn\.com",
    host="outlook.office365.com",
    other_hosts=("imap-mail.outlook.com",),
    smtp_host="smtp-mail.outlook.com",
    smtp_port=587,
    password_help=(
        "Outlook.com takes no password, and a personal account can't register the app that signs in. Register it from "
        "a free Azure account or a work account and use its client id, or forward your mail to another account."
    ),
    oauth=True,
    files_sent=True,
)
PROTON = Preset(
    name="Proton Bridge",
    domains=r"proton\.me|pm\.me|protonmail\.(com|ch)",
    host="127.0.0.1",
    port=1143,
    smtp_host="127.0.0.1",
    smtp_port=1025,
    password_help="Use the password that Proton Bridge shows, and its exported certificate as the CA file.",
    files_sent=True,
)
PRESETS = (GMAIL, ICLOUD, FASTMAIL, YAHOO, MICROSOFT_365, OUTLOOK, PROTON)


def preset_for(address: str, host: str | None = None, port: int | None = None) -> Preset | None:
    """The provider of an address or, where a host is given, of that host."""
    _, at, domain = address.strip().lower().rpartition("@")
    own = next((preset for preset in PRESETS if at and re.fullmatch(preset.domains, domain)), None)
    if not host:
        return own
    host = host.strip().lower().rstrip(".")
    if host == PROTON.host:  # Anything may listen on this machine, so the host alone proves nothing.
        return PROTON if own is PROTON and port in (None, PROTON.port) else None
    return next((p for p in (own, *PRESETS) if p and host in (p.host, *p.other_hosts)), None)


def preset_of(options: Mapping[str, Any]) -> Preset | None:
    """Return the provider for options that `complete_options` has filled in."""
    return preset_for(options["user"], options["host"], options["port"])


def complete_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in and check an account's options. What stays unknown, such as an SMTP server, is left out."""
    given = {key: value.strip() if isinstance(value, str) else value for key, value in options.items()}
    done: dict[str, Any] = {key: value for key, value in given.items() if value not in (None, "")}
    _check(done)
    preset: Preset | None
    if "host" not in done and "client_id" in done:
        preset = preset_for(done["user"]) or MICROSOFT_365
    else:
        preset = preset_for(done["user"], done.get("host"), done.get("port"))
    if preset:
        _apply(preset, done)
    if "host" not in done:
        raise UserError(f"The mail server of {done['user']} is not a known one.", "Name it with --host.")
    done.setdefault("port", _IMAP_PORTS[done.get("security", "tls")])
    done.setdefault("security", _IMAP_SECURITY.get(done["port"], "tls"))
    if "smtp_host" in done:
        done.setdefault("smtp_port", _SMTP_PORTS[done.get("smtp_security", "starttls")])
        if done["smtp_port"] in _SMTP_SECURITY:
            done.setdefault("smtp_security", _SMTP_SECURITY[done["smtp_port"]])
    elif "smtp_port" in done or "smtp_security" in done:
        raise UserError("The SMTP options name no server.", "Name it with --smtp-host.")
    return done


def _apply(preset: Preset, options: dict[str, Any]) -> None:
    if preset.oauth and "client_id" not in options:
        raise UserError(preset.password_help, "Give it with --client-id.")
    if "client_id" in options and not preset.oauth:
        raise UserError(f"{preset.name} does not use Microsoft sign-in.", "Leave out --client-id.")
    options.setdefault("host", preset.host)
    # Bridge keeps its ports whichever security it is set to. Elsewhere the security picks the port.
    if preset is PROTON or "security" not in options:
        options.setdefault("port", preset.port)
    is_own_smtp = options.setdefault("smtp_host", preset.smtp_host) == preset.smtp_host
    if is_own_smtp and (preset is PROTON or "smtp_security" not in options):
        options.setdefault("smtp_port", preset.smtp_port)


def _check(options: dict[str, Any]) -> None:
    """Reject invalid options and normalise the rest in place."""
    user = options.get("user")
    if not (isinstance(user, str) and user.isprintable()):
        raise UserError("A mail account needs its address or login.", "Give it with --user.")
    for prefix in ("", "smtp_"):
        flag = "--" + prefix.replace("_", "-")
        if (key := prefix + "host") in options:
            options[key] = str(options[key]).lower()
            if not _HOST.fullmatch(options[key]):
                raise UserError(
                    f"{flag}host is not a host name.",
                    f"Give the name alone, like mail.example.org, and the port with {flag}port.",
                )
        if (key := prefix + "port") in options:
            port = str(options[key])
            if not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536):
                raise UserError(f"{flag}port is not a port.", "Give a number from 1 to 65535.")
            options[key] = int(port)
        if (key := prefix + "security") in options:
            options[key] = str(options[key]).lower()
            if options[key] not in _IMAP_PORTS:
                raise UserError(f"{flag}security is not a known kind.", "Choose tls or starttls.")
    if "client_id" in options and not _GUID.fullmatch(str(options["client_id"])):
        raise UserError("--client-id is not a client id.", "Copy the Application (client) ID of your app in Entra.")
    options |= certificate_option(options)


def certificate_option(options: Mapping[str, Any]) -> dict[str, str]:
    """Return the `ca_file` option, if there is one, with its whole path. Calendars take it too."""
    if "ca_file" not in options:
        return {}
    path = Path(options["ca_file"]).expanduser().absolute()
    if not path.is_file():
        raise UserError(f"The certificate file {path} does not exist.", "Check --ca-file.")
    return {"ca_file": str(path)}
