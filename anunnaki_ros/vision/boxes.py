"""Boxes in an image: what a model finds, and what is truly there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Boxes:
    """Corners are in pixels from the image's top left. A classifier's answer is one box round the whole image."""

    labels: Array  # of str
    xyxy: Array
    scores: Array

    @classmethod
    def of(cls, labels: Sequence[str], xyxy: ArrayLike, scores: ArrayLike = 1.0) -> Boxes:
        corners = np.asarray(xyxy, np.float32).reshape(-1, 4)
        return cls(np.array(labels, object), corners, np.broadcast_to(np.asarray(scores, np.float32), len(corners)))

    @classmethod
    def joined(cls, parts: Iterable[Boxes]) -> Boxes:
        every = [NONE, *parts]
        return cls(*(np.concatenate([getattr(part, name) for part in every]) for name in ("labels", "xyxy", "scores")))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Array) -> Boxes:
        return Boxes(self.labels[chosen], self.xyxy[chosen], self.scores[chosen])

    def moved(self, scale: tuple[float, float], shift: tuple[float, float] = (0, 0)) -> Boxes:
        """Scaled about the origin, and then shifted."""
        return Boxes(self.labels, (self.xyxy * (scale * 2) + shift * 2).astype(np.float32), self.scores)

    def plain(self) -> list[dict[str, Any]]:
        return [
            {"label": label, "score": round(score, 3), "xyxy": [round(side, 1) for side in corners]}
            for label, score, corners in zip(self.labels, self.scores.tolist(), self.xyxy.tolist(), strict=True)
        ]


NONE = Boxes.of([], [])


@dataclass(frozen=True)
class Truth:
    """A model must find the `counted` boxes. To find or to miss an `ignored` one, such as a crowd, is neither here nor
    there."""

    counted: Boxes
    ignored: Boxes = NONE

    def scaled(self, scale: tuple[float, float]) -> Truth:
        return Truth(self.counted.moved(scale), self.ignored.moved(scale))


def area(xyxy: Array) -> Array:
    sizes: Array = (xyxy[..., 2:] - xyxy[..., :2]).clip(0).prod(axis=-1)
    return sizes


def shared_area(these: Array, those: Array) -> Array:
    """For each pair."""
    these, those = these[:, None], those[None]
    return area(np.dstack([np.maximum(these[..., :2], those[..., :2]), np.minimum(these[..., 2:], those[..., 2:])]))


def iou(these: Array, those: Array) -> Array:
    shared = shared_area(these, those)
    ratios: Array = shared / np.maximum(area(these)[:, None] + area(those) - shared, 1e-9)
    return ratios
