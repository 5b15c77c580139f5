"""From a violating sample to a zero on the base's topic, beside six bare rclpy relays.

The two in a row run at once, and get their samples in turn, at random moments. Launches differ by more than the
samples of one do, so each row pools several.
"""

import numpy as np
from bench_robot import Chain, Suite, bench
from sensor_msgs.msg import Image
from tables import estimate, head, row

from anunnaki_ros.files import shipped
from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.scenario import read_world
from anunnaki_ros.vision import images

LAUNCHES, SAMPLES = 5, 200


def add_networks(robot):
    """The rover's detector and oracle, on its camera at 15 Hz."""
    robot.start([bringup.Process("model_manager"), bringup.Process("behavior_oracle")])
    camera = Camera(read_world(shipped.find("site", "sim/worlds")), 320, 240)
    frames = [build(Image, images.encode(camera.shoot(0, 0, turn, []).pixels, {})) for turn in range(6)]
    publisher = robot.observer.node.create_publisher(Image, "image", 5)
    robot.streams["camera"] = 15, lambda: publisher.publish(robot.chance.choice(frames))
    assert robot.until(lambda: publisher.get_subscription_count() == 2)


def measure(robot, rivals, samples=SAMPLES):
    """Milliseconds, as samples x rivals."""
    assert robot.until(lambda: all(rival.ready() for rival in rivals))
    robot.wait(1)
    return 1000 * np.array(
        [[robot.wait(robot.chance.uniform(0.005, 0.025)) or each.react() for each in rivals] for _ in range(samples)]
    )


def report(name, launches):
    """Each is samples x rivals, and the second column is the peer's."""
    times, ratios = np.concatenate(launches), [np.divide(*np.median(each, axis=0)) for each in launches]
    figures = [
        (
            *(f"{each:.2f}" for each in np.percentile(times, rank, axis=0)),
            estimate(times, lambda some, rank=rank: np.divide(*np.percentile(some, rank, axis=0)), ".2f"),
        )
        for rank in (50, 99)
    ]
    row(name, *figures[0], f"{min(ratios):.2f} to {max(ratios):.2f}", *figures[1])


def beside_relays(composed, networks):
    with bench() as robot:
        if networks:
            add_networks(robot)
        return measure(robot, [Suite(robot, "ours", composed=composed), Chain(robot)])


def large_and_small():
    with bench() as robot:
        return measure(robot, [Suite(robot, "big", 500), Suite(robot, "small")])


def main():
    head("Ours", "Median, ms", "Peer's", "Ratio", "By launch", "p99, ms", "Peer's", "Ratio")
    for networks in (False, True):
        for composed in (False, True):
            name = ("Composed" if composed else "Separate") + ", beside the networks" * networks
            report(name, [beside_relays(composed, networks) for _ in range(LAUNCHES)])
    report("500 signals; the peer is ours with 5", [large_and_small() for _ in range(LAUNCHES)])


if __name__ == "__main__":
    main()
