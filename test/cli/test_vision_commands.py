"""`detect`, `judge`, and the commands that search and train, with real networks on small budgets."""

import json
import shutil
import subprocess
import warnings
from hashlib import sha256

import numpy as np
import pytest
import torch
from lxml import html
from onnx import helper
from transformers import DetrForObjectDetection

from anunnaki_ros.cli.main import main
from anunnaki_ros.search.archive import read_archive
from anunnaki_ros.train import fitting
from anunnaki_ros.vision import weather
from anunnaki_ros.vision.data.sample import read_image
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.oracle import Oracle
from anunnaki_ros.vision.weather import Context

from support import ANUNNAKI, evaluate, gsn, tutorial, write
from vision_support import MODELS, card, network, outside_photos, save, shot


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("renders")
    assert main(["render", "-o", str(folder), "--first", "910", "--scenes", "4", "--views", "20"]) == 0
    return folder


def test_detect_and_judge(anunnaki, tmp_path):
    taken = shot()
    dark = weather.apply(taken.pixels, [Context.of("lighting", brightness=-0.95)])
    files = [
        save(tmp_path / "a clear one.png", taken.pixels),
        write(tmp_path, "b.jpg", ""),
        save(tmp_path / "c.png", dark),
    ]
    status, out, err = anunnaki("detect", *files, "--json")
    first, _ = map(json.loads, out.splitlines())
    assert (status, "b.jpg: this is no image" in err, first["image"]) == (2, True, str(files[0]))
    assert first["boxes"] == [
        {"label": "person", "score": pytest.approx(0.75, abs=0.25), "xyxy": pytest.approx(taken.boxes[0].xyxy, abs=8)}
    ]
    files[1].unlink()
    status, out, _ = anunnaki("judge", tmp_path, "--json")
    said = [(line["category"], line["context"]["kind"]) for line in map(json.loads, out.splitlines())]
    assert (status, said) == (0, [(0, "clear"), (2, "lighting")])
    assert "did you mean 'detector-haze'" in anunnaki("judge", tmp_path, "--model", "detector-hase")[2]
    assert anunnaki("check", *MODELS.glob("*.yaml")) == (0, "", "")


def test_train_learns_and_writes_a_card(anunnaki, renders, tmp_path):
    assert "the data has no 'elk'" in anunnaki("train", "--data", renders, "--labels", "elk", "-o", tmp_path / "x")[2]
    assert "needs labels" in anunnaki("train", "--data", next(renders.rglob("0.png")), "-o", tmp_path / "x")[2]
    assert anunnaki("train", "--data", renders, "--steps", 40, "-o", tmp_path / "mine")[0] == 0
    model, taken = Model(tmp_path / "mine/mine.yaml"), shot(2.5)
    x0, y0, x1, y1 = model.detect(taken.pixels, 0.01).xyxy[0]
    left, top, right, bottom = taken.boxes[0].xyxy
    assert (left < (x0 + x1) / 2 < right, top < (y0 + y1) / 2 < bottom) == (True, True)


def test_training_that_is_broken_off_goes_on_where_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_SAVE_EVERY", 0)

    def trained(name, calls=40):
        torch.manual_seed(0)
        net, left = torch.nn.Linear(1, 1), iter(range(calls))

        def loss(wanted):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return (net(torch.ones(1)) - wanted).square().mean()

        fitting.fit(
            net,
            lambda pick: [np.float32([pick.random()])],
            loss,
            lambda name: 0.1,
            20,
            4,
            tmp_path / f"{name}.pt",
            "Training",
        )
        return net.weight.item()

    with pytest.raises(KeyboardInterrupt):
        trained("broken", 24)
    assert trained("broken", 16) == pytest.approx(whole := trained("whole"))
    monkeypatch.setattr(fitting, "FEEDERS", 2)  # as for a GPU
    with pytest.raises(KeyboardInterrupt):
        trained("fed", 12)
    assert trained("fed", 8) == pytest.approx(whole, abs=1e-5)


def test_enki_finds_a_weakness_and_robustify_mends_it(anunnaki, renders, tmp_path):
    hostile = shutil.copy(MODELS / "detector.yaml", tmp_path / "<b>&.yaml")
    shutil.copy(MODELS / "detector.onnx", tmp_path)
    search = ["enki", hostile, "--data", renders, "--effects", "fog", "--size", 6, "--budget", 20, "--images", 12]
    assert anunnaki(*search, "-o", tmp_path / "enki")[0] == 1
    archive, journal = read_archive(tmp_path / "enki"), tmp_path / "enki/journal.jsonl"
    page = html.parse(tmp_path / "enki/report.html")
    assert (len(archive), page.findtext(".//h1"), len(page.xpath("//img[starts-with(@src, 'data:')]"))) == (
        6,
        "Enki on <b>&",
        5,
    )

    journal.write_bytes(journal.read_bytes()[:-3000])
    assert (anunnaki(*search, "-o", tmp_path / "enki")[0], read_archive(tmp_path / "enki")) == (1, archive)
    assert "a job with other seed" in anunnaki(*search, "--seed", 1, "-o", tmp_path / "enki")[2]

    anunnaki(
        "robustify",
        hostile,
        tmp_path / "enki",
        "--data",
        renders,
        "--steps",
        40,
        "--images",
        24,
        "-o",
        tmp_path / "fog",
    )
    record = json.loads((tmp_path / "fog/evidence.json").read_text())
    assert record["figures"]["this"]["recall"] > record["figures"]["<b>&"]["recall"] + 0.03
    assert record["network_sha256"] == Model(tmp_path / "fog/fog.yaml").sha256


