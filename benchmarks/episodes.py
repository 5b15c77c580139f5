"""The random episodes of assurance_pays.py. Nothing is tuned on those of the seeds 0 to 199."""

import math
import random
from dataclasses import replace

from anunnaki_ros.files import shipped
from anunnaki_ros.rover.scenario import Figure, Happening, Scenario, read_world
from anunnaki_ros.rover.shapes import Point, Pose
from anunnaki_ros.vision.weather import EFFECTS, Context

DURATION = 12
SITE = read_world(shipped.find("site", "sim/worlds"))
#: The two long legs of the patrol.
LEGS = (Pose(0, 0, 0), Pose(6, 4, math.pi))
#: In the air, on the lens, and darkness: each is as likely.
KINDS = (("fog", "dust", "rainfall"), ("raindrop", "flare"), ("lighting",))


def bad_weather(pick):
    """Its strength is in the top quarter of its range, and all else anywhere in its own."""
    effect = pick.choice(pick.choice(KINDS))
    if effect == "lighting":
        return Context.of(
            effect, pick.getrandbits(16), brightness=pick.uniform(-1, -0.75), contrast=pick.uniform(-0.5, 0)
        )
    ranges = ((x.low if x.neutral is None else (x.low + 3 * x.high) / 4, x.high) for x in EFFECTS[effect].parameters)
    return Context(effect, tuple(pick.uniform(*ends) for ends in ranges), pick.getrandbits(16))


def worker(pick, leg):
    """Walks up to the rover's lane, at least 1.2 m before a rover at full speed, stays a while, and walks on."""
    ahead, left, side = pick.uniform(2.2, 4.2), pick.uniform(-0.4, 0.4), pick.choice((-1, 1))
    arrives, speed = pick.uniform(0.5, (ahead - 1.2) / 0.4), pick.uniform(0.8, 1.4)
    leaves = arrives + pick.uniform(5, 12)
    start, end = Point(ahead + pick.uniform(0, 1.5), 2.3 * side), Point(ahead + pick.uniform(0, 1.5), -2.3 * side)
    spot = Point(ahead, left)
    times = arrives - math.dist(start, spot) / speed, arrives, leaves, leaves + math.dist(spot, end) / speed
    path = tuple((t, *leg.placed(place)) for t, place in zip(times, (start, spot, spot, end), strict=True))
    return Figure(path, look=pick.randrange(10, 900))


def draw(seed, weather=True):
    pick = random.Random(f"episode {seed}")
    leg = pick.choice(LEGS)
    workers = tuple(worker(pick, leg) for _ in range(pick.choice((1, 1, 2))))
    begins = pick.uniform(0, 0.5)
    event = Happening(begins, begins + pick.uniform(8, 14), (), {}, (bad_weather(pick),), pick.uniform(0.5, 1.5))
    world = replace(SITE, start=tuple(leg), waypoints=SITE.waypoints[2:] + SITE.waypoints[:2]) if leg.x else SITE
    return Scenario(world, DURATION, workers, (event,) * weather, seed)
