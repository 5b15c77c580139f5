"""The bring-up plan: which nodes to start, and with what. The launch files and `anunnaki run` both read it."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace

from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place
from anunnaki_ros.mape.names import check_ros_name
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.nodes.interfaces import check_interfaces
from anunnaki_ros.rover.scenario import read_scenario

#: What each of the plans' arguments means.
ARGUMENTS = {
    "profile": "A profile's file, or the name of one that comes with the package",
    "scenario": "A scenario's file, or the name of one that comes with the package",
    "shadow": "Only log what the suite would do",
    "assured": "Whether the suite runs at all; without it, the rover's commands go straight to its base",
    "use_sim_time": "Take the time from /clock",
    "namespace": "The robot's namespace",
}


@dataclass(frozen=True)
class Process:
    name: str  # of the node and of its executable
    parameters: Mapping[str, str | bool]
    namespace: str = ""
    remappings: tuple[tuple[str, str], ...] = ()


def assurance(profile: str, shadow: bool = False, use_sim_time: bool = False, namespace: str = "") -> list[Process]:
    """The suite alone. Raises InputError, before anything has started, if the profile cannot be used."""
    path = shipped.find(profile, "config")
    rulebook = load_rulebook(path)
    check_interfaces(rulebook)
    for warning in rulebook.warnings:
        print(warning, file=sys.stderr)
    file = {"profile": str(path.absolute())}
    # The other stages take their time from the monitor's messages, and are spared the cost of /clock.
    clock = {"use_sim_time": use_sim_time}
    parameters: dict[str, dict[str, str | bool]] = {
        "guard": {**file, **clock, "shadow": shadow},
        "monitor": {**file, **clock},
        "knowledge": {**file},
        "analyze": {},
        "plan": {"shadow": shadow},
        "execute": {**file, "shadow": shadow},
    }
    return [Process(name, settings, full_namespace(namespace)) for name, settings in parameters.items()]


def rover(
    profile: str = "rover", scenario: str = "patrol", shadow: bool = False, assured: bool = True, namespace: str = ""
) -> list[Process]:
    """The example rover on the twin, under the suite."""
    path = shipped.find(scenario, "sim/scenarios")
    read_scenario(path)
    settings = {"scenario": str(path.absolute())}
    processes = [
        *(assurance(profile, shadow, True, namespace) if assured else ()),
        Process("rover", settings, full_namespace(namespace), () if assured else (("cmd_vel_in", "cmd_vel"),)),
        Process("twin", settings, full_namespace(namespace)),
    ]
    # Each twin keeps its own time.
    clock = (("/clock", "clock"),) if full_namespace(namespace) else ()
    return [replace(process, remappings=process.remappings + clock) for process in processes]


def full_namespace(text: str) -> str:
    return check_ros_name(f"/{text.strip('/')}", Place("namespace")) if text.strip("/") else ""
