"""Whether a host is this machine."""

import ipaddress


def is_this_machine(host: str) -> bool:
    """Names other than localhost are not resolved: what they point to can change."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
