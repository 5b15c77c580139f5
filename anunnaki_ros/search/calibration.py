"""Sets an oracle's thresholds on held-out frames, and checks them on others."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from anunnaki_ros.files.problems import Place
from anunnaki_ros.search.lessons import Subject
from anunnaki_ros.search.report import rounded
from anunnaki_ros.search.trial import POOL
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.card import fingerprint, write_card
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.network import Network
from anunnaki_ros.vision.oracle import APART, Oracle, Reading, Thresholds, blank, read_frame
from anunnaki_ros.vision.scoring import wilson

#: The share of good frames that each check for damage may reject, and what is added to the limit that this gives.
FALSE_ALARMS, SLACK = {"covered": 0.015, "blurred": 0.004, "noisy": 0.004, "unfamiliar": 0.004}, 1.05
#: How many of the worst frames may be put in any better category, for each that may be trusted.
UNDERSTATED = 5


@dataclass(frozen=True)
class Exam:
    reading: Reading
    categories: Array  # for each model
    clear: bool
    source: int  # the number of its data set


def calibrate(
    path: Path,
    models: Sequence[Model],
    held_out: Sequence[Subject],
    misses: float,
    frames: int,
    **about: Any,
) -> list[dict[str, dict[str, Any]]]:
    """Writes the card of the network beside `path`, and returns its marks for each kind of image and model.

    Half of the held-out scenes set the thresholds, for half the rate of misses: that leaves room for how scenes differ.
    The other half give the marks. The rate is for each kind of image by itself, on the data sets that were measured.
    """
    file, place = path.with_suffix(".onnx"), Place(str(path))
    network, halves = Network(file, place, blank), zip(*map(_halves, held_out), strict=True)
    setting, checking = (sit(network, half, frames, str(seed)) for seed, half in enumerate(halves))
    kinds = list(dict.fromkeys(subject.lessons for subject in held_out))

    def by_kind(exams: Sequence[Exam]) -> list[list[Exam]]:
        counted = [exam for exam in exams if exam.clear or held_out[exam.source].measured]
        return [[exam for exam in counted if held_out[exam.source].lessons is kind] for kind in kinds]

    lessons, ours = kinds[0], by_kind([exam for exam in setting if held_out[exam.source].measured])
    entries = {}
    for number, model in enumerate(models):
        first, *second = (asdict(thresholds(exams, number, misses / 2)) for exams in ours)
        entries[model.card.name] = {"sha256": model.sha256, **first, **({APART: second[0]} if second else {})}
    card = {"network": file.name, "sha256": fingerprint(file, place), "categories": lessons.categories}
    card |= {"effects": lessons.effects, "models": rounded(entries), "limits": rounded(limits(setting))}
    write_card(path, card)
    results = [marks(Oracle(path), exams) for exams in by_kind(checking)]
    about.update(zip(("held_out", "held_out_apart"), map(rounded, results), strict=False))
    write_card(path, {**card, "about": about})
    return results


def _halves(subject: Subject) -> list[Subject]:
    groups = set(sorted({sample.group for sample in subject.samples})[::2])
    return [subject._replace(samples=[x for x in subject.samples if (x.group in groups) == side]) for side in (1, 0)]


def sit(network: Network, subjects: Sequence[Subject], frames: int, seed: str) -> list[Exam]:
    def one(number: int) -> Exam:
        pick, source = random.Random(f"{seed} {number}"), number % len(subjects)
        lesson = subjects[source].draw(pick, exam=True)
        return Exam(read_frame(network, lesson.pixels), lesson.chances.argmax(axis=1), not lesson.context, source)

    return list(POOL.map(one, range(frames)))


def thresholds(exams: Sequence[Exam], model: int, misses: float) -> Thresholds:
    """Of the worst frames, a share of at most `misses` is expected to be trusted, and UNDERSTATED times that to be put
    in any better category."""
    rows = ((each.reading.chances[model].tolist(), each.categories[model]) for each in exams)
    worst = [row for row, category in rows if category == len(row) - 1]
    trust_from = _seldom_above([row[0] for row in worst], misses)
    hopes = [1 if row[0] > trust_from else 1 - row[-1] for row in worst]
    return Thresholds(trust_from, 1 - _seldom_above(hopes, UNDERSTATED * misses))


def _seldom_above(chances: Sequence[float], share: float) -> float:
    """The rank that split conformal prediction gives, or with too few for that the highest; and a half at least."""
    rank = min(math.ceil((len(chances) + 1) * (1 - share)), len(chances))
    return max([0.5, *sorted(chances)[:rank]]) if rank > 0 else 0.5


def limits(exams: Sequence[Exam]) -> dict[str, float]:
    """Wide enough for each data set by itself, on frames that some model can be trusted on."""
    good: dict[int, list[Mapping[str, float]]] = {}
    for exam in (exam for exam in exams if exam.clear or exam.categories.min() == 0):
        good.setdefault(exam.source, []).append(exam.reading.damage)
    return {
        name: SLACK * max(float(np.quantile([x[name] for x in each], 1 - share)) for each in good.values()) + 0.01
        for name, share in FALSE_ALARMS.items()
    }


def marks(oracle: Oracle, exams: Sequence[Exam]) -> dict[str, dict[str, Any]]:
    """For each model."""
    said = np.array([list(oracle.decide(exam.reading).categories.values()) for exam in exams])
    true, clear = np.array([exam.categories for exam in exams]), np.array([exam.clear for exam in exams])
    results = {}
    for model, name in enumerate(oracle.networks):
        confusion = np.zeros((len(oracle.categories),) * 2, int)
        np.add.at(confusion, (true[:, model], said[:, model]), 1)
        frames = confusion.sum(axis=1)
        results[name] = {
            "mean_accuracy": float((confusion.diagonal()[frames > 0] / frames[frames > 0]).mean()),
            "misses": float(confusion[-1, 0] / max(frames[-1], 1)),
            "misses_interval": wilson(int(confusion[-1, 0]), int(frames[-1])),
            "understated": float(confusion[-1, :-1].sum() / max(frames[-1], 1)),
            "clear_trusted": float((said[clear, model] == 0).mean()),
            "confusion": confusion.tolist(),
        }
    return results
