"""Enlil (Langford, 2022, chapter 5): for each behaviour category, an archive of unlike contexts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from anunnaki_ros.files.problems import Place
from anunnaki_ros.search.categories import Categories
from anunnaki_ros.search.evolution import most_novel, novelty, offspring
from anunnaki_ros.search.executor import Executor
from anunnaki_ros.search.spec import Space
from anunnaki_ros.search.surrogate import Surrogate
from anunnaki_ros.search.trial import Measurement, Trial, title
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.weather import Context

#: Random contexts to begin with, candidates for each evaluation, and tries in vain after which a category is given up.
FIRST, CANDIDATES, PATIENCE = 6, 120, 10

#: None where the evaluation crashed or hung.
Measure = Callable[[Context | Chain], Measurement | None]


def measuring(trial: Trial, model: Model, categories: Categories, executor: Executor, tag: str = "") -> Measure:
    """The `tag` tells the journal's answers from those of another trial."""

    def measure(context: Context | Chain) -> dict[str, Any]:
        return asdict(trial.measure(model, context, categories))

    evaluate = executor.evaluator(measure, lambda context: f"{tag}{model.card.name} {title(context)}")
    return lambda context: (answer := evaluate([context])[0]) and Measurement(**answer)


class Findings:
    """All that has been measured of one model under one effect."""

    def __init__(self, space: Space, categories: Categories, measure: Measure) -> None:
        self.space, self.categories, self._measure = space, categories, measure
        self.genomes = np.zeros((0, len(space.low)))
        self.measurements: list[Measurement] = []
        self.found: list[int] = []  # the category of each
        self.spent = 0

    def evaluate(self, genome: Array) -> int | None:
        self.spent += 1
        if (measurement := self._measure(self.space.context(genome))) is None:
            return None
        self.genomes = np.vstack([self.genomes, genome])
        self.measurements.append(measurement)
        self.found.append(self.categories.of(measurement.drops))
        return self.found[-1]

    @property
    def counts(self) -> Array:
        return np.bincount(np.array(self.found, int), minlength=len(self.categories.names))

    def members(self, category: int) -> Array:
        return np.flatnonzero(np.equal(self.found, category))

    def archive(self, size: int) -> list[int]:
        """The numbers of the most novel contexts of each category, so many at most."""
        groups = map(self.members, range(len(self.categories.names)))
        return [int(group[kept]) for group in groups for kept in most_novel(self.genomes[group], size)]

    def surrogate(self, clear: Measurement | None = None) -> Surrogate:
        """A measurement in `clear` weather pins it down where the effect has no strength."""
        gone = np.array([self.space.genome(self.space.context(each).faded(0)) for each in self.genomes[:FIRST]])
        pins = [replace(clear, errors=[0.005] * len(clear.errors))] * len(gone) if clear else []
        return Surrogate(np.vstack([self.genomes, gone[: len(pins)]]), self.measurements + pins, self.categories)


def fill(findings: Findings, size: int, budget: int, seed: int = 0) -> Findings:
    """Evaluates until each category has `size` contexts or is out of reach, or the budget is spent.

    The thesis evaluates all offspring and then drops those of the wrong category. Here a surrogate picks, from many
    offspring, the one that is the most novel and the most likely to be of the right one.
    """
    random, space = np.random.default_rng(seed), findings.space
    first = min(FIRST, budget)
    strata = random.permuted(np.tile(np.arange(first), (len(space.low), 1)), axis=1).T
    for genome in (strata * space.free + space.random(random, first)) / first:
        findings.evaluate(genome)
    if not findings.found:
        raise Place(space.effect).error(f"the first {first} evaluations of this effect crashed or hung")
    in_vain = np.zeros(len(findings.categories.names), int)
    while wanted := np.flatnonzero((findings.counts < size) & (in_vain < PATIENCE)).tolist():
        surrogate = findings.surrogate()
        for category in wanted:
            if findings.spent >= budget:
                return findings
            members = findings.genomes[findings.members(category)]
            parents = members if len(members) else findings.genomes
            merit = novelty(members) if len(members) else surrogate.chances(parents)[:, category]
            bred = offspring(parents, merit, CANDIDATES // 2, random) * space.free
            candidates = np.vstack([bred, space.random(random, CANDIDATES // 2)])
            promise = (surrogate.chances(candidates)[:, category] + 0.01) ** 3 * novelty(candidates, parents)
            in_vain[category] += 1
            if (found := findings.evaluate(candidates[promise.argmax()])) is not None:
                in_vain[found] = 0
    return findings


def survey(findings: Findings, clear: Measurement, budget: int, seed: int = 0) -> Findings:
    """Spends the rest of the budget on what is least known.

    An archive is filled where the surrogate is already sure of the category, so that never corrects it elsewhere. It
    can be wrong and sure too, so a context that is far from all others always has some promise.
    """
    random, tried = np.random.default_rng([seed, 1]), findings.genomes
    while findings.spent < budget:
        candidates = findings.space.random(random, CANDIDATES)
        doubt = 1 - findings.surrogate(clear).chances(candidates).max(axis=1)
        tried = np.vstack([tried, candidates[((doubt + 0.1) * novelty(candidates, tried)).argmax()]])
        findings.evaluate(tried[-1])
    return findings
