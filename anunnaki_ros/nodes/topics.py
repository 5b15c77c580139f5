"""The names and QoS of the suite's own topics and services. All are relative to the robot's namespace."""

from __future__ import annotations

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from anunnaki_ros.mape.events import Batch
from anunnaki_ros.mape.messages import Bundle

GOALS = "anunnaki/goals"
TACTICS = "anunnaki/tactics"
GUARD = "anunnaki/guard"
HEALTH = "anunnaki/health"
EVENTS = "anunnaki/events"
NOTICES = "anunnaki/notices"
TRUTH = "sim/truth"

#: Reliable, and newest only: nothing on the safety path may queue up.
NEWEST = QoSProfile(depth=1)
#: Hears every publisher, whatever reliability it offers.
TOLERANT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
#: For a topic on which every node reports.
CROWD = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
#: Reliable: sent best effort, large frames overflow a subscriber's socket and are lost.
IMAGES = QoSProfile(depth=5)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LOG = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def service(name: str) -> str:
    """`stop`, `reset`, `reload` or `query`."""
    return f"anunnaki/{name}"


def hop(kind: type) -> tuple[str, QoSProfile]:
    """Where messages of one kind travel between the stages."""
    return f"anunnaki/hop/{kind.__name__.lower()}", LATCHED if kind is Bundle else LOG if kind is Batch else NEWEST
