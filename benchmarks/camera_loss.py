"""How many frames of a 640x480 camera at 30 Hz fail to reach our nodes, beside a node on plain Fast DDS.

The stages, the guard and the weather node run. The monitor's figure is the rate that it measures, and the weather
node's is the count of frames that come out of it again. The peer subscribes best effort. `net.core.rmem_max` must be
4194304 or more.
"""

import json
import os
import re
import signal
import statistics
import sys
import time
from collections import Counter
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import cv2
import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import String
from tables import head, row

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.events import Batch
from anunnaki_ros.nodes import bringup, camera, shell, topics
from anunnaki_ros.nodes.children import start_child
from anunnaki_ros.nodes.observer import observing
from anunnaki_ros.nodes.processes import private_domain, running

FPS, SECONDS = 30, 30
DRIVERS = {
    "ours": "Our camera node",
    "reliable": "A reliable driver on plain Fast DDS",
    "best-effort": "A best-effort driver on plain Fast DDS",
}
#: Bytes: the usual `net.core.rmem_max`, which our nodes are held to by asking for no more.
USUAL = 212992
HEARD = {"image_weather": topics.IMAGES, "camera/image_raw": topics.SENSOR}


def spin(observer, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        observer.spin_once(0.05)


def losses(video, kind, variables):
    weather = bringup.Process("weather", remappings=(("image", "camera/image_raw"),))
    with ExitStack() as stack:
        os.environ.update(stack.enter_context(private_domain()))
        stages = [process for process in bringup.assurance("rover") if not process.node]
        plan = [replace(process, environment=variables) for process in (*stages, weather)]
        stack.enter_context(running(plan, stack.enter_context(TemporaryFile())))
        command = [sys.executable, __file__, kind, "--ros-args", "-p", f"source:={video}", "-p", "loop:=true"]
        driver = start_child(command, os.environ, signal.SIGTERM)
        stack.callback(driver.wait)
        stack.callback(driver.terminate)
        observer, frames, rates, log = stack.enter_context(observing(plain=True)), Counter(), [], []
        for topic, qos in HEARD.items():
            observer.node.create_subscription(Image, topic, lambda _, key=topic: frames.update([key]), qos, raw=True)
        observer.node.create_subscription(String, topics.hop(Batch)[0], lambda text: log.append(text.data), topics.LOG)
        spin(observer, 10)
        frames.clear()
        log.clear()
        started = time.monotonic()
        while time.monotonic() - started < SECONDS:
            spin(observer, 1)
            rates.append(json.loads(observer.call("query", 5)[1])["values"]["rate(camera)"] or 0)
        seconds = time.monotonic() - started
        heard = statistics.mean(rates), *(frames[topic] / seconds for topic in HEARD)
        return [*(f"{max(1 - rate / FPS, 0):.1%}" for rate in heard), sum("lease has expired" in each for each in log)]


def main():
    with TemporaryDirectory() as folder:
        writer = cv2.VideoWriter(
            str(video := Path(folder, "clip.avi")), cv2.VideoWriter.fourcc(*"MJPG"), FPS, (640, 480)
        )
        for frame in range(60 * FPS):
            writer.write(np.full((480, 640, 3), 100 + frame % 100, np.uint8))
        writer.release()
        profile = (shipped.share() / "config/fastdds-localhost.xml").read_text()
        (usual := Path(folder, "usual.xml")).write_text(re.sub(r"(?<=<receiveBufferSize>)\d+", str(USUAL), profile))
        head("Publisher", "`rmem_max`", "Lost at the monitor", "Past the weather node", "At the peer", "Lapsed leases")
        for kind, name in DRIVERS.items():
            for limit, variables in (("Usual", {"FASTRTPS_DEFAULT_PROFILES_FILE": str(usual)}), ("4 MB", {})):
                row(name, limit, *losses(video, kind, variables))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:  # the driver, in a process of its own
        topics.IMAGES = topics.SENSOR if sys.argv[1] == "best-effort" else topics.IMAGES
        if sys.argv[1] != "ours":  # another's driver does not choose our settings by itself
            shell.dds_settings = lambda **_: nullcontext()
        sys.exit(camera.main())
