"""`anunnaki enlil`"""

from __future__ import annotations

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import asdict

import numpy as np

from anunnaki_ros.cli import jobs, searching
from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.progress import track
from anunnaki_ros.search import calibration, pages
from anunnaki_ros.search.archive import read_chains, write_archive
from anunnaki_ros.search.categories import Categories
from anunnaki_ros.search.enlil import Findings, Measure, fill, measuring, survey
from anunnaki_ros.search.lessons import Lessons
from anunnaki_ros.search.report import write_evidence
from anunnaki_ros.search.spec import Spec, read_spec
from anunnaki_ros.search.trial import Measurement, Trial, working_size
from anunnaki_ros.train import backbone
from anunnaki_ros.train.oracle import train_oracle
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.data.sample import split
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle

#: The share of clear frames that must be trusted, for the evidence to pass.
CLEAR_TRUSTED = 0.95
#: At which each chain is measured.
STRENGTHS = (0.4, 0.7, 1.0)


def main(arguments: Namespace) -> int:
    models, folder = [Model(shipped.find(name, "models")) for name in arguments.models], arguments.output
    if len({model.card.name for model in models}) < len(models):
        raise Place("CARD").error("two cards have the same name", "a model goes by its card's name, so rename one")
    spec, paths = read_spec(arguments.spec, arguments.effects), [*arguments.data, *arguments.extra]
    sets = jobs.data_sets(paths, models[0].card.labels, arguments)
    taught, held = zip(*(split(samples, 2 * jobs.HELD_OUT) for samples in sets), strict=True)
    trial = Trial(models[0], jobs.together(sets[: len(arguments.data)]), arguments.images, arguments.seed)
    spec.categories.require(list(trial.metrics))
    chains = read_chains(arguments.chains) if arguments.chains else []
    inputs = {"chains": [each.steps for each in chains]} if chains else {}
    jobs.begin(arguments, sets, spec, models=[model.identity for model in models], **inputs)

    clear = [trial.measure(model, None, spec.categories) for model in models]
    with searching.executor(arguments, len(models) * len(spec.spaces)) as executor:
        measures = [measuring(trial, model, spec.categories, executor) for model in models]
        findings = _search(models, measures, clear, spec, arguments)
        chained = _chances(chains, measures, spec.categories)
    lessons = Lessons(findings, clear, arguments.size, working_size(models[0]))
    lessons.chains, path = chained, folder / "oracle.yaml"
    train_oracle(lessons, taught, arguments.steps, arguments.batch, path.with_suffix(".onnx"), arguments.seed)

    marks = calibration.calibrate(
        path,
        models,
        lessons,
        held,
        len(arguments.data),
        arguments.misses,
        frames=min(400 + 3 * arguments.steps, 6000),
        data=jobs.described(paths, taught),
        method=f"Heads on {backbone.NAME} from timm, trained for {arguments.steps} steps of {arguments.batch} frames "
        f"from Enlil's archives. Its thresholds are set to call at most {arguments.misses:.1%} of the worst frames "
        f"trusted, and {calibration.UNDERSTATED} times as many anything but the worst.",
    )
    oracle, passes, lines = Oracle(path), [], []
    faults = searching.faults(executor, page := pages.enlil(models, trial, findings, oracle, marks))
    for model in models:
        mark, name = marks[model.card.name], model.card.name
        passes.append(mark["misses"] <= arguments.misses and mark["clear_trusted"] >= CLEAR_TRUSTED)
        claim = (
            f"Under {', '.join(oracle.effects)}, the oracle trusts it on at most {arguments.misses:.1%} of the "
            f"frames on which it is {oracle.categories[-1]}, and on {CLEAR_TRUSTED:.0%} of clear ones."
        )
        write_evidence(
            folder / f"evidence-{name}.json",
            claim,
            searching.verdict(passes[-1], executor),
            model.sha256,
            mark | faults,
        )
        lines.append(
            f"{name}: mean accuracy {mark['mean_accuracy']:.1%}; trusted on {mark['misses']:.1%} of "
            f"{oracle.categories[-1]} frames, and on {mark['clear_trusted']:.1%} of clear ones."
        )
    page.write(folder)
    passed = searching.verdict(all(passes), executor)
    print(searching.ending(folder, passed, "\n".join([*lines, f"The oracle is {path}."])))
    return int(not passed)


def _chances(chains: list[Chain], measures: list[Measure], categories: Categories) -> list[tuple[Chain, Array]]:
    """A turned or zoomed frame is one more view to an oracle, so geometry is left out."""
    faded = [chain.only(geometry=False).faded(strength) for chain in chains for strength in STRENGTHS]
    measured = [(chain, [measure(chain) for measure in measures]) for chain in track(faded, "Enlil, chains")]
    return [(chain, np.array([x.chances(categories) for x in row if x])) for chain, row in measured if all(row)]


def _search(
    models: list[Model], measures: list[Measure], clear: list[Measurement], spec: Spec, arguments: Namespace
) -> list[list[Findings]]:
    def search(each: Findings, its: Measurement) -> None:
        survey(fill(each, arguments.size, arguments.budget, arguments.seed), its, arguments.budget, arguments.seed)

    findings = [[Findings(space, copy(spec.categories), measure) for measure in measures] for space in spec.spaces]
    pairs = [(model, each) for row in findings for model, each in zip(models, row, strict=True)]
    # Each archive is filled one context after another, so they are filled side by side, and share no state.
    threads = ThreadPoolExecutor(len(pairs))
    fills = [threads.submit(search, *pair) for row in findings for pair in zip(row, clear, strict=True)]
    threads.shutdown(wait=False)
    for future in track(fills, "Enlil, archives"):
        future.result()
    entries = (
        (
            each.space.context(each.genomes[number]),
            {"model": model.card.name, "category": each.found[number], **asdict(each.measurements[number])},
        )
        for model, each in pairs
        for number in each.archive(arguments.size)
    )
    write_archive(arguments.output, "enlil", entries)
    return findings
