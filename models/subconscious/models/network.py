"""Provides TLS contexts and a loopback check to all network clients, here and in core's sources."""

import ipaddress
import ssl
import sys
from functools import cache

import certifi


def tls_context(ca_file: str | None = None) -> ssl.SSLContext:
    """Trusts the system's roots, where a company puts its own, and certifi's: a bundled Python may find no others."""
    if sys.platform == "darwin" and not ca_file:
        # OpenSSL can't see the keychain.
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    if ca_file:
        # The file may hold the server's own certificate and not its issuer's.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_verify_locations(ca_file)
    return context


@cache
def https_context() -> ssl.SSLContext:
    """Cached, since the roots are slow to load. Don't use it for mail: HTTP clients set their ALPN protocol on it."""
    return tls_context()


def is_this_machine(host: str) -> bool:
    """Names other than localhost are not resolved: what they point to can change."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
