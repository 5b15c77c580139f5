"""Results as Markdown, with their intervals."""

import numpy as np


def estimate(groups, statistic, form=".3f", draws=400):
    """A statistic of independent groups, with its 95% bootstrap interval."""
    picks = np.random.default_rng(0).integers(len(groups), size=(draws, len(groups)))
    low, high = np.nanpercentile([statistic([groups[index] for index in row]) for row in picks], (2.5, 97.5))
    return f"{statistic(groups):{form}} ({low:{form}} to {high:{form}})"


def paired(values, form=".2f"):
    """The mean of three seeds, with Student's 95% interval."""
    assert len(values) == 3
    mean, half = np.mean(values), 4.303 * np.std(values, ddof=1) / 3**0.5
    return f"{mean:{form}} ({mean - half:{form}} to {mean + half:{form}})"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
