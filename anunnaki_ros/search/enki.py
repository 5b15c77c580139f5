"""Enki (Langford, 2022, chapter 3): an archive of contexts under which a network behaves in the most diverse ways."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

from anunnaki_ros.files.progress import track
from anunnaki_ros.search.evolution import most_novel, novelty, offspring
from anunnaki_ros.search.job import Journal
from anunnaki_ros.search.neurons import Watched
from anunnaki_ros.search.spec import Space
from anunnaki_ros.search.trial import Trial
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.scoring import f_scores, tally
from anunnaki_ros.vision.weather import Context

POPULATION = 10


@dataclass(frozen=True)
class Conduct:
    """How a network behaves under one context."""

    recall: float
    f_scores: list[float]  # of each class that the images show
    pattern: str  # for each watched neuron, 1 if any image activated it

    @property
    def coverage(self) -> float:
        return self.pattern.count("1") / len(self.pattern)

    @property
    def phenome(self) -> Array:
        """Each of the three metrics can add at most 1 to a distance."""
        parts = self.f_scores, [self.coverage], list(map(int, self.pattern))
        return np.concatenate([np.divide(part, len(part) ** 0.5) for part in parts])


@dataclass(frozen=True)
class Outcome:
    archive: list[tuple[Context, Conduct]]
    novelty: list[Array]  # of the archive, after each generation


def observing(trial: Trial, model: Watched, journal: Journal) -> Callable[[Context], Conduct]:
    def look(pixels: Pixels, number: int) -> tuple[Array, Array]:
        outputs = model.network.run(model.inputs(pixels))
        found = model.boxes(model.candidates(outputs), pixels)
        return tally(found, trial.truths[number], trial.classes), model.active(outputs)

    def conduct(context: Context) -> Conduct:
        tallies, active = map(np.array, zip(*trial.each(context, look), strict=True))
        totals = tallies.sum(axis=0)
        scores, pattern = f_scores(totals[totals[:, 1] > 0]), "".join(map(str, active.any(axis=0).astype(int)))
        return Conduct(float(totals[:, 0].sum() / totals[:, 1].sum()), scores.tolist(), pattern)

    def observe(context: Context) -> Conduct:
        question = f"{context.effect} {np.round(context.vector, 6).tolist()}"
        return Conduct(**journal.recall(question, lambda: asdict(conduct(context))))

    return observe


def search(space: Space, observe: Callable[[Context], Conduct], size: int, budget: int, seed: int = 0) -> Outcome:
    random = np.random.default_rng(seed)
    archive: list[tuple[Context, Conduct]] = []
    history: list[Array] = []
    for spent in track(range(0, budget, POPULATION), f"Enki, {space.effect}"):
        count = min(POPULATION, budget - spent)
        if archive:
            parents = np.array([space.genome(context) for context, _ in archive])
            population = offspring(parents, history[-1], count, random)
        else:
            population = space.random(random, count)
        archive += [(context, observe(context)) for context in map(space.context, population)]
        phenomes = np.array([conduct.phenome for _, conduct in archive])
        kept = most_novel(phenomes, size)
        archive = [archive[index] for index in kept]
        history.append(novelty(phenomes[kept]))
    return Outcome(archive, history)
