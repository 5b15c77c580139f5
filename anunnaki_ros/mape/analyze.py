"""Analyze: evaluates the goal models and the tactics' conditions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from anunnaki_ros.goals.evaluator import Evaluator, describe
from anunnaki_ros.goals.graph import Goal
from anunnaki_ros.logic.circuit import Circuit
from anunnaki_ros.logic.degree import verdict
from anunnaki_ros.logic.functions import VERDICT_PROBES
from anunnaki_ros.logic.history import jumped
from anunnaki_ros.logic.tree import Name
from anunnaki_ros.mape import facts
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.guard import TICK_PERIOD
from anunnaki_ros.mape.messages import Analysis, Halt, State, Tick, View
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.mape.tactics import triggers
from anunnaki_ros.mape.trail import Steps, TrailReader, TrailWriter

#: Of the goals and of the values behind a change, how many go into its event.
MOST_TOLD = 24
MOST_REASONS = 60


def _as_hoped(goal: Goal) -> str:
    return "violated" if goal.element.kind == "obstacle" else "satisfied"


class Compiled:
    """A rulebook made ready to evaluate. For a large model this is slow, so it is done off the safety path."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.goals = Evaluator(rulebook.graph)
        self.conditions = Circuit()
        self.slots = {
            (tactic.id, role): self.conditions.condition(expression)
            for tactic in rulebook.tactics.values()
            for role, expression in tactic.conditions().items()
        }
        names = {name for expression in rulebook.expressions() for name in expression.names()}
        #: The labels that tactics ask about, with the names of what they may ask.
        self.probes = {
            name.name: [Name(name.name, probe).key for probe in VERDICT_PROBES]
            for name in names
            if name.probe in VERDICT_PROBES
        }
        #: A rate takes a moment to measure, and an agent whose rate counts has not reported until then.
        self.rates = sorted(n.key for n in names if n.probe == "rate" and not rulebook.profile.agents[n.name].optional)

    @property
    def wakes(self) -> float:
        return min(self.goals.circuit.wakes, self.conditions.wakes)

    def probe(self, labels: Iterable[str], *, armed: bool) -> dict[str, bool | None]:
        """What tactics are told of these goals."""
        values = {}
        for label in labels:
            if keys := self.probes.get(label):
                holds, satisfied, failing = keys
                sure = {"satisfied": True, "violated": False}.get(self.goals.verdicts[label])
                values[holds] = values[satisfied] = sure
                # Until the loop is armed, a gap in the data is not yet a failure.
                values[failing] = None if sure is None and not armed else not sure
        return values

    def judge(self, state: Mapping[str, Any]) -> list[str]:
        """Evaluates one state, with no history. Returns the tactics that it would start in an armed loop."""
        self.goals.update(0.0, state)
        self.conditions.update(0.0, {**state, **self.probe(self.probes, armed=True)})
        whens = {tactic: self.conditions.degrees[slot] for (tactic, role), slot in self.slots.items() if role == "when"}
        return [tactic for tactic, degree in whens.items() if triggers(verdict(degree), armed=True)]


