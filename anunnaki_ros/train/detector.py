"""Trains our detector."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from anunnaki_ros.train.crops import Crops
from anunnaki_ros.train.detector_net import DetectorNet
from anunnaki_ros.train.fitting import as_images, export, fit
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.data.sample import Sample

#: Most of its learning is on small crops, which is faster. The last is at its own size, with people who fill the frame.
CROP, SIZE = (256, 192), (320, 256)
#: The steps at that size, for each on small crops, and how often an image is then shown whole.
FINAL, WHOLE = 0.2, 0.75
#: Peak learning rates. A backbone that learns faster forgets what real people look like.
BACKBONE_RATE, HEAD_RATE = 1.8e-4, 2e-3


def train_detector(
    sets: Sequence[Sequence[Sample]], labels: Sequence[str], steps: int, batch: int, output: Path
) -> None:
    torch.manual_seed(0)
    first, final = DetectorNet(labels, CROP), DetectorNet(labels, SIZE)
    _train(first, Crops(sets, labels, CROP), steps, batch, output.with_name("checkpoint.pt"), 0)
    final.load_state_dict(first.state_dict())
    _train(
        final,
        Crops(sets, labels, SIZE, WHOLE),
        round(FINAL * steps),
        batch,
        output.with_name("checkpoint-full-size.pt"),
        1,
    )
    export(final, SIZE, output, ["boxes"])


def _train(net: DetectorNet, crops: Crops, steps: int, batch: int, checkpoint: Path, stage: int) -> None:
    def draw(pick: random.Random) -> tuple[Array, Array, Array]:
        pixels, truth = crops.draw(pick)
        return pixels, net.rows(truth.counted), net.rows(truth.ignored)

    def loss(pixels: Tensor, counted: Tensor, ignored: Tensor) -> Tensor:
        return net.loss(as_images(pixels), counted, ignored)

    def rate(name: str) -> float:
        return (0.3 if stage else 1) * (BACKBONE_RATE if name.startswith("backbone") else HEAD_RATE)

    fit(net, draw, loss, rate, steps, batch, checkpoint, f"Training the detector, stage {stage + 1} of 2", seed=stage)
