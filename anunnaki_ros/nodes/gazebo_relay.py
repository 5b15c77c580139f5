"""The Gazebo half of our bridge. It runs in Gazebo's own Python, which has neither ROS nor this package.

Over the socket whose descriptor is its argument, it takes the table of links, and then trades (topic, fields) pairs in
the shape of ROS messages.
"""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_ENCODINGS = {"RGB_INT8": "rgb8", "R_FLOAT32": "32FC1"}


def _parts(message: Any, names: str) -> dict[str, float]:
    return {name: getattr(message, name) for name in names}


def _header(message: Any, key: str = "frame_id") -> dict[str, Any]:
    stamp = {"sec": message.header.stamp.sec, "nanosec": message.header.stamp.nsec}
    return {"stamp": stamp, "frame_id": next((entry.value[0] for entry in message.header.data if entry.key == key), "")}


def _odometry(message: Any) -> dict[str, Any]:
    pose, twist = message.pose, message.twist
    return {
        "header": _header(message),
        "child_frame_id": _header(message, "child_frame_id")["frame_id"],
        "pose": {"pose": {"position": _parts(pose.position, "xyz"), "orientation": _parts(pose.orientation, "xyzw")}},
        "twist": {"twist": {"linear": _parts(twist.linear, "xyz"), "angular": _parts(twist.angular, "xyz")}},
    }


def _scan(message: Any) -> dict[str, Any]:
    limits = {name: getattr(message, name) for name in ("angle_min", "angle_max", "range_min", "range_max")}
    return {"header": _header(message), **limits, "angle_increment": message.angle_step, "ranges": list(message.ranges)}


def _image(message: Any) -> dict[str, Any]:
    formats = message.DESCRIPTOR.fields_by_name["pixel_format_type"].enum_type.values_by_number
    data, encoding = message.data, _ENCODINGS[formats[message.pixel_format_type].name]
    size = {"height": message.height, "width": message.width, "step": len(data) // message.height}
    return {"header": _header(message), **size, "encoding": encoding, "data": data}


_TO_ROS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "gz.msgs.Odometry": _odometry,
    "gz.msgs.LaserScan": _scan,
    "gz.msgs.Image": _image,
    "gz.msgs.Boolean": lambda message: {"data": message.data},
}


def _library(name: str) -> str:
    """Its module's name, which has the release's number in it."""
    return max(
        f"gz.{each.name}"
        for each in pkgutil.iter_modules(importlib.import_module("gz").__path__)
        if each.name.startswith(name)
    )


def main() -> None:
    bridge, sending = Connection(int(sys.argv[1])), threading.Lock()
    node, messages = importlib.import_module(_library("transport")).Node(), _library("msgs")
    publishers = {}

    def forward(topic: str, convert: Callable[[Any], dict[str, Any]]) -> Callable[[Any], None]:
        def send(message: Any) -> None:
            with sending, suppress(OSError):  # the main thread sees the end too
                bridge.send((topic, convert(message)))

        return send

    for topic, type_name, to_gazebo in bridge.recv():
        short = type_name.rpartition(".")[2]
        kind = getattr(importlib.import_module(f"{messages}.{short.lower()}_pb2"), short)
        if to_gazebo:
            publishers[topic] = kind, node.advertise(f"/{topic}", kind)
        else:
            node.subscribe(kind, f"/{topic}", forward(topic, _TO_ROS[type_name]))
    try:
        while True:
            topic, fields = bridge.recv()
            kind, publisher = publishers[topic]
            publisher.publish(kind(**fields))
    except (EOFError, OSError):
        # Gazebo would hold the last commands for ever.
        sending.acquire()
        for kind, publisher in publishers.values():
            publisher.publish(kind())
        time.sleep(0.1)
        os._exit(0)  # gz-transport's threads would hang an orderly exit


if __name__ == "__main__":
    main()
