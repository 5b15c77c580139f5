"""What all nodes share: hops between stages, steady timers, work in the background, and an orderly end."""

from __future__ import annotations

import json
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from anunnaki_ros.files.problems import InputError, Place
from anunnaki_ros.mape.messages import Bundle, Event, decode, encode
from anunnaki_ros.mape.rulebook import Rulebook, unpack
from anunnaki_ros.nodes import topics

_Message = TypeVar("_Message")

#: Seconds between a node's reports, and between its looks at whether it was told to end.
BEAT = 0.2
#: Seconds without input after which what a node knows is no longer shown as current.
SILENCE = 1.0


class Shell(Node):
    def __init__(self, name: str, *, tunable: bool = False) -> None:
        # Without parameter services, nobody can change a running stage's settings, and its executor has less to watch.
        super().__init__(name, start_parameter_services=tunable)
        self.source = uuid.uuid4().hex[:8]  # tells this run of the node from any other
        self.heard = -SILENCE
        self.failed = False
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._outlets: dict[type, Any] = {}
        self._told: dict[str, str] = {}
        self.every(BEAT, self.beat)

    def beat(self) -> None:
        """Runs every BEAT."""

    def close(self) -> None:
        """Runs before the node ends, while it can still publish."""

    def fail(self, why: str) -> None:
        """Ends the node, with status 1."""
        self.log("error", why)
        self.failed = True

    @property
    def current(self) -> bool:
        """Whether the stage before this one has been heard lately."""
        return time.monotonic() - self.heard < SILENCE

    def setting(self, name: str, default: _Message) -> _Message:
        value: _Message = self.declare_parameter(name, default).value
        return value

    def file_setting(self, name: str) -> Path:
        if not (path := self.setting(name, "")):
            raise Place(self.get_name()).error(f"no {name} is named", f"add --ros-args -p {name}:=FILE")
        return Path(path)

    def every(self, seconds: float, callback: Callable[[], None]) -> None:
        """A timer that runs on when simulated time stands still."""
        self.create_timer(seconds, callback, clock=self._steady)

    def sends(self, *kinds: type) -> None:
        for kind in kinds:
            self._outlets[kind] = self.create_publisher(String, *topics.hop(kind))

    def send(self, message: object) -> None:
        self._outlets[type(message)].publish(String(data=encode(message)))

    def receives(self, kind: type[_Message], handle: Callable[[_Message], None]) -> None:
        def receive(text: String) -> None:
            try:
                message = decode(kind, text.data)
            except ValueError as error:
                self.get_logger().error(f"dropped a message: {error}", throttle_duration_sec=5.0)
                return
            handle(message)

        topic, qos = topics.hop(kind)
        self.create_subscription(String, topic, receive, qos)

    def follows_rulebook(self, prepare: Callable[[Rulebook], None]) -> None:
        """Calls `prepare` in a thread for each rulebook that knowledge puts in force, in order."""

        def load(bundle: Bundle, earlier: threading.Thread | None) -> None:
            if earlier:
                earlier.join()
            try:
                prepare(unpack(bundle))
            except InputError as error:
                self.get_logger().error(f"cannot use the models from knowledge: {error}")

        latest = None

        def receive(bundle: Bundle) -> None:
            nonlocal latest
            latest = in_background(load, bundle, latest)

        self.receives(Bundle, receive)

    def tell(self, subject: str, text: str, level: str = "error") -> None:
        """Logs how a subject stands, if that is news. Empty text only notes that all is well again."""
        if text and text != self._told.get(subject):
            self.log(level, text)
        self._told[subject] = text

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


def status(name: str, level: str, message: str, **values: object) -> DiagnosticStatus:
    """`level` is ok, warn, error or stale."""
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(name=name, level=getattr(DiagnosticStatus, level.upper()), message=message, values=pairs)


def event_message(event: Event) -> String:
    return String(data=json.dumps(event.record()))


def in_background(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def spin(make: Callable[[], Shell]) -> int:
    """Runs a node until it is told to end, and returns the exit status."""
    ending: list[int] = []
    # rclpy's own handler would shut the context down first, and the guard's last zero could not go out.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: ending.append(number))
    # A thread that compiles a model must hand the interpreter back to the safety path soon.
    sys.setswitchinterval(0.0005)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
    except InputError as error:
        print(error, file=sys.stderr)
        rclpy.shutdown()
        return 2
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not ending and not node.failed:
            executor.spin_once()
    finally:
        node.close()
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
    return int(node.failed and not ending)
