"""Faults are planted in a live graph, and `doctor` and the guard must name each."""

import itertools
import json
import re
import time

import onnxruntime
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, Image, Range
from std_msgs.msg import Bool, Float64, String

from anunnaki_ros.mape.profile import read_profile
from anunnaki_ros.nodes import topics
from anunnaki_ros.preflight import inference

from support import ALWAYS, ROOT, value_agents, write_profile

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.fixture
def node(robot, stack):
    """Makes a node of that name, with topics that it hears and ones that it may publish on."""

    def node(name, hears=(), sends=()):
        made = rclpy.create_node(name, context=robot.node.context, start_parameter_services=False)
        stack.callback(made.destroy_node)
        for topic, kind, *qos in hears:
            made.create_subscription(kind, topic, lambda message: None, *qos or [1])
        for topic in sends:
            made.create_publisher(Twist, topic, 1)
        return made

    return node


def test_each_planted_fault_is_named_with_its_mend(robot, node, managed, tmp_path):
    agents = value_agents("good", "goood", "mute", "slow", "mode", timeout=0.4)
    agents |= value_agents("count", type="std_msgs/Int32") | value_agents("map", timeout="never")
    agents |= {
        "typo": {"topic": "good", "signals": {"x": "msg.dta"}},
        "battery": {"topic": "battery", "signals": {"charge": {"value": "msg.percentage", "range": [0, 1]}}},
        "sonar": {"topic": "sonar"},
        "late": {"topic": "late"},
        "camera": {"topic": "camera", "timeout": 2},
    }
    actions = """
        <set knob="gap" value="wide"/> <set knob="fine" value="2"/>
        <call service="sirens" type="std_srvs/srv/SetBool"/> <call service="siren" type="std_srvs/srv/Trigger"/>
        <lifecycle node="manager" transition="activate"/> <lifecycle node="managed" transition="activate"/>
        <publish topic="lamp" type="std_msgs/msg/Bool"/> <publish topic="horn" type="std_msgs/msg/Bool"/>
        <call service="grumpy" type="std_srvs/srv/Trigger"/>"""
    parameters = {"gap": "managed/gap", "fine": "managed/retries", "a": "managed/eagre", "b": "planner/gap"}
    parameters["c"] = "managed/start_type_description_service"
    profile = write_profile(
        tmp_path,
        ALWAYS,
        f'<tactic id="t"><when>good > 1</when>{actions}</tactic>',
        agents=agents,
        knobs={name: {"parameter": parameter} for name, parameter in parameters.items()},
        detectors={"detector": {"camera": "camera", "models": [str(ROOT / "models/detector.yaml")]}},
    )
    node("base", hears=[("cmd_vel", Twist, LATCHED), ("cmd_vel_joy", Twist), ("sonar", Range)])
    node("teleop", sends=["cmd_vel"])
    node("joystick", sends=["cmd_vel_joy"])
    node("rosbag2_recorder", hears=[("cmd_vel", Twist), ("cmd_vel_nav", Twist)])
    node("planner_of_paths", sends=["cmd_vel_nav"]).create_publisher(TwistStamped, "cmd_vel_in", 1)
    frames, beats = itertools.count(1), itertools.count()

    def frame():
        image = Image(encoding="bayer_rggb8", height=2, width=2, step=2, data=bytes(4))
        image.header.stamp.sec = next(number for number in frames if number % 5 in (0, 1))
        return image

    def late():
        echo = Range()
        echo.header.stamp.sec, echo.header.stamp.nanosec = divmod(time.time_ns() - 20 * 10**9, 10**9)
        return echo

    stuck = Range()
    stuck.header.stamp.sec = 5
    for topic, kind in (("camera", Image), ("sonar", Range), ("late", Range)):
        robot.publisher(topic, kind, qos_profile_sensor_data)
    for topic in ("mute", "map"):
        robot.publisher(topic, Float64)
    robot.publisher("mode", String, LATCHED).publish(String(data="auto"))
    slow = robot.publisher("slow", Bool)
    robot.report(good=1.0, count=1.0)
    robot.streams |= {"camera": frame, "sonar": stuck, "late": late, "battery": BatteryState(percentage=80.0)}
    robot.streams["good"] = lambda: (next(beats) % 12 or slow.publish(Bool()), Float64(data=1.0))[1]
    robot.until(lambda: robot.node.count_publishers("managed/state"))

    status, out, _ = robot.runs("doctor", "--profile", profile, "--json", "--seconds", 5)
    problems = json.loads(out)["problems"]
    said = [f"{each['message']} | {each['hint']}" for each in problems]
    wanted = [
        r"nothing publishes /goood.*did you mean '/good'",
        r"mute has a publisher, but nothing came",
        r"slow was silent for .* \| write timeout",
        r"mode is latched and came once.*timeout: never",
        r"count carries std_msgs/msg/Float64, not std_msgs/msg/Int32",
        r"nothing came on map, and by its QoS.*transient_local",
        r"cannot read typo.x.*did you mean 'data'",
        r"battery.charge is 80.0, which is outside its range",
        r"stamp on sonar does not advance",
        r"messages on late are 20\.\d+ s old",
        r"QoS, /base hears nothing from /anunnaki_\d+ on /sonar: Best effort",
        r"QoS, /base hears nothing from the guard on /cmd_vel: Volatile",
        r"(5\d|6\d)% of the frames on camera are lost.*net.core.rmem_max=4194304",
        r"detector cannot use /camera: .*bayer_rggb8",
        r"cmd_vel_in is used as geometry_msgs/msg/TwistStamped by /planner_of_paths.*stamped: true",
        r"/teleop publishes on /cmd_vel, which reaches the base around the guard \| remap its /cmd_vel to /cmd_vel_in",
        r"/joystick publishes on /cmd_vel_joy, which reaches the base around the guard through /base",
        r"gap of /managed cannot take that.*0.3",
        r"/managed has no parameter eagre.*did you mean 'eager'",
        r"no node /planner answers",
        r"start_type_description_service",  # read-only, and absent on Humble
        r"there is no service /sirens.*did you mean '/siren'",
        r"/siren is a std_srvs/srv/SetBool, not",
        r"no lifecycle node /manager.*did you mean '/managed'",
        r"/lamp is heard as std_msgs/msg/ColorRGBA",
        r"nothing listens on /horn",
    ]
    assert [each for each in wanted if not any(re.search(each, line) for line in said)] == [], said
    unplanted = [line for line, each in zip(said, problems, strict=True) if not each["warning"]]
    assert [line for line in unplanted if not any(re.search(each, line) for each in wanted)] == []
    assert sum("s old" in line for line in said) == 1
    assert (status, all(each["hint"] for each in problems)) == (1, True)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_fails_or_is_missing_and_a_slow_network_are_named(tmp_path, monkeypatch):
    def findings(timeout=5):
        agents = {"boxes": {"topic": "detector/boxes", "timeout": timeout}}
        detectors = {"detector": {"camera": "camera", "models": [str(ROOT / "models/detector.yaml")]}}
        profile = read_profile(write_profile(tmp_path, ALWAYS, agents=agents, detectors=detectors))
        return "; ".join(map(str, inference.examine(profile.detectors["detector"], profile, "", [])))

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this onnxruntime has CUDA")
    monkeypatch.setattr(inference, "GPU_SIGNS", [tmp_path / "nvidia0"])
    assert (findings(), "over the timeout for detector/boxes" in findings(1e-6)) == ("", True)
    (tmp_path / "nvidia0").touch()
    assert "install onnxruntime-gpu" in findings()
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    assert "yaml: it runs on CPUExecutionProvider, since CUDAExecutionProvider failed" in findings()


