"""Does jobs to the robot, and confirms each. The methods block until a deadline, so they run outside the executor."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from lifecycle_msgs.srv import ChangeState, GetAvailableTransitions, GetState
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.client import Client
from rclpy.duration import Duration
from rclpy.node import Node

from anunnaki_ros.mape.actions import Call, Lifecycle, Publish, Set
from anunnaki_ros.mape.messages import Job
from anunnaki_ros.mape.profile import Knob
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import build, interface
from anunnaki_ros.nodes.parameters import like, plain

_POLL = 0.005
_SERVICES = {
    GetParameters: "get_parameters",
    SetParameters: "set_parameters",
    GetState: "get_state",
    GetAvailableTransitions: "get_available_transitions",
    ChangeState: "change_state",
}


class ActionError(Exception):
    """The robot refused an action, did not answer it, or did not end up as it should."""


class Actuators:
    def __init__(self, node: Node, knobs: Mapping[str, Knob]) -> None:
        self._node = node
        self._knobs = knobs
        self._before: dict[str, ParameterValue] = {}
        self._endpoints: dict[tuple[Any, str], Any] = {}
        self._prepared = False
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def prepare(self, rulebook: Rulebook) -> None:
        """Connects ahead of need: discovery takes time, and what is sent before it ends may be lost."""
        for action in rulebook.actions():
            if isinstance(action, Set) and action.knob in self._knobs:
                for kind in (GetParameters, SetParameters):
                    self._client_of(self._knobs[action.knob].node, kind)
            elif isinstance(action, Publish):
                self._publisher(interface(action.type), action.name)
            elif isinstance(action, Call):
                self._client(interface(action.type), action.name)
            elif isinstance(action, Lifecycle):
                for kind in (GetState, GetAvailableTransitions, ChangeState):
                    self._client_of(action.node, kind)
        self._prepared = True

    def unreached(self) -> list[str]:
        """The services and topics that tactics act on, and whose other end has not been found."""
        if not self._prepared:
            return ["the tactics from knowledge"]
        with self._lock:
            return [
                name
                for (_, name), end in self._endpoints.items()
                if not (end.service_is_ready() if isinstance(end, Client) else end.get_subscription_count())
            ]

    def perform(self, job: Job) -> None:
        getattr(self, f"_do_{job.kind}")(job.target, job.details, time.monotonic() + job.details["timeout"])

    def close(self) -> dict[str, Any]:
        """Gives up on jobs under way. Returns the earlier values of knobs that are still changed."""
        self._closing.set()
        time.sleep(4 * _POLL)  # for their threads to get out of rclpy
        return {knob: plain(value) for knob, value in self._before.items()}

    def _do_set(self, name: str, details: Mapping[str, Any], deadline: float) -> None:
        present = self._read(self._knobs[name], deadline)
        wanted = like(present, details["value"])
        self._before.setdefault(name, present)
        self._write(self._knobs[name], wanted, deadline)

    def _do_restore(self, name: str, details: Mapping[str, Any], deadline: float) -> None:
        if name in self._before:
            # It may never have changed: a node that refused the new value might refuse the old one too.
            if self._read(self._knobs[name], deadline) != self._before[name]:
                self._write(self._knobs[name], self._before[name], deadline)
            del self._before[name]

    def _do_publish(self, topic: str, details: Mapping[str, Any], deadline: float) -> None:
        kind = interface(details["type"])
        publisher = self._publisher(kind, topic)
        self._await(publisher.get_subscription_count, deadline, "nobody listens")
        publisher.publish(build(kind, details["fields"]))
        # No wait within the call, which holds the interpreter's lock.
        self._await(lambda: publisher.wait_for_all_acked(Duration()), deadline, "a subscriber did not acknowledge it")

    def _do_call(self, service: str, details: Mapping[str, Any], deadline: float) -> None:
        kind = interface(details["type"])
        response = self._ask(self._client(kind, service), build(kind.Request, details["fields"]), deadline)
        if getattr(response, "success", True) is False:
            raise ActionError(f"refused: {getattr(response, 'message', '') or 'success is false'}")

    def _do_lifecycle(self, node: str, details: Mapping[str, Any], deadline: float) -> None:
        def ask(kind: Any, **fields: Any) -> Any:
            return self._ask(self._client_of(node, kind), kind.Request(**fields), deadline)

        label = details["transition"]
        goal, state = Lifecycle.TRANSITIONS[label], ask(GetState).current_state.label
        if state == goal:
            return
        # A transition that is not allowed now would kill a Python node.
        offered = {
            each.transition.label: each.transition for each in ask(GetAvailableTransitions).available_transitions
        }
        if label not in offered:
            raise ActionError(f"cannot {label} while it is {state}")
        if not ask(ChangeState, transition=offered[label]).success:
            raise ActionError(f"refused to {label}")
        if (state := ask(GetState).current_state.label) != goal:
            raise ActionError(f"it is {state} after {label}, not {goal}")

    def _read(self, knob: Knob, deadline: float) -> ParameterValue:
        request = GetParameters.Request(names=[knob.parameter])
        values = self._ask(self._client_of(knob.node, GetParameters), request, deadline).values
        if not values or plain(values[0]) is None:
            raise ActionError(f"{knob.node} has no parameter {knob.parameter}")
        return values[0]

    def _write(self, knob: Knob, value: ParameterValue, deadline: float) -> None:
        request = SetParameters.Request(parameters=[Parameter(name=knob.parameter, value=value)])
        (result,) = self._ask(self._client_of(knob.node, SetParameters), request, deadline).results
        if not result.successful:
            raise ActionError(f"refused: {result.reason or 'no reason given'}")
        if (present := plain(self._read(knob, deadline))) != plain(value):
            raise ActionError(f"it reads back as {present!r}, not {plain(value)!r}")

    def _ask(self, client: Any, request: Any, deadline: float) -> Any:
        self._await(client.service_is_ready, deadline, f"there is no service {client.srv_name}")
        future = client.call_async(request)
        try:
            self._await(future.done, deadline, f"{client.srv_name} did not answer in time")
        finally:
            client.remove_pending_request(future)
        return future.result()

    def _await(self, condition: Callable[[], object], deadline: float, failure: str) -> None:
        while not condition():
            if time.monotonic() > deadline or self._closing.wait(_POLL):
                raise ActionError(failure)

    def _publisher(self, kind: Any, topic: str) -> Any:
        # Reliable and latched, which every subscriber's QoS accepts.
        return self._endpoint(kind, topic, lambda: self._node.create_publisher(kind, topic, topics.LATCHED))

    def _client(self, kind: Any, service: str) -> Any:
        return self._endpoint(kind, service, lambda: self._node.create_client(kind, service))

    def _client_of(self, node: str, kind: Any) -> Any:
        return self._client(kind, f"{node}/{_SERVICES[kind]}")

    def _endpoint(self, kind: Any, name: str, create: Callable[[], Any]) -> Any:
        with self._lock:
            if (kind, name) not in self._endpoints:
                self._endpoints[kind, name] = create()
            return self._endpoints[kind, name]
