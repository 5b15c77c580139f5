"""Data sets: COCO JSON, YOLO text, a folder of images, or a bag's camera topic."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from anunnaki_ros.files.bag import is_bag
from anunnaki_ros.files.problems import Place
from anunnaki_ros.vision.data import yolo
from anunnaki_ros.vision.data.coco import read_coco
from anunnaki_ros.vision.data.frames import read_frames
from anunnaki_ros.vision.data.sample import SUFFIXES, Sample, image_files

_COCO_NAMES = ("annotations.json", "_annotations.coco.json")


def read_data(paths: Iterable[Path], labels: Sequence[str] = (), topic: str | None = None) -> list[Sample]:
    """`labels` name the classes of YOLO text that comes without a list of its own."""
    samples = {}
    for path in paths:
        if not path.exists():
            raise Place(str(path)).error("there is no such file or folder")
        if not (found := _read(path, labels, topic)):
            raise Place(str(path)).error("there are no images in it", f"images end in {', '.join(SUFFIXES)}")
        samples.update({Path(sample.name).resolve(): sample for sample in found})
    return list(samples.values())


def _read(path: Path, labels: Sequence[str], topic: str | None) -> list[Sample]:
    if is_bag(path):
        return read_frames(path, topic)
    if path.is_file():
        return read_coco(path) if path.suffix.lower() == ".json" else [Sample(str(path), path.name, path)]
    if listings := sorted(found for name in _COCO_NAMES for found in path.rglob(name)):
        return [sample for listing in listings for sample in read_coco(listing)]
    texts = {file: yolo.label_file(file) for file in image_files(path)}
    if not any(texts.values()):
        return [Sample(str(file), file.name, file) for file in texts]
    names = yolo.class_names(path, labels)
    return [Sample(str(file), file.name, file, yolo.read_labels(text, names)) for file, text in texts.items()]
