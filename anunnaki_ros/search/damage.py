"""Damage that is no weather, and that an oracle learns all the same: it is what takes a part of the frame."""

from __future__ import annotations

import math
import random

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels


def obstructed(pixels: Pixels, pick: random.Random) -> Pixels:
    """A third to two thirds of it, by something close to the lens."""
    height, width = pixels.shape[:2]
    numbers, bearing = np.random.default_rng(pick.getrandbits(31)), pick.uniform(0, math.tau)
    x, y = np.meshgrid(np.linspace(0, 1, 32), np.linspace(0, 1, 24))
    along = x * math.cos(bearing) + y * math.sin(bearing) + cv2.resize(numbers.normal(0, 0.08, (3, 3)), (32, 24))
    inside = np.quantile(along, pick.uniform(0.33, 0.67)) - along
    cover = cv2.resize((inside * pick.uniform(6, 40) + 0.5).clip(0, 1).astype(np.float32), (width, height))
    colours = numbers.uniform(0.6, 1, (3, 4, 1)) * numbers.uniform(0.1, 1, 3) * pick.uniform(0, 240)
    grain = numbers.standard_normal(pixels.shape, np.float32) * pick.uniform(0, 3)
    thing = (cv2.resize(colours, (width, height)) + grain).clip(0, 255).astype(np.uint8)
    return cv2.blendLinear(thing, pixels, cover, 1 - cover)


def scrambled(pixels: Pixels, pick: random.Random) -> Pixels:
    """Its parts have come in the wrong order."""
    axis = pick.choice((0, 0, 1))
    bands = np.array_split(pixels, pick.randint(6, 30), axis)
    shifted = [np.roll(band, pick.randrange(pixels.shape[1 - axis]), 1 - axis) for band in bands]
    return np.concatenate(shifted, axis)
