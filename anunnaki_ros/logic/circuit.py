"""Conditions wired into a fuzzy logic network, of which an update recomputes only what its changes reach."""

from __future__ import annotations

import heapq
import math
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from anunnaki_ros.logic.degree import UNKNOWN, Degree, crisp, negate, verdict
from anunnaki_ros.logic.history import INSTANT, LONGEST_STEP, jumped
from anunnaki_ros.logic.program import Program
from anunnaki_ros.logic.tree import Expression, Name

#: How many combinations of changed values are remembered with the conditions that they reach.
_MOST_REACHES = 4096
#: The steps of time that are no jump.
_BACK, _FORTH = -INSTANT, LONGEST_STEP + INSTANT


class _Gate:
    """The count-th largest of its inputs, then shaped. The ends are kept sorted, so that width costs little."""

    def __init__(
        self, inputs: Sequence[int], degrees: Sequence[Degree], count: int, shape: Callable[[Degree], Degree] | None
    ) -> None:
        self.inputs, self.shape, self._index = inputs, shape, -count
        self._lows, self._highs = (sorted(degrees[slot][end] for slot in inputs) for end in (0, 1))

    def swap(self, old: Degree, new: Degree) -> None:
        for ends, before, after in ((self._lows, old[0], new[0]), (self._highs, old[1], new[1])):
            if before != after:
                del ends[bisect_right(ends, before) - 1]
                insort(ends, after)

    def degree(self) -> Degree:
        degree = self._lows[self._index], self._highs[self._index]
        return self.shape(degree) if self.shape else degree


