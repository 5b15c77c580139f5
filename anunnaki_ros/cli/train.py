"""`anunnaki train`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from anunnaki_ros.cli import jobs
from anunnaki_ros.files.problems import Place
from anunnaki_ros.search.report import rounded
from anunnaki_ros.train import backbone
from anunnaki_ros.train.detector import FINAL, SIZE, train_detector
from anunnaki_ros.vision.boxes import Boxes, Truth
from anunnaki_ros.vision.card import write_card
from anunnaki_ros.vision.data.coco import write_coco
from anunnaki_ros.vision.data.sample import Sample, split
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.scoring import average_precision, tally

#: Low, since a miss costs more than a false alarm.
THRESHOLD, OVERLAP = 0.3, 0.4
Answers = Sequence[tuple[Boxes, Truth]]


def main(arguments: Namespace) -> int:
    labels, folder = list(dict.fromkeys(arguments.labels)), arguments.output
    sets = jobs.data_sets(arguments.data, labels, arguments)
    for path, samples in zip(arguments.data, sets, strict=True):
        if not all(sample.truth for sample in samples):
            raise Place(str(path)).error("training needs labels", "give COCO JSON or YOLO text")
    shown = {label for sample in jobs.together(sets) if sample.truth for label in sample.truth.counted.labels}
    for label in (label for label in labels if label not in shown):
        raise Place("--labels").error(f"the data has no '{label}'", f"it has {', '.join(sorted(shown)[:12])}")
    taught, held = zip(*(split(samples, jobs.HELD_OUT) for samples in sets), strict=True)
    jobs.begin(arguments, sets, labels=labels)
    for number, samples in enumerate(held, 1):
        write_coco(folder / f"held-out-{number}.json", samples)

    path = folder / f"{folder.resolve().name}.yaml"
    train_detector(taught, labels, arguments.steps, arguments.batch, path.with_suffix(".onnx"))
    card = {"network": path.with_suffix(".onnx").name, "layout": "yolov8", "labels": labels, "input": {"size": SIZE}}
    card |= {"threshold": THRESHOLD, "overlap": OVERLAP}
    write_card(path, card)
    model = Model(path)
    answers = [_answers(model, samples) for samples in held]
    figures = [_figures(each, labels) for each in answers]
    about = {
        "data": jobs.described(arguments.data, taught),
        "method": f"An anchor-free head on {backbone.NAME} from timm, trained for {arguments.steps} steps "
        f"of {arguments.batch} small crops, and {round(FINAL * arguments.steps)} at its full size.",
        "held_out": rounded(dict(zip(jobs.described(arguments.data, held), figures, strict=True))),
    }
    write_card(path, {**card, "sha256": model.sha256, "about": about})
    print(*(f"{name}, held out: {each}" for name, each in about["held_out"].items()), f"See {path}", sep="\n")
    return 0


def _answers(model: Model, samples: Sequence[Sample]) -> Answers:
    return [(model.detect(each.pixels, 0.02), each.truth) for each in map(Sample.load, samples) if each.truth]


def _figures(answers: Answers, labels: Sequence[str]) -> dict[str, float]:
    counts = np.sum([tally(found[found.scores >= THRESHOLD], truth, labels) for found, truth in answers], axis=0)
    hits, present, false = counts.sum(axis=0).tolist()
    figures = {"precision": hits / max(hits + false, 1), "recall": hits / max(present, 1)}
    return figures | {
        f"ap50_{x}": average_precision(answers, x) for x, row in zip(labels, counts, strict=True) if row[1]
    }
