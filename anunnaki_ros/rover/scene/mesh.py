"""Meshes of coloured quads, and the few solids that everything is built from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Mesh:
    corners: Array  # quads x 4 x 3, anticlockwise from outside; a triangle repeats a corner
    normals: Array  # the same shape
    colours: Array  # quads x 3, RGB

    def moved(self, offset: ArrayLike = (0, 0, 0), *, yaw: float = 0.0, pitch: float = 0.0) -> Mesh:
        """Turned about the origin, by pitch and then by yaw, and then shifted."""
        cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        turn = np.array([[cy * cp, sy * cp, -sp], [-sy, cy, 0], [cy * sp, sy * sp, cp]])
        return replace(self, corners=self.corners @ turn + np.asarray(offset), normals=self.normals @ turn)

    def scaled(self, factors: ArrayLike) -> Mesh:
        scale = np.asarray(factors, float)
        return replace(self, corners=self.corners * scale, normals=unit(self.normals / scale))


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return result


def facing(corners: Array) -> Array:
    """Each quad's unit normal."""
    return unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = [Mesh(np.empty((0, 4, 3)), np.empty((0, 4, 3)), np.empty((0, 3), np.uint8)), *meshes]
    return Mesh(
        *(np.concatenate([getattr(part, name) for part in parts]) for name in ("corners", "normals", "colours"))
    )


def shade(colour: Colour, factor: float) -> Colour:
    red, green, blue = (min(round(part * factor), 255) for part in colour)
    return red, green, blue


def _flat(corners: Array, colours: Sequence[Colour]) -> Mesh:
    return Mesh(corners, np.repeat(facing(corners)[:, None], 4, axis=1), np.array(colours, np.uint8))


def box(low: Sequence[float], high: Sequence[float], *colours: Colour, tile: Sequence[float] = (2, 2, 2)) -> Mesh:
    """Its sides are cut into tiles of about `tile` metres along each axis, which take the colours in turn.

    Small tiles also let the twin's camera sort what is in front of what.
    """
    cuts = [np.linspace(a, b, max(round((b - a) / size), 1) + 1) for a, b, size in zip(low, high, tile, strict=True)]
    quads, painted = [], []
    for axis in range(3):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        for level, order in ((low[axis], -1), (high[axis], 1)):
            for i, j in np.ndindex(len(cuts[first]) - 1, len(cuts[second]) - 1):
                quad = np.full((4, 3), float(level))
                quad[:, first], quad[:, second] = cuts[first][[i, i + 1, i + 1, i]], cuts[second][[j, j, j + 1, j + 1]]
                quads.append(quad[::order])
                painted.append(colours[(i + j) % len(colours)])
    return _flat(np.array(quads), painted)


def lathe(profile: Sequence[tuple[float, float]], *colours: Colour, sides: int = 10) -> Mesh:
    """A solid of revolution about z, from (radius, height) pairs that rise. Its bands take the colours in turn."""
    radii, heights = np.array(profile, float).T
    angles = np.arange(sides + 1) * math.tau / sides + math.pi / sides
    ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    points = radii[:, None, None] * ring + heights[:, None, None] * (0, 0, 1)
    # Normals are shared between bands that meet at a gentle angle, which rounds the shading there.
    slopes = unit(np.stack([np.diff(heights), -np.diff(radii)], axis=1))
    ends = []
    for neighbours in (np.roll(slopes, 1, axis=0), np.roll(slopes, -1, axis=0)):
        blended = unit(slopes + neighbours * ((slopes * neighbours).sum(axis=1, keepdims=True) > 0.6))
        ends.append(blended[:, :1, None] * ring + blended[:, 1:, None] * (0, 0, 1))

    def quads(lower: Array, upper: Array) -> Array:
        return np.stack([lower[:, :-1], lower[:, 1:], upper[:, 1:], upper[:, :-1]], axis=2).reshape(-1, 4, 3)

    painted = [colours[band % len(colours)] for band in range(len(profile) - 1) for _ in range(sides)]
    corners = quads(points[:-1], points[1:])
    return _flat(corners, painted) if sides <= 4 else Mesh(corners, quads(*ends), np.array(painted, np.uint8))


def ball(centre: ArrayLike, radii: ArrayLike, *colours: Colour, sides: int = 10, bands: int = 6) -> Mesh:
    profile = [(math.sin(math.pi * band / bands), -math.cos(math.pi * band / bands)) for band in range(bands + 1)]
    return lathe(profile, *colours, sides=sides).scaled(radii).moved(centre)


def rod(
    start: ArrayLike, end: ArrayLike, colour: Colour, radius: float, tip: float | None = None, *, sides: int = 4
) -> Mesh:
    """From one point to another; with `tip`, it tapers to that radius and has rounded ends."""
    x, y, z = np.subtract(end, start)
    length = math.hypot(x, y, z)
    if tip is None:
        profile = [(radius, height) for height in np.linspace(0, length, math.ceil(length / 2) + 1)]
    else:
        profile = [(0, -0.7 * radius), (radius, 0), (tip, length), (0, length + 0.7 * tip)]
    return lathe(profile, colour, sides=sides).moved(start, yaw=math.atan2(y, x), pitch=math.atan2(math.hypot(x, y), z))
