"""Lists the downloadable models and tracks which are installed. The downloader, the host and core call it."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from subconscious.models.language import ModelError

MB = 1_000_000
# The model runs beside the user's own work, so it may take this much of the memory at most.
MEMORY_SHARE = 0.5
# A disk can damage a file without changing its time.
RECHECK_SECONDS = 7 * 24 * 60 * 60


@dataclass(frozen=True)
class HubFile:
    """Without `sha256`, a download is checked against the hash that the hub reports."""

    repository: str
    name: str
    revision: str = "main"
    sha256: str | None = None


@dataclass(frozen=True)
class Checkpoint:
    """A publisher's safetensors, to be converted on this machine."""

    weights: tuple[HubFile, ...]
    quantisation: Literal["Q4_0", "Q8_0"]
    converted_bytes: int


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`download_bytes` is the GGUF's size, or the checkpoint's where there is no GGUF."""

    name: str
    title: str
    description: str
    download_bytes: int
    memory_bytes: int
    gguf: HubFile | None = None
    checkpoint: Checkpoint | None = None


@dataclass(frozen=True)
class Receipt:
    """The size and checksum that a model was installed with."""

    bytes: int
    sha256: str
    # The file's stamp at the last checksum check, the time of that check, and whether it passed.
    stamp: str = ""
    checked: float = 0
    sound: bool = True

    def is_current(self, path: Path) -> bool:
        return self.stamp == stamp(path) and abs(time.time() - self.checked) < RECHECK_SECONDS


def _shards(repository: str, revision: str, *checksums: str) -> tuple[HubFile, ...]:
    """The files that hold a checkpoint's weights, named as the hub names them."""
    count = len(checksums)
    names = [f"model-{number + 1:05}-of-{count:05}" for number in range(count)] if count > 1 else ["model"]
    return tuple(
        HubFile(repository, f"{name}.safetensors", revision, sha256)
        for name, sha256 in zip(names, checksums, strict=True)
    )


