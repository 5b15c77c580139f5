"""The campaign's rig for half an hour with no fault, while its tactics come and go. `soak.py [MINUTES]`"""

import os
import sys
import time
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import psutil
from tables import head, row

from anunnaki_ros.flight.recording import find_recording, open_recording
from anunnaki_ros.flight.stops import stops
from anunnaki_ros.nodes.campaign.rig import SLOW, SPEED, Layout, rigged
from anunnaki_ros.nodes.processes import private_domain

MINUTES = float(sys.argv[1]) if sys.argv[1:] else 30


def cycle(rig):
    """Haze, someone near, and clear again. Returns how many zeros reached the base while it should have moved."""

    def zeros_in(seconds):
        since = time.monotonic()
        rig.wait(seconds)
        return sum(at > since and not speed for at, speed in rig.base)

    rig.haze = True
    rig.moves_at(SLOW)
    zeros = zeros_in(0.7)
    rig.near = True
    rig.moves_at(0)
    rig.near = False
    rig.moves_at(SLOW)
    rig.haze = False
    rig.moves_at(SPEED)
    return zeros + zeros_in(1.2)


def own_memory(node):
    """Without its libraries' pages, which the kernel drops when they lie idle, and which could so hide a leak."""
    memory = node.memory_info()
    return (memory.rss - memory.shared) / 1e6


def main():
    with private_domain() as environment, TemporaryDirectory() as home, TemporaryFile() as log:
        os.environ.update(environment, ROS_HOME=home)
        with rigged(Layout("separate"), log) as rig:
            rig.moves_at(SPEED)
            nodes = [psutil.Process(child.pid) for child in rig.children.values()]
            start, samples, zeros = time.time(), [], 0
            while (minutes := (time.time() - start) / 60) < MINUTES:
                zeros += cycle(rig)
                samples.append([minutes, *map(own_memory, nodes)])
            end, deaths = time.time(), rig.deaths
            rig.wait(1)
        with open_recording(path := find_recording(None)) as recording:
            found = [stop.orders[0].event.cause for stop in stops(recording) if start < stop.start < end]
        size = path.stat().st_size / 1e6
    others = [cause for cause in found if not cause.startswith("tactic near: G2 is violated")]
    print(f"{len(samples)} cycles, {len(found)} stops, {len(others)} spurious {others[:5]}, {zeros} stray zeros")
    print(f"{deaths} nodes ended; the recording has {size:.1f} MB")
    head("Node", "MB after a minute", "At a third", "At two thirds", "At the end", "MB an hour in the last half")
    minutes, *memories = np.array(samples).T
    for name, memory in zip(rig.children, memories, strict=True):
        thirds = (f"{memory[len(memory) * third // 3 - 1]:.1f}" for third in (1, 2, 3))
        half = len(memory) // 2
        row(
            name,
            f"{np.interp(1, minutes, memory):.1f}",
            *thirds,
            f"{np.polyfit(minutes[half:], memory[half:], 1)[0] * 60:.2f}",
        )


if __name__ == "__main__":
    main()
