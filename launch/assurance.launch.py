"""The suite alone, for any robot: give it profile:=FILE."""

from launch import LaunchDescription

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(bringup.assurance)
