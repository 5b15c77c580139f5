import math

import pytest

from anunnaki_ros.mape.messages import Tick
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.profile import read_profile
from anunnaki_ros.mape.signals import _with_attributes

from support import write_profile

NAN, INF = math.nan, math.inf
MESSAGE = {
    "pose": {"position": {"x": 3.0, "y": 4.0}, "orientation": {"x": 0, "y": 0, "z": 1.0, "w": 0}},
    "status": [{"name": "left", "level": b"\x00", "ok": True}, {"name": "right", "level": b"\x02", "ok": False}],
    "cells": [3.5, 4.0, 4.5],
    "text": "1.5",
    "percentage": 8.0,
    "image": [0] * 1000,
}


@pytest.fixture
def monitor(tmp_path):
    def make(signal="msg.data", **keys):
        agents = {"a": {"topic": "a", "signals": {"s": signal}, **keys}}
        return Monitor(read_profile(write_profile(tmp_path, "", agents=agents, constants={"K": 2})).agents, "test")

    return make


def seen_at(monitor, t):
    monitor.observe(t)
    return monitor.values["a.s"]


def read(monitor, message):
    monitor.sample(0.0, "a", message, None)
    return seen_at(monitor, 0.0)


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ("hypot(msg.pose.position.x, msg.pose.position.y) * K", 10),
        ("yaw(msg.pose.orientation)", math.pi),
        ("msg.cells[-1]", 4.5),
        ("msg.cells[3]", None),
        ("msg.status[5].name", None),
        ("mean(msg.cells[:2])", 3.75),
        ("sum(msg.cells)", 12),
        ("min(msg.cells[3:])", None),
        ("msg.status.name", ["left", "right"]),
        ("max(msg.status.level)", 2),
        ("lookup(msg.status.name, msg.status, 'right').level", 2),
        ("lookup(msg.status.name, msg.status.level, 'middle')", None),
        ("any(msg.status.ok) and not all(msg.status.ok)", True),
        ("number(msg.text)", 1.5),
        ("len(msg.image)", 1000),
        ({"value": "msg.percentage", "range": [0, 1]}, None),
        ({"value": "msg.percentage / 100", "range": [0, 1]}, 0.08),
        ({"value": "msg.text", "values": ["auto"]}, None),
        ({"value": "msg.status.name", "values": ["left"]}, ["left", None]),
    ],
    ids=str,
)
def test_signals(monitor, signal, expected):
    assert read(monitor(signal), MESSAGE) == read(monitor(signal), _with_attributes(MESSAGE)) == expected


@pytest.mark.parametrize(
    ("signal", "said"),
    [
        ("msg.pose.positon.x", "did you mean 'position'"),
        ("msg.text.upper", "no field 'upper'"),
        ("msg.percentage.real", "no field 'real'"),
        ("msg.pose", "position, orientation"),
        ("msg.image", "more than 256"),
        ("nearest_range(msg, -30, 30)", "radians"),
        ("nearest_range(msg)", "no field 'ranges'"),
    ],
)
def test_a_signal_that_does_not_fit_is_unknown_and_says_why(monitor, signal, said):
    # An object's fields are listed in alphabetical order.
    for message, words in ((MESSAGE, said), (_with_attributes(MESSAGE), ", ".join(sorted(said.split(", "))))):
        subject = monitor(signal)
        assert read(subject, message) is None
        assert words in subject.observe(0.0).agents["a"].problem


@pytest.mark.report("ROBOTIS-GIT/turtlebot3#631")
@pytest.mark.parametrize(
    ("beams", "expected"),
    [
        ([0.0, NAN, 2.0, INF], 2.0),
        ([-INF, 2.0], 0.0),
        ([INF, 0.0], INF),
        ([0.0, NAN, -1.0, 99.0], None),
        ([], None),
        ([0.05, 2.0], 0.05),
    ],
)
def test_beams_follow_rep_117(monitor, beams, expected):
    assert read(monitor("nearest_range(msg)"), {"ranges": beams, "range_min": 0.1, "range_max": 4.0}) == expected


