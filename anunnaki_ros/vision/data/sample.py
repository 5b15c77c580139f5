"""One image of a data set, with what is known about it."""

from __future__ import annotations

import hashlib
import os
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from anunnaki_ros.files.problems import Place
from anunnaki_ros.vision.boxes import Array, Truth
from anunnaki_ros.vision.images import Pixels

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    truth: Truth | None = None  # in its pixels
    depth: Array | None = None  # metres


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    group: str  # images of one scene share it, and so stay on one side of any split
    source: Path | bytes  # a file, or its content
    truth: Truth | None = None  # in widths and heights of the image
    depth: Path | None = None
    outlines: tuple[list[Array], ...] = ()  # polygons of each counted box, in the same units; some may have none
    size: tuple[int, int] | None = None  # the width and height that its labels were made for

    @property
    def lot(self) -> float:
        """From 0 to 1. It decides a split by the group alone, so more data never moves an image to the other side."""
        return int.from_bytes(hashlib.sha256(self.group.encode(errors="replace")).digest()[:4], "big") / 2**32

    def content(self) -> bytes:
        return _content(self.source)

    def load(self, longest: int = 640) -> Picture:
        """Made smaller, if its longest side is more than that."""
        pixels = read_image(self.source)
        height, width = pixels.shape[:2]
        if self.size and abs(self.size[0] * height / (self.size[1] * width) - 1) > 0.02:
            raise Place(self.name).error(
                f"the image is {width}x{height}, and its labels are for {self.size[0]}x{self.size[1]}",
                "if a rotation in its EXIF data is the cause, label it as it is shown",
            )
        if (scale := longest / max(height, width)) < 1:
            width, height = max(round(width * scale), 1), max(round(height * scale), 1)
            pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
        depth = None
        if self.depth:
            millimetres = _decode(self.depth, cv2.IMREAD_ANYDEPTH)
            depth = np.where(millimetres > 0, millimetres * np.float32(0.001), np.float32(np.inf))
        return Picture(pixels, self.truth and self.truth.scaled((width, height)), depth)


def loader(longest: int = 640) -> Callable[[Sample], Picture]:
    """Loads samples, and keeps the latest 4 GB or so. A process on each core may do that, in half of the memory."""
    room = min(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (2 * len(os.sched_getaffinity(0))), 2**32)
    return lru_cache(maxsize=room // max(3 * longest**2, 2**19))(lambda sample: sample.load(longest))


def read_image(source: Path | bytes) -> Pixels:
    return cv2.cvtColor(_decode(source, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def _content(source: Path | bytes) -> bytes:
    try:
        return source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise Place(str(source)).error(f"cannot read the image: {error.strerror}") from None


def _decode(source: Path | bytes, mode: int) -> Array:
    place = Place(str(source) if isinstance(source, Path) else "a frame")
    try:
        pixels = cv2.imdecode(np.frombuffer(_content(source), np.uint8), mode)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise place.error("this is no image that can be read", f"use one of {', '.join(SUFFIXES)}")
    return pixels


def framed(picture: Picture, pick: random.Random) -> Picture:
    """Most of it at the same size, mirrored half of the time, and without its labels."""
    share, across, down, side = min(pick.uniform(0.7, 1.2), 1), pick.random(), pick.random(), pick.choice((1, -1))

    def cut(field: Array, interpolation: int) -> Array:
        rows, columns = field.shape[:2]
        top, left = int(down * (1 - share) * rows), int(across * (1 - share) * columns)
        part = field[top : top + round(share * rows), left : left + round(share * columns)][:, ::side]
        return cv2.resize(part, (columns, rows), interpolation=interpolation)

    # What looks larger is nearer.
    depth = None if picture.depth is None else cut(picture.depth, cv2.INTER_NEAREST) * np.float32(share)
    return Picture(cut(picture.pixels, cv2.INTER_LINEAR), None, depth)


def image_files(folder: Path) -> list[Path]:
    """All below a folder, but for hidden ones such as the `._name.jpg` that macOS leaves."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def split(samples: Sequence[Sample], share: float) -> tuple[list[Sample], list[Sample]]:
    """The most, and about `share` of the groups, which are held out. Each part gets two groups at least."""
    lots = sorted({sample.lot for sample in samples})
    if len(lots) < 4:
        hint = "give images of four scenes at least"
        raise Place(samples[0].name).error("there is too little data here to hold some of it out", hint)
    edge = min(max(share, lots[2]), lots[-2])
    return [each for each in samples if each.lot >= edge], [each for each in samples if each.lot < edge]
