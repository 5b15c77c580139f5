"""Random building sites, and labelled views of them from the rover's camera: the detector's data."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from anunnaki_ros.rover.camera import FIELD_OF_VIEW, HEIGHT, WIDTH, Camera, Shot, TrueBox
from anunnaki_ros.rover.scenario import FIGURE_RADII, Placement, Prop, World
from anunnaki_ros.rover.shapes import Box, Disc, Point, Pose
from anunnaki_ros.vision.boxes import Boxes, Truth
from anunnaki_ros.vision.data.coco import write_coco
from anunnaki_ros.vision.data.sample import Sample
from anunnaki_ros.vision.images import Pixels

#: A figure counts within so many metres, if its middle is in view and so much of it is unhidden. Others are ignored.
REACH, UNHIDDEN = 6.0, 0.6
_HALF = 9.0  # m from a site's middle to its fence
#: How many of each prop a site has at most, and its sides or its radius.
_BOXES = {
    "bricks": (3, 0.9, 0.9),
    "timber": (2, 2.0, 0.8),
    "container": (1, 4.0, 1.4),
    "cabin": (1, 1.8, 2.6),
    "digger": (2, 1.8, 1.5),
    "barrier": (3, 2.0, 0.4),
}
_DISCS = {"drum": (6, 0.29), "cone": (8, 0.13), "heap": (2, 0.75), "tree": (3, 0.25)}


@dataclass(frozen=True)
class Scene:
    number: int
    world: World
    figures: tuple[Placement, ...]
    views: tuple[Pose, ...]


def draw_scene(number: int, views: int) -> Scene:
    """No two numbers share a layout or a figure, and none has those of the scenarios that come with the package."""
    pick = random.Random(f"scene {number}")
    taken: list[Box | Disc] = []

    def free(room: float, half: float = _HALF - 1) -> Point:
        while True:
            place = Point(pick.uniform(-half, half), pick.uniform(-half, half))
            if all(shape.gap(place) > room for shape in taken):
                return place

    props = _surroundings(pick)
    for kind, (most, *sides) in _BOXES.items():
        for _ in range(pick.randint(1, most)):
            (x, y), (a, b) = free(max(sides) / 2), (side * pick.uniform(0.4, 0.6) for side in pick.sample(sides, 2))
            props.append(Prop(kind, Box(x - a, y - b, x + a, y + b)))
            taken.append(props[-1].footprint)
    for kind, (most, radius) in _DISCS.items():
        for _ in range(pick.randint(1, most)):
            props.append(Prop(kind, Disc(*free(radius), radius * pick.uniform(0.9, 1.1))))
            taken.append(props[-1].footprint)
    figures = []
    for index, kind in enumerate(["person"] * 14 + ["deer"] * 8):
        (x, y), gait = free(FIGURE_RADII[kind] + 0.3), pick.choice((0, pick.uniform(-0.38, 0.38)))
        figures.append(Placement(kind, 1000 + 100 * number + index, x, y, pick.uniform(0, math.tau), gait))
        taken.append(Disc(x, y, FIGURE_RADII[kind]))

    poses: list[Pose] = []
    while len(poses) < views:
        # Most views have someone in them, as often near as far.
        target, heading, gap = pick.choice(figures), pick.uniform(0, math.tau), pick.uniform(0.5, REACH)
        place = Point(target.x - gap * math.cos(heading), target.y - gap * math.sin(heading))
        if max(map(abs, place)) < _HALF - 0.5 and all(shape.gap(place) > 0.25 for shape in taken):
            poses.append(Pose(*place, heading + pick.uniform(-1, 1) * pick.choice((0.6, 0.6, 0.6, math.pi))))
    corner = pick.uniform(1, 5)
    world = World((-corner, -corner, 0), (Point(corner, corner),), tuple(props))
    return Scene(number, world, tuple(figures), tuple(poses))


def built_up(scene: Scene) -> Scene:
    """With buildings close behind one fence, and every view towards them. An oracle that has never been near
    scaffolding takes it for a torn frame."""
    pick = random.Random(f"buildings {scene.number}")
    corners = [(x + pick.uniform(0, 1), _HALF + pick.uniform(1, 3)) for x in (-_HALF - 2, 0)]
    buildings = [Prop("building", Box(x, y, x + pick.uniform(6, 9), y + 6)) for x, y in corners]
    views = [Pose(view.x, view.y, pick.gauss(math.pi / 2, 0.3)) for view in scene.views]
    return replace(scene, world=replace(scene.world, props=(*scene.world.props, *buildings)), views=tuple(views))


def _surroundings(pick: random.Random) -> list[Prop]:
    def outside() -> tuple[float, float]:
        bearing, distance = pick.uniform(0, math.tau), pick.uniform(15, 20)
        return distance * math.cos(bearing), distance * math.sin(bearing)

    low, high = -_HALF, _HALF
    edges = [(low, low, high, low + 0.1), (low, high, high, high + 0.1)]
    edges += [(y0, x0, y1, x1) for x0, y0, x1, y1 in edges]
    return [
        *(Prop("fence", Box(*edge)) for edge in edges if pick.random() < 0.8),
        *(Prop("building", Box(x - 3, y - 4, x + 3, y + 4)) for x, y in (outside(), outside())),
        *(Prop("tree", Disc(*outside(), pick.uniform(0.2, 0.3))) for _ in range(6)),
        Prop("crane", Disc(*outside(), 1.0)),
    ]


def write_scene(scene: Scene, folder: Path, frames: Sequence[Pixels] | None = None) -> None:
    """As a COCO data set, with the twin's frames or those of another simulator. Boxes and depth are the twin's."""
    folder.mkdir(parents=True, exist_ok=True)
    camera, samples = Camera(scene.world), []
    for index, pose in enumerate(scene.views):
        shot = camera.shoot(*pose, scene.figures)
        image, depth = folder / f"{index}.png", folder / f"{index}.depth.png"
        cv2.imwrite(str(image), (frames[index] if frames else shot.pixels)[..., ::-1])
        cv2.imwrite(str(depth), np.where(shot.depth < 65, shot.depth * 1000, 0).astype(np.uint16))
        truth = _truth(camera, pose, shot).scaled((1 / WIDTH, 1 / HEIGHT))
        samples.append(Sample(str(image), f"scene {scene.number}", image, truth, depth, size=(WIDTH, HEIGHT)))
    write_coco(folder / "annotations.json", samples)


def _truth(camera: Camera, pose: Pose, shot: Shot) -> Truth:
    def counts(box: TrueBox) -> bool:
        bearing = math.atan2(*pose.local(box.figure.x, box.figure.y)[::-1])
        in_view = abs(bearing) < FIELD_OF_VIEW / 2 - 0.1
        return box.distance <= REACH and in_view and box.pixels >= UNHIDDEN * camera.silhouette(*pose, box.figure)

    boxes = Boxes.of([box.label for box in shot.boxes], [box.xyxy for box in shot.boxes])
    counted = np.array([counts(box) for box in shot.boxes], bool)
    return Truth(boxes[counted], boxes[~counted])
