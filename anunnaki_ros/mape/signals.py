"""Signals: the values that a profile draws from a topic's messages.

A message is an object of rclpy's or of rosbags', or a dict of the same shape. All three give the same values.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from anunnaki_ros.files.plugins import Plugins, describe, first_of
from anunnaki_ros.files.problems import suggest
from anunnaki_ros.logic import values
from anunnaki_ros.logic.degree import FALSE, TRUE, UNKNOWN, Degree, all_of, any_of
from anunnaki_ros.logic.functions import PLAIN, Dialect, Function
from anunnaki_ros.logic.parse import MAX_DEPTH
from anunnaki_ros.logic.program import Program
from anunnaki_ros.logic.tree import Call, Expression, walk

#: A signal travels with every state, so it cannot be a whole image or scan.
MAX_ITEMS = 256
MAX_TEXT = 4096
_ABSENT = object()
_SCALARS = (bool, int, float, str)
_SCALAR_SET = frozenset(_SCALARS)
#: The types of field that have been seen to need no converting.
_READY: set[type] = set()


class SignalError(Exception):
    """A signal does not fit the messages that it is read from."""


@dataclass(frozen=True)
class Signal:
    expression: Expression
    range: tuple[float, ...] | None = None
    values: tuple[Any, ...] | None = None

    @cached_property
    def _program(self) -> Program:
        return Program(self.expression)

    @property
    def reads_images(self) -> bool:
        return any(isinstance(part, Call) and part.name == "brightness" for part in walk(self.expression.tree))

    def read(self, message: Any) -> Any:
        """The signal's value, or None for unknown."""
        try:
            value = self._program.run({"msg": message}, 0.0)
        except (TypeError, ValueError) as error:  # a type of the user's own with a familiar field
            raise SignalError(str(error)) from None
        if type(value) is float:
            return value if value == value and self.range is self.values is None else self.admit(value)
        items = value if isinstance(value, list) else [value]
        if len(items) > MAX_ITEMS:
            raise SignalError(f"it is a list of more than {MAX_ITEMS} items; reduce it with min, max, len or the like")
        for item in items:
            if isinstance(item, list):
                raise SignalError("it is a list of lists; pick one with [i]")
            if not (item is None or isinstance(item, _SCALARS)):
                raise SignalError(f"it is a whole message; name one of its fields: {', '.join(_fields(item))}")
            if isinstance(item, str) and len(item) > MAX_TEXT:
                raise SignalError(f"it is a text of more than {MAX_TEXT} characters; use 'in' or len")
        return self.admit(value)

    def admit(self, value: Any) -> Any:
        """The value, with None for whatever is NaN or outside the declared range or list."""
        if isinstance(value, list):
            return [self.admit(item) for item in value]
        if value != value:
            return None
        if self.range and not (type(value) in (int, float) and self.range[0] <= value <= self.range[1]):
            return None
        return value if self.values is None or values.member(value, self.values) == TRUE else None


def stamp_of(message: Any) -> tuple[int, int] | None:
    """A message's header stamp, if it has one."""
    try:
        if type(message) is not dict:
            return (stamp := message.header.stamp).sec, stamp.nanosec
        stamp = message["header"]["stamp"]
        return _get(stamp, "sec"), _get(stamp, "nanosec")
    except (AttributeError, KeyError):
        return None


def seconds_of(message: Any) -> float:
    """A message's header stamp in seconds; 0 if it has none."""
    seconds, nanoseconds = stamp_of(message) or (0, 0)
    return seconds + nanoseconds / 1e9


def _get(message: Any, name: str) -> Any:
    if type(message) is dict:
        return message.get(name, _ABSENT)
    value = _ABSENT if isinstance(message, _SCALARS) else getattr(message, name, _ABSENT)
    return _ABSENT if callable(value) else value


def _fields(message: Any) -> list[str]:
    names = message if type(message) is dict else dir(message)
    return [name for name in names if name.islower() and name[0] != "_" and _get(message, name) is not _ABSENT]


@lru_cache(maxsize=1024)
def _shortcut(path: tuple[str, ...]) -> Callable[[Any], Any] | None:
    """The whole way at once, unless its end could be an attribute of a number, which is no field."""
    return None if hasattr(float, path[-1]) else attrgetter(".".join(path))


def field(message: Any, *path: str) -> Any:
    """`message.a.b`; of a list of messages, that field of each."""
    if type(message) is not dict and (reach := _shortcut(path)):
        try:
            if type(value := reach(message)) is float:
                return value
        except AttributeError:
            pass
    for name in path:
        kind = type(message)
        value = message.get(name) if kind is dict else getattr(message, name, None)
        message = value if type(value) in _READY and kind not in _SCALAR_SET else _unusual_field(message, name)
    return message


