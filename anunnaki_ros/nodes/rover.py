"""The example rover's own software as a node."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter

from anunnaki_ros.files.problems import Place
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import build, interface
from anunnaki_ros.nodes.shell import Shell, spin
from anunnaki_ros.rover.behaviour import INPUTS, TYPES, Behaviour, Settings
from anunnaki_ros.rover.lookout import Mount
from anunnaki_ros.rover.shapes import Point


class RoverNode(Shell):
    def __init__(self) -> None:
        super().__init__("rover", tunable=True)
        route = self.setting("waypoints", [0.0, 0.0])  # x, y, x, y, ... in the frame of odometry
        mount = Mount(**{name: self.setting(f"camera_{name}", x) for name, x in asdict(Mount()).items()})
        self._behaviour = Behaviour(list(map(Point, route[::2], route[1::2])), mount)
        self._stamped = self.setting("stamped", False)
        self._types = TYPES | ({"cmd_vel_in": "geometry_msgs/msg/TwistStamped"} if self._stamped else {})
        try:
            self._behaviour.settings = Settings(
                **{name: self.setting(name, x) for name, x in asdict(Settings()).items()}
            )
        except ValueError as error:
            raise Place("rover").error(str(error)) from None
        self.add_on_set_parameters_callback(self._on_parameters)
        self._outputs = {
            topic: self.create_publisher(interface(kind), topic, topics.NEWEST) for topic, kind in self._types.items()
        }
        for topic in INPUTS:
            self._listen(topic)

    def _listen(self, topic: str) -> None:
        def receive(message: Any) -> None:
            for output, fields in self._behaviour.receive(topic, message).items():
                if self._stamped and output == "cmd_vel_in":
                    fields = {"header": {"stamp": message.header.stamp, "frame_id": "base_link"}, "twist": fields}
                self._outputs[output].publish(build(interface(self._types[output]), fields))

        self.create_subscription(interface(INPUTS[topic]), topic, receive, topics.TOLERANT)

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        settings = self._behaviour.settings
        changes = {parameter.name: parameter.value for parameter in parameters if hasattr(settings, parameter.name)}
        try:
            self._behaviour.settings = replace(settings, **changes)
        except (ValueError, TypeError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def main() -> int:
    return spin(RoverNode)
