"""The searches' own logic, on landscapes whose answers are known, and measurement on the real detector."""

from dataclasses import astuple

import numpy as np
import pytest

from anunnaki_ros.rover.renders import draw_scene, write_scene
from anunnaki_ros.search import enki
from anunnaki_ros.search.calibration import Exam, thresholds
from anunnaki_ros.search.categories import Categories
from anunnaki_ros.search.enlil import Findings, fill, survey
from anunnaki_ros.search.evolution import most_novel, novelty, offspring
from anunnaki_ros.search.executor import Executor
from anunnaki_ros.search.job import Journal, claim
from anunnaki_ros.search.lessons import MOST_WEIGHT, Lessons
from anunnaki_ros.search.neurons import Watched
from anunnaki_ros.search.robustness import FLOOR, assess, divergence
from anunnaki_ros.search.spec import Space, read_spec
from anunnaki_ros.search.trial import Measurement, Trial
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Reading, Thresholds
from anunnaki_ros.vision.weather import Context

from support import refusal, write
from vision_support import MODELS

FOG = Space.whole("fog")


def cliff(context):
    """Recall falls by 5% at a density of 0.81, and by 10% at 0.84."""
    return Measurement([float(1 / (1 + np.exp(-25 * (context.vector[0] - 0.928))))], [0.005], 100)


def test_novelty_and_the_operators():
    points = np.array([[0.0], [0.01], [0.5], [1.0]])
    assert novelty(points)[3] == pytest.approx((0.5 + 0.99 + 1) / 3)
    assert most_novel(points, 3) == [0, 2, 3]
    children = offspring(np.array([[0.0, 0], [1, 1]]), np.array([0, 1]), 500, np.random.default_rng(0))
    assert (children.min() >= 0, children.max() <= 1, children.mean() > 0.7) == (True, True, True)
    assert len(np.unique(children, axis=0)) == 500


@pytest.mark.parametrize("seed", range(3))
def test_enlil_fills_a_category_that_one_random_context_in_thirty_falls_in(seed):
    findings = fill(Findings(FOG, Categories(), cliff), 8, 100, seed)
    archive = findings.archive(8)
    assert (np.bincount(np.array(findings.found)[archive]).tolist(), len(findings.found) < 45) == ([8, 8, 8], True)
    assert np.ptp(findings.genomes[findings.members(1), 1]) > 0.6
    chances = findings.surrogate().chances(np.array([[0.3, 0.5], [0.825, 0.5], [0.99, 0.5]]))
    assert chances.argmax(axis=1).tolist() == [0, 1, 2]


def test_enlil_gives_up_a_category_that_is_out_of_reach_and_keeps_to_its_budget():
    harmless = fill(Findings(FOG, Categories(), lambda context: Measurement([0.0], [0.01], 9)), 3, 100)
    assert (harmless.counts[1:].sum(), len(harmless.found) < 30) == (0, True)
    assert len(fill(Findings(FOG, Categories(), cliff), 8, 9).found) == 9


def test_enlil_surveys_what_its_archives_left_out():
    space, clear = Space.whole("raindrop"), Measurement([0.0], [0.01], 9)

    def drop(context):
        """A large drop hides whoever is behind it, and spray hides a little of everyone."""
        x, y, radius, _, spray = context.vector
        hidden = 8 * radius**2 * float(np.exp(-6 * (x - 0.5) ** 2 - 12 * (y - 0.6) ** 2))
        return Measurement([hidden + 0.06 * spray], [0.01], 9)

    def mistakes(findings):
        genomes = space.random(np.random.default_rng(9), 200)
        true = [findings.categories.of(drop(space.context(each)).drops) for each in genomes]
        return np.mean(findings.surrogate(clear).chances(genomes).argmax(axis=1) != true)

    runs = [fill(Findings(space, Categories(), drop), 6, 50, seed) for seed in range(3)]
    before = sum(map(mistakes, runs))
    assert sum(mistakes(survey(each, clear, 50)) for each in runs) < 0.6 * before
    assert [each.spent for each in runs] == [50] * 3


def test_a_survey_is_not_drawn_to_where_no_answer_comes():
    findings = fill(Findings(FOG, Categories(), lambda x: cliff(x) if x.vector[1] < 0.7 else None), 3, 12)
    before = len(findings.found)
    assert len(survey(findings, Measurement([0.0], [0.01], 9), findings.spent + 20).found) >= before + 10


