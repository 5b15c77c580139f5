"""The monitor node."""

from __future__ import annotations

import importlib
import math
import time
from functools import partial
from typing import Any

from anunnaki_ros.mape.guard import LEASE
from anunnaki_ros.mape.messages import Observation, Tick
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.signals import stamp_of
from anunnaki_ros.nodes.follower import Follower
from anunnaki_ros.nodes.host import Host, Part
from anunnaki_ros.nodes.shell import BEAT, spin

#: Room for a burst, so that a short pulse and the count behind a rate survive a late wake-up.
DEPTH = 10
#: Seconds that it takes DDS to hand over what came in while the process was held up.
BACKLOG = 0.2


class MonitorPart(Part):
    def __init__(self, node: Host) -> None:
        super().__init__(node)
        self._agents = node.profile.agents
        self._monitor = Monitor(self._agents, node.source)
        self._followers = {
            # An agent without signals is only counted, and decoding its images or clouds would be waste.
            name: Follower(
                node, agent.topic, partial(self._on_message, name), depth=DEPTH, type=agent.type, raw=not agent.signals
            )
            for name, agent in self._agents.items()
        }
        if any(signal.reads_images for agent in self._agents.values() for signal in agent.signals.values()):
            importlib.import_module("anunnaki_ros.vision.images")  # now, since at the first frame it would cost a lease
        self._ran = self._behind_until = math.inf
        node.sends(Observation)
        node.receives(Tick, self._on_tick)

    def _now(self) -> float:
        """The robot's time. Whatever wakes the monitor asks for it, so this is where it notices having been held up."""
        t, steady = float(self.node.get_clock().now().nanoseconds / 1e9), time.monotonic()
        if steady - self._ran > LEASE:
            self._monitor.fall_behind()
            self._behind_until = steady + BACKLOG
        elif steady > self._behind_until:
            self._monitor.catch_up(t)
            self._behind_until = math.inf
        self._ran = steady
        return t

    def _on_tick(self, tick: Tick) -> None:
        self.heard = time.monotonic()
        self.node.send(self._monitor.observe(self._now(), tick))

    def _on_message(self, name: str, message: Any) -> None:
        if self._monitor.sample(t := self._now(), name, message, stamp_of(message)):
            self.node.send(self._monitor.observe(t))

    def beat(self) -> None:
        if time.monotonic() - self.heard > BEAT / 2:
            self.node.send(self._monitor.observe(self._now(), Tick()))  # with the guard gone, verdicts must go stale
        for name, follower in self._followers.items():
            # While an agent is heard, only a second publisher can be news, and a look at the graph is costly.
            if self._monitor.hears(name) and self.node.beats % 5:
                continue
            if problem := follower.refresh():
                self._monitor.complain(name, problem)
            else:
                problem = "; ".join(f"cannot read {key}: {why}" for key, why in self._monitor.misfits(name).items())
            self.node.tell(name, problem and f"{self._agents[name].place}: {problem}")


def main() -> int:
    return spin(lambda: Host("monitor", MonitorPart))
