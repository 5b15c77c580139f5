"""A bag's messages as the signals of a profile's agents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from anunnaki_ros.files.bag import Bag
from anunnaki_ros.files.problems import Report, suggest
from anunnaki_ros.mape.names import absolute
from anunnaki_ros.mape.profile import Profile
from anunnaki_ros.mape.signals import SignalError, stamp_of

#: A message's time and stamp, and the signals of each agent that it feeds.
Reading = tuple[float, tuple[int, int] | None, dict[str, dict[str, Any]]]


def match_topics(bag: Bag, profile: Profile, namespace: str, report: Report) -> dict[str, list[str]]:
    """The agents that each of the bag's topics feeds."""
    agents: dict[str, list[str]] = {}
    for name, agent in profile.agents.items():
        topic = absolute(agent.topic, namespace)
        if topic not in bag.types:
            report.warn(agent.place, f"the bag has nothing on {topic}, so {name} is unknown", suggest(topic, bag.types))
        elif agent.type not in ("", bag.types[topic]):
            raise agent.place.error(f"in the bag, {topic} is a {bag.types[topic]}, not a {agent.type}")
        elif agent.signals and not bag.can_decode(topic):
            hint = "without signals, an agent still has a rate and an age"
            raise agent.place.error(f"the bag has no definition of {bag.types[topic]}, the type of {topic}", hint)
        else:
            agents.setdefault(topic, []).append(name)
    return agents


def readings(bag: Bag, profile: Profile, agents: dict[str, list[str]]) -> Iterator[Reading]:
    """The last feeds no agent, and is the bag's end."""
    signals = {
        name: [(f"{name}.{key}", signal) for key, signal in agent.signals.items()]
        for name, agent in profile.agents.items()
    }
    for t, topic, message in bag.messages(agents):
        fed: dict[str, dict[str, Any]] = {}
        for name in agents[topic]:
            values = fed[name] = {}
            for key, signal in signals[name]:
                try:
                    values[key] = signal.read(message)
                except SignalError as why:
                    raise signal.expression.place.error(f"cannot read {key} from a {bag.types[topic]}: {why}") from None
        yield t, stamp_of(message), fed
    yield bag.duration, None, {}
