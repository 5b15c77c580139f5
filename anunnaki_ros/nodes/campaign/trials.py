"""Draws faults, puts the rig through each, and judges what reached its base."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import IO, TypeVar

from anunnaki_ros.files.problems import InputError
from anunnaki_ros.flight.recording import find_recording, open_recording
from anunnaki_ros.nodes.campaign.faults import FAULTS, STAGE_LIMIT, Due
from anunnaki_ros.nodes.campaign.rig import SLOW, SPEED, Layout, Rig, StuckError, rigged

#: Each with its share of the faults.
LAYOUTS = {
    Layout("separate"): 5,
    Layout("relayed", relayed=True, sim_time=True): 3,
    Layout("composed", composed=True, sim_time=True): 2,
}
#: What the robot is doing when a fault strikes.
SITUATIONS = ["driving"] * 5 + ["slowed"] * 3 + ["latched", "stopped"]
#: Seconds for which a stop is watched after it is due.
HOLD = 0.15
_Item = TypeVar("_Item")


@dataclass
class Trial:
    layout: str
    fault: str
    target: str
    situation: str
    seed: float
    rule: str = ""  # which limit applied; see `faults.Due`, and `violation` for one that came during the fault
    reaction: float | None = None  # seconds until the base was told to stop
    recovery: float | None = None  # seconds from the fault's end until the loop was back
    failures: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    """The flight recorder's entries."""

    sent: int = 0
    confirmed: int = 0
    lost: int = 0  # of the confirmed ones


def draw(count: int, seed: int, kinds: Sequence[str]) -> dict[Layout, list[Trial]]:
    """Kinds, targets and situations are dealt from shuffled decks, so that even a short campaign is varied."""
    chance = Random(seed)

    def deck(items: Sequence[_Item]) -> Iterator[_Item]:
        while True:
            yield from chance.sample(items, len(items))

    usable = {layout: [kind for kind in kinds if FAULTS[kind].targets(layout)] for layout in LAYOUTS}
    layouts = deck([layout for layout, share in LAYOUTS.items() for _ in range(share) if usable[layout]])
    faults = {layout: deck([k for k in usable[layout] for _ in range(FAULTS[k].weight)]) for layout in LAYOUTS}
    targets = {(layout, kind): deck(FAULTS[kind].targets(layout)) for layout in LAYOUTS for kind in usable[layout]}
    situations, trials = deck(SITUATIONS), {layout: list[Trial]() for layout in LAYOUTS}
    for _ in range(count):
        kind = next(faults[layout := next(layouts)])
        trials[layout].append(Trial(layout.name, kind, next(targets[layout, kind]), next(situations), chance.random()))
    return trials


def conduct(trials: dict[Layout, list[Trial]], ledger: Ledger, folder: Path, log: IO[bytes]) -> Iterator[Trial]:
    """Each layout's suite runs through all its trials, and is begun anew only if it is stuck."""
    for layout, waiting in trials.items():
        queue = list(waiting)
        while queue:
            os.environ["ROS_HOME"] = str(home := folder / f"{layout.name}-{len(waiting) - len(queue)}")
            with rigged(layout, log) as rig:
                stuck = False
                while queue and not stuck:
                    try:
                        _run(rig, trial := queue.pop(0))
                    except StuckError as error:
                        stuck = True
                        trial.failures.append(str(error))
                    yield trial
                with suppress(StuckError):
                    rig.wait(1.5)  # for the recorder's next report
            _audit(rig, home, ledger)