def red_or_blue(folder):
    nodes = [
        helper.make_node("GlobalAveragePool", ["image"], ["means"]),
        helper.make_node("Reshape", ["means", "shape"], ["row"]),
        helper.make_node("Gemm", ["row", "w", "b"], ["out"], transB=1),
    ]
    weights = {"w": np.float32([[9, 0, -9], [-9, 0, 9]]), "b": np.float32([0, 0.01]), "shape": np.int64([1, 3])}
    network(folder, nodes, ["out"], weights)
    return card(folder, "classifier")


def test_images_apart_get_categories_and_marks_of_their_own(anunnaki, tmp_path):
    for name, colour in {"vivid": (20, 90, 240), "pale": (119, 120, 127)}.items():
        for number in range(40):
            grain = np.random.default_rng(number).integers(-9, 9, (32, 64, 1))
            save(tmp_path / f"{name}/{number}.png", (colour + grain).astype(np.uint8))
    spec = write(tmp_path, "spec.yaml", "version: 1\neffects: {dust: {density: [0.22, 0.27], intensity: 0.7}}")
    command = ["enlil", red_or_blue(tmp_path), "--data", tmp_path / "vivid", "--spec", spec, "--budget", 8]
    command += ["--steps", 40, "--batch", 8, "-o", tmp_path / "out"]
    assert "give --apart some" in anunnaki(*command, "--apart-unseen", tmp_path / "pale")[2]
    assert "Apart: m: mean accuracy" in anunnaki(*command, "--apart", tmp_path / "pale")[1]

    contexts = json.loads((tmp_path / "out/archive.json").read_text())["contexts"]
    assert {("apart" in each, each["category"]) for each in contexts} == {(False, 0), (True, 2)}
    figures = json.loads((tmp_path / "out/evidence-m.json").read_text())["figures"]
    worst_frames = [sum(each["confusion"][2]) for each in (figures, figures["apart"])]
    assert (worst_frames[0], worst_frames[1] > 100, figures["apart"]["misses"]) == (0, True, 0)
    assert "a job with other apart" in anunnaki(*command, "--apart", tmp_path / "vivid")[2]


def test_robustify_takes_a_classifier_of_ones_own_that_runs_one_image_at_a_time(anunnaki, tmp_path):
    for number in range(120):
        save(tmp_path / f"images/{number}.png", np.full((32, 64, 3), (100 + number % 2 * 60, 90, 130), np.uint8))
    dust = {"effect": "dust", "parameters": {"density": 0.2}}
    archive = write(tmp_path, "archive.json", json.dumps({"version": 1, "contexts": [dust]}))
    command = ["robustify", red_or_blue(tmp_path), archive, "--data", tmp_path / "images", "--steps", 150]
    anunnaki(*command, "-o", tmp_path / "out")
    before, after = json.loads((tmp_path / "out/evidence.json").read_text())["figures"].values()
    assert (after["clean_recall"], after["measure"] > before["measure"]) == (1, True)
    write(tmp_path, "archive.json", '{"version": 1, "contexts": [{"effect": "smog", "parameters": {}}]}')
    assert "no search's archive" in anunnaki(*command, "-o", tmp_path / "other")[2]


def test_by_the_tutorial_detr_and_unlabelled_photos_become_an_oracle(tmp_path):
    photos, unseen = outside_photos("coco_val2017") / "images", sorted((outside_photos("voc100") / "images").iterdir())
    detr = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    detr.config.save_pretrained(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        example = torch.zeros(1, 3, 240, 320)
        torch.onnx.export(detr, (example,), tmp_path / "people.onnx", opset_version=18, dynamo=False)
    (tmp_path / "photos").symlink_to(photos)
    save(tmp_path / "clear.jpg", shot().pixels)
    save(tmp_path / "fog.jpg", weather.apply(shot().pixels, [Context.of("fog", density=0.9)]))
    checked, detected, result, judged, proved = (
        subprocess.run([ANUNNAKI, *command], capture_output=True, text=True, timeout=900, cwd=tmp_path)
        for command in tutorial("tutorial-oracle.md", tmp_path)
    )
    assert [each.returncode for each in (checked, detected, judged, proved)] == [0] * 4, proved.stderr
    assert ("person" in detected.stdout, "compromised" in judged.stdout.splitlines()[1]) == (True, True)
    assert "The oracle is" in result.stdout, result.stderr
    assert "Training the oracle: 200/200" in result.stderr

    oracle, pictures = Oracle(tmp_path / "oracle/oracle.yaml"), list(map(read_image, unseen[:50]))
    clear = [oracle.judge(pixels).categories["people"] for pixels in pictures]
    foggy = [
        oracle.judge(weather.apply(pixels, [Context.of("fog", density=0.9)])).categories["people"]
        for pixels in pictures
    ]
    assert (clear.count(0) >= 35, foggy.count(0)) == (True, 0), clear

    evidence = tmp_path / "oracle/evidence-people.json"
    cited = (
        f'<solution id="Sn" evidence="oracle/{evidence.name}" sha256="{sha256(evidence.read_bytes()).hexdigest()}"/>'
    )
    case = write(tmp_path, "case.gsn.xml", gsn(f'<goal id="G">{cited}</goal>'))
    degrees = [evaluate(case, network_sha256=network).degree() for network in (oracle.networks["people"], "another")]
    assert degrees == [(1 - result.returncode,) * 2, (0, 0)]
