"""How well found boxes agree with true ones."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from anunnaki_ros.vision.boxes import Array, Boxes, Truth, area, iou, shared_area

#: The overlap from which a box is a hit.
OVERLAP = 0.5


def match(found: Boxes, truth: Truth) -> tuple[Array, Array]:
    """Whether each counted box was found; and for each found box 1 if it is right, 0 if wrong and -1 if ignored."""
    overlaps = iou(found.xyxy, truth.counted.xyxy) * (found.labels[:, None] == truth.counted.labels)
    within = shared_area(found.xyxy, truth.ignored.xyxy) * (found.labels[:, None] == truth.ignored.labels)
    outcomes = -(within > OVERLAP * area(found.xyxy)[:, None]).any(axis=1).astype(int)
    outcomes[(iou(found.xyxy, truth.ignored.xyxy) * (within > 0) >= OVERLAP).any(axis=1)] = -1
    hit = np.zeros(len(truth.counted), bool)
    for index in np.argsort(-found.scores, kind="stable") if len(hit) else ():
        free = overlaps[index] * ~hit
        if free.max() >= OVERLAP:
            hit[free.argmax()], outcomes[index] = True, 1
    return hit, outcomes


def tally(found: Boxes, truth: Truth, classes: Sequence[str]) -> Array:
    """For each class: its hits, its true boxes and its false alarms."""
    hit, outcomes = match(found, truth)
    groups = (truth.counted.labels[hit], truth.counted.labels, found.labels[outcomes == 0])
    return np.array([[np.count_nonzero(labels == name) for labels in groups] for name in classes]).reshape(-1, 3)


def f_scores(tallies: Array) -> Array:
    hits, present, false = np.moveaxis(tallies, -1, 0)
    scores: Array = 2 * hits / np.maximum(hits + present + false, 1)
    return scores


def average_precision(pairs: Iterable[tuple[Boxes, Truth]], label: str) -> float:
    """The area under the envelope of precision over recall, as PASCAL VOC has it since 2010."""
    scores, right, present = [], [], 0
    for found, truth in pairs:
        outcomes = match(found, truth)[1]
        judged = (found.labels == label) & (outcomes >= 0)
        scores += found.scores[judged].tolist()
        right += outcomes[judged].tolist()
        present += list(truth.counted.labels).count(label)
    ranked = np.array(right, float)[np.argsort(np.negative(scores), kind="stable")]
    precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ ranked / max(present, 1))


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """The 95% interval of a share."""
    z = 1.96
    middle = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / max(trials, 1) + z**2 / 4) / (trials + z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)
