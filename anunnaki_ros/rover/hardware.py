"""The one file that fits the rover's software to a physical robot."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from anunnaki_ros.files.sources import read_bytes
from anunnaki_ros.files.yaml import Entry, parse_document
from anunnaki_ros.mape.names import check_ros_name
from anunnaki_ros.rover.body import TYPES
from anunnaki_ros.rover.lookout import Mount
from anunnaki_ros.rover.scenario import read_waypoints
from anunnaki_ros.rover.shapes import Point

TOPICS = (*TYPES, "cmd_vel", "lights", "buzzer", "teleop", "cmd_vel_manual")
_MOUNT = {"field_of_view": (0.4, 2.6), "tilt": (-0.7, 0.7), "height": (0.03, 3.0), "ahead": (-2.0, 2.0)}


@dataclass(frozen=True)
class CameraSettings:
    source: str  # `csi`, a GStreamer pipeline, a V4L2 device or a video file
    width: int = 640
    height: int = 480
    fps: float = 30.0
    loop: bool = False


@dataclass(frozen=True)
class Hardware:
    topics: Mapping[str, str]  # from the rover's name to the robot's
    waypoints: tuple[Point, ...]
    camera: CameraSettings | None
    mount: Mount


def read_hardware(path: Path) -> Hardware:
    keys = parse_document(read_bytes(path), path, "hardware file", ("waypoints",), ("topics", "camera", "mount"))
    entries = keys["topics"].mapping(TOPICS) if "topics" in keys else {}
    topics = {name: check_ros_name(entry.text(), entry.place) for name, entry in entries.items()}
    base = topics.get("cmd_vel", "cmd_vel").lstrip("/")
    for name in ("cmd_vel_in", "teleop", "cmd_vel_manual"):
        if topics.get(name, name).lstrip("/") == base:
            raise keys["topics"].place.error(
                f"'{name}' would reach the base around the guard", "give it a topic of its own"
            )
    camera = _camera(keys["camera"], path) if "camera" in keys else None
    mount = keys["mount"].mapping(_MOUNT) if "mount" in keys else {}
    angles_and_lengths = {name: entry.number(*_MOUNT[name]) for name, entry in mount.items()}
    return Hardware(topics, read_waypoints(keys["waypoints"]), camera, Mount(**angles_and_lengths))


def _camera(entry: Entry, path: Path) -> CameraSettings:
    keys = entry.fields(("source",), ("width", "height", "fps", "loop"))
    given = keys["source"]
    source = f"/dev/video{given.value}" if type(given.plain()) is int else given.text()
    if source != "csi" and "!" not in source and not source.startswith("/dev/"):
        if not (video := path.parent / source).is_file():
            raise given.place.error(
                f"there is no video {video}", "name a file, a /dev/video device, csi or a GStreamer pipeline"
            )
        source = str(video.absolute())
    sizes = {name: int(keys[name].number(1, 8192)) for name in ("width", "height") if name in keys}
    fps = keys["fps"].number(1, 240) if "fps" in keys else CameraSettings.fps
    return CameraSettings(source, **sizes, fps=fps, loop="loop" in keys and keys["loop"].flag())
