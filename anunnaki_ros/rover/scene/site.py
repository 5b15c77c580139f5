"""A world's scenery: its props as one mesh, and its ground as one texture."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from anunnaki_ros.rover.scenario import World
from anunnaki_ros.rover.scene.mesh import Array, Mesh, join
from anunnaki_ros.rover.scene.props import prop
from anunnaki_ros.vision.weather.effect import turbulence

#: Towards the sun.
SUN = np.array([-0.45, -0.55, 0.70]) / math.hypot(0.45, 0.55, 0.70)
SKY, GRASS = (176, 206, 236), (104, 128, 70)
TEXELS = 2048
#: Metres of textured ground beyond the route, on every side.
_APRON = 14.0


@dataclass(frozen=True)
class Site:
    props: Mesh
    ground: Array  # RGB; columns run along +x, and rows along +y
    corner: tuple[float, float]
    side: float  # metres that the texture covers


@lru_cache(maxsize=4)
def site(world: World) -> Site:
    props = join(part for thing in world.props for part in prop(thing.kind, thing.footprint))
    route = np.array([world.start[:2], *world.waypoints])
    side = float(np.ptp(route, axis=0).max() + 2 * _APRON)
    corner = (route.min(axis=0) + route.max(axis=0) - side) / 2

    def texels(points: Array) -> Array:
        return np.asarray(np.clip((points - corner) * TEXELS / side, -4 * TEXELS, 4 * TEXELS), np.int32)

    def noise(seed: int, repeats: int) -> Array:
        return cv2.resize(np.tile(turbulence(seed), (repeats, repeats)), (TEXELS, TEXELS))

    def soft(mask: Array, metres: float) -> Array:
        width = 2 * round(metres * TEXELS / side) + 1
        return cv2.blur(cv2.blur(mask, (width, width)), (width, width)).astype(np.float32) / 255

    earth, tracks, shadows = np.zeros((3, TEXELS, TEXELS), np.uint8)
    cv2.rectangle(
        earth, texels(route.min(axis=0) - 5).tolist(), texels(route.max(axis=0) + 5).tolist(), (255,), cv2.FILLED
    )
    bare = np.clip((soft(earth, 1.0) + 0.12 * noise(1, 3) - 0.5) * 6 + 0.5, 0, 1)
    random = np.random.default_rng(0)
    for _ in range(7):  # where vehicles have turned
        centre, radius = texels(route.mean(axis=0) + random.uniform(-9, 9, 2)).tolist(), random.uniform(6, 11)
        for wheel in (0, 1.3):
            cv2.circle(tracks, centre, round((radius + wheel) * TEXELS / side), (255,), round(0.22 * TEXELS / side) + 1)
    # Shadows are painted on, since rendering them would cost a machine without a GPU its real time.
    for quad in texels(props.corners[..., :2] - props.corners[..., 2:] * SUN[:2] / SUN[2]):
        cv2.fillConvexPoly(shadows, quad, (255,))
    grain = cv2.GaussianBlur(random.standard_normal((TEXELS, TEXELS), np.float32), (0, 0), 0.7)
    light = 1 + 0.05 * noise(2, 1) + 0.035 * noise(3, 8) + 0.13 * grain - 0.09 * soft(tracks, 0.04) * bare
    light *= 1 - 0.36 * soft(shadows, 0.03)
    planes = [light * (green + bare * (brown - green)) for green, brown in zip(GRASS, (174, 150, 116), strict=True)]
    return Site(props, cv2.convertScaleAbs(cv2.merge(planes)), (corner[0], corner[1]), side)
