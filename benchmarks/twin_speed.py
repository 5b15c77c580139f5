"""How much faster than real time the twin runs with the loop, beside the twin alone."""

import statistics
import time

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.rover.episode import Episode
from anunnaki_ros.rover.scenario import read_scenario

SCENARIOS = ("patrol", "faults", "dust", "camera-dropout", "low-battery")


def speed(scenario, rulebook, camera):
    started = time.perf_counter()
    episode = Episode(scenario, rulebook, camera=camera).run()
    return episode.twin.t / (time.perf_counter() - started)


def main():
    rulebook = load_rulebook(shipped.find("rover", "config"))
    print("| Scenario | With the loop | Without it | With the loop and the camera |\n|---|---|---|---|")
    for name in SCENARIOS:
        scenario = read_scenario(shipped.find(name, "sim/scenarios"))
        runs = [(speed(scenario, rulebook, False), speed(scenario, None, False)) for _ in range(7)]
        assured, alone = map(statistics.median, zip(*runs, strict=True))
        print(f"| `{name}` | {assured:.0f} | {alone:.0f} | {speed(scenario, rulebook, True):.1f} |", flush=True)


if __name__ == "__main__":
    main()
