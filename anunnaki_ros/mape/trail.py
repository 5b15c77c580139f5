"""Lets a stage that missed messages go through the states that it missed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from anunnaki_ros.logic.values import same
from anunnaki_ros.mape.messages import Change, Trail

#: Seconds, as long as a lease: a stage that lags by more has stopped the robot anyway.
KEPT_FOR = 0.3
MOST_KEPT = 64


class TrailWriter:
    def __init__(self, source: str) -> None:
        self.state: dict[str, Any] = {}
        self._source = source
        self._number = self._sent = 0
        self._changes: deque[Change] = deque(maxlen=MOST_KEPT)

    def note(self, t: float, values: Mapping[str, Any]) -> bool:
        """Takes new values into the state, and says whether they changed it."""
        state = self.state
        changed = {key: value for key, value in values.items() if key not in state or not same(state[key], value)}
        if not changed:
            return False
        state.update(changed)
        last = self._changes[-1] if self._number > self._sent else None
        if last and last.t == t and last.values.keys().isdisjoint(changed):
            last.values.update(changed)  # what happened at once is one step
        else:
            self._number += 1
            self._changes.append(Change(self._number, t, changed))
        return True

    def trail(self, t: float) -> Trail:
        self._sent = self._number
        while self._changes and not 0 <= t - self._changes[0].t <= KEPT_FOR:
            self._changes.popleft()
        return Trail(self._source, list(self._changes))


class TrailReader:
    def __init__(self) -> None:
        self._source = ""
        self._number = 0

    def steps(self, trail: Trail, t: float, state: Mapping[str, Any]) -> Iterator[tuple[float, Mapping[str, Any]]]:
        """Each change that was missed, with its time, and then the whole present state."""
        if trail.source == self._source:
            # After a gap longer than the trail, its changes are still true readings, and may hold the fault.
            missed = [change for change in trail.changes if change.number > self._number]
            yield from ((change.t, change.values) for change in missed[:-1])
            if missed and missed[-1].t < t:
                yield missed[-1].t, missed[-1].values
        else:
            self._source, self._number = trail.source, 0
        if trail.changes:
            self._number = trail.changes[-1].number
        yield t, state
