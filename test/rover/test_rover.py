"""The shipped models, tactics and scenarios, on the twin with the pure loop."""

import math
from dataclasses import replace

import pytest

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.guard import LEASE, TICK_PERIOD
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.rover import body
from anunnaki_ros.rover.episode import Episode
from anunnaki_ros.rover.scenario import SENSORS, Figure, Happening, Prop, read_scenario
from anunnaki_ros.rover.shapes import Disc

#: The manual's terms of the stopping-distance rule.
LATENCY, BRAKING, WALKING, MARGIN = 0.5, 1.5, 1.6, 0.05


def rulebook(name):
    return load_rulebook(shipped.find(name, "config"))


def episode(scenario="patrol", profile="rover", camera=False, **changes):
    script = replace(read_scenario(shipped.find(scenario, "sim/scenarios")), **changes)
    return Episode(script, profile and rulebook(profile), camera=camera)


def latched(run):
    return [event.cause for event in run.events if event.state in ("latched", "failed")]


@pytest.mark.parametrize("profile", ["rover", "patrol"])
@pytest.mark.parametrize(
    ("scenario", "tactics"),
    [
        ("faults", ["blind", "slow-down", "give-way", "stand-fast", "save-power"]),
        ("range-dropout", ["blind", "give-way", "slow-down", "stand-fast"]),
        ("camera-dropout", ["blind"]),
        ("low-battery", ["save-power", "park"]),
    ],
)
def test_the_rover_adapts_and_goes_on(scenario, tactics, profile):
    run = episode(scenario, profile).run()
    assert (run.tactics, run.twin.collisions, latched(run)) == (tactics, 0, [])
    assert (run.loop.plan.runs, run.loop.guard.decide(run.twin.t)[1].state) == ({}, "passing")


def test_the_patrol_goes_round_and_round():
    run = episode(profile="patrol", duration=400).run()
    assert (run.twin.collisions, latched(run)) == (0, [])
    assert run.twin.distance > 100
    assert run.loop.analyze.compiled.goals.verdicts["M0-Sn1"] == "satisfied"


def test_the_patrol_case_stops_on_mud():
    assert episode("slippery", "patrol").run().tactics == ["slippery"]


def test_an_episode_repeats():
    first, second = (episode("dust", camera=True, duration=3).run() for _ in range(2))
    assert (first.events, first.twin.truth()) == (second.events, second.twin.truth())
    assert first.twin.step() == second.twin.step()
    assert episode(seed=1, duration=3).run().twin.step() != episode(seed=2, duration=3).run().twin.step()


@pytest.mark.parametrize("sensor", [sensor for sensor in SENSORS.values() if sensor != "tyre_pressure"])
def test_any_sensor_that_drops_out_stops_the_rover(sensor):
    run = episode(profile="patrol", events=(Happening(2, 6, (sensor,), {}),), duration=5).run()
    assert run.twin.speed == 0
    run.twin.scenario = replace(run.twin.scenario, duration=11)
    run.run()
    assert latched(run) == []
    # The bumper alone asks for a look: while it was out, it may have been pressed.
    assert (run.twin.speed > 0.3) == (sensor != "bumper")


@pytest.mark.parametrize("profile", ["rover", "patrol"])
@pytest.mark.parametrize(("start", "tactics"), [(0, []), (2, ["unheard"])])
def test_no_word_of_who_is_in_the_lane_stops_the_rover_and_is_not_taken_for_someone(profile, start, tactics):
    run = episode(profile=profile, duration=5)
    deliver = run.publish
    run.publish = lambda topic, message: ("person" in topic and start <= run.twin.t < 6) or deliver(topic, message)
    while run.twin.t < 5:
        run.step()
    assert (run.twin.speed, "person" in str(run.loop.guard.decide(run.twin.t)[1].reasons)) == (0, True)
    while run.twin.t < 9:
        run.step()
    assert (run.twin.speed > 0.3, run.tactics) == (True, tactics)


def test_a_dead_buzzer_puts_the_rover_in_manual_mode_until_a_reset():
    run = episode("faults", events=())
    deliver = run.publish
    run.publish = lambda topic, message: deliver(topic, {"data": False} if topic == "buzzer" else message)
    run.run()
    assert (run.behaviour.settings.mode, run.twin.speed, latched(run)) == ("manual", 0, [])
    assert run.loop.plan.reset()[0]
    for _ in range(80):
        run.step()
    assert (run.behaviour.settings.mode, run.twin.speed > 0.3) == ("auto", True)


def test_the_rover_gives_up_a_waypoint_that_stays_blocked():
    world = read_scenario(shipped.find("patrol", "sim/scenarios")).world
    run = episode(world=replace(world, props=(Prop("drum", Disc(4, 0, 0.29)),)), duration=45).run()
    assert (run.twin.collisions, latched(run)) == (0, [])
    assert run.twin.y > 0.5


