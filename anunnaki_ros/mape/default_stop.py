"""The stop that needs no tactic: what happens when a root fails and nothing mends it in time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from anunnaki_ros.goals.evaluator import Evaluator
from anunnaki_ros.goals.graph import GoalGraph
from anunnaki_ros.logic.degree import verdict
from anunnaki_ros.logic.history import held_since, lasted

#: Seconds for which the roots must hold before the robot goes on.
SETTLE = 1.0


class Gap:
    """The data whose absence stopped the robot.

    Standing still may satisfy the roots with that data still missing. So they are judged on the state as it was at
    the stop, taking from the present only what is missing and what has come back. Once that gives an answer, the
    data that matters is there.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._then = {key: value for key, value in values.items() if value is not None}
        self._judge: Evaluator | None = None

    def missing(self, graph: GoalGraph, t: float, values: Mapping[str, Any]) -> list[str]:
        if self._judge is None or self._judge.graph is not graph:
            self._judge = Evaluator(graph)
        self._judge.update(t, {key: None if now is None else self._then.get(key, now) for key, now in values.items()})
        if verdict(self._judge.degree()) != "unknown":
            return []
        return [key for key in self._judge.signals_behind() if values.get(key) is None]


class DefaultStop:
    def __init__(self) -> None:
        self.reason = ""  # why it holds the robot; empty while it does not
        self.latch = ""  # the violation that needs a reset
        self._failing_since: float | None = None
        self._clear_since: float | None = None
        self._gap: Gap | None = None
        self._excused = False

    def fail(
        self, now: float, roots: str, cause: str, values: Mapping[str, Any], *, grace: float, busy: bool, stopping: bool
    ) -> None:
        """A root fails. `busy`: a tactic is starting or awaiting its postcondition. `stopping`: a <stop> is active."""
        self._failing_since = held_since(self._failing_since, True, now)
        self._clear_since = None
        if busy and not self.reason and not lasted(self._failing_since, grace, now):
            return
        if roots == "unknown":
            self._gap = self._gap or Gap(values)
        elif not stopping:
            # A tactic at work answers one stop. A second would be the robot creeping on while that tactic waits.
            if not busy or (self._excused and not self.reason):
                self.latch = self.latch or cause
            self._excused = True
        self.reason = cause

    def hold(self, now: float, graph: GoalGraph, t: float, values: Mapping[str, Any], *, busy: bool) -> None:
        """The roots hold."""
        self._failing_since = None
        self._excused &= busy
        if not self.reason:
            return
        missing = self._gap.missing(graph, t, values) if self._gap else []
        if missing:
            self.reason = f"waiting for {', '.join(missing[:6])}"
        self._clear_since = held_since(self._clear_since, not missing, now)
        if lasted(self._clear_since, SETTLE, now):
            self.reason, self._gap, self._clear_since = "", None, None
