"""Replay leaves out the passes in which nothing can happen. The whole loop is the judge of that."""

import random

import pytest

from anunnaki_ros.mape.loop import Loop
from anunnaki_ros.mape.replay import Rerun, replay
from anunnaki_ros.mape.rulebook import load_rulebook

from support import value_agents, write_profile

PLAIN = ["a > 0.2", "b > 0.2 or c > 0.5", "fuzzy_right(1 - b, 0.5, 0.95)", "not has(c) or c > 0.1"]
TEMPORAL = [
    "once(a > 0.5, 0.7)",
    "historically(b > 0.1, 0.4)",
    "responds(less(a, 0.2), b > 0.5, 0.3)",
    "less(duration(less(c, 0.2)), 1.3)",
    "since(a > 0.1, b > 0.5)",
]
TIMED = ["rate(a) > 8", "less(age(b), 0.25)"]
ACTIONS = [
    "<stop/>",
    '<stop only="forward"/>',
    '<set knob="max_speed" value="0.2"/>',
    '<set knob="gap" value="2"/><notify>Look</notify>',
    '<set knob="gap" value="3"/><wait until="b > 0.5" timeout="1.2"/>',
]


def some_rulebook(folder, pick):
    conditions = pick.choice([PLAIN, PLAIN + TEMPORAL, PLAIN + TEMPORAL + TIMED])
    leaves = "".join(f'<goal id="L{n}" utility="{each}"/>' for n, each in enumerate(pick.sample(conditions, 3)))
    tactics = ""
    for n in range(pick.randrange(4)):
        when = pick.choice([f"failing(L{n})", f"failing(L{n})", f"not ({pick.choice(conditions)})"])
        parts = [
            f'<expect within="{pick.choice([0.3, 2.5])}">satisfied(G)</expect>'
            + pick.choice(["", '<escalate to="z"/>']),
            f'<release after="{pick.choice([0, 0.6, 2.2])}">satisfied(L{n})</release>',
        ]
        tactics += f'<tactic id="t{n}"><when for="{pick.choice([0, 0, 0.3, 1.7])}">{when}</when>{pick.choice(ACTIONS)}'
        tactics += "".join(each for each, chance in zip(parts, (0.5, 0.9), strict=True) if pick.random() < chance)
        tactics += pick.choice(["", '<undo><wait until="less(a, 0)" timeout="0.3"/></undo>']) + "</tactic>"
    if "escalate" in tactics:
        tactics += '<tactic id="z"><stop/><release after="1.4">satisfied(G)</release></tactic>'
    agents = value_agents("a", "b", timeout=0.4) | value_agents("c", timeout=0.4, optional=True)
    goals = f'<goal id="G" refine="{pick.choice(["and", "and", "or"])}">{leaves}</goal>'
    keys = {"agents": agents, "knobs": {"gap": {"parameter": "robot/gap"}}, "grace": pick.choice([0.2, 1.5])}
    return load_rulebook(write_profile(folder, goals, tactics, **keys))


def some_readings(pick):
    """Long calm spells, between which agents turn bad, stick or fall silent."""
    t, moods = 0.0, {"a": "good", "b": "good", "c": pick.choice(["good", "silent"])}
    for _ in range(14):
        end = t + pick.choice([0.1, 0.5, 1.5, 3, 7])
        while (t := t + pick.uniform(0, 0.04)) < end:
            if (mood := moods[name := pick.choice("abc")]) != "silent":
                value = {"good": pick.uniform(0.6, 1), "bad": pick.uniform(0, 0.1), "stuck": 0.7}[mood]
                yield t, None, {name: {f"{name}.{name}": value}}
        t += pick.choices([0, 1.3, 3.2, 3.9, 20], [30, 1, 1, 1, 1])[0]
        moods = {name: pick.choices(["good", "stuck", "bad", "silent"], [7, 1, 1, 1])[0] for name in moods}


@pytest.mark.parametrize("seeds", [range(start, start + 20) for start in (0, 20, 40)], ids=str)
def test_it_gives_the_whole_loops_events_and_asks_plan_less(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr("anunnaki_ros.mape.replay.LONGEST_SILENCE", 3.0)
    asked, states = {Loop: 0, Rerun: 0}, set()
    for seed in seeds:
        pick = random.Random(seed)
        rulebook, told = some_rulebook(tmp_path, pick), []
        for kind in asked:
            told.append(list(replay(some_readings(random.Random(seed)), loop := kind(rulebook))))
            asked[kind] += loop.guard.tick(0).number
        assert told[0] == told[1], seed
        states |= {event.state for event in told[0]}
    assert states >= {"started", "achieved", "failed", "released", "latched", "unknown"}
    assert asked[Rerun] < 0.8 * asked[Loop]


@pytest.mark.parametrize(("again", "state"), [(7.2, "latched"), (7.4, "started"), (7.9, "started")])
def test_a_relapse_is_told_from_a_new_stop_as_exactly_as_in_the_whole_loop(tmp_path, again, state):
    """The default stop lets go at 2.3 s, and a stop is a new one from 5 s after that."""
    tactic = '<tactic id="t"><when>failing(G)</when><stop only="forward"/><release>true</release></tactic>'
    profile = write_profile(tmp_path, '<goal id="G" utility="a > 0"/>', tactic, agents=value_agents("a"))
    times = [step / 20 for step in range(180)]
    readings = [(t, None, {"a": {"a.a": float(not (1 <= t < 1.3 or t >= again))}}) for t in times]
    for kind in (Loop, Rerun):
        stops = [event.state for event in replay(readings, kind(load_rulebook(profile))) if event.event == "stop"]
        assert stops == ["started", "released", state]
