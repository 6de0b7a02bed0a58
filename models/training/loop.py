"""The training loop that the encoders share. It saves as it goes, and a stopped run resumes where it was."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from subconscious.models.reader.encoding import Row, arrays, pooling

SAVE_SECONDS = 120
WARM_UP = 0.05
HEAD_RATE = 1e-3
# A target that was not labelled.
IGNORED = -100

Batch = TypeVar("Batch")


def tensors(groups: Sequence[Sequence[Row]]) -> dict[str, Tensor]:
    """Pads the inputs of several groups of rows to one length, with the matrix that pools their parts."""
    inputs, pools = [arrays(group) for group in groups], [pooling(group) for group in groups]
    parts, length = max(len(pool) for pool in pools), max(pool.shape[1] for pool in pools)
    batch = {
        name: np.concatenate([np.pad(each[name], ((0, 0), (0, length - each[name].shape[1]))) for each in inputs])
        for name in inputs[0]
    }
    batch["pool"] = np.stack([np.pad(pool, ((0, parts - len(pool)), (0, length - pool.shape[1]))) for pool in pools])
    return {name: torch.from_numpy(values) for name, values in batch.items()}


def entropy(scores: Tensor, targets: Sequence[int]) -> Tensor:
    """The mean over the labelled targets, which is zero if there are none."""
    counted = max(1, sum(target != IGNORED for target in targets))
    return functional.cross_entropy(scores, torch.tensor(targets), reduction="sum") / counted


def half_precision() -> torch.autocast:
    """Twice as fast where the processor has bfloat16, and many times slower where it hasn't."""
    return torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported())


def fit(
    model: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], dict[str, Tensor]],
    checkpoint: Path,
    rate: float,
    frozen_layers: int,
) -> None:
    """The embeddings and the lowest layers stay as they were pretrained, which saves a third of the time."""
    torch.set_flush_denormal(True)
    encoder = model.get_submodule("encoder")
    encoder.requires_grad_(False)
    layers = [
        weight
        for layer in list(encoder.get_submodule("layers").children())[frozen_layers:]
        for weight in layer.parameters()
    ]
    for weight in layers:
        weight.requires_grad_(True)
    heads = [weight for name, weight in model.named_parameters() if "encoder." not in name]
    optimizer = torch.optim.AdamW([{"params": layers, "lr": rate}, {"params": heads, "lr": HEAD_RATE}], fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    model.train()
    losses: dict[str, list[float]] = {}
    saved_at = time.monotonic()
    for step, batch in enumerate(batches[done:], done + 1):
        share = step / (len(batches) + 1)
        for group, peak in zip(optimizer.param_groups, (rate, HEAD_RATE), strict=True):
            group["lr"] = peak * min(share / WARM_UP, 1, 2 * (1 - share))
        with half_precision():
            parts = loss_of(batch)
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(layers + heads, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        for name, value in parts.items():
            losses.setdefault(name, []).append(value.item())
        if step == len(batches) or time.monotonic() - saved_at > SAVE_SECONDS:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}, partial)
            partial.replace(checkpoint)
            means = ", ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(losses.items()))
            print(f"{checkpoint.stem}: step {step} of {len(batches)}: {means}", flush=True)
            losses, saved_at = {}, time.monotonic()
    model.eval()
