"""What all nodes share: steady timers, health, the log and the recorder, work in the background, and an orderly end."""

from __future__ import annotations

import gc
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from anunnaki_ros.files.problems import InputError, Place
from anunnaki_ros.mape.events import Batch, Event
from anunnaki_ros.mape.wire import decode, encode
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.ending import heed_signals, told_to_end
from anunnaki_ros.nodes.transport import dds_settings

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

_Message = TypeVar("_Message")

#: Seconds between a node's reports, and between its looks at whether it was told to end.
BEAT = 0.2
#: Beats between its reports on its own health.
_HEALTH_BEATS = 5


class Shell(Node):
    def __init__(self, name: str, *, tunable: bool = False, frames: bool = False) -> None:
        """The one node of its process. `frames` says whether it publishes images."""
        with dds_settings(first=True, frames=frames):
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            # Without parameter services, nobody can change a stage's settings, and its executor has less to watch.
            super().__init__(name, start_parameter_services=tunable)
        for own in (*self.publishers, *self.subscriptions):  # rclpy's, whose handlers of QoS events slow every wake-up
            while own.event_handlers:
                self.remove_waitable(own.event_handlers.pop())
        self.source = uuid.uuid4().hex[:8]  # tells this run of the node from any other
        self.failed = False
        self.beats = 0
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._outlets: dict[type, Any] = {}
        self._told: dict[str, tuple[str, str]] = {}
        self._recorded = 0
        self._recording = threading.Lock()
        self._health = self.outlet(DiagnosticArray, topics.HEALTH, topics.NEWEST)
        self.sends(Batch)
        self.record([Event(0.0, "node", self.get_name(), "started")])
        self.every(BEAT, self._on_beat)

    def beat(self) -> None:
        """Runs every BEAT."""

    def close(self) -> None:
        """Runs before the node ends, while it can still publish."""

    def health(self) -> dict[str, object]:
        """Values for its report on its health."""
        return {}

    def _on_beat(self) -> None:
        self.beat()
        self.beats += 1
        if self.beats % _HEALTH_BEATS == 0 and self._health.get_subscription_count():
            problems = "; ".join(text for text, level in list(self._told.values()) if text and level == "error")
            entry = status(self.get_name(), "error" if problems else "ok", problems or "running", **self.health())
            entry.hardware_id = self.source
            self._health.publish(self.diagnostics([entry]))

    def fail(self, why: str) -> None:
        """Ends the node, with status 1."""
        self.log("error", why)
        self.failed = True

    def setting(self, name: str, default: _Message) -> _Message:
        parameter = self.get_parameter(name) if self.has_parameter(name) else self.declare_parameter(name, default)
        value: _Message = parameter.value
        return value

    def file_setting(self, name: str) -> Path:
        if not (path := self.setting(name, "")):
            raise Place(self.get_name()).error(f"no {name} is named", f"add --ros-args -p {name}:=FILE")
        return Path(path)

    def every(self, seconds: float, callback: Callable[[], None]) -> None:
        """A timer that runs on when simulated time stands still."""
        self.create_timer(seconds, callback, clock=self._steady)

    def outlet(self, kind: Any, topic: str, qos: QoSProfile) -> Any:
        """A publisher on a topic of our own. It has no handler for QoS events, each of which slows every wake-up."""
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(kind, topic, qos, event_callbacks=quiet)

    def inlet(self, kind: Any, topic: str, handle: Callable[[Any], None], qos: QoSProfile) -> Any:
        """The same for a subscription whose QoS is known to fit."""
        return self.create_subscription(kind, topic, handle, qos, event_callbacks=no_qos_events())

    def sends(self, *kinds: type) -> None:
        for kind in kinds:
            self._outlets[kind] = self.outlet(String, *topics.hop(kind))

    def is_heard(self, kind: type) -> bool:
        return bool(self._outlets[kind].get_subscription_count())

    def send(self, message: object) -> None:
        self._outlets[type(message)].publish(String(data=encode(message)))
        os.sched_yield()  # its receiver is often woken on this very core, and what we do next is less urgent

    def receives(self, kind: type[_Message], handle: Callable[[_Message], None]) -> None:
        def receive(text: String) -> None:
            try:
                message = decode(kind, text.data)
            except ValueError as error:
                self.get_logger().error(f"dropped a message: {error!s:.200}", throttle_duration_sec=5.0)
                return
            handle(message)

        topic, qos = topics.hop(kind)
        self.inlet(String, topic, receive, qos)

    def record(self, events: Sequence[Event]) -> None:
        """Sends events to the flight recorder, from any thread."""
        with self._recording:
            self.send(Batch(self.source, self._recorded + 1, time.time(), events))
            self._recorded += len(events)

    def tell(self, subject: str, text: str, level: str = "error") -> None:
        """Logs how a subject stands, if that is news. An error stays in its health until empty text follows."""
        if text and (text, level) != self._told.get(subject):
            self.log(level, text)
        self._told[subject] = text, level

    def log(self, level: str, text: str) -> None:
        # rclpy ties a severity to the line that logs.
        if level == "info":
            self.get_logger().info(text)
        elif level == "warn":
            self.get_logger().warning(text)
        else:
            self.get_logger().error(text)

    def diagnostics(self, statuses: Iterable[DiagnosticStatus]) -> DiagnosticArray:
        array = DiagnosticArray(status=list(statuses))
        array.header.stamp = self.get_clock().now().to_msg()
        return array


def no_qos_events() -> Any:
    return SubscriptionEventCallbacks(use_default_callbacks=False)


def status(name: str, level: str, message: str, /, **values: object) -> DiagnosticStatus:
    """`level` is ok, warn, error or stale."""
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(name=name, level=getattr(DiagnosticStatus, level.upper()), message=message, values=pairs)


def in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def spin(make: Callable[[], Shell]) -> int:
    """Runs a node until it is told to end, and returns the exit status."""
    # rclpy's own handler would shut the context down first, and the guard's last zero could not go out.
    heed_signals()
    # A thread that compiles a model must hand the interpreter back to the safety path soon.
    sys.setswitchinterval(0.0005)
    try:
        node = make()
    except InputError as error:
        print(error, file=sys.stderr)
        rclpy.try_shutdown()
        return 0 if told_to_end() else 2
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    gc.freeze()  # all that was imported is left out of later collections, which then do not hold the node up
    try:
        while not told_to_end() and not node.failed:
            executor.spin_once()
    finally:
        node.close()
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
    return int(node.failed and not told_to_end())
