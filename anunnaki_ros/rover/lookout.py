"""Where people and deer are, from the detector's boxes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from anunnaki_ros.rover.shapes import Point, Pose

#: Metres to the top of each kind that the rover minds.
HEIGHTS = {"person": 1.7, "deer": 1.2}
#: Seconds for which someone is remembered who should be in view and is not, and at most, who has left the view.
MISSED, PASSED = 1.0, 15.0
#: Metres within which a new sighting is taken for the same one.
SAME = 0.8


@dataclass(frozen=True)
class Mount:
    """The camera, as `sim/rover/model.sdf` has it: radians, and metres from the ground under the rover's centre."""

    field_of_view: float = 1.4
    tilt: float = 0.25  # upwards
    height: float = 0.2
    ahead: float = 0.11

    def focal(self, width: float) -> float:
        return width / 2 / math.tan(self.field_of_view / 2)

    def locate(self, xyxy: Sequence[float], size: Sequence[float], tall: float) -> Point:
        """Ahead of the rover and to its left: the nearer of what the head and the feet say."""
        (x0, y0, x1, y1), focal, cos, sin = xyxy, self.focal(size[0]), math.cos(self.tilt), math.sin(self.tilt)

        def reach(row: float, rise: float) -> float:
            down = (row - size[1] / 2) / focal
            slope = (sin - down * cos) / (cos + down * sin)
            return rise / slope if rise * slope > 0 else math.inf

        by_head, by_feet = reach(y0, tall - self.height), reach(y1, -self.height)
        # From so low a camera the feet tell little, unless the head is out of view. But they show a child to be near.
        ahead = min(by_head, by_feet * (1.25 if y0 > 0.02 * size[1] else 1))
        left = (size[0] - x0 - x1) / 2 / focal / (cos + (y0 + y1 - size[1]) / 2 / focal * sin)
        return Point(ahead + self.ahead, ahead * left)

    def frame(self, place: Point, size: Sequence[float], tall: float) -> list[float] | None:
        """The reverse: the box of someone half a metre wide, if they are in view."""
        ahead, focal, cos, sin = place.x - self.ahead, self.focal(size[0]), math.cos(self.tilt), math.sin(self.tilt)
        if ahead < 0.1 or abs(place.y) > ahead * size[0] / 2 / focal:
            return None
        rises = tall - self.height, -self.height
        y0, y1 = (size[1] / 2 + focal * (ahead * sin - up * cos) / (ahead * cos + up * sin) for up in rises)
        y0, y1 = max(y0, 0.0), min(y1, size[1])
        middle = size[0] / 2 - place.y / ahead * focal * (cos + (y0 + y1 - size[1]) / 2 / focal * sin)
        return [middle - focal / 4 / ahead, y0, middle + focal / 4 / ahead, y1]


class _Sighting(NamedTuple):
    place: Point  # in the frame of odometry
    until: float  # when it is forgotten
    anchor: Point  # it has stayed close to here...
    since: float  # ...from this time on


class Lookout:
    def __init__(self, mount: Mount) -> None:
        self.heard = -math.inf
        self._mount = mount
        self._sightings: list[_Sighting] = []

    def see(self, record: Mapping[str, Any], pose: Pose, t: float) -> None:
        """Takes the JSON of the model manager's `boxes`."""
        boxes = (box for box in record["boxes"] if box["label"] in HEIGHTS)
        located = (self._mount.locate(box["xyxy"], record["size"], HEIGHTS[box["label"]]) for box in boxes)
        seen = [
            self._sighting(pose.placed(place), 0.2 + 0.12 * place.x, t) for place in located if math.isfinite(place.x)
        ]
        kept = []
        for old in self._sightings:
            ahead, left = pose.local(*old.place)
            in_view = abs(left) < (ahead - self._mount.ahead) * math.tan(self._mount.field_of_view / 2 - 0.15)
            until = min(old.until, t + (MISSED if in_view else PASSED))
            if t < until and all(math.dist(old.place, new.place) > SAME for new in seen):
                kept.append(old._replace(until=until))
        self._sightings, self.heard = kept + seen, t

    def _sighting(self, place: Point, error: float, t: float) -> _Sighting:
        """The longer someone has stood, the longer they are taken to stay."""
        stood = ((old.anchor, old.since) for old in self._sightings if math.dist(old.anchor, place) <= error)
        anchor, since = next(stood, (place, t))
        return _Sighting(place, t + min(MISSED + 3 * abs(t - since), PASSED), anchor, since)

    def around(self, pose: Pose, stood: float = 0.0) -> list[Point]:
        """Ahead of the rover and to its left: all who have been in one place for so many seconds."""
        return [pose.local(*each.place) for each in self._sightings if abs(self.heard - each.since) >= stood]
