"""`anunnaki run`"""

from __future__ import annotations

import signal
import sys
import time
from argparse import Namespace

import anunnaki_ros.nodes.shell  # noqa: F401 - without ROS, say so once and start nothing
from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.processes import running


def main(arguments: Namespace) -> int:
    plan = bringup.assurance(arguments.profile, arguments.shadow, arguments.use_sim_time, arguments.namespace)
    ending: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: ending.append(number))
    dead: set[str] = set()
    with running(plan) as children:
        # With a stage dead the guard must stay, since it is what keeps telling the base to stand.
        while not ending and "guard" not in dead:
            time.sleep(0.1)
            for name, child in children.items():
                if name not in dead and child.poll() is not None:
                    dead.add(name)
                    print(f"{name} ended with status {child.returncode}; restart the suite to go on", file=sys.stderr)
    return int(bool(dead))
