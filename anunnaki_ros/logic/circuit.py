"""Conditions wired into a fuzzy logic network, of which an update recomputes only what its changes reach."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from anunnaki_ros.logic.degree import UNKNOWN, Degree, at_least, crisp, negate, verdict
from anunnaki_ros.logic.history import jumped
from anunnaki_ros.logic.program import Program
from anunnaki_ros.logic.tree import Expression, Name
from anunnaki_ros.logic.values import same


@dataclass(frozen=True)
class _Gate:
    inputs: Sequence[int]
    combine: Callable[[list[Degree]], Degree]
    counts: bool = False  # whether only some of its inputs may be behind its verdict


class Circuit:
    """Each method that adds a part returns its slot, the index of its degree in `degrees`."""

    def __init__(self) -> None:
        self.degrees: list[Degree] = []
        self.values: dict[str, Any] = {}
        self._parts: list[Program | _Gate] = []
        self._dependants: list[list[int]] = []
        self._slots: dict[str, int] = {}
        self._names: dict[int, list[Name]] = {}
        self._readers: dict[str, list[int]] = defaultdict(list)
        self._timed: dict[int, Program] = {}
        self._t: float | None = None
        self._fresh = True

    def condition(self, expression: Expression) -> int:
        form = expression.form
        if form not in self._slots:
            program = Program(expression)
            slot = self._slots[form] = self._add(program)
            self._names[slot] = expression.names()
            for name in self._names[slot]:
                self._readers[name.key].append(slot)
            if program.memories:
                self._timed[slot] = program
        return self._slots[form]

    def fixed(self, degree: Degree) -> int:
        return self._add(_Gate((), lambda _: degree))

    def at_least(self, count: int, inputs: Sequence[int]) -> int:
        if len(inputs) == 1:
            return inputs[0]
        return self._add(_Gate(inputs, lambda degrees: at_least(count, degrees), counts=True))

    def all_of(self, inputs: Sequence[int]) -> int:
        return self.at_least(len(inputs), inputs)

    def negation(self, slot: int) -> int:
        return self._add(_Gate((slot,), lambda degrees: negate(degrees[0])))

    def threshold(self, slot: int, threshold: float) -> int:
        return self._add(_Gate((slot,), lambda degrees: crisp(degrees[0], threshold)))

    def _add(self, part: Program | _Gate) -> int:
        slot = len(self._parts)
        self._parts.append(part)
        self._dependants.append([])
        self.degrees.append(UNKNOWN)
        for source in part.inputs if isinstance(part, _Gate) else ():
            self._dependants[source].append(slot)
        return slot

    def inherit(self, earlier: Circuit) -> None:
        """Takes over the history of the conditions that another circuit has too. Call it before the first update."""
        for form, slot in self._slots.items():
            if slot in self._timed and form in earlier._slots:
                self._parts[slot] = self._timed[slot] = earlier._timed[earlier._slots[form]]
        self._t = earlier._t

    def update(self, t: float, changes: Mapping[str, Any]) -> list[int]:
        """Takes new values at time t; those not named stay as they were. Returns the slots whose degree changed."""
        due = set(range(len(self._parts)) if self._fresh else self._timed)
        if jumped(self._t, t):
            for program in self._timed.values():
                for memory in program.memories:
                    memory.forget()
        self._t, self._fresh = t, False
        for key, value in changes.items():
            if key in self._readers and not same(self.values.get(key), value):
                self.values[key] = value
                due.update(self._readers[key])

        # A part's inputs have lower slots than it has, so going upwards computes each part once.
        queue = sorted(due)
        changed = []
        while queue:
            slot = heapq.heappop(queue)
            part = self._parts[slot]
            if isinstance(part, _Gate):
                degree = part.combine([self.degrees[source] for source in part.inputs])
            else:
                degree = part.run(self.values, t)
            if degree != self.degrees[slot]:
                self.degrees[slot] = degree
                changed.append(slot)
                for dependant in self._dependants[slot]:
                    if dependant not in due:
                        due.add(dependant)
                        heapq.heappush(queue, dependant)
        return changed

    def behind(self, slot: int) -> list[int]:
        """The slot and, in reading order, those below it that give it its verdict."""
        found: dict[int, None] = {}
        stack = [slot]
        while stack:
            if (slot := stack.pop()) in found:
                continue
            found[slot] = None
            if isinstance(gate := self._parts[slot], _Gate):
                outcome = verdict(self.degrees[slot])
                alike = [source for source in gate.inputs if verdict(self.degrees[source]) == outcome]
                stack.extend(reversed(alike if gate.counts else gate.inputs))
        return list(found)

    def names_behind(self, slot: int) -> list[Name]:
        return list(dict.fromkeys(name for source in self.behind(slot) for name in self._names.get(source, ())))
