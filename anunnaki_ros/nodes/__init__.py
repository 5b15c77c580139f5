"""The only place that imports rclpy: a thin shell for each node, and bring-up."""

import os
import sys
from pathlib import Path

# The rclpy builds from PyPI lie in the Python environment, and have no setup.bash that would tell ROS so.
if Path(sys.prefix, "share/ament_index/resource_index/packages/rclpy").exists():
    _prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)), sys.prefix]
    os.environ["AMENT_PREFIX_PATH"] = os.pathsep.join(dict.fromkeys(_prefixes))
