"""The plan, the demo that runs it, the colcon build, and the launch files."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import pytest
from geometry_msgs.msg import Twist

from anunnaki_ros.nodes import bringup

from support import ANUNNAKI, ROOT, refusal, value_agents, write, write_profile

SUITE = ["guard", "monitor", "knowledge", "analyze", "plan", "execute"]


def test_the_plans():
    assert [process.name for process in bringup.assurance("rover")] == SUITE
    plan = {process.name: process for process in bringup.rover(namespace="r1", shadow=True)}
    assert list(plan) == [*SUITE, "rover", "twin"]
    assert plan["guard"].parameters == {
        "profile": str(ROOT / "config/rover.yaml"),
        "use_sim_time": True,
        "shadow": True,
    }
    assert {(process.namespace, process.remappings) for process in plan.values()} == {("/r1", (("/clock", "clock"),))}
    alone = bringup.rover(assured=False)
    assert [(process.name, process.remappings) for process in alone] == [
        ("rover", (("cmd_vel_in", "cmd_vel"),)),
        ("twin", ()),
    ]


def test_bad_input_starts_nothing(tmp_path):
    assert "did you mean 'rover'" in refusal(bringup.assurance, "rovr")
    assert "did you mean 'faults'" in refusal(bringup.rover, "rover", "fault")
    assert "not a valid ROS name" in refusal(bringup.assurance, "rover", False, False, "r-1")
    path = write_profile(tmp_path, '<goal id="G" utility="a"/>', agents=value_agents("a", type="my_msgs/Thing"))
    assert "my_msgs/msg/Thing is not installed" in refusal(bringup.assurance, str(path))


def test_the_demo_slows_stops_and_resumes_with_no_collision(robot, spawn):
    base = robot.collect("cmd_vel", Twist, 1000)
    demo = spawn(ANUNNAKI, "demo", "--json", "--domain", os.environ["ROS_DOMAIN_ID"], stdout=subprocess.PIPE, text=True)
    robot.until(lambda: demo.poll() is not None, patience=120)
    *events, summary = map(json.loads, demo.communicate()[0].splitlines())
    assert (demo.returncode, summary["collisions"]) == (0, 0)
    assert summary["distance"] > 4
    assert set(summary["tactics"]) == {"blind", "slow-down", "give-way", "save-power"}
    assert not [event for event in events if event["state"] in ("failed", "latched")]
    speeds = "".join({0.0: "0", 0.15: "s", 0.4: "F"}.get(round(command.linear.x, 3), "") for command in base)
    assert re.search("F{9}0{20}.*F{9}.*s{9}0{20}.*s{9}.*F{9}", speeds)


def test_at_a_terminal_the_demo_shows_the_tree_in_colour_and_a_summary(spawn, tmp_path):
    text = f"version: 1\nworld: {ROOT}/sim/worlds/site.yaml\nduration: 2\nevents: {{at: 0.5, battery: 0.2}}"
    ours, theirs = pty.openpty()
    colours = {"TERM": "xterm", "COLUMNS": "120", "LINES": "40", "NO_COLOR": ""}
    demo = spawn(ANUNNAKI, "demo", "--scenario", write(tmp_path, "short.yaml", text), stdout=theirs, env=colours)
    os.close(theirs)
    screen = b""
    with pytest.raises(OSError, match="Input/output"), os.fdopen(ours, "rb", 0) as terminal:  # a terminal's end of file
        while True:
            screen += terminal.read(65536)
    assert demo.wait(10) == 0
    assert re.search(rb"\x1b\[32msatisfied +1.00 +G1\x1b\[0m The rover is safe", screen)
    assert b"tactic save-power started: O2 is present: battery.charge = 0.2" in screen
    assert b"0 collisions." in screen


def test_without_assurance_the_demo_collides(domain):
    command = [ANUNNAKI, "demo", "--json", "--no-assurance", "--scenario", "range-dropout"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["collisions"] > 0, summary["tactics"]) == (1, True, [])


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """A colcon workspace with the package built, and its sources gone."""
    folder = tmp_path_factory.mktemp("workspace")
    unwanted = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "install", "log")
    shutil.copytree(ROOT, folder / "src" / "anunnaki_ros", ignore=unwanted)
    subprocess.run(
        [sys.executable, "-m", "colcon", "build", "--event-handlers", "console_direct-"],
        cwd=folder,
        check=True,
        timeout=300,
    )
    shutil.rmtree(folder / "src")
    return folder


def sourced(workspace, *command):
    return ["bash", "-c", f'cd {workspace} && source install/local_setup.sh && exec "$@"', "-", *map(str, command)]


def test_colcon_installs_everything_where_ros2_looks(workspace):
    ask = "from ament_index_python import get_package_prefix as prefix; print(prefix('anunnaki_ros'))"
    prefix = workspace / "install" / "anunnaki_ros"
    assert subprocess.check_output(sourced(workspace, sys.executable, "-c", ask), text=True).strip() == str(prefix)
    executables = {path.name for path in (prefix / "lib" / "anunnaki_ros").iterdir() if os.access(path, os.X_OK)}
    assert executables == {"anunnaki", *(process.name for process in bringup.rover())}
    share = prefix / "share" / "anunnaki_ros"
    for folder in ("launch", "config", "goal_models", "tactics", "sim"):
        for path in (path for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts):
            assert (share / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    plan = "from anunnaki_ros.nodes import bringup; print(bringup.rover('patrol')[0].parameters['profile'])"
    found = subprocess.check_output(sourced(workspace, sys.executable, "-c", plan), text=True)
    assert found.strip() == str(share / "config" / "patrol.yaml")
    subprocess.run(sourced(workspace, prefix / "lib/anunnaki_ros/anunnaki", "check", found.strip()), check=True)


def test_the_rover_launch_file(robot, spawn, request):
    pytest.importorskip("launch_ros")
    workspace = request.getfixturevalue("workspace")
    launch = spawn(*sourced(workspace, "ros2", "launch", "--noninteractive", "anunnaki_ros", "rover.launch.py"))
    robot.until(lambda: robot.observer.truth.get("distance", 0) > 1, patience=60)
    assert robot.observer.guard["message"] == "passing"
    launch.send_signal(signal.SIGINT)
    assert launch.wait(30) == 0


def test_the_assurance_launch_file(robot, spawn, request, tmp_path):
    pytest.importorskip("launch_ros")
    workspace = request.getfixturevalue("workspace")
    profile = write_profile(
        tmp_path / "my robot: #1", '<goal id="G" utility="ok"/>', agents=value_agents("ok", timeout=1)
    )
    arguments = ["anunnaki_ros", "assurance.launch.py", f"profile:={profile}", "namespace:=r1"]
    launch = spawn(*sourced(workspace, "ros2", "launch", "--noninteractive", *arguments))
    robot.report(**{"r1/ok": True})
    robot.drive(prefix="r1/")
    robot.moves_at(1)
    launch.send_signal(signal.SIGINT)
    robot.until(lambda: launch.poll() is not None and robot.base[-1] == Twist())
    assert launch.returncode == 0
