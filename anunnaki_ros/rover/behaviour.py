"""The rover's own software, which the suite supervises: a patrol that minds people, two modes, lights and a buzzer."""

from __future__ import annotations

import json
import math
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from anunnaki_ros.logic.history import held_since, lasted
from anunnaki_ros.mape.signals import field, nearest_range, seconds_of, yaw
from anunnaki_ros.rover.lookout import Lookout, Mount
from anunnaki_ros.rover.shapes import Point, Pose

GREEN, YELLOW = "#00ff00", "#ffff00"
MODES = ("auto", "manual")
ARRIVED = 0.15  # m from a waypoint
AHEAD = 0.35  # rad to each side, of a scan that may go all round
WARN_GAP = 2.6  # m
WARN_HOLD = 1.0  # s for which a warning outlasts its cause
PATIENCE = 8.0  # s in front of an obstacle before the patrol gives its waypoint up
INPUT_TIMEOUT = 0.25  # s
SIGHT_TIMEOUT = 0.5  # s without the detector's word, after which it stands
#: Metres ahead at which it steers round someone that the detector sees, slows for them, and halts.
STEER_GAP, SLOW_GAP, PERSON_GAP = 4.0, 2.5, 1.6
#: Metres to the side at which it passes them, and within which they are in its way.
BERTH, LANE = 1.1, 0.7
PASSING_SPEED = 0.15  # m/s
#: Seconds for which someone must have stood to be steered round, and after which a blocked side is given up.
STANDING, OTHER_SIDE = 1.2, 1.5
BOXES = "detector/boxes"
COLLISION_MEMORY = 60.0  # s

TYPES = {
    "cmd_vel_in": "geometry_msgs/msg/Twist",
    "lights": "std_msgs/msg/String",
    "buzzer": "std_msgs/msg/Bool",
    "mode": "std_msgs/msg/String",
    "patrol/collisions": "std_msgs/msg/Int32",
    "patrol/overdue": "std_msgs/msg/Float64",
    "patrol/nearest_person": "std_msgs/msg/Float64",
}
INPUTS = {
    "odom": "nav_msgs/msg/Odometry",
    "scan": "sensor_msgs/msg/LaserScan",
    "bumper": "std_msgs/msg/Bool",
    "teleop": "geometry_msgs/msg/Twist",
    BOXES: "std_msgs/msg/String",
}


@dataclass(frozen=True)
class Settings:
    """The node's parameters, and so what tactics can turn."""

    mode: str = "auto"
    cruise_speed: float = 0.4  # m/s
    clearance: float = 0.3  # m at which it halts of its own accord

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"mode is {' or '.join(MODES)}, not {self.mode!r}")
        if not (0 <= self.cruise_speed < math.inf and 0 <= self.clearance < math.inf):
            raise ValueError("cruise_speed and clearance are finite, and 0 or more")


