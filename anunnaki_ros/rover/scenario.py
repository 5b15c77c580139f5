"""Worlds and scripted scenarios, as the files in `sim/` state them. Metres, seconds and radians throughout."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.sources import read_bytes
from anunnaki_ros.files.yaml import Entry, parse_document
from anunnaki_ros.rover.shapes import Box, Disc, Point

SENSORS = ("scan", "odom", "bumper", "battery", "grip", "tyre_pressure")
#: What an event can set, with its bounds: charge as a fraction, grip relative to dry ground, pressure in kPa.
QUANTITIES = {"battery": (0.0, 1.0), "grip": (0.05, 2.0), "tyre_pressure": (0.0, 1000.0)}
PERSON_RADIUS = 0.25


@dataclass(frozen=True)
class World:
    start: tuple[float, ...]  # x, y, heading
    waypoints: tuple[Point, ...]
    obstacles: tuple[Box | Disc, ...]


@dataclass(frozen=True)
class Person:
    path: tuple[tuple[float, ...], ...]  # time, x, y

    def at(self, t: float) -> Disc:
        x, y = self.path[0][1:] if t <= self.path[0][0] else self.path[-1][1:]
        for (t0, x0, y0), (t1, x1, y1) in itertools.pairwise(self.path):
            if t0 < t <= t1:
                part = (t - t0) / (t1 - t0)
                x, y = x0 + part * (x1 - x0), y0 + part * (y1 - y0)
        return Disc(x, y, PERSON_RADIUS)


@dataclass(frozen=True)
class Happening:
    start: float
    end: float
    dropout: tuple[str, ...]
    quantities: dict[str, float]


@dataclass(frozen=True)
class Scenario:
    """Its times count from the rover's first move, so that a slow start-up changes nothing."""

    world: World
    duration: float
    people: tuple[Person, ...] = ()
    events: tuple[Happening, ...] = ()
    seed: int = 0


def read_scenario(path: Path) -> Scenario:
    keys = parse_document(read_bytes(path), path, "scenario", ("world", "duration"), ("people", "events", "seed"))
    return Scenario(
        world=read_world(path.parent / keys["world"].text(), keys["world"].place),
        duration=keys["duration"].positive(),
        people=tuple(map(_person, _listed(keys, "people"))),
        events=tuple(map(_happening, _listed(keys, "events"))),
        seed=int(keys["seed"].number()) if "seed" in keys else 0,
    )


def _listed(keys: dict[str, Entry], key: str) -> list[Entry]:
    return keys[key].items() if key in keys else []


def read_world(path: Path, cited_at: Place | None = None) -> World:
    keys = parse_document(read_bytes(path, cited_at), path, "world", ("start", "waypoints"), ("boxes", "discs"))
    waypoints = tuple(Point(*entry.numbers(2)) for entry in _listed(keys, "waypoints"))
    if not waypoints:
        raise keys["waypoints"].place.error("the patrol has no waypoint", "list some, as in [[2, 0], [0, 0]]")
    obstacles: list[Box | Disc] = []
    for entry in _listed(keys, "boxes"):
        x0, y0, x1, y1 = entry.numbers(4)
        obstacles.append(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
    for entry in _listed(keys, "discs"):
        obstacles.append(disc := Disc(*entry.numbers(3)))
        if disc.radius <= 0:
            raise entry.place.error("a disc's radius must be above 0", "write [x, y, radius]")
    return World(keys["start"].numbers(3), waypoints, tuple(obstacles))


def _person(entry: Entry) -> Person:
    path = tuple(point.numbers(3) for point in entry.fields(("path",))["path"].items())
    if not path or any(later[0] <= earlier[0] for earlier, later in itertools.pairwise(path)):
        raise entry.place.error("a path is a list of [time, x, y], with rising times")
    return Person(path)


def _happening(entry: Entry) -> Happening:
    keys = entry.fields(("at",), ("until", "dropout", *QUANTITIES))
    start = keys["at"].number(0)
    return Happening(
        start=start,
        end=keys["until"].number(start) if "until" in keys else math.inf,
        dropout=tuple(sensor.choice(SENSORS) for sensor in _listed(keys, "dropout")),
        quantities={name: keys[name].number(*bounds) for name, bounds in QUANTITIES.items() if name in keys},
    )
