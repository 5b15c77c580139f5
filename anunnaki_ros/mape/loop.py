"""The five stages and the guard joined in one process, with no ROS: for bags and for simulation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from anunnaki_ros.mape.analyze import Analyze, Compiled
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.execute import Execute
from anunnaki_ros.mape.guard import Guard
from anunnaki_ros.mape.knowledge import Knowledge
from anunnaki_ros.mape.messages import Analysis, Job, Observation
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.plan import Plan
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.mape.signals import stamp_of

_SOURCE = "loop"

#: Does a job, and returns its error: empty for a success, None to leave it to a later `execute.finish`.
Actuator = Callable[[Job], str | None]


class Loop:
    def __init__(self, rulebook: Rulebook, actuator: Actuator = lambda job: "") -> None:
        self.monitor = Monitor(rulebook.profile.agents, _SOURCE)
        self.knowledge = Knowledge(rulebook)
        self.analyze = Analyze(Compiled(rulebook), _SOURCE)
        self.plan = Plan(rulebook, _SOURCE)
        self.execute = Execute()
        self.guard = Guard(rulebook.profile.guard, _SOURCE)
        self._actuator = actuator

    def sample(self, t: float, agent: str, message: Any) -> None:
        self.monitor.sample(t, agent, message, stamp_of(message))

    def react(self, t: float) -> list[Event]:
        """Runs news through before the next tick. Call it after all messages that arrive at one time."""
        return self._run(self.monitor.observe(t))

    def tick(self, t: float) -> list[Event]:
        """Call it every TICK_PERIOD."""
        return self._run(self.monitor.observe(t, self.guard.tick(t)))

    def _run(self, observation: Observation) -> list[Event]:
        state = self.knowledge.step(observation)
        assert state  # here no message is lost, so no stage loses its place
        analysis, halt, verdicts = self.analyze.step(state)
        if analysis is None:
            return verdicts
        if halt:
            self.guard.halt(halt)
        return verdicts + self._act(analysis)

    def _act(self, analysis: Analysis) -> list[Event]:
        decision, events = self.plan.step(analysis)
        assert decision
        permit, jobs = self.execute.step(decision)
        assert permit
        self.guard.grant(analysis.t, permit)
        for job in jobs:
            if (error := self._actuator(job)) is not None:
                self.execute.finish(job, error)
        if outcomes := self.execute.outcomes():
            self.plan.settle(outcomes)
        return events
