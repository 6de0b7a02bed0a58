"""What every network client shares: whom it trusts, and whether a host is this machine."""

import ipaddress
import ssl
from functools import cache

import certifi


def tls_context() -> ssl.SSLContext:
    """Trusts the system's roots, where a company puts its own, and certifi's: a bundled Python may find no others."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


@cache
def https_context() -> ssl.SSLContext:
    """Shared, since the roots are slow to load. Not for mail: HTTP clients mark it with their protocol."""
    return tls_context()


def is_this_machine(host: str) -> bool:
    """Names other than localhost are not resolved: what they point to can change."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
