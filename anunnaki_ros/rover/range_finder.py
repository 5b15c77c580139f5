"""The twin's range finder: a narrow fan of beams at ankle height, so that it sees legs and not bodies."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from typing import Any

from anunnaki_ros.rover.scenario import Placement, World
from anunnaki_ros.rover.scene.figures import look
from anunnaki_ros.rover.shapes import Box, Disc, Point

#: As `sim/rover/model.sdf` has it: radians, and metres.
BEAMS, HALF_FAN, MIN_RANGE, MAX_RANGE, AHEAD, ABOVE = 41, math.radians(20), 0.02, 4.0, 0.12, 0.12
_INCREMENT = 2 * HALF_FAN / (BEAMS - 1)
_NOISE = 0.005


class RangeFinder:
    def __init__(self, world: World, noise: random.Random) -> None:
        self._shapes = [prop.footprint for prop in world.props]
        self._noise = noise
        self._near: tuple[Point, list[Box | Disc]] = (Point(math.inf, math.inf), [])

    def scan(self, x: float, y: float, heading: float, figures: Sequence[Placement], stamp: Any) -> dict[str, Any]:
        origin = Point(x + AHEAD * math.cos(heading), y + AHEAD * math.sin(heading))
        if math.dist(origin, self._near[0]) > 0.25:
            self._near = origin, [shape for shape in self._shapes if shape.gap(origin) <= MAX_RANGE + 0.25]
        ranges = [math.inf] * BEAMS
        for shape in (*self._near[1], *_legs(figures, origin, heading)):
            low, high = shape.bearings(origin, heading)
            first, last = math.ceil((low + HALF_FAN) / _INCREMENT), math.floor((high + HALF_FAN) / _INCREMENT)
            for beam in range(max(first, 0), min(last + 1, BEAMS)):
                angle = heading - HALF_FAN + beam * _INCREMENT
                if (echo := shape.ray(origin, math.cos(angle), math.sin(angle))) <= min(ranges[beam], MAX_RANGE):
                    ranges[beam] = echo
        for beam, echo in enumerate(ranges):
            if echo < math.inf:
                echo += self._noise.gauss(0, _NOISE)
                ranges[beam] = -math.inf if echo < MIN_RANGE else math.inf if echo > MAX_RANGE else echo
        return {
            "header": {"stamp": stamp, "frame_id": "range_finder"},
            "angle_min": -HALF_FAN,
            "angle_max": HALF_FAN,
            "angle_increment": _INCREMENT,
            "range_min": MIN_RANGE,
            "range_max": MAX_RANGE,
            "ranges": ranges,
        }


def _legs(figures: Sequence[Placement], origin: Point, heading: float) -> Iterator[Disc]:
    cos, sin = math.cos(heading), math.sin(heading)
    for figure in figures:
        dx, dy = figure.x - origin.x, figure.y - origin.y
        ahead, aside = dx * cos + dy * sin, abs(dy * cos - dx * sin)
        if ahead > MAX_RANGE + 1 or aside > ahead * math.tan(HALF_FAN) + 1:
            continue
        facing_x, facing_y = math.cos(figure.heading), math.sin(figure.heading)
        for limb in look(figure.kind, figure.look).limbs:
            if limb.radius:
                along, across, height = limb.pivot
                along -= (height - ABOVE) * math.tan(limb.sign * figure.gait)
                yield Disc(
                    figure.x + along * facing_x - across * facing_y,
                    figure.y + along * facing_y + across * facing_x,
                    limb.radius,
                )
