"""The twin: the rover's body and surroundings, stepped with no clock of its own.

Its sensors give mappings in the shape of their ROS messages, which the node publishes and the monitor can read as
they are.
"""

from __future__ import annotations

import math
import random
from typing import Any

from anunnaki_ros.rover.scenario import Scenario
from anunnaki_ros.rover.shapes import Box, Disc, Point

STEP = 0.025  # s
RADIUS = 0.18  # m, round a body of 30 x 20 cm
BUMPER = 0.02  # m by which the bumper stands out
NOSE = 0.15  # m from the centre to the range finder
TOP_SPEED, TOP_TURN = 0.6, 2.0  # m/s, rad/s
ACCELERATION, BRAKING, TURN_ACCELERATION = 1.0, 1.8, 8.0  # m/s², m/s² at a grip of 1, rad/s²
COMMAND_TIMEOUT = 0.3  # s, after which the base brakes by itself
BEAMS, HALF_FAN, MIN_RANGE, MAX_RANGE = 15, math.radians(20), 0.05, 4.0
DRAIN_PER_SECOND, DRAIN_PER_METRE = 1 / 14_400, 1 / 5000

TYPES = {
    "scan": "sensor_msgs/msg/LaserScan",
    "odom": "nav_msgs/msg/Odometry",
    "bumper": "std_msgs/msg/Bool",
    "battery": "sensor_msgs/msg/BatteryState",
    "grip": "std_msgs/msg/Float64",
    "tyre_pressure": "sensor_msgs/msg/FluidPressure",
    "lights/state": "std_msgs/msg/String",
    "buzzer/state": "std_msgs/msg/Bool",
}


