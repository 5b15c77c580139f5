"""The weather node: spoils any camera's pictures."""

from __future__ import annotations

from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image

from anunnaki_ros.files.problems import InputError, Place
from anunnaki_ros.files.yaml import parse_yaml
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.follower import Follower
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.nodes.shell import Shell, spin
from anunnaki_ros.vision import images, weather
from anunnaki_ros.vision.weather.effect import Field


def _contexts(text: str) -> tuple[weather.Context, ...]:
    return weather.read_contexts(parse_yaml(text, Place("effects", 1), "effects"))


class WeatherNode(Shell):
    def __init__(self) -> None:
        super().__init__("weather", tunable=True, frames=True)
        self._contexts = _contexts(self.setting("effects", ""))
        self.add_on_set_parameters_callback(self._on_parameters)
        self._depth: Field | None = None
        self._output = self.create_publisher(Image, "image_weather", topics.IMAGES)
        self._inputs = [
            Follower(self, "image", self._on_image, depth=2),
            Follower(self, "depth", self._on_depth, depth=1),
        ]

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in (parameter for parameter in parameters if parameter.name == "effects"):
                self._contexts = _contexts(str(parameter.value))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_image(self, message: Any) -> None:
        try:
            pixels = images.decode(message)
        except images.ImageError as error:
            self.tell("image", f"cannot read {self.resolve_topic_name('image')}: {error}")
            return
        # Seconds within the hour: a date would leave no precision for what drifts.
        t = message.header.stamp.sec % 3600 + message.header.stamp.nanosec / 1e9
        spoilt = weather.apply(pixels, self._contexts, t=t, depth=self._depth)
        self._output.publish(build(Image, images.encode(spoilt, message.header)))

    def _on_depth(self, message: Any) -> None:
        try:
            self._depth = images.decode_depth(message)
        except images.ImageError as error:
            self.tell("depth", f"cannot read {self.resolve_topic_name('depth')}: {error}")

    def beat(self) -> None:
        for follower in self._inputs:
            self.tell(f"type of {follower.topic}", follower.refresh())


def main() -> int:
    return spin(WeatherNode)
