"""The command line's own node: watches a running suite and calls its services."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from anunnaki_ros.files.problems import Place
from anunnaki_ros.mape.events import Event
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.transport import dds_settings


class Observer:
    def __init__(self, node: Any, executor: SingleThreadedExecutor) -> None:
        self.node = node
        self.events: list[Event] = []
        self.goals: dict[str, dict[str, str]] = {}  # each with its `message` and its values
        self.tactics: dict[str, dict[str, str]] = {}
        self.guard: dict[str, str] = {}
        self.truth: dict[str, Any] = {}
        self._executor = executor
        self._clients: dict[str, Any] = {}

    def watch(self) -> None:
        def on_guard(array: DiagnosticArray) -> None:
            self.guard = by_name(array)["guard"]

        def on_event(text: String) -> None:
            self.events.append(Event.from_record(json.loads(text.data)))

        subscribe = self.node.create_subscription
        subscribe(DiagnosticArray, topics.GOALS, lambda array: setattr(self, "goals", by_name(array)), topics.NEWEST)
        subscribe(
            DiagnosticArray, topics.TACTICS, lambda array: setattr(self, "tactics", by_name(array)), topics.NEWEST
        )
        subscribe(DiagnosticArray, topics.GUARD, on_guard, topics.NEWEST)
        subscribe(String, topics.EVENTS, on_event, topics.LOG)
        subscribe(String, topics.TRUTH, lambda text: self.truth.update(json.loads(text.data)), topics.NEWEST)

    def spin_once(self, seconds: float) -> None:
        self._executor.spin_once(seconds)

    def call(self, name: str, seconds: float) -> tuple[bool, str]:
        """Calls one of the suite's services, and returns its answer."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(Trigger, topics.service(name))
        client, place = self._clients[name], Place(self.node.resolve_service_name(topics.service(name)))
        if not client.wait_for_service(seconds):
            raise place.error("no running suite offers this service", "check ROS_DOMAIN_ID and --namespace")
        if (answer := self.ask(client, Trigger.Request(), seconds)) is None:
            raise place.error(f"no answer within {seconds:g} s")
        return answer.success, answer.message

    def ask(self, client: Any, request: Any, seconds: float) -> Any:
        """None if the service is not there, or does not answer."""
        if not client.wait_for_service(seconds):
            return None
        self._executor.spin_until_future_complete(future := client.call_async(request), seconds)
        return future.result() if future.done() else None


def by_name(array: DiagnosticArray) -> dict[str, dict[str, str]]:
    return {
        each.name: {"message": each.message, **{pair.key: pair.value for pair in each.values}} for each in array.status
    }


def _reserve_stdout() -> None:
    """Fast DDS logs to standard output, where only a command's answer belongs. From now on that goes to stderr."""
    if (first := sys.__stdout__) and sys.stdout is first:
        first.flush()
        sys.stdout = os.fdopen(os.dup(1), "w", 1, first.encoding, first.errors)
        os.dup2(2, 1)


@contextmanager
def observing(namespace: str = "", *, plain: bool = False) -> Iterator[Observer]:
    """A `plain` one stands in for a robot, and so leaves Fast DDS as it comes."""
    _reserve_stdout()
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    with nullcontext() if plain else dds_settings(first=False):
        node = rclpy.create_node(
            f"anunnaki_{os.getpid()}", context=context, namespace=namespace, start_parameter_services=False
        )
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield Observer(node, executor)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.shutdown()
