"""What each weather effect costs, in JPEG round trips of the same frame, on one thread."""

import statistics
import time

import cv2
import numpy as np

from anunnaki_ros.files import shipped
from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.scenario import read_scenario
from anunnaki_ros.vision import weather

SIZES = ((320, 240), (640, 480), (1280, 720))


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def round_trip(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels)[1], cv2.IMREAD_COLOR)


def cost(shot, context):
    """The medians of nine runs each, taken in turn."""
    runs = [
        (seconds(weather.apply, shot.pixels, [context], t=run / 15, depth=shot.depth), seconds(round_trip, shot.pixels))
        for run in range(9)
    ]
    return tuple(map(statistics.median, zip(*runs, strict=True)))


def main():
    cv2.setNumThreads(1)
    world, random = read_scenario(shipped.find("patrol", "sim/scenarios")).world, np.random.default_rng(0)
    shots = [Camera(world, *size).shoot(0, 0, 0, [figure.at(0) for figure in world.figures]) for size in SIZES]
    print("| Effect |", " | ".join(f"{width}x{height}" for width, height in SIZES), "|\n|---|" + "---|" * len(SIZES))
    trips = [[] for _ in SIZES]
    for name, effect in weather.EFFECTS.items():
        lows, highs = np.array([(parameter.low, parameter.high) for parameter in effect.parameters]).T
        vectors = [lows, highs, *random.uniform(lows, highs, (10, len(lows)))]
        cells = []
        for shot, own in zip(shots, trips, strict=True):
            costs = [cost(shot, weather.Context(name, tuple(vector), seed)) for seed, vector in enumerate(vectors)]
            own.extend(trip for _, trip in costs)
            cells.append(f"{max(spent / trip for spent, trip in costs):.1f}")
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)
    print("| One round trip |", " | ".join(f"{statistics.median(own) * 1000:.1f} ms" for own in trips), "|")


if __name__ == "__main__":
    main()
