"""Other looks for a training image, in which everything stays where it is."""

from __future__ import annotations

import math
import random

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels

_LUMA = np.array([0.3, 0.59, 0.11])


def recolour(pixels: Pixels, pick: random.Random) -> Pixels:
    """As another camera might have it: a little more or less of exposure, white balance and colour."""
    saturation = 0 if pick.random() < 0.04 else pick.uniform(0.6, 1.35)
    matrix = saturation * np.eye(3) + (1 - saturation) * _LUMA
    gains = math.exp(pick.uniform(-0.3, 0.22)) * np.array([pick.uniform(0.93, 1.07) for _ in range(3)])
    return cv2.transform(np.ascontiguousarray(pixels), gains[:, None] * matrix)


def disguise(pixels: Pixels, pick: random.Random) -> Pixels:
    """A long training learns a few hundred photos by heart, unless their hues and details keep changing."""
    if pick.random() < 0.5:
        angle = pick.gauss(0, 0.35) if pick.random() < 0.7 else pick.uniform(0, math.tau)
        pixels = cv2.transform(pixels, cv2.Rodrigues(np.full(3, angle / math.sqrt(3)))[0])
    return _patched(pixels, pick)


def _patched(pixels: Pixels, pick: random.Random) -> Pixels:
    """With a few plain patches, too small to hide anyone who is near."""
    patched, (rows, columns) = pixels.copy(), pixels.shape[:2]
    for _ in range(pick.choice((0, 0, 2, 5))):
        height, width = (round(rows * pick.uniform(0.04, 0.16)) for _ in range(2))
        top, left = pick.randrange(rows - height), pick.randrange(columns - width)
        patched[top : top + height, left : left + width] = pixels[pick.randrange(rows), pick.randrange(columns)]
    return patched
