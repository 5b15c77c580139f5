"""The plan node."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import Trigger

from anunnaki_ros.mape.events import PUBLIC
from anunnaki_ros.mape.memory import PlanMemory
from anunnaki_ros.mape.messages import Analysis, Decision, Outcomes, Tick
from anunnaki_ros.mape.plan import Plan
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.host import SILENCE, Host, Part
from anunnaki_ros.nodes.shell import spin, status

_LEVELS = {"started": "warn", "failed": "error", "latched": "error"}


class PlanPart(Part):
    def __init__(self, node: Host) -> None:
        super().__init__(node)
        node.occupy("plan")
        self._keeper = node.keeper("plan", PlanMemory)
        self._plan: Plan | None = None
        self._offered: Rulebook | None = None
        self._tick, self._ticked = Tick(), -SILENCE
        self._prefix = "shadow mode: " if node.setting("shadow", False) else ""
        self._tactics = node.outlet(DiagnosticArray, topics.TACTICS, topics.NEWEST)
        node.announces()
        node.sends(Decision)
        node.receives(Analysis, self._on_analysis)
        node.receives(Outcomes, self._on_outcomes)
        node.follows_rulebook(self._prepare)
        node.create_service(Trigger, topics.service("reset"), self._on_reset)

    def _prepare(self, rulebook: Rulebook) -> None:
        self._offered = rulebook

    def _begin(self, rulebook: Rulebook) -> Plan:
        plan = Plan(rulebook, self.node.source)
        if self._keeper.recalled:
            plan.recall(self._keeper.recalled)
        if self._keeper.doubt:
            plan.latch(self._keeper.doubt)
        return plan

    def _on_analysis(self, analysis: Analysis) -> None:
        if self._plan is None or self._plan.rulebook.revision != analysis.revision:
            rulebook = self._offered
            if rulebook is None or rulebook.revision != analysis.revision:
                return  # analyze is ahead of us with a reload; if we do not catch up, the lease runs out
            self._plan = self._plan or self._begin(rulebook)
            self._plan.adopt(rulebook)
        decision, events = self._plan.step(analysis)
        if decision is None:
            return
        self.heard = time.monotonic()
        self.node.send(decision)
        if analysis.tick.guard and analysis.tick[:2] != self._tick[:2]:
            self._tick, self._ticked = analysis.tick, self.heard
        self._keeper.keep(self._plan.remember())
        self.node.announce(events)
        for event in (event for event in events if event.event in PUBLIC):
            self.node.log(_LEVELS.get(event.state, "info"), f"{self._prefix}{event}")

    def _on_outcomes(self, outcomes: Outcomes) -> None:
        if self._plan:
            self._plan.settle(outcomes)

    def _on_reset(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if not (self._plan and self.current):
            response.message = "refused: the loop is not running, so nothing is known of the robot"
        elif time.monotonic() - self._ticked >= SILENCE:
            response.message = "refused: the guard is not heard, so its stop could not be lifted"
        else:
            response.success, response.message = self._plan.reset()
        self.node.log("warn", f"operator: {response.message}")
        return response

    def beat(self) -> None:
        if self._plan is None or not self._tactics.get_subscription_count():
            return
        statuses = []
        for name in {**self._plan.rulebook.tactics, **self._plan.runs}:
            run = self._plan.runs.get(name)
            level = "stale" if not self.current else "ok" if run is None else "error" if run.error else "warn"
            details = {"cause": run.cause, "error": run.error} if run else {}
            statuses.append(status(name, level, run.phase if run else "idle", **details))
        self._tactics.publish(self.node.diagnostics(statuses))


def main() -> int:
    return spin(lambda: Host("plan", PlanPart))
