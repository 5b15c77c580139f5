"""What the networks are shown in training, and what their losses ask of them."""

import os
import random
from contextlib import nullcontext

import cv2
import numpy as np
import pytest
import torch
from onnx import TensorProto, helper

from anunnaki_ros.train.crops import Crops
from anunnaki_ros.train.detector_net import DetectorNet
from anunnaki_ros.train.fitting import stacked
from anunnaki_ros.train.precision import Rounded
from anunnaki_ros.train.robustify import Student
from anunnaki_ros.vision.boxes import NONE, Boxes, Truth, iou
from anunnaki_ros.vision.data.sample import Picture, Sample, framed, loader
from anunnaki_ros.vision.model import Model

from vision_support import card, network, save

FIGURE, ELSEWHERE = [8, 8, 24, 56], [36, 8, 60, 56]
#: Of 64x64 pixels, the cell whose middle is at (20, 28), on the figure.
CELL = 3 * 8 + 2


@pytest.fixture(scope="module")
def net():
    return DetectorNet(["person", "deer"], (64, 64))


def pulls(net, monkeypatch, box, *truths):
    """Where training would move each image's scores for a person, if all cells were unsure of this one box."""
    logits = torch.zeros(len(truths), len(net.centres), 2, requires_grad=True)
    corners = torch.tensor(box, dtype=torch.float32).expand(*logits.shape[:2], 4)
    monkeypatch.setattr(net, "cells", lambda images: (corners, logits))
    net.loss(logits, *stacked([(net.rows(each.counted), net.rows(each.ignored)) for each in truths])).backward()
    return (-logits.grad[..., 0]).sign()


@pytest.mark.parametrize(
    ("label", "counts", "box", "pull"),
    [
        ("person", True, FIGURE, 1),
        ("person", True, ELSEWHERE, -1),
        ("deer", True, FIGURE, -1),
        ("person", False, FIGURE, 0),
        ("person", False, [10, 10, 16, 20], 0),  # one of a crowd
        ("person", False, [0, 0, 64, 64], -1),
        ("deer", False, FIGURE, -1),
    ],
)
def test_an_ignored_figure_excuses_only_a_box_that_is_on_it(net, monkeypatch, label, counts, box, pull):
    boxes = Boxes.of([label], [FIGURE])
    assert pulls(net, monkeypatch, box, Truth(boxes, NONE) if counts else Truth(NONE, boxes))[0, CELL] == pull


def test_an_image_teaches_the_same_beside_emptier_and_fuller_ones(net, monkeypatch):
    one, empty = Truth(Boxes.of(["person"], [FIGURE]), NONE), Truth(NONE, NONE)
    full = Truth(Boxes.of(["deer", "person"], [FIGURE, ELSEWHERE]), Boxes.of(["person"], [FIGURE]))
    alone = torch.cat([pulls(net, monkeypatch, FIGURE, each) for each in (one, empty, full)])
    assert torch.equal(pulls(net, monkeypatch, FIGURE, one, empty, full), alone)
    assert alone[1].max() == -1


def test_a_whole_image_is_placed_as_the_model_will_get_it(tmp_path):
    file, depth = save(tmp_path / "a.png", np.zeros((240, 320, 3), np.uint8)), tmp_path / "depth.png"
    save(depth, np.ones((240, 320, 1), np.uint16))
    sample = Sample("a", "a", file, Truth(Boxes.of(["person"], [[0.25, 0.25, 0.75, 1]]), NONE), depth)
    _, truth = Crops([[sample]], ["person"], (320, 256), whole=1).draw(random.Random(0))
    assert truth.counted.xyxy.tolist() == [[80, 68, 240, 248]]


