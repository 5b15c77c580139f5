import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from anunnaki_ros.rover import camera, range_finder
from anunnaki_ros.rover.scenario import Figure, Happening, Placement, Prop, Scenario, World
from anunnaki_ros.rover.scene.figures import look
from anunnaki_ros.rover.shapes import Box, Disc, Point
from anunnaki_ros.rover.twin import Twin
from anunnaki_ros.vision.weather import Context

from support import ROOT

WALL = Prop("container", Box(3, -3, 5, 0))
WORLD = World((0, 0, 0), (Point(1, 0),), (WALL,))
PLACES = st.floats(-3, 3)


def test_the_base_brakes_by_itself_and_does_not_pass_through_things():
    twin = Twin(Scenario(World((0, -1, 0), WORLD.waypoints, (WALL,)), 1), camera=False)
    twin.command(0.5, 0)
    speeds = [(twin.step(), twin.speed)[1] for _ in range(20)]
    assert (max(speeds) > 0.2, twin.speed) == (True, 0)
    for _ in range(200):
        twin.command(0.5, 0)
        messages = twin.step()
    assert (twin.collisions, messages["bumper"], round(twin.x, 1)) == (1, {"data": True}, 2.8)


def test_rays():
    origin = Point(0, 0)
    assert [Disc(x, y, 0.5).ray(origin, 1, 0) for x, y in [(2, 0), (2, 1), (-2, 0)]] == [1.5, math.inf, math.inf]
    assert [Box(1, -1, 2, 1).ray(origin, *way) for way in [(1, 0), (0, 1), (-1, 0)]] == [1, math.inf, math.inf]


@given(x=PLACES, y=PLACES, heading=PLACES)
def test_the_range_finder_misses_nothing_that_a_ray_would_hit(x, y, heading):
    shapes = [Box(-9, 1.003, 9, 1.1), Box(1.003, -1.003, 2, -0.503), Disc(-1, -1, 0.4)]
    finder = range_finder.RangeFinder(
        World((0, 0, 0), (), tuple(Prop("", shape) for shape in shapes)), random.Random(0)
    )
    scan = finder.scan(x, y, heading, [], None)
    origin = Point(x + range_finder.AHEAD * math.cos(heading), y + range_finder.AHEAD * math.sin(heading))
    for beam, echo in enumerate(scan["ranges"]):
        angle = heading + scan["angle_min"] + beam * scan["angle_increment"]
        expected = min(shape.ray(origin, math.cos(angle), math.sin(angle)) for shape in shapes)
        assert min(max(echo, 0), 4) == pytest.approx(min(expected, 4), abs=0.05)


def test_a_figure_walks_its_path_and_round_again():
    figure = Figure(((1, 0, 0), (3, 2, 0), (4, 2, 0), (6, 0, 0)), repeat=True)
    assert [figure.at(t)[2:5] for t in (0, 2, 3.5, 5, 7)] == [
        (0, 0, 0),
        (1, 0, 0),
        (2, 0, 0),
        (1, 0, math.pi),
        (1, 0, 0),
    ]
    assert (abs(figure.at(1.3).gait) > 0.2, figure.at(3.5).gait) == (True, pytest.approx(0))


def test_weather_fades_in_and_out():
    event = Happening(2, 10, (), {}, (Context.of("fog", density=0.8, intensity=0.5),), fade=2)
    assert [event.weather_at(t)[0].vector for t in (2, 3, 6, 9)] == [(0, 0.5), (0.4, 0.5), (0.8, 0.5), (0.4, 0.5)]


def test_a_true_box_is_round_what_shows_of_a_figure():
    lens = camera.Camera(WORLD)
    empty = lens.shoot(0, 0, 0, [])
    hidden, behind = Placement("person", 1, 7, -2, 0), Placement("person", 1, -3, 0, 0)
    for figure in (
        Placement("person", 2, 2.5, 1, 3, 0.3),
        Placement("deer", 2, 6, 0, 1.5),
        Placement("person", 3, 0.7, 0.5, 0),
    ):
        shot = lens.shoot(0, 0, 0, [hidden, figure, behind])
        rows, columns = np.nonzero((shot.pixels != empty.pixels).any(axis=2))
        (box,) = shot.boxes
        assert (box.label, box.xyxy) == (figure.kind, (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1))
        assert np.median(shot.depth[rows, columns]) == pytest.approx(figure.x, abs=0.4)


def test_depth_is_along_the_optical_axis():
    depth = (
        camera.Camera(World((0, 0, 0), WORLD.waypoints, (Prop("container", Box(3, -3, 5, 3)),)))
        .shoot(0, 0, 0, [])
        .depth
    )
    assert depth[120, 160] == pytest.approx((3 - camera.AHEAD) / math.cos(camera.TILT), abs=0.02)
    assert (depth[0, 160], depth[-1, 160] < 0.7) == (math.inf, True)


@pytest.mark.parametrize("kind", ["person", "deer"])
def test_figures_vary(kind):
    meshes = [look(kind, seed).posed(0) for seed in range(20)]
    heights = [mesh.corners[..., 2].max() for mesh in meshes]
    assert max(heights) - min(heights) > 0.3
    assert len({mesh.colours.tobytes() for mesh in meshes}) > 15
    assert len({mesh.corners.tobytes() for mesh in meshes}) == 20


def test_the_twins_sensors_are_those_of_the_gazebo_model():
    def numbers(sensor, *paths):
        element = etree.parse(ROOT / "sim/rover/model.sdf").find(f".//sensor[@name='{sensor}']")
        return [float(word) for path in paths for word in element.findtext(f".//{path}").split()]

    pose = [camera.AHEAD, 0, camera.ABOVE, 0, -camera.TILT, 0]
    assert numbers("camera", "pose", "horizontal_fov", "width", "height") == [
        *pose,
        camera.FIELD_OF_VIEW,
        camera.WIDTH,
        camera.HEIGHT,
    ]
    assert numbers("depth", "pose", "horizontal_fov") == [*pose, camera.FIELD_OF_VIEW]
    ours = [getattr(range_finder, name) for name in ("BEAMS", "HALF_FAN", "MIN_RANGE", "MAX_RANGE", "AHEAD")]
    found = numbers("range_finder", "samples", "max_angle", "min", "max", "pose")
    assert found == pytest.approx([*ours, 0, range_finder.ABOVE, 0, 0, 0], abs=1e-6)
