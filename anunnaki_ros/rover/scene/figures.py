"""People and deer. A seed picks the build, the pose and the clothes. Each faces +x and stands on the origin."""

from __future__ import annotations

import random
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from anunnaki_ros.rover.scene.mesh import Colour, Mesh, ball, join, lathe, rod, shade

_SKINS = ((244, 205, 176), (226, 176, 136), (192, 136, 94), (141, 92, 60), (96, 62, 44))
_HAIR = ((30, 24, 22), (78, 52, 34), (176, 138, 80), (150, 150, 150), (130, 60, 30))
_SHIRTS = ((52, 84, 140), (170, 48, 44), (226, 226, 218), (60, 66, 72), (70, 112, 78), (196, 150, 60), (110, 70, 130))
_TROUSERS = ((44, 60, 96), (48, 48, 52), (128, 108, 76), (84, 92, 100), (226, 110, 30), (70, 84, 56))
_VESTS = ((255, 110, 20), (214, 240, 30), (255, 110, 20), None)
_HELMETS = ((250, 204, 20), (244, 244, 240), (30, 100, 200), (240, 110, 24), None, None)
_REFLECTIVE = (222, 226, 230)
_EAR = ((-0.03, 0.05, 0.05), (-0.08, 0.15, 0.16))  # its root and tip, from a deer's head
#: Elbow and hand of the left arm, from its shoulder, on a person of 1.75 m.
_ARMS = {
    "hanging": ((-0.02, 0.05, -0.29), (0.07, 0.05, -0.55)),
    "on the hip": ((-0.06, 0.2, -0.22), (0.04, 0.0, -0.42)),
    "raised": ((0.05, 0.24, 0.12), (0.1, 0.27, 0.39)),
    "pointing": ((0.27, 0.05, -0.06), (0.54, 0.08, 0.0)),
    "holding": ((0.04, 0.04, -0.28), (0.29, -0.08, -0.24)),
}


@dataclass(frozen=True)
class Limb:
    mesh: Mesh  # about its pivot
    pivot: tuple[float, float, float]
    sign: int  # which way it swings when the gait's angle is positive
    radius: float = 0.0  # of a leg, at the range finder's height


@dataclass(frozen=True)
class Look:
    body: Mesh
    limbs: tuple[Limb, ...]

    def posed(self, gait: float) -> Mesh:
        return join([self.body, *(limb.mesh.moved(limb.pivot, pitch=limb.sign * gait) for limb in self.limbs)])


@lru_cache(maxsize=256)
def look(kind: str, seed: int) -> Look:
    return {"person": _person, "deer": _deer}[kind](random.Random(f"{kind} {seed}"))


def _sized(body: list[Mesh], limbs: list[Limb], size: float) -> Look:
    scale = (size, size, size)
    sized = (
        Limb(limb.mesh.scaled(scale), (size * x, size * y, size * z), limb.sign, size * limb.radius)
        for limb in limbs
        for x, y, z in [limb.pivot]
    )
    return Look(join(body).scaled(scale), tuple(sized))


def _person(pick: random.Random) -> Look:
    girth, skin, shirt, trousers = pick.uniform(0.88, 1.25), *map(pick.choice, (_SKINS, _SHIRTS, _TROUSERS))
    vest, boots = pick.choice(_VESTS), pick.choice(((40, 34, 30), (120, 78, 40)))
    forearm, hand = pick.choice((shirt, skin)), pick.choice((skin, skin, (230, 200, 60)))
    belly, chest = 0.15 * girth**1.5, pick.uniform(0.17, 0.195) * girth
    trunk = [(0, 0.83), (0.16 * girth, 0.87), (0.165 * girth, 0.98), (belly, 1.08), (belly, 1.12), (chest - 0.01, 1.23)]
    trunk += [(chest, 1.27), (chest, 1.39), (chest * 0.75, 1.46), (0, 1.5)]
    cloth, band = vest or shirt, _REFLECTIVE if vest else shirt
    body = [
        lathe(trunk, trousers, trousers, cloth, band, cloth, band, cloth, cloth, shirt, sides=12).scaled((0.66, 1, 1)),
        rod((0, 0, 1.47), (0.01, 0, 1.56), skin, 0.05, 0.045, sides=6),
        *_head(pick, skin),
    ]
    limbs = []
    for side in (1, -1):
        leg = [
            rod((0, 0, 0), (0.03, 0, -0.42), trousers, 0.088 * girth, 0.066 * girth, sides=8),
            rod((0.03, 0, -0.42), (0, 0, -0.8), trousers, 0.066 * girth, 0.054, sides=8),
            ball((0.045, 0, -0.85), (0.135, 0.058, 0.055), boots, sides=8, bands=4),
        ]
        limbs.append(Limb(join(leg), (0, side * 0.088 * girth, 0.9), side, 0.055))
        pose = pick.choice(("hanging", "hanging", "hanging", *_ARMS))
        elbow, wrist = np.multiply(_ARMS[pose], (1, side, 1))
        arm = join(
            [
                rod((0, 0, 0), elbow, shirt, 0.056 * girth, 0.045 * girth, sides=8),
                rod(elbow, wrist, forearm, 0.043 * girth, 0.032, sides=8),
                ball(wrist + (wrist - elbow) * 0.15, (0.042, 0.036, 0.048), hand, sides=6, bands=4),
            ]
        )
        shoulder = (0, side * (chest + 0.015), 1.39)
        if pose == "hanging":
            limbs.append(Limb(arm, shoulder, -side))
        else:
            body.append(arm.moved(shoulder))
    return _sized(body, limbs, pick.uniform(1.55, 1.93) / 1.75)