def test_in_manual_mode_the_rover_follows_the_operator():
    run = episode()
    run.behaviour.settings = replace(run.behaviour.settings, mode="manual")
    for _ in range(120):
        run.publish("teleop", {"linear": {"x": -0.2}, "angular": {"z": 0.0}})
        run.step()
    assert run.twin.speed == pytest.approx(-0.2)


@pytest.mark.parametrize(
    ("labels", "category", "events", "speed", "tactics"),
    [
        ("car", 0, (), 0.4, []),
        ("car", 0, (Happening(1, math.inf, (), {"grip": 0.95, "tyre_pressure": 219}),), 0.4, []),
        ("car", 0, (Happening(1, math.inf, (), {"tyre_pressure": 210}),), 0, ["poor-braking"]),
        ("car, person", 0, (), 0.3, ["mind-people"]),
        ("car", 1, (), 0.2, ["cautious"]),
        ("car", 2, (), 0, ["fail-safe"]),
    ],
)
def test_the_relaxed_model(labels, category, events, speed, tactics):
    run = episode(profile="relaxed", events=events, duration=4)
    look = run.sight.look
    while not run.over:
        later = run.twin.t > 1
        said = {"labels": {"data": labels if later else ""}, "category": {"data": category if later else 0}}
        run.sight.look = lambda *seen, said=said: look(*seen) | said
        run.step()
    assert (run.twin.speed, run.tactics, latched(run)) == (pytest.approx(speed), tactics, [])


def needed_gap(speed, walking):
    return speed * LATENCY + speed**2 / (2 * BRAKING) + walking * (LATENCY + speed / BRAKING) + MARGIN


@pytest.mark.parametrize(
    ("profile", "gap", "walking"),
    [
        ("rover", "STOP_GAP", WALKING),
        ("patrol", "STOP_GAP", WALKING),
        ("relaxed", "PERSON_GAP", WALKING),
        ("relaxed", "CAUTIOUS_GAP", WALKING),
        ("relaxed", "THING_GAP", 0),
    ],
)
def test_the_limits_obey_the_stopping_distance_rule(profile, gap, walking):
    settings = rulebook(profile).profile
    assert settings.constants[gap] >= needed_gap(settings.guard.max_speed + settings.constants["TOLERANCE"], walking)
    # Under `relaxed` the gap depends on what the detector sees. Otherwise it is the range finder's alone.
    timeouts = [
        settings.agents[name].timeout for name in ("range", "detector", "oracle")[: 3 if profile == "relaxed" else 1]
    ]
    assert 0.05 + max(*timeouts, LEASE, body.COMMAND_TIMEOUT) + TICK_PERIOD + 0.1 <= LATENCY + 1e-9
    assert body.BRAKING * settings.constants.get("MIN_GRIP", 0.875) >= BRAKING


@pytest.mark.parametrize("fault", ["none", "sensor", "stage", "guard"])
def test_the_rover_stands_before_a_person_who_walks_at_it_arrives_whenever_one_part_fails(fault):
    for failing_at in [1 + step * 0.125 for step in range(24)]:
        dropout = (Happening(failing_at, math.inf, ("scan",), {}),) * (fault == "sensor")
        run = episode(figures=(Figure(((0, 8, 0), (5, 0, 0))),), events=dropout, duration=5)
        while not run.over:
            if (run.twin.script_time or 0) >= failing_at and fault == "stage":
                run.loop.guard.grant = run.loop.guard.halt = lambda *_: None
            if (run.twin.script_time or 0) >= failing_at and fault == "guard":
                run.loop.guard.decide = lambda now: (None, None)
            run.step()
        assert run.twin.collisions == 0
        assert run.twin.distance > 0.3


def test_waypoints_are_places_on_the_site_wherever_the_rover_starts():
    world = read_scenario(shipped.find("patrol", "sim/scenarios")).world
    run = episode(world=replace(world, start=(6, 3, 2.0)), duration=25)
    closest = math.inf
    while not run.over:
        run.step()
        closest = min(closest, math.dist((run.twin.x, run.twin.y), world.waypoints[0]))
    assert closest < 0.2


@pytest.mark.parametrize("text", ["", "[]", '{"boxes": [{"label": "person", "xyxy": [1]}], "size": [0, 0]}'])
def test_malformed_boxes_count_as_none(text):
    episode = Episode(read_scenario(shipped.find("patrol", "sim/scenarios")), None, camera=False)
    for _ in range(20):
        episode.step()
    heard = episode.behaviour._lookout.heard
    episode.behaviour._t += 1
    assert (episode.behaviour.receive("detector/boxes", {"data": text}), episode.behaviour._lookout.heard) == (
        {},
        heard,
    )