def test_a_photos_box_stays_on_its_figure_however_it_is_turned_and_mirrored(tmp_path):
    pixels = cv2.ellipse(np.zeros((480, 640, 3), np.uint8), (240, 280), (60, 120), 0, 0, 360, (255, 255, 255), -1)
    truth = Truth(Boxes.of(["person"], [[180 / 640, 160 / 480, 300 / 640, 400 / 480]]), NONE)
    crops = Crops([[Sample("a", "a", save(tmp_path / "a.png", pixels), truth)]], ["person"], (320, 256), whole=1)
    overlaps = []
    for seed in range(60):
        crop, truth = crops.draw(random.Random(seed))
        x, y, width, height = cv2.boundingRect((crop.min(axis=2) > 165).astype(np.uint8))
        overlaps += iou(truth.counted.xyxy, np.array([[x, y, x + width, y + height]]))[:, 0].tolist()
    assert np.quantile(overlaps, 0.25) > 0.93  # a patch may be bright, or cover an end


def test_processes_on_every_core_keep_no_more_images_than_the_memory_holds(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 2**24, "SC_PAGE_SIZE": 2**12}.get)
    for longest in (320, 640):
        with_depth = 7 * longest * longest * 3 // 4
        assert 2**33 < 64 * loader(longest).cache_parameters()["maxsize"] * with_depth < 2**36


def test_what_is_framed_larger_is_nearer():
    pixels = np.zeros((100, 100, 3), np.uint8)
    pixels[40:60] = 255
    for seed in range(10):
        picture = framed(Picture(pixels, None, np.full((100, 100), 5, np.float32)), random.Random(seed))
        assert picture.depth.mean() * picture.pixels.mean() / 255 == pytest.approx(5 * 0.2, rel=0.03)


@pytest.mark.parametrize("last", [False, True], ids=["channels first", "channels last"])
@pytest.mark.parametrize(
    "keys",
    [{}, {"order": "bgr", "mean": [0.1, 0.2, 0.3], "std": [1, 2, 3], "fit": "pad"}, {"mask": "m", "scale": 0.01}],
)
def test_the_student_begins_with_the_models_own_answers(tmp_path, last, keys):
    mask = [helper.make_tensor_value_info("m", TensorProto.FLOAT, (1, 32, 64))] * ("mask" in keys)
    nodes = [
        helper.make_node("Transpose", ["image"], ["planes"], perm=[0, 3, 1, 2] if last else [0, 1, 2, 3]),
        helper.make_node("Sub", ["planes", "m"], ["x"]) if mask else helper.make_node("Identity", ["planes"], ["x"]),
        helper.make_node("Flatten", ["x"], ["row"]),
        helper.make_node("Gemm", ["row", "w"], ["out"], transB=1),
    ]
    numbers = np.random.default_rng(0)
    weights = {"w": numbers.normal(0, 0.01, (2, 3 * 32 * 64)).astype(np.float32)}
    network(tmp_path, nodes, ["out"], weights, (1, 32, 64, 3) if last else (1, 3, 32, 64), inputs=mask)
    model = Model(card(tmp_path, "classifier", input={"size": [64, 32], **keys}))
    pictures = numbers.integers(0, 256, (3, 50, 60, 3), np.uint8)
    ours = Student(model)(torch.from_numpy(np.stack(list(map(model.fitted, pictures)))))["scores"]
    theirs = [model.network.run(model.inputs(each))["out"][0] for each in pictures]
    assert ours.detach().numpy() == pytest.approx(np.array(theirs), abs=1e-4)


def test_rounded_convolutions_teach_much_the_same_and_leave_the_weights_whole(net):
    images = torch.rand(2, 3, 64, 64, generator=torch.Generator().manual_seed(0))

    def gradient(mode):
        with mode:
            logits = net.cells(images)[1]
        return torch.autograd.grad(logits.sum(), net.outputs[0].weight)[0].flatten()

    plain, rounded = gradient(nullcontext()), gradient(Rounded())
    assert rounded.dtype == torch.float32
    assert 0 < (rounded - plain).norm() < 0.05 * plain.norm()


@pytest.mark.parametrize(("inputs", "outputs", "groups"), [(3, 32, 1), (32, 6, 1), (32, 32, 32)])
def test_first_last_and_depthwise_layers_are_not_rounded(inputs, outputs, groups):
    layer, images = torch.nn.Conv2d(inputs, outputs, 3, groups=groups), torch.rand(1, inputs, 8, 8)
    with Rounded():
        rounded = layer(images)
    assert torch.equal(rounded, layer(images))
