"""Run-time assurance for ROS 2 robots."""

import os

# onnxruntime's own builds send reports to their maker, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
