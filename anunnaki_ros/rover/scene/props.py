"""The things that stand on a site. Each fills its footprint at the range finder's height, as the twin assumes."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from itertools import pairwise, product

import numpy as np

from anunnaki_ros.rover.scene.mesh import Mesh, ball, box, lathe, rod, shade
from anunnaki_ros.rover.shapes import Box, Disc

_STEEL, _TIMBER, _CONCRETE = (150, 156, 162), (196, 158, 108), (178, 176, 168)
_WHITE, _ORANGE, _YELLOW, _DARK = (238, 238, 232), (244, 96, 22), (244, 184, 20), (44, 46, 50)


def _along(start: float, end: float, spacing: float) -> list[float]:
    return list(np.linspace(start, end, max(round((end - start) / spacing), 1) + 1))


def _fence(at: Box, pick: random.Random) -> Iterator[Mesh]:
    blue = (36, 92, 148)
    yield box((at.x0, at.y0, 0), (at.x1, at.y1, 0.25), _CONCRETE, shade(_CONCRETE, 0.93))
    yield box((at.x0, at.y0, 0.25), (at.x1, at.y1, 1.35), blue, shade(blue, 1.14), tile=(1.2, 1.2, 9))
    yield box((at.x0, at.y0, 1.35), (at.x1, at.y1, 1.5), _WHITE)


def _barrier(at: Box, pick: random.Random) -> Iterator[Mesh]:
    yield box((at.x0, at.y0, 0), (at.x1, at.y1, 0.3), _CONCRETE)
    yield box(
        (at.x0 + 0.08, at.y0 + 0.08, 0.3), (at.x1 - 0.08, at.y1 - 0.08, 0.8), (214, 44, 36), _WHITE, tile=(0.4, 0.4, 9)
    )


def _bricks(at: Box, pick: random.Random) -> Iterator[Mesh]:
    yield box((at.x0, at.y0, 0), (at.x1, at.y1, 0.15), _TIMBER, shade(_TIMBER, 0.5), tile=(0.16, 0.16, 9))
    reds = [shade((176, 78, 52), pick.uniform(0.78, 1.15)) for _ in range(5)]
    yield box((at.x0, at.y0, 0.15), (at.x1, at.y1, 0.75), *reds, tile=(0.24, 0.24, 0.1))
    yield box((at.x0, at.y0, 0.75), ((at.x0 + at.x1) / 2, at.y1, 0.95), *reds[::-1], tile=(0.24, 0.24, 0.1))


def _timber(at: Box, pick: random.Random) -> Iterator[Mesh]:
    woods = [shade(_TIMBER, pick.uniform(0.8, 1.15)) for _ in range(4)]
    tile = (2, 0.15, 0.09) if at.x1 - at.x0 > at.y1 - at.y0 else (0.15, 2, 0.09)
    yield box((at.x0, at.y0, 0), (at.x1, at.y1, 0.45), *woods, tile=tile)


def _container(at: Box, pick: random.Random) -> Iterator[Mesh]:
    paint = pick.choice(((178, 58, 38), (40, 116, 92), (214, 128, 30)))
    for low, high in ((0, 0.16), (2.3, 2.44)):
        yield box((at.x0, at.y0, low), (at.x1, at.y1, high), shade(paint, 0.72), tile=(1, 1, 9))
    yield box((at.x0, at.y0, 0.16), (at.x1, at.y1, 2.3), paint, shade(paint, 0.82), tile=(0.2, 0.2, 9))


def _cabin(at: Box, pick: random.Random) -> Iterator[Mesh]:
    for low, high, colours in (
        (0, 0.2, [_DARK]),
        (0.2, 1.2, [_WHITE]),
        (1.2, 1.9, [_WHITE, (70, 104, 130)]),
        (1.9, 2.4, [_WHITE]),
    ):
        yield box((at.x0, at.y0, low), (at.x1, at.y1, high), *colours, tile=(0.8, 0.8, 9))
    yield box((at.x0 - 0.1, at.y0 - 0.1, 2.4), (at.x1 + 0.1, at.y1 + 0.1, 2.52), _YELLOW)


def _building(at: Box, pick: random.Random) -> Iterator[Mesh]:
    """A concrete frame, walled on its lowest floor, with a scaffold on the side towards -y."""
    xs, ys, floors = _along(at.x0, at.x1 - 0.35, 3), _along(at.y0, at.y1 - 0.35, 3), (0, 3, 6, 9)
    yield box(
        (at.x0 + 0.4, at.y0 + 0.4, 0),
        (at.x1 - 0.4, at.y1 - 0.4, 2.75),
        (170, 92, 66),
        (158, 84, 60),
        tile=(1.5, 1.5, 0.7),
    )
    for low, high in pairwise(floors):
        yield box((at.x0, at.y0, high - 0.25), (at.x1, at.y1, high), _CONCRETE, tile=(3, 3, 9))
        yield from (
            box((x, y, low), (x + 0.35, y + 0.35, high - 0.25), shade(_CONCRETE, 0.92), tile=(9, 9, 9))
            for x, y in product(xs, ys)
        )
    yield from (rod((x + 0.17, y + 0.17, 9), (x + 0.17, y + 0.17, 10), (120, 70, 50), 0.05) for x, y in product(xs, ys))
    poles, y = _along(at.x0, at.x1, 2), at.y0 - 0.8
    yield from (rod((x, y, 0), (x, y, 7.2), _STEEL, 0.04) for x in poles)
    for level in (2, 4, 6):
        yield box((at.x0, y, level), (at.x1, at.y0 - 0.1, level + 0.1), _TIMBER)
        yield rod((at.x0, y, level + 1), (at.x1, y, level + 1), _STEEL, 0.03)
        yield from (rod((a, y, level - 2), (b, y, level), _STEEL, 0.03) for a, b in list(pairwise(poles))[::2])


def _digger(at: Box, pick: random.Random) -> Iterator[Mesh]:
    """It faces -x, and its arm reaches out over that side."""
    middle = (at.y0 + at.y1) / 2
    yield box((at.x0, at.y0, 0), (at.x1, at.y1, 0.42), _DARK, shade(_DARK, 1.5), tile=(0.2, 9, 9))
    yield box((at.x0 + 0.15, at.y0 + 0.05, 0.48), (at.x1 + 0.1, at.y1 - 0.05, 1.1), _YELLOW)
    low, high = (at.x0 + 0.25, at.y0 + 0.1), (at.x0 + 1.2, middle + 0.15)
    yield box((*low, 1.1), (*high, 1.9), (62, 88, 108))
    yield from (rod((x, y, 1.1), (x, y, 1.9), _DARK, 0.05) for x, y in product(*zip(low, high, strict=True)))
    yield box((low[0] - 0.05, low[1] - 0.05, 1.9), (high[0] + 0.05, high[1] + 0.05, 2.0), _YELLOW)
    joints = [
        (at.x0 + reach, middle + 0.35, height) for reach, height in ((0.4, 1), (-0.4, 2.5), (-1.2, 2.8), (-1.6, 1.6))
    ]
    yield from (rod(start, end, _YELLOW, 0.15, 0.12) for start, end in pairwise(joints))
    yield rod(joints[-1], np.add(joints[-1], (0.3, 0, -0.35)), _DARK, 0.34, 0.16)


def _drum(at: Disc, pick: random.Random) -> Iterator[Mesh]:
    paint = pick.choice(((30, 84, 160), (190, 44, 36), (50, 120, 70)))
    profile = [*((at.radius, height) for height in (0, 0.28, 0.32, 0.58, 0.62, 0.9)), (0, 0.9)]
    yield lathe(profile, paint, shade(paint, 0.65), sides=14)


def _cone(at: Disc, pick: random.Random) -> Iterator[Mesh]:
    profile = [(at.radius * 1.6, 0), (at.radius * 1.6, 0.03)]
    profile += [(at.radius * (1.2 - 1.7 * height), height) for height in (0.03, 0.24, 0.36, 0.42, 0.49, 0.58)]
    yield lathe([*profile, (0, 0.58)], _DARK, _DARK, _ORANGE, _WHITE, _ORANGE, _WHITE, _ORANGE, _ORANGE)


def _heap(at: Disc, pick: random.Random) -> Iterator[Mesh]:
    sand = pick.choice(((206, 176, 120), (140, 136, 130)))
    profile = [(1.1, 0), (1, 0.12 / at.radius), (0.6, 0.42), (0.25, 0.66), (0, 0.72)]
    yield lathe(profile, sand, shade(sand, 1.04), sides=14).scaled((at.radius,) * 3)


def _tree(at: Disc, pick: random.Random) -> Iterator[Mesh]:
    height = at.radius * pick.uniform(22, 30)
    yield rod((0, 0, 0), (0, 0, height * 0.6), (96, 72, 52), at.radius, at.radius * 0.6, sides=6)
    for _ in range(5):
        centre = np.multiply((pick.uniform(-0.17, 0.17), pick.uniform(-0.17, 0.17), pick.uniform(0.5, 0.85)), height)
        leaves = shade((74, 118, 54), pick.uniform(0.75, 1.25))
        yield ball(centre, (height * pick.uniform(0.16, 0.24),) * 3, leaves, sides=7, bands=5)


def _crane(at: Disc, pick: random.Random) -> Iterator[Mesh]:
    half, top = at.radius / math.sqrt(2), 15.0
    yield lathe([(at.radius, 0), (at.radius, 0.6), (0, 0.6)], _CONCRETE)
    legs = [(half, half), (-half, half), (-half, -half), (half, -half)]
    for (x0, y0), (x1, y1) in pairwise([*legs, legs[0]]):
        yield rod((x0, y0, 0.6), (x0, y0, top), _YELLOW, 0.08)
        yield rod((x0, y0, top), (0, 0, top + 2.5), _YELLOW, 0.06)
        yield from (rod((x0, y0, low), (x1, y1, high), _YELLOW, 0.05) for low, high in pairwise(_along(0.6, top, 1.6)))
    yield from (rod((4, 0, z), (-12, 0, z), _YELLOW, 0.09) for z in (top, top + 0.7))
    yield from (
        rod((a, 0, top + 0.7 * (n % 2)), (b, 0, top + 0.7 * (1 - n % 2)), _YELLOW, 0.05)
        for n, (a, b) in enumerate(pairwise(_along(-12, 4, 0.8)))
    )
    yield from (rod((0, 0, top + 2.5), (x, 0, top + 0.7), _DARK, 0.03) for x in (-8, 4))
    yield box((2.5, -0.5, top - 1.1), (4, 0.5, top), _CONCRETE)
    yield rod((-7, 0, top), (-7, 0, 11.3), _DARK, 0.03)
    yield box((-8.5, -0.15, 11), (-5.5, 0.15, 11.3), (160, 60, 40))


#: Props on a box are built in place, and those on a disc about its centre.
ON_BOXES: dict[str, Callable[[Box, random.Random], Iterator[Mesh]]] = {
    build.__name__[1:]: build for build in (_fence, _barrier, _bricks, _timber, _container, _cabin, _building, _digger)
}
ON_DISCS: dict[str, Callable[[Disc, random.Random], Iterator[Mesh]]] = {
    build.__name__[1:]: build for build in (_drum, _cone, _heap, _tree, _crane)
}


def prop(kind: str, footprint: Box | Disc) -> list[Mesh]:
    pick = random.Random(f"{kind} {tuple(footprint)}")
    if isinstance(footprint, Box):
        return list(ON_BOXES[kind](footprint, pick))
    return [part.moved((footprint.x, footprint.y, 0)) for part in ON_DISCS[kind](footprint, pick)]
