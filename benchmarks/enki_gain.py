"""Recall under Enki's contexts beside random ones, and what the variants regain. Its budget is 0.3 core-hours."""

import numpy as np
from held_out import SEEDS, SPEC, journal, model, search_images, test_images
from tables import head, paired, row

from anunnaki_ros.search import enki
from anunnaki_ros.search.executor import Executor
from anunnaki_ros.search.neurons import Watched
from anunnaki_ros.search.trial import Trial

SIZE, BUDGET, IMAGES = 10, 50, 20
VARIANTS = {
    **dict.fromkeys(("fog", "dust", "rainfall"), "detector-haze"),
    **dict.fromkeys(("raindrop", "flare"), "detector-lens"),
    "lighting": "detector-low-light",
}


def recall(name, trial, contexts, seed):
    def counts(context):
        return trial.tallies(model(name), context).sum(axis=(0, 1)).tolist()

    kept = journal("recall", name)
    hits, present, _ = np.sum([kept.recall(f"{seed} {each}", lambda each=each: counts(each)) for each in contexts], 0)
    return hits / present


def main():
    searched = {seed: Trial(model(), search_images(), IMAGES, seed) for seed in SEEDS}
    unseen = {seed: Trial(model(), test_images(), IMAGES, seed) for seed in SEEDS}
    head("Effect", "Clear", "Random", "Enki", "Enki lowers it by", "The variant", "Share regained")
    for space in SPEC.spaces:
        runs = []
        for seed in SEEDS:
            with Executor(journal(f"enki-{seed}")) as executor:
                observe = enki.observing(searched[seed], Watched(model()), executor)
                ours = [context for context, _ in enki.search(space, observe, SIZE, BUDGET, seed).archive]
            theirs = list(map(space.context, space.random(np.random.default_rng([seed, 7]), SIZE)))
            runs.append([recall("detector", unseen[seed], contexts, seed) for contexts in ([None], theirs, ours)])
            runs[-1].append(recall(VARIANTS[space.effect], unseen[seed], ours, seed))
        clear, random, found, mended = np.array(runs).T
        variant = [f"{mended.mean():.2f}", paired((mended - found) / (clear - found))]
        means = (f"{each.mean():.2f}" for each in (clear, random, found))
        row(f"`{space.effect}`", *means, paired(random - found), *variant)


if __name__ == "__main__":
    main()
