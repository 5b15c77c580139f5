"""Runs the loop over a recording. Actions count as confirmed; their effects are looked for in the recorded data."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from anunnaki_ros.logic.history import LONGEST_STEP
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.guard import TICK_PERIOD
from anunnaki_ros.mape.loop import Loop
from anunnaki_ros.mape.messages import Pulse
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.readings import Reading
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.mape.trail import DirectWriter

#: Seconds of silence that are stepped through. The rest is skipped as a jump of the clock, which may span decades.
LONGEST_SILENCE = 600.0
#: Seconds for which a plan at rest is left alone. It would take a longer step for a jump of the clock.
_LONGEST_REST = LONGEST_STEP - 2 * TICK_PERIOD


class Rerun(Loop):
    """The loop's events, sooner. No robot awaits a permit, so a stage is asked only if it may have something to say."""

    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self._line = DirectWriter()
        self.monitor = Monitor(rulebook.profile.agents, "", self._line)
        self._line.steps.append((0.0, dict(self.monitor.values)))
        self._pulses: Mapping[str, Pulse] = {}
        self._timing: Mapping[str, Any] = {}
        self._silent: Sequence[str] = ()
        self._rests_until = -math.inf

    def tick(self, t: float) -> list[Event]:
        self.monitor.expire(t)
        return self.react(t, ticked=True)

    def react(self, t: float, *, ticked: bool = False) -> list[Event]:
        analyze, knowledge, line = self.analyze, self.knowledge, self._line
        awake = ticked and t >= self._rests_until
        attentive, earlier = awake or not analyze.armed, self._timing
        if attentive or knowledge.rated or knowledge.aged:
            pulses = self.monitor.pulses(t, of_all=ticked)
            if attentive or knowledge.aged or pulses is not self._pulses:
                self._pulses, self._timing = pulses, knowledge.timing(t, pulses)
            if attentive:
                self._silent = knowledge.silent(pulses)
        if not (line.steps or attentive) and self._timing == earlier and t < analyze.compiled.wakes:
            return []
        steps, line.steps = line.steps, []
        news, _, events = analyze.follow(t, steps, self._timing, self._silent, False)
        if not (news or awake):
            return events
        analysis = analyze.tell(self.guard.tick(t), t)
        timing = knowledge.timing(t, self.monitor.pulses(t, of_all=False))
        done = self._act(analysis._replace(values={**analysis.values, **timing}))
        self._rests_until = -math.inf if news or done else t + min(self.plan.rest - TICK_PERIOD, _LONGEST_REST)
        return events + done


def replay(readings: Iterable[Reading], loop: Loop, ticked: Callable[[float], object] | None = None) -> Iterator[Event]:
    """`ticked` is called after each tick, with its time."""
    ticks, most, sample = 0, round(LONGEST_SILENCE / TICK_PERIOD), loop.monitor.sample
    for t, stamp, fed in readings:
        if t / TICK_PERIOD >= ticks:
            last = math.floor(t / TICK_PERIOD)
            skips = last - ticks > most + 2 * LONGEST_STEP / TICK_PERIOD  # so much that every stage sees a jump
            for number in (*range(ticks, ticks + most), last) if skips else range(ticks, last + 1):
                yield from loop.tick(now := min(number * TICK_PERIOD, t))
                if ticked:
                    ticked(now)
            ticks = last + 1
        news = False
        for agent, values in fed.items():
            news |= sample(t, agent, values, stamp, read=True)
        if news:
            yield from loop.react(t)
