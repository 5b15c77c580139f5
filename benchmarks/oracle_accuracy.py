"""The oracle's verdicts under random weather on unseen images, beside simpler predictors. Its budget is 1.8 core-hours,
of which the measurements that it shares with enlil_balance.py are 0.2."""

import json
import random
import sys

import cv2
import numpy as np
from enlil_balance import IMAGES, measurer, sampled
from held_out import BUILT, KEPT, PHOTOS, SEEDS, SPEC, journal, model, search_images, test_images
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import estimate, head, paired, row

from anunnaki_ros.files import shipped
from anunnaki_ros.search.calibration import calibrate
from anunnaki_ros.search.enlil import Findings, fill, survey
from anunnaki_ros.search.job import Journal
from anunnaki_ros.search.lessons import Lessons, Subject
from anunnaki_ros.search.trial import POOL, Trial, spoil
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.data.sample import split
from anunnaki_ros.vision.oracle import Oracle
from anunnaki_ros.vision.weather import Context

FRAMES = 8  # of each context
#: The effects (the thesis's), archive, evaluations and training on which Enlil's contexts are set against random ones.
RIVALRIES, SIZE, BUDGET, STEPS = ("fog", "rainfall", "raindrop", "flare"), 12, 60, 200
#: Seeds that draw none of the test's contexts, and held-out frames enough that no single one sets a threshold.
ROUNDS, EXAMS = (0, 4, 5), 3000


def frames(contexts, pictures, look):
    """For each context, what `look` makes of some frames."""

    def some(number):
        pick = random.Random(number)
        return [look(spoil(pick.choice(pictures), contexts[number], pick.getrandbits(31))) for _ in range(FRAMES)]

    return np.array(list(POOL.map(some, range(len(contexts)))))


def plain_features(pixels):
    grey, scores = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), model().detect(pixels, 0.05).scores
    confidence = [scores.max(initial=0), scores.sum() / max(len(scores), 1), (scores >= model().card.threshold).sum()]
    return [*confidence, grey.mean(), grey.std(), np.log1p(cv2.Laplacian(grey, cv2.CV_32F).var())]


def mean_accuracy(groups):
    rates = [[np.mean(said == true) for true, said in groups if true == each] for each in range(3)]
    return np.mean([np.mean(each) for each in rates if each])


def accuracy(true, said):
    return estimate(list(zip(true, said, strict=True)), lambda some: 100 * mean_accuracy(some), ".1f")


def misses(true, said):
    return estimate([np.mean(x == 0) for category, x in zip(true, said, strict=True) if category == 2], np.mean, ".1%")


def verdicts(oracle, cases, pictures):
    return frames(
        [context for context, _ in cases], pictures, lambda pixels: oracle.judge(pixels).categories["detector"]
    )


def cases_of(findings):
    return [
        (each.space.context(x), found) for each in findings for x, found in zip(each.genomes, each.found, strict=True)
    ]


def simple_predictors(effect, taught, cases, pictures):
    """Each is fitted to one effect alone, on the contexts that the oracle learnt from."""
    entries = json.loads((BUILT / "oracle/archive.json").read_bytes())["contexts"]
    entries = [
        each for each in entries if (each["effect"], each["model"]) == (effect, "detector") and "apart" not in each
    ]
    known = frames([Context.of(effect, **each["parameters"]) for each in entries], taught, plain_features)
    asked, labels = frames([x for x, _ in cases], pictures, plain_features), [each["category"] for each in entries]
    for columns in (slice(0, 3), slice(3, 6)):
        fitted = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        fitted.fit(known.reshape(-1, 6)[:, columns], np.repeat(labels, FRAMES))
        yield fitted.predict(asked.reshape(-1, 6)[:, columns]).reshape(-1, FRAMES)


