import json
import math
import signal
import subprocess

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from anunnaki_ros.mape import messages
from anunnaki_ros.nodes import topics

from ros_support import alive, descendants
from support import ANUNNAKI, value_agents, write_profile


@pytest.fixture
def profile(robot, tmp_path):
    def profile(**guard):
        robot.report(ok=True)
        folder = tmp_path / 'a "robot": é #1'
        return write_profile(folder, '<goal id="G" utility="ok"/>', agents=value_agents("ok", timeout=1), guard=guard)

    return profile


def test_a_hung_or_dead_stage_stops_the_robot(robot, suite, profile):
    children = suite(profile())
    robot.drive()
    for name in ("monitor", "knowledge", "analyze", "plan", "execute"):
        robot.moves_at(1)
        robot.until(lambda: robot.observer.guard.get("message") == "passing")
        children[name].send_signal(signal.SIGSTOP)
        try:
            robot.stands("the lease has expired", count=5)
        finally:
            children[name].send_signal(signal.SIGCONT)
    robot.moves_at(1)
    children["monitor"].kill()
    robot.stands("the lease has expired")
    robot.until(lambda: robot.observer.goals["G"]["message"] == "unknown")
    robot.knows(ok=None)
    assert not robot.call("reset")[0]


@pytest.mark.report("ros-teleop/twist_mux#42")
def test_limits_bad_commands_and_the_operator(robot, suite, profile):
    suite(path := profile(max_speed=0.5, manual_input="joy"))
    robot.report(ok=None)
    robot.drive(1.0, 0.4)
    robot.stands("waiting for ok")
    robot.report(ok=True)
    robot.moves_at(0.5)
    assert robot.base[-1].angular.z == pytest.approx(0.2)

    robot.drive(math.nan)
    robot.stands("not finite")
    robot.streams["cmd_vel_in"] = None
    robot.stands("no command")
    robot.drive()
    for kind in (
        messages.Tick,
        messages.Observation,
        messages.State,
        messages.Analysis,
        messages.Decision,
        messages.Permit,
    ):
        robot.streams[topics.hop(kind)[0]] = String(data='{"version": 1, "tick": []}')
    robot.until(
        lambda: all(
            robot.publisher(topic, String).get_subscription_count() for topic in robot.streams if "hop" in topic
        )
    )
    robot.moves_at(0.5)
    robot.streams = {topic: message for topic, message in robot.streams.items() if "hop" not in topic}

    robot.report(ok=False)
    robot.stands("latched until a reset")
    robot.streams["joy"] = robot.streams["cmd_vel_in"]
    robot.moves_at(0.1)
    assert robot.call("stop")[0]
    robot.stands("stopped by the operator")
    robot.streams["joy"] = None
    assert robot.call("reset") == (False, "refused: G is violated: ok.ok = False")
    robot.report(ok=True)
    robot.until(lambda: robot.observer.goals["G"]["message"] == "satisfied")
    reset = subprocess.Popen([ANUNNAKI, "reset"], stdout=subprocess.PIPE, text=True, cwd=path.parent)
    robot.until(lambda: reset.poll() is not None)
    assert (reset.communicate()[0], reset.returncode) == ("reset the default stop, the operator's stop\n", 0)
    robot.moves_at(0.5)


@pytest.mark.report("ros-visualization/interactive_markers#88")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_however_run_ends_the_last_command_is_a_zero_and_no_node_is_left(robot, spawn, profile, ending):
    run = spawn(ANUNNAKI, "run", "--profile", profile())
    robot.drive()
    robot.moves_at(1)
    nodes = descendants(run.pid)
    assert len(nodes) == 7
    run.send_signal(ending)
    robot.until(lambda: not any(map(alive, nodes)))
    robot.until(lambda: robot.base[-1] == Twist())
    assert run.wait(10) == (0 if ending == signal.SIGINT else -ending)


@pytest.mark.parametrize("composed", [False, True])
def test_every_node_ends_cleanly(robot, suite, profile, log, composed):
    children = suite(profile(), composed=composed)
    robot.drive()
    robot.moves_at(1)
    children.end()
    assert ({child.returncode for child in children.values()}, "Traceback" in log.read_text()) == ({0}, False)


def test_what_dds_prints_stays_out_of_a_commands_answer(robot, suite, profile, tmp_path, monkeypatch):
    """Fast DDS logs to standard output, as it does here of a profile that is not there."""
    suite(profile())
    robot.drive()
    robot.moves_at(1)
    for name in ("FASTRTPS", "FASTDDS"):
        monkeypatch.setenv(f"{name}_DEFAULT_PROFILES_FILE", str(tmp_path / "gone.xml"))
    status, out, err = robot.runs("query")
    assert (status, json.loads(out)["values"]["ok.ok"], "XMLPARSER" in err) == (0, True, True)


def test_a_second_suite_stops_the_robot(robot, suite, profile):
    first = suite(path := profile())
    robot.drive()
    robot.moves_at(1)
    second = suite(path)
    robot.until(
        lambda: robot.node.count_publishers("cmd_vel") == 2 and "second suite" in robot.observer.guard["reasons"]
    )
    robot.until(lambda: robot.node.count_publishers(topics.hop(messages.Analysis)[0]) == 2)
    robot.stands("a second suite is running")
    assert [child.poll() for child in (*first.values(), *second.values())] == [None] * 14


def test_two_robots_under_two_namespaces_do_not_meet(robot, suite, profile):
    path = profile()
    for name, ok in (("left", True), ("right", False)):
        suite(path, namespace=name)
        robot.report(**{f"{name}/ok": ok})
    robot.streams["right/cmd_vel_in"] = lambda: robot.streams["left/cmd_vel_in"]
    right = robot.collect("right/cmd_vel", Twist)
    robot.drive(prefix="left/")
    robot.moves_at(1)
    robot.until(lambda: len(right) > 40)
    assert all(command == Twist() for command in right)
    robot.moves_at(1)


def test_stamped_commands_and_a_simulated_clock_that_stalls(robot, suite, profile):
    suite(profile(stamped=True), use_sim_time=True)
    clock, command, base = Clock(), TwistStamped(), robot.collect("cmd_vel", TwistStamped)
    clock.clock.sec, command.header.frame_id, command.twist.linear.x = 7, "base_link", 0.5

    def advance():
        clock.clock.nanosec += 1000
        return clock

    robot.streams.update({"/clock": advance, "cmd_vel_in": command})
    robot.until(lambda: base and base[-1].twist.linear.x == 0.5 and base[-1].header.stamp.sec == 7)
    assert base[-1].header.frame_id == "base_link"
    robot.streams["/clock"] = clock
    robot.until(lambda: base[-1].twist == Twist() and "clock stands still" in robot.observer.guard["reasons"])


@pytest.mark.report("ros-teleop/twist_mux#50")
def test_twist_against_twist_stamped_is_named(robot, suite, profile):
    suite(profile(stamped=True))
    robot.drive()
    robot.until(lambda: "is used as geometry_msgs/msg/Twist by" in robot.observer.guard.get("reasons", ""))
    assert robot.base == []
