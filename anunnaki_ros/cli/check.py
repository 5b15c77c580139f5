"""`anunnaki check`"""

from __future__ import annotations

import importlib.util
import json
import sys
from argparse import Namespace
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import InputError, Place, Report
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.files.xml import parse_xml
from anunnaki_ros.files.yaml import is_yaml, parse_yaml
from anunnaki_ros.goals.foreign.draft import merged
from anunnaki_ros.goals.foreign.reading import is_foreign, read_foreign
from anunnaki_ros.goals.graph import GoalGraph, link_models
from anunnaki_ros.goals.library import READERS, Library
from anunnaki_ros.goals.model import Model
from anunnaki_ros.logic.functions import VERDICT_PROBES
from anunnaki_ros.mape.detectors import check_cards
from anunnaki_ros.mape.rulebook import Rulebook, load_rulebook
from anunnaki_ros.mape.tactics import check_escalation, load_tactics


def main(arguments: Namespace) -> int:
    if not 0 < arguments.seconds <= 86_400:
        raise Place("--seconds").error("it must be above 0, and at most a day")
    sources, report = Sources(), Report()
    paths = [shipped.find(str(each), "config", "models", "sim/scenarios", "sim/worlds") for each in arguments.files]
    contents = {path: sources.read(path) for path in paths}  # a file that cannot be read is unusable input
    graphs, rulebooks, tactic_files, foreign = [], [], [], []
    try:
        for path, data in contents.items():
            with report.collecting():
                if is_foreign(data, path):
                    foreign.append(path)
                elif is_yaml(path):
                    rulebooks += _check_yaml(path, data, report)
                elif parse_xml(data, path, (*READERS, "tactics")).name == "tactics":
                    tactic_files.append(path)
                else:
                    graphs.append(_check_model(path, sources, report))
        with report.collecting():
            for case in read_foreign(foreign, sources, own := Report()):
                report.warnings.update(own.warnings)
                graphs.append(_check_model(merged(case), sources, report))
        _check_tactics(tactic_files, graphs, sources, report)
    except InputError:
        pass  # the report is full
    if arguments.coverage and not (rulebooks or report.errors):
        raise Place("--coverage").error("it needs a profile", "that is what ties tactics and signals to the models")
    proofs = _prove(graphs, rulebooks, arguments, report)
    problems = [*report.errors, *report.warnings]
    for problem in problems:
        print(problem, file=sys.stderr)
    if arguments.json:
        records = [problem.record() for problem in problems]
        print(json.dumps({"problems": records, **({"coverage": proofs} if proofs else {})}))
    elif arguments.coverage:
        for proof in (proof for proof in proofs if proof["result"] == "proved"):
            print(f"{proof['file']}: proved: a tactic answers every state in which a root fails")
            print(*(f"  {line}" for line in proof["abstractions"]), sep="\n")
    return 1 if report.errors else 0


def _prove(
    graphs: list[GoalGraph], rulebooks: list[Rulebook], arguments: Namespace, report: Report
) -> list[dict[str, Any]]:
    """Unless a proof is demanded, what the solver finds is a warning: the default stop stands behind all tactics."""
    if not (graphs or rulebooks):
        return []
    if not (arguments.coverage or importlib.util.find_spec("z3")):
        report.warn(Place(str(arguments.files[0])), "nothing was proved, since z3 is missing", "pip install z3-solver")
        return []
    from anunnaki_ros.proof.review import review_model, review_profile

    reviews = {str(each.profile.path): review_profile(each, arguments.seconds) for each in rulebooks}
    found = [problem for graph in graphs for problem in review_model(graph, arguments.seconds)]
    for problem in (*found, *(problem for review in reviews.values() for problem in review.problems)):
        (report.errors if arguments.coverage else report.warnings)[replace(problem, warning=not arguments.coverage)] = (
            None
        )
    return [
        {"file": file, "result": review.coverage, "state": review.state, "abstractions": review.abstractions}
        for file, review in reviews.items()
    ]


def _check_yaml(path: Path, data: bytes, report: Report) -> list[Rulebook]:
    """Returns it, if it is a profile."""
    keys = parse_yaml(data, Place(str(path), 1), "file").mapping()
    if "goal_models" not in keys and keys.keys() & {"network", "layout"}:
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            try:
                apart.submit(_run_card, path, "limits" in keys).result()
            except BrokenExecutor:
                raise Place(str(path)).error("the network crashed onnxruntime") from None
        return []
    if "goal_models" not in keys and keys.keys() & {"effects", "categories"}:
        from anunnaki_ros.search.spec import read_spec

        read_spec(path)
        return []
    if not keys.keys() & {"world", "duration", "waypoints"}:
        rulebook = load_rulebook(path)
        report.warnings.update(dict.fromkeys(rulebook.warnings))
        for detector in rulebook.profile.detectors.values():
            check_cards(detector, report)
        return [rulebook]
    from anunnaki_ros.rover import hardware, scenario  # they need OpenCV, which a profile does not

    if "waypoints" not in keys:
        scenario.read_scenario(path)
    elif keys.keys() & {"start", "props"}:
        scenario.read_world(path)
    else:
        hardware.read_hardware(path)
    return []


def _run_card(path: Path, is_oracle: bool) -> None:
    """In a process of its own, since a bad network or GPU driver can take onnxruntime down."""
    from anunnaki_ros.vision import model, oracle

    (oracle.Oracle if is_oracle else model.Model)(path)


def _check_model(model: Path | Model, sources: Sources, report: Report) -> GoalGraph:
    own = Report()  # another file's errors must not cut this one's check short
    library = Library(sources, own)
    with own.collecting():
        listed = [library.read(model) if isinstance(model, Path) else library.add(model)]
    own.raise_errors()
    graph = link_models(library, listed, sources, own)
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
