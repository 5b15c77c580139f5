"""What the model manager and the oracle publish, as mappings in the shape of ROS messages, by topic.

Each topic's name follows the detector's. Each header is the frame's, so a camera whose stamps stand still goes stale.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from anunnaki_ros.vision.boxes import Boxes

#: In place of a category, while the oracle has said nothing of the model in use.
UNKNOWN = -1


def findings(header: Any, size: Sequence[int], model: str, sha256: str, boxes: Boxes) -> dict[str, Any]:
    labels = ", ".join(dict.fromkeys(boxes.labels))
    record = {"stamp": header["stamp"], "frame_id": header["frame_id"], "size": size, "model": model}
    return {
        "boxes": {"data": json.dumps({**record, "boxes": boxes.plain()})},
        "labels": {"data": labels},
        "model": {"header": header, "status": [{"name": model, "hardware_id": sha256, "message": labels}]},
    }


def detections(header: Any, boxes: Boxes) -> dict[str, Any]:
    """A vision_msgs/Detection2DArray, as Humble and later have it."""

    def detection(label: str, score: float, xyxy: Sequence[float]) -> dict[str, Any]:
        x0, y0, x1, y1 = xyxy
        box = {"center": {"position": {"x": (x0 + x1) / 2, "y": (y0 + y1) / 2}}, "size_x": x1 - x0, "size_y": y1 - y0}
        return {"header": header, "bbox": box, "results": [{"hypothesis": {"class_id": label, "score": score}}]}

    return {"header": header, "detections": [detection(**box) for box in boxes.plain()]}


def trust(
    header: Any, networks: Mapping[str, str], names: Sequence[str], categories: Mapping[str, int], context: Any
) -> dict[str, Any]:
    """A DiagnosticArray with a status for each model: OK if it is trusted, ERROR in the worst category, else WARN."""
    perceived = {"key": "context", "value": json.dumps(context)}
    statuses = [
        {
            "name": model,
            "hardware_id": networks[model],
            "level": 2 if category == len(names) - 1 else min(category, 1),
            "message": names[category],
            "values": [{"key": "category", "value": str(category)}, perceived],
        }
        for model, category in categories.items()
    ]
    return {"header": header, "status": statuses}
