"""How a state travels between stages: as the changes that the loop has not yet answered.

Queues keep the newest message only, and a brief fault must not slip through. So each message repeats every change since
the last tick that came back to the guard as a permit, which shows that all stages have had the earlier ones. While
permits are overdue it also holds the whole state from before those changes, and a stage that has lost its place or was
restarted goes through them from there.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

from anunnaki_ros.logic.values import same
from anunnaki_ros.mape.messages import Change, Tick, Trail

MOST_CHANGES = 96
MOST_VALUES = 2000
#: Ticks that may be unanswered before the whole state is sent.
PATIENCE = 2
_ABSENT = object()

#: Changes of a state, each with its time.
Steps = list[tuple[float, Mapping[str, Any]]]


class TrailWriter:
    def __init__(self, source: str) -> None:
        self.state: dict[str, Any] = {}
        self._source = source
        self._number = self._sent = self._after = self._size = 0
        self._changes: list[Change] = []
        self._before: dict[str, Any] = {}  # the state before those changes
        self._whole: Change | None = None
        self._tick = Tick()
        self._overdue = True
        self._marks: deque[tuple[int, int]] = deque(maxlen=8)  # each tick, with the last change sent by its start

    def note(self, t: float, values: Mapping[str, Any]) -> bool:
        """Takes new values into the state, and says whether they changed it."""
        state = self.state
        if not state:
            self.state, self._before, self._whole = dict(values), dict(values), None
            return bool(values)
        changed = {
            key: new
            for key, new in values.items()
            if (old := state.get(key, _ABSENT)) != new or not (type(old) is type(new) is float or same(old, new))
        }
        if not changed:
            return False
        state.update(changed)
        self._keep(t, changed)
        return True

    def _keep(self, t: float, changed: dict[str, Any]) -> None:
        self._size += len(changed)
        last = self._changes[-1] if self._number > self._sent else None
        if last and last.t == t and last.values.keys().isdisjoint(changed):
            last.values.update(changed)  # what happened at once is one step
        else:
            self._number += 1
            self._changes.append(Change(self._number, t, changed))
        while len(self._changes) > MOST_CHANGES or (self._size > MOST_VALUES and len(self._changes) > 3):
            self._thin()

    def _thin(self) -> None:
        """Joins two changes in the middle. The oldest tell of when the robot last moved, and the newest of now."""
        changes = self._changes
        middle = range(len(changes) // 3, len(changes) * 2 // 3)
        # One that the next overwrites goes first, so that a flood on one topic does not push out another's pulse.
        at = next((at for at in middle if changes[at].values.keys() <= changes[at + 1].values.keys()), middle[0])
        first, second = changes[at : at + 2]
        if not first.values.keys() <= second.values.keys():
            changes[at + 1] = Change(second.number, second.t, first.values | second.values)
        self._size += len(changes[at + 1].values) - len(first.values) - len(second.values)
        del changes[at]

    def trail(self, tick: Tick) -> Trail:
        if tick.number != self._tick.number or tick.guard != self._tick.guard:
            self._take(tick)
        self._sent = self._number
        if not self._overdue:
            return Trail(self._source, self._after, False, self._changes[:])
        self._whole = self._whole or Change(self._after, 0.0, dict(self._before))
        return Trail(self._source, self._after, True, [self._whole, *self._changes])

    def _take(self, tick: Tick) -> None:
        if tick.guard != self._tick.guard:
            self._marks.clear()
        self._tick, self._overdue = tick, True
        for number, last in self._marks:
            if number == tick.answered:
                self._overdue = tick.number - number > PATIENCE
                while self._changes and self._changes[0].number <= last:
                    change = self._changes.pop(0)
                    self._before.update(change.values)
                    self._after, self._whole, self._size = change.number, None, self._size - len(change.values)
        self._marks.append((tick.number, self._number))


class DirectWriter(TrailWriter):
    """For a reader in the same process, which misses nothing. It takes `steps` away, and needs no trail."""

    def __init__(self) -> None:
        super().__init__("")
        self.steps: Steps = []

    def _keep(self, t: float, changed: dict[str, Any]) -> None:
        if self.steps and self.steps[-1][0] == t and changed.keys().isdisjoint(self.steps[-1][1]):
            changed = {**self.steps.pop()[1], **changed}
        self.steps.append((t, changed))


class TrailReader:
    def __init__(self) -> None:
        self.source = ""
        self._tick = Tick(number=-1)
        self._number = 0
        self._keys: set[str] = set()

    def steps(self, tick: Tick, trail: Trail, t: float) -> Steps | None:
        """The changes that are news, with their times. None if the message is old, or builds on one that was missed."""
        if not tick.follows(self._tick):
            return None
        changes = trail.changes
        newest = changes[-1].number if changes else trail.after
        steps: Steps
        if trail.source == self.source and trail.after <= self._number <= newest:
            steps = [(change.t, change.values) for change in changes if change.number > self._number]
        elif trail.whole and changes:
            steps = [(change.t, change.values) for change in changes[1:]]
            steps.insert(0, (steps[0][0] if steps else t, dict.fromkeys(self._keys) | changes[0].values))
        else:
            return None
        for _, values in steps:
            self._keys.update(values)
        self.source, self._tick, self._number = trail.source, tick, newest
        return steps
