"""The twin as a node: the rover's drivers, and the source of simulated time."""

from __future__ import annotations

import json

from geometry_msgs.msg import Twist
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String

from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import build, interface
from anunnaki_ros.nodes.shell import Shell, spin
from anunnaki_ros.rover.scenario import read_scenario
from anunnaki_ros.rover.twin import STEP, TYPES, Twin


class TwinNode(Shell):
    def __init__(self) -> None:
        super().__init__("twin")
        self._twin = twin = Twin(read_scenario(self.file_setting("scenario")))
        self._sensors = {
            # Best effort for the range finder, as real drivers have it.
            topic: self.create_publisher(interface(kind), topic, qos_profile_sensor_data if topic == "scan" else 5)
            for topic, kind in TYPES.items()
        }
        self._time = self.create_publisher(Clock, "/clock", topics.NEWEST)
        self._truth = self.create_publisher(String, topics.TRUTH, topics.NEWEST)
        self.create_subscription(Twist, "cmd_vel", lambda msg: twin.command(msg.linear.x, msg.angular.z), topics.NEWEST)
        self.create_subscription(String, "lights", lambda msg: setattr(twin, "lights", msg.data), topics.NEWEST)
        self.create_subscription(Bool, "buzzer", lambda msg: setattr(twin, "buzzer", msg.data), topics.NEWEST)
        self.every(STEP, self._step)

    def _step(self) -> None:
        messages = self._twin.step()
        self._time.publish(build(Clock, {"clock": self._twin.stamp}))
        for topic, fields in messages.items():
            self._sensors[topic].publish(build(interface(TYPES[topic]), fields))

    def beat(self) -> None:
        self._truth.publish(String(data=json.dumps(self._twin.truth())))


def main() -> int:
    return spin(TwinNode)