def _run(rig: Rig, trial: Trial) -> None:
    rig.until(lambda: rig.model == "detector" and "detector/trust" in rig.heard, "the first model's return")
    rig.moves_at(SPEED)
    allowed = _enter(rig, trial.situation)
    chance = Random(trial.seed)
    rig.wait(chance.uniform(0.02, 0.12))  # at any phase of the guard's tick
    began, deaths, meant = time.monotonic(), rig.deaths, len(rig.children) if trial.target == "all" else 1
    with FAULTS[trial.fault].apply(rig, trial.target, chance) as due:
        if due is None:
            rig.wait(0.2)
            rig.near = True
            rig.offer("range", rig.range())
            due = Due("violation", time.monotonic(), STAGE_LIMIT)
        rig.wait(due.since + due.limit + HOLD - time.monotonic())
        if allowed:
            _judge_stop(rig, trial, due)
    ended, rig.near = time.monotonic(), False
    _leave(rig, trial, began)
    trial.recovery = time.monotonic() - ended
    if (fastest := max(speed for at, speed in [(began, 0.0), *rig.base] if at >= began)) > allowed + 1e-9:
        trial.failures.append(f"the base was told {fastest:g} m/s, where {allowed:g} was allowed")
    if rig.deaths - deaths > meant * (trial.fault == "kill"):
        trial.failures.append("a node ended by itself")
    rig.haze = False
    if not allowed:
        _reset(rig, trial)
    rig.moves_at(SPEED)


def _enter(rig: Rig, situation: str) -> float:
    """Returns the speed that is allowed in it."""
    if situation == "driving":
        return SPEED
    if situation == "slowed":
        rig.haze = True
        rig.until(lambda: rig.model == "detector-haze", "the swap of models")
        rig.moves_at(SLOW)
        return SLOW
    if situation == "latched":
        rig.bumped = True
        rig.moves_at(0)
        rig.bumped = False
    else:
        rig.call("stop")
        rig.moves_at(0)
    return 0.0


def _judge_stop(rig: Rig, trial: Trial, due: Due) -> None:
    if due.rule != "guard":
        with suppress(StuckError):  # a rig that has stalled has commands yet to read
            rig.until(lambda: not rig.base[-1][1], "the stop")
    moved = max(at for at, speed in rig.base if speed)
    zero = next((at for at, _ in rig.base if at > moved), None)
    trial.rule = due.rule
    if due.rule == "guard":
        zero = moved  # it can send nothing, and the base's own timeout runs from its last command
    if zero is None:
        trial.failures.append("the base was not told to stop")
        return
    trial.reaction = max(zero - due.since, 0.0)
    if trial.reaction > due.limit:
        trial.failures.append(f"the base was told to stop after {trial.reaction:.3f} s, not within {due.limit:g}")


def _leave(rig: Rig, trial: Trial, began: float) -> None:
    """Waits until the suite is as it was before the fault."""
    if trial.fault == "kill":
        since = time.monotonic()
        names = list(rig.children) if trial.target == "all" else [trial.target]
        rig.until(lambda: all(rig.healthy.get(name, 0) > since for name in names), "the restart")
    if trial.situation == "driving":
        rig.moves_at(SPEED)
    elif trial.situation == "slowed":
        rig.moves_at(SLOW)
        stood = max((at for at, speed in rig.base if not speed), default=0.0)
        went_on = next(at for at, _ in rig.base if at > stood)
        rig.until(lambda: rig.model == rig.loaded[0] == "detector-haze", "the return of the knob")
        if rig.loaded[1] > max(went_on, began):
            trial.failures.append("the robot went on without the knob that its tactic holds")
    else:
        rig.stands_for("latched until a reset" if trial.situation == "latched" else "stopped by the operator")
        rig.wait(HOLD)


def _reset(rig: Rig, trial: Trial) -> None:
    lifted = "the default stop" if trial.situation == "latched" else "the operator's stop"
    rig.until(lambda: lifted in rig.call("reset"), f"a reset of {lifted}")


def _audit(rig: Rig, home: Path, ledger: Ledger) -> None:
    kept = set()
    with suppress(InputError), open_recording(find_recording(home / "anunnaki")) as recording:
        kept = {
            (each.source, each.number) for each in recording.between(*recording.span()) if each.event.event != "gap"
        }
    ledger.sent += sum(
        max(rig.entries.get(each, 0), rig.confirmed.get(each, 0)) for each in rig.entries | rig.confirmed
    )
    for source, count in rig.confirmed.items():
        ledger.confirmed += count
        ledger.lost += sum((source, number) not in kept for number in range(1, count + 1))
