"""`anunnaki robustify`"""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict, replace

from anunnaki_ros.cli import jobs, searching
from anunnaki_ros.files import shipped
from anunnaki_ros.search import pages
from anunnaki_ros.search.archive import read_archive
from anunnaki_ros.search.report import rounded, write_evidence
from anunnaki_ros.search.robustness import assess
from anunnaki_ros.search.trial import Trial
from anunnaki_ros.train.robustify import Student, robustify
from anunnaki_ros.vision.card import fields_of, write_card
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.data.sample import split
from anunnaki_ros.vision.model import Model

#: For the evidence to pass: the share of the lost recall that must come back, and of the clean recall that must stay.
REGAINED, KEPT = 0.5, 0.95


def main(arguments: Namespace) -> int:
    model, folder = Model(shipped.find(arguments.model, "models")), arguments.output
    contexts, student = read_archive(arguments.archive), Student(model)
    sets = jobs.data_sets(arguments.data, model.card.labels, arguments)
    taught, held = zip(*(split(samples, jobs.HELD_OUT) for samples in sets), strict=True)
    trial = Trial(model, jobs.together(held), arguments.images)
    jobs.begin(
        arguments,
        sets,
        models=[model.identity],
        archive=[x.steps if isinstance(x, Chain) else x.vector for x in contexts],
    )

    path = folder / f"{folder.resolve().name}.yaml"
    robustify(
        student, model, contexts, taught, arguments.rho, arguments.steps, arguments.batch, path.with_suffix(".onnx")
    )
    variant = Model(replace(model.card, path=path, network=path.with_suffix(".onnx"), sha256=""))
    # The trial's labels stay where they are.
    tested = [each.only(geometry=False) if isinstance(each, Chain) else each for each in contexts]
    before, after = assess(model, trial, tested), assess(variant, trial, tested)
    lost = before.clean_recall - before.recall
    effects = ", ".join(dict.fromkeys("perturbation chains" if isinstance(x, Chain) else x.effect for x in contexts))
    passed = after.recall - before.recall >= REGAINED * lost and after.clean_recall >= KEPT * before.clean_recall
    figures = rounded({model.card.name: asdict(before), "this": asdict(after)})
    about = {
        "data": jobs.described(arguments.data, taught),
        "method": f"{model.card.name}, retrained for {arguments.steps} steps of {arguments.batch} images to answer "
        f"under {len(contexts)} archived contexts of {effects} as it does in clear weather.",
        "held_out": figures,
    }
    write_card(path, {**fields_of(replace(variant.card, sha256=variant.sha256)), "about": about})
    claim = f"It regains {REGAINED:.0%} of the recall lost to {effects}, and keeps {KEPT:.0%} of that in clear weather."
    write_evidence(folder / "evidence.json", claim, passed, variant.sha256, figures)
    pages.robustify([(model, before), (variant, after)], trial, tested).write(folder)
    summary = (
        f"Recall under the archive's weather has gone from {before.recall:.3f} to {after.recall:.3f}, with {path}."
    )
    print(searching.ending(folder, passed, summary))
    return int(not passed)
