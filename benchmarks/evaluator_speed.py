"""The goal evaluator beside Reelay and RTAMT, and against its own size. It needs `pip install reelay rtamt`."""

import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import reelay
import rtamt
from tables import estimate, head, row

from anunnaki_ros.files.problems import Report
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.goals.evaluator import Evaluator
from anunnaki_ros.goals.graph import load_graph

NAMES = [f"x{number}" for number in range(20)]
PERIOD, WINDOW, ROUNDS = 0.05, 20, 41


def load(body):
    """An evaluator, and the seconds that reading and compiling it took."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.xml")).write_text(f'<kaos version="1" name="m">{body}</kaos>')
        start = time.perf_counter()
        return Evaluator(load_graph([(path, None)], Sources(), Report())), time.perf_counter() - start


def timed(update, samples):
    start = time.perf_counter()
    for sample in samples:
        update(*sample)
    return (time.perf_counter() - start) / len(samples) * 1e6


def window_monitors(trace):
    """For each of the three, its update and the samples in the form that it takes."""
    ours, _ = load(f'<goal id="G" utility="historically({" and ".join(f"{x} > 0.5" for x in NAMES)}, 1)"/>')
    pattern = f"historically[0:{WINDOW}]({' and '.join(f'{{{x} > 0.5}}' for x in NAMES)})"
    theirs = reelay.discrete_timed_monitor(pattern=pattern, semantics="boolean")
    spec = rtamt.StlDiscreteTimeSpecification()
    for name in NAMES:
        spec.declare_var(name, "float")
    spec.spec = f"historically[0:{WINDOW}]({' and '.join(f'({x} > 0.5)' for x in NAMES)})"
    spec.parse()
    return [
        (ours.update, [(step * PERIOD, state) for step, state in enumerate(trace)]),
        (theirs.update, [(state,) for state in trace]),
        (spec.update, [(step, list(state.items())) for step, state in enumerate(trace[:500])]),
    ]


def under_one_window():
    head("Samples that violate", "Ours", "Reelay", "RTAMT", "Of Reelay's", "Of RTAMT's")
    chance = random.Random(0)
    for share in (0.0, 0.02, 0.5):
        trace = [{name: chance.uniform(0.6, 1) for name in NAMES} for _ in range(5000)]
        for state in (state for state in trace if chance.random() < share):
            state[chance.choice(NAMES)] = chance.uniform(0, 0.4)
        times = np.array([[timed(*each) for each in window_monitors(trace)] for _ in range(ROUNDS)])
        ratios = (estimate(times[:, 0] / times[:, peer], np.median) for peer in (1, 2))
        row(f"{share:.0%}", *(f"{time:.1f} µs" for time in np.median(times, axis=0)), *ratios)


def model(count, width, utility):
    """`count` leaves, in refinements of `width`."""
    level = [f'<goal id="G{number}" utility="{utility.format(f"s{number}")}"/>' for number in range(count)]
    while len(level) > 1:
        groups = [level[start : start + width] for start in range(0, len(level), width)]
        level = [f'<goal id="A{len(level)}-{number}">{"".join(group)}</goal>' for number, group in enumerate(groups)]
    return level[0]


def against_size():
    """A random signal goes bad and then good again, so that each change runs up to the root."""
    head("Model", "Change, 100 goals", "10,000", "Ratio", "Load a goal, 100", "1,000", "10,000")
    shapes = [
        ("Ten to a refinement", 10, "{} > 0.5"),
        ("All under the root", 10_000, "{} > 0.5"),
        ("Fuzzy, each with a window", 10, "historically(fuzzy_left({}, 1, 0.8), 0.1)"),
    ]
    for name, width, utility in shapes:
        loaded = {count: load(model(count, width, utility)) for count in (100, 100, 1000, 10_000)}
        chance, costs = random.Random(0), {100: [], 10_000: []}
        for turn in range(ROUNDS):
            for count, found in costs.items():
                evaluator, start = loaded[count][0], 1 + turn * 1000 * 0.25
                evaluator.update(start - 0.5, {f"s{number}": 1.0 for number in range(count)})
                keys = [f"s{chance.randrange(count)}" for _ in range(500)]
                samples = [(start + step * 0.2495, {keys[step // 2]: float(step % 2)}) for step in range(1000)]
                found.append(timed(evaluator.update, samples))
        small, large = map(np.median, costs.values())
        loads = (f"{seconds / count * 1e6:.0f} µs" for count, (_, seconds) in loaded.items())
        row(name, f"{small:.1f} µs", f"{large:.1f} µs", f"{large / small:.2f}", *loads)


if __name__ == "__main__":
    under_one_window()
    against_size()
