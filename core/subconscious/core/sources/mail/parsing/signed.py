"""Takes the content out of an opaque S/MIME signature. `mime` calls it."""

import re

_ENTITY = re.compile(rb"\r?\n|[!-9;-~]{1,100}:")


def signed_entity(data: bytes) -> bytes | None:
    """The MIME entity inside, or None if it is encrypted, damaged or a signed file. The signature is not checked."""
    from asn1crypto.cms import ContentInfo  # seldom needed

    try:
        info = ContentInfo.load(data)
        if info["content_type"].native != "signed_data":
            return None
        content = info["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, LookupError, RecursionError):
        return None
    return content if isinstance(content, bytes) and _ENTITY.match(content) else None
