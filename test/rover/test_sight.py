"""How the rover minds the people that it sees, and what it does when it cannot trust its eyes."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anunnaki_ros.files import shipped
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.rover.episode import Episode
from anunnaki_ros.rover.lookout import Mount
from anunnaki_ros.rover.renders import built_up, draw_scene
from anunnaki_ros.rover.scenario import Figure, read_scenario
from anunnaki_ros.rover.shapes import Point, Pose
from anunnaki_ros.rover.twin import View
from anunnaki_ros.vision import telling

from vision_support import shot

SIZE, MODELS = (320, 240), ("detector", "detector-haze", "detector-low-light", "detector-lens")


def episode(scenario="patrol", assured=True, camera=False, **changes):
    script = replace(read_scenario(shipped.find(scenario, "sim/scenarios")), **changes)
    return Episode(script, load_rulebook(shipped.find("rover", "config")) if assured else None, camera=camera, every=3)


@given(st.floats(0.5, 6), st.floats(-0.6, 0.6), st.floats(-0.2, 0.4), st.floats(0.1, 0.6))
def test_a_box_gives_back_the_place(ahead, slope, tilt, height):
    mount, place = Mount(1.6, tilt, height), Point(ahead + 1.2, slope * ahead)
    assert mount.locate(mount.frame(place, SIZE, 1.7), SIZE, 1.7) == pytest.approx(place, abs=0.01)


@pytest.mark.parametrize("kind", ["person", "deer"])
@pytest.mark.parametrize("ahead", [1.2, 2.5, 4])
def test_true_boxes_give_true_places_and_a_child_is_not_taken_to_be_far(kind, ahead):
    (box,) = shot(ahead, 0.4, kind=kind).boxes
    assert Mount().locate(box.xyxy, SIZE, {"person": 1.7, "deer": 1.2}[kind]) == pytest.approx((ahead, 0.4), 0.3, 0.3)
    assert Mount().locate(Mount().frame(Point(ahead, 0), SIZE, 0.9), SIZE, 1.7).x <= 1.25 * ahead


@pytest.mark.parametrize("assured", [False, True])
@pytest.mark.parametrize("left", [-0.4, 0, 0.4])
def test_it_steers_round_someone_who_stands_in_its_way_slowly_and_with_a_warning(left, assured):
    run, gaps = episode(assured=assured, figures=(Figure(((0, 3.8, left),)),), duration=40), []
    while not run.over and run.twin.x < 5.7:
        run.step()
        gaps.append(math.dist((run.twin.x, run.twin.y), (3.8, left)))
        if gaps[-1] < 2.2 and run.twin.x < 3:
            assert (run.twin.speed < 0.151, run.twin.buzzer) == (True, True)
    assert (run.twin.x >= 5.7, min(gaps) > 0.9, run.twin.collisions) == (True, True, 0)


def test_it_halts_for_someone_whom_the_range_finder_misses():
    worker = Figure(((0, 3.3, -2), (4.2, 3.3, -2), (5.4, 3.1, -0.42)))
    seeing, blind = (episode(assured=False, figures=(worker,), duration=12) for _ in range(2))
    look = blind.sight.look
    blind.sight.look = lambda view, frame: look(view._replace(figures=()), frame)
    assert (seeing.run().twin.collisions, blind.run().twin.collisions) == (0, 1)


def test_without_the_detectors_word_it_stands():
    run = episode(assured=False, duration=2).run()
    run.sight.look = lambda view, frame: {}
    assert (run.twin.speed, play(run, 1).twin.speed) == (0.4, 0)


def play(run, seconds, *categories, networks=None):
    """With `categories`, that is what the oracle says of each model from now on."""
    if categories:
        look, said = type(run.sight).look, dict(zip(MODELS, categories, strict=True))
        run.sight.look = lambda twin, frame: (
            look(run.sight, twin, frame)
            | {"trust": telling.trust(frame["header"], networks or {x: x for x in MODELS}, "abc", said, {})}
        )
    for _ in range(round(seconds * 20)):
        run.step()
    return run


def model_in(run):
    return run.sight.look(View(Pose(0, 0, 0), (), ()), {"header": {"stamp": None, "frame_id": ""}})["model"]["status"][
        0
    ]["name"]


@pytest.mark.parametrize(
    ("categories", "tactics", "model", "speed", "clearance"),
    [
        ((1, 0, 0, 0), ["use-haze-model"], "detector-haze", 0.4, 0.3),
        ((1, 2, 0, 0), ["use-low-light-model"], "detector-low-light", 0.4, 0.3),
        ((2, 0, 2, 1), ["untrusted", "use-haze-model"], "detector-haze", 0.4, 0.3),
        ((1, 1, 2, 1), ["cautious"], "detector", 0.15, 2),
        ((2, 2, 1, 2), ["untrusted", "cautious", "use-low-light-model"], "detector-low-light", 0.15, 2),
        ((1, 1, 1, 0), ["use-lens-model"], "detector-lens", 0.4, 0.3),
        ((2, 1, 1, 0), ["untrusted", "use-lens-model"], "detector-lens", 0.4, 0.3),
        ((2, 2, 1, 0), ["untrusted", "use-lens-model"], "detector-lens", 0.4, 0.3),
        ((2, 2, 2, 2), ["untrusted", "cautious"], "detector", 0, 2),
    ],
)
def test_it_swaps_or_else_slows_or_else_stops_and_all_returns_with_the_weather(
    categories, tactics, model, speed, clearance
):
    run = play(play(episode(), 2), 3, *categories)
    assert (run.tactics, model_in(run), run.behaviour.settings.clearance) == (tactics, model, clearance)
    assert run.twin.speed == pytest.approx(speed)
    play(run, 3, 0, 0, 0, 0)
    assert (run.loop.plan.runs, model_in(run), run.twin.speed, run.behaviour.settings.clearance) == (
        {},
        "detector",
        0.4,
        0.3,
    )


@pytest.mark.parametrize("passing", [(1, 0, 0, 0), (2, 1, 1, 1), (2, 2, 1, 2), (2, 2, 2, 0)])
def test_a_variant_that_is_the_best_for_a_moment_is_not_swapped_in(passing):
    run = play(play(play(play(episode(), 2), 0.2, *passing), 1, 2, 2, 2, 2), 0.2, *passing)
    assert play(run, 3, 0, 0, 0, 0).tactics == ["untrusted", "cautious"]


def test_a_variant_that_is_only_the_last_to_fail_is_not_swapped_in():
    run = play(play(play(episode(), 2), 0.6, 2, 2, 2, 1), 1, 2, 2, 2, 2)
    assert run.tactics == ["untrusted", "cautious"]


def test_a_variant_that_stays_better_is_swapped_in_however_the_other_flickers():
    run = play(episode(), 2)
    for haze in (0, 2) * 5:
        play(run, 0.2, 2, haze, 0, 2)
    assert (run.tactics, model_in(run)) == (["untrusted", "use-low-light-model"], "detector-low-light")


def test_a_variant_that_is_trusted_for_half_a_second_as_weather_comes_on_is_not_swapped_in():
    run = play(play(play(episode(), 2), 0.5, 1, 0, 1, 1), 2, 2, 2, 2, 2)
    assert (run.tactics, model_in(run)) == (["untrusted", "cautious"], "detector")


def test_when_trust_stays_away_it_goes_to_manual_mode_until_a_reset():
    run = play(play(episode(), 2), 11, 2, 2, 2, 2)
    assert (run.tactics[-1], run.behaviour.settings.mode, run.loop.plan.reset()[0]) == ("hand-over", "manual", False)
    assert (play(run, 3, 0, 0, 0, 0).twin.speed, run.loop.plan.reset()[0], play(run, 2).twin.speed) == (0, True, 0.4)


def test_a_variant_that_cannot_be_used_leaves_it_slow():
    run = play(episode(), 2)
    run.sight.use = lambda name: "" if name == "detector" else "corrupt"
    assert (play(run, 2, 1, 0, 1, 1).tactics, run.twin.speed) == (["use-haze-model", "do-without", "cautious"], 0.15)
    assert (play(run, 4, 0, 0, 0, 0).loop.plan.runs, run.twin.speed) == ({}, 0.4)


def test_an_oracle_for_other_networks_earns_no_trust():
    run = play(play(episode(), 2), 2, 0, 0, 0, 0, networks=dict.fromkeys(MODELS, "another"))
    assert (run.tactics, run.twin.speed) == (["blind"], 0)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(1, 8), st.tuples(*[st.integers(0, 2)] * len(MODELS))), min_size=4, max_size=10))
def test_however_trust_flickers_nothing_latches_and_a_compromised_model_never_drives(spells):
    run = play(episode(), 1.5)
    for frames, categories in spells:
        play(run, 0.2 * frames, *categories)
        if min(categories) == 2:
            assert run.loop.guard.decide(run.twin.t)[0].x == 0
    assert [event.cause for event in run.events if event.state in ("latched", "failed")] == []


def test_in_the_dark_the_real_detector_misses_the_worker_whom_it_sees_by_day():
    runs = [episode("blackout", False, True, **keys) for keys in ({}, {"events": ()})]
    runs.append(episode("blackout", True, True))
    assert [run.run().twin.collisions > 0 for run in runs] == [True, False, False]


def test_a_built_up_scene_has_a_building_close_ahead_of_its_views():
    plain = draw_scene(1, 30)
    scene = built_up(plain)
    added = [prop for prop in scene.world.props if prop not in plain.world.props]
    assert [(prop.kind, 9 < prop.footprint.y0 <= 12) for prop in added] == [("building", True)] * 2
    assert all(0 < heading < 3.15 for _, _, heading in scene.views)
    assert (scene, scene.figures) == (built_up(plain), plain.figures)


def test_scenes_repeat_and_share_no_figure():
    first, second = draw_scene(1, 5), draw_scene(2, 5)
    assert (first, {each.look for each in first.figures} & {each.look for each in second.figures}) == (
        draw_scene(1, 5),
        set(),
    )
