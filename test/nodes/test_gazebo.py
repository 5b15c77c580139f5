"""The real nodes on the rover in real Gazebo. All waiting is for conditions, or for simulated time."""

import os
from contextlib import contextmanager

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.processes import running
from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.episode import Episode
from anunnaki_ros.rover.scenario import read_scenario
from anunnaki_ros.vision import images

from ros_support import alive, descendants, needs_gazebo
from support import write

#: Wall-clock seconds after which a test gives up: a machine without a GPU simulates slower than real time.
PATIENCE = 300
pytestmark = pytest.mark.alone


def script(name):
    return read_scenario(shipped.find(str(name), "sim/scenarios"))


@pytest.fixture
def gazebo(robot):
    needs_gazebo()

    @contextmanager
    def start(scenario, **arguments):
        """Yields once the scenario has begun, and sees that no process outlives the block."""
        with running(bringup.rover("gazebo", scenario=str(scenario), **arguments)) as children:
            robot.until(lambda: robot.observer.truth.get("t") or children["gazebo"].poll() is not None, PATIENCE)
            started = descendants(os.getpid())
            assert len(started) >= len(children) + 2  # Gazebo's server, and the bridge's relay
            yield children
        robot.until(lambda: not any(map(alive, started)))

    return start


def play(robot, until):
    """The ground truth, from now until a time of the script."""
    truth, track = robot.observer.truth, {}
    robot.until(lambda: track.setdefault(truth["t"], dict(truth))["t"] >= until, PATIENCE)
    return list(track.values())


def agrees_with_the_twin(robot, name):
    twin = Episode(script(name), load_rulebook(shipped.find("rover", "config")), every=3).run()
    assert [line.split()[0] for line in robot.story if line.endswith("started")] == twin.tactics
    assert robot.observer.truth["collisions"] == twin.twin.collisions == 0
    return twin.tactics


def test_the_patrol_covers_ground_with_no_collision_and_killing_the_guard_stops_the_base(robot, gazebo):
    with gazebo("patrol") as children:
        truth, last = robot.observer.truth, play(robot, script("patrol").duration)[-1]
        robot.until(lambda: truth["speed"] > 0.35, PATIENCE)
        children["guard"].kill()
        killed_at = truth["t"]
        play(robot, killed_at + 1.2)
        track = play(robot, killed_at + 3)
    assert (last["distance"] > 3, last["y"] > 1) == (True, True)
    assert track[-1]["distance"] - track[0]["distance"] < 0.001
    assert agrees_with_the_twin(robot, "patrol") == []


def test_a_camera_dropout_stops_the_rover_and_lets_it_go_on(robot, gazebo):
    with gazebo("camera-dropout"):
        track = play(robot, script("camera-dropout").duration)

    def fastest(start, end):
        return max(abs(each["speed"]) for each in track if start <= each["t"] <= end)

    assert (fastest(0, 3) > 0.3, fastest(4.2, 7) < 0.01, fastest(8, 12) > 0.3) == (True, True, True)
    assert agrees_with_the_twin(robot, "camera-dropout") == ["blind"]


def test_a_low_battery_slows_and_then_parks_the_rover(robot, gazebo):
    with gazebo("low-battery"):
        play(robot, script("low-battery").duration)
    assert agrees_with_the_twin(robot, "low-battery") == ["save-power", "park"]


def test_in_the_dark_the_detector_misses_a_worker_and_the_unassured_rover_hits_them(robot, gazebo):
    seen = robot.collect("detector/labels", String)
    with gazebo("blackout", assured=False):
        robot.until(lambda: any("person" in each.data for each in seen))
        play(robot, 5)  # from when the worker stands in the lane
        seen.clear()
        robot.until(lambda: robot.observer.truth["collisions"] or robot.observer.truth["done"], PATIENCE)
    assert (robot.observer.truth["collisions"], len(seen) > 30, {each.data for each in seen}) == (1, True, {""})


def test_in_dust_the_assured_rover_stops_and_hits_nobody(robot, gazebo):
    with gazebo("dust"):
        last = play(robot, script("dust").duration)[-1]
    assert last["x"] < 1.5
    assert agrees_with_the_twin(robot, "dust") == ["untrusted", "cautious", "hand-over"]


def test_a_flare_stops_the_rover_and_lets_it_go_on(robot, gazebo):
    with gazebo("flare"):
        stood = play(robot, 6.5)[-1]["speed"]
        robot.until(lambda: robot.observer.truth["speed"] > 0.35 or robot.observer.truth["t"] > 14, PATIENCE)
    assert (abs(stood) < 0.01, 7 < robot.observer.truth["t"] <= 14) == (True, True)
    assert agrees_with_the_twin(robot, "flare") == ["untrusted", "cautious"]


def test_at_dusk_the_model_is_swapped_and_the_rover_goes_on(robot, gazebo):
    models = robot.collect("detector/model", DiagnosticArray)
    with gazebo("dusk"):
        play(robot, 9)
        track = play(robot, script("dusk").duration)
    assert [models[index].status[0].name for index in (0, -1)] == ["detector", "detector-low-light"]
    assert track[-1]["distance"] - track[0]["distance"] > 0.2
    assert agrees_with_the_twin(robot, "dusk") == ["use-low-light-model"]


def test_the_two_cameras_see_alike_and_a_crash_is_felt_and_counted(robot, gazebo, tmp_path):
    write(
        tmp_path, "world.yaml", "version: 1\nstart: [1, 1, 1.5708]\nwaypoints: [[1, 9]]\nprops: [cabin: [0, 4, 3, 6]]"
    )
    scenario = write(
        tmp_path, "crash.yaml", "version: 1\nworld: world.yaml\nduration: 10\nevents: {at: 0, dropout: scan}"
    )
    frames, bumps = robot.collect("camera/image_raw", Image, 1), robot.collect("bumper", Bool)
    with gazebo(scenario, assured=False) as children:
        truth = robot.observer.truth
        robot.until(lambda: frames)
        ours = Camera(script(scenario).world).shoot(1, 1, 1.5708, []).pixels
        assert np.corrcoef(ours.ravel(), images.decode(frames[0]).ravel())[0, 1] > 0.8
        last = play(robot, 10)[-1]
        # Its wheels have turned on all the while.
        assert (last["collisions"], bumps[-1].data, last["distance"]) == (1, True, pytest.approx(2.85, abs=0.1))
        assert not bumps[0].data
        children["bridge"].terminate()
        robot.until(lambda: children["gazebo"].poll() == 1)
    assert truth["y"] < 4
