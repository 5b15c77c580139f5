"""From a frame to its verdict: the oracle node, beside a bare rclpy subscriber that runs the same ONNX file.

Both run at once, and get frames in turn. Its budget is 0.05 core-hours.
"""

import os
import signal
import sys
import time
from contextlib import ExitStack

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import Int32
from tables import estimate, head, row

from anunnaki_ros.files import shipped
from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.children import start_child
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.nodes.observer import observing
from anunnaki_ros.nodes.processes import private_domain, running
from anunnaki_ros.nodes.transport import dds_settings
from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.scenario import read_world
from anunnaki_ros.vision import images
from anunnaki_ros.vision.oracle import SIZE

FRAMES = 300


def bare():
    import onnxruntime  # after the package, which switches its telemetry off

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(shipped.find("oracle", "models").with_suffix(".onnx"), options)
    with dds_settings(first=True):  # as ours: through plain shared memory, a large frame takes several tries
        rclpy.init()
        node = rclpy.create_node("bare")
    publisher = node.create_publisher(Int32, "bare/category", 1)

    def judge(frame):
        pixels = cv2.resize(np.frombuffer(frame.data, np.uint8).reshape(frame.height, frame.width, 3), SIZE)
        tensor = np.ascontiguousarray(pixels.transpose(2, 0, 1))[None] * np.float32(1 / 255)
        publisher.publish(Int32(data=int(session.run(None, {"image": tensor})[0][0, 0].argmax())))

    node.create_subscription(Image, "bare/image", judge, 1)
    rclpy.spin(node)


def main():
    with ExitStack() as stack:
        os.environ.update(stack.enter_context(private_domain()))
        stack.enter_context(running([bringup.Process("behavior_oracle", {"managed": False})]))
        peer = start_child([sys.executable, __file__, "bare"], os.environ, signal.SIGKILL)
        stack.callback(peer.wait)
        stack.callback(peer.kill)
        observer, answers = stack.enter_context(observing(plain=True)), []
        for kind, topic in ((DiagnosticArray, "detector/trust"), (Int32, "bare/category")):
            observer.node.create_subscription(
                kind, topic, lambda data: answers.append(time.perf_counter()), 1, raw=True
            )
        cameras = [observer.node.create_publisher(Image, topic, 1) for topic in ("image", "bare/image")]

        def trip(camera, frame):
            answers.clear()
            sent = time.perf_counter()
            camera.publish(frame)
            while not answers and time.perf_counter() - sent < 1:
                observer.spin_once(0.1)
            time.sleep(0.02)
            return 1000 * (answers[0] - sent) if answers else np.nan

        head("Frame", "Oracle node", "Bare subscriber", "Ratio")
        for size in ((320, 240), (640, 480)):
            camera = Camera(read_world(shipped.find("site", "sim/worlds")), *size)
            frames = [build(Image, images.encode(camera.shoot(0, 0, turn, []).pixels, {})) for turn in range(6)]
            while np.isnan([trip(each, frames[0]) for each in cameras]).any():
                pass
            pairs = np.array([[trip(each, frames[number % 6]) for each in cameras] for number in range(FRAMES)])
            ratio = estimate(pairs, lambda some: np.divide(*np.nanmedian(some, axis=0)), ".2f")
            row("{}x{}".format(*size), *(f"{median:.1f} ms" for median in np.nanmedian(pairs, axis=0)), ratio)


if __name__ == "__main__":
    bare() if sys.argv[1:] else main()
