"""What the nodes that run a network on a camera share."""

from __future__ import annotations

import ctypes
import os
from typing import Any

import cv2

from anunnaki_ros.files.problems import NetworkError
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.profile import DETECTOR
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.follower import Follower
from anunnaki_ros.nodes.interfaces import build, interface
from anunnaki_ros.nodes.shell import Shell
from anunnaki_ros.vision import images

#: How far inference yields the processor to the stages and the guard.
NICENESS = 2


class Viewer(Shell):
    def watch(self, outputs: dict[str, str]) -> None:
        """`outputs` are topics after the detector's name, with their types."""
        cv2.setNumThreads(1)
        os.nice(NICENESS)
        ctypes.CDLL(None).malloc_trim(0)  # loading leaves freed copies of the weights between the ones in use
        self.detector = self.setting("detector", DETECTOR)
        self._outputs = {
            topic: self.create_publisher(interface(kind), f"{self.detector}/{topic}", topics.NEWEST)
            for topic, kind in outputs.items()
        }
        # A depth of one: a frame that is overtaken while the network works is dropped.
        self._camera = Follower(self, self.setting("camera", "image"), self._on_frame, depth=1)

    def look(self, pixels: images.Pixels, header: dict[str, Any]) -> None:
        raise NotImplementedError

    def record_network(self, name: str, sha256: str) -> None:
        self.record([Event(0.0, "network", self.get_name(), name, "", {"sha256": sha256})])

    def wanted(self, topic: str) -> bool:
        return topic in self._outputs and self._outputs[topic].get_subscription_count() > 0

    def publish(self, topic: str, fields: dict[str, Any]) -> None:
        self._outputs[topic].publish(build(self._outputs[topic].msg_type, fields))

    def _on_frame(self, message: Any) -> None:
        """Of a frame that cannot be judged nothing is said, and silence is unknown."""
        try:
            pixels, stamp = images.decode(message), message.header.stamp
            self.look(
                pixels, {"stamp": {"sec": stamp.sec, "nanosec": stamp.nanosec}, "frame_id": message.header.frame_id}
            )
        except (images.ImageError, NetworkError) as error:
            self.tell("frame", f"cannot use a frame of {self._camera.topic}: {error}")
        else:
            self.tell("frame", "")

    def beat(self) -> None:
        self.tell("camera", self._camera.refresh())
