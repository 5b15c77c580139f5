"""What tests of several layers share."""

import json
import re
import resource
import shlex
import sqlite3
import sys
import textwrap
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from anunnaki_ros.files.problems import InputError, Report
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.goals.evaluator import Evaluator
from anunnaki_ros.goals.graph import load_graph
from anunnaki_ros.mape.guard import TICK_PERIOD, Velocity
from anunnaki_ros.mape.loop import Loop
from anunnaki_ros.mape.rulebook import load_rulebook

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "test" / "examples"
ANUNNAKI = str(Path(sys.executable).with_name("anunnaki"))
ALWAYS = '<goal id="G" utility="true"/>'


def outside_bag(name):
    path = ROOT.parent / "shared" / "data" / "bags" / name
    if not path.exists():
        pytest.skip("needs other people's recordings, in ../shared/data/bags")
    return path


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def tutorial(page, folder):
    """Writes the files that a page of the manual shows, and returns its commands' arguments."""
    text = (ROOT / "docs" / page).read_text()
    for name, content in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", text, re.S):
        write(folder, name, content)
    lines = [
        shlex.split(line, True) for block in re.findall(r"```sh\n(.*?)```", text, re.S) for line in block.splitlines()
    ]
    assert {line[0] for line in lines} == {"anunnaki"}
    return [line[1:] for line in lines]


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def kaos(body, name="m"):
    return f'<kaos version="1" name="{name}">{body}</kaos>'


def gsn(body, module="M"):
    return f'<gsn version="1" module="{module}">{body}</gsn>'


def evaluate(path, **state):
    evaluator = Evaluator(load_graph([(path, None)], Sources(), Report()))
    evaluator.update(0.0, state)
    return evaluator


def refusal(function, *arguments):
    """The text of the InputError that a call must raise."""
    with pytest.raises(InputError) as caught:
        function(*arguments)
    return str(caught.value)


def write_profile(folder, goals, tactics="", **keys):
    write(folder, "model.kaos.xml", kaos(goals))
    write(folder, "rules.tactics.xml", f'<tactics version="1">{tactics}</tactics>')
    profile = {"version": 1, "goal_models": ["model.kaos.xml"], "tactics": ["rules.tactics.xml"], **keys}
    return write(folder, "profile.yaml", json.dumps(profile, indent=1))


def value_agents(*names, **keys):
    """For each name, an agent on the topic of that name, whose one signal has that name too."""
    return {name: {"topic": name, "signals": {name: "msg.data"}, **keys} for name in names}


class Bench:
    """The pure loop on a robot that reports `state` on every tick, and is told to drive at 1 m/s."""

    def __init__(self, folder, goals, tactics="", *, state, optional=(), **keys):
        self.state = state
        self.jobs = []
        self.answer = lambda job: ""
        self.events = []
        self.t = 0.0
        self.wanted = Velocity(x=1.0)
        agents = value_agents(*state, timeout=0.2) | value_agents(*optional, timeout=0.2, optional=True)
        self.path = write_profile(folder, goals, tactics, agents=agents, **keys)
        self.loop = Loop(load_rulebook(self.path), self._perform)

    def _perform(self, job):
        self.jobs.append(job)
        return self.answer(job)

    def run(self, seconds, **changes):
        """A value of None is a silent agent. Returns the speed that the guard passed after each tick."""
        self.state.update(changes)
        speeds = []
        for _ in range(round(seconds / TICK_PERIOD)):
            self.t += TICK_PERIOD
            for name, value in self.state.items():
                if value is not None:
                    self.loop.sample(self.t, name, {"data": value})
            self.events += self.loop.tick(self.t)
            self.loop.guard.command(self.t, self.wanted)
            speeds.append(self.speed)
        return speeds

    @property
    def speed(self):
        return round(self.loop.guard.decide(self.t)[0].x, 9)

    @property
    def reasons(self):
        return "; ".join(self.loop.guard.decide(self.t)[1].reasons)

    @property
    def story(self):
        return [f"{event.id} {event.state}" for event in self.events if event.event == "tactic"]

    @property
    def done(self):
        return [" ".join(filter(None, [job.kind, job.target, job.details.get("value")])) for job in self.jobs]

    def reset(self):
        return self.loop.plan.reset()


def stored_recording(folder):
    """A run of the rover's `faults` scenario, recorded in version 1 of the format."""
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(path := folder / "flight.db")) as connection:
        connection.executescript((ROOT / "test" / "stored" / "flight-1.sql").read_text())
    return path


def big_model(count):
    """So many leaves, in refinements of ten."""
    level = [f'<goal id="L{n}" text="Part {n} works" utility="s.x{n} > 0.5"/>' for n in range(count)]
    while len(level) > 1:
        groups = [level[start : start + 10] for start in range(0, len(level), 10)]
        level = [f'<goal id="A{len(level)}-{n}">{"".join(group)}</goal>' for n, group in enumerate(groups)]
    return level[0]
