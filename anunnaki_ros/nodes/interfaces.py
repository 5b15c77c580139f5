"""ROS message types by name, and messages from plain values.

Every value is checked here, since a message with a wrong type in it aborts the process that publishes it.
"""

from __future__ import annotations

import importlib
import importlib.util
import math
import re
from array import array
from collections.abc import Mapping
from functools import cache
from typing import Any

from anunnaki_ros.files.problems import Report, suggest
from anunnaki_ros.mape.actions import Call, Send
from anunnaki_ros.mape.rulebook import Rulebook

_ARRAY = re.compile(r"sequence<(?P<item>.+?)(?:, (?P<most>\d+))?>|(?P<fixed_item>.+)\[(?P<count>\d+)\]")
_INTEGER = re.compile(r"(u?)int(\d+)")
_FLOAT32_MAX = 3.4e38


@cache
def interface(name: str) -> Any:
    """The class of `package/msg/Name` or `package/srv/Name`. Raises ValueError if it is not installed."""
    module, _, kind = name.rpartition("/")
    try:
        return getattr(importlib.import_module(module.replace("/", ".")), kind)
    except (ImportError, AttributeError):
        raise ValueError(f"the type {name} is not installed; source the workspace that has it") from None


def build(kind: Any, fields: Any, path: str = "") -> Any:
    """A message with the given fields, and defaults for the rest. Raises ValueError if they do not fit."""
    if isinstance(fields, kind):
        return fields
    types = kind.get_fields_and_field_types()
    if not isinstance(fields, Mapping):
        raise ValueError(f"'{path}' is a {kind.__name__}, with the fields {', '.join(types)}")
    values = {}
    for name, value in fields.items():
        if name not in types:
            raise ValueError(f"{kind.__name__} has no field '{name}'; {suggest(name, types) or 'it has none'}")
        values[name] = _convert(types[name], value, f"{path}.{name}".lstrip("."))
    return kind(**values)


def fields_of(message: Any) -> Any:
    """The reverse of `build`."""
    if not hasattr(message, "get_fields_and_field_types"):
        return message
    return {name: fields_of(getattr(message, name)) for name in message.get_fields_and_field_types()}


def _convert(kind: str, value: Any, path: str) -> Any:
    if kind == "sequence<uint8>" and isinstance(value, bytes):
        return array("B", value)  # which rclpy takes without looking at each byte
    if listed := _ARRAY.fullmatch(kind):
        least, most = int(listed["count"] or 0), int(listed["count"] or listed["most"] or 2**32)
        if isinstance(value, list) and least <= len(value) <= most:
            return [_convert(listed["item"] or listed["fixed_item"], item, path) for item in value]
    elif "/" in kind:
        return build(interface(kind.replace("/", "/msg/")), value, path)
    elif kind in ("float", "double"):
        limit = _FLOAT32_MAX if kind == "float" else 1e308
        if type(value) in (int, float) and not limit < abs(value) < math.inf:
            return float(value)
    elif integer := _INTEGER.fullmatch(kind):
        size = 2 ** int(integer[2])
        if type(value) is int and 0 <= value + (0 if integer[1] else size // 2) < size:
            return value
    elif kind == "octet":
        if type(value) is int and 0 <= value < 256:
            return bytes([value])
    elif kind == "boolean":
        if isinstance(value, bool):
            return value
    elif isinstance(value, str) and len(value) <= int(re.sub(r"\D", "", kind) or 2**32):
        return value
    raise ValueError(f"'{path}' is a {kind}, which cannot be {value!r}" + ("; put it in quotes" * (kind == "string")))


def check_interfaces(rulebook: Rulebook) -> None:
    """Raises InputError for types that are not installed here, and for messages that do not fit theirs."""
    report = Report()
    for agent in rulebook.profile.agents.values():
        with report.collecting():
            try:
                agent.type and interface(agent.type)
            except ValueError as error:
                raise agent.place.error(str(error)) from None
        for signal in (signal for signal in agent.signals.values() if signal.reads_images):
            if not importlib.util.find_spec("cv2"):
                raise signal.expression.place.error("reading images needs OpenCV", "install python3-opencv")
    for action in rulebook.actions():
        with report.collecting():
            try:
                if isinstance(action, Send):
                    kind = interface(action.type)
                    build(kind.Request if isinstance(action, Call) else kind, action.fields)
            except ValueError as error:
                raise action.place.error(str(error)) from None
    report.raise_errors()
