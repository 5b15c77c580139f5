"""What the simulators' nodes share: the topics of the rover's drivers, simulated time, and the ground truth."""

from __future__ import annotations

import json
from typing import Any

from geometry_msgs.msg import Twist
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String

from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import build, interface
from anunnaki_ros.nodes.shell import Shell
from anunnaki_ros.rover.body import CAMERA, TYPES, Body

# Best effort for the range finder, as real drivers have it.
_QOS = {"scan": topics.SENSOR, CAMERA: topics.IMAGES}


class BodyNode(Shell):
    def embody(self, body: Body) -> None:
        self._body = body
        self.outputs = {
            topic: self.create_publisher(interface(kind), topic, _QOS.get(topic, 5)) for topic, kind in TYPES.items()
        }
        self._time = self.create_publisher(Clock, "/clock", topics.NEWEST)
        self._told_time = 0.0
        self._truth = self.create_publisher(String, topics.TRUTH, topics.NEWEST)
        self.create_subscription(Twist, "cmd_vel", lambda msg: body.command(msg.linear.x, msg.angular.z), topics.NEWEST)
        self.create_subscription(String, "lights", lambda msg: setattr(body, "lights", msg.data), topics.NEWEST)
        self.create_subscription(Bool, "buzzer", lambda msg: setattr(body, "buzzer", msg.data), topics.NEWEST)

    def emit(self, messages: dict[str, Any]) -> None:
        """Publishes the time, if it has moved, and then the body's messages."""
        if self._body.t != self._told_time:
            self._told_time = self._body.t
            self._time.publish(build(Clock, {"clock": self._body.stamp}))
        for topic, message in messages.items():
            self.outputs[topic].publish(build(self.outputs[topic].msg_type, message))

    def beat(self) -> None:
        self._truth.publish(String(data=json.dumps(self._body.truth())))
