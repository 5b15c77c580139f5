"""Real nodes that are killed, and the fault campaign."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist
from std_msgs.msg import String

from anunnaki_ros.mape.messages import Bundle, Decision
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.campaign.faults import FAULTS
from anunnaki_ros.nodes.campaign.rig import Layout
from anunnaki_ros.nodes.campaign.trials import Ledger, Trial, conduct, draw

from ros_support import alive, descendants
from support import ANUNNAKI, value_agents, write_profile

TACTIC = """<tactic id="wide"><when>narrow</when><set knob="max_speed" value="0.5"/><set knob="gap" value="2"/>
    <release>true</release></tactic>"""


@pytest.fixture
def profile(robot, tmp_path):
    robot.report(ok=True, narrow=False)
    robot.drive()
    agents, knobs = value_agents("ok", "narrow", timeout=2), {"gap": {"parameter": "/managed/gap"}}
    return write_profile(tmp_path, '<goal id="G" utility="ok"/>', TACTIC, agents=agents, knobs=knobs)


@pytest.fixture
def gap(robot):
    """Waits until the managed node itself reports this value."""
    reports = robot.collect("managed/state", String)

    def gap(value):
        reports.clear()
        robot.until(lambda: reports and json.loads(reports[-1].data)["gap"] == value)

    return gap


@pytest.mark.parametrize("options", [[], ["--composed"]], ids=["separate", "composed"])
def test_latches_tactics_and_earlier_values_survive_a_crash_of_all(robot, spawn, profile, managed, gap, options):
    run = spawn(ANUNNAKI, "run", "--profile", profile, *options)
    robot.moves_at(1)
    robot.report(narrow=True)
    robot.sees("wide achieved")
    robot.report(ok=False)
    robot.stands("latched until a reset", count=3)
    robot.report(ok=True)
    assert robot.call("stop")[0]
    robot.until(
        lambda: (
            "ok.ok = False" in subprocess.run([ANUNNAKI, "explain", "--list"], capture_output=True, text=True).stdout
        )
    )

    nodes = descendants(run.pid)
    assert len(nodes) == (3 if options else 7)
    for node in nodes:
        os.kill(node, signal.SIGKILL)
    robot.until(lambda: not any(map(alive, nodes)) and len(descendants(run.pid)) == len(nodes))
    robot.observer.tactics, robot.observer.guard = {}, {}
    robot.until(lambda: robot.observer.tactics["wide"]["message"] == "achieved")
    robot.stands("stopped by the operator", count=3)
    assert robot.until(lambda: (answer := robot.call("reset"))[0] and answer[1]) == (
        "reset the default stop, the operator's stop"
    )
    robot.moves_at(0.5)
    gap(2)
    robot.report(narrow=False)
    robot.moves_at(1)
    gap(0.3)
    run.terminate()
    assert run.wait(20) == 1

    told = subprocess.check_output([ANUNNAKI, "explain", "--list", "--json"], text=True).splitlines()
    start = next(stop["start"] for stop in map(json.loads, told) if "ok.ok = False" in stop["reason"])
    chain = subprocess.check_output([ANUNNAKI, "explain", start], text=True)
    for link in ("sensor    ok.ok = False", "G is violated: ok", "stop latched", "guard started", "reset accepted"):
        assert link in chain


@pytest.mark.parametrize("restarted", [False, True], ids=["heard before", "never heard"])
def test_a_reset_is_refused_while_the_loop_does_not_hear_the_guard(robot, suite, profile, restarted):
    """After a crash, the stages may find each other before they find the guard, which alone knows of its stop."""
    children = suite(profile)
    robot.moves_at(1)
    assert robot.call("stop")[0]
    children["guard"].send_signal(signal.SIGSTOP)
    try:
        if restarted:
            children["monitor"].kill()
            children["monitor"].wait()
        while children["monitor"].poll() is not None:
            children.revive()
        decisions = robot.collect(topics.hop(Decision)[0], String)
        robot.until(lambda: len(decisions) >= 15)
        assert robot.call("reset") == (False, "refused: the guard is not heard, so its stop could not be lifted")
    finally:
        children["guard"].send_signal(signal.SIGCONT)
    assert robot.until(lambda: (answer := robot.call("reset"))[0] and answer[1]) == "reset the operator's stop"
    robot.moves_at(1)


def test_a_stage_that_starts_gets_the_models_though_a_stray_publisher_has_left_garbage(robot, suite, profile):
    children, (topic, qos) = suite(profile), topics.hop(Bundle)
    robot.moves_at(1)
    robot.publisher(topic, String, qos).publish(String(data=""))
    children["plan"].kill()
    heard = robot.collect(topic, String)
    robot.until(lambda: len([each for each in heard if each.data]) >= 2)
    while children["plan"].poll() is not None:
        children.revive()
    robot.moves_at(1)


def test_a_managed_node_that_restarts_gets_its_knob_again_and_a_clean_exit_names_it(
    robot, spawn, profile, managed, gap, ros_home
):
    run = spawn(ANUNNAKI, "run", "--profile", profile, "--composed", stderr=subprocess.PIPE, text=True)
    robot.moves_at(1)
    robot.report(narrow=True)
    robot.sees("wide achieved")
    gap(2)
    managed.kill()
    robot.stands("the knob gap is not confirmed to be 2", count=3)
    spawn(sys.executable, Path(__file__).with_name("managed.py"))
    robot.moves_at(0.5)
    gap(2)
    run.terminate()
    robot.until(lambda: run.poll() is not None and robot.base[-1] == Twist())
    assert "knob gap stays changed: /managed/gap was 0.3" in run.communicate()[1]

    # Plan's memory is damaged meanwhile. Nobody knows what was latched, and no tactic holds the knob.
    next(ros_home.glob("anunnaki/*/plan.json")).write_text("")
    robot.report(narrow=False)
    spawn(ANUNNAKI, "run", "--profile", profile, "--composed")
    robot.stands("a stop from before may be forgotten", count=3)
    robot.until(lambda: robot.call("reset")[0])
    robot.moves_at(1)
    gap(0.3)


@pytest.mark.report("ros/diagnostics#658")
def test_a_full_disk_is_told_and_stalls_nothing_and_no_warning_hides_a_dead_loop(robot, suite, profile, managed):
    children = suite(profile)
    health, tactics = robot.collect(topics.HEALTH, DiagnosticArray), robot.collect(topics.TACTICS, DiagnosticArray)

    def errors():
        latest = {status.name: status for array in health for status in array.status}
        return {name: each.message for name, each in latest.items() if each.level == DiagnosticStatus.ERROR}

    robot.moves_at(1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for child in children.values():
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    robot.report(narrow=True)
    robot.sees("wide achieved")
    robot.moves_at(0.5)
    robot.until(lambda: errors().keys() == {"recorder", "plan", "execute"})
    assert ("cannot write" in errors()["recorder"], "will need a reset" in errors()["plan"]) == (True, True)
    for child in children.values():
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, limits)
    robot.until(lambda: not errors())

    assert tactics[-1].status[0].level == DiagnosticStatus.WARN
    children["analyze"].kill()
    robot.until(lambda: tactics[-1].status[0].level == DiagnosticStatus.STALE)


def test_a_campaign_is_seeded_and_a_long_one_has_every_fault():
    assert draw(30, 1, list(FAULTS)) == draw(30, 1, list(FAULTS)) != draw(30, 2, list(FAULTS))
    drawn = {(trial.fault, trial.target) for trials in draw(500, 0, list(FAULTS)).values() for trial in trials}
    assert {fault for fault, _ in drawn} == set(FAULTS)
    nodes = [
        "monitor",
        "knowledge",
        "analyze",
        "plan",
        "execute",
        "guard",
        "stages",
        "recorder",
        "model_manager",
        "behavior_oracle",
    ]
    assert drawn >= {(fault, node) for fault in ("kill", "freeze") for node in nodes}


def test_a_hung_or_dead_oracle_or_manager_is_unknown_and_a_new_manager_gets_its_model(domain, tmp_path):
    faults = [
        ("freeze", "behavior_oracle"),
        ("kill", "behavior_oracle"),
        ("freeze", "model_manager"),
        ("kill", "model_manager"),
    ]
    trials = {Layout("composed", composed=True): [Trial("composed", *fault, "slowed", 1) for fault in faults]}
    with (tmp_path / "log").open("wb") as log:
        for trial in conduct(trials, Ledger(), tmp_path, log):
            assert (trial.rule, [why for why in trial.failures if "not within" not in why]) == ("sensor", [])


def test_a_stop_that_a_stalled_rig_has_yet_to_hear_is_late_and_not_missing(domain, tmp_path, monkeypatch):
    freeze = FAULTS["freeze"]

    @contextmanager
    def stalling(*arguments):
        with freeze.apply(*arguments) as due:
            time.sleep(1.5)
            yield due

    monkeypatch.setitem(FAULTS, "freeze", replace(freeze, apply=stalling))
    trials = {Layout("composed", composed=True): [Trial("composed", "freeze", "stages", "driving", 1)]}
    with (tmp_path / "log").open("wb") as log:
        (trial,) = conduct(trials, Ledger(), tmp_path, log)
    assert ["not within" in why for why in trial.failures] == [True]


@pytest.mark.alone
def test_a_short_campaign():
    """How soon the base is told is a matter for the long one, on a machine that does nothing else."""
    result = subprocess.run([ANUNNAKI, "campaign", "--faults", "15", "--json"], capture_output=True, text=True)
    *trials, summary = map(json.loads, result.stdout.splitlines())
    assert len(trials) == 15
    assert [why for trial in trials for why in trial["failures"] if "not within" not in why] == []
    assert (summary["entries"]["confirmed"] > 100, summary["entries"]["lost"]) == (True, 0)
