"""Gradient descent that can be broken off and resumed, and export to ONNX."""

from __future__ import annotations

import math
import random
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import cv2
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from anunnaki_ros.files.progress import track
from anunnaki_ros.files.writing import replacing
from anunnaki_ros.search.executor import CORES
from anunnaki_ros.train import precision
from anunnaki_ros.vision.boxes import Array

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
#: The last onnxruntime for the first Jetson Nano's GPU reads it.
OPSET = 11
#: Processes that draw batches ahead for a GPU. A CPU has no time to spare for that.
FEEDERS = max(CORES - 1, 1) if DEVICE.type == "cuda" else 0
#: Threads that share a batch on a CPU.
SHARDS = 2
_POOL = ThreadPoolExecutor(SHARDS)
# Small networks gain little from threads within an operation, and much from a batch in each thread.
torch.set_num_threads(max(torch.get_num_threads() // SHARDS, 1))
_SAVE_EVERY = 30  # s


#: Gives one example, such as pixels and their labels.
Draw = Callable[[random.Random], Sequence[Array]]


def stacked(examples: Sequence[Sequence[Array]]) -> list[Tensor]:
    """A tensor for each part of the examples. Zeros fill up a part that has fewer rows than its fellows."""
    return [pad_sequence(list(map(torch.from_numpy, part)), batch_first=True) for part in zip(*examples, strict=True)]


def as_images(pixels: Tensor) -> Tensor:
    """RGB from 0 to 1, with the channels last in memory, which is the fastest."""
    return pixels.to(DEVICE).permute(0, 3, 1, 2) / 255


def _gradients(draw: Draw, loss: Callable[..., Tensor], steps: range, batch: int, seed: int) -> Iterator[None]:
    """Works out those of one step after another. An example depends on its step and its place in the batch alone."""

    def drawn(step: int, first: int = 0, stride: int = 1) -> list[Tensor]:
        return stacked([draw(random.Random(f"{seed} {step} {place}")) for place in range(first, batch, stride)])

    def learn(step: int, shard: int) -> None:
        with precision.Rounded() if precision.NATIVE else nullcontext():
            share = loss(*drawn(step, shard, SHARDS)) / SHARDS
        torch.autograd.backward(share)

    if FEEDERS:
        cv2.setNumThreads(1)
        batches: DataLoader[int] = DataLoader(
            steps,  # type: ignore[arg-type]
            batch_size=None,
            collate_fn=drawn,  # type: ignore[arg-type]
            num_workers=FEEDERS,
            pin_memory=DEVICE.type == "cuda",
            multiprocessing_context="fork",
        )
        for parts in batches:
            torch.autograd.backward(loss(*(part.to(DEVICE, non_blocking=True) for part in parts)))
            yield
    else:
        for step in steps:
            list(_POOL.map(learn, [step] * SHARDS, range(SHARDS)))
            yield


def fit(
    net: nn.Module,
    draw: Draw,
    loss: Callable[..., Tensor],
    rate: Callable[[str], float],
    steps: int,
    batch: int,
    checkpoint: Path,
    title: str,
    *,
    seed: int = 0,
    decay: float = 0.05,
) -> None:
    """`loss` takes the parts of a batch, and `rate` gives the peak learning rate for a parameter's name.
    A resumed run sees what an unbroken one would."""
    net.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    groups: dict[tuple[float, bool], list[nn.Parameter]] = {}
    for name, parameter in net.named_parameters():
        if parameter.requires_grad:
            groups.setdefault((rate(name), parameter.ndim > 1), []).append(parameter)
    optimiser = torch.optim.AdamW(
        [{"params": each, "peak": peak, "weight_decay": decay * decays} for (peak, decays), each in groups.items()],
        fused=True,
    )
    done, saved = 0, time.monotonic()
    if checkpoint.is_file():
        state = torch.load(checkpoint, map_location=DEVICE)
        net.load_state_dict(state["net"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
    gradients = _gradients(draw, loss, range(done, steps), batch, seed)
    for step in track(range(steps), title, done):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(
                (step + 1) / (0.03 * steps), 0.51 + 0.49 * math.cos(math.pi * step / steps)
            )
        optimiser.zero_grad()
        next(gradients)
        nn.utils.clip_grad_norm_(net.parameters(), 5.0, error_if_nonfinite=True)
        optimiser.step()
        if step + 1 == steps or time.monotonic() - saved > _SAVE_EVERY:
            with replacing(checkpoint) as file:
                torch.save({"net": net.state_dict(), "optimiser": optimiser.state_dict(), "done": step + 1}, file)
            saved = time.monotonic()
    net.eval()


def export(net: nn.Module, size: tuple[int, int], path: Path, outputs: Sequence[str], channels: int = 3) -> None:
    example = torch.zeros(1, channels, size[1], size[0])
    with replacing(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that the exporter is the older one, which alone writes so low an opset
        torch.onnx.export(
            net.cpu().eval(),
            (example,),
            file,
            input_names=["image"],
            output_names=outputs,
            opset_version=OPSET,
            dynamo=False,
        )
