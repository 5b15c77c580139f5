"""The plan, the demo that runs it, the colcon build, and the launch files."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from rosgraph_msgs.msg import Clock

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.processes import command, running

from ros_support import alive, descendants, needs_gazebo
from support import ANUNNAKI, ROOT, refusal, value_agents, write, write_profile

SUITE = ["guard", "monitor", "knowledge", "analyze", "plan", "execute", "recorder", "model_manager", "behavior_oracle"]


def test_the_plans():
    assert [process.name for process in bringup.assurance("rover")] == SUITE
    plan = {process.name: process for process in bringup.rover("twin", namespace="r1", shadow=True)}
    assert list(plan) == [*SUITE, "rover", "twin"]
    assert plan["guard"].parameters == {
        "life": plan["plan"].parameters["life"],
        "profile": str(ROOT / "config/rover.yaml"),
        "use_sim_time": False,
        "shadow": True,
    }
    assert {(process.namespace, process.remappings) for process in plan.values()} == {("/r1", (("/clock", "clock"),))}
    alone = {process.name: process.remappings for process in bringup.rover("twin", assured=False)}
    assert (list(alone), alone["rover"]) == (["model_manager", "rover", "twin"], (("cmd_vel_in", "cmd_vel"),))
    physical = bringup.rover("none")
    assert [process.name for process in physical] == [*SUITE, "rover"]
    assert (physical[1].parameters["use_sim_time"], ("battery", "battery_state") in physical[0].remappings) == (
        False,
        True,
    )


@pytest.mark.report("ros2/rclpy#1378")
def test_one_node_of_the_suite_follows_the_clock_and_the_twin_publishes_it_slowly(robot, stack):
    plan = bringup.rover("twin")
    assert [each.name for each in plan if each.parameters.get("use_sim_time")] == ["monitor"]
    clocks = robot.collect("/clock", Clock)
    stack.enter_context(running(plan[-1:]))
    robot.until(lambda: len(clocks) > 10)
    assert min(np.diff([each.clock.sec + each.clock.nanosec / 1e9 for each in clocks])) > 0.049


def test_the_body_and_the_bridge_are_chosen_by_what_is_installed(tmp_path, monkeypatch, capsys):
    def install(*names):
        for name in names:
            write(tmp_path, name, "").chmod(0o755)
        return bringup.rover(namespace="r1")[-1], capsys.readouterr().err

    for name, value in {"ANUNNAKI_GAZEBO": tmp_path, "PATH": tmp_path / "bin", "AMENT_PREFIX_PATH": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    last, said = install()
    assert (last.name, "sim:=twin" in said, "make gazebo" in refusal(bringup.rover, "gazebo")) == ("twin", True, True)
    ours, said = install("bin/gz", "lib/python3.11/site-packages/gz/transport14/__init__.py")
    assert (ours.name, "sim:=gazebo" in said) == ("bridge", True)
    theirs, _ = install("lib/ros_gz_bridge/parameter_bridge")
    assert command(theirs)[0] == str(tmp_path / "lib/ros_gz_bridge/parameter_bridge")
    assert theirs.arguments == ours.arguments
    assert "/gz/scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan" in theirs.arguments
    assert "/gz/cmd_vel@geometry_msgs/msg/Twist]gz.msgs.Twist" in theirs.arguments
    assert ("/gz/scan", "gz/scan") in theirs.remappings


def test_bad_input_starts_nothing(tmp_path):
    assert "did you mean 'rover'" in refusal(bringup.assurance, "rovr")
    assert "did you mean 'faults'" in refusal(bringup.rover, "twin", "rover", "fault")
    assert "did you mean 'gazebo'" in refusal(bringup.rover, "gazbo")
    assert "without the suite" in refusal(lambda: bringup.rover("none", assured=False))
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
    assert set(summary["tactics"]) == {"blind", "slow-down", "give-way", "stand-fast", "save-power"}
    assert not [event for event in events if event["state"] in ("failed", "latched")]
    speeds = "".join({0.0: "0", 0.15: "s", 0.4: "F"}.get(round(command.linear.x, 3), "") for command in base)
    # On its way up to the worker, the rover's own software sometimes halts for a frame.
    assert re.search("F{9}0{20}.*F{9}.*s{9}(0{1,9}s+)*0{20}.*s{9}.*F{9}", speeds), speeds


def test_at_a_terminal_the_demo_shows_the_tree_in_colour_and_a_summary(spawn, tmp_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = f"version: 1\nworld: {ROOT}/sim/worlds/site.yaml\nduration: 5\nevents: {{at: 0.5, battery: 0.2}}"
    ours, theirs = pty.openpty()
    colours = {"TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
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
    demo = [ANUNNAKI, "demo", "--json", "--no-assurance", "--scenario", "blackout"]
    result = subprocess.run(demo, capture_output=True, text=True, timeout=120)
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


def sourced(workspace, *words):
    return ["bash", "-c", f'cd {workspace} && source install/local_setup.sh && exec "$@"', "-", *map(str, words)]


def test_colcon_installs_everything_where_ros2_looks(workspace):
    ask = "from ament_index_python import get_package_prefix as prefix; print(prefix('anunnaki_ros'))"
    prefix = workspace / "install" / "anunnaki_ros"
    assert subprocess.check_output(sourced(workspace, sys.executable, "-c", ask), text=True).strip() == str(prefix)
    executables = {path.name for path in (prefix / "lib" / "anunnaki_ros").iterdir() if os.access(path, os.X_OK)}
    assert executables == {
        "anunnaki",
        *SUITE,
        "stages",
        "dashboard",
        "rover",
        "twin",
        "gazebo",
        "bridge",
        "camera",
        "weather",
    }
    share = prefix / "share" / "anunnaki_ros"
    for folder in ("launch", "config", "goal_models", "tactics", "models", "schemas", "sim"):
        for path in (path for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts):
            assert (share / path.relative_to(ROOT)).read_bytes() == path.read_bytes()
    plan = "from anunnaki_ros.nodes import bringup; print(bringup.rover('twin', 'patrol')[0].parameters['profile'])"
    found = subprocess.check_output(sourced(workspace, sys.executable, "-c", plan), text=True)
    assert found.strip() == str(share / "config" / "patrol.yaml")
    subprocess.run(sourced(workspace, prefix / "lib/anunnaki_ros/anunnaki", "check", found.strip()), check=True)


@pytest.mark.parametrize("sim", ["twin", "gazebo"])
def test_the_rover_launch_file(robot, spawn, request, sim):
    pytest.importorskip("launch_ros")
    if sim == "gazebo":
        needs_gazebo()
    workspace = request.getfixturevalue("workspace")
    launch = spawn(
        *sourced(workspace, "ros2", "launch", "--noninteractive", "anunnaki_ros", "rover.launch.py", f"sim:={sim}")
    )
    robot.until(lambda: robot.observer.truth.get("distance", 0) > 1, patience=120)
    robot.until(lambda: robot.observer.guard["message"] == "passing")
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
    nodes = descendants(launch.pid)
    for node in nodes:
        os.kill(node, signal.SIGKILL)
    robot.until(lambda: not any(map(alive, nodes)) and len(descendants(launch.pid)) == len(nodes))
    robot.moves_at(1)
    launch.send_signal(signal.SIGINT)
    robot.until(lambda: launch.poll() is not None and robot.base[-1] == Twist())
    assert launch.returncode == 0
