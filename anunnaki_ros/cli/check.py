"""`anunnaki check`"""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path

from anunnaki_ros.files.problems import InputError, Place, Report
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.files.xml import parse_xml
from anunnaki_ros.files.yaml import is_yaml, parse_yaml
from anunnaki_ros.goals.graph import GoalGraph, load_graph
from anunnaki_ros.goals.library import READERS
from anunnaki_ros.logic.functions import VERDICT_PROBES
from anunnaki_ros.mape.detectors import check_detector
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.mape.tactics import check_escalation, load_tactics


def main(arguments: Namespace) -> int:
    sources, report = Sources(), Report()
    contents = {path: sources.read(path) for path in arguments.files}  # a file that cannot be read is unusable input
    graphs, tactic_files = [], []
    try:
        for path, data in contents.items():
            with report.collecting():
                if is_yaml(path):
                    _check_yaml(path, data, report)
                elif parse_xml(data, path, (*READERS, "tactics")).name == "tactics":
                    tactic_files.append(path)
                else:
                    graphs.append(_check_model(path, sources, report))
        _check_tactics(tactic_files, graphs, sources, report)
    except InputError:
        pass  # the report is full
    problems = [*report.errors, *report.warnings]
    for problem in problems:
        print(problem, file=sys.stderr)
    if arguments.json:
        records = [
            {**vars(problem.place), "message": problem.message, "hint": problem.hint, "warning": problem.warning}
            for problem in problems
        ]
        print(json.dumps({"problems": records}))
    return 1 if report.errors else 0


def _check_yaml(path: Path, data: bytes, report: Report) -> None:
    keys = parse_yaml(data, Place(str(path), 1), "file").mapping()
    if "goal_models" not in keys and keys.keys() & {"network", "layout"}:
        from anunnaki_ros.vision import model, oracle

        (oracle.Oracle if "limits" in keys else model.Model)(path)
        return
    if "goal_models" not in keys and keys.keys() & {"effects", "categories"}:
        from anunnaki_ros.search.spec import read_spec

        read_spec(path)
        return
    if not keys.keys() & {"world", "duration", "waypoints"}:
        rulebook = load_rulebook(path)
        report.warnings.update(dict.fromkeys(rulebook.warnings))
        for detector in rulebook.profile.detectors.values():
            check_detector(detector, report)
        return
    from anunnaki_ros.rover import hardware, scenario  # they need OpenCV, which a profile does not

    if "waypoints" not in keys:
        scenario.read_scenario(path)
    elif keys.keys() & {"start", "props"}:
        scenario.read_world(path)
    else:
        hardware.read_hardware(path)


def _check_model(path: Path, sources: Sources, report: Report) -> GoalGraph:
    own = Report()  # another file's errors must not cut this one's check short
    graph = load_graph([(path, None)], sources, own)
    report.warnings.update(own.warnings)
    report.errors.update(dict.fromkeys(graph.doubts))
    return graph


def _check_tactics(files: list[Path], graphs: list[GoalGraph], sources: Sources, report: Report) -> None:
    """Tactic files that are named together are checked together, and against the models named with them."""
    tactics = load_tactics([(path, None) for path in files], sources, report)
    if report.errors:
        return
    check_escalation(tactics, report)
    for expression in (each for tactic in tactics.values() for each in tactic.conditions().values()):
        for name in (name.name for name in expression.names() if name.probe in VERDICT_PROBES):
            if graphs and not any(name in graph.names for graph in graphs):
                with report.collecting():
                    graphs[0].label(name, expression.place)
