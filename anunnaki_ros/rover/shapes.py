"""The plane geometry of the twin."""

from __future__ import annotations

import math
from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float


class Pose(NamedTuple):
    x: float
    y: float
    heading: float

    def local(self, x: float, y: float) -> Point:
        """How far a place is ahead, and to the left."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return Point((x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin)

    def placed(self, local: Point) -> Point:
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return Point(self.x + local.x * cos - local.y * sin, self.y + local.x * sin + local.y * cos)


class Disc(NamedTuple):
    x: float
    y: float
    radius: float

    def gap(self, point: Point) -> float:
        return math.hypot(point.x - self.x, point.y - self.y) - self.radius

    def bearings(self, origin: Point, heading: float) -> tuple[float, float]:
        """The angles between which it is seen, from a heading."""
        dx, dy = self.x - origin.x, self.y - origin.y
        if (distance := math.hypot(dx, dy)) <= self.radius:
            return -math.pi, math.pi
        middle, half = math.remainder(math.atan2(dy, dx) - heading, math.tau), math.asin(self.radius / distance)
        return middle - half, middle + half

    def ray(self, origin: Point, dx: float, dy: float) -> float:
        """How far a ray in the unit direction (dx, dy) gets; infinity if it misses."""
        ahead = (self.x - origin.x) * dx + (self.y - origin.y) * dy
        aside = (self.x - origin.x) * dy - (self.y - origin.y) * dx
        if abs(aside) > self.radius:
            return math.inf
        half_chord = math.sqrt(self.radius**2 - aside**2)
        return max(ahead - half_chord, 0.0) if ahead + half_chord >= 0 else math.inf


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    def gap(self, point: Point) -> float:
        return math.hypot(max(self.x0 - point.x, point.x - self.x1, 0), max(self.y0 - point.y, point.y - self.y1, 0))

    def bearings(self, origin: Point, heading: float) -> tuple[float, float]:
        if not self.gap(origin):
            return -math.pi, math.pi
        # Its nearest point is within a quarter turn of all the rest.
        nearest = math.atan2(
            min(max(origin.y, self.y0), self.y1) - origin.y, min(max(origin.x, self.x0), self.x1) - origin.x
        )
        corners = [math.atan2(y - origin.y, x - origin.x) for x in (self.x0, self.x1) for y in (self.y0, self.y1)]
        offsets = [math.remainder(corner - nearest, math.tau) for corner in corners]
        middle = math.remainder(nearest - heading, math.tau)
        return middle + min(offsets), middle + max(offsets)

    def ray(self, origin: Point, dx: float, dy: float) -> float:
        enters, leaves = 0.0, math.inf
        for start, step, low, high in ((origin.x, dx, self.x0, self.x1), (origin.y, dy, self.y0, self.y1)):
            if step:
                near, far = sorted(((low - start) / step, (high - start) / step))
                enters, leaves = max(enters, near), min(leaves, far)
            elif not low <= start <= high:
                return math.inf
        return enters if enters <= leaves else math.inf
