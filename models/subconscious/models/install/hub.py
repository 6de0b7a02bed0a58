"""Fetches single files from a Hugging Face hub for `download`, with resume and a checksum.

The hub's own client starts again after a kill and cannot be cancelled, so this speaks HTTP itself.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from subconscious.models.catalogue import HubFile
from subconscious.models.language import ModelError
from subconscious.models.network import https_context
from subconscious.models.progress import Reporter
from subconscious.models.timeouts import within

DEFAULT_ENDPOINT = "https://huggingface.co"
DEFAULT_TIMEOUT_SECONDS = 20
MAX_REDIRECTS = 5
# The pauses between attempts that bring no new bytes.
RETRY_SECONDS = (0.5, 2.0, 5.0)
CHUNK_BYTES = 4 << 20
REFUSALS = (401, 403, 404, 410, 451)
# Large files have a SHA-256, small ones the SHA-1 of their git blob.
SHA256_DIGITS = 64
_DIGEST = re.compile(r"[0-9a-f]{64}|[0-9a-f]{40}")


class Refused(ModelError):
    """The hub answered, and does not serve this file."""


class Unreachable(ModelError):
    """The network or the hub is not working now, so it is worth trying again later."""


@dataclass(frozen=True)
class Listing:
    name: str
    url: str
    size: int
    digest: str

    def path_in(self, folder: Path) -> Path:
        """Names the file by its hash, so a file that was replaced on the hub is never resumed from old bytes."""
        return folder / self.digest

    def bytes_in(self, folder: Path) -> int:
        path = self.path_in(folder)
        return path.stat().st_size if path.exists() else 0


@contextmanager
def connect() -> Iterator["Hub"]:
    """Obeys HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HF_HUB_DOWNLOAD_TIMEOUT and the proxy variables."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise ModelError("Downloads are turned off by HF_HUB_OFFLINE. Unset it, or use a GGUF file.")
    endpoint = (os.environ.get("HF_ENDPOINT") or DEFAULT_ENDPOINT).rstrip("/")
    timeout = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    seconds = int(timeout) if timeout.isdecimal() else DEFAULT_TIMEOUT_SECONDS
    headers = {"User-Agent": "subconscious", "Accept-Encoding": "identity"}
    if token := os.environ.get("HF_TOKEN", "").strip():
        # httpx drops this header when a redirect leaves the hub.
        headers["Authorization"] = f"Bearer {token}"
    try:
        with httpx.Client(headers=headers, timeout=seconds, verify=https_context()) as client:
            yield Hub(client, endpoint, seconds)
    except httpx.HTTPStatusError as error:
        raise Unreachable(
            f"The model hub is not working (HTTP {error.response.status_code}). Try again later."
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unreachable(
            f"The connection to the model hub failed ({type(error).__name__}). "
            "Check the network and try again; the download will resume."
        ) from None


class Hub:
    def __init__(self, client: httpx.Client, endpoint: str, timeout_seconds: float) -> None:
        self._client = client
        self._endpoint = endpoint
        self._timeout_seconds = timeout_seconds

    def look_up(self, file: HubFile) -> Listing:
        url = f"{self._endpoint}/{file.repository}/resolve/{file.revision}/{file.name}"
        response = self._send(self._client.build_request("HEAD", url))
        for _ in range(MAX_REDIRECTS):
            # The hub describes a large file in its redirect; the storage behind it has other hashes.
            if response.next_request is None or "x-linked-size" in response.headers:
                break
            response = self._send(response.next_request)
        _check_status(response)
        headers = response.headers
        size = headers.get("x-linked-size") or headers.get("content-length", "")
        tag = headers.get("x-linked-etag") or headers.get("etag", "")
        digest = file.sha256 or tag.removeprefix("W/").strip('"')
        if not size.isdecimal() or not _DIGEST.fullmatch(digest):
            raise Unreachable(
                f"The model hub gave no size or checksum for {file.name}. "
                "Check that no proxy or sign-in page is in the way."
            )
        return Listing(file.name, url, int(size), digest)

    def fetch(self, listing: Listing, folder: Path, reporter: Reporter, title: str) -> Path:
        """Completes and checks the file in `folder`. Its progress is shown under `title`."""
        path = listing.path_in(folder)
        pauses = iter(RETRY_SECONDS)
        furthest = listing.bytes_in(folder)
        while (offset := listing.bytes_in(folder)) < listing.size:
            try:
                self._transfer(listing, path, offset, reporter, f"Downloading {title}")
            except (httpx.TransportError, httpx.HTTPStatusError):
                if listing.bytes_in(folder) > furthest:
                    furthest, pauses = listing.bytes_in(folder), iter(RETRY_SECONDS)
                if (pause := next(pauses, None)) is None:
                    raise
                reporter.pause(pause)
        if file_digest(path, reporter, f"Checking {title}", len(listing.digest)) != listing.digest:
            path.unlink()
            raise ModelError(f"{listing.name} did not match its checksum and was discarded. Try again.")
        return path

    def _transfer(self, listing: Listing, path: Path, offset: int, reporter: Reporter, stage: str) -> None:
        reporter.report(stage, offset, listing.size)
        headers = {"Range": f"bytes={offset}-"} if offset else {}
        request = self._client.build_request("GET", listing.url, headers=headers)
        with closing(self._send(request, stream=True, follow_redirects=True)) as response:
            _check_status(response)
            # A server that ignores the range sends the whole file.
            with path.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
                reported = file.tell()
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    reporter.pause(0)
                    if file.tell() >= listing.size:
                        reporter.report(stage, listing.size, listing.size)
                        return
                    if file.tell() - reported >= min(CHUNK_BYTES, listing.size // 100):
                        reported = file.tell()
                        reporter.report(stage, reported, listing.size)
        raise httpx.ReadError("The file ended early.")

    def _send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        """Limits the wait for headers. The body has no limit, since it shows progress and can be cancelled."""
        try:
            return within(self._timeout_seconds * MAX_REDIRECTS, lambda: self._client.send(request, **options))
        except TimeoutError:
            raise httpx.ReadTimeout("The headers are trickling in.") from None


def _check_status(response: httpx.Response) -> None:
    if response.status_code in REFUSALS:
        raise Refused(f"HTTP {response.status_code}")
    if response.is_error:
        response.raise_for_status()


def file_digest(path: Path, reporter: Reporter, stage: str, digits: int = SHA256_DIGITS) -> str:
    size = path.stat().st_size
    digest = hashlib.sha256() if digits == SHA256_DIGITS else hashlib.sha1(b"blob %d\0" % size)
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
            reporter.report(stage, file.tell(), size)
    return digest.hexdigest()