def _unusual_field(message: Any, name: str) -> Any:
    if message is None:
        return None
    if type(message) is list:
        return [field(item, name) for item in message]
    if (value := _get(message, name)) is _ABSENT:
        hint = suggest(name, _fields(message))
        raise SignalError(f"there is no field '{name}'{f'; {hint}' if hint else ' in a plain value'}")
    if type(value) is bytes:  # rclpy's form of a `byte` field
        return value[0]
    if type(value) is list and value and type(value[0]) is bytes:
        return [item[0] for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if value is not None and type(value) is not list:
        _READY.add(type(value))
    return value


def _item(items: Any, index: Any) -> Any:
    return (
        items[index] if isinstance(items, list) and type(index) is int and -len(items) <= index < len(items) else None
    )


def _slice(items: Any, start: Any, stop: Any) -> Any:
    fits = isinstance(items, list) and all(end is None or type(end) is int for end in (start, stop))
    return items[start:stop] if fits else None


def _sum(items: Any) -> float | None:
    return values.exact(lambda *numbers: math.fsum(numbers))(*items) if isinstance(items, list) else None


def _mean(items: Any) -> Any:
    return values.divide(_sum(items), len(items)) if isinstance(items, list) else None


def _any(items: Any) -> Degree:
    return any_of(FALSE, *map(values.as_degree, items)) if isinstance(items, list) else UNKNOWN


def _all(items: Any) -> Degree:
    return all_of(TRUE, *map(values.as_degree, items)) if isinstance(items, list) else UNKNOWN


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


@values.exact
def _heading(x: float, y: float, z: float, w: float) -> float:
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z) if x or y or z or w else math.nan


def yaw(quaternion: Any) -> float | None:
    return _heading(*(field(quaternion, axis) for axis in "xyzw"))


@lru_cache(maxsize=64)
def _within(count: int, first: float, step: float, start: float, end: float) -> Any:
    """Which of a scan's beams lie in a sector."""
    width = end - start + (math.tau if end < start else 0)
    # The slack keeps a beam that lies on the sector's edge, which a float32 angle may miss.
    return np.flatnonzero((first + np.arange(count) * step - start + 1e-5) % math.tau <= width + 2e-5)


def nearest_range(message: Any, *sector: Any) -> float | None:
    """Metres to the nearest echo of a LaserScan or a Range, by REP 117; within two angles, if they are given."""
    if message is None:
        return None
    for angle in sector:
        if values.kind_of(angle) != "number":
            return None
        if abs(angle) > 6.3:
            raise SignalError("the sector's angles are over a full turn; give them in radians")
    if not sector and _get(message, "range") is not _ABSENT:
        beams, farthest = np.array([field(message, "range")], float), field(message, "max_range")
    else:
        ranges = _get(message, "ranges")
        beams = np.asarray(field(message, "ranges") if ranges is _ABSENT else ranges, float)
        farthest = field(message, "range_max")
    if sector:
        beams = beams[_within(len(beams), field(message, "angle_min"), field(message, "angle_increment"), *sector)]
    if len(beams) and 0 < (least := float(beams[beams.argmin()])) <= farthest:
        return least
    # An echo under the sensor's minimum is kept: it may be noise, but it may be someone.
    valid = beams[(beams > 0) & (beams <= farthest) | np.isinf(beams)]
    return max(float(valid.min()), 0.0) if len(valid) else None


def brightness(message: Any) -> float | None:
    """Mean luma of an Image or a CompressedImage, from 0 to 1, in steps of 0.01 so that noise is no news."""
    from anunnaki_ros.vision import images  # OpenCV is large, and most nodes never need it

    try:
        return None if message is None else round(images.brightness(images.decode(message)), 2)
    except images.ImageError as error:
        raise SignalError(str(error)) from None


def _plugged_in(name: str, function: Callable[..., Any]) -> Function:
    parameters = [x for x in inspect.signature(function).parameters.values() if x.kind <= x.POSITIONAL_OR_KEYWORD]
    if not parameters:
        raise TypeError("a signal function takes at least one argument")
    least = sum(parameter.default is parameter.empty for parameter in parameters)

    def apply(*arguments: Any) -> Any:
        if any(argument is None for argument in arguments):
            return None
        try:
            return _built_in_types(function(*map(_with_attributes, arguments)))
        except Exception as error:  # someone's own code must not end the monitor
            raise SignalError(f"{name}() raised {describe(error)}") from None

    return Function(("any",) * len(parameters), "any", apply, range(least, len(parameters) + 1))


def _with_attributes(value: Any) -> Any:
    if type(value) is dict:
        return SimpleNamespace(**{name: _with_attributes(each) for name, each in value.items()})
    return [_with_attributes(item) for item in value] if type(value) is list else value


def _built_in_types(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_built_in_types(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


_BUILT_IN = {
    **PLAIN,
    ".": Function(("any", "text"), "any", field, range(2, MAX_DEPTH + 2)),
    "[i]": Function(("any", "number"), "any", _item),
    "[:]": Function(("any", "number", "number"), "list", _slice),
    "sum": Function(("list",), "number", _sum),
    "mean": Function(("list",), "number", _mean),
    "any": Function(("list",), "condition", _any),
    "all": Function(("list",), "condition", _all),
    "number": Function(("any",), "number", _number),
    "brightness": Function(("any",), "number", brightness),
    "yaw": Function(("any",), "number", yaw),
    "nearest_range": Function(("any", "number", "number"), "number", nearest_range, (1, 3)),
}
SIGNALS = Dialect(first_of(_BUILT_IN, Plugins("signals", _plugged_in)))
