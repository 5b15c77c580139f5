"""Data sets in YOLO's text: a file for each image, with a line `class x y width height` for each box."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.sources import read_bytes, read_lines
from anunnaki_ros.files.yaml import Entry, parse_yaml
from anunnaki_ros.vision.boxes import NONE, Boxes, Truth

_HINT = "write class x y width height: the class's number, and the box's centre and size from 0 to 1"


def label_file(image: Path) -> Path | None:
    """Beside the image, or with `labels` for the last `images` in its path."""
    text = str(image.absolute().with_suffix(".txt"))
    return next(
        (path for path in map(Path, ("/labels/".join(text.rsplit("/images/", 1)), text)) if path.is_file()), None
    )


def class_names(folder: Path, otherwise: Sequence[str]) -> Sequence[str]:
    """From the data set's own list, which may be up to two folders further out."""
    for near in (folder, *folder.absolute().parents[:2]):
        for path in (near / "data.yaml", near / "dataset.yaml"):
            if path.is_file():
                names = parse_yaml(read_bytes(path), Place(str(path), 1), "data set").mapping().get("names")
                return _listed(names) if names else otherwise
        for path in (near / "classes.txt", near / "labels/classes.txt", near / "obj.names"):
            if path.is_file():
                return read_lines(path)
    return otherwise


def _listed(names: Entry) -> list[str]:
    value = names.plain()
    if isinstance(value, dict):
        return [str(value.get(str(number), number)) for number in range(len(value))]
    return [str(item.plain()) for item in names.items()]


def read_labels(path: Path | None, names: Sequence[str]) -> Truth:
    """An image without a file shows nothing."""
    boxes = [NONE]
    for number, line in enumerate(read_lines(path) if path else (), 1):
        if not line:
            continue
        place = Place(str(path), number)
        try:
            index, *values = map(float, line.split())
            if len(values) == 4:
                points = np.array(values[:2]) + np.outer((-0.5, 0.5), values[2:])
            else:  # a polygon, as for segmentation
                points = np.reshape(values, (max(len(values) // 2, 3), 2))
        except ValueError:
            raise place.error("this line is no box", _HINT) from None
        if not all(-0.01 <= value <= 1.01 for value in values):
            raise place.error("the box's numbers are not from 0 to 1", _HINT)
        if index not in range(len(names)):
            raise place.error(f"there is no class {index:g} among {len(names)}", "list the names in classes.txt")
        boxes.append(Boxes.of([names[int(index)]], [*points.min(axis=0), *points.max(axis=0)]))
    return Truth(Boxes.joined(boxes))
