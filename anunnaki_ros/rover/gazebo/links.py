"""The one table of topics between Gazebo and ROS, which drives either bridge."""

from __future__ import annotations

import re
from dataclasses import dataclass

from anunnaki_ros.rover.scenario import Scenario
from anunnaki_ros.vision.weather import EFFECTS

_GAZEBO_TYPES = {
    "geometry_msgs/msg/Twist": "gz.msgs.Twist",
    "nav_msgs/msg/Odometry": "gz.msgs.Odometry",
    "sensor_msgs/msg/Image": "gz.msgs.Image",
    "sensor_msgs/msg/LaserScan": "gz.msgs.LaserScan",
    "std_msgs/msg/Bool": "gz.msgs.Boolean",
    "std_msgs/msg/Float64": "gz.msgs.Double",
}


@dataclass(frozen=True)
class Link:
    topic: str  # relative in ROS; in Gazebo it begins with a slash
    type: str
    to_gazebo: bool = False

    @property
    def gazebo_type(self) -> str:
        return _GAZEBO_TYPES[self.type]

    def __str__(self) -> str:
        """As an argument of ros_gz_bridge's parameter_bridge."""
        return f"/{self.topic}@{self.type}{']' if self.to_gazebo else '['}{self.gazebo_type}"

    @classmethod
    def parse(cls, argument: str) -> Link | None:
        match = re.fullmatch(r"/(.+)@(.+)([\[\]]).+", argument)
        return match and cls(match[1], match[2], match[3] == "]")


def needs_depth(scenario: Scenario) -> bool:
    return any(EFFECTS[context.effect].uses_depth for event in scenario.events for context in event.weather)


def figure_topic(index: int, name: str) -> str:
    return f"gz/figure_{index}/{name}"


def links(scenario: Scenario) -> list[Link]:
    table = [
        Link("gz/cmd_vel", "geometry_msgs/msg/Twist", to_gazebo=True),
        Link("gz/truth", "nav_msgs/msg/Odometry"),
        Link("gz/odom", "nav_msgs/msg/Odometry"),
        Link("gz/scan", "sensor_msgs/msg/LaserScan"),
        Link("gz/camera/image", "sensor_msgs/msg/Image"),
        Link("gz/touch", "std_msgs/msg/Bool"),
    ]
    if needs_depth(scenario):
        table.append(Link("gz/depth/image", "sensor_msgs/msg/Image"))
    for index in (index for index, figure in enumerate(scenario.cast) if figure.walks):
        table += [
            Link(figure_topic(index, "truth"), "nav_msgs/msg/Odometry"),
            Link(figure_topic(index, "cmd_vel"), "geometry_msgs/msg/Twist", to_gazebo=True),
            Link(figure_topic(index, "gait"), "std_msgs/msg/Float64", to_gazebo=True),
        ]
    return table
