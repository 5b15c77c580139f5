"""Cards, adapters and providers, on tiny real ONNX networks."""

import math
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper

from anunnaki_ros.files.problems import NetworkError
from anunnaki_ros.vision.card import fields_of, read_card, write_card
from anunnaki_ros.vision.manager import Manager
from anunnaki_ros.vision.model import Model

from support import refusal, write
from vision_support import answering, card, network

WIDE, SQUARE = np.zeros((320, 640, 3), np.uint8), np.zeros((320, 320, 3), np.uint8)
DOG = {"label": "dog", "score": 0.8, "xyxy": [240.0, 120.0, 400.0, 200.0]}
YOLO = [[32, 16, 16, 8, 0.1, 0.8], [33, 16, 16, 8, 0.1, 0.7], [8, 8, 4, 4, 0.2, 0.1]]


@pytest.mark.parametrize(
    ("layout", "outputs", "keys"),
    [
        ("yolov8", {"out": [np.transpose(YOLO)]}, {}),
        ("yolov5", {"out": [[[32, 16, 16, 8, 0.8, 0.1, 1], [8, 8, 4, 4, 0.3, 1, 0]]]}, {}),
        ("yolov8", {"out": [np.transpose([[0.5, 0.5, 0.25, 0.25, 0, 0.8]])]}, {"units": "fractions"}),
        (
            "detr",
            {"logits": np.log([[[0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]]), "pred_boxes": [[[0.5, 0.5, 0.25, 0.25]] * 2]},
            {},
        ),
        ("detr", {"a": [[[-3, math.log(4)]]], "b": [[[0.5, 0.5, 0.25, 0.25]]]}, {"activation": "sigmoid"}),
        ("boxes", {"boxes": [[24, 12, 40, 20]] * 2, "labels": [1, -1], "scores": [0.8, 0]}, {}),
        (
            "boxes",
            {"a": [[1]], "b": [[[0.375, 0.375, 0.625, 0.625]]], "c": [[0.8]]},
            {"labels": "a", "boxes": "b", "scores": "c", "units": "fractions", "corners": "yxyx"},
        ),
        ("boxes", {"boxes": [[12, 24, 20, 40]], "scores": [0.8], "labels": [1]}, {"corners": "yxyx"}),
    ],
)
def test_every_layout_gives_the_same_box(tmp_path, layout, outputs, keys):
    answering(tmp_path, **outputs)
    assert Model(card(tmp_path, layout, output=keys)).detect(WIDE).plain() == [DOG]


def test_padding_is_undone_and_an_empty_answer_is_none(tmp_path):
    answering(tmp_path, out=[np.transpose(YOLO)])
    assert Model(card(tmp_path, "yolov8")).detect(SQUARE).plain() == [DOG | {"xyxy": [80.0, 120.0, 240.0, 200.0]}]
    answering(tmp_path, boxes=np.zeros((0, 4)), scores=[], labels=[])
    assert Model(card(tmp_path, "boxes")).detect(SQUARE).plain() == []


def colour_classifier(folder, last=False, kind=TensorProto.FLOAT, **options):
    nodes = [
        helper.make_node("Cast", ["image"], ["numbers"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["numbers"], ["means"], axes=[1, 2] if last else [2, 3], keepdims=0),
    ]
    network(folder, nodes, ["means"], shape=("n", "h", "w", 3) if last else (1, 3, 32, 64), kind=kind, **options)


@pytest.mark.parametrize(
    ("feed", "shape", "label", "score"),
    [
        ({}, {}, "first", 0.8),
        ({"order": "bgr"}, {"last": True}, "third", 0.8),
        ({"mean": [0.7, 0, 0], "std": 0.5}, {"kind": TensorProto.FLOAT16}, "second", 0.8),
        ({"scale": 1, "mean": [200, 0, 0], "std": [1, 127.5, 255]}, {}, "first", 4),
        ({}, {"last": True, "kind": TensorProto.UINT8}, "first", 204),
        (
            {"mask": "m"},
            {"inputs": [helper.make_tensor_value_info("m", TensorProto.INT64, ("n", 64, 64))]},
            "first",
            0.8,
        ),
    ],
)
def test_a_classifier_gets_the_input_that_its_card_describes(tmp_path, feed, shape, label, score):
    colour_classifier(tmp_path, **shape)
    keys = {
        "labels": ["first", "second", "third"],
        "input": {"size": [64, 32], **feed},
        "output": {"activation": "none"},
    }
    (box,) = Model(card(tmp_path, "classifier", **keys)).detect(np.full((9, 7, 3), (204, 102, 0), np.uint8)).plain()
    assert box == {"label": label, "score": pytest.approx(score, abs=0.01), "xyxy": [0, 0, 7, 9]}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"layout": "yolo8"}, "did you mean 'yolov8'"),
        ({"layout": "yolov5"}, "1 x 6 x 3, and the card calls for N x 7"),
        ({"labels": ["cat"]}, "calls for 5 x N"),
        ({"labels": [["cat"]]}, "must list the classes' names"),
        ({"safety": ["dgo"]}, "did you mean 'dog'"),
        ({"input": {"size": [32, 64]}}, "write size: [64, 32]"),
        ({"input": {"size": [64, 32], "mean": [124, 116, 104]}}, "add scale: 1"),
        ({"input": {"size": [64, 32], "mask": "m"}}, "has no input 'm'"),
        ({"output": {"boxes": "ut"}}, "did you mean 'out'"),
        ({"network": "gone.onnx"}, "cannot read the network"),
        ({"network": "m.yaml"}, "the network cannot run"),
        ({"sha256": "a" * 64}, "is not the file that the card was written for"),
        ({"threshold": 50}, "the most is 1"),
        ({"treshold": 0.5}, "did you mean 'threshold'"),
    ],
)
def test_a_card_that_does_not_fit_is_refused(tmp_path, keys, said):
    answering(tmp_path, out=[np.transpose(YOLO)])
    assert said in refusal(Model, card(tmp_path, **{"layout": "yolov8", **keys}))


