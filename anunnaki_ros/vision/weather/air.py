"""Weather between the camera and the scene: fog, dust and rainfall."""

from __future__ import annotations

import math

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.weather.effect import (
    Effect,
    Field,
    Frame,
    Parameter,
    channels,
    develop,
    drifting,
    shrink,
    stretch,
)

Colour = tuple[float, float, float]


def scatter(frame: Frame, extinction: Field, airlight: Colour, spectrum: Colour = (1.0, 1.0, 1.0)) -> Field:
    """The light that reaches the camera through a medium, by Koschmieder's law. `extinction` is per metre.

    Of the light that is scattered out of a ray, some is turned only slightly and arrives as a blur.
    """
    light = frame.light()
    thickness = frame.distances() * stretch(extinction, frame.size)
    grey = len(set(spectrum)) == 1
    direct = channels(cv2.exp(-thickness)) if grey else cv2.exp(channels(-thickness, spectrum))
    haze = stretch(cv2.GaussianBlur(shrink(light, frame.grid), (0, 0), 1.2), frame.size)
    # The veil is that blur where the medium is thin, and the medium's own glow where it is thick.
    glow = np.tile(np.array(airlight, np.float32), (1, frame.size[0], 1))
    haze -= glow
    haze *= direct
    haze *= 0.4
    haze += glow
    light -= haze
    light *= direct
    light += haze
    return light


class Fog(Effect):
    """Droplets scatter all colours alike. At full density one sees 6 m, and the fog lies in slow banks."""

    name = "fog"
    parameters = (Parameter("density", 0, 1, 0.5, neutral=0), Parameter("intensity", 0, 1, 0.7))
    uses_depth = True

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        density, intensity = values
        extinction = 0.5 * density**2 * np.exp(0.25 * drifting(frame, 0.03))
        glow = 0.15 + 0.75 * intensity
        return develop(scatter(frame, extinction, (0.97 * glow, 0.99 * glow, glow)))


class Dust(Effect):
    """Grains absorb blue, so the veil is ochre. It comes in fast plumes that are thickest near the ground."""

    name = "dust"
    parameters = (Parameter("density", 0, 1, 0.5, neutral=0), Parameter("intensity", 0, 1, 0.7))
    uses_depth = True

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        density, intensity = values
        lowness = np.linspace(0.5, 1.3, frame.grid[1], dtype=np.float32)[:, None]
        extinction = 0.6 * density**2 * lowness * np.exp(0.7 * drifting(frame, 0.15))
        glow = 0.15 + 0.6 * intensity
        return develop(scatter(frame, extinction, (glow, 0.72 * glow, 0.42 * glow), (0.85, 1.0, 1.2)))


class Rainfall(Effect):
    """Near drops draw streaks during the exposure, longer and wider the nearer they are. Far ones merge to a veil."""

    name = "rainfall"
    parameters = (
        Parameter("angle", math.pi / 4, 3 * math.pi / 4, 1.4),
        Parameter("density", 0, 1, 0.6, neutral=0),
        Parameter("intensity", 0, 1, 0.6),
    )
    uses_depth = True
    #: Metres to each sheet of drops, and how many it has in view at full density.
    _SHEETS = ((4.0, 500), (1.6, 160), (0.6, 30))

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        angle, density, intensity = values
        (width, height), random = frame.size, frame.random()
        light = scatter(frame, 0.07 * density * np.exp(0.2 * drifting(frame, 0.2)), (0.42, 0.44, 0.47))
        distances, cover = frame.distances(), np.zeros((height, width), np.uint8)
        for distance, count in self._SHEETS:
            # Drawn in full and then cut, so that more rain adds drops and moves none.
            drops = random.random((count, 3))[: round(count * density)]
            centres = drops[:, :2] * (width, height)
            halves = (0.6 + 0.8 * drops[:, 2:]) * 0.05 * width / distance * (math.cos(angle), math.sin(angle))
            seen = distances[centres[:, 1].astype(int), centres[:, 0].astype(int)] > distance
            streaks = (np.stack([centres - halves, centres + halves], axis=1)[seen] * 16).astype(np.int32)
            across = 0.003 * width / distance  # pixels; a drop that is thinner than one shows fainter
            cv2.polylines(cover, list(streaks), False, (110 * min(across, 1),), max(round(across), 1), cv2.LINE_AA, 4)
        # A drop shows a wide view of the sky, so a streak pulls what is behind it towards the sky's brightness.
        share = channels(cv2.GaussianBlur(cover, (3, 3), 0).astype(np.float32) * np.float32(intensity / 160))
        light += share * (np.float32(0.8) - light)
        return develop(light)
