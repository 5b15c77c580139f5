"""Stages that start anew, or fall behind, in the middle of things."""

import json
from dataclasses import asdict

import pytest

from anunnaki_ros.mape.analyze import Analyze, Compiled
from anunnaki_ros.mape.memory import PlanMemory
from anunnaki_ros.mape.messages import Tick
from anunnaki_ros.mape.monitor import Monitor
from anunnaki_ros.mape.plan import Plan
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.mape.trail import MOST_CHANGES, MOST_VALUES, TrailReader, TrailWriter
from anunnaki_ros.mape.wire import typed

from support import ALWAYS, Bench, write

CALLS = "".join(f'<call service="{name}" type="std_srvs/Trigger"/>' for name in ("one", "two", "three"))
BUMPED = '<tactic id="bumped"><when>a</when><stop/></tactic>'


def bench(tmp_path, goals=ALWAYS, tactics=""):
    robot = Bench(tmp_path, goals, tactics, state={"a": False, "b": False}, knobs={"gap": {"parameter": "p/gap"}})
    assert robot.run(0.3)[-1] == 1
    return robot


def restart(robot):
    """All stages start anew from the files, and plan from its memory as the disk would hold it."""
    memory = typed(PlanMemory, json.loads(json.dumps(asdict(robot.loop.plan.remember()))))
    robot.loop = type(robot.loop)(load_rulebook(robot.path), robot.loop._actuator)
    robot.loop.plan.recall(memory)
    robot.jobs.clear()


def test_a_latched_stop_outlives_a_restart(tmp_path):
    robot = bench(tmp_path, '<goal id="G" utility="not a"/>')
    robot.run(0.1, a=True)
    robot.run(2, a=False)
    restart(robot)
    assert set(robot.run(3)) == {0}
    assert "latched until a reset: G is violated" in robot.reasons
    assert robot.reset()[0]
    assert robot.run(1.2)[-1] == 1


def test_a_tactic_goes_on_at_the_step_that_was_under_way(tmp_path):
    body = f'<set knob="max_speed" value="0.2"/><set knob="gap" value="2"/>{CALLS}<release>b</release>'
    robot = bench(tmp_path, tactics=f'<tactic id="t"><when>a</when>{body}<undo>{CALLS}</undo></tactic>')
    robot.answer = lambda job: None if job.target == "two" else ""
    robot.run(0.5, a=True)
    robot.answer = lambda job: ""
    restart(robot)
    assert set(robot.run(1, a=False)) <= {0, 0.2}
    assert (robot.done, robot.speed, robot.story) == (["call two", "call three"], 0.2, ["t started", "t achieved"])

    robot.answer = lambda job: None if job.target == "three" else ""
    robot.run(0.5, b=True)
    robot.answer = lambda job: ""
    assert robot.done[2:] == ["restore gap", "call one", "call two", "call three"]
    restart(robot)
    assert (robot.run(0.5)[-1], robot.done, robot.story[2:]) == (1, ["call three"], ["t released"])


def test_a_notice_that_had_not_gone_out_still_does(tmp_path):
    robot = bench(tmp_path, tactics='<tactic id="t"><when>a</when><notify>help</notify></tactic>')
    robot.answer = lambda job: None
    robot.run(0.1, a=True)
    restart(robot)
    robot.run(0.1)
    assert [job.details["text"] for job in robot.jobs] == ["help"]


def test_an_active_tactic_that_the_files_have_lost_stops_the_robot_until_a_reset(tmp_path):
    robot = bench(tmp_path, tactics='<tactic id="t"><when>a</when><set knob="gap" value="2"/></tactic>')
    robot.run(0.2, a=True)
    write(tmp_path, "rules.tactics.xml", '<tactics version="1"/>')
    restart(robot)
    assert set(robot.run(1)) == {0}
    assert robot.reset()[0]
    assert (robot.run(0.3)[-1], robot.done) == (1, ["restore gap"])


