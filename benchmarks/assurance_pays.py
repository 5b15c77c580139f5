"""Contacts with people and ground covered, on the twin with the real networks. Its budget is 1 core-hour.

    assurance_pays.py [FIRST COUNT [POLICY...]]

The networks get five frames a second, as on a slow board.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import cv2
import numpy as np
from episodes import draw
from held_out import journal
from lxml import etree
from tables import estimate, head, row

from anunnaki_ros.files import shipped
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.rover.episode import Episode

POLICIES = {
    "none": "No assurance",
    "slow": "No assurance, always at 0.15 m/s",
    "stop": "Our tactics, but it stops on any distrust",
    "ours": "Our tactics",
    "range": "Our tactics without the oracle",
    "clear-none": "No assurance, in clear weather",
    "clear-ours": "Our tactics, in clear weather",
}


class Edited(Sources):
    """The rover's own model and tactics, with no swaps, and with another answer to distrust."""

    def __init__(self, policy):
        super().__init__()
        self.policy = policy

    def read(self, path: Path, cited_at=None):
        data = super().read(path, cited_at)
        if path.suffix != ".xml":
            return data
        root = etree.fromstring(data)
        for tactic in root.xpath("tactic[use-model or @id='do-without']"):
            root.remove(tactic)
        for condition in root.xpath("tactic[@id='untrusted']/*[self::when or self::release]"):
            condition.text = condition.text.replace("O6", "O5")
        for obstacle in root.xpath("//obstacle[@id='O5' or @id='O6']") if self.policy == "range" else ():
            obstacle.set("when", "false")
        return etree.tostring(root)


@cache
def rulebook(policy):
    if policy in ("none", "slow"):
        return None
    return load_rulebook(shipped.find("rover", "config"), None if policy == "ours" else Edited(policy))


def play(policy, seed):
    cv2.setNumThreads(1)
    episode = Episode(draw(seed, "clear" not in policy), rulebook(policy.removeprefix("clear-")), every=3)
    if policy == "slow":
        episode.behaviour.settings = replace(episode.behaviour.settings, cruise_speed=0.15)
    episode.run()
    latched = any(event.state == "latched" for event in episode.events)
    return [episode.twin.collisions, episode.twin.distance, latched, episode.tactics]


def kept(policy, seed):
    rules = rulebook(policy.removeprefix("clear-"))
    oracle = sha256(shipped.find("oracle", "models").read_bytes()).hexdigest()
    of = f"{rules.revision[:8]}-{oracle[:8]}" if rules else "alone"
    *counts, latched, tactics = journal(f"episodes-{policy}-{of}").recall(str(seed), lambda: play(policy, seed))
    return [*counts, latched or any(rules.tactics[name].release is None for name in tactics)]


def main(first=0, count=200, *policies):
    head("Policy", "Episodes", "Contacts", "Metres an episode", "End in need of a reset")
    results = {}
    with ProcessPoolExecutor() as pool:
        for policy in policies or POLICIES:
            seeds = range(int(first), int(first) + int(count))
            runs = results[policy] = np.array(list(pool.map(kept, [policy] * len(seeds), seeds)), float)
            contacts, metres = estimate(runs[:, 0], sum, ".0f"), estimate(runs[:, 1], np.mean, ".2f")
            row(POLICIES[policy], len(runs), contacts, metres, int(runs[:, 2].sum()))
    print()
    for ours, theirs, column in (
        ("ours", "none", 0),
        ("ours", "slow", 1),
        ("ours", "stop", 1),
        ("clear-ours", "clear-none", 1),
    ):
        if ours in results and theirs in results:
            pairs = np.stack([results[ours][:, column], results[theirs][:, column]], axis=1)
            change = estimate(pairs, lambda some: np.divide(*np.sum(some, axis=0)) - 1, "+.1%")
            print(f"{('Contacts', 'Distance')[column]}, {ours} against {theirs}: {change}")


if __name__ == "__main__":
    main(*sys.argv[1:])