def test_a_noisy_measurement_counts_for_less():
    def chance_of_trust(error):
        findings = fill(Findings(FOG, Categories(), cliff), 6, 40)
        findings.genomes = np.vstack([findings.genomes, [0.4, 0.5]])
        findings.measurements.append(Measurement([0.2], [error], 9))
        return findings.surrogate().chances(np.array([[0.4, 0.5]]))[0, 0]

    assert chance_of_trust(0.3) > 0.9 > chance_of_trust(0.001)


def test_enki_spreads_over_behaviours_and_not_over_parameters():
    def observe(context):
        recall = 1 - cliff(context).drops[0]
        return enki.Conduct(recall, [recall], "01")

    outcome = enki.search(FOG, lambda contexts: list(map(observe, contexts)), 10, 150)
    recalls = sorted(conduct.recall for _, conduct in outcome.archive)
    assert (len(recalls), np.mean(recalls) < 0.7, np.diff(recalls).max() < 0.3) == (10, True, True)
    assert outcome.novelty[-1].mean() > outcome.novelty[0].mean()


def test_a_context_that_gave_no_answer_spends_budget_and_enters_no_archive():
    def patchy(context):
        return cliff(context) if context.vector[1] < 0.5 else None

    findings = fill(Findings(FOG, Categories(), patchy), 20, 16)
    assert (findings.spent, len(findings.found) < 16, findings.genomes[:, 1].max() < 0.5) == (16, True, True)
    outcome = enki.search(FOG, lambda every: [patchy(x) and enki.Conduct(1, [x.vector[0]], "1") for x in every], 9, 40)
    assert [context.vector[1] < 0.5 for context, _ in outcome.archive] == [True] * 9


def test_categories_of_ones_own(tmp_path):
    text = """
        version: 1
        effects: {fog: {density: [0.2, 0.6], intensity: 0.7}, flare: }
        categories:
          successful:
          misses people: drop.person > 0.01
          misses things: total > 0.05
    """
    spec = read_spec(write(tmp_path, "s.yaml", text), ["fog"])
    assert spec.spaces[0].context(np.array([1, 0.3])) == Context("fog", (0.6, 0.7))
    found = [spec.categories.of([a, b]) for a, b in [(0, 0.05), (0.02, 0), (0.02, 0.06)]]
    assert found == [0, 1, 2]
    assert "s.yaml:5: 'drop.person' is nothing" in refusal(spec.categories.require, ["worst", "total"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("effects: {fgo: }", "did you mean 'fog'"),
        ("effects: {fog: {density: [0.6, 0.2]}}", "[lowest, highest]"),
        ("effects: {fog: {density: 60}}", "the most is 1"),
        ("effects: {fog: {density: 1, intensity: 1}}", "nothing of fog is left"),
        ("categories: {bad: worst > 0.1, worse: worst > 0.2}", "the first category is the trusted one"),
        ("categories: {good: , bad: 'true'}", "no category depends on recall"),
        ("categories: {good: , bad: worst > 5%}", "cannot read"),
    ],
)
def test_a_bad_search_file(tmp_path, text, said):
    assert said in refusal(read_spec, write(tmp_path, "s.yaml", f"version: 1\n{text}"))


def test_a_job_resumes_after_a_torn_line_and_shares_its_folder_with_no_other(tmp_path):
    claim(tmp_path, {"seed": 1})
    assert Journal(tmp_path / "j").recall("a", lambda: [1]) == [1]
    with (tmp_path / "j").open("a") as file:
        file.write('\n["b", [')
    assert Journal(tmp_path / "j").recall("b", lambda: 2) == 2
    assert [Journal(tmp_path / "j").recall(question, pytest.fail) for question in "ab"] == [[1], 2]
    claim(tmp_path, {"seed": 1})
    assert "a job with other seed" in refusal(claim, tmp_path, {"seed": 2})
    assert "in use for something else" in refusal(claim, write(tmp_path, "mine/oracle.yaml", "").parent, {})


def set_on(worst_frames, misses=0.02):
    exams = [Exam(Reading(np.array([each]), *[None] * 4), np.array([2]), False, 0) for each in worst_frames]
    return thresholds(exams, 0, misses)


