"""Monitor: turns the robot's messages into signals, and silence into unknown."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import Any

from anunnaki_ros.logic.history import INSTANT
from anunnaki_ros.mape.facts import COMPLETE, WATCHING
from anunnaki_ros.mape.guard import LEASE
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
        values, self.misfits = {}, {}
        for key, signal in self.signals.items():
            try:
                values[key] = signal.read(message)
            except SignalError as error:
                values[key], self.misfits[key] = None, str(error)
        return values

    def pulse(self, t: float) -> Pulse:
        problem = self.problem or ("; ".join(map(": ".join, self.misfits.items())) if self.misfits else "")
        return Pulse(self.heard, self.fresh, self.rate(t), problem)


class Monitor:
    def __init__(self, agents: Mapping[str, Agent], source: str, writer: TrailWriter | None = None) -> None:
        self._feeds = {name: _Feed(name, agent) for name, agent in agents.items()}
        self._writer = writer or TrailWriter(source)
        signals = dict.fromkeys(key for feed in self._feeds.values() for key in feed.signals)
        self._writer.note(0.0, {WATCHING: True, COMPLETE: self._complete(), **signals})
        self._pulses: dict[str, Pulse] = {}
        self._touched = set(agents)  # those whose pulse is out of date
        self._tick = Tick()
        self._step = 0
        self._t = self._next_timeout = self._ticked = self._contested = -math.inf
        self._away_since: float | None = None

    @property
    def values(self) -> dict[str, Any]:
        return self._writer.state

    def sample(self, t: float, agent: str, message: Any, stamp: Stamp | None, *, read: bool = False) -> bool:
        """Takes an agent's message, or the signals that were `read` from it.

        Returns whether that changed any data, which should then run through at once.
        """
        expired = self.expire(t)
        feed = self._feeds[agent]
        heard = t if self._away_since is None else min(t, self._away_since)
        if t - heard > feed.agent.timeout:
            return expired
        self._touched.add(agent)
        was_fresh = feed.fresh
        if feed.advances(stamp):
            feed.heard, feed.fresh, feed.problem = heard, True, ""
            self._next_timeout = min(self._next_timeout, heard + feed.agent.timeout)
        elif not feed.fresh:
            feed.problem = "its header stamp has stopped advancing"
            return expired
        if self._away_since is None:
            feed.arrivals.append(t)
            while len(feed.arrivals) > 2 and feed.arrivals[1] <= t - RATE_WINDOW:
                feed.arrivals.popleft()
        values = message if read else feed.read(message)
        if not was_fresh:
            values[COMPLETE] = self._complete()
        return self._writer.note(t, values) or expired

    def _complete(self) -> bool:
        return all(feed.fresh or feed.agent.optional for feed in self._feeds.values())

    def observe(self, t: float, tick: Tick | None = None) -> Observation:
        """Without a tick, only the rates of agents that were heard are brought up to date. An empty one is no lease."""
        self.expire(t)
        if tick is not None and tick.guard and tick.follows(self._tick):
            self._take(t, tick)
        pulses = self.pulses(t, of_all=tick is not None)
        self._step += 1
        tick = Tick._make((*self._tick[:-1], self._step))
        return Observation(tick, t, pulses, self._writer.trail(tick))

    def pulses(self, t: float, *, of_all: bool) -> Mapping[str, Pulse]:
        """The same mapping as before, if none has changed."""
        touched = self._touched
        if of_all:
            for name, feed in self._feeds.items():
                if feed.arrivals and t - feed.arrivals[-1] > RATE_WINDOW:  # only then does a rate fall by itself
                    touched.add(name)
        if touched:
            pulses = self._pulses = self._pulses.copy()
            for name in touched:
                pulses[name] = self._feeds[name].pulse(t)
            touched.clear()
        return self._pulses

    def _take(self, t: float, tick: Tick) -> None:
        """A second guard may be given permits before it has heard of the first, so it is told here."""
        if tick.guard != self._tick.guard and abs(t - self._ticked) <= LEASE:
            self._contested = t
        self._tick, self._ticked = tick._replace(contested=True) if abs(t - self._contested) <= LEASE else tick, t

    def fall_behind(self) -> None:
        """It was held up itself. Until it has caught up, a message may be as old as the moment when it last looked."""
        if self._away_since is None and self._t > -math.inf:
            self._away_since = self._t
            self._writer.note(self._t, {WATCHING: False})
            for feed in self._feeds.values():
                feed.arrivals.clear()
            self._touched.update(self._feeds)

    def catch_up(self, t: float) -> None:
        if self._away_since is not None:
            self.expire(t)
            self._away_since = None
            self._writer.note(t, {WATCHING: True})

    def complain(self, agent: str, problem: str) -> None:
        """Notes why an agent cannot be heard, until it next is."""
        self._feeds[agent].problem = problem
        self._touched.add(agent)

    def hears(self, agent: str) -> bool:
        return self._feeds[agent].fresh

    def misfits(self, agent: str) -> Mapping[str, str]:
        """Why signals could not be read from the agent's latest message."""
        return self._feeds[agent].misfits

    def expire(self, t: float) -> bool:
        """Makes the signals of silent agents unknown. Returns whether that changed any."""
        rewound, self._t = t < self._t - INSTANT, t
        if t <= self._next_timeout and not rewound:
            return False
        lost: dict[str, Any] = {}
        self._next_timeout = math.inf
        for name, feed in self._feeds.items():
            if feed.heard is None:
                continue
            timeout = feed.agent.timeout
            if feed.fresh and (t - feed.heard > timeout + INSTANT or (rewound and timeout < math.inf)):
                feed.fresh = False
                feed.arrivals.clear()
                lost.update(dict.fromkeys(feed.signals), **{COMPLETE: self._complete()})
                self._touched.add(name)
            elif feed.fresh:
                self._next_timeout = min(self._next_timeout, feed.heard + timeout)
            if rewound:
                feed.heard = feed.newest = feed.previous = None
                feed.arrivals.clear()
                self._touched.add(name)
        return self._writer.note(t, lost)
