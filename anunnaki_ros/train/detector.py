"""Trains our detector."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from anunnaki_ros.train.crops import Crops
from anunnaki_ros.train.detector_net import DetectorNet
from anunnaki_ros.train.fitting import as_batch, export, fit
from anunnaki_ros.vision.data.sample import Sample

#: Most of its learning is on small crops, which is faster. The last is at its own size, with people who fill the frame.
CROP, SIZE = (256, 192), (320, 256)
BATCH = 12


def train_detector(sets: Sequence[Sequence[Sample]], labels: Sequence[str], steps: int, output: Path) -> None:
    """An eighth as many steps again follow at the full size."""
    torch.manual_seed(0)
    first, final = DetectorNet(labels, CROP), DetectorNet(labels, SIZE)
    _train(first, Crops(sets, labels, CROP), steps, 1.0, output.with_name("checkpoint.pt"), 0)
    final.load_state_dict(first.state_dict())
    _train(final, Crops(sets, labels, SIZE), steps // 8, 0.3, output.with_name("checkpoint-full-size.pt"), 1)
    export(final, SIZE, output, ["boxes"])


def _train(net: DetectorNet, crops: Crops, steps: int, pace: float, checkpoint: Path, stage: int) -> None:
    def loss(pick: random.Random) -> Tensor:
        pictures, truths = zip(*(crops.draw(pick) for _ in range(BATCH)), strict=True)
        return net.loss(as_batch(pictures), truths)

    def rate(name: str) -> float:
        return pace * (3e-4 if name.startswith("backbone") else 2e-3)

    fit(net, loss, rate, steps, checkpoint, f"Training the detector, stage {stage + 1} of 2", seed=stage)
