"""The networks that come with the package, on pictures that none has learnt from."""

import shutil
import subprocess
import sys
from hashlib import sha256

import cv2
import numpy as np
import onnx
import pytest
from ruamel.yaml import YAML

from anunnaki_ros.vision import weather
from anunnaki_ros.vision.data import read_data
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle, read_frame
from anunnaki_ros.vision.scoring import match
from anunnaki_ros.vision.weather import Context

from support import ANUNNAKI, refusal
from vision_support import MODELS, outside_photos, save, shot, site_camera

VARIANTS = ["detector", "detector-haze", "detector-low-light", "detector-lens"]
PLACES = [(ahead, left, look) for look, (ahead, left) in enumerate([(1, 0), (2, 0.8), (3, -1), (4, 0), (5, 0.5)] * 2)]


@pytest.fixture(scope="module")
def oracle():
    return Oracle(MODELS / "oracle.yaml")


def under(context, *place):
    taken = shot(*place)
    return weather.apply(taken.pixels, [context], depth=taken.depth)


def test_they_are_small_and_their_cards_say_how_they_were_made(oracle):
    assert sum(path.stat().st_size for path in MODELS.iterdir()) < 40e6
    assert oracle.networks == {name: Model(MODELS / f"{name}.yaml").sha256 for name in VARIANTS}
    for name in (*VARIANTS, "oracle"):
        apart = ["held_out_apart"] * (name == "oracle")
        assert YAML().load(MODELS / f"{name}.yaml")["about"].keys() == {"data", "method", "held_out", *apart}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("kind", ["person", "deer"])
def test_each_detector_finds_who_is_there(name, kind):
    model = Model(MODELS / f"{name}.yaml")
    for place in PLACES[1:5]:
        taken = shot(*place, kind)
        best = model.detect(taken.pixels).plain()[0]
        assert (best["label"], best["xyxy"]) == (kind, pytest.approx(taken.boxes[0].xyxy, abs=15))


def test_the_detector_finds_most_real_people_who_are_near():
    model, hits = Model(MODELS / "detector.yaml"), []
    for picture in (sample.load() for sample in read_data([outside_photos("voc100")])):
        true = picture.truth.counted
        tall = (true.labels == "person") & (np.ptp(true.xyxy[:, 1::2], axis=1) >= len(picture.pixels) / 3)
        hits += match(model.detect(picture.pixels), picture.truth)[0][tall].tolist()
    assert np.mean(hits) >= 0.75


@pytest.mark.parametrize(
    ("name", "context"),
    [
        ("detector-haze", Context.of("dust", density=0.9)),
        ("detector-low-light", Context.of("lighting", brightness=-0.95)),
        ("detector-lens", Context.of("flare", light_x=0.5, light_radius=0.08, blur_radius=0.15)),
    ],
)
def test_a_variant_sees_where_the_standard_detector_does_not(name, context):
    def seen(name):
        model = Model(MODELS / f"{name}.yaml")
        return sum("person" in model.detect(under(context, 2.5 + look / 4, 0, look)).labels for look in range(10))

    assert seen(name) >= seen("detector") + 3


def test_the_oracle_trusts_clear_frames_and_real_photos(oracle):
    for place in PLACES:
        assert oracle.judge(shot(*place).pixels).categories == dict.fromkeys(VARIANTS, 0)
    photos = [oracle.judge(each.load().pixels).categories["detector"] for each in read_data([outside_photos("voc100")])]
    assert photos.count(0) >= 85


@pytest.mark.parametrize(
    ("context", "parameter", "value"),
    [
        (Context.of("fog", density=0.9), "density", 0.9),
        (Context.of("dust", density=0.9), "density", 0.9),
        (Context.of("lighting", brightness=-0.95), "brightness", -0.95),
        (Context.of("flare", light_radius=0.09, blur_radius=0.15), "light_x", 0.7),
        (Context.of("raindrop", radius=0.3), "x", 0.5),
    ],
)
def test_the_oracle_perceives_the_weather_that_it_distrusts(oracle, context, parameter, value):
    verdict = oracle.judge(under(context))
    assert (verdict.categories["detector"], verdict.context["kind"]) == (2, context.effect)
    assert verdict.context[parameter] == pytest.approx(value, abs=0.25)


@pytest.mark.parametrize("context", [Context.of("fog", density=0.35), Context.of("rainfall")], ids=["fog", "rain"])
def test_weather_that_the_detector_bears_in_renders_is_distrusted_in_photos(oracle, context):
    photos = [each.load(320).pixels for each in read_data([outside_photos("voc100")])]
    said = [oracle.judge(weather.apply(pixels, [context])).categories["detector"] for pixels in photos]
    assert said.count(0) <= 2
    assert [oracle.judge(under(context, *place)).categories["detector"] for place in PLACES].count(0) >= 8


def test_it_distrusts_most_real_fog(oracle):
    said = [oracle.judge(each.load().pixels).categories["detector"] for each in read_data([outside_photos("dawn_fog")])]
    assert said.count(0) < 0.2 * len(said)


