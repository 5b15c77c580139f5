"""`anunnaki replay` beside a script that only has rosbags read and decode the same topics. `replay_speed.py BAG...`

Each BAG needs /scan and /odom. More are written, with a camera and with small messages only. Each is replayed under the
clearance example, and under the larger profile that `anunnaki init` drafts.
"""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from tables import head, row

EXAMPLES = Path(__file__).parent.parent / "test" / "examples"
ANUNNAKI = Path(sys.executable).with_name("anunnaki")
TYPES = get_typestore(Stores.ROS2_HUMBLE)
PEER = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
with AnyReader([Path(sys.argv[1])], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
    wanted = [each for each in reader.connections if each.topic in ("/scan", "/odom", "/image")]
    for connection, _, data in reader.messages(wanted):
        reader.deserialize(data, connection.msgtype)
"""


def write_bag(path, seconds, camera, storage):
    """Odometry at 30 Hz, a scan of 360 beams at 10 Hz with someone near now and then, and 640x480 frames at 30 Hz."""
    chance, types = np.random.default_rng(0), TYPES.types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), "base")
    vector, point = (types[f"geometry_msgs/msg/{name}"](0.0, 0.0, 0.0) for name in ("Vector3", "Point"))
    pose = types["geometry_msgs/msg/Pose"](point, types["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0))
    messages = {
        "/odom": types["nav_msgs/msg/Odometry"](
            header,
            "base",
            types["geometry_msgs/msg/PoseWithCovariance"](pose, np.zeros(36)),
            types["geometry_msgs/msg/TwistWithCovariance"](
                types["geometry_msgs/msg/Twist"](vector, vector), np.zeros(36)
            ),
        ),
        "/scan": types["sensor_msgs/msg/LaserScan"](header, 0, 6.28, 0.0175, 0, 0.1, 0.1, 9, None, np.zeros(0, "f4")),
        "/image": types["sensor_msgs/msg/Image"](
            header, 480, 640, "rgb8", 0, 1920, chance.integers(0, 255, 921_600, "u1")
        ),
    }
    with Writer(path, version=9, storage_plugin=storage) as writer:
        outlets = {
            topic: writer.add_connection(topic, each.__msgtype__, typestore=TYPES) for topic, each in messages.items()
        }
        for step in range(30 * seconds):
            for offset, topic in enumerate(["/odom", *["/scan"] * (step % 3 == 0), *["/image"] * camera]):
                stamp = 10**9 + step * 10**9 // 30 + offset * 10**7
                header.stamp.sec, header.stamp.nanosec = divmod(stamp, 10**9)
                vector.x = chance.uniform(0.1, 0.15)
                messages["/scan"].ranges = chance.uniform(0.2 if step % 900 > 840 else 1, 5, 360).astype("f4")
                writer.write(outlets[topic], stamp, TYPES.serialize_cdr(messages[topic], messages[topic].__msgtype__))
    return path


def run(*command):
    """Seconds, those of processor time, and the most megabytes that its processes held, with shared pages in each."""
    start, peak, used = time.perf_counter(), 0, sum(os.times()[2:4])
    child = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    ended = os.pidfd_open(child.pid)
    while True:
        if select.select([ended], [], [], 0.1)[0]:
            assert child.wait() == 0
            os.close(ended)
            return time.perf_counter() - start, sum(os.times()[2:4]) - used, peak
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(child.pid)
            peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children())) / 1e6)


def main():
    head("Bag", "rosbags, s", "The example", "The draft", "Their processor time", "Replay, MB", "rosbags, MB")
    with TemporaryDirectory() as folder:
        agents = {
            "lidar": {"topic": "/scan", "signals": {"nearest": "nearest_range(msg)"}},
            "odom": {"topic": "/odom", "signals": {"speed": "abs(msg.twist.twist.linear.x)"}},
            "camera": {"topic": "/image", "optional": True},
        }
        files = {
            key: [str(EXAMPLES / f"clearance.{kind}.xml")]
            for key, kind in (("goal_models", "kaos"), ("tactics", "tactics"))
        }
        profile = Path(folder, "profile.yaml")
        profile.write_text(json.dumps({"version": 1, **files, "constants": {"MIN_GAP": 0.3}, "agents": agents}))
        written = {
            "0.1 GB with a camera, db3": (4, True, StoragePlugin.SQLITE3),
            "1 GB with a camera, db3": (37, True, StoragePlugin.SQLITE3),
            "1 GB with a camera, MCAP": (37, True, StoragePlugin.MCAP),
            "Ten minutes of small messages, db3": (600, False, StoragePlugin.SQLITE3),
            "An hour of small messages, db3": (3600, False, StoragePlugin.SQLITE3),
            "1 GB of small messages (7 hours), db3": (7 * 3600, False, StoragePlugin.SQLITE3),
        }
        for name in [*sys.argv[1:], *written]:
            with TemporaryDirectory() as place:
                bag = write_bag(Path(place, "bag"), *written[name]) if name in written else name
                subprocess.run([ANUNNAKI, "init", Path(bag).resolve()], cwd=place, check=True, capture_output=True)
                os.sync()
                commands = [
                    (ANUNNAKI, "replay", bag, "--profile", x, "--json") for x in (profile, f"{place}/robot.yaml")
                ]
                runs = [[run(*command) for command in (("-c", PEER, bag), *commands)] for _ in range(5)]
            medians = np.median(runs, axis=0)
            theirs, ours = medians[0], medians[1:]
            times, work, _ = ([f"{ratio:.2f}" for ratio in ratios] for ratios in (ours / theirs).T)
            row(
                Path(name).name,
                f"{theirs[0]:.2f}",
                *times,
                ", ".join(work),
                f"{ours[:, 2].max():.0f}",
                f"{theirs[2]:.0f}",
            )


if __name__ == "__main__":
    main()
