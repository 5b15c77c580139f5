"""The stand-in robot: its sensors, clock, commands and base, and a relay on the suite's hops."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, Range
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.events import Batch
from anunnaki_ros.mape.messages import Analysis, Bundle, Decision, Halt, Observation, Outcomes, Permit, State, Tick
from anunnaki_ros.mape.profile import read_profile
from anunnaki_ros.mape.wire import decode
from anunnaki_ros.nodes import bringup, topics
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.nodes.observer import Observer, by_name, observing
from anunnaki_ros.nodes.processes import Children, running
from anunnaki_ros.vision import images

PROFILE = shipped.share() / "sim/campaign/rig.yaml"
#: m/s: what the robot asks for, and what the tactic for haze leaves of it.
SPEED, SLOW = 0.5, 0.2
#: Each hop of the loop, with the node that it goes to.
HOPS: dict[type, str] = {
    Tick: "monitor",
    Observation: "knowledge",
    State: "analyze",
    Analysis: "plan",
    Decision: "execute",
    Outcomes: "plan",
    Permit: "guard",
    Halt: "guard",
}
#: Seconds after which the rig gives up waiting for the suite.
PATIENCE = 40.0


class StuckError(Exception):
    """The suite did not do what it was waited for."""


@dataclass(frozen=True)
class Layout:
    name: str
    composed: bool = False
    relayed: bool = False  # whether the hops go through the rig, which can then spoil them
    sim_time: bool = False

    def plan(self) -> list[bringup.Process]:
        def rerouted(process: bringup.Process) -> bringup.Process:
            hops = [topics.hop(kind)[0] for kind, node in HOPS.items() if node == process.name and self.relayed]
            return replace(process, remappings=tuple((hop, f"relayed/{hop}") for hop in hops))

        suite = bringup.assurance(str(PROFILE), use_sim_time=self.sim_time, composed=self.composed)
        return list(map(rerouted, suite))


class Rig:
    def __init__(self, observer: Observer, layout: Layout, children: Children) -> None:
        self.observer, self.layout, self.children = observer, layout, children
        self.agents = read_profile(PROFILE).agents
        self.near = self.bumped = self.haze = False
        self.offset, self.paused = 1000 - time.monotonic(), math.nan  # of its clock
        self.base: deque[tuple[float, float]] = deque(maxlen=5000)  # when each command came, and its speed
        self.guard: dict[str, str] = {}
        self.model = ""  # that judged the latest frame
        self.loaded = "", 0.0  # the model that the manager last put in force, and when
        self.heard: dict[str, float] = {}  # for each topic, when its last message went out or came in
        self.spoilers: dict[str, Callable[[Any], None]] = {}  # each takes the messages of a topic in our place
        self.chores: list[Callable[[], None]] = []  # done as often as can be
        self.entries: dict[str, int] = {}  # for each source, how many were sent to the recorder
        self.confirmed: dict[str, int] = {}
        self.healthy: dict[str, float] = {}  # for each node, when it last reported on its health
        self.deaths = 0
        self._noise = np.random.default_rng(0).integers(60, 200, (4, 120, 160, 3), np.uint8)
        self._streams: dict[str, tuple[float, Callable[[], Any]]] = {
            **({"/clock": (0.02, lambda: build(Clock, {"clock": self.stamp()}))} if layout.sim_time else {}),
            "range": (0.05, self.range),
            "bumper": (0.05, lambda: Bool(data=self.bumped)),
            "haze": (0.05, lambda: Bool(data=self.haze)),
            "cmd_vel_in": (0.05, self.command),
            "camera": (0.2, self._frame),
        }
        self._due = dict.fromkeys(self._streams, 0.0)
        self._connect(observer.node)

    def _connect(self, node: Any) -> None:
        self.outlets = {
            topic: node.create_publisher(type(make()), topic, 5) for topic, (_, make) in self._streams.items()
        }
        for kind in (*HOPS, Bundle, Batch):
            topic, qos = topics.hop(kind)
            relayed = self.layout.relayed and kind in HOPS
            self.outlets[topic] = node.create_publisher(String, f"relayed/{topic}" if relayed else topic, qos)
            if relayed:
                node.create_subscription(String, topic, partial(self.offer, topic), qos, raw=True)
        node.create_subscription(Twist, "cmd_vel", lambda m: self.base.append((time.monotonic(), m.linear.x)), 100)
        node.create_subscription(String, topics.hop(Batch)[0], self._on_batch, topics.LOG)
        for topic in (topics.GUARD, topics.HEALTH, "detector/model", "detector/trust"):
            node.create_subscription(DiagnosticArray, topic, partial(self._on_report, topic), 20)
        self._clients = {name: node.create_client(Trigger, topics.service(name)) for name in ("stop", "reset")}

    def _on_batch(self, text: String) -> None:
        with suppress(ValueError):  # one of our own malformed ones
            batch = decode(Batch, text.data)
            self.entries[batch.source] = batch.first + len(batch.events) - 1
            for event in batch.events:
                if (event.event, event.id) == ("network", "model_manager") and event.state != self.loaded[0]:
                    self.loaded = event.state, batch.at - time.time() + time.monotonic()

    def _on_report(self, topic: str, array: DiagnosticArray) -> None:
        self.heard[topic], statuses = time.monotonic(), by_name(array)
        if topic == topics.GUARD:
            self.guard = statuses["guard"]
        elif topic == "detector/model":
            self.model = array.status[0].name
        elif topic == topics.HEALTH:
            self.healthy.update(dict.fromkeys(statuses, time.monotonic()))
            counts = {key[10:]: int(x) for key, x in statuses.get("recorder", {}).items() if key[:10] == "confirmed "}
            self.confirmed.update({source: max(x, self.confirmed.get(source, 0)) for source, x in counts.items()})

    def stamp(self) -> dict[str, int]:
        now = time.monotonic() + self.offset if math.isnan(self.paused) else self.paused
        return {"sec": int(now), "nanosec": int(now % 1 * 1e9)}

    def range(self) -> Range:
        message = Range(range=(0.4 if self.near else 3.0) + time.monotonic() % 0.1, max_range=9.0)
        message.header.stamp.sec, message.header.stamp.nanosec = self.stamp().values()
        return message

    def command(self) -> Twist:
        message = Twist()
        message.linear.x = SPEED
        return message

    def _frame(self) -> Image:
        return build(Image, images.encode(self._noise[int(time.monotonic() * 5) % 4], {"stamp": self.stamp()}))

    def offer(self, topic: str, message: Any) -> None:
        self.spoilers.get(topic, partial(self.publish, topic))(message)

    def publish(self, topic: str, message: Any) -> None:
        self.outlets[topic].publish(message)
        self.heard[topic] = time.monotonic()

    def until(self, condition: Callable[[], object], what: str) -> None:
        """Runs the robot until the condition holds."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if (now := time.monotonic()) > deadline:
                raise StuckError(f"{what} did not happen within {PATIENCE:g} s; the guard says {self.guard}")
            for topic, (period, make) in self._streams.items():
                if now >= self._due[topic]:
                    self._due[topic] = max(self._due[topic] + period, now)
                    self.offer(topic, make())
            for chore in self.chores:
                chore()
            self.deaths += len(self.children.revive())
            self.observer.spin_once(0.001 if self.chores else max(min(self._due.values()) - time.monotonic(), 1e-4))

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end, "the time")

    def moves_at(self, speed: float) -> None:
        """Waits for a new command of this speed."""
        since = time.monotonic()
        self.until(
            lambda: self.base and self.base[-1][0] > since and abs(self.base[-1][1] - speed) < 1e-9,
            f"a command of {speed:g} m/s",
        )

    def stands_for(self, reason: str) -> None:
        """Waits for a new report of the guard's that gives this reason."""
        since = time.monotonic()
        self.until(
            lambda: self.heard.get(topics.GUARD, 0) > since and reason in self.guard["reasons"],
            f"a stop for '{reason}'",
        )

    def call(self, name: str) -> str:
        """Calls a service until it agrees, and returns its answer. A call to a node that has just died is lost."""
        client, calls, due = self._clients[name], list[Any](), 0.0

        def agreed() -> str:
            nonlocal due
            if time.monotonic() >= due and client.service_is_ready():
                due = time.monotonic() + 0.5
                calls.append(client.call_async(Trigger.Request()))
            return next((call.result().message for call in calls if call.done() and call.result().success), "")

        self.until(agreed, f"an accepted {name}")
        return agreed()


@contextmanager
def rigged(layout: Layout, log: IO[bytes] | None) -> Iterator[Rig]:
    """A new suite round a new rig."""
    with ExitStack() as stack:
        observer = stack.enter_context(observing(plain=True))
        yield Rig(observer, layout, stack.enter_context(running(layout.plan(), log)))
