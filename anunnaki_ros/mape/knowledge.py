"""Knowledge: holds the models in force and the robot's current state."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from anunnaki_ros.files.problems import Place
from anunnaki_ros.mape.facts import COMPLETE, WATCHING
from anunnaki_ros.mape.messages import Observation, Pulse, State, Tick, Trail
from anunnaki_ros.mape.rulebook import Rulebook
from anunnaki_ros.mape.trail import TrailReader

_UNHEARD = Pulse(None, False, None)


class Knowledge:
    def __init__(self, rulebook: Rulebook) -> None:
        self._adopt(rulebook)
        self._reader = TrailReader()
        self._signals: dict[str, Any] = {}
        self._observation = Observation(Tick(), 0.0, {}, Trail("", 0, False, ()))

    def _adopt(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        agents = rulebook.profile.agents
        used = {name.key for expression in rulebook.expressions() for name in expression.names()}
        self._required = [name for name, agent in agents.items() if not agent.optional]
        self._rates = [(f"rate({name})", name) for name in agents if f"rate({name})" in used]
        #: Whether any condition is about rates, and whether any is about ages.
        self.rated, self.aged = (any(f"{probe}({name})" in used for name in agents) for probe in ("rate", "age"))
        # The default stop asks whether an optional agent has ever reported.
        self._ages = [(f"age({name})", name) for name in agents if f"age({name})" in used or agents[name].optional]

    def step(self, observation: Observation) -> State | None:
        tick, t, pulses, trail = observation
        if (steps := self._reader.steps(tick, trail, t)) is None:
            return None
        self._observation = observation
        for _, values in steps:
            self._signals.update(values)
        return State(tick, t, self.timing(t, pulses), self.silent(pulses), self.rulebook.revision, trail)

    def silent(self, pulses: Mapping[str, Pulse]) -> list[str]:
        silent = []
        for name in self._required:
            if not (pulse := pulses.get(name, _UNHEARD)).fresh:
                silent.append(f"{name} ({pulse.problem or self.rulebook.profile.agents[name].topic})")
        return silent

    def timing(self, t: float, pulses: Mapping[str, Pulse]) -> dict[str, float | None]:
        timing = {}
        for key, name in self._rates:
            timing[key] = pulses.get(name, _UNHEARD).rate
        for key, name in self._ages:
            timing[key] = _age(pulses.get(name, _UNHEARD), t)
        return timing

    def query(self, *, current: bool = True) -> dict[str, Any]:
        """The state for people and tools. If the last observation is not `current`, nothing in it is known."""
        _, t, pulses, _ = self._observation
        values = {key: value for key, value in self._signals.items() if key not in (WATCHING, COMPLETE)}
        for name, pulse in pulses.items():
            values[f"rate({name})"], values[f"age({name})"] = pulse.rate, _age(pulse, t)
        return {
            "t": t,
            "revision": self.rulebook.revision,
            "values": values if current else dict.fromkeys(values),
            "agents": {
                name: {
                    "fresh": current and pulse.fresh,
                    "problem": pulse.problem if current else "the monitor is silent",
                }
                for name, pulse in pulses.items()
            },
        }

    def reload(self, rulebook: Rulebook) -> None:
        """Puts new models and tactics in force, or raises and changes nothing."""
        before, after = self.rulebook.profile.wiring, rulebook.profile.wiring
        if changed := [section for section in before if before[section] != after[section]]:
            raise Place(str(rulebook.profile.path)).error(
                f"a reload cannot change {' or '.join(changed)}", "restart the suite for that"
            )
        self._adopt(rulebook)


def _age(pulse: Pulse, t: float) -> float | None:
    return None if pulse.heard is None else round(t - pulse.heard, 6)
