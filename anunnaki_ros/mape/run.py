"""One tactic, from its start until it has been undone."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from anunnaki_ros.logic.history import lasted
from anunnaki_ros.mape import facts
from anunnaki_ros.mape.actions import Lifecycle, Notify, Send
from anunnaki_ros.mape.jobs import Jobs, Knobs, Pending
from anunnaki_ros.mape.profile import LIMIT_KNOBS
from anunnaki_ros.mape.tactics import Tactic

#: `stuck`: its undoing failed. `gone`: its undoing is done.
Phase = Literal["acting", "expecting", "achieved", "failed", "undoing", "stuck", "gone"]


@dataclass
class Situation:
    """What all runs share."""

    jobs: Jobs
    knobs: Knobs
    facts: dict[str, str] = field(default_factory=dict)
    now: float = 0.0  # seconds that never jump
    armed: bool = False


class _Watch:
    """Waits for a condition to be surely true."""

    def __init__(self, situation: Situation, key: str, text: str, timeout: float) -> None:
        self._situation, self._key, self._text, self._timeout = situation, key, text, timeout
        self._since = situation.now

    @property
    def orphaned(self) -> bool:
        return self._key not in self._situation.facts

    def outcome(self) -> str | None:
        situation = self._situation
        if self.orphaned:
            return f"a reload took the condition {self._text} away"
        verdict = situation.facts[self._key]
        if verdict == "satisfied":
            return ""
        if verdict == "unknown" and not situation.armed:
            self._since = situation.now  # a gap at start-up is no failure
        elif lasted(self._since, self._timeout, situation.now):
            cause = situation.facts.get(facts.cause(self._key))
            return f"{self._text} did not hold within {self._timeout:g} s" + (f" ({cause})" if cause else "")
        return None


class Run:
    def __init__(self, tactic: Tactic, cause: str, situation: Situation) -> None:
        self.tactic = tactic
        self.cause = cause
        self.phase: Phase = "acting"
        self.error = ""
        self.escalated_from: set[str] = set()
        self.quiet_since: float | None = None
        self._situation = situation
        self._sent = False
        self._steps: deque[Callable[[], Pending | None]] = deque(
            partial(action.begin, self) for action in tactic.actions
        )
        self._pending: Pending | None = None
        self._step: Callable[[], Pending | None] | None = None

    @property
    def busy(self) -> bool:
        """Whether it is starting, or awaiting its postcondition."""
        return self.phase in ("acting", "expecting")

    def advance(self) -> bool:
        """Does all that can be done now. Returns whether it came to an end: achieved, failed, stuck or gone."""
        while self.busy or self.phase == "undoing":
            error = self._pending.outcome() if self._pending else ""
            if error is None:
                return False
            if isinstance(self._pending, _Watch) and self._pending.orphaned:
                self._step = None  # there is nothing that a reset could try again
            self._pending = None
            if error:
                self.error, self.phase = error, "stuck" if self.phase == "undoing" else "failed"
            elif self._steps:
                self._step = self._steps.popleft()
                self._pending = self._step()
                continue
            elif self.phase == "acting" and self.tactic.expect:
                self.phase = "expecting"
                self._pending = self.watch("expect", self.tactic.expect.text, self.tactic.within)
                continue
            elif self.phase == "undoing":
                self.phase = "gone"
                for knob in LIMIT_KNOBS:
                    self._situation.knobs.let_go(knob, self.tactic.id)
            else:
                self.phase = "achieved"
            return True
        return False

    @property
    def can_undo(self) -> bool:
        """Not while the robot has yet to answer an action, whose undoing could overtake it."""
        return self.phase not in ("undoing", "gone") and (self._pending is None or isinstance(self._pending, _Watch))

    def undo(self) -> None:
        """Knobs return, then the <undo> actions run. Its stop and speed limits hold until all that is confirmed."""
        if self.phase == "stuck":
            self._steps.extendleft([self._step] if self._step else [])
        else:
            knobs = self._situation.knobs
            held = (knob for knob in knobs.held_by(self.tactic.id) if knob not in LIMIT_KNOBS)
            self._steps = deque(partial(knobs.let_go, knob, self.tactic.id) for knob in held)
            # Undoing what was never begun could switch on something that was off.
            if self._sent or not any(isinstance(action, Send | Lifecycle) for action in self.tactic.actions):
                self._steps.extend(partial(action.begin, self) for action in self.tactic.undo)
        self.phase, self._pending = "undoing", None

    def claim(self, knob: str, value: str, timeout: float) -> Pending | None:
        return self._situation.knobs.claim(knob, self.tactic.id, self.tactic.priority, value, timeout)

    def submit(self, kind: str, target: str, **details: Any) -> Pending:
        self._sent |= kind != Notify.tag
        return self._situation.jobs.submit(kind, target, tactic=self.tactic.id, cause=self.cause, **details)

    def watch(self, role: str, text: str, timeout: float) -> Pending:
        return _Watch(self._situation, facts.condition(self.tactic.id, role), text, timeout)
