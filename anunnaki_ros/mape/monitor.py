"""Monitor: turns the robot's messages into signals, and silence into unknown."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import Any

from anunnaki_ros.logic.history import INSTANT
from anunnaki_ros.mape.messages import Observation, Pulse, Tick
from anunnaki_ros.mape.profile import Agent
from anunnaki_ros.mape.signals import SignalError
from anunnaki_ros.mape.trail import TrailWriter

#: Seconds of messages that a rate is taken over; it is unknown until half of that has been seen.
RATE_WINDOW = 1.0
#: Seconds by which stamps must fall back to count as a restart, and not as a late message.
RESTART = 1

Stamp = tuple[int, int]


class _Feed:
    """What has arrived from one agent."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.agent = agent
        self.signals = {f"{name}.{signal_name}": signal for signal_name, signal in agent.signals.items()}
        self.heard: float | None = None
        self.fresh = False
        self.newest: Stamp | None = None
        self.previous: Stamp | None = None
        self.arrivals: deque[float] = deque()
        self.problem = ""
        self.misfits: dict[str, str] = {}

    def advances(self, stamp: Stamp | None) -> bool:
        """Whether a message with this stamp refreshes the agent. If not, its values count all the same."""
        if stamp is None or stamp == (0, 0):
            return True
        previous, self.previous = self.previous, stamp
        if self.newest is not None and stamp <= self.newest:
            # Stamps that run on from far back are a publisher that has started its clock anew.
            restarted = previous is not None and previous < stamp < (self.newest[0] - RESTART, self.newest[1])
            if not restarted:
                return False
        self.newest = stamp
        return True

    def rate(self, t: float) -> float | None:
        seconds = self.arrivals[-1] - self.arrivals[0] if self.arrivals else 0.0
        if seconds < RATE_WINDOW / 2 - INSTANT:
            return None
        # A short silence is left to the timeout, so that a dropout is unknown and not first a violation.
        rate, silence = (len(self.arrivals) - 1) / seconds, t - self.arrivals[-1]
        return rate if silence <= RATE_WINDOW + INSTANT else min(rate, 1 / silence)

    def read(self, message: Any) -> dict[str, Any]:
        values = dict.fromkeys(self.signals)
        self.misfits = {}
        for key, signal in self.signals.items():
            try:
                values[key] = signal.read(message)
            except (SignalError, TypeError) as error:  # a TypeError: a type of the user's own with a familiar field
                self.misfits[key] = str(error)
        return values


class Monitor:
    def __init__(self, agents: Mapping[str, Agent], source: str) -> None:
        self._feeds = {name: _Feed(name, agent) for name, agent in agents.items()}
        self._writer = TrailWriter(source)
        self._writer.state.update(dict.fromkeys(key for feed in self._feeds.values() for key in feed.signals))
        self._tick = Tick()
        self._t = -math.inf

    def sample(self, t: float, agent: str, message: Any, stamp: Stamp | None) -> bool:
        """Takes an agent's message. Returns whether that changed any data, which should then run through at once."""
        expired = self._expire(t)
        feed = self._feeds[agent]
        if feed.advances(stamp):
            feed.heard, feed.fresh, feed.problem = t, True, ""
        elif not feed.fresh:
            feed.problem = "its header stamp has stopped advancing"
            return expired
        feed.arrivals.append(t)
        while len(feed.arrivals) > 2 and feed.arrivals[1] <= t - RATE_WINDOW:
            feed.arrivals.popleft()
        return self._writer.note(t, feed.read(message)) or expired

    def observe(self, t: float, tick: Tick | None = None) -> Observation:
        self._tick = tick or self._tick
        self._expire(t)
        return self._observation(t)

    def complain(self, agent: str, problem: str) -> None:
        """Notes why an agent cannot be heard, until it next is."""
        self._feeds[agent].problem = problem

    def misfits(self, agent: str) -> Mapping[str, str]:
        """Why signals could not be read from the agent's latest message."""
        return self._feeds[agent].misfits

    def _expire(self, t: float) -> bool:
        if t == self._t:
            return False
        rewound, self._t = t < self._t - INSTANT, t
        lost: dict[str, Any] = {}
        for feed in self._feeds.values():
            if feed.heard is None:
                continue
            timeout = feed.agent.timeout
            if feed.fresh and (t - feed.heard > timeout + INSTANT or (rewound and timeout < math.inf)):
                feed.fresh = False
                feed.arrivals.clear()
                lost.update(dict.fromkeys(feed.signals))
            if rewound:
                feed.heard = feed.newest = feed.previous = None
                feed.arrivals.clear()
        return self._writer.note(t, lost)

    def _observation(self, t: float) -> Observation:
        agents = {}
        for name, feed in self._feeds.items():
            problem = feed.problem or ("; ".join(map(": ".join, feed.misfits.items())) if feed.misfits else "")
            agents[name] = Pulse(feed.heard, feed.fresh, feed.rate(t), problem)
        return Observation(self._tick, t, dict(self._writer.state), self._writer.trail(t), agents)
