"""`anunnaki replay`"""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from anunnaki_ros.files import shipped
from anunnaki_ros.files.ahead import ahead
from anunnaki_ros.files.bag import open_bag
from anunnaki_ros.files.problems import Place, Problem, Report
from anunnaki_ros.mape.events import PUBLIC
from anunnaki_ros.mape.profile import read_profile
from anunnaki_ros.mape.readings import Reading, match_topics, readings


def _read(path: Path, profile_path: Path, namespace: str) -> Iterator[Sequence[Problem] | Reading]:
    """The bag's warnings, and then its readings."""
    profile, report = read_profile(profile_path), Report()
    with open_bag(path, report) as bag:
        agents = match_topics(bag, profile, namespace, report)
        yield list(report.warnings)
        yield from readings(bag, profile, agents)


def main(arguments: Namespace) -> int:
    profile, found = shipped.find(arguments.profile, "config"), False
    with ahead(Place(str(arguments.bag)), _read, arguments.bag, profile, arguments.namespace) as read:
        # These load while the bag is being opened.
        from anunnaki_ros.mape.replay import Rerun, replay
        from anunnaki_ros.mape.rulebook import load_rulebook

        rulebook = load_rulebook(profile)
        for warning in (*rulebook.warnings, *next(read)):
            print(warning, file=sys.stderr)
        for event in (event for event in replay(read, Rerun(rulebook)) if event.event in PUBLIC):
            found |= event.state == "failed" or (event.state == "violated" and event.id in rulebook.graph.roots)
            if not arguments.json:
                print(f"{event.t:9.3f}  {event}")
            elif event.event != "stop" or arguments.stops:
                print(json.dumps(event.record()))
    return int(found and arguments.strict)