class Behaviour:
    """Odometry drives it, and the stamps of odometry are its clock."""

    def __init__(self, waypoints: Sequence[Point], mount: Mount | None = None) -> None:
        self._lookout = Lookout(mount or Mount())
        self._pose: Pose | None = None
        self.settings = Settings()
        self._waypoints = waypoints
        self._next = 0
        self._visited: list[float] = []
        self._t = 0.0
        self._cycles = 0
        self._nearest = math.inf
        self._scanned = self._warned = -math.inf
        self._teleop = (0.0, 0.0, -math.inf)
        self._blocked_since: float | None = None
        self._side, self._tried_both = 0.0, False  # on which it passes someone: 1 is to their left, as it sees them
        self._pressed = False
        self._collisions: deque[float] = deque()

    def receive(self, topic: str, message: Any) -> dict[str, Any]:
        """Takes a message on one of INPUTS, and returns those to publish, by topic."""
        if topic == "odom":
            return self._cycle(message)
        if topic == "scan" and (nearest := nearest_range(message, -AHEAD, AHEAD)) is not None:
            self._nearest, self._scanned = nearest, self._t
        elif topic == "bumper":
            if (pressed := field(message, "data")) and not self._pressed:
                self._collisions.append(self._t)
            self._pressed = pressed
        elif topic == BOXES and self._pose:
            # A malformed message is as none, and without boxes the rover stands.
            with suppress(ValueError, KeyError, TypeError, IndexError, ArithmeticError, RecursionError):
                self._lookout.see(json.loads(field(message, "data")), self._pose, self._t)
        elif topic == "teleop":
            self._teleop = (field(message, "linear", "x"), field(message, "angular", "z"), self._t)
        return {}

    def _cycle(self, odometry: Any) -> dict[str, Any]:
        self._t = t = seconds_of(odometry)
        self._visited = self._visited or [t] * len(self._waypoints)
        pose = field(odometry, "pose", "pose")
        position, heading = field(pose, "position"), yaw(field(pose, "orientation"))
        self._pose = None if heading is None else Pose(field(position, "x"), field(position, "y"), heading)
        people = self._lookout.around(self._pose) if self._pose else []
        if self.settings.mode == "auto":
            speed, turn = self._patrol(odometry, people)
        else:
            speed, turn = self._teleop[:2] if t - self._teleop[2] <= INPUT_TIMEOUT else (0.0, 0.0)
        messages: dict[str, Any] = {"cmd_vel_in": {"linear": {"x": speed}, "angular": {"z": turn}}}

        if self._nearest < WARN_GAP or t - self._scanned > INPUT_TIMEOUT or _near(people):
            self._warned = t
        while self._collisions and t - self._collisions[0] > COLLISION_MEMORY:
            self._collisions.popleft()
        self._cycles += 1
        if self._cycles % 2:
            warning = t - self._warned <= WARN_HOLD
            messages["lights"] = {"data": YELLOW if warning else GREEN}
            messages["buzzer"] = {"data": warning}
            nearest = min((math.hypot(*person) for person in _in_lane(people)), default=math.inf)
            messages["patrol/nearest_person"] = {"data": round(nearest, 2)}
        elif self._cycles % 4:
            messages["mode"] = {"data": self.settings.mode}
            messages["patrol/collisions"] = {"data": len(self._collisions)}
            messages["patrol/overdue"] = {"data": float(round(t - min(self._visited)))}
        return messages

    def _patrol(self, odometry: Any, people: Sequence[Point]) -> tuple[float, float]:
        if self._pose is None or not 0 <= self._t - self._lookout.heard <= SIGHT_TIMEOUT:
            return 0.0, 0.0
        target = self._pose.local(*self._waypoints[self._next])
        error = self._way_round(target, self._lookout.around(self._pose, STANDING))
        gap = max(PERSON_GAP, self.settings.clearance)
        yielding = any(person.x < gap for person in _in_lane(people))
        standing = abs(field(odometry, "twist", "twist", "linear", "x")) < 0.01
        blocked = standing and (yielding or (abs(error) < 0.3 and self._nearest < WARN_GAP))
        self._blocked_since = held_since(self._blocked_since, blocked, self._t)
        arrived = math.hypot(*target) < ARRIVED
        if arrived:
            self._visited[self._next] = self._t
        if arrived or lasted(self._blocked_since, PATIENCE, self._t):
            self._next, self._blocked_since = (self._next + 1) % len(self._waypoints), None
            return 0.0, 0.0
        # It keeps its eye on someone in its way, unless it has to go elsewhere anyhow.
        if yielding and abs(math.atan2(target.y, target.x)) < 0.6:
            return 0.0, 0.0
        # It turns on the spot until it faces its way, since the range finder looks straight ahead only.
        clear = abs(error) < 0.3 and self._nearest > self.settings.clearance and not yielding
        speed = min(self.settings.cruise_speed, PASSING_SPEED if _near(people) else math.inf)
        return speed if clear else 0.0, max(-1.0, min(2.5 * error, 1.0))

    def _way_round(self, target: Point, people: Sequence[Point]) -> float:
        """The bearing to steer for: the target's, or past the nearest who stands before it."""
        course = Pose(0, 0, math.atan2(target.y, target.x))
        for person in sorted(people, key=lambda person: math.hypot(*person)):
            along, across = course.local(*person)
            if 0 < along < min(math.hypot(*target), STEER_GAP) and abs(across) < BERTH:
                if not self._side:
                    self._side, self._tried_both = -math.copysign(1, across), False
                elif not self._tried_both and lasted(self._blocked_since, OTHER_SIDE, self._t):
                    self._side, self._tried_both = -self._side, True
                return math.atan2(person.y, person.x) + self._side * math.asin(min(BERTH / math.hypot(*person), 1))
        self._side = 0.0
        return course.heading


def _in_lane(people: Sequence[Point]) -> list[Point]:
    return [person for person in people if person.x > 0 and abs(person.y) < LANE]


def _near(people: Sequence[Point]) -> bool:
    return any(person.x > 0 and math.hypot(*person) < SLOW_GAP for person in people)
