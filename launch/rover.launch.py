"""The example rover on its simulator, under the suite."""

from launch import LaunchDescription

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(bringup.rover)
