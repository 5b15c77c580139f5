"""The camera node: a V4L2 device, a GStreamer pipeline or a video file, through OpenCV."""

from __future__ import annotations

import threading
import time
from dataclasses import asdict
from pathlib import Path

import cv2
from sensor_msgs.msg import Image

from anunnaki_ros.files.problems import Place
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.nodes.shell import Shell, in_background, spin
from anunnaki_ros.rover.body import CAMERA
from anunnaki_ros.rover.hardware import CameraSettings
from anunnaki_ros.vision import images

RETRY = 1.0


def pipeline(settings: CameraSettings) -> str | None:
    """The GStreamer pipeline that the settings ask for, if any."""
    if settings.source != "csi":
        return settings.source if "!" in settings.source and not Path(settings.source).is_file() else None
    return (
        f"nvarguscamerasrc ! video/x-raw(memory:NVMM), width=1280, height=720, framerate={round(settings.fps)}/1"
        f" ! nvvidconv ! video/x-raw, width={settings.width}, height={settings.height}, format=BGRx"
        " ! videoconvert ! video/x-raw, format=BGR ! appsink drop=true max-buffers=1"
    )


class CameraNode(Shell):
    def __init__(self) -> None:
        super().__init__("camera", frames=True)
        defaults = asdict(CameraSettings("/dev/video0"))
        self._settings = CameraSettings(**{name: self.setting(name, default) for name, default in defaults.items()})
        if pipeline(self._settings) and not cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
            raise Place("camera").error("this OpenCV has no GStreamer", "use the system's python3-opencv, not PyPI's")
        self._output = self.create_publisher(Image, CAMERA, topics.IMAGES)
        self._closing = threading.Event()
        self._reader = in_background(self._run)

    def _open(self) -> cv2.VideoCapture:
        settings = self._settings
        if text := pipeline(settings):
            return cv2.VideoCapture(text, cv2.CAP_GSTREAMER)
        if Path(settings.source).is_file():
            return cv2.VideoCapture(settings.source)
        capture = cv2.VideoCapture(settings.source, cv2.CAP_V4L2)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        return capture

    def _run(self) -> None:
        source = self._settings.source
        recorded = Path(source).is_file()
        while not self._closing.is_set():
            capture = self._open()
            # A device paces itself, and a file is played at its own rate.
            period = 1 / (capture.get(cv2.CAP_PROP_FPS) or self._settings.fps) if recorded else 0.0
            frames = self._play(capture, period)
            capture.release()
            if recorded and frames and not self._settings.loop:
                self.log("warn", f"{source} has ended")
                return
            if not ((recorded and frames) or self._closing.is_set()):
                self.tell("source", f"no picture from {source}; trying again each second")
                self._closing.wait(RETRY)

    def _play(self, capture: cv2.VideoCapture, period: float) -> int:
        frames, due = 0, time.monotonic()
        while not self._closing.wait(due - time.monotonic()) and (frame := capture.read()[1]) is not None:
            header = {"stamp": self.get_clock().now().to_msg(), "frame_id": "camera"}
            pixels = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB if frame.ndim == 3 else cv2.COLOR_GRAY2RGB)
            self._output.publish(build(Image, images.encode(pixels, header)))
            self.tell("source", "")
            frames, due = frames + 1, max(due + period, time.monotonic() - period)
        return frames

    def close(self) -> None:
        self._closing.set()
        self._reader.join(2)


def main() -> int:
    return spin(CameraNode)
