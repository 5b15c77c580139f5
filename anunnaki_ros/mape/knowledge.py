"""Knowledge: holds the models in force and the robot's current state."""

from __future__ import annotations

from typing import Any

from anunnaki_ros.files.problems import Place
from anunnaki_ros.mape.messages import Observation, State, Tick, Trail
from anunnaki_ros.mape.rulebook import Rulebook


class Knowledge:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self._observation = Observation(Tick(), 0.0, {}, Trail("", []), {})

    def step(self, observation: Observation) -> State:
        self._observation = observation
        silent = []
        for name, agent in self.rulebook.profile.agents.items():
            pulse = observation.agents.get(name)
            if not agent.optional and not (pulse and pulse.fresh):
                silent.append(f"{name} ({pulse.problem if pulse and pulse.problem else agent.topic})")
        return State(observation.tick, observation.t, self._values(), observation.trail, silent)

    def _values(self) -> dict[str, Any]:
        values = dict(self._observation.values)
        for name, pulse in self._observation.agents.items():
            values[f"rate({name})"] = pulse.rate
            values[f"age({name})"] = None if pulse.heard is None else round(self._observation.t - pulse.heard, 6)
        return values

    def query(self, *, current: bool = True) -> dict[str, Any]:
        """The state for people and tools. If the last observation is not `current`, nothing in it is known."""
        values = self._values()
        return {
            "t": self._observation.t,
            "revision": self.rulebook.revision,
            "values": values if current else dict.fromkeys(values),
            "agents": {
                name: {
                    "fresh": current and pulse.fresh,
                    "problem": pulse.problem if current else "the monitor is silent",
                }
                for name, pulse in self._observation.agents.items()
            },
        }

    def reload(self, rulebook: Rulebook) -> None:
        """Puts new models and tactics in force, or raises and changes nothing."""
        before, after = self.rulebook.profile.wiring, rulebook.profile.wiring
        if changed := [section for section in before if before[section] != after[section]]:
            raise Place(str(rulebook.profile.path)).error(
                f"a reload cannot change {' or '.join(changed)}", "restart the suite for that"
            )
        self.rulebook = rulebook
