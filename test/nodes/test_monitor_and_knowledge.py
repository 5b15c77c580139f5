import json
import math
import subprocess
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image, Imu, LaserScan
from std_msgs.msg import Bool, Float64

from anunnaki_ros.files.bag import open_bag
from anunnaki_ros.files.problems import Report
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.interfaces import interface

from support import ALWAYS, ANUNNAKI, EXAMPLES, kaos, outside_bag, value_agents, write, write_profile


@pytest.mark.report("nasa/ogma#592")
@pytest.mark.report("ros2/rmw_dds_common#84")
def test_the_monitor_matches_qos_and_follows_publishers_that_come_and_go(robot, suite, tmp_path):
    agents = value_agents("late", timeout=0.5) | value_agents("latched", timeout="never")
    robot.publisher("latched", Bool, topics.LATCHED).publish(Bool(data=True))
    suite(write_profile(tmp_path, ALWAYS, agents=agents))
    robot.knows(latched=True, late=None)
    for value, qos in [(1.0, 10), (2.0, qos_profile_sensor_data), (True, 10)]:  # the last is of another type
        robot.publisher("late", Bool if value is True else Float64, qos)
        robot.report(late=value)
        robot.knows(late=value)
        robot.unplug("late")
        robot.knows(late=None, latched=True)


def test_fields_arrays_rates_ages_and_misfits(robot, suite, tmp_path):
    def signal(name, text, **keys):
        return {name: {"topic": name, "signals": {name: text}, "timeout": 1, **keys}}

    agents = {
        **signal("scan", "nearest_range(msg)"),
        **signal("imu", "msg.linear_acceleration_covariance[4] + msg.orientation.w"),
        **signal("health", "max(msg.status.level)"),
        **signal("typo", "msg.dta"),
        **signal("mistyped", "msg.data", type="std_msgs/String"),
        "camera": {"topic": "camera", "timeout": 1},
    }
    suite(write_profile(tmp_path, ALWAYS, agents=agents))
    frame = Image(data=bytes(30_000))

    def next_frame():
        frame.header.stamp.sec += 1
        return frame

    robot.report(typo=1.0, mistyped=1.0)
    robot.streams.update(
        scan=LaserScan(ranges=[0.0, math.nan, math.inf], range_max=4.0),
        imu=Imu(linear_acceleration_covariance=[float(n) for n in range(9)]),
        health=DiagnosticArray(status=[DiagnosticStatus(), DiagnosticStatus(level=DiagnosticStatus.ERROR)]),
        camera=next_frame,
    )
    robot.knows(scan="Infinity", imu=5.0, health=2, typo=None, mistyped=None)
    robot.until(lambda: 10 < (robot.query()["values"]["rate(camera)"] or 0) < 25)
    robot.until(lambda: "did you mean 'data'" in robot.query()["agents"]["typo"]["problem"])
    robot.until(lambda: "carries std_msgs/msg/Float64, not" in robot.observer.guard["reasons"])

    robot.streams["camera"] = frame
    robot.until(lambda: "stamp has stopped" in robot.query()["agents"]["camera"]["problem"])
    values = robot.query()["values"]
    assert (values["rate(camera)"], values["age(camera)"] > 1) == (None, True)


@pytest.mark.report("ros2/ros2cli#983")
def test_a_message_that_is_only_counted_is_never_decoded_and_one_that_cannot_be_is_silence(robot, suite, tmp_path):
    agents = {"counted": {"topic": "image"}, "read": {"topic": "image", "signals": {"width": "msg.width"}}}
    children = suite(write_profile(tmp_path, ALWAYS, agents=agents))
    publisher = robot.publisher("image", Image)
    for torn in (b"\0\1\0\0", serialize_message(Image(data=bytes(100)))[:40]):
        robot.until(lambda torn=torn: publisher.publish(torn) or robot.query()["agents"]["counted"]["fresh"])
        assert not robot.query()["agents"]["read"]["fresh"]
        robot.until(lambda: not robot.query()["agents"]["counted"]["fresh"])
    assert children["monitor"].poll() is None


def test_a_reload_takes_effect_and_a_bad_one_changes_nothing(robot, suite, tmp_path):
    def save(limit, body='<set knob="max_speed" value="0.5"/>', timeout=2):
        tactic = f'<tactic id="t"><when>x > LIMIT</when>{body}<release>true</release></tactic>'
        return write_profile(
            tmp_path, ALWAYS, tactic, agents=value_agents("x", timeout=timeout), constants={"LIMIT": limit}
        )

    suite(save(9))
    robot.report(x=5.0)
    robot.drive()
    robot.moves_at(1)
    revision = robot.query()["revision"]
    for spoil, said in [
        (lambda: save(1, "<stpo/>"), "rules.tactics.xml:1: "),
        (lambda: save(1, '<publish topic="a" type="std_msgs/Bool">dta: true</publish>'), "did you mean 'data'"),
        (lambda: save(1, timeout=3), "cannot change agents"),
        (lambda: (tmp_path / "profile.yaml").unlink(), "there is no file"),
    ]:
        spoil()
        success, message = robot.call("reload")
        assert (success, robot.query()["revision"], robot.story) == (False, revision, [])
        assert said in message
    robot.moves_at(1)

    save(1)
    write(tmp_path, "model.kaos.xml", kaos('<goal id="NEW" utility="x > 0"/>'))
    assert robot.call("reload")[0]
    robot.moves_at(0.5)
    robot.until(lambda: list(robot.observer.goals) == ["NEW"])
    assert robot.query()["revision"] != revision


def test_a_bag_published_at_the_nodes_gives_the_verdicts_of_its_replay(robot, suite):
    path, profile = outside_bag("gazebo-walker"), EXAMPLES / "clearance.yaml"
    lines = subprocess.check_output([ANUNNAKI, "replay", path, "--profile", profile, "--json"], text=True).splitlines()
    replayed = [(event["id"], event["verdict"]) for event in map(json.loads, lines) if event["event"] == "verdict"]
    with open_bag(path, Report()) as bag:
        publishers = {topic: robot.publisher(topic, interface(bag.types[topic])) for topic in ("/scan", "/odom")}
        reader = bag._reader
        recorded = [(c.topic, t / 1e9, bytes(data)) for c, t, data in reader.messages() if c.topic in publishers]

    def live():
        return [(event.id, event.state) for event in robot.observer.events if event.event == "verdict"]

    suite(profile)
    robot.until(lambda: live() and all(publisher.get_subscription_count() for publisher in publishers.values()))
    robot.until(lambda: "waiting for lidar" in robot.observer.guard.get("reasons", ""))
    offset = time.monotonic() - recorded[0][1]
    for topic, t, data in recorded:
        while (left := t + offset - time.monotonic()) > 0:
            robot.observer.spin_once(left)
        publishers[topic].publish(data)
    # After the bag's end both agents go stale, which its replay does not reach.
    robot.until(lambda: {state for _, state in dict(live()).items()} == {"unknown"})
    assert len(replayed) > 30
    assert live()[: len(replayed)] == replayed
    assert {state for _, state in live()[len(replayed) :]} == {"unknown"}


@pytest.mark.parametrize("node", ["guard", "knowledge"])
def test_a_node_started_by_hand_names_what_it_lacks(domain, node):
    result = subprocess.run(
        [ANUNNAKI.replace("bin/anunnaki", f"bin/{node}")], capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stderr.splitlines()[0]) == (2, f"{node}: no profile is named")
