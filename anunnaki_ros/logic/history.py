"""The past-time operators. A sample holds until the next one, and all before the first is unknown."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any

from anunnaki_ros.logic.degree import FALSE, UNKNOWN, Degree, all_of, any_of, negate
from anunnaki_ros.logic.values import Span, span

#: Seconds. Times this close are the same: a float resolves today's date to a quarter of a microsecond.
INSTANT = 1e-6
#: Seconds. The loop looks twenty times a second, so a longer step means that the clock jumped or nobody watched.
LONGEST_STEP = 1.0


def jumped(before: float | None, now: float) -> bool:
    return before is not None and not -INSTANT <= now - before <= LONGEST_STEP + INSTANT


class Operator(ABC):
    """An operator with a memory. It must be stepped when its operands change, and from the time that it `wakes`."""

    wakes = math.inf
    step: Callable[..., Any]  # takes the time, then the operands

    def __init__(self) -> None:
        self.forget()

    @abstractmethod
    def forget(self) -> None:
        """Makes all that came before unknown."""


class _Always:
    """The least degree since a horizon that only moves on, at amortised constant cost."""

    def __init__(self) -> None:
        # For each end of the degree, rising values as [value, when it ended].
        self._lows, self._highs = deque([[0.0, math.inf]]), deque([[1.0, math.inf]])
        self._latest = UNKNOWN
        #: Just before the horizon at which the least degree drops out.
        self.lasts = math.inf

    def push(self, t: float, degree: Degree) -> None:
        if degree == self._latest:
            return
        low, high = self._latest = degree
        lows, highs = self._lows, self._highs
        lows[-1][1] = highs[-1][1] = t
        while lows and lows[-1][0] >= low:
            lows.pop()
        while highs and highs[-1][0] >= high:
            highs.pop()
        lows.append([low, math.inf])
        highs.append([high, math.inf])

    def since(self, horizon: float) -> Degree:
        lows, highs = self._lows, self._highs
        horizon += INSTANT
        while (low := lows[0])[1] <= horizon:
            lows.popleft()
        while (high := highs[0])[1] <= horizon:
            highs.popleft()
        self.lasts = (low[1] if low[1] < high[1] else high[1]) - 2 * INSTANT
        return low[0], high[0]


def _is_window(seconds: Any) -> bool:
    return type(seconds) in (int, float) and 0 <= seconds < math.inf


class Historically(Operator):
    def forget(self) -> None:
        self._always = _Always()
        self._p: Degree | None = None
        self._seconds: Any = 0
        self._degree = UNKNOWN

    def step(self, t: float, p: Degree, seconds: Any, /) -> Degree:
        if seconds is not self._seconds:
            if not _is_window(seconds):
                return UNKNOWN
        elif t < self.wakes:
            if p == self._p:
                return self._degree
            # The least degree stays until it is due to drop out, unless a lesser one comes.
            if self.wakes < math.inf and p[0] >= self._degree[0] and p[1] >= self._degree[1]:
                self._always.push(t, p)
                self._p = p
                return self._degree
        self._always.push(t, p)
        self._p, self._seconds, self._degree = p, seconds, self._always.since(t - seconds)
        self.wakes = self._always.lasts + seconds
        return self._degree


class Once(Historically):
    def step(self, t: float, p: Degree, seconds: Any, /) -> Degree:
        return negate(super().step(t, negate(p), seconds))


class Since(Operator):
    """q has held, and p ever after."""

    def forget(self) -> None:
        self._degree = UNKNOWN

    def step(self, t: float, p: Degree, q: Degree, /) -> Degree:
        self._degree = any_of(q, all_of(p, self._degree))
        return self._degree


class Responds(Operator):
    """Each p whose deadline falls due now was followed by q in time."""

    def forget(self) -> None:
        self._unanswered = _Always()
        self._waiting: deque[tuple[float, Degree]] = deque()  # changes of p that are not yet due
        self._latest: Degree | None = None
        self._due = UNKNOWN

    def step(self, t: float, p: Degree, q: Degree, seconds: Any, /) -> Degree:
        if not _is_window(seconds):
            return UNKNOWN
        self._unanswered.push(t, negate(q))
        if p != self._latest:
            self._latest = p
            self._waiting.append((t, p))
        missed = FALSE
        # Each change is judged by itself, so that a pulse shorter than a step is not lost.
        while self._waiting and self._waiting[0][0] <= t - seconds + INSTANT:
            asked, self._due = self._waiting.popleft()
            missed = any_of(missed, all_of(self._due, self._unanswered.since(asked)))
        overdue = all_of(self._due, self._unanswered.since(t - seconds))
        deadline = self._waiting[0][0] + seconds - 2 * INSTANT if self._waiting else math.inf
        self.wakes = min(deadline, self._unanswered.lasts + seconds) if missed == FALSE else -math.inf
        return negate(any_of(missed, overdue))


class Duration(Operator):
    """Seconds for which p has held: at least as long as it surely has, at most as long as it may have."""

    def forget(self) -> None:
        self._surely: float | None = None
        self._maybe: float | None = -math.inf

    def step(self, t: float, p: Degree, /) -> Span | float:
        low, high = p
        self._surely = held_since(self._surely, low > 0.5, t)
        self._maybe = held_since(self._maybe, high > 0.5, t)
        self.wakes = math.inf if self._surely is None and self._maybe in (None, -math.inf) else -math.inf
        shortest, longest = (0.0 if start is None else round(t - start, 6) for start in (self._surely, self._maybe))
        return span(shortest, longest)


def held_since(start: float | None, holds: bool, now: float) -> float | None:
    """When the present run of a condition began, given when it was thought to before; None if it does not hold."""
    if not holds:
        return None
    return now if start is None else start


def lasted(start: float | None, seconds: float, now: float) -> bool:
    return start is not None and now - start >= seconds - INSTANT
