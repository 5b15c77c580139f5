"""Brightness, contrast and hue."""

from __future__ import annotations

import math
from functools import lru_cache

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.weather.effect import Effect, Field, Frame, Parameter, develop

#: Electrons that fill a pixel, and the deviation that reading it adds: those of a small CMOS sensor.
_FULL_WELL, _READ_NOISE = 4000.0, 3.0
_SLACK = 32


@lru_cache(maxsize=2)
def _noise(width: int, height: int) -> Field:
    return np.random.default_rng(0).standard_normal((height + _SLACK, width + _SLACK, 3), np.float32)


class Lighting(Effect):
    """Less light means fewer photons: the camera's gain makes up for a part of it, and amplifies their noise."""

    name = "lighting"
    parameters = (
        Parameter("brightness", -1, 1, -0.7, neutral=0),
        Parameter("contrast", -1, 1, 0, neutral=0),
        Parameter("hue", -1, 1, 0, neutral=0),
    )

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        brightness, contrast, hue = values
        # Down to nine stops less light, of which gain restores a third; or up to three stops more, which clip.
        stops = brightness * (9 if brightness < 0 else 3)
        gain = 2 ** max(-stops / 3, 0)
        light = cv2.transform(frame.light(), _hue_rotation(hue * math.pi) * 2**stops * gain)
        if stops < 0:
            np.maximum(light, 0, out=light)
            (width, height), (left, top) = frame.size, frame.random().integers(0, _SLACK, 2)
            # The picture has the noise of a gain of 1 already.
            deviation = np.sqrt(light * ((gain - 1) / _FULL_WELL) + (gain**2 - 1) * (_READ_NOISE / _FULL_WELL) ** 2)
            light += deviation * _noise(width, height)[top : top + height, left : left + width]
        picture = develop(light)
        if contrast:
            mean, slope = sum(cv2.mean(picture)) / 3, 3**contrast
            picture = cv2.LUT(picture, np.clip((np.arange(256) - mean) * slope + mean + 0.5, 0, 255).astype(np.uint8))
        return picture


def _hue_rotation(angle: float) -> Field:
    """A turn about the grey axis of RGB."""
    rotation, _ = cv2.Rodrigues(np.full(3, angle / math.sqrt(3)))
    return np.asarray(rotation)