def test_probabilities_are_not_put_through_a_second_softmax(tmp_path):
    answering(tmp_path, out=[[0.1, 0.9]])
    assert "activation: none" in refusal(Model, card(tmp_path, "classifier"))


def test_labels_come_from_a_file_too_and_a_card_is_written_as_it_is_read(tmp_path):
    (tmp_path / "names.txt").write_bytes("\ufeffcat \r\ndog\r\n\r\n".encode())
    write(tmp_path, "config.json", '{"id2label": {"1": "dog", "0": "cat"}}')
    for source in ("names.txt", "config.json"):
        feed = {"size": 64, "order": "bgr", "mean": 0.5, "std": [1, 2, 3]}
        first = read_card(card(tmp_path, "detr", labels=source, input=feed, output={"boxes": "b"}, safety="dog"))
        write_card(first.path, fields_of(first))
        assert (first.labels, replace(read_card(first.path), network_at=first.network_at)) == (("cat", "dog"), first)


def test_an_answer_that_is_not_a_number_is_an_error_and_not_an_empty_road(tmp_path):
    nodes = [
        helper.make_node("ReduceMean", ["image"], ["means"], axes=[2, 3], keepdims=0),
        helper.make_node("Div", ["means", "means"], ["out"]),
    ]
    network(tmp_path, nodes, ["out"])
    model = Model(card(tmp_path, "classifier", labels=["a", "b", "c"]))
    with pytest.raises(NetworkError, match="not a number"):
        model.detect(WIDE)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_work_is_passed_over(tmp_path, monkeypatch):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("here it may really work")
    listed = ["CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    answering(tmp_path, out=[np.transpose(YOLO)])
    model = Model(card(tmp_path, "yolov8"))
    assert (model.network.provider, model.detect(WIDE).plain()) == ("CPUExecutionProvider", [DOG])


def test_a_build_that_lacks_tensorrts_libraries_prints_nothing(tmp_path, monkeypatch, capsys):
    create = onnxruntime.InferenceSession._create_inference_session

    def as_on_a_gpu(session, providers, *rest):
        if "TensorrtExecutionProvider" in providers:
            raise RuntimeError("no TensorRT libraries")
        create(session, providers, *rest)

    monkeypatch.setattr(onnxruntime.InferenceSession, "_create_inference_session", as_on_a_gpu)
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["TensorrtExecutionProvider", "CPUExecutionProvider"]
    )
    answering(tmp_path, out=[np.transpose(YOLO)])
    assert (Model(card(tmp_path, "yolov8")).detect(WIDE).plain(), capsys.readouterr().out) == ([DOG], "")


def test_the_manager_keeps_its_model_when_another_is_missing(tmp_path):
    answering(tmp_path, out=[np.transpose(YOLO)])
    manager = Manager([card(tmp_path, "yolov8"), tmp_path / "gone.yaml"])
    assert ("there is no file" in manager.use("gone"), "no model 'x'" in manager.use("x")) == (True, True)
    assert (manager.active.card.name, manager.use("m")) == ("m", "")
    assert "there is no file" in refusal(Manager, [tmp_path / "gone.yaml"])