def test_a_tactic_whose_file_has_changed_begins_its_actions_anew(tmp_path):
    robot = bench(tmp_path, tactics=f'<tactic id="t"><when>a</when>{CALLS}</tactic>')
    robot.answer = lambda job: None if job.target == "three" else ""
    robot.run(0.5, a=True)
    only = '<tactic id="t"><when>a</when><call service="new" type="std_srvs/Trigger"/></tactic>'
    write(tmp_path, "rules.tactics.xml", f'<tactics version="1">{only}</tactics>')
    restart(robot)
    robot.run(0.3)
    assert robot.done == ["call new"]


@pytest.mark.report("autowarefoundation/autoware_universe#10893")
@pytest.mark.parametrize("fault", ["a new monitor", "a monitor that was held up", "a rewound clock"])
def test_a_gap_in_the_suites_own_watch_stops_the_robot_and_latches_nothing(tmp_path, fault):
    robot = bench(tmp_path, tactics=BUMPED)
    loop = robot.loop
    if fault == "a new monitor":
        loop.monitor = Monitor(loop.plan.rulebook.profile.agents, "new")
    elif fault == "a rewound clock":
        loop.tick(robot.t + 0.15)
    else:
        loop.monitor.fall_behind()
        robot.t += 0.5
        assert robot.run(0.1) == [0, 0]  # what comes in now may be old
        loop.monitor.catch_up(robot.t)
    assert set(robot.run(0.5, a=None)[3:]) == {0}
    assert "waiting for a" in robot.reasons
    assert (robot.run(0.2, a=False)[-1], robot.story) == (1, [])


@pytest.mark.parametrize("dead", ["analyze", "plan"])
def test_a_stage_that_starts_anew_goes_through_the_fault_that_it_missed(tmp_path, dead):
    robot = bench(tmp_path, '<goal id="G" utility="not a"/>')
    loop = robot.loop
    for step in range(200):
        robot.t += 0.05
        loop.sample(robot.t, "a", {"data": step == 2})
        loop.sample(robot.t, "b", {"data": bool(step % 2)})
        state = loop.knowledge.step(loop.monitor.observe(robot.t, loop.guard.tick(robot.t)))
        if dead == "plan":
            loop.analyze.step(state)
    rulebook = loop.plan.rulebook
    setattr(loop, dead, Plan(rulebook, "new") if dead == "plan" else Analyze(Compiled(rulebook), "new"))
    assert set(robot.run(3)) == {0}
    assert "latched until a reset" in robot.reasons


def test_a_trail_is_short_while_the_loop_answers_and_bounded_while_it_does_not():
    writer, reader, state = TrailWriter("w"), TrailReader(), {}
    writer.note(0.0, dict.fromkeys(map(str, range(500)), 0.0))
    for number in range(1, 400):
        writer.note(number / 20, {str(key): float(number) for key in range(number % 5, 500, 5)})
        trail = writer.trail(tick := Tick("g", number, answered=min(number - 1, 100)))
        changes = trail.changes[trail.whole :]
        assert len(changes) <= (1 if 1 < number <= 100 else MOST_CHANGES)
        assert sum(len(change.values) for change in changes) <= MOST_VALUES
        for _, values in reader.steps(tick, trail, number / 20) if number % 7 == 1 or number < 100 else ():
            state.update(values)
    late = {key: value for _, values in TrailReader().steps(tick, trail, 20.0) for key, value in values.items()}
    assert late == writer.state
    assert min(state.values()) >= 389


def test_a_flood_on_one_topic_does_not_push_out_anothers_pulse():
    writer = TrailWriter("w")
    writer.note(0.0, {"flood": 0, "bump": False})
    for number in range(1, 2000):
        writer.note(number / 2000, {"bump": number == 500} if number in (500, 600) else {"flood": number})
    steps = TrailReader().steps(Tick("g", 1), writer.trail(Tick("g", 1)), 1.0)
    assert [values["bump"] for _, values in steps if "bump" in values] == [False, True, False]