_ENTRIES = (
    Entry(
        name="qwen3-4b",
        title="Qwen3-4B-Instruct-2507",
        description="The largest, for 8 GB of memory or more. Unmeasured.",
        download_bytes=2500 * MB,
        memory_bytes=3400 * MB,
        gguf=HubFile(
            "unsloth/Qwen3-4B-Instruct-2507-GGUF",
            "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
            "a06e946bb6b655725eafa393f4a9745d460374c9",
            "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
        ),
    ),
    Entry(
        name="smollm3-3b",
        title="SmolLM3-3B",
        description="Slower than Granite, and needs 6 GB of memory.",
        download_bytes=6170 * MB,
        memory_bytes=2400 * MB,
        checkpoint=Checkpoint(
            _shards(
                "HuggingFaceTB/SmolLM3-3B",
                "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
            ),
            "Q4_0",
            1870 * MB,
        ),
    ),
    Entry(
        name="granite-3.3-2b",
        title="Granite-3.3-2B-Instruct",
        description="Judges tasks well and runs in 4 GB of memory. Takes 1.5 GB once converted.",
        download_bytes=5070 * MB,
        memory_bytes=1800 * MB,
        checkpoint=Checkpoint(
            _shards(
                "ibm-granite/granite-3.3-2b-instruct",
                "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
                "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254",
                "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa",
            ),
            "Q4_0",
            1480 * MB,
        ),
    ),
    Entry(
        name="smollm2-1.7b",
        title="SmolLM2-1.7B-Instruct",
        description="Fast, and writes good titles, but is too weak to judge tasks.",
        download_bytes=1060 * MB,
        memory_bytes=1600 * MB,
        gguf=HubFile("HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf"),
        checkpoint=Checkpoint(
            _shards(
                "HuggingFaceTB/SmolLM2-1.7B-Instruct",
                "31b70e2e869a7173562077fd711b654946d38674",
                "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            ),
            "Q4_0",
            1020 * MB,
        ),
    ),
    Entry(
        name="smollm2-360m",
        title="SmolLM2-360M-Instruct",
        description="For machines with very little memory. Its wording is rough. Unmeasured.",
        download_bytes=390 * MB,
        memory_bytes=600 * MB,
        gguf=HubFile("HuggingFaceTB/SmolLM2-360M-Instruct-GGUF", "smollm2-360m-instruct-q8_0.gguf"),
        checkpoint=Checkpoint(
            _shards(
                "HuggingFaceTB/SmolLM2-360M-Instruct",
                "a10cc1512eabd3dde888204e902eca88bddb4951",
                "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            ),
            "Q8_0",
            390 * MB,
        ),
    ),
    Entry(
        name="smollm2-135m",
        title="SmolLM2-135M-Instruct",
        description="For tests. Too small for daily use.",
        download_bytes=270 * MB,
        memory_bytes=300 * MB,
        checkpoint=Checkpoint(
            _shards(
                "HuggingFaceTB/SmolLM2-135M-Instruct",
                "12fd25f77366fa6b3b4b768ec3050bf629380bac",
                "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
            ),
            "Q8_0",
            150 * MB,
        ),
    ),
)
CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in _ENTRIES}

# The cross-encoder that puts search results in order. It is fetched with any language model.
RERANKER_TITLE = "the re-ranker for search"
_RERANKER_REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
_RERANKER_REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
RERANKER_FILES = tuple(
    HubFile(_RERANKER_REPOSITORY, name, _RERANKER_REVISION, sha256)
    for name, sha256 in (
        ("model.safetensors", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
        ("tokenizer.json", "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
    )
)
RERANKER_BYTES = 25 * MB


def find(name: str) -> Entry:
    entry = CATALOGUE.get(name.strip().lower())
    if entry is None:
        raise ModelError(f"There is no model called {name!r}. Choose one of {', '.join(CATALOGUE)}.")
    return entry


def preferred() -> list[Entry]:
    """The measured models that fit this machine's memory, best first. Never empty."""
    return _fitting("granite-3.3-2b", "smollm2-1.7b") or [CATALOGUE["smollm2-360m"]]


def defaults() -> list[Entry]:
    """What to use and fetch when no model was chosen. Qwen3 was once the default, and whoever has it keeps it."""
    return (_fitting("qwen3-4b") if was_installed("qwen3-4b") else []) + preferred()


def _fitting(*names: str) -> list[Entry]:
    import psutil  # slow to import, and a search has no use for it

    allowance = psutil.virtual_memory().total * MEMORY_SHARE
    return [CATALOGUE[name] for name in names if CATALOGUE[name].memory_bytes <= allowance]


def models_folder() -> Path:
    return user_cache_path("subconscious", appauthor=False) / "models"


def model_path(name: str) -> Path:
    return models_folder() / f"{name}.gguf"


def reranker_path() -> Path:
    return models_folder() / "ms-marco-minilm-l6-v2.npz"


def receipt_path(name: str) -> Path:
    return models_folder() / f"{name}.json"


def stamp(path: Path) -> str:
    """Returns a string that changes when the file is written or replaced, or "" if the file is missing."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def read_receipt(name: str) -> Receipt | None:
    try:
        return Receipt(**json.loads(receipt_path(name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_receipt(name: str, receipt: Receipt) -> None:
    """Writes atomically, since a half-written receipt would make the model look damaged."""
    draft = receipt_path(name).with_suffix(f".{os.getpid()}")
    try:
        draft.write_text(json.dumps(asdict(receipt)), encoding="utf-8")
        draft.replace(receipt_path(name))
    finally:
        draft.unlink(missing_ok=True)


def record_check(name: str, receipt: Receipt, file_stamp: str, sound: bool) -> None:
    # If the folder is read-only, the only cost is that the checksum is verified more often.
    with suppress(OSError):
        write_receipt(name, replace(receipt, stamp=file_stamp, checked=time.time(), sound=sound))


def installed_path(name: str) -> Path | None:
    """Returns None if the file is missing or truncated, or `download.verify` found it damaged. It does no hashing."""
    if name not in CATALOGUE or (receipt := read_receipt(name)) is None:
        return None
    path = model_path(name)
    whole = path.is_file() and path.stat().st_size == receipt.bytes
    return path if whole and (receipt.sound or receipt.stamp != stamp(path)) else None


def was_installed(name: str) -> bool:
    """Whether the model was ever installed, even if its file is now missing or damaged."""
    return model_path(name).exists() or receipt_path(name).exists()


def unusable_message(name: str) -> str:
    """Returns the error message for a model that has no `installed_path`."""
    fault = "is damaged" if model_path(name).exists() else "is missing" if was_installed(name) else "is not installed"
    return f"{CATALOGUE[name].title} {fault}. Run `subconscious model get {name}`."
