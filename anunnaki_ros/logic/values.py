"""What operators do to values. None is unknown, and whatever has no sure answer gives unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anunnaki_ros.logic.degree import FALSE, TRUE, UNKNOWN, Degree, all_of, any_of

_NUMBERS = (float, int)
_KINDS = {bool: "condition", int: "number", float: "number", str: "text", list: "list", tuple: "list"}


@dataclass(frozen=True)
class Span:
    """A number that is only known to lie between two others, as a duration may be."""

    low: float
    high: float


def span(low: float, high: float) -> Span | float:
    return low if low == high else Span(low, high)


def kind_of(value: Any) -> str | None:
    """'condition', 'number', 'text' or 'list'; None for what is unknown, NaN included."""
    if type(value) is Span:
        return "number"
    return _KINDS.get(type(value)) if value == value else None


def bounds(value: Any) -> tuple[float, float] | None:
    if type(value) is Span:
        return value.low, value.high
    return (value, value) if kind_of(value) == "number" else None


def same(a: Any, b: Any) -> bool:
    """Equality that tells true from 1."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if type(a) is list:
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)


def as_degree(value: Any) -> Degree:
    return TRUE if value is True else FALSE if value is False else UNKNOWN


def as_value(degree: Degree) -> bool | None:
    return True if degree == TRUE else False if degree == FALSE else None


def exact(function: Callable[..., float]) -> Callable[..., float | None]:
    """Lifts a function that is defined for known numbers only."""

    def apply(*arguments: Any) -> float | None:
        for argument in arguments:
            if type(argument) not in _NUMBERS or argument != argument:
                return None
        try:
            result = function(*map(float, arguments))
        except (ArithmeticError, ValueError):
            return None
        return result if result == result else None

    return apply


def monotone(function: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    """Lifts a function whose extremes over two spans lie at their ends."""
    point = exact(function)

    def apply(a: Any, b: Any) -> Any:
        if type(a) is type(b) is float and b:
            return result if (result := function(a, b)) == result and a == a and b == b else None
        if type(a) is not Span and type(b) is not Span:
            return point(a, b)
        first, second = bounds(a), bounds(b)
        if first is None or second is None:
            return None
        corners = [corner for x in first for y in second if (corner := point(x, y)) is not None]
        return span(min(corners), max(corners)) if len(corners) == 4 else None

    return apply


subtract = monotone(operator.sub)
_divide = monotone(operator.truediv)


def divide(a: Any, b: Any) -> Any:
    divisor = bounds(b)
    return None if divisor is None or divisor[0] <= 0 <= divisor[1] else _divide(a, b)


def absolute(value: Any) -> Any:
    if type(value) is float:
        return abs(value) if value == value else None
    if (ends := bounds(value)) is None:
        return None
    return span(max(ends[0], -ends[1], 0), max(-ends[0], ends[1]))


def ordering(holds: Callable[[float, float], bool], *, swap: bool = False) -> Callable[[Any, Any], Degree]:
    """`<` or `<=`; swapped, `>` or `>=`."""

    def compare(a: Any, b: Any) -> Degree:
        small, large = (bounds(b), bounds(a)) if swap else (bounds(a), bounds(b))
        if small is None or large is None:
            return UNKNOWN
        return float(holds(small[1], large[0])), float(holds(small[0], large[1]))

    return compare


less_equal = ordering(operator.le)


def equal(a: Any, b: Any) -> Degree:
    kind = kind_of(a)
    if kind is None or kind != kind_of(b):
        return UNKNOWN
    if kind == "number":
        return all_of(less_equal(a, b), less_equal(b, a))
    if kind == "list":
        return all_of(TRUE, *map(equal, a, b)) if len(a) == len(b) else FALSE
    return as_degree(a == b)


def member(item: Any, container: Any) -> Degree:
    if kind_of(item) == kind_of(container) == "text":
        return as_degree(item in container)
    if kind_of(item) is None or kind_of(container) != "list":
        return UNKNOWN
    return any_of(FALSE, *(equal(item, other) for other in container))


def lookup(keys: Any, items: Any, key: Any) -> Any:
    if not (kind_of(keys) == kind_of(items) == "list"):
        return None
    return next((item for each, item in zip(keys, items, strict=False) if equal(each, key) == TRUE), None)


def has(value: Any) -> Degree:
    """Whether there is something: true, any number, or a text or list that is not empty."""
    if type(value) is float:
        return TRUE if value == value else UNKNOWN
    kind = kind_of(value)
    return UNKNOWN if kind is None else as_degree(kind == "number" or bool(value))


def _ramp(shortfall: float, width: float) -> float:
    if shortfall <= 0:
        return 1.0
    # Rounded, so that binary noise cannot lift a degree of exactly 0.5 over the line.
    return round(1.0 - shortfall / width, 12) if shortfall < width else 0.0


def fuzzy(*, below: bool, above: bool) -> Callable[[Any, Any, Any], Degree]:
    """A shape that is 1 at its target, and falls to 0 over a width on the sides that are named."""

    def degree(value: Any, target: Any, width: Any) -> Degree:
        offset = bounds(subtract(value, target))
        if offset is None or type(width) not in (int, float) or not 0 <= width < math.inf:
            return UNKNOWN
        sides = []
        if below:
            sides.append((_ramp(-offset[0], width), _ramp(-offset[1], width)))
        if above:
            sides.append((_ramp(offset[1], width), _ramp(offset[0], width)))
        return all_of(*sides)

    return degree
