"""The stop that needs no tactic: what happens when a root fails and nothing mends it in time."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from anunnaki_ros.goals.evaluator import Evaluator
from anunnaki_ros.goals.graph import GoalGraph
from anunnaki_ros.logic.degree import verdict
from anunnaki_ros.logic.history import held_since, lasted
from anunnaki_ros.mape.memory import StopMemory
from anunnaki_ros.mape.profile import Agent
from anunnaki_ros.mape.rulebook import Rulebook

#: Seconds for which the roots must hold before the robot goes on.
SETTLE = 1.0
#: Seconds of undisturbed going after which a stop is a new one, and not the last one over again.
RELAPSE = 5.0


class Gap:
    """The data whose absence stopped the robot.

    Standing still may satisfy the roots with that data still missing. So they are judged on the state as it was at
    the stop, taking from the present only what is missing and what has come back. Once that gives an answer, the
    data that matters is there.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.then = {key: value for key, value in values.items() if value is not None}
        self._judge: Evaluator | None = None

    def missing(self, graph: GoalGraph, t: float, values: Mapping[str, Any]) -> list[str]:
        if self._judge is None or self._judge.graph is not graph:
            self._judge = Evaluator(graph)
        self._judge.update(t, {key: None if now is None else self.then.get(key, now) for key, now in values.items()})
        if verdict(self._judge.degree()) != "unknown":
            return []
        return [key for key in self._judge.signals_behind() if values.get(key) is None]


@dataclass(frozen=True)
class Tactics:
    """What the tactics are doing."""

    starting: bool  # one is triggered, and will start within the grace
    busy: bool  # one is at its actions, or awaits its postcondition
    stops: frozenset[str]  # the kinds of the active stops


class DefaultStop:
    def __init__(self) -> None:
        self.reason = ""  # why it holds the robot; empty while it does not
        self.latch = ""  # the violation that needs a reset
        self.missing: list[str] = []  # the data that it waits for
        self._failing_since: float | None = None
        self._holding_since: float | None = None
        self._clear_since: float | None = None
        self._free_since: float | None = None
        self._gap: Gap | None = None
        self._recent = False  # whether it let the robot go on less than RELAPSE ago
        self._warned = False  # whether a violation has had its one answer since the robot last went undisturbed

    def remember(self) -> StopMemory:
        return StopMemory(self.reason, self.latch, self._gap.then if self._gap else None, self._recent, self._warned)

    def recall(self, memory: StopMemory) -> None:
        self.reason, self.latch, self._recent, self._warned = memory.reason, memory.latch, memory.recent, memory.warned
        self._gap = None if memory.gap is None else Gap(memory.gap)

    def fail(
        self, now: float, roots: str, cause: str, values: Mapping[str, Any], grace: float, tactics: Tactics
    ) -> None:
        """A root fails."""
        # A moment of success, as from a sensor that flickers, buys no new grace.
        if self._failing_since is None or lasted(self._holding_since, grace, now):
            self._failing_since = now
        self._holding_since = self._clear_since = self._free_since = None
        self.missing = []
        stopped = "all" in tactics.stops
        in_grace = (tactics.starting or tactics.busy) and not lasted(self._failing_since, grace, now)
        if in_grace and not self.reason and not (stopped and roots == "unknown"):
            return
        if roots == "unknown":
            self._gap = self._gap or Gap(values)
        elif not stopped:
            # A tactic at work, or a forward stop, answers once. To stop again so soon is to creep on.
            answered = tactics.busy or "forward" in tactics.stops
            if not answered or (self._warned and not self.reason):
                self.latch = self.latch or cause
            self._warned = True
        self.reason = cause

    def hold(self, now: float, rulebook: Rulebook, t: float, values: Mapping[str, Any], tactics: Tactics) -> None:
        """The roots hold."""
        self._holding_since = held_since(self._holding_since, True, now)
        if not self.reason:
            self._free_since = held_since(self._free_since, not tactics.busy, now)
            self._recent &= not lasted(self._free_since, RELAPSE, now)
            self._warned &= self._recent
            return
        self.missing = self._gap.missing(rulebook.graph, t, values) if self._gap else []
        if not self._recent:
            # The robot has done without an optional agent that never reported, and may try to again.
            agents = rulebook.profile.agents
            absent = {name for name, agent in agents.items() if agent.optional and values.get(f"age({name})") is None}
            self.missing = [key for key in self.missing if agent_of(key) not in absent]
        if self.missing:
            self.reason = f"waiting for {', '.join(self.missing[:6])}"
        self._clear_since = held_since(self._clear_since, not self.missing, now)
        if lasted(self._clear_since, SETTLE, now):
            self.reason, self._gap, self._clear_since, self._recent = "", None, None, True

    def rest(self, now: float) -> float:
        """Seconds until a time that it counts is up. That of a grace is the tactics' to tell."""
        if self._holding_since is None or not (self.reason or self._recent):
            return math.inf
        return 0.0 if self.reason or self._free_since is None else self._free_since + RELAPSE - now

    def misses_only_optional(self, agents: Mapping[str, Agent]) -> bool:
        return bool(self.missing) and all(agents[agent_of(key)].optional for key in self.missing)

    def reset(self, *, forget_gap: bool) -> None:
        self.latch = ""
        if forget_gap:
            self._gap = None


def agent_of(key: str) -> str:
    """Of `agent.signal`, `rate(agent)` or `age(agent)`."""
    return key.partition(".")[0].rpartition("(")[2].rstrip(")")
