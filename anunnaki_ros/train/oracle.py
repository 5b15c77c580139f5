"""Trains an oracle."""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from anunnaki_ros.search.lessons import Subject
from anunnaki_ros.search.spec import Space
from anunnaki_ros.train.fitting import as_images, export, fit, stacked
from anunnaki_ros.train.oracle_net import OracleNet
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.images import resized
from anunnaki_ros.vision.oracle import APART, OUTPUTS, SIZE
from anunnaki_ros.vision.weather import EFFECTS

#: The map's size, and the mean change of a pixel at which it is 1.
_MAP, _FULL = (SIZE[0] // 16, SIZE[1] // 16), 64


def train_oracle(subjects: Sequence[Subject], steps: int, batch: int, output: Path, seed: int = 0) -> None:
    torch.manual_seed(seed)
    lessons = subjects[0].lessons
    starts = np.cumsum([0, *(len(EFFECTS[name].parameters) for name in lessons.effects)])
    models, categories = lessons.clear.shape
    net = OracleNet(models, categories, len(lessons.effects), int(starts[-1]))

    def draw(pick: random.Random) -> list[Array]:
        lesson = (subject := pick.choice(subjects)).draw(pick)
        effect, parameters = np.zeros(len(starts) + 1), np.full(starts[-1], np.nan)
        index = lessons.effects.index(lesson.context.effect) + 1 if lesson.context else 0
        effect[-1 if lesson.damaged else index] = not lesson.chained
        if lesson.context:
            parameters[starts[index - 1] : starts[index]] = Space.whole(lesson.context.effect).genome(lesson.context)
        change = cv2.resize(cv2.absdiff(lesson.clean, lesson.pixels), _MAP, interpolation=cv2.INTER_AREA)
        chances = lesson.chances * (subject.lessons.weights[lesson.context.effect] if lesson.context else 1)
        targets = chances, effect, parameters, (change.mean(axis=2)[None] / _FULL).clip(0, 1)
        apart = np.array([subject.lessons is not lessons])
        return [resized(lesson.pixels, SIZE), *(each.astype(np.float32) for each in (*targets, apart))]

    def loss(pixels: Tensor, chances: Tensor, effect: Tensor, parameters: Tensor, change: Tensor, _: Tensor) -> Tensor:
        behaviour, effects, perceived, interference = net.raw(as_images(pixels))[:4]
        known, obstruction = ~parameters.isnan(), effects[:, -1] - effects[:, :-1].logsumexp(1)
        return (
            2 * functional.cross_entropy(behaviour.flatten(0, 1), chances.flatten(0, 1))
            + 2 * functional.binary_cross_entropy_with_logits(obstruction, effect[:, -1], effect.sum(1))
            + 0.5 * functional.cross_entropy(effects, effect)
            + 1.5 * (perceived[known] - parameters[known]).abs().sum() / len(pixels)
            + 2 * functional.binary_cross_entropy_with_logits(interference, change)
        )

    def rate(name: str) -> float:
        return 3e-4 if name.startswith("backbone") else 1.5e-3

    fit(net, draw, loss, rate, steps, batch, output.with_name("checkpoint.pt"), "Training the oracle", seed=seed)
    with torch.no_grad():
        pick = random.Random(seed)
        some = (stacked([draw(pick) for _ in range(16)]) for _ in range(min(20 + steps // 10, 150)))
        seen = [(*net.raw(as_images(pixels))[-2:], apart[:, 0]) for pixels, *_, apart in some]
        features, low, apart = map(torch.cat, zip(*seen, strict=True))
        net.get_familiar_with(low)
        net.learn_to_sort(features, apart)
    export(net, SIZE, output, (*OUTPUTS, APART))