def test_the_running_guard_raises_an_error_for_each_way_around_it(robot, suite, node, tmp_path):
    suite(write_profile(tmp_path, ALWAYS, agents={}), composed=True)
    reports, health = (robot.collect(topic, DiagnosticArray) for topic in (topics.GUARD, topics.HEALTH))

    def says(text):
        def fits(status, words):
            return status.name == "guard" and (status.level == status.ERROR) == bool(text) and text in words

        health.clear()
        robot.until(lambda: reports and fits(reports[-1].status[0], robot.observer.guard["reasons"]))
        robot.until(lambda: any(fits(each.status[0], each.status[0].message) for each in health))

    robot.drive()
    robot.moves_at(1)
    early = node("base", hears=[("cmd_vel_in", Twist)])
    says("/base listens ahead of it on /cmd_vel_in")
    early.destroy_subscription(next(early.subscriptions))
    node("mux", hears=[("cmd_vel", Twist)], sends=["wheels/cmd_vel"])
    node("wheels", hears=[("wheels/cmd_vel", Twist)], sends=["wheels/measured"])
    node("filter", hears=[("wheels/measured", Twist), ("gps/velocity", Twist)])
    node("gps", sends=["gps/velocity"])
    node("planner", hears=[("cmd_vel", Twist), ("gps/velocity", Twist)], sends=["cmd_vel_in"])
    says("")
    node("docking", sends=["wheels/cmd_vel"])
    says("/docking publishes on /wheels/cmd_vel, which reaches the base around the guard")
    node("teleop", sends=["cmd_vel"])
    says("/teleop publishes on /cmd_vel, which reaches the base around the guard")
