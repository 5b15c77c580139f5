"""`python -m anunnaki_ros.nodes NAME --ros-args ...` runs one node, wherever its executable was installed to."""

import importlib
import sys

sys.exit(importlib.import_module(f"anunnaki_ros.nodes.{sys.argv.pop(1)}").main())
