"""What the stages tell each other, and its form on the wire: versioned JSON in a std_msgs/String.

guard -Tick-> monitor -Observation-> knowledge -State-> analyze -Analysis-> plan -Decision-> execute -Permit-> guard
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

VERSION = 1
_Message = TypeVar("_Message")


@dataclass(frozen=True)
class Tick:
    """The guard's offer of a lease, which every stage passes on."""

    guard: str = ""
    number: int = 0
    operator_stop: bool = False


@dataclass(frozen=True)
class Change:
    number: int
    t: float
    values: dict[str, Any]


@dataclass(frozen=True)
class Trail:
    """The latest changes of a state. Queues keep the newest message only, and a brief fault must not slip through."""

    source: str
    changes: list[Change]


@dataclass(frozen=True)
class Pulse:
    """How an agent's messages are arriving."""

    heard: float | None  # when it was last refreshed
    fresh: bool
    rate: float | None
    problem: str = ""


@dataclass(frozen=True)
class Observation:
    tick: Tick
    t: float
    values: dict[str, Any]
    trail: Trail
    agents: dict[str, Pulse]


@dataclass(frozen=True)
class State:
    tick: Tick
    t: float
    values: dict[str, Any]  # signals, rates and ages
    trail: Trail
    silent: list[str]  # required agents that are not reporting, each with the reason if one is known


@dataclass(frozen=True)
class Analysis:
    tick: Tick
    t: float
    facts: dict[str, str]  # see `facts.py`
    trail: Trail
    values: dict[str, Any]
    revision: str


@dataclass(frozen=True)
class Halt:
    """From analyze straight to the guard: a stop that holds until the rest of the loop has had its say."""

    reason: str


@dataclass(frozen=True)
class Permit:
    tick: Tick
    t: float
    stops: list[str] = field(default_factory=list)  # why the robot must stand
    waiting: bool = False  # whether that is only because the loop is not yet armed
    no_forward: list[str] = field(default_factory=list)
    limits: dict[str, float] = field(default_factory=dict)
    reset_at: Tick = Tick()  # the tick at which an operator last reset


@dataclass(frozen=True)
class Job:
    """Something to do to the robot, once. Jobs on one target are done in order."""

    id: str
    kind: str
    target: str
    details: dict[str, Any]


@dataclass(frozen=True)
class Decision:
    permit: Permit
    jobs: list[Job]  # all that are not yet reported as done


@dataclass(frozen=True)
class Outcomes:
    """From execute back to plan: each finished job's error, empty if it was confirmed."""

    errors: dict[str, str]


@dataclass(frozen=True)
class Bundle:
    """From knowledge: the files in force, as `Sources` recorded them."""

    profile: str
    answers: dict[str, str]


@dataclass(frozen=True)
class Event:
    """A change that people care about: of a `verdict`, of a `tactic`, or of the default `stop`."""

    t: float
    event: str
    id: str
    state: str
    cause: str = ""

    def record(self) -> dict[str, Any]:
        """Its public JSON form."""
        state = "verdict" if self.event == "verdict" else "state"
        cause = {"cause": self.cause} if self.cause else {}
        return {"t": round(self.t, 6), "event": self.event, "id": self.id, state: self.state, **cause}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Event:
        state = record.get("verdict") or record["state"]
        return cls(record["t"], record["event"], record["id"], state, record.get("cause", ""))

    def __str__(self) -> str:
        if self.event == "verdict":
            return f"{self.id} {self.state}"
        subject = f"tactic {self.id}" if self.event == "tactic" else f"{self.id} stop"
        return f"{subject} {self.state}: {self.cause}" if self.cause else f"{subject} {self.state}"


def started_tactics(events: Iterable[Event]) -> list[str]:
    return [event.id for event in events if (event.event, event.state) == ("tactic", "started")]


def encode(message: object) -> str:
    return json.dumps({"version": VERSION, **vars(message)}, default=vars, separators=(",", ":"))


def decode(kind: type[_Message], text: str) -> _Message:
    """Raises ValueError for all but a whole, well-typed message of this version."""
    try:
        data = json.loads(text)
        if data["version"] != VERSION:
            raise ValueError(f"it has version {data['version']}, not {VERSION}")
        message: _Message = _builder(kind)(data)  # type: ignore[arg-type]
    except (KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"it is no {kind.__name__}: {error!r}") from None
    return message


@cache
def _builder(hint: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return lambda value: value
    if is_dataclass(hint) and isinstance(hint, type):
        parts = {name: _builder(part) for name, part in get_type_hints(hint).items()}
        return lambda value: hint(**{name: build(value[name]) for name, build in parts.items()})
    if origin is UnionType:
        present = _builder(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is not None:
        item, container = _builder(arguments[-1]), _builder(origin)
        if arguments[-1] is Any:
            return container
        if origin is list:
            return lambda value: [item(each) for each in container(value)]
        return lambda value: {key: item(each) for key, each in value.items()}

    def check(value: Any) -> Any:
        if hint is float and type(value) is int:
            return float(value)
        if type(value) is not hint or value != value:
            raise TypeError(f"{value!r:.40} is no {hint.__name__}")
        return value

    return check
