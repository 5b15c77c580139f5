"""What the commands that search and train share."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anunnaki_ros.search.job import claim, digest
from anunnaki_ros.search.spec import Spec
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.data.sample import Sample

#: The share of each data set's scenes that training never sees.
HELD_OUT = 0.12


def data_sets(paths: Sequence[Path], labels: Sequence[str], arguments: Namespace) -> list[list[Sample]]:
    sets = [read_data([path], labels, arguments.topic) for path in paths]
    for path, samples in zip(paths, sets, strict=True):
        print(f"{path}: {len(samples)} images, {'with' if samples[0].truth else 'without'} labels", file=sys.stderr)
    return sets


def together(sets: Sequence[Sequence[Sample]]) -> list[Sample]:
    return [sample for each in sets for sample in each]


def begin(arguments: Namespace, sets: Sequence[Sequence[Sample]], spec: Spec | None = None, **inputs: Any) -> None:
    """Claims the job's folder for these very inputs and options."""
    options = {key: value for key, value in vars(arguments).items() if isinstance(value, int | float)}
    if spec:
        inputs.update(weather=[vars(space) for space in spec.spaces], categories=list(spec.categories.texts.items()))
    claim(arguments.output, {"command": arguments.command, "data": list(map(digest, sets)), **options, **inputs})


def described(paths: Sequence[Path], sets: Sequence[Sequence[Sample]]) -> list[str]:
    """For a card, which is passed on: so with no folder of this machine."""
    return [f"{path.absolute().name}: {len(each)} images" for path, each in zip(paths, sets, strict=True)]


def conclude(folder: Path, passed: bool, summary: str) -> int:
    print(f"{summary}\nThe evidence records a {'pass' if passed else 'failure'}. See {folder / 'report.html'}")
    return int(not passed)
