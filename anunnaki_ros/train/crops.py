"""Random crops of labelled images, with people cut from other images pasted in. None has any weather."""

from __future__ import annotations

import random
from collections.abc import Sequence

import cv2
import numpy as np

from anunnaki_ros.train.looks import disguise, recolour
from anunnaki_ros.vision.boxes import NONE, Array, Boxes, Truth, area, shared_area
from anunnaki_ros.vision.data.sample import Picture, Sample, loader
from anunnaki_ros.vision.images import Pixels

GREY = (114, 114, 114)
#: A box that is shorter than so many pixels, or of which a smaller share is left, is ignored.
_SHORTEST, _LEFT = 12, 0.3
#: The share of crops from photos that are turned and disguised, and the most that they are turned by, in degrees.
VARIED, _TILT = 0.85, 10


class Crops:
    """Each data set gives an equal share of them. Of those that close in on nobody, a share shows the `whole` image:
    a crop leaves the box of someone at its edge larger than what is left of them."""

    def __init__(
        self, sets: Sequence[Sequence[Sample]], labels: Sequence[str], size: tuple[int, int], whole: float = 0
    ) -> None:
        self._labels, self._size, self._whole = list(labels), size, whole
        self._load = loader()
        # An image with something in it is drawn more often.
        self._sets = [[sample for sample in each for _ in range(1 + 2 * bool(self._wanted(sample)))] for each in sets]
        self._cutouts = [
            (sample, index)
            for each in sets
            for sample in each
            for index in self._wanted(sample)
            if sample.truth and sample.outlines and sample.outlines[index]
            if np.ptp(sample.truth.counted.xyxy[index, 1::2]) > 0.2
        ]

    def _wanted(self, sample: Sample) -> list[int]:
        assert sample.truth
        return [index for index, label in enumerate(sample.truth.counted.labels) if label in self._labels]

    def draw(self, pick: random.Random) -> tuple[Pixels, Truth]:
        sample = pick.choice(pick.choice(self._sets))
        pixels, truth = self._crop(self._load(sample), self._wanted(sample), pick)
        while self._cutouts and pick.random() < (0.1 if sample.depth else 0.4):
            truth = self._paste(pixels, truth, pick)
        if not sample.depth and pick.random() < VARIED:
            pixels, truth = self._turned(pixels, truth, pick.triangular(-_TILT, _TILT))
            pixels = disguise(pixels, pick)
        if pick.random() < 0.5:
            pixels = pixels[:, ::-1]
            truth = Truth(self._mirrored(truth.counted), self._mirrored(truth.ignored))
        return recolour(pixels, pick), truth

    def _mirrored(self, boxes: Boxes) -> Boxes:
        return Boxes.of(list(boxes.labels), boxes.moved((-1, 1), (self._size[0], 0)).xyxy[:, [2, 1, 0, 3]])

    def _turned(self, pixels: Pixels, truth: Truth, degrees: float) -> tuple[Pixels, Truth]:
        matrix = cv2.getRotationMatrix2D((self._size[0] / 2, self._size[1] / 2), degrees, 1)

        def turned(boxes: Boxes) -> Boxes:
            """People do not fill their boxes' corners, so it is the ellipse within each that is turned."""
            low, high = boxes.xyxy[:, :2], boxes.xyxy[:, 2:]
            middle = (low + high) / 2 @ matrix[:, :2].T + matrix[:, 2]
            half = np.sqrt(((high - low) / 2) ** 2 @ matrix[:, :2].T ** 2)
            return Boxes.of(list(boxes.labels), np.hstack([middle - half, middle + half]))

        pixels = cv2.warpAffine(pixels, matrix, self._size, borderValue=GREY)
        return pixels, self._framed(turned(truth.counted), turned(truth.ignored))

    def _crop(self, picture: Picture, wanted: list[int], pick: random.Random) -> tuple[Pixels, Truth]:
        assert picture.truth
        (width, height), (rows, columns) = self._size, picture.pixels.shape[:2]
        fitting = min(width / columns, height / rows)
        scale, stretch = fitting * 2 ** pick.triangular(-0.5, 0.7, 0), 2 ** pick.uniform(-0.15, 0.15)
        focus = np.array([columns * pick.uniform(0.4, 0.6), rows * pick.uniform(0.4, 0.6)])
        if wanted and picture.depth is None and pick.random() < 0.55:
            box = picture.truth.counted.xyxy[pick.choice(wanted)]
            scale = max(scale, min(height * 2 ** pick.uniform(-2, 0.3) / max(box[3] - box[1], 1), 2.2))
            reach = np.array([width, height]) / scale / 2
            focus = (box[:2] + box[2:]) / 2 + reach * (pick.uniform(-0.7, 0.7), pick.uniform(-0.45, 0.45))
            edge = np.minimum(0.8 * reach, (columns / 2, rows / 2))
            focus = focus.clip(edge, np.array([columns, rows]) - edge)
        elif pick.random() < self._whole:
            scale, stretch, focus = fitting, 1, np.array([columns, rows]) / 2
        scales = scale * stretch, scale / stretch
        shift = width / 2 - focus[0] * scales[0], height / 2 - focus[1] * scales[1]
        counted, ignored = (
            boxes[np.isin(boxes.labels, self._labels)].moved(scales, shift)
            for boxes in (picture.truth.counted, picture.truth.ignored)
        )
        return self._warp(picture.pixels, scales, shift), self._framed(counted, ignored)

    def _warp(self, pixels: Pixels, scales: tuple[float, float], shift: tuple[float, float]) -> Pixels:
        (across, down), (x, y) = scales, shift
        while across < 0.55 and min(pixels.shape[:2]) > 4:
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            across, down = 2 * across, 2 * down
        matrix = np.array([[across, 0, x + (across - 1) / 2], [0, down, y + (down - 1) / 2]])
        return cv2.warpAffine(pixels, matrix, self._size, borderValue=GREY)

    def _framed(self, counted: Boxes, ignored: Boxes) -> Truth:
        clipped = Boxes(counted.labels, counted.xyxy.clip(0, self._size * 2).astype(np.float32), counted.scores)
        sides = clipped.xyxy[:, 2:] - clipped.xyxy[:, :2]
        kept = (area(clipped.xyxy) >= _LEFT * area(counted.xyxy)) & (sides.max(1) >= _SHORTEST) & (sides.min(1) >= 3)
        return Truth(clipped[kept], Boxes.joined([ignored, counted[~kept]]))

    def _paste(self, pixels: Pixels, truth: Truth, pick: random.Random) -> Truth:
        sample, index = pick.choice(self._cutouts)
        picture, (width, height) = self._load(sample), self._size
        assert picture.truth
        box = picture.truth.counted[np.array([index])]
        x0, y0, x1, y1 = box.xyxy[0].tolist()
        scale = min(height * 2 ** pick.uniform(-2.2, 0) / max(y1 - y0, (x1 - x0) * 0.8), 1.5)
        # Whoever was cut off by the lower edge stays so.
        low = height if y1 > picture.pixels.shape[0] - 3 else pick.uniform((y1 - y0) * scale, height * 1.1)
        shift = pick.uniform(0.05, 0.95) * width - (x0 + x1) / 2 * scale, low - y1 * scale
        box, mask = box.moved((scale, scale), shift), np.zeros((height, width), np.uint8)
        if (shared_area(truth.counted.xyxy, box.xyxy)[:, 0] > 0.5 * area(truth.counted.xyxy)).any():
            return truth
        outline: Array
        for outline in sample.outlines[index]:
            cv2.fillPoly(mask, [(outline * picture.pixels.shape[1::-1] * scale + shift).astype(np.int32)], (255,))
        cover = cv2.blur(mask, (pick.choice((1, 2, 3)),) * 2).astype(np.float32) / 255
        cutout = self._warp(picture.pixels, (scale, scale), shift)
        pixels[:] = cv2.blendLinear(recolour(cutout, pick), pixels, cover, 1 - cover)
        added = self._framed(box, NONE)
        return Truth(Boxes.joined([truth.counted, added.counted]), Boxes.joined([truth.ignored, added.ignored]))