class Twin:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.x, self.y, self.heading = scenario.world.start
        self.speed = self.turn = self.distance = 0.0
        self.collisions = 0
        self.lights: str | None = None
        self.buzzer: bool | None = None
        self._steps = 0
        self._started: float | None = None
        self._command = (0.0, 0.0, -math.inf)
        self._touching: set[int] = set()
        self._struck: set[int] = set()
        self._noise = random.Random(scenario.seed)

    @property
    def t(self) -> float:
        return self._steps * STEP

    @property
    def script_time(self) -> float | None:
        return None if self._started is None else self.t - self._started

    @property
    def stamp(self) -> dict[str, int]:
        seconds, nanoseconds = divmod(self._steps * round(STEP * 1e9), 10**9)
        return {"sec": seconds, "nanosec": nanoseconds}

    def command(self, speed: float, turn: float) -> None:
        if not math.isfinite(speed + turn):
            speed = turn = 0.0
        self._command = (_clamp(speed, TOP_SPEED), _clamp(turn, TOP_TURN), self.t)
        if self._started is None and (speed or turn):
            self._started = self.t

    def truth(self) -> dict[str, Any]:
        elapsed = self.script_time
        return {
            "t": elapsed,
            "done": elapsed is not None and elapsed >= self.scenario.duration,
            **{name: getattr(self, name) for name in ("x", "y", "heading", "speed", "distance", "collisions")},
        }

    def step(self) -> dict[str, Any]:
        """Advances by STEP, and returns the messages that fall due, by topic."""
        self._steps += 1
        quantities = {
            "battery": max(0.95 - self.t * DRAIN_PER_SECOND - self.distance * DRAIN_PER_METRE, 0.0),
            "grip": 1.0,
            "tyre_pressure": 221.0,
        }
        silent: set[str] = set()
        for event in self.scenario.events:
            if self.script_time is not None and event.start <= self.script_time < event.end:
                quantities.update(event.quantities)
                silent.update(event.dropout)
        things = [
            *self.scenario.world.obstacles,
            *(person.at(self.script_time or 0.0) for person in self.scenario.people),
        ]
        self._drive(things, quantities["grip"], powered=quantities["battery"] > 0)

        header = {"stamp": self.stamp, "frame_id": "base_link"}
        messages: dict[str, Any] = {}
        if self._steps % 2 == 0:
            messages.update(scan=self._scan(things), odom=self._odometry(), bumper={"data": bool(self._touching)})
        if self._steps % 4 == 1:
            if self.lights is not None:
                messages["lights/state"] = {"data": self.lights}
            if self.buzzer is not None:
                messages["buzzer/state"] = {"data": self.buzzer}
        if self._steps % 8 == 3:
            charge = round(quantities["battery"], 3)
            messages["battery"] = {
                "header": header,
                "percentage": charge,
                "voltage": 9.9 + 2.7 * charge,
                "present": True,
            }
            messages["grip"] = {"data": quantities["grip"]}
            messages["tyre_pressure"] = {"header": header, "fluid_pressure": quantities["tyre_pressure"] * 1000}
        return {topic: message for topic, message in messages.items() if topic not in silent}

    def _drive(self, things: list[Box | Disc], grip: float, *, powered: bool) -> None:
        speed, turn, commanded_at = self._command
        if self.t - commanded_at > COMMAND_TIMEOUT or not powered:
            speed = turn = 0.0
        slowing = (speed - self.speed) * self.speed < 0
        self.speed += _clamp(speed - self.speed, (BRAKING if slowing else ACCELERATION) * grip * STEP)
        self.turn += _clamp(turn - self.turn, TURN_ACCELERATION * STEP)
        self.heading = math.remainder(self.heading + self.turn * STEP, math.tau)

        here = Point(self.x, self.y)
        there = Point(
            self.x + self.speed * math.cos(self.heading) * STEP, self.y + self.speed * math.sin(self.heading) * STEP
        )
        self._touching = {index for index, thing in enumerate(things) if thing.gap(there) <= RADIUS + BUMPER}
        # A collision is a contact while the rover moves. To walk into a standing rover only presses its bumper.
        struck = self._touching if abs(self.speed) > 0.01 else set()
        self.collisions += len(struck - self._struck)
        self._struck = (self._struck & self._touching) | struck
        if any(things[index].gap(there) < min(RADIUS, things[index].gap(here)) for index in self._touching):
            self.speed = 0.0
        else:
            self.distance += abs(self.speed) * STEP
            self.x, self.y = there

    def _scan(self, things: list[Box | Disc]) -> dict[str, Any]:
        nose = Point(self.x + NOSE * math.cos(self.heading), self.y + NOSE * math.sin(self.heading))
        near = [thing for thing in things if thing.gap(nose) <= MAX_RANGE]
        increment = 2 * HALF_FAN / (BEAMS - 1)
        ranges = []
        for beam in range(BEAMS):
            angle = self.heading - HALF_FAN + beam * increment
            echo = min((thing.ray(nose, math.cos(angle), math.sin(angle)) for thing in near), default=math.inf)
            echo += self._noise.gauss(0, 0.005)
            ranges.append(-math.inf if echo < MIN_RANGE else math.inf if echo > MAX_RANGE else echo)
        return {
            "header": {"stamp": self.stamp, "frame_id": "range_finder"},
            "angle_min": -HALF_FAN,
            "angle_max": HALF_FAN,
            "angle_increment": increment,
            "range_min": MIN_RANGE,
            "range_max": MAX_RANGE,
            "ranges": ranges,
        }

    def _odometry(self) -> dict[str, Any]:
        orientation = {"x": 0.0, "y": 0.0, "z": math.sin(self.heading / 2), "w": math.cos(self.heading / 2)}
        speed = self.speed * self._noise.gauss(1, 0.005)
        return {
            "header": {"stamp": self.stamp, "frame_id": "odom"},
            "child_frame_id": "base_link",
            "pose": {"pose": {"position": {"x": self.x, "y": self.y}, "orientation": orientation}},
            "twist": {"twist": {"linear": {"x": speed}, "angular": {"z": self.turn}}},
        }


def _clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))
