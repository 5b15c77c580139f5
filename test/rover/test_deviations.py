"""A rover that differs from the standard one, and what the searches found against ours."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.mape.signals import seconds_of
from anunnaki_ros.rover.episode import Episode
from anunnaki_ros.rover.motors import Chassis, Drive, Gains
from anunnaki_ros.rover.scenario import Build, Prop, Scenario, World, read_scenario
from anunnaki_ros.rover.scenario_writing import write_scenario
from anunnaki_ros.rover.shapes import Box, Point
from anunnaki_ros.rover.twin import Twin

from support import ROOT, refusal, write

WALL = World((0, 0, 0), (Point(9, 0),), (Prop("fence", Box(2.12, -3, 2.2, 3)),))


@pytest.mark.parametrize(
    ("name", "tactic"),
    [
        ("walks-up-beside-it", "walked-up"),
        ("creeps-up-outside-the-beams", "walked-up"),
        ("creeps-up-as-it-turns", "walked-up"),
        ("creeps-up-after-it-has-turned", "stand-fast"),
    ],
)
def test_what_once_broke_the_supervised_rover(name, tactic):
    scenario = read_scenario(Path(__file__).with_name("found") / f"{name}.yaml")
    run = Episode(scenario, load_rulebook(shipped.find("rover", "config"))).run()
    assert (run.twin.collisions, tactic in run.tactics) == (0, True)


def test_scans_and_frames_come_late_and_scans_read_long():
    twin = Twin(Scenario(WALL, 9, rover=Build(delay=0.3, range_bias=0.5)), camera=False)
    steps = [(twin.step(), twin.t, twin.view) for _ in range(20)]
    for topic, least in (("scan", 14), ("camera/image_raw", 10)):
        ages = [t - seconds_of(messages[topic]) for messages, t, _ in steps if topic in messages]
        assert ages == pytest.approx([0.3] * max(len(ages), least))
    assert [bool(view) for _, _, view in steps] == ["camera/image_raw" in messages for messages, _, _ in steps]
    assert (min(steps[-1][0]["scan"]["ranges"]), seconds_of(steps[-1][0]["odom"])) == pytest.approx((2.5, 1), abs=0.02)


@pytest.mark.parametrize("gains", [None, Gains(), Gains(0.9, 0, 0, 0)])
def test_a_stop_is_as_long_as_the_brakes_make_it_whatever_the_gains(gains):
    twin = Twin(Scenario(WALL, 9, rover=Build(braking=0.25, speed_control=gains)), camera=False)
    for wanted in [0.4] * 30:
        twin.command(wanted, 0)
        twin.step()
    speed, start = twin.speed, twin.x
    for _ in range(30):
        twin.command(0, 0)
        twin.step()
    assert (speed > 0.1, twin.x - start) == (True, pytest.approx(speed**2 / (2 * 0.45), abs=0.015))


def test_the_integral_takes_the_last_error_away_so_far_as_it_may():
    speeds = [Drive(Gains(4, 20, 0, most), Chassis(2, 0.05)).follow(0.3, 5) for most in (0, 0.2, 1)]
    assert speeds[0] + 0.03 < speeds[1] < speeds[2] - 0.03
    assert math.isclose(speeds[2], 0.3, abs_tol=0.005)


@pytest.mark.parametrize("path", sorted((ROOT / "sim/scenarios").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_scenario_that_is_written_reads_the_same(path, tmp_path):
    scenario = replace(read_scenario(path), rover=Build(0.5, 0.1, -0.02, Gains(ki=1e-7)))
    write_scenario(tmp_path / "s.yaml", scenario, ROOT / "sim/worlds/site.yaml", "A copy.")
    assert read_scenario(tmp_path / "s.yaml") == scenario


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{breaking: 0.5}", "did you mean 'braking'"),
        ("{delay: 100}", "the most is 5"),
        ("{speed_control: {kp: -1}}", "the least is 0"),
    ],
)
def test_a_bad_rover(tmp_path, text, said):
    path = write(tmp_path, "s.yaml", f"version: 1\nworld: {ROOT}/sim/worlds/site.yaml\nduration: 1\nrover: {text}")
    assert said in refusal(read_scenario, path)
