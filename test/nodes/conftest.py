import os
import subprocess
import sys
from pathlib import Path

import pytest

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.observer import observing
from anunnaki_ros.nodes.processes import private_domain, running

from ros_support import Robot


@pytest.fixture
def domain(stack, monkeypatch):
    """A DDS domain of the test's own, on loopback."""
    for name, value in stack.enter_context(private_domain()).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def robot(domain, stack):
    return Robot(stack.enter_context(observing()))


@pytest.fixture
def log(tmp_path_factory, stack):
    """The file of all that the suite prints. `capfd` would lose a line that is written while it is being read."""
    path = tmp_path_factory.mktemp("log") / "suite.log"
    stack.callback(lambda: print(path.read_text(errors="replace"), file=sys.stderr))
    return path


@pytest.fixture
def suite(domain, stack, log):
    """Starts the real nodes from the bring-up plan, and returns their processes by name."""
    output = stack.enter_context(log.open("ab"))
    return lambda profile, **options: stack.enter_context(running(bringup.assurance(str(profile), **options), output))


@pytest.fixture
def spawn(domain, stack):
    def spawn(*command, **options):
        process = subprocess.Popen([*map(str, command)], env=os.environ | options.pop("env", {}), **options)
        stack.callback(process.wait, 20)
        stack.callback(process.terminate)
        return process

    return spawn


@pytest.fixture
def managed(spawn):
    return spawn(sys.executable, Path(__file__).with_name("managed.py"))
