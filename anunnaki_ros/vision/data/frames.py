"""A bag's camera topic as a data set without labels."""

from __future__ import annotations

from pathlib import Path

import cv2

from anunnaki_ros.files.bag import open_bag
from anunnaki_ros.files.problems import Report, suggest
from anunnaki_ros.vision import images
from anunnaki_ros.vision.data.sample import Sample

#: Frames are taken evenly over the bag: so many at most, and no closer than so many seconds.
MOST_FRAMES, LEAST_GAP = 600, 0.2
#: Frames close in time are near copies, so each such part of the bag stays on one side of a split.
PARTS = 20
_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


def read_frames(path: Path, topic: str | None) -> list[Sample]:
    with open_bag(path, Report()) as bag:
        cameras = [name for name, kind in bag.types.items() if kind in _TYPES]
        if topic is None and len(cameras) != 1:
            hint = f"add --topic: {suggest('', cameras)}" if cameras else ""
            raise bag.place.error(f"the bag has {len(cameras)} image topics", hint)
        topic = "/" + topic.lstrip("/") if topic else cameras[0]
        if topic not in cameras:
            raise bag.place.error(f"the bag has no images on {topic}", suggest(topic, cameras))
        samples, due, gap = [], 0.0, max(bag.duration / MOST_FRAMES, LEAST_GAP)
        for t, _, message in bag.messages([topic]):
            if t >= due:
                due = t + gap - 1e-6
                try:
                    data = cv2.imencode(".png", images.decode(message)[..., ::-1])[1].tobytes()
                except images.ImageError as error:
                    raise bag.place.error(f"{topic} at {t:.1f} s: {error}") from None
                part = int(PARTS * t / (bag.duration + 1e-6))
                samples.append(Sample(f"{path} at {t:.2f} s", f"{path.name} {part}", data))
        return samples