def test_a_sector_may_wrap_round_and_a_range_message_has_one_beam(monitor):
    scan = {"ranges": [3.0, 1.0, 0.5, 2.0], "range_max": 4.0, "angle_min": 0.0, "angle_increment": math.pi / 2}
    assert read(monitor("nearest_range(msg, -1.6, 0.1)"), scan) == 2.0
    assert read(monitor("nearest_range(msg, 3, -3)"), scan) == 0.5
    assert read(monitor("nearest_range(msg)"), {"range": 0.7, "max_range": 4.0}) == 0.7


def test_only_a_change_runs_through_at_once(monitor):
    subject = monitor()
    sent = [subject.sample(0.0, "a", {"data": data}, None) for data in (1, 1, True, NAN, NAN)]
    assert sent == [True, False, True, True, False]


def test_silence_is_unknown(monitor):
    subject = monitor(timeout=0.5)
    subject.sample(1.0, "a", {"data": 1}, None)
    assert [seen_at(subject, t) for t in (1.5, 1.51)] == [1, None]


def test_a_stamp_that_has_stopped_does_not_refresh_but_an_unset_one_does(monitor):
    for stamp, expected in [((7, 0), None), ((0, 0), 1)]:
        subject = monitor(timeout=0.5)
        for step in range(10):
            subject.sample(step / 10, "a", {"data": 1}, stamp)
        assert seen_at(subject, 0.9) == expected


def test_a_message_from_a_slower_publisher_counts(monitor):
    subject = monitor()
    subject.sample(0.0, "a", {"data": "clear"}, (7, 50))
    subject.sample(0.02, "a", {"data": "near"}, (7, 40))
    assert seen_at(subject, 0.02) == "near"


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [(lambda step: (100, step % 3), None), (lambda step: (1, step) if step else (100, 0), 1)],
    ids=["frozen stamps in turn", "a restarted clock"],
)
def test_only_stamps_that_run_on_keep_an_agent_fresh(monitor, stamp, expected):
    subject, seen = monitor(), set()
    for step in range(40):
        subject.sample(step / 10, "a", {"data": 1}, stamp(step))
        seen |= {seen_at(subject, step / 10)} if step > 8 else set()
    assert seen == {expected}


def test_under_a_long_timeout_a_rate_falls_with_silence(monitor):
    subject = monitor(timeout="never")
    for step in range(21):
        subject.sample(step / 20, "a", {"data": 1}, None)
    assert [subject.observe(t, Tick()).agents["a"].rate for t in (1.9, 3, 11)] == pytest.approx([20, 0.5, 0.1])


def test_a_rate_is_unknown_until_measured_and_when_stale(monitor):
    subject = monitor()
    rates = []
    for step in range(40):
        subject.sample(step / 20, "a", {"data": 1}, None)
        rates.append(subject.observe(step / 20, Tick()).agents["a"].rate)
    assert rates[:10] == [None] * 10
    assert rates[10:] == pytest.approx([20] * 30)
    assert subject.observe(2.4, Tick()).agents["a"].rate == pytest.approx(20)
    assert subject.observe(2.5, Tick()).agents["a"].rate is None


@pytest.mark.report("ros-simulation/gazebo_ros_pkgs#683")
def test_data_from_before_a_rewound_clock_is_unknown_unless_it_never_goes_stale(monitor):
    for timeout, expected in [(5, None), ("never", 1)]:
        subject = monitor(timeout=timeout)
        subject.sample(100.0, "a", {"data": 1}, (100, 0))
        assert seen_at(subject, 3.0) == expected


@pytest.mark.report("kobuki-base/kobuki_ros#56")
def test_a_percentage_on_another_scale_is_unknown(monitor):
    subject = monitor({"value": "msg.percentage", "range": [0, 1]})
    assert [read(subject, {"percentage": each}) for each in (0.08, 8.0, 1, 80, NAN)] == [0.08, None, 1, None, None]
