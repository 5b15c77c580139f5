"""Plan: starts, escalates and releases tactics, and decides how the robot may move."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from anunnaki_ros.files.problems import Place
from anunnaki_ros.logic.history import held_since, jumped, lasted
from anunnaki_ros.mape import facts
from anunnaki_ros.mape.actions import Notify, Stop
from anunnaki_ros.mape.default_stop import DefaultStop, Tactics
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.jobs import Jobs, Knobs
from anunnaki_ros.mape.memory import PlanMemory
from anunnaki_ros.mape.messages import Analysis, Decision, Outcomes, Permit, Tick
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.mape.run import Run, Situation
from anunnaki_ros.mape.tactics import Tactic, triggers
from anunnaki_ros.mape.trail import TrailReader


class Plan:
    def __init__(self, rulebook: Rulebook, source: str) -> None:
        self.rulebook = rulebook
        self.runs: dict[str, Run] = {}
        jobs = Jobs(source)
        self._situation = Situation(jobs, Knobs(rulebook.profile.knobs, jobs))
        self._reader = TrailReader()
        self._default = DefaultStop()
        self._stop_state = "released"
        self._latched: dict[str, str] = {}  # failed tactics that nothing took over from, with their errors
        self._triggered: dict[str, float] = {}  # since when
        self._tries: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()
        self._tick = self._reset_at = Tick()

    def adopt(self, rulebook: Rulebook) -> None:
        """Goes on with reloaded tactics. One that is active keeps the actions that it started with."""
        self.rulebook = rulebook
        self._find_triggered()

    def remember(self) -> PlanMemory:
        situation = self._situation
        return PlanMemory(
            revision=self.rulebook.revision,
            runs={name: run.remember() for name, run in self.runs.items()},
            claims=situation.knobs.claims(),
            latched=dict(self._latched),
            stop=self._default.remember(),
            notices=[dict(job.details) for job in situation.jobs.open() if job.kind == Notify.tag],
            tries=dict(self._tries),
            successes=dict(self._successes),
        )

    def recall(self, memory: PlanMemory) -> None:
        """Goes on where an earlier plan left off. A tactic that the files have lost stops the robot until a reset."""
        situation = self._situation
        for name, kept in memory.runs.items():
            tactic = self.rulebook.tactics.get(name) or Tactic(name, Place(name), 0.0, (Stop(Place(name), ""),))
            self.runs[name] = run = Run(tactic, kept.cause, situation)
            run.recall(kept, changed=memory.revision != self.rulebook.revision or name not in self.rulebook.tactics)
        situation.knobs.recall(memory.claims)
        for notice in memory.notices:
            situation.jobs.submit(Notify.tag, "", **notice)
        self._latched, self._tries, self._successes = (
            dict(memory.latched),
            Counter(memory.tries),
            Counter(memory.successes),
        )
        self._default.recall(memory.stop)

    def latch(self, why: str) -> None:
        self._default.latch = self._default.latch or why

    def settle(self, outcomes: Outcomes) -> None:
        self._situation.jobs.settle(outcomes)

    def step(self, analysis: Analysis) -> tuple[Decision | None, list[Event]]:
        if (steps := self._reader.steps(analysis.tick, analysis.trail, analysis.t)) is None:
            return None, []
        self._tick, situation = analysis.tick, self._situation
        if not steps or steps[-1][0] != analysis.t:
            steps.append((analysis.t, {}))
        for t, changes in steps:
            self._advance(t, changes, analysis.values)
        events, situation.events = situation.events, []
        return Decision(self._permit(analysis.t), situation.jobs.open(), situation.knobs.held()), events

    @property
    def rest(self) -> float:
        """After a step in which nothing happened, the seconds for which nothing will unless a fact changes."""
        now, tactics = self._situation.now, self.rulebook.tactics
        for name, run in self.runs.items():
            if run.busy or run.phase == "undoing" or (run.quiet_since is not None and name not in self._latched):
                return 0.0
        due = all(lasted(since, tactics[name].sustained, now) for name, since in self._triggered.items())
        return self._default.rest(now) if due else 0.0

    def reset(self) -> tuple[bool, str]:
        """An operator's reset, and the answer to give. If a stop's trigger still holds, nothing changes."""
        held = [run for run in self.runs.values() if run.phase in ("failed", "stuck") or not self._releases_itself(run)]
        kept = {run.tactic.id: why for run in held if (why := self._why_held(run))}
        refusals = [why for name, why in kept.items() if name in self._latched or self.runs[name].tactic.stop]
        if self._default.latch and self._situation.facts.get(facts.ROOTS) != "satisfied":
            refusals.append(self._cause(facts.ROOTS))
        # An operator may let the robot try without an optional agent, but not without a required one.
        forgone = self._default.misses_only_optional(self.rulebook.profile.agents)
        if self._default.missing and not forgone:
            refusals.append(self._default.reason)
        undone = [run for run in held if run.tactic.id not in kept and run.can_undo]
        cleared = [f"tactic {run.tactic.id}" for run in undone]
        if self._default.latch or forgone:
            cleared.append("the default stop")
        if self._tick.operator_stop:
            cleared.append("the operator's stop")
        if refusals or (kept and not cleared):
            return False, f"refused: {'; '.join(refusals or kept.values())}"
        for run in undone:
            run.undo()
        self._default.reset(forget_gap=forgone)
        self._reset_at = self._tick
        answer = f"reset {', '.join(cleared)}" if cleared else "nothing to reset"
        self._situation.tell("operator", "reset", "accepted", answer)
        return True, "; ".join([answer, *kept.values()])

    def _releases_itself(self, run: Run) -> bool:
        return facts.condition(run.tactic.id, "release") in self._situation.facts

    def _why_held(self, run: Run) -> str:
        """Empty if all that started the run is surely over."""
        for name in (run.tactic.id, *sorted(run.escalated_from)):
            key = facts.condition(name, "when")
            if self._situation.facts.get(key, "violated") != "violated":
                return f"tactic {run.tactic.id} is still triggered ({self._cause(key)})"
        return ""

    def _cause(self, key: str) -> str:
        return self._situation.facts.get(facts.cause(key), "")

    def _advance(self, t: float, changes: Mapping[str, str | None], values: Mapping[str, Any]) -> None:
        situation = self._situation
        if jumped(situation.t, t):
            for run in self.runs.values():
                run.quiet_since = None
        elif situation.t is not None:
            situation.now += max(t - situation.t, 0.0)
        situation.t = t
        if changes:
            situation.facts = {key: fact for key, fact in {**situation.facts, **changes}.items() if fact is not None}
            situation.armed = situation.facts.get(facts.WAITING) == ""
            self._find_triggered()

        for run in list(self.runs.values()):
            self._continue(run)
            self._release_if_due(run)
        for name, run in list(self.runs.items()):
            # A failed tactic can outlast the one that took over. If its trigger returns, so must that one.
            relieved = name in self._latched or run.tactic.escalate in self.runs
            if run.phase == "failed" and not relieved and self._why_held(run):
                self._escalate(run)
        starting = self._start_triggered()
        if situation.armed:
            self._watch_roots(t, values, starting)
        latches = self._latches()
        state = "latched" if latches else "started" if self._default.reason else "released"
        if state != self._stop_state:
            self._stop_state = state
            situation.tell("stop", "default", state, "; ".join(latches) or self._default.reason)

    def _find_triggered(self) -> None:
        situation = self._situation
        self._triggered = {
            name: self._triggered.get(name, situation.now)
            for name in self.rulebook.tactics
            if triggers(situation.facts.get(facts.condition(name, "when")), armed=situation.armed)
        }

    def _start_triggered(self) -> bool:
        """Returns whether any tactic is about to start: it awaits the last of its `for`, or its own undoing."""
        due = []
        starting = False
        for name, since in self._triggered.items():
            tactic = self.rulebook.tactics[name]
            if run := self.runs.get(tactic.id):
                starting |= run.phase == "undoing"
            elif lasted(since, tactic.sustained, self._situation.now):
                due.append(tactic)
            else:
                starting |= lasted(since, tactic.sustained - self.rulebook.profile.grace, self._situation.now)
        for tactic in sorted(due, key=lambda tactic: (-tactic.priority, not tactic.stop, -self._record(tactic))):
            if not any(run.tactic.purpose == tactic.purpose or name == tactic.id for name, run in self.runs.items()):
                self._continue(self._start(tactic, self._cause(facts.condition(tactic.id, "when"))))
        return starting

    def _record(self, tactic: Tactic) -> float:
        """Its chance of success, by Laplace's rule: an untried tactic has one half."""
        return (self._successes[tactic.id] + 1) / (self._tries[tactic.id] + 2)

    def _start(self, tactic: Tactic, cause: str) -> Run:
        run = self.runs[tactic.id] = Run(tactic, cause, self._situation)
        self._situation.tell("tactic", tactic.id, "started", cause)
        return run

    def _continue(self, run: Run) -> None:
        if not run.advance():
            return
        name = run.tactic.id
        if run.phase == "gone":
            del self.runs[name]
            self._latched.pop(name, None)
            self._situation.tell("tactic", name, "released")
        elif run.phase == "stuck":
            self._latched[name] = f"could not be undone: {run.error}"
            self._situation.tell("tactic", name, "failed", self._latched[name])
        else:
            self._tries[name] += 1
            self._successes[name] += run.phase == "achieved"
            self._situation.tell("tactic", name, run.phase, run.error)
            if run.phase == "failed":
                self._escalate(run)

    def _escalate(self, failed: Run) -> None:
        name, target = failed.tactic.id, self.rulebook.tactics.get(failed.tactic.escalate)
        heir = target and self.runs.get(target.id)
        if target is None or (heir and not (heir.busy or heir.phase == "achieved")):
            self._latched[name] = f"failed: {failed.error}"
            return
        heir = heir or self._start(target, f"tactic {name} failed: {failed.error}")
        heir.escalated_from |= {name, *failed.escalated_from}
        self._continue(heir)

    def _release_if_due(self, run: Run) -> None:
        if run.tactic.id in self._latched:
            return  # its limits stay until an operator has looked
        now = self._situation.now
        quiet = self._situation.facts.get(facts.condition(run.tactic.id, "release")) == "satisfied"
        run.quiet_since = held_since(run.quiet_since, quiet and not self._why_held(run), now)
        if run.can_undo and lasted(run.quiet_since, self.rulebook.tactics.get(run.tactic.id, run.tactic).after, now):
            run.undo()
            self._continue(run)

    def _watch_roots(self, t: float, values: Mapping[str, Any], starting: bool) -> None:
        now, stop = self._situation.now, self._default
        roots = self._situation.facts.get(facts.ROOTS, "unknown")
        runs = self.runs.values()
        tactics = Tactics(starting, any(run.busy for run in runs), frozenset(run.tactic.stop for run in runs))
        if roots == "satisfied":
            stop.hold(now, self.rulebook, t, values, tactics)
        else:
            cause = self._cause(facts.ROOTS) or "the roots are unknown"
            stop.fail(now, roots, cause, values, self.rulebook.profile.grace, tactics)

    def _latches(self) -> list[str]:
        failures = [f"tactic {name} {why}" for name, why in self._latched.items()]
        return [self._default.latch, *failures] if self._default.latch else failures

    def _permit(self, t: float) -> Permit:
        def stopping(kind: str) -> list[str]:
            return [f"tactic {name}: {run.cause}" for name, run in self.runs.items() if run.tactic.stop == kind]

        stops = [*(f"latched until a reset: {why}" for why in self._latches()), *stopping("all")]
        if self._default.reason and not self._default.latch:
            stops.append(f"default stop: {self._default.reason}")
        waiting = not self._situation.armed
        if waiting:
            stops.insert(0, f"waiting for {self._situation.facts.get(facts.WAITING)}")
        return Permit(
            self._tick, t, stops, waiting, stopping("forward"), self._situation.knobs.limits(), self._reset_at
        )
