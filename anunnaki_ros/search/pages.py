"""The reports of Enki, of retraining and of Enlil."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import cv2
import numpy as np

from anunnaki_ros.search.enki import Outcome
from anunnaki_ros.search.enlil import Findings
from anunnaki_ros.search.report import SearchPage, described, literal, panels
from anunnaki_ros.search.robustness import Robustness
from anunnaki_ros.search.trial import Spoiler, Trial, spoil
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle
from anunnaki_ros.vision.weather import EFFECTS

_ROBUSTNESS = (
    "Recall and precision are over all contexts, on {} images. The measure is the mean over those images of one over "
    "the greatest Kullback-Leibler divergence that a context causes. More is better."
)


def _spread(items: Sequence[Any], count: int = 4) -> list[Any]:
    return [items[index] for index in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def enki(model: Model, trial: Trial, outcomes: Mapping[str, Outcome], result: Robustness) -> SearchPage:
    page = SearchPage(f"Enki on {model.card.name}")
    page.section("Robustness", _ROBUSTNESS.format(len(trial.pictures)))
    page.table([asdict(result)])
    for effect, outcome in outcomes.items():
        archive = sorted(outcome.archive, key=lambda entry: -entry[1].recall)
        page.section(effect, "The archive holds the contexts under which the network behaves most unlike the others.")
        figure, (growth, recalls, inside) = panels(3)
        low, mean, high = np.array([(each.min(), each.mean(), each.max()) for each in outcome.novelty]).T
        growth.fill_between(range(len(mean)), low, high, alpha=0.3)
        growth.plot(mean)
        growth.set(xlabel="generation", ylabel="novelty in the archive")
        recalls.bar(range(len(archive)), [conduct.recall for _, conduct in archive])
        recalls.set(xlabel="context", ylabel="recall", ylim=(0, 1))
        inside.scatter(*zip(*((conduct.coverage, conduct.recall) for _, conduct in archive), strict=True))
        inside.set(xlabel="neuron coverage", ylabel="recall")
        page.plot(figure, f"Novelty, recall and neuron coverage under {effect}")
        for context, conduct in _spread(archive):
            pixels = spoil(trial.pictures[0], context, 0)
            page.sample(pixels, model.detect(pixels), f"Recall {conduct.recall:.2f}. {described(context)}")
    return page


def robustify(results: Sequence[tuple[Model, Robustness]], trial: Trial, contexts: Sequence[Spoiler]) -> SearchPage:
    page = SearchPage(" and ".join(model.card.name for model, _ in results))
    page.section("On held-out images", _ROBUSTNESS.format(len(trial.pictures)))
    page.table([{"model": model.card.name, **asdict(result)} for model, result in results])
    figure, (axes,) = panels(1)
    for shift, name, (_, result) in zip((-0.2, 0.2), ("before", "after"), results, strict=True):
        axes.bar(np.arange(2) + shift, [result.clean_recall, result.recall], 0.4, label=name)
    axes.set(ylabel="recall", ylim=(0, 1), xticks=[0, 1], xticklabels=["clear", "the archive's weather"])
    axes.legend(loc="lower left")
    page.plot(figure, "Recall before and after")
    for model, _ in results:
        page.section(model.card.name, "What it finds in the same frames.")
        for picture, context in zip(trial.pictures, _spread(contexts, 8), strict=False):
            pixels = spoil(picture, context, 0)
            page.sample(pixels, model.detect(pixels), described(context))
    return page


def enlil(
    page: SearchPage,
    tag: str,
    models: Sequence[Model],
    trial: Trial,
    findings: Sequence[Sequence[Findings]],
    oracle: Oracle,
    marks: Mapping[str, Mapping[str, Any]],
) -> None:
    """Adds the sections for one kind of image, whose titles start with `tag`."""
    categories = findings[0][0].categories
    page.section(f"{tag}Categories", f"By the share of recall that is lost, on up to {len(trial.pictures)} images.")
    page.table([{"category": name, "when": text} for name, text in categories.texts.items()])
    for number, model in enumerate(models):
        name, own = model.card.name, [row[number] for row in findings]
        page.section(f"{tag}{name}", "The oracle's verdicts on held-out frames, clear or under random weather.")
        rows = zip(categories.names, marks[name]["confusion"], strict=True)
        page.table([{"": f"truly {true}", **dict(zip(categories.names, row, strict=True))} for true, row in rows])
        page.section(
            f"{tag}{name}: contexts", "How many were found. A category with none may be out of an effect's reach."
        )
        page.table([{"": each.space.effect, **dict(zip(categories.names, each.counts, strict=True))} for each in own])
        figure, plots = panels(len(own))
        for each, axes in zip(own, plots, strict=True):
            _scatter(each, axes)
        page.plot(figure, f"The contexts of each category, for {name}")
    page.section(
        f"{tag}Frames", f"With what {models[0].card.name} finds, and in red where the oracle sees interference."
    )
    for picture, (each, *_) in zip(trial.pictures, findings, strict=False):
        for members in filter(len, map(each.members, range(len(categories.names)))):
            context = each.space.context(each.genomes[members[0]])
            verdict = oracle.judge(pixels := spoil(picture, context, 0))
            tint = cv2.resize(verdict.interference, pixels.shape[1::-1])[..., None] * 0.4
            said, true = (
                categories.names[x] for x in (verdict.categories[models[0].card.name], each.found[members[0]])
            )
            caption = f"Measured {true}, judged {said}. {described(context)}"
            page.sample((pixels * (1 - tint) + tint * (255, 0, 0)).astype(np.uint8), models[0].detect(pixels), caption)


def _scatter(findings: Findings, axes: Any) -> None:
    """The first metric, over the parameter that it goes with the most."""
    drops, errors = np.array([(each.drops[0], each.errors[0]) for each in findings.measurements]).T
    gene = int(abs((findings.genomes - findings.genomes.mean(axis=0)).T @ drops).argmax())
    values = np.array([findings.space.context(genome).vector[gene] for genome in findings.genomes])
    for category, name in enumerate(findings.categories.names):
        chosen, marker = findings.members(category), "o^sDv"[category % 5]
        colour = {0: "tab:blue", len(findings.categories.names) - 1: "tab:red"}.get(category, "tab:orange")
        axes.errorbar(values[chosen], drops[chosen], errors[chosen], fmt=marker, color=colour, label=literal(name))
    parameter = EFFECTS[findings.space.effect].parameters[gene].name
    axes.set(title=findings.space.effect, xlabel=parameter, ylabel="recall lost")
    axes.legend()
