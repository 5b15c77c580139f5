"""The monitor node."""

from __future__ import annotations

import importlib
import time
from functools import partial
from typing import Any

from anunnaki_ros.mape.messages import Observation, Tick
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.profile import read_profile
from anunnaki_ros.mape.signals import stamp_of
from anunnaki_ros.nodes.follower import Follower
from anunnaki_ros.nodes.shell import BEAT, Shell, spin

#: Room for a burst, so that a short pulse and the count behind a rate survive a late wake-up.
DEPTH = 10


class MonitorNode(Shell):
    def __init__(self) -> None:
        super().__init__("monitor")
        self._agents = read_profile(self.file_setting("profile")).agents
        self._monitor = Monitor(self._agents, self.source)
        self._followers = {
            # An agent without signals is only counted, and decoding its images or clouds would be waste.
            name: Follower(
                self, agent.topic, partial(self._on_message, name), depth=DEPTH, type=agent.type, raw=not agent.signals
            )
            for name, agent in self._agents.items()
        }
        if any(signal.reads_images for agent in self._agents.values() for signal in agent.signals.values()):
            importlib.import_module("anunnaki_ros.vision.images")  # now, since at the first frame it would cost a lease
        self.sends(Observation)
        self.receives(Tick, self._on_tick)

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _on_tick(self, tick: Tick) -> None:
        self.heard = time.monotonic()
        self.send(self._monitor.observe(self._now(), tick))

    def _on_message(self, name: str, message: Any) -> None:
        if self._monitor.sample(t := self._now(), name, message, stamp_of(message)):
            self.send(self._monitor.observe(t))

    def beat(self) -> None:
        if time.monotonic() - self.heard > BEAT:
            self.send(self._monitor.observe(self._now()))  # with the guard gone, verdicts must still go stale
        for name, follower in self._followers.items():
            if problem := follower.refresh():
                self._monitor.complain(name, problem)
            else:
                problem = "; ".join(f"cannot read {key}: {why}" for key, why in self._monitor.misfits(name).items())
            self.tell(name, problem and f"{self._agents[name].place}: {problem}")


def main() -> int:
    return spin(MonitorNode)