class Analyze:
    def __init__(self, compiled: Compiled, source: str) -> None:
        self.compiled = compiled
        self._reader = TrailReader()
        self._writer = TrailWriter(source)
        self._values: dict[str, Any] = {}
        self._timing: Mapping[str, Any] = {}
        self._t: float | None = None
        self._told = Tick(number=-1), 0.0  # when plan last heard from us
        self.armed = False
        self._fresh = True

    def adopt(self, compiled: Compiled) -> None:
        """Goes on with reloaded models. Conditions that did not change keep their history."""
        compiled.goals.circuit.inherit(self.compiled.goals.circuit)
        compiled.conditions.inherit(self.compiled.conditions)
        self.compiled = compiled
        self._fresh = True

    def step(self, state: State) -> tuple[Analysis | None, Halt | None, list[Event]]:
        """There is an analysis for each tick, and whenever a fact has changed."""
        tick, now, timing, silent, _, trail = state
        monitor, steps = self._reader.source, self._reader.steps(tick, trail, now)
        if steps is None:
            return None, None, []
        news, halt, events = self.follow(now, steps, timing, silent, trail.source != monitor)
        last, then = self._told
        if not news and tick[:2] == last[:2] and 0 <= now - then < 2 * TICK_PERIOD:
            return None, None, events
        return self.tell(tick, now), halt, events

    def follow(
        self, now: float, steps: Steps, timing: Mapping[str, Any], silent: Sequence[str], broken: bool
    ) -> tuple[bool, Halt | None, list[Event]]:
        """Evaluates the steps in turn. Returns first whether any fact has changed."""
        events: list[Event] = []
        if not steps or steps[-1][0] != now:
            steps.append((now, {}))
        if timing != self._timing:
            # With no earlier rates and ages, the present ones have to do for the changes that were missed.
            at = 0 if self._t is None else -1
            self._timing, steps[at] = timing, (steps[at][0], {**steps[at][1], **timing})
        halt, news = None, False
        for t, values in steps:
            if found := self._evaluate(t, values, silent, broken or jumped(self._t, t), events):
                before = dict(self._writer.state)
                if self._writer.note(t, found):
                    halt, news = self._halt(before) or halt, True
            broken = False
        return news, halt, events

    def tell(self, tick: Tick, now: float) -> Analysis:
        self._told = tick, now
        return Analysis(tick, now, dict(self._values), self.compiled.rulebook.revision, self._writer.trail(tick))

    def view(self) -> View:
        goals, elements = self.compiled.goals, self.compiled.rulebook.graph.goals
        failing = (label for label, now in goals.verdicts.items() if now != _as_hoped(elements[label]))
        reasons = {label: goals.reason(label) for label in islice(failing, MOST_REASONS)}
        return View(self.compiled.rulebook.revision, {label: goals.degree(label) for label in elements}, reasons)

    def _evaluate(
        self, t: float, values: Mapping[str, Any], silent: Sequence[str], broken: bool, events: list[Event]
    ) -> dict[str, str | None]:
        """The facts that may have changed. After a `broken` watch it arms anew, so the gap latches nothing."""
        compiled, fresh, was_armed = self.compiled, self._fresh, self.armed
        goals = compiled.goals
        self._t, self._fresh = t, False
        self._values.update(values)
        if fresh:
            values = self._values
        changed = goals.update(t, values)
        awaited = ""
        if broken or not was_armed or facts.WATCHING in values:
            awaited = self._awaited(silent)
            self.armed = not awaited and verdict(goals.degree()) == "satisfied"
        if changed or self.armed != was_armed:
            labels = changed if self.armed == was_armed else compiled.probes
            values = {**values, **compiled.probe(labels, armed=self.armed)}
        moved = compiled.conditions.update(t, values)
        if not (changed or moved or fresh) and self.armed and was_armed:
            return {}

        found: dict[str, str | None] = dict.fromkeys(self._writer.state) if fresh else {}
        if fresh:
            events.append(Event(t, "models", compiled.rulebook.revision, "in force", "", compiled.rulebook.hashes))
        events.extend(self._verdict_event(t, label) for label in changed)
        found[facts.ROOTS] = roots = verdict(goals.degree())
        # A cause is written when a verdict changes, and so keeps the values that changed it.
        if changed:
            found[facts.cause(facts.ROOTS)] = "" if roots == "satisfied" else goals.explain()
        if changed or moved or fresh:
            self._judge_conditions(t, bool(changed), found, events)
        if self.armed:
            found[facts.WAITING] = ""
        elif changed or awaited or not self._writer.state.get(facts.WAITING, "").startswith("the roots"):
            found[facts.WAITING] = awaited or f"the roots to hold: {goals.explain()}"
        return found

    def _awaited(self, silent: Sequence[str]) -> str:
        if not self._values.get(facts.WATCHING):
            return "the monitor to catch up"
        if not self._values.get(facts.COMPLETE):
            return ", ".join(silent) or "the agents"
        return ", ".join(key for key in self.compiled.rates if self._values.get(key) is None)

    def _judge_conditions(self, t: float, news: bool, found: dict[str, str | None], events: list[Event]) -> None:
        conditions = self.compiled.conditions
        for (tactic, role), slot in self.compiled.slots.items():
            key = facts.condition(tactic, role)
            found[key] = now = verdict(conditions.degrees[slot])
            turned = now != self._writer.state.get(key)
            if turned and role == "when":
                events.append(Event(t, "trigger", tactic, now, "", self._behind_trigger(slot)))
            # People are told why a trigger holds, and why something awaited does not.
            if (turned or news) and role != "release" and now != ("violated" if role == "when" else "satisfied"):
                found[facts.cause(key)] = self._explain(slot)

    def _verdict_event(self, t: float, label: str) -> Event:
        goals = self.compiled.goals
        behind = self._behind(goals.goals_behind(label), goals.signals_behind(label))
        return Event(t, "verdict", label, goals.verdicts[label], "", {"degree": goals.degree(label), **behind})

    def _behind_trigger(self, slot: int) -> dict[str, Any]:
        goals, (labels, signals) = self.compiled.goals, self._news_in(slot)
        below = [each for label in labels for each in islice(goals.goals_behind(label), MOST_TOLD)]
        keys = [key for label in labels for key in islice(goals.signals_behind(label), MOST_TOLD)]
        return self._behind(dict.fromkeys(below), signals + keys)

    def _behind(self, labels: Iterable[str], keys: Iterable[str]) -> dict[str, Any]:
        values = {key: self._values.get(key) for key in islice(keys, MOST_TOLD)}
        return {"goals": list(islice(labels, MOST_TOLD)), "values": values}

    def _explain(self, slot: int) -> str:
        labels, signals = self._news_in(slot)
        return "; ".join(filter(None, [*map(self.compiled.goals.explain, labels), describe(signals, self._values)]))

    def _news_in(self, slot: int) -> tuple[list[str], list[str]]:
        """The goals and the signals in a tactic's condition. Of several goals, a satisfied one is seldom the news."""
        names = list(self.compiled.conditions.names_behind(slot))
        labels = list(dict.fromkeys(name.name for name in names if name.probe in VERDICT_PROBES))
        graph, verdicts = self.compiled.rulebook.graph, self.compiled.goals.verdicts
        news = [label for label in labels if verdicts[label] != _as_hoped(graph.goals[label])]
        signals = [name.key for name in names if name.probe not in VERDICT_PROBES]
        return news if news or signals else labels, signals

    def _halt(self, before: Mapping[str, str]) -> Halt | None:
        """A stop that plan is about to order, and that need not wait for it."""
        now = self._writer.state
        answered = False
        for tactic in self.compiled.rulebook.tactics.values():
            key = facts.condition(tactic.id, "when")
            if triggers(now.get(key), armed=self.armed):
                answered = True
                if tactic.stop == "all" and not tactic.sustained and not triggers(before.get(key), armed=self.armed):
                    return Halt(f"tactic {tactic.id}: {now[facts.cause(key)]}")
        if not answered and now[facts.ROOTS] != "satisfied" and before.get(facts.ROOTS) == "satisfied":
            return Halt(now[facts.cause(facts.ROOTS)])
        return None
