import json
import random
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import filelock
import gguf
import numpy as np
import pytest

from subconscious.models import catalogue
from subconscious.models.catalogue import CATALOGUE, installed_path
from subconscious.models.install import download, hub
from subconscious.models.install.download import Cancelled, get, verify
from subconscious.models.language import ModelError
from tests.support.servers.hub_server import HubServer

CONTENT = random.Random(0).randbytes(600_000)
SMOL = CATALOGUE["smollm2-1.7b"]
QWEN = replace(CATALOGUE["qwen3-4b"], gguf=replace(CATALOGUE["qwen3-4b"].gguf, sha256=None))


def ignore(progress):
    pass


def set_memory(monkeypatch, gigabytes):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "models_folder", lambda: tmp_path)
    monkeypatch.setattr(hub, "RETRY_SECONDS", (0, 0))
    monkeypatch.setitem(CATALOGUE, QWEN.name, QWEN)
    set_memory(monkeypatch, 16)
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    with HubServer() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        server.publish(QWEN.gguf, CONTENT)
        yield server


def cancel_midway():
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        get(QWEN.name, lambda progress: progress.done and cancel.set(), cancel)
    assert installed_path(QWEN.name) is None


def leftovers(folder):
    return {path.name for path in folder.iterdir()} - {"download.lock"}


@pytest.mark.parametrize(
    ("gigabytes", "names"),
    [(7.6, ["granite-3.3-2b", "smollm2-1.7b"]), (3.3, ["smollm2-1.7b"]), (1, ["smollm2-360m"])],
)
def test_defaults_fit_the_memory(monkeypatch, gigabytes, names):
    set_memory(monkeypatch, gigabytes)
    assert [entry.name for entry in catalogue.preferred()] == names


@pytest.mark.parametrize("old", [QWEN, SMOL], ids=["qwen", "smol"])
def test_whoever_has_an_earlier_default_keeps_it(server, app, old):
    server.publish(old.gguf, CONTENT)
    get(old.name, ignore)
    server.requests.clear()
    app.set_setting("model", "")
    choice = app.models.get(None, ignore)
    assert (choice.entry, choice.in_use, choice.recommended, server.requests) == (old, True, False, [])


def test_a_patient_download_backs_off_and_resumes(server, app):
    cancel_midway()
    server.status, pauses = 503, []

    class Clockless(threading.Event):
        def wait(self, seconds):
            if seconds:
                pauses.append(seconds)
            server.status = 503 if len(pauses) < 9 else None
            return False

    seen = []
    assert app.models.get(QWEN.name, seen.append, Clockless(), patient=True).path.read_bytes() == CONTENT
    assert pauses == [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]
    assert "Trying again in 30 seconds" in seen[0].stage and "Range" in server.requests[-1]


def test_a_refusal_is_not_tried_again(server, app):
    server.status = 404
    with pytest.raises(ModelError, match="does not serve"):
        app.models.get(QWEN.name, ignore, patient=True)


def test_the_running_app_finishes_what_a_command_gave_up(server, app):
    server.status = 503
    with pytest.raises(ModelError, match="keeps trying by itself"):
        app.models.get(QWEN.name, ignore)
    server.status = None

    def serve_one_turn():
        turns = iter([False, True])
        app.models.finish_download(SimpleNamespace(wait=lambda seconds: bool(seconds) and next(turns)))

    serve_one_turn()
    assert installed_path(QWEN.name).read_bytes() == CONTENT
    installed_path(QWEN.name).unlink()
    serve_one_turn()
    assert installed_path(QWEN.name) is None


def test_installs_with_progress_and_no_leftovers(server, tmp_path):
    seen = []
    assert get(" Qwen3-4B", seen.append) == QWEN
    assert installed_path(QWEN.name).read_bytes() == CONTENT
    done = [progress.done for progress in seen if progress.stage.startswith("Downloading")]
    assert done == sorted(done) and done[-1] == len(CONTENT)
    assert leftovers(tmp_path) == {"qwen3-4b.gguf", "qwen3-4b.json"}


def test_a_refusal_is_told_and_the_fallback_then_needs_no_network(server):
    server.files.clear()
    server.publish(SMOL.gguf, CONTENT)
    seen = []
    assert get(None, seen.append) == SMOL
    assert f"does not serve {catalogue.preferred()[0].title}" in seen[0].stage and seen[0].total == 0
    server.requests.clear()
    assert get(None, ignore) == SMOL
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [(None, 404, "does not serve"), (None, 503, "not working"), ("gpt", None, "Choose one of qwen3-4b")],
)
def test_failures_are_named(server, name, status, words):
    server.status = status
    with pytest.raises(ModelError, match=words):
        get(name, ignore)


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cancelled_download_resumes(server, ranges):
    cancel_midway()
    server.ranges = ranges
    get(QWEN.name, ignore)
    assert "Range" in server.requests[-1]
    assert installed_path(QWEN.name).read_bytes() == CONTENT


def test_a_file_replaced_on_the_hub_starts_afresh(server):
    cancel_midway()
    server.publish(QWEN.gguf, CONTENT[::-1])
    get(QWEN.name, ignore)
    assert installed_path(QWEN.name).read_bytes() == CONTENT[::-1]