def rivals(space, seed):
    """The same network, briefly trained on Enlil's contexts and on as many random ones."""
    from anunnaki_ros.train.oracle import train_oracle

    trial, (taught, held) = Trial(model(), search_images(), 192), split(search_images(), 0.24)
    measure = measurer(trial, Journal(BUILT / "oracle/journal.jsonl"))
    clear = trial.measure(model(), None, SPEC.categories)
    ours = survey(fill(Findings(space, SPEC.categories, measure), SIZE, BUDGET, seed), clear, BUDGET, seed)
    theirs = sampled(space, measurer(trial, journal("search")), seed, len(ours.found))
    for name, findings, size in (("Enlil's", ours, SIZE), ("random", theirs, len(theirs.found))):
        lessons = Lessons([[findings]], [clear], size, 320)
        path = KEPT / f"{name[:5]}-{space.effect}-{seed}-{model().sha256[:8]}/oracle.yaml"
        train_oracle([Subject(lessons, taught)], STEPS, 32, path.with_suffix(".onnx"), seed)
        calibrate(path, [model()], [Subject(lessons, held)], 0.02, EXAMS)
        yield Oracle(path)


def compare_rivals(space, cases, pictures):
    true = [category for _, category in cases]

    def score(oracle):
        return 100 * mean_accuracy(list(zip(true, verdicts(oracle, cases, pictures), strict=True)))

    ours, theirs = np.array([list(map(score, rivals(space, seed))) for seed in ROUNDS]).T
    by_seed = (", ".join(f"{each:.1f}" for each in scores) for scores in (ours, theirs))
    row(f"`{space.effect}`", *by_seed, paired(ours - theirs, ".1f"))


def on_photos(oracle):
    """The categories are measured on the photos themselves, where the detector fails sooner."""
    photos = read_data([PHOTOS / "voc100"])
    measure, pictures = measurer(Trial(model(), photos, IMAGES), journal("photos")), [x.load(320) for x in photos]
    head("Effect", "Contexts by category", "Oracle", "Misses")
    everything = [], []
    for space in SPEC.spaces:
        cases = cases_of(sampled(space, measure, seed) for seed in SEEDS)
        true, said = [category for _, category in cases], verdicts(oracle, cases, pictures)
        counts = " : ".join(str(true.count(category)) for category in range(3))
        row(f"`{space.effect}`", counts, accuracy(true, said), misses(true, said))
        everything[0].extend(true), everything[1].extend(said)
    row("all", "", accuracy(*everything), misses(*everything))


def main(parts):
    oracle, trial = Oracle(shipped.find("oracle", "models")), Trial(model(), test_images(), IMAGES)
    pictures, taught = ([each.load(320) for each in images] for images in (test_images(), search_images()))
    tests = {x.effect: cases_of(sampled(x, measurer(trial), seed) for seed in SEEDS) for x in SPEC.spaces}
    if "effects" in parts:
        head("Effect", "Oracle", "By category", "Misses", "Detector's confidence", "Brightness, contrast, sharpness")
        everything = [], []
        for effect, cases in tests.items():
            true, said = np.array([category for _, category in cases]), verdicts(oracle, cases, pictures)
            others = (accuracy(true, each) for each in simple_predictors(effect, taught, cases, pictures))
            each = " / ".join(f"{100 * np.mean(said[true == category] == category):.0f}" for category in range(3))
            row(f"`{effect}`", accuracy(true, said), each, misses(true, said), *others)
            everything[0].extend(true), everything[1].extend(said)
        row("all", accuracy(*everything), "", misses(*everything), "", "")
    if "photos" in parts:
        on_photos(oracle)
    if "rivals" in parts:
        head("Effect", "On Enlil's contexts, by seed", "On random ones", "Enlil's lead")
        for space in (space for space in SPEC.spaces if space.effect in RIVALRIES):
            compare_rivals(space, tests[space.effect], pictures)


if __name__ == "__main__":
    main(sys.argv[1:] or ["effects", "photos", "rivals"])
