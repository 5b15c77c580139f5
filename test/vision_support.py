"""Tiny networks, and pictures to try the real ones on."""

import json
from functools import cache

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.scenario import Placement, read_world

from support import ROOT, write

MODELS = ROOT / "models"


def outside_photos(name):
    path = ROOT.parent / "shared" / "data" / "photos" / name
    if not path.exists():
        pytest.skip("needs other people's photos, in ../shared/data/photos")
    return path


def network(folder, nodes, outputs, constants=None, shape=(1, 3, 32, 64), kind=TensorProto.FLOAT, inputs=()):
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("image", kind, shape), *inputs],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in (constants or {}).items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6), folder / "m.onnx")


def answering(folder, **outputs):
    """A network that gives these outputs, whatever the image."""
    nodes = [helper.make_node("Identity", [f"{name}_value"], [name]) for name in outputs]
    network(folder, nodes, outputs, {f"{name}_value": np.array(x, np.float32) for name, x in outputs.items()})


def card(folder, layout, **keys):
    fields = {
        "version": 1,
        "network": "m.onnx",
        "layout": layout,
        "labels": ["cat", "dog"],
        "input": {"size": [64, 32]},
    }
    return write(folder, "m.yaml", json.dumps(fields | keys, indent=1))


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), pixels[..., ::-1])
    return path


@cache
def site_camera():
    return Camera(read_world(ROOT / "sim/worlds/site.yaml"))


def shot(ahead=3.0, left=0.0, look=8, kind="person"):
    """Of the site that no network has learnt from, with one figure before the rover."""
    return site_camera().shoot(0, 0, 0, [Placement(kind, look, ahead, left, 2.5)])