def test_photos_have_thresholds_of_their_own_unless_the_network_or_its_card_knows_one_kind_only(oracle, tmp_path):
    def judged(oracle, pixels):
        reading = read_frame(oracle.network, pixels)
        reading.chances[:] = 0.52, 0.48, 0
        return oracle.decide(reading).categories["detector"]

    photo, keys = read_data([outside_photos("voc100")])[0].load().pixels, YAML().load(MODELS / "oracle.yaml")
    assert [judged(oracle, each) for each in (shot().pixels, photo)] == [0, 1]
    network = onnx.load(MODELS / "oracle.onnx")
    assert network.graph.output.pop().name == "apart"
    onnx.save(network, tmp_path / "oracle.onnx")
    YAML().dump(keys | {"sha256": sha256(network.SerializeToString()).hexdigest()}, tmp_path / "oracle.yaml")
    assert judged(Oracle(tmp_path / "oracle.yaml"), photo) == 0
    shutil.copy(MODELS / "oracle.onnx", tmp_path)
    del keys["models"]["detector"]["apart"]
    YAML().dump(keys, tmp_path / "oracle.yaml")
    assert judged(Oracle(tmp_path / "oracle.yaml"), photo) == 0


def test_its_map_shows_where_the_drop_is(oracle):
    where = oracle.judge(under(Context.of("raindrop", x=0.25, radius=0.2, spray=0))).interference
    assert where[3:6, 2:4].mean() > 3 * where[:, 8:].mean()


@pytest.mark.parametrize(
    "damage",
    [
        lambda pixels, random: random.normal(40, 1, pixels.shape),
        lambda pixels, random: pixels * 0,
        lambda pixels, random: pixels * 0 + 255,
        lambda pixels, random: cv2.GaussianBlur(pixels, (0, 0), 5),
        lambda pixels, random: random.normal(pixels, 35),
    ],
    ids=["covered", "black", "white", "blurred", "noisy"],
)
def test_it_trusts_no_model_on_damage_that_it_never_trained_on(oracle, damage):
    for place in PLACES[1:5]:
        pixels = damage(shot(*place).pixels, np.random.default_rng(0)).clip(0, 255).astype(np.uint8)
        assert oracle.judge(pixels).categories == dict.fromkeys(VARIANTS, 2)


def test_half_a_lens_is_obstructed_and_scaffolding_is_not(oracle):
    cover = np.clip((185 - np.arange(320)) / 40, 0, 1)[:, None]  # out of focus, as all is that lies on a lens
    verdict = oracle.judge((shot().pixels * (1 - cover) + cover * (70, 45, 40)).astype(np.uint8))
    assert (verdict.categories, verdict.context) == (dict.fromkeys(VARIANTS, 2), {"kind": "obstructed"})
    for pose in np.random.default_rng(0).uniform((5.9, 0.4, 1.5), (6.1, 4, 1.62), (80, 3)).tolist():
        assert oracle.judge(site_camera().shoot(*pose, []).pixels).categories["detector"] == 0
    for y in np.arange(0.4, 4, 0.2):
        assert oracle.judge(site_camera().shoot(6, y, 1.57, []).pixels).categories["detector"] == 0


@pytest.mark.parametrize(("hidden", "chance", "category"), [(160, 0.3, 2), (160, 0.05, 0), (0, 0.3, 0), (0, 0.95, 2)])
def test_a_slight_suspicion_of_an_obstruction_is_enough_where_the_frame_is_plain(oracle, hidden, chance, category):
    pixels = site_camera().shoot(6, 2, 1.57, []).pixels
    reading = read_frame(oracle.network, pixels)
    pixels[:, :hidden] = 60
    reading.effects[-1], reading.damage["plain"] = chance, read_frame(oracle.network, pixels).damage["plain"]
    assert oracle.decide(reading).categories["detector"] == category


def test_a_picture_that_stops_changing_is_frozen(oracle):
    pixels = shot().pixels
    kinds = [oracle.judge(pixels.copy(), t).context["kind"] for t in (100, 100.4, 100.6)]
    assert (kinds, oracle.judge(pixels, 101).categories["detector"]) == (["clear", "clear", "frozen"], 2)
    assert oracle.judge(pixels ^ 1, 101.1).categories["detector"] == 0


def test_the_card_says_from_which_chance_a_frame_is_compromised_and_need_not(oracle, tmp_path):
    reading = read_frame(oracle.network, shot().pixels)
    reading.chances[:] = 0.05, 0.5, 0.45
    keys = YAML().load(MODELS / "oracle.yaml")
    del keys["models"]["detector"]["worst_from"]
    YAML().dump(keys, tmp_path / "oracle.yaml")
    shutil.copy(MODELS / "oracle.onnx", tmp_path)
    assert list(oracle.decide(reading).categories.values()) == [2, 2, 2, 2]
    assert list(Oracle(tmp_path / "oracle.yaml").decide(reading).categories.values()) == [1, 2, 2, 2]


def test_an_oracle_whose_card_and_network_disagree_is_refused(tmp_path):
    card, network = (shutil.copy(MODELS / f"oracle.{end}", tmp_path / f"oracle.{end}") for end in ("yaml", "onnx"))
    card.write_text(card.read_text().replace("[trusted, degraded, compromised]", "[trusted, compromised]"))
    assert "are not those of the network" in refusal(Oracle, card)
    network.write_bytes(network.read_bytes()[:-1])
    assert "is not the file that the card was written for" in refusal(Oracle, card)


def test_onnxruntime_keeps_no_identifier_and_no_reports_to_send(tmp_path):
    image, home = save(tmp_path / "a.png", shot().pixels), tmp_path / "home"
    home.mkdir()
    subprocess.run([ANUNNAKI, "detect", image], env={"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []


def test_nothing_at_run_time_loads_torch():
    modules = ", ".join(
        f"anunnaki_ros.{name}" for name in ("nodes.behavior_oracle", "nodes.model_manager", "cli.judge")
    )
    code = f"import sys, {modules}; print({{'torch', 'sklearn', 'onnx'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
