"""What an oracle learns from: images under contexts, each with the chance of each category for each model."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from anunnaki_ros.search.damage import obstructed, scrambled
from anunnaki_ros.search.enlil import Findings
from anunnaki_ros.search.trial import Measurement, spoil
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.data.sample import Picture, Sample, framed, loader
from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.weather import Context, apply

#: Shares of frames that are clear, that are damaged, and that get a second effect; and of contexts from no archive.
CLEAR, DAMAGED, MIXED, EXPLORED = 0.3, 0.08, 0.1, 0.4
#: The share of frames under a chain, if there are any.
CHAINED = 0.15
#: Contexts of each effect, and the deviation by which archived ones are moved, as a share of each parameter's range.
CONTEXTS, FUZZ = 1000, 0.05
#: How many times a rare category between the best and the worst may count.
MOST_WEIGHT = 4
#: The factor by which a frame may be brighter or darker than the data's, and still be taught as clear.
EXPOSURE = 1.25
#: The same for a photo's gamma, and the share of white to which its black may be lifted.
GAMMA, BLACK = 1.4, 0.12


@dataclass(frozen=True)
class Lesson:
    clean: Pixels
    pixels: Pixels
    context: Context | None
    chances: Array  # models x categories
    damaged: bool = False
    chained: bool = False  # and so under no one effect that could be perceived


def _exposed(pixels: Pixels, pick: random.Random) -> Pixels:
    """Clear pictures differ in exposure and white balance by more than a few hundred of them show."""
    gains = np.array([pick.uniform(0.95, 1.05) for _ in range(3)]) * EXPOSURE ** pick.uniform(-1, 1)
    return cv2.transform(pixels, np.diag(gains))


def _regraded(picture: Picture, pick: random.Random) -> Picture:
    """Framed once more, and with other tones. An oracle that knows each of a few hundred photos by heart tells weather
    by how it changes them, and then takes a new photo's own haze or shadows for weather."""
    saturation, black = pick.uniform(0.7, 1.3), BLACK * pick.random() ** 2
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    tones = black + (1 - black) * np.linspace(0, 1, 256) ** (GAMMA ** pick.uniform(-1, 1))
    pixels = cv2.LUT(cv2.transform(framed(picture, pick).pixels, mix), (255 * tones).round().astype(np.uint8))
    return Picture(_exposed(pixels, pick))


def _weights(shares: Array) -> Array:
    """A category in between is a thin band of contexts, which would seldom be the likeliest. So it counts as much as
    the mean of the two ends. These count alike, so that rare good weather earns no trust that it does not deserve."""
    weights: Array = (shares[:, [0, -1]].mean(axis=1, keepdims=True) / shares.clip(1e-6)).clip(1, MOST_WEIGHT)
    weights[:, [0, -1]] = 1
    return weights


class Subject(NamedTuple):
    """A data set, with the lessons that hold for its kind of image."""

    lessons: Lessons
    samples: Sequence[Sample]
    measured: bool = True  # whether they were measured on that very camera

    def draw(self, pick: random.Random, *, exam: bool = False) -> Lesson:
        return self.lessons.draw(pick.choice(self.samples), pick, exam=exam)


class Lessons:
    def __init__(
        self, findings: Sequence[Sequence[Findings]], clear: Sequence[Measurement], size: int, longest: int
    ) -> None:
        """`findings` are effects x models, and `clear` is each model in clear weather. An archive has `size` contexts
        of each category. The labels are a surrogate's, so they are soft where measurements leave doubt."""
        categories, random = findings[0][0].categories, np.random.default_rng(0)
        self.categories = categories.names
        self.effects = [row[0].space.effect for row in findings]
        self.clear = np.eye(len(categories.names))[[categories.of(each.drops) for each in clear]]
        #: Chains, each with the chances of models x categories.
        self.chains: list[tuple[Chain, Array]] = []
        #: For each effect, how much each category of each model counts.
        self.weights: dict[str, Array] = {}
        self._load = loader(longest)
        self._contexts: list[tuple[Context, Array]] = []
        self._random: list[tuple[Context, Array]] = []
        for row in findings:
            space, archived = row[0].space, np.vstack([each.genomes[each.archive(size)] for each in row])
            near = random.choice(archived, round(CONTEXTS * (1 - EXPLORED)))
            near = (near + random.normal(0, FUZZ, near.shape)).clip(0, 1) * space.free
            genomes = np.vstack([near, space.random(random, CONTEXTS - len(near))])
            chances = np.stack([x.surrogate(its).chances(genomes) for x, its in zip(row, clear, strict=True)], axis=1)
            self.weights[space.effect] = _weights(chances.mean(axis=0))
            self._contexts += zip(map(space.context, genomes), chances, strict=True)
            self._random += self._contexts[len(near) - CONTEXTS :]

    def draw(self, sample: Sample, pick: random.Random, *, exam: bool = False) -> Lesson:
        """In an exam, weather is drawn evenly from its whole range, and nothing is damaged or chained."""
        picture, lot = framed(self._load(sample), pick), pick.random()
        regraded = picture.depth is None and not exam and pick.random() < 0.85
        if regraded:
            picture = _regraded(picture, pick)
        if lot > 1 - DAMAGED and not exam:
            pixels = pick.choice((obstructed, obstructed, obstructed, scrambled))(picture.pixels, pick)
            # An obstruction is judged by itself. It teaches no category, or all that looks a bit like one would fail.
            return Lesson(picture.pixels, pixels, None, np.zeros_like(self.clear), True)
        if self.chains and lot > 1 - DAMAGED - CHAINED and not exam:
            chain, chances = pick.choice(self.chains)
            return Lesson(picture.pixels, spoil(picture, chain, pick.getrandbits(31)), None, chances, chained=True)
        context, chances = (None, self.clear) if lot < CLEAR else pick.choice(self._random if exam else self._contexts)
        if not (context or exam or regraded) and pick.random() < 0.5:
            picture = replace(picture, pixels=_exposed(picture.pixels, pick))
        contexts = [context] if context else []
        other, its = pick.choice(self._contexts)
        if context and other.effect != context.effect and pick.random() < MIXED and not exam:
            # Two effects are taken to be as bad as the worse, and that one is to be perceived.
            contexts.append(other)
            context = other if its[0, 0] < chances[0, 0] else context
            chances = np.diff(chances.cumsum(axis=1) * its.cumsum(axis=1), axis=1, prepend=0)
        seeded = [replace(each, seed=pick.getrandbits(31)) for each in contexts]
        return Lesson(picture.pixels, apply(picture.pixels, seeded, depth=picture.depth), context, chances)
