"""The dashboard node: gathers what the suite tells, and serves it to browsers. Nothing waits for it."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String
from std_srvs.srv import Trigger

from anunnaki_ros.flight.folder import RECORDING
from anunnaki_ros.mape.events import Batch
from anunnaki_ros.mape.messages import View
from anunnaki_ros.mape.profile import Detector
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.endpoints import ActionError, Deadline, Endpoints
from anunnaki_ros.nodes.follower import Follower
from anunnaki_ros.nodes.host import Host, Part
from anunnaki_ros.nodes.shell import in_background, spin
from anunnaki_ros.web.address import TOKEN_VARIABLE, choose_address
from anunnaki_ros.web.desk import Desk
from anunnaki_ros.web.folder import Folder
from anunnaki_ros.web.live import Live
from anunnaki_ros.web.server import serve

NICENESS = 10
ANSWER_TIMEOUT = 3.0
FRAME_WIDTH = 480


class DashboardPart(Part):
    def __init__(self, node: Host) -> None:
        super().__init__(node)
        os.nice(NICENESS)
        self._endpoints = Endpoints(node)
        self._clients = {name: self._endpoints.client(Trigger, topics.service(name)) for name in ("stop", "reset")}
        self._live = live = Live(self._operate)
        node.follows_rulebook(lambda rulebook: setattr(live, "rulebook", rulebook))
        node.receives(View, live.hear_view)
        node.receives(Batch, self._on_batch)
        for name in ("guard", "recorder"):
            live.hear(f"health {name}", {"name": name, "level": 3, "message": ""})
        # Best effort, so that no node ever waits for us to acknowledge it.
        node.inlet(DiagnosticArray, topics.HEALTH, self._on_health, topics.CROWD)
        for feed, topic in (("guard", topics.GUARD), ("tactics", topics.TACTICS)):
            node.inlet(DiagnosticArray, topic, partial(self._on_statuses, feed), topics.TOLERANT)
        self._cameras: list[tuple[Follower, Any, Any]] = []

        address = choose_address(node.setting("listen", ""))
        folder = Folder(Path(node.setting("folder", "") or node.profile.goal_models[0][0].parent))
        desk = Desk(folder, None, node.folder / RECORDING, node.get_namespace(), live)
        in_background(serve, desk, address.token, address.bind())
        if TOKEN_VARIABLE not in os.environ:
            print(f"The dashboard is at {address.url}", file=sys.stderr)  # not in the log, which any node can read

    def _on_batch(self, batch: Batch) -> None:
        with suppress(ValueError, TypeError, AttributeError):  # its details are not typed
            self._live.hear_batch(batch)

    def _on_statuses(self, feed: str, array: DiagnosticArray) -> None:
        self._live.hear(feed, list(map(_plain, array.status)))

    def _on_health(self, array: DiagnosticArray) -> None:
        for status in array.status:
            self._live.hear(f"health {status.name}", {**_plain(status), "values": {}})

    def _on_boxes(self, name: str, text: String) -> None:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            found = json.loads(text.data, parse_constant=lambda _: 0)
            boxes = [
                {"label": str(box["label"]), "score": float(box["score"]), "xyxy": list(map(float, box["xyxy"]))}
                for box in found["boxes"]
            ]
            self._live.hear(f"boxes {name}", {"model": found["model"], "size": list(found["size"]), "boxes": boxes})

    def _on_frame(self, name: str, message: Any) -> None:
        self._live.frames[name] = cache(partial(_jpeg, message))
        self._live.hear(f"camera {name}", True)

    def _watch(self, detector: Detector) -> tuple[Follower, Any, Any]:
        node, name = self.node, detector.name
        self._live.hear(f"camera {name}", False)
        return (
            Follower(node, detector.camera, partial(self._on_frame, name), depth=1),
            node.inlet(String, f"{name}/boxes", partial(self._on_boxes, name), topics.TOLERANT),
            node.inlet(DiagnosticArray, f"{name}/trust", partial(self._on_statuses, f"trust {name}"), topics.TOLERANT),
        )

    def beat(self) -> None:
        """Frames cost their sender too, so they are taken only while someone looks."""
        if not self._live.watched:
            for camera, *subscriptions in self._cameras:
                camera.close()
                for subscription in subscriptions:
                    self.node.destroy_subscription(subscription)
            self._cameras = []
        elif not self._cameras:
            self._cameras = list(map(self._watch, self.node.profile.detectors.values()))
        for camera, _, _ in self._cameras:
            self.node.tell(camera.topic, camera.refresh())

    def _operate(self, service: str) -> tuple[bool, str]:
        try:
            answer = self._endpoints.ask(self._clients[service], Trigger.Request(), Deadline(ANSWER_TIMEOUT))
        except ActionError as error:
            return False, f"THE {service.upper()} WAS NOT CONFIRMED: {error}"
        return answer.success, answer.message

    def close(self) -> None:
        self._endpoints.close()


def _plain(status: Any) -> dict[str, Any]:
    values = {pair.key: pair.value for pair in status.values}
    return {"name": status.name, "level": status.level[0], "message": status.message, "values": values}


def _jpeg(message: Any) -> bytes:
    """Raises ValueError for a frame that cannot be read."""
    import cv2  # only a robot with a detector has it

    from anunnaki_ros.vision import images

    pixels = images.decode(message)
    if (width := pixels.shape[1]) > FRAME_WIDTH:
        pixels = images.resized(pixels, (FRAME_WIDTH, max(pixels.shape[0] * FRAME_WIDTH // width, 1)))
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def main() -> int:
    return spin(lambda: Host("dashboard", DashboardPart))
