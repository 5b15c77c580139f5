"""The analyze node."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String

from anunnaki_ros.logic.degree import UNKNOWN, verdict
from anunnaki_ros.mape.analyze import Analyze, Compiled
from anunnaki_ros.mape.messages import Analysis, Halt, State
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.shell import Shell, event_message, spin, status

_LEVELS = {"satisfied": "ok", "violated": "error", "unknown": "stale"}
_OBSTACLE_LEVELS = {"satisfied": "warn", "violated": "ok", "unknown": "stale"}


class AnalyzeNode(Shell):
    def __init__(self) -> None:
        super().__init__("analyze")
        self._analyze: Analyze | None = None
        self._offered: Compiled | None = None
        self._goals = self.create_publisher(DiagnosticArray, topics.GOALS, topics.NEWEST)
        self._events = self.create_publisher(String, topics.EVENTS, topics.LOG)
        self.sends(Halt, Analysis)
        self.receives(State, self._on_state)
        self.follows_rulebook(self._prepare)

    def _prepare(self, rulebook: Rulebook) -> None:
        self._offered = Compiled(rulebook)

    def _on_state(self, state: State) -> None:
        if (compiled := self._offered) is None:
            return
        self._analyze = self._analyze or Analyze(compiled, self.source)
        if self._analyze.compiled is not compiled:
            self._analyze.adopt(compiled)
        self.heard = time.monotonic()
        analysis, halt, events = self._analyze.step(state)
        if halt:
            self.send(halt)
        self.send(analysis)
        for event in events:
            self._events.publish(event_message(event))

    def beat(self) -> None:
        if self._analyze is None or not self._goals.get_subscription_count():
            return
        goals, current = self._analyze.compiled.goals, self.current
        statuses = []
        for label, _ in goals.graph.outline():
            element = goals.graph.goals[label].element
            low, high = degree = goals.degree(label) if current else UNKNOWN
            level = (_OBSTACLE_LEVELS if element.kind == "obstacle" else _LEVELS)[verdict(degree)]
            statuses.append(
                status(label, level, verdict(degree), lo=low, hi=high, kind=element.kind, text=element.text)
            )
        self._goals.publish(self.diagnostics(statuses))


def main() -> int:
    return spin(AnalyzeNode)
