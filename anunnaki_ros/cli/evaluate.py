"""`anunnaki eval`"""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place, Report, suggest
from anunnaki_ros.files.sources import Sources, read_bytes
from anunnaki_ros.files.yaml import is_yaml
from anunnaki_ros.goals.evaluator import Evaluator, describe
from anunnaki_ros.goals.foreign.reading import is_foreign
from anunnaki_ros.goals.graph import GoalGraph, load_graph
from anunnaki_ros.logic.degree import Degree, verdict
from anunnaki_ros.logic.program import Program
from anunnaki_ros.logic.tree import Expression
from anunnaki_ros.mape.analyze import Compiled
from anunnaki_ros.mape.profile import Profile
from anunnaki_ros.mape.rulebook import Rulebook, load_rulebook


def main(arguments: Namespace) -> int:
    report, state = Report(), read_state(arguments.state)
    graph, rulebook = load_model(arguments.model, report)
    state = as_signals(state, rulebook.profile) if rulebook else state
    tactics = {"tactics": Compiled(rulebook).judge(state)} if rulebook else {}
    evaluator = Evaluator(graph)
    evaluator.update(0.0, state)

    for condition in (goal.condition for goal in graph.goals.values() if goal.condition):
        _explain_unknown(condition, state, evaluator, Place(str(arguments.state)), report)
    for problem in (*report.warnings, *(replace(doubt, warning=True) for doubt in graph.doubts)):
        print(problem, file=sys.stderr)

    outcome = verdict(evaluator.degree())
    if arguments.json:
        elements = {label: _record(evaluator.degree(label)) for label, _ in graph.outline()}
        print(json.dumps({**_record(evaluator.degree()), "elements": elements, **tactics}))
    else:
        from anunnaki_ros.cli.display import console, goal_tree

        console().print(goal_tree(graph, {label: evaluator.degree(label) for label in graph.goals}))
        print(outcome if outcome == "satisfied" else f"{outcome} ({evaluator.explain()})")
        for started in tactics.values():
            print(f"tactics that would start: {', '.join(started) or 'none'}")
    return 0 if outcome == "satisfied" else 1


def load_model(path: Path, report: Report) -> tuple[GoalGraph, Rulebook | None]:
    """A goal model in any format, or a profile's."""
    path = shipped.find(str(path), "config")
    if is_yaml(path) and not is_foreign(read_bytes(path), path):
        rulebook = load_rulebook(path)
        return rulebook.graph, rulebook
    return load_graph([(path, None)], Sources(), report), None


def _explain_unknown(
    condition: Expression, state: dict[str, Any], evaluator: Evaluator, file: Place, report: Report
) -> None:
    keys = [name.key for name in condition.names()]
    for key in (key for key in keys if key not in state):
        report.warn(
            file,
            f"no value for '{key}', so it is unknown",
            suggest(key, state.keys() - evaluator.circuit.readers.keys()),
        )
    if all(state.get(key) is not None for key in keys) and verdict(Program(condition).run(state, 0.0)) == "unknown":
        hint = "a wrong type, such as a number in quotes, is unknown; so are NaN, division by zero and history"
        report.warn(condition.place, f"'{condition.text}' is unknown with {describe(keys, state)}", hint)


def _record(degree: Degree) -> dict[str, Any]:
    return {"verdict": verdict(degree), "degree": [round(end, 12) for end in degree]}


def as_signals(state: dict[str, Any], profile: Profile) -> dict[str, Any]:
    """The state as the monitor would have it: under full names, and unknown outside a signal's range or list."""
    values = dict(state)
    for name, value in state.items():
        if len(meanings := profile.signals.get(name, [])) == 1:
            values[meanings[0]] = profile.signal(meanings[0]).admit(value)
    return values


def read_state(path: Path) -> dict[str, Any]:
    """Names and their values. `{"lidar": {"nearest": 1}}` is the same as `{"lidar.nearest": 1}`."""
    place = Place(str(path), 1)

    def flatten(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        state: dict[str, Any] = {}
        for key, value in pairs:
            inner = {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
            if repeated := state.keys() & inner.keys():
                raise place.error(f"'{min(repeated)}' is given twice", "keep one value")
            state.update(inner)
        return state

    try:
        state = json.loads(read_bytes(path), object_pairs_hook=flatten, parse_int=float)
    except (ValueError, RecursionError) as error:
        hint = "JSON is UTF-8, with double quotes, and has no comments and no comma at the end"
        raise Place(str(path), getattr(error, "lineno", 1)).error(
            f"malformed JSON: {getattr(error, 'msg', error)}", hint
        ) from None
    if not isinstance(state, dict):
        raise place.error("a state maps names to values", 'write {"name": value, ...}')
    return state
