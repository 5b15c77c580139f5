"""`anunnaki enlil`"""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict

from anunnaki_ros.cli import jobs
from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.progress import track
from anunnaki_ros.search import calibration, pages
from anunnaki_ros.search.archive import write_archive
from anunnaki_ros.search.enlil import Findings, fill, measuring
from anunnaki_ros.search.job import Journal
from anunnaki_ros.search.lessons import Lessons
from anunnaki_ros.search.report import rounded, write_evidence
from anunnaki_ros.search.spec import Spec, read_spec
from anunnaki_ros.search.trial import Trial, working_size
from anunnaki_ros.train import backbone
from anunnaki_ros.train.oracle import train_oracle
from anunnaki_ros.vision.data.sample import split
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle

#: The share of clear frames that must be trusted, for the evidence to pass.
CLEAR_TRUSTED = 0.95


def main(arguments: Namespace) -> int:
    models, folder = [Model(shipped.find(name, "models")) for name in arguments.models], arguments.output
    if len({model.card.name for model in models}) < len(models):
        raise Place("CARD").error("two cards have the same name", "a model goes by its card's name, so rename one")
    spec, paths = read_spec(arguments.spec, arguments.effects), [*arguments.data, *arguments.extra]
    sets = jobs.data_sets(paths, models[0].card.labels, arguments)
    taught, held = zip(*(split(samples, 2 * jobs.HELD_OUT) for samples in sets), strict=True)
    trial = Trial(models[0], jobs.together(sets[: len(arguments.data)]), arguments.images, arguments.seed)
    spec.categories.require(list(trial.metrics))
    jobs.begin(arguments, sets, spec, models=[model.identity for model in models])

    findings = _search(models, trial, spec, arguments)
    clear = [trial.measure(model, None, spec.categories) for model in models]
    lessons = Lessons(findings, clear, arguments.size, working_size(models[0]))
    path = folder / "oracle.yaml"
    train_oracle(lessons, taught, arguments.steps, path.with_suffix(".onnx"), arguments.seed)

    marks = calibration.calibrate(
        path,
        models,
        lessons,
        held,
        len(arguments.data),
        arguments.misses,
        frames=min(400 + 3 * arguments.steps, 6000),
        data=jobs.described(paths, taught),
        method=f"Heads on {backbone.NAME} from timm, trained for {arguments.steps} steps on Enlil's archives. "
        f"Its thresholds are set to call at most {arguments.misses:.1%} of the worst frames trusted.",
    )
    oracle, passes, lines = Oracle(path), [], []
    for model in models:
        mark, name = marks[model.card.name], model.card.name
        passes.append(mark["misses"] <= arguments.misses and mark["clear_trusted"] >= CLEAR_TRUSTED)
        claim = (
            f"Under {', '.join(oracle.effects)}, the oracle trusts it on at most {arguments.misses:.1%} of the "
            f"frames on which it is {oracle.categories[-1]}, and on {CLEAR_TRUSTED:.0%} of clear ones."
        )
        write_evidence(folder / f"evidence-{name}.json", claim, passes[-1], model.sha256, rounded(mark))
        lines.append(
            f"{name}: mean accuracy {mark['mean_accuracy']:.1%}; trusted on {mark['misses']:.1%} of "
            f"{oracle.categories[-1]} frames, and on {mark['clear_trusted']:.1%} of clear ones."
        )
    pages.enlil(models, trial, findings, oracle, marks).write(folder)
    return jobs.conclude(folder, all(passes), "\n".join([*lines, f"The oracle is {path}."]))


def _search(models: list[Model], trial: Trial, spec: Spec, arguments: Namespace) -> list[list[Findings]]:
    journal, categories = Journal(arguments.output / "journal.jsonl"), spec.categories
    findings = [
        [Findings(space, categories, measuring(trial, model, categories, journal)) for model in models]
        for space in spec.spaces
    ]
    pairs = [(model, each) for row in findings for model, each in zip(models, row, strict=True)]
    for _, each in track(pairs, "Enlil, archives"):
        fill(each, arguments.size, arguments.budget, arguments.seed)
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
