"""`anunnaki enlil`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import asdict
from typing import Any

import numpy as np

from anunnaki_ros.cli import jobs, searching
from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.progress import track
from anunnaki_ros.search import calibration, pages
from anunnaki_ros.search.archive import read_chains, write_archive
from anunnaki_ros.search.categories import Categories
from anunnaki_ros.search.enlil import Findings, Measure, fill, measuring, survey
from anunnaki_ros.search.executor import Executor
from anunnaki_ros.search.job import digest
from anunnaki_ros.search.lessons import Lessons, Subject
from anunnaki_ros.search.report import SearchPage, write_evidence
from anunnaki_ros.search.spec import Spec, read_spec
from anunnaki_ros.search.trial import Measurement, Trial, working_size
from anunnaki_ros.train import backbone
from anunnaki_ros.train.oracle import train_oracle
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.data.sample import Sample, split
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle
from anunnaki_ros.vision.weather import Context

#: The share of clear frames that must be trusted, for the evidence to pass.
CLEAR_TRUSTED = 0.95
#: At which each chain is measured.
STRENGTHS = (0.4, 0.7, 1.0)
#: Starts what is said of the images of `--apart`.
APART = "Apart: "


def main(arguments: Namespace) -> int:
    models, folder = [Model(shipped.find(name, "models")) for name in arguments.models], arguments.output
    if len({model.card.name for model in models}) < len(models):
        raise Place("CARD").error("two cards have the same name", "a model goes by its card's name, so rename one")
    if arguments.apart_unseen and not arguments.apart:
        raise Place("--apart-unseen").error("these images are only measured on", "give --apart some to learn from")
    spec = read_spec(arguments.spec, arguments.effects)
    groups = arguments.data, arguments.extra, arguments.apart, arguments.apart_unseen
    data, extra, apart, unseen = (jobs.data_sets(paths, models[0].card.labels, arguments) for paths in groups)
    taught, held = zip(*(split(samples, 2 * jobs.HELD_OUT) for samples in data + extra + apart), strict=True)
    trials = {
        tag: Trial(models[0], jobs.together(sets), arguments.images, arguments.seed)
        for tag, sets in (("", data), (APART, unseen or apart))
        if sets
    }
    for trial in trials.values():
        spec.categories.require(list(trial.metrics))
    chains = read_chains(arguments.chains) if arguments.chains else []
    inputs: dict[str, Any] = {"chains": [each.steps for each in chains]} if chains else {}
    if apart:
        inputs["apart"] = [list(map(digest, sets)) for sets in (apart, unseen)]
    jobs.begin(arguments, data + extra, spec, models=[model.identity for model in models], **inputs)

    findings, lessons = {}, {}
    with searching.executor(arguments, len(models) * len(spec.spaces)) as executor:
        for tag, trial in trials.items():
            clear = [trial.measure(model, None, spec.categories) for model in models]
            measures = [measuring(trial, model, spec.categories, executor, tag) for model in models]
            findings[tag] = _search(measures, clear, spec, arguments, tag)
            lessons[tag] = Lessons(findings[tag], clear, arguments.size, working_size(models[0]))
            lessons[tag].chains = _chances(chains, measures, spec.categories)
    write_archive(folder, "enlil", _archived(models, findings, arguments.size))

    def subjects(sets: Sequence[Sequence[Sample]]) -> list[Subject]:
        kinds = [("", True)] * len(data) + [("", False)] * len(extra) + [(APART, True)] * len(apart)
        return [Subject(lessons[tag], each, measured) for (tag, measured), each in zip(kinds, sets, strict=True)]

    path = folder / "oracle.yaml"
    train_oracle(subjects(taught), arguments.steps, arguments.batch, path.with_suffix(".onnx"), arguments.seed)
    marks = calibration.calibrate(
        path,
        models,
        subjects(held),
        arguments.misses,
        frames=min(400 + 3 * arguments.steps, 6000),
        data=jobs.described([*arguments.data, *arguments.extra, *arguments.apart], taught),
        method=f"Heads on {backbone.NAME} from timm, trained for {arguments.steps} steps of {arguments.batch} frames "
        f"from Enlil's archives. Its thresholds are set to call at most {arguments.misses:.1%} of the worst frames "
        f"trusted, and {calibration.UNDERSTATED} times as many anything but the worst.",
    )
    oracle = Oracle(path)
    page = SearchPage(f"Enlil on {', '.join(oracle.networks)}")
    for (tag, trial), its in zip(trials.items(), marks, strict=True):
        pages.enlil(page, tag, models, trial, findings[tag], oracle, its)
    return _conclude(arguments, oracle, dict(zip(trials, marks, strict=True)), page, executor)


def _conclude(
    arguments: Namespace, oracle: Oracle, marks: Mapping[str, Mapping[str, Any]], page: SearchPage, executor: Executor
) -> int:
    """Writes the evidence and the report. A model passes only on every kind of image."""
    folder, faults, passes, lines = arguments.output, searching.faults(executor, page), [], []
    claim = (
        f"Under {', '.join(oracle.effects)}, the oracle trusts it on at most {arguments.misses:.1%} of the "
        f"frames on which it is {oracle.categories[-1]}, and on {CLEAR_TRUSTED:.0%} of clear ones."
    )
    for name, sha256 in oracle.networks.items():
        own = {tag: each[name] for tag, each in marks.items()}
        sound = (each["misses"] <= arguments.misses and each["clear_trusted"] >= CLEAR_TRUSTED for each in own.values())
        passes.append(passed := searching.verdict(all(sound), executor))
        figures = own[""] | ({"apart": own[APART]} if APART in own else {}) | faults
        write_evidence(folder / f"evidence-{name}.json", claim, passed, sha256, figures)
        lines += [
            f"{tag}{name}: mean accuracy {mark['mean_accuracy']:.1%}; trusted on {mark['misses']:.1%} of "
            f"{oracle.categories[-1]} frames, and on {mark['clear_trusted']:.1%} of clear ones."
            for tag, mark in own.items()
        ]
    page.write(folder)
    passed = searching.verdict(False not in passes, executor)
    print(searching.ending(folder, passed, "\n".join([*lines, f"The oracle is {folder / 'oracle.yaml'}."])))
    return int(not passed)


def _chances(chains: list[Chain], measures: list[Measure], categories: Categories) -> list[tuple[Chain, Array]]:
    """A turned or zoomed frame is one more view to an oracle, so geometry is left out."""
    faded = [chain.only(geometry=False).faded(strength) for chain in chains for strength in STRENGTHS]
    measured = [(chain, [measure(chain) for measure in measures]) for chain in track(faded, "Enlil, chains")]
    return [(chain, np.array([x.chances(categories) for x in row if x])) for chain, row in measured if all(row)]


def _search(
    measures: list[Measure], clear: list[Measurement], spec: Spec, arguments: Namespace, tag: str
) -> list[list[Findings]]:
    def search(each: Findings, its: Measurement) -> None:
        survey(fill(each, arguments.size, arguments.budget, arguments.seed), its, arguments.budget, arguments.seed)

    findings = [[Findings(space, copy(spec.categories), measure) for measure in measures] for space in spec.spaces]
    # Each archive is filled one context after another, so they are filled side by side, and share no state.
    threads = ThreadPoolExecutor(len(findings) * len(measures))
    fills = [threads.submit(search, *pair) for row in findings for pair in zip(row, clear, strict=True)]
    threads.shutdown(wait=False)
    for future in track(fills, f"{tag}Enlil, archives"):
        future.result()
    return findings


def _archived(
    models: list[Model], findings: Mapping[str, list[list[Findings]]], size: int
) -> Iterator[tuple[Context, dict[str, Any]]]:
    for tag, rows in findings.items():
        for model, each in (pair for row in rows for pair in zip(models, row, strict=True)):
            for number in each.archive(size):
                facts = {"model": model.card.name, "category": each.found[number], **asdict(each.measurements[number])}
                yield each.space.context(each.genomes[number]), facts | ({"apart": True} if tag else {})