def test_thresholds_keep_to_their_rates_on_the_worst_frames():
    random, said = np.random.default_rng(0), []
    for setting, unseen in random.dirichlet((1, 1, 2), (100, 2, 300)):
        said += map(set_on(setting).category, unseen)
    assert 0.015 < said.count(0) / len(said) < 0.022
    assert 0.08 < 1 - said.count(2) / len(said) < 0.105


@pytest.mark.parametrize(
    ("frames", "misses", "expected"),
    [
        ([(0.1, 0, 0.9), (0.9, 0, 0.1)], 0.02, (0.9, 0.1)),
        ([(0.1, 0.7, 0.2)], 0.02, (0.5, 0.2)),
        ([(0.1, 0, 0.9)], 0.02, (0.5, 0.5)),
        ([(0.1, 0.7, 0.2)] * 9, 0.5, (0.5, 0.5)),
        ([], 0.02, (0.5, 0.5)),
    ],
)
def test_thresholds_on_few_frames_or_for_a_lax_rate(frames, misses, expected):
    assert astuple(set_on(frames, misses)) == pytest.approx(expected)


def test_in_doubt_between_degraded_and_compromised_it_says_compromised():
    chances = [(0.6, 0.1, 0.3), (0.1, 0.6, 0.3), (0.1, 0.8, 0.1), (0.45, 0.4, 0.15)]
    assert list(map(Thresholds(0.5, 0.2).category, chances)) == [0, 2, 1, 1]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    write_scene(draw_scene(900, 90), folder := tmp_path_factory.mktemp("scene"))
    return Model(MODELS / "detector.yaml"), read_data([folder])


def test_a_measurement_takes_more_images_the_nearer_a_boundary_is(scene, tmp_path):
    model, samples = scene
    trial = Trial(model, samples, 64)
    hopeless, middling = (trial.measure(model, Context.of("fog", density=x), Categories()) for x in (1, 0.6))
    assert (hopeless.drops[0] > 0.3, hopeless.images < 64) == (True, True)
    text = f"version: 1\ncategories: {{good: , bad: worst > {middling.drops[0]}}}"
    close = trial.measure(model, Context.of("fog", density=0.6), read_spec(write(tmp_path, "s.yaml", text)).categories)
    assert close.images > hopeless.images


def test_without_labels_the_models_own_clean_answer_is_the_reference(scene):
    model, samples = scene
    trial = Trial(model, read_data([sample.source for sample in samples]), 32)
    assert trial.measure(model, None, Categories()).drops == [0]
    assert trial.measure(model, Context.of("lighting", brightness=-1), Categories()).drops[0] > 0.3
    assert "too few to measure" in refusal(Trial, model, samples[:2], 32)


def test_the_robustness_measure_and_the_neurons(scene):
    model, samples = scene
    assert divergence(np.array([[0.5, 0.5]]), np.array([[0.25, 0.75]])) == pytest.approx(0.14384, abs=1e-5)
    trial, contexts = Trial(model, samples, 16), [Context.of("lighting", brightness=x) for x in (0, -0.3, -1)]
    unchanged, mild, harsh = (assess(model, trial, [context]).measure for context in contexts)
    assert unchanged == pytest.approx(1 / FLOOR)
    assert unchanged > mild > harsh
    with Executor(workers=1) as executor:
        clear, _, dark = enki.observing(trial, Watched(model), executor)(contexts)
    assert (clear.coverage > dark.coverage > 0, min(clear.f_scores) > max(dark.f_scores)) == (True, True)


def test_a_thin_category_between_the_ends_counts_for_more_and_rare_trust_does_not():
    def weights(measure):
        findings = Findings(FOG, Categories(), measure)
        for density in np.linspace(0, 1, 41):
            findings.evaluate(np.array([density, density * 7 % 1]))
        return Lessons([[findings]], [Measurement([0.0], [0.005], 100)], 4, 320).weights["fog"].tolist()

    assert weights(cliff) == [[1, MOST_WEIGHT, 1]]
    assert weights(lambda context: Measurement([0.075 * (context.vector[0] > 0.1)], [0.005], 100)) == [[1, 1, 1]]
