"""Weather on and in the lens: raindrops and flare."""

from __future__ import annotations

import math

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.weather.effect import Effect, Field, Frame, Parameter, develop, shrink, stretch

_WATER = 1.33  # refractive index


class Raindrop(Effect):
    """Each drop is a lens of its own: it shows the scene small, upside down and out of focus, within a dark rim."""

    name = "raindrop"
    parameters = (
        Parameter("x", 0, 1, 0.5),
        Parameter("y", 0, 1, 0.45),
        Parameter("radius", 0, 0.33, 0.16, neutral=0),
        Parameter("blur", 0.03, 0.06, 0.03),
        Parameter("spray", 0, 1, 0.4, neutral=0),
    )
    _MOST_DROPLETS = 20

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        x, y, radius, blur, spray = values
        width, height = frame.size
        scene = cv2.GaussianBlur(shrink(frame.pixels, frame.grid), (0, 0), blur * frame.grid[0] / 3)
        random = np.random.default_rng(frame.seed)
        drops = random.random((self._MOST_DROPLETS + 1, 4))
        drops[:, 2] = 0.015 + 0.04 * drops[:, 2] ** 2
        drops[-1, :3] = x, y, radius
        picture = frame.pixels.copy()
        for across, down, size, twist in (*drops[: round(spray * self._MOST_DROPLETS)], drops[-1]):
            self._draw(picture, scene, across * width, down * height, size * width, twist * math.tau, blur * width)
        return picture

    def _draw(
        self, picture: Pixels, scene: Pixels, x: float, y: float, radius: float, twist: float, blur: float
    ) -> None:
        height, width = picture.shape[:2]
        left, right = max(round(x - 1.2 * radius), 0), min(round(x + 1.2 * radius), width)
        top, bottom = max(round(y - 1.3 * radius), 0), min(round(y + 1.3 * radius), height)
        if right <= left or bottom <= top:
            return
        # All in a drop is out of focus, so a coarse grid holds it.
        u = np.linspace((left - x) / radius, (right - x) / radius, 40, dtype=np.float32)[None, :]
        v = np.linspace((top - y) / radius, (bottom - y) / radius, 40, dtype=np.float32)[:, None] / np.float32(1.1)
        bearing = np.arctan2(v, u)
        reach = np.hypot(u, v) * (1 + 0.05 * np.sin(2 * bearing + float(twist)) + 0.04 * np.sin(3 * bearing))
        # Snell's law at the slope of a spherical cap gives how far each ray is turned across the axis.
        slope = np.arcsin(np.minimum(reach, 1) * 0.9)
        turned = np.tan(slope - np.arcsin(np.sin(slope) / _WATER)) * scene.shape[1] * 1.1
        from_x = x / width * scene.shape[1] - turned * np.cos(bearing)
        from_y = y / height * scene.shape[0] - turned * np.sin(bearing)
        view = cv2.remap(
            scene, from_x.astype(np.float32), from_y.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        view = (view * (1 - 0.45 * np.minimum(reach, 1) ** 8)[..., None]).astype(np.uint8)
        size = right - left, bottom - top
        cover = stretch(np.clip((1 - reach) * radius / min(blur / 2, radius / 3) + 0.5, 0, 1).astype(np.float32), size)
        picture[top:bottom, left:right] = cv2.blendLinear(
            stretch(view, size), picture[top:bottom, left:right], cover, 1 - cover
        )


class Flare(Effect):
    """A bright light adds its own glare, a veil over the whole frame, ghosts along the axis through it, and a halo."""

    name = "flare"
    parameters = (
        Parameter("blur_radius", 0.03, 0.2, 0.08),
        Parameter("chromatic_distortion", 0, 1, 0.5),
        Parameter("ghost_spacing", 0, 1, 0.45),
        Parameter("halo_width", 0, 1, 0.6),
        Parameter("light_x", 0, 1, 0.7),
        Parameter("light_y", 0, 0.5, 0.2),
        Parameter("light_radius", 0, 0.1, 0.05, neutral=0),
    )
    _GHOSTS = 5

    def render(self, frame: Frame, /, *values: float) -> Pixels:
        blur, chromatic, spacing, halo, light_x, light_y, radius = values
        aspect, (columns, rows) = frame.size[1] / frame.size[0], frame.grid
        # Lengths are in image widths from the image's centre.
        x = np.linspace(-0.5, 0.5, 2 * columns, dtype=np.float32)[None, :]
        y = np.linspace(-aspect / 2, aspect / 2, 2 * rows, dtype=np.float32)[:, None]
        source_x, source_y = light_x - 0.5, (light_y - 0.5) * aspect
        image_radius, power = math.hypot(0.5, aspect / 2), (radius / 0.1) ** 2
        random = np.random.default_rng(frame.seed)

        away = np.hypot(x - source_x, y - source_y)
        spikes = np.cos(3 * np.arctan2(y - source_y, x - source_x) + float(random.uniform(0, math.pi))) ** 2
        for _ in range(5):  # an aperture of six blades diffracts six spikes
            spikes *= spikes
        glare = power * (
            0.25 + (5 + 7 * spikes) / (1 + (away / blur) ** 2) + 40 * np.exp(-((away / (radius + 1e-3)) ** 2))
        )
        planes = [glare * tint for tint in (1.0, 0.93, 0.8)]
        # Glass bends blue the most, so each colour's ghosts and halo have a size of their own.
        scales = [1 + 0.12 * chromatic * side for side in (1, 0, -1)]
        along = math.hypot(source_x, source_y) or 1.0
        for ghost in range(1, self._GHOSTS + 1):
            place = 1 - ghost * spacing * image_radius / along / 1.5
            off = np.hypot(x - source_x * place, y - source_y * place)
            size, coating = float(random.uniform(0.02, 0.09)), random.uniform(0.15, 0.7, 3).tolist()
            for plane, scale, tint in zip(planes, scales, coating, strict=True):
                plane += power * tint * _inside(off, size * scale, blur / 4)
        for plane, scale in zip(planes, scales, strict=True):
            plane += 0.5 * power * _inside(abs(away - halo * image_radius * scale), 0.004, blur / 2)
        light = frame.light()
        light += stretch(cv2.merge([plane.astype(np.float32) for plane in planes]), frame.size)
        return develop(light)


def _inside(distance: Field, radius: float, softness: float) -> Field:
    edge: Field = np.clip((radius - distance) / softness + 0.5, 0, 1)
    return edge