class Circuit:
    """Each method that adds a part returns its slot, the index of its degree in `degrees`."""

    def __init__(self) -> None:
        self.degrees: list[Degree] = []
        self.values: dict[str, Any] = {}
        self.readers: dict[str, list[int]] = defaultdict(list)
        self._programs: dict[int, Program] = {}
        self._gates: dict[int, _Gate] = {}
        self._dependants: list[list[int]] = []
        self._slots: dict[str, int] = {}
        self._names: dict[int, list[Name]] = {}
        self._reaches: dict[tuple[str, ...], list[int]] = {}
        self._alarms: list[tuple[float, int]] = []  # a heap: when a condition may change with no new value
        self._alarm_of: dict[int, float] = {}
        self._t = math.nan  # until the first update
        self._inherited: float | None = None

    def condition(self, expression: Expression) -> int:
        form = expression.form
        if form not in self._slots:
            slot = self._slots[form] = self.fixed(UNKNOWN)
            self._programs[slot], self._names[slot] = Program(expression), expression.names()
            self._alarm_of[slot] = math.inf
            for name in self._names[slot]:
                self.readers[name.key].append(slot)
                self.values.setdefault(name.key)
        return self._slots[form]

    def fixed(self, degree: Degree) -> int:
        self._dependants.append([])
        self.degrees.append(degree)
        return len(self.degrees) - 1

    def at_least(self, count: int, inputs: Sequence[int]) -> int:
        return inputs[0] if len(inputs) == 1 else self._gate(inputs, count)

    def all_of(self, inputs: Sequence[int]) -> int:
        return self.at_least(len(inputs), inputs)

    def negation(self, slot: int) -> int:
        return self._gate((slot,), 1, negate)

    def threshold(self, slot: int, threshold: float) -> int:
        return self._gate((slot,), 1, lambda degree: crisp(degree, threshold))

    def _gate(self, inputs: Sequence[int], count: int, shape: Callable[[Degree], Degree] | None = None) -> int:
        gate = _Gate(inputs, self.degrees, count, shape)
        slot = self.fixed(gate.degree())
        self._gates[slot] = gate
        for source in inputs:
            self._dependants[source].append(slot)
        return slot

    def inherit(self, earlier: Circuit) -> None:
        """Takes over the history of the conditions that another circuit has too. Call it before the first update."""
        for form, slot in self._slots.items():
            if form in earlier._slots:
                self._programs[slot] = earlier._programs[earlier._slots[form]]
        self._inherited = earlier._t

    @property
    def wakes(self) -> float:
        """Until this time, no degree changes unless a value does."""
        return self._alarms[0][0] if self._alarms else math.inf

    def update(self, t: float, changes: Mapping[str, Any]) -> list[int]:
        """Takes new values at time t; those not named stay as they were. Returns the slots whose degree changed."""
        values, degrees, alarms = self.values, self.degrees, self._alarms
        values.update(changes)
        due: Any = self._programs  # if every value is new
        if len(changes) < len(values) and (due := self._reaches.get(keys := tuple(changes))) is None:
            due = self._reach(keys)
        if not _BACK <= t - self._t <= _FORTH:
            due = self._start_over(t)
        elif alarms and alarms[0][0] <= t:
            due = {*due, *self._woken(t)}
        self._t = t
        if not due:
            return []

        changed: list[int] = []
        gates: list[int] = []
        for slot in due:
            program = self._programs[slot]
            if (degree := program.run(values, t)) != degrees[slot]:
                self._set(slot, degree, changed, gates)
            for memory in program.memories:
                if memory.wakes < self._alarm_of[slot]:
                    self._alarm_of[slot] = memory.wakes
                    heapq.heappush(alarms, (memory.wakes, slot))
        # A gate's inputs have lower slots than it has, so going upwards finds them all settled.
        done = -1
        while gates:
            if (slot := heapq.heappop(gates)) != done and (degree := self._gates[slot].degree()) != degrees[slot]:
                self._set(slot, degree, changed, gates)
            done = slot
        return changed

    def _set(self, slot: int, degree: Degree, changed: list[int], gates: list[int]) -> None:
        old, self.degrees[slot] = self.degrees[slot], degree
        changed.append(slot)
        for dependant in self._dependants[slot]:
            self._gates[dependant].swap(old, degree)
            heapq.heappush(gates, dependant)

    def _reach(self, keys: tuple[str, ...]) -> list[int]:
        if len(self._reaches) >= _MOST_REACHES:
            self._reaches.clear()
        slots = self._reaches[keys] = list({slot for key in keys for slot in self.readers.get(key, ())})
        return slots

    def _start_over(self, t: float) -> Iterable[int]:
        """At the first update, and when the clock has jumped."""
        if self._inherited is None or jumped(self._inherited, t):
            for program in self._programs.values():
                for memory in program.memories:
                    memory.forget()
        self._inherited = None
        self._alarms.clear()
        self._alarm_of = dict.fromkeys(self._programs, math.inf)
        return self._programs

    def _woken(self, t: float) -> Iterator[int]:
        while self._alarms and self._alarms[0][0] <= t:
            time, slot = heapq.heappop(self._alarms)
            if time == self._alarm_of[slot]:
                self._alarm_of[slot] = math.inf
                yield slot

    def behind(self, slot: int) -> Iterator[int]:
        """The slot and, in reading order, those below it that give it its verdict. Lazy, since few are ever told."""
        found = set()
        stack = [iter([slot])]
        while stack:
            if (below := next(stack[-1], None)) is None:
                stack.pop()
            elif below not in found:
                found.add(below)
                yield below
                if gate := self._gates.get(below):
                    stack.append(iter(gate.inputs) if gate.shape else self._alike(below, gate.inputs))

    def _alike(self, slot: int, inputs: Sequence[int]) -> Iterator[int]:
        degrees = self.degrees
        outcome = verdict(degrees[slot])
        return (source for source in inputs if verdict(degrees[source]) == outcome)

    def names_behind(self, slot: int) -> Iterator[Name]:
        found = set()
        for source in self.behind(slot):
            for name in self._names.get(source, ()):
                if name not in found:
                    found.add(name)
                    yield name
