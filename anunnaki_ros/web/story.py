"""A run as marks on one line of time, from a flight recording, a bag or the running suite."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from anunnaki_ros.files.bag import is_bag, open_bag
from anunnaki_ros.files.problems import Place, Report
from anunnaki_ros.flight.recording import Recording, find_recording, open_recording
from anunnaki_ros.goals.evaluator import Evaluator, describe
from anunnaki_ros.logic.degree import Degree, verdict
from anunnaki_ros.mape.events import Event
from anunnaki_ros.mape.readings import match_topics, readings
from anunnaki_ros.mape.replay import Rerun, replay
from anunnaki_ros.mape.rulebook import Rulebook

#: How far a degree moves before that is marked.
STEP = 0.05


class Mark(NamedTuple):
    t: float
    event: str  # as in the recording; `loop` is `down` while the verdicts say nothing of the robot, and else `up`
    id: str
    state: str
    cause: str = ""
    degree: Degree | None = None


@dataclass
class Story:
    """A time for which one revision of the models was in force."""

    rulebook: Rulebook
    start: float
    end: float
    wall: bool  # whether its times are seconds since 1970, and not since its bag began
    marks: list[Mark] = field(default_factory=list)

    def spells(self) -> dict[str, list[tuple[float, float, str]]]:
        """For each element, each time for which it had one verdict."""
        found: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        said = dict.fromkeys(self.rulebook.graph.goals, "unknown")
        since, down = dict.fromkeys(said, self.start), False
        for mark in (*self.marks, Mark(self.end, "loop", "", "down")):
            t = min(max(mark.t, self.start), self.end)
            for label in said if mark.event == "loop" else [mark.id] * (mark.event == "verdict" and mark.id in said):
                state, spells = "unknown" if down else said[label], found[label]
                if t > since[label]:
                    spells.append((spells.pop()[0] if spells and spells[-1][2] == state else since[label], t, state))
                    since[label] = t
            if mark.event == "loop":
                down = mark.state == "down"
            elif mark.event == "verdict" and mark.id in said:
                said[mark.id] = mark.state
        return found


def marks_of(t: float, event: Event) -> Iterator[Mark]:
    details = event.details
    if event.event == "verdict":
        values, (low, high) = details.get("values", {}), details.get("degree", (0, 1))
        yield Mark(t, *event[1:4], describe(values, values, unknown_only=event.state == "unknown"), (low, high))
    elif event.event == "network":
        yield Mark(t, *event[1:4], str(details.get("sha256")))
    elif event.event != "trigger":
        yield Mark(t, *event[1:5])
    if event.event == "guard" and "leased" in details:
        yield Mark(t, "loop", "", "up" if details["leased"] else "down")


def moved(before: Degree | None, now: Sequence[float]) -> bool:
    return (
        before is None
        or max(abs(before[0] - now[0]), abs(before[1] - now[1])) >= STEP
        or (now[0] in (0, 1) and now[0] != before[0])
    )


def compact(marks: Sequence[Mark], count: int) -> list[Mark]:
    """The newest marks, after the last earlier one of each subject."""
    earlier = {(mark.event, mark.id): mark for mark in marks[:-count]}
    return [*sorted(earlier.values(), key=lambda mark: mark.t), *marks[-count:]]


def read_stories(path: Path | None, rulebook: Rulebook | None, namespace: str, report: Report) -> list[Story]:
    """Of a bag under a profile's rulebook, or of a recording, which holds its own."""
    if path and path.exists() and is_bag(path):
        if rulebook is None:
            raise Place(str(path)).error("a bag needs a profile to be judged by", "add --profile P")
        return [_from_bag(path, rulebook, namespace, report)]
    with open_recording(find_recording(path)) as recording:
        if not (stories := _from_recording(recording, report)):
            raise recording.place.error("no goal model was in force in this recording")
        return stories


def _from_bag(path: Path, rulebook: Rulebook, namespace: str, report: Report) -> Story:
    with open_bag(path, report) as bag:
        story, loop = Story(rulebook, 0.0, bag.duration, wall=False), Rerun(rulebook)
        fuzzy = _Degrees(loop.analyze.compiled.goals)
        found = readings(bag, rulebook.profile, match_topics(bag, rulebook.profile, namespace, report))
        for event in replay(found, loop, lambda t: story.marks.extend(fuzzy.marks(t))):
            story.marks += marks_of(event.t, event)
    return story


class _Degrees:
    """Marks the moves of degrees that change no verdict."""

    def __init__(self, goals: Evaluator) -> None:
        self._goals, self._marked = goals, dict[str, Degree]()

    def marks(self, t: float) -> Iterator[Mark]:
        for label in self._goals.graph.goals:
            if moved(self._marked.get(label), degree := self._goals.degree(label)):
                self._marked[label] = degree
                yield Mark(t, "degree", label, verdict(degree), "", degree)


def _from_recording(recording: Recording, report: Report) -> list[Story]:
    pruned = max((each.at for each in recording.latest("gap", math.inf, "recording")), default=-math.inf)
    stories: list[Story] = []
    marks: list[Mark] = []
    story: Story | None = None
    last, analyst, guards = 0.0, "", set[str]()
    for at, event, source, _ in recording.between(-math.inf, math.inf):
        if event.event == "models":
            rulebook, analyst = recording.rulebook(event.id), source
            if rulebook is None:
                story, marks = None, list(marks)
                report.warn(recording.place, f"the models of revision {event.id} were not recorded, and are left out")
            elif story is None or story.rulebook is not rulebook:
                marks = compact(marks, 1)
                stories.append(story := Story(rulebook, max(at, pruned), at, True, marks))
            marks.append(Mark(at, "loop", "", "up"))
        elif event.event == "node" and event.id in ("analyze", "stages"):
            if (event.state, source) == ("ended", analyst):
                marks.append(Mark(at, "loop", "", "down"))
            elif event.state == "started":
                # The one before it may have crashed with all the others, and then the last entry is all that is known.
                marks.append(Mark(last, "loop", "", "down"))
        marks += marks_of(at, event)
        guards |= {source} if event.details.get("leased") else set()
        # The nodes of a later run start before its models are in force, which says nothing of the earlier run.
        if story and (event.event not in ("node", "network", "guard") or event.state == "ended" or source in guards):
            last = story.end = at
    for each in stories:
        each.marks.sort(key=lambda mark: mark.t)
    return [each for each in stories if each.end > each.start]
