"""What the benchmarks of the networks share: data that no model has seen, and intervals.

They need the renders that `make models` leaves in build/models, and the photos in $PHOTOS. What is costly is kept in
build/benchmarks, so that a run which was broken off goes on.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np

from anunnaki_ros.files import shipped
from anunnaki_ros.search.job import Journal
from anunnaki_ros.search.spec import read_spec
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.scoring import wilson

PHOTOS = Path(os.environ.get("PHOTOS", "../shared/data/photos"))
BUILT, KEPT = Path("build/models"), Path("build/benchmarks")
SPEC = read_spec(shipped.find("weather", "models"))
SEEDS = (1, 2, 3)
MODELS = ("detector", "detector-haze", "detector-low-light", "detector-lens")


@cache
def model(name="detector"):
    return Model(shipped.find(name, "models"))


def test_images():
    return read_data([BUILT / "renders/test"])


def search_images():
    return read_data([BUILT / "renders/search"])


def journal(name, of="detector"):
    KEPT.mkdir(parents=True, exist_ok=True)
    return Journal(KEPT / f"{name}-{model(of).sha256[:8]}-{model(of).card.threshold}.jsonl")


def share(flags):
    low, high = wilson(sum(flags), len(flags))
    return f"{np.mean(flags):.1%} ({low:.1%} to {high:.1%})"


def grouped(samples, values):
    groups = {}
    for sample, value in zip(samples, values, strict=True):
        groups.setdefault(sample.group, []).append(value)
    return list(groups.values())
