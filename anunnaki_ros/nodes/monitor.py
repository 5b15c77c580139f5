"""The monitor node: finds each agent's publishers, matches their type and QoS, and listens."""

from __future__ import annotations

import struct
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from anunnaki_ros.mape.messages import Observation, Tick
from anunnaki_ros.mape.monitor import Monitor, Stamp
from anunnaki_ros.mape.profile import Agent, read_profile
from anunnaki_ros.mape.signals import stamp_of
from anunnaki_ros.nodes.interfaces import interface
from anunnaki_ros.nodes.shell import BEAT, Shell, spin

#: Room for a burst, so that a short pulse and the count behind a rate survive a late wake-up.
DEPTH = 10


@dataclass(frozen=True)
class Terms:
    """The strongest subscription that every one of a topic's publishers can serve."""

    type: str
    reliable: bool
    latched: bool

    @property
    def qos(self) -> QoSProfile:
        return QoSProfile(
            # A latched publisher's older messages are history, and no news.
            depth=1 if self.latched else DEPTH,
            reliability=ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if self.latched else DurabilityPolicy.VOLATILE,
        )


class MonitorNode(Shell):
    def __init__(self) -> None:
        super().__init__("monitor")
        self._agents = read_profile(self.file_setting("profile")).agents
        self._monitor = Monitor(self._agents, self.source)
        self._listening: dict[str, tuple[Terms, Any]] = {}
        self.sends(Observation)
        self.receives(Tick, self._on_tick)

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _on_tick(self, tick: Tick) -> None:
        self.heard = time.monotonic()
        self.send(self._monitor.observe(self._now(), tick))

    def _on_message(self, name: str, message: Any, stamp: Stamp | None) -> None:
        if observation := self._monitor.sample(self._now(), name, message, stamp):
            self.send(observation)

    def beat(self) -> None:
        if time.monotonic() - self.heard > BEAT:
            self.send(self._monitor.observe(self._now()))  # with the guard gone, verdicts must still go stale
        for name, agent in self._agents.items():
            try:
                self._connect(name, agent)
                problem = "; ".join(f"cannot read {key}: {why}" for key, why in self._monitor.misfits(name).items())
            except (ValueError, RuntimeError) as error:  # the second: DDS refused the subscription
                self._monitor.complain(name, problem := str(error))
            self.tell(name, problem and f"{agent.place}: {problem}")

    def _connect(self, name: str, agent: Agent) -> None:
        publishers = self.get_publishers_info_by_topic(agent.topic)
        if not publishers:
            return
        types = sorted({publisher.topic_type for publisher in publishers})
        if agent.type not in ("", *types):
            raise ValueError(f"{agent.topic} carries {' and '.join(types)}, not {agent.type}")
        if not agent.type and len(types) > 1:
            raise ValueError(f"{agent.topic} carries {' and '.join(types)}; choose one with type:")
        offers = [publisher.qos_profile for publisher in publishers if agent.type in ("", publisher.topic_type)]
        terms = Terms(
            agent.type or types[0],
            all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers),
            all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers),
        )
        if name in self._listening:
            if self._listening[name][0] == terms:
                return
            self.destroy_subscription(self._listening.pop(name)[1])
        kind = interface(terms.type)
        # An agent without signals is only counted, and decoding its images or clouds would be waste.
        raw = not agent.signals
        stamped = next(iter(kind.get_fields_and_field_types().items()), None) == ("header", "std_msgs/Header")
        callback = partial(self._on_bytes, name, stamped) if raw else partial(self._on_decoded, name)
        subscription = self.create_subscription(
            kind, agent.topic, lambda message: callback(message), terms.qos, raw=raw
        )
        self._listening[name] = terms, subscription

    def _on_decoded(self, name: str, message: Any) -> None:
        self._on_message(name, message, stamp_of(message))

    def _on_bytes(self, name: str, stamped: bool, data: bytes) -> None:
        # CDR: four bytes that give the byte order, then the first field.
        self._on_message(name, None, struct.unpack_from("<iI" if data[1] & 1 else ">iI", data, 4) if stamped else None)


def main() -> int:
    return spin(MonitorNode)