def _head(pick: random.Random, skin: Colour) -> list[Mesh]:
    hair, helmet = pick.choice(_HAIR), pick.choice(_HELMETS)
    parts = [
        ball((0.015, 0, 1.635), (0.095, 0.08, 0.112), skin),
        ball((0.108, 0, 1.625), (0.018, 0.014, 0.024), shade(skin, 0.92), sides=5, bands=3),
        *(ball((0.097, side, 1.655), (0.01, 0.012, 0.008), (36, 30, 28), sides=5, bands=2) for side in (0.033, -0.033)),
    ]
    long = pick.choice((0, 0, 0.05))
    parts.append(ball((-0.022, 0, 1.66 - long), (0.088, 0.086, 0.095 + long), hair))
    if helmet:
        dome = [(0, 1.685), (0.135, 1.68), (0.135, 1.69), (0.108, 1.7), (0.098, 1.75), (0.06, 1.79), (0, 1.8)]
        parts.append(lathe(dome, helmet).scaled((1.08, 0.92, 1)).moved((0.012, 0, 0)))
    return [part.moved(yaw=turn) for turn in [pick.uniform(-0.5, 0.5)] for part in parts]


def _deer(pick: random.Random) -> Look:
    coat = shade(pick.choice(((158, 106, 62), (138, 104, 76), (176, 118, 60))), pick.uniform(0.85, 1.1))
    pale, dark, girth = (232, 220, 200), shade(coat, 0.35), pick.uniform(0.9, 1.15)
    grazing = pick.random() < 0.3
    head = np.array((0.72, 0, 0.36) if grazing else (0.6, 0, pick.uniform(1.2, 1.32)))
    muzzle = head + ((0.1, 0, -0.22) if grazing else (0.22, 0, -0.07))
    body = [
        ball((0, 0, 0.84), (0.5, 0.17 * girth, 0.19 * girth), pale, coat, coat, coat, coat, coat, sides=12),
        ball((-0.3, 0, 0.85), (0.2, 0.165 * girth, 0.19), coat, sides=8),
        ball((0.28, 0, 0.84), (0.19, 0.15 * girth, 0.21), coat, sides=8),
        ball((-0.5, 0, 0.88), (0.04, 0.06, 0.1), pale, sides=6, bands=4),
        rod((0.34, 0, 0.88), head, coat, 0.115, 0.062, sides=8),
        rod(head, muzzle, coat, 0.078, 0.036, sides=8),
        ball(muzzle + (muzzle - head) * 0.1, (0.026, 0.028, 0.024), dark, sides=6, bands=3),
    ]
    antlers = pick.random() < 0.5
    for side in (1, -1):
        ear = head + np.multiply(_EAR, (1, side, 1))
        body.append(rod(ear[0], ear[1], coat, 0.034, 0.014, sides=5))
        body.append(ball(head + (muzzle - head) * 0.25 + (0, side * 0.062, 0.02), (0.014,) * 3, dark, sides=5, bands=2))
        points = head + np.multiply(
            [(0, 0.03, 0.06), (-0.07, 0.12, 0.25), (-0.04, 0.2, 0.42), (0.05, 0.17, 0.55)], (1, side, 1)
        )
        for lower, upper in pairwise(points) if antlers else ():
            body += [rod(lower, end, (206, 188, 150), 0.013) for end in (upper, lower + np.array((0.12, 0, 0.12)))]
    limbs = []
    for front, side in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        knee = (0.01, 0, -0.38) if front > 0 else (-0.09, 0, -0.36)
        leg = [
            rod((0, 0, 0), knee, coat, 0.062 if front > 0 else 0.09, 0.03, sides=6),
            rod(knee, (0, 0, -0.72), shade(coat, 0.85), 0.03, 0.024, sides=6),
            ball((0.01, 0, -0.75), (0.036, 0.028, 0.032), dark, sides=6, bands=3),
        ]
        limbs.append(Limb(join(leg), (front * 0.31, side * 0.095, 0.78), front * side, 0.025))
    return _sized(body, limbs, pick.uniform(0.8, 1.1))