def test_dropped_connections_are_retried_while_they_bring_bytes(server):
    server.drops = [1000, 0, 0, 0]
    with pytest.raises(ModelError, match="will resume"):
        get(QWEN.name, ignore)
    server.drops = [100_000] * 5
    get(QWEN.name, ignore)
    assert installed_path(QWEN.name).read_bytes() == CONTENT


@pytest.mark.parametrize("stage", ["Downloading", "Checking"])
def test_a_kill_leaves_nothing_installed(server, tmp_path, stage):
    script = f"""
import os, pathlib
from subconscious.models import catalogue
from subconscious.models.install import download
catalogue.models_folder = lambda: pathlib.Path({str(tmp_path)!r})
download.get("smollm2-1.7b", lambda p: p.done and p.stage.startswith({stage!r}) and os._exit(9))
"""
    server.publish(SMOL.gguf, CONTENT)
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert installed_path(SMOL.name) is None
    get(SMOL.name, ignore)
    assert installed_path(SMOL.name).read_bytes() == CONTENT


def test_wrong_bytes_are_discarded(server):
    server.corrupt = True
    with pytest.raises(ModelError, match="checksum"):
        get(QWEN.name, ignore)
    assert installed_path(QWEN.name) is None
    server.corrupt = False
    assert get(QWEN.name, ignore) == QWEN


def test_a_pinned_checksum_outranks_the_hubs(server, monkeypatch):
    monkeypatch.setitem(CATALOGUE, QWEN.name, replace(QWEN, gguf=replace(QWEN.gguf, sha256="1" * 64)))
    with pytest.raises(ModelError, match="checksum"):
        get(QWEN.name, ignore)


@pytest.mark.parametrize("damage", [CONTENT[:100], b"x" + CONTENT[1:]], ids=["truncated", "altered"])
def test_damage_is_found_and_repaired(server, damage):
    get(QWEN.name, ignore)
    verify(QWEN.name)
    installed_path(QWEN.name).write_bytes(damage)
    with pytest.raises(ModelError, match="damaged"):
        verify(QWEN.name)
    get(None, ignore)
    assert installed_path(QWEN.name).read_bytes() == CONTENT


def test_a_full_disk_is_refused_before_the_transfer(server, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=download.SPARE_DISK_BYTES))
    with pytest.raises(ModelError, match="disk space"):
        get(QWEN.name, ignore)
    assert len(server.requests) == 1


def test_waits_for_another_download(server, tmp_path):
    other = filelock.FileLock(tmp_path / "download.lock")
    other.acquire()
    seen = []
    get(QWEN.name, lambda progress: (seen.append(progress.stage), other.release()))
    assert seen[0].startswith("Waiting")


def test_obeys_the_hub_variables(server, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        get(QWEN.name, ignore)
    assert not server.requests
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setenv("HF_TOKEN", "made-up")
    get(QWEN.name, ignore)
    assert server.requests[0]["Authorization"] == "Bearer made-up"


def test_converts_the_checkpoint_when_the_gguf_is_refused(server, tmp_path, monkeypatch):
    weights = replace(SMOL.checkpoint.weights[0], sha256=None)
    entry = replace(SMOL, checkpoint=replace(SMOL.checkpoint, weights=(weights,)))
    monkeypatch.setitem(CATALOGUE, SMOL.name, entry)
    # Each row holds its own number, which BF16 keeps exactly.
    rows = np.repeat(np.arange(128, dtype=np.float32), 32)
    data = (rows.view(np.uint32) >> 16).astype("<u2").tobytes()
    tensor = {"dtype": "BF16", "shape": [128, 32], "data_offsets": [0, len(data)]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": tensor}).encode()
    server.publish(weights, len(header).to_bytes(8, "little") + header + data)
    counts = ["vocab_size", "max_position_embeddings", "intermediate_size", "num_attention_heads"]
    ones = ["num_hidden_layers", "num_key_value_heads", "bos_token_id", "eos_token_id", "rope_theta"]
    side_files = {
        "config.json": dict.fromkeys(counts, 2)
        | dict.fromkeys(ones, 1)
        | {"hidden_size": 32, "rms_norm_eps": 0.1, "model_type": "llama"},
        "tokenizer.json": {"model": {"vocab": {"a": 0, "b": 1}, "merges": ["a b"]}, "added_tokens": []},
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
    }
    for name, content in side_files.items():
        server.publish(replace(weights, name=name), json.dumps(content).encode())

    get(SMOL.name, ignore)

    verify(SMOL.name)
    assert leftovers(tmp_path) == {"smollm2-1.7b.gguf", "smollm2-1.7b.json"}
    (query,) = gguf.GGUFReader(installed_path(SMOL.name)).tensors
    assert (query.name, query.tensor_type.name) == ("blk.0.attn_q.weight", "Q4_0")
    order = gguf.dequantize(query.data, query.tensor_type)[:, 0].round().tolist()
    assert order[:4] == [0, 32, 1, 33] and order[64:68] == [64, 96, 65, 97]
