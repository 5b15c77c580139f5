"""The model manager and the oracle, with the real networks on real DDS."""

import json
import shutil
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Int32, String

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.interfaces import build
from anunnaki_ros.nodes.processes import running
from anunnaki_ros.vision import images, telling, weather
from anunnaki_ros.vision.boxes import Boxes
from anunnaki_ros.vision.weather import Context

from support import refusal, value_agents, write_profile
from vision_support import MODELS, answering, card, shot

CLEAR = shot()
DUSK = weather.apply(CLEAR.pixels, [Context.of("lighting", brightness=-0.7)])
CARDS = [str(MODELS / f"{name}.yaml") for name in ("detector", "detector-low-light")]
ORACLE = str(MODELS / "oracle.yaml")


def frame(pixels, number=0):
    grain = np.random.default_rng(number).integers(0, 2, pixels.shape, np.uint8)
    return build(Image, images.encode(pixels ^ grain, {"stamp": {"sec": number}, "frame_id": "eye"}))


def film(robot, pixels, topic="image"):
    def live():
        now = robot.node.get_clock().now().to_msg()
        message = frame(pixels, now.nanosec)
        message.header.stamp = now
        return message

    robot.streams[topic] = live


def viewers(stack, models=CARDS):
    plan = [bringup.Process("model_manager", {"models": models}), bringup.Process("behavior_oracle")]
    return stack.enter_context(running(plan))


def swap(robot, name):
    client = robot.node.create_client(SetParameters, "model_manager/set_parameters")
    robot.until(client.service_is_ready)
    return client.call_async(SetParameters.Request(parameters=[Parameter("model", value=name).to_parameter_msg()]))


def test_a_swap_loses_no_frame_and_trust_is_unknown_until_the_oracle_speaks_of_the_new_model(robot, stack):
    viewers(stack)
    boxes, categories = robot.collect("detector/boxes", String), robot.collect("detector/category", Int32)
    film(robot, DUSK)
    robot.until(lambda: boxes and categories and categories[-1].data == 2)
    robot.streams.clear()
    for number in range(1, 31):
        if number == 10:
            categories.clear()
            answer = swap(robot, "detector-low-light")
        if number == 20:
            robot.until(answer.done)
        robot.publisher("image", Image).publish(frame(DUSK, number))
        robot.until(lambda number=number: json.loads(boxes[-1].data)["stamp"]["sec"] == number)
    robot.until(lambda: categories[-1].data in (0, 1))
    last, said = json.loads(boxes[-1].data), [each.data for each in categories]
    assert (last["model"], last["size"], last["boxes"][0]["label"]) == ("detector-low-light", [320, 240], "person")
    assert said[said.index(said[-1]) - 1] == telling.UNKNOWN


def test_a_node_that_has_fallen_behind_takes_the_newest_frame(robot, stack):
    children = viewers(stack)
    answers = {name: robot.collect(f"detector/{name}", DiagnosticArray) for name in ("model", "trust")}
    maps = robot.collect("detector/interference", Image)
    film(robot, CLEAR.pixels)
    robot.until(lambda: all(answers.values()) and maps)
    assert (maps[0].encoding, maps[0].width, maps[0].header.frame_id) == ("mono8", 12, "eye")
    robot.streams.clear()
    for child in children.values():
        child.send_signal(signal.SIGSTOP)
    for number in range(1, 9):
        robot.publisher("image", Image).publish(frame(CLEAR.pixels[:8, :8], number))
    for child in children.values():
        child.send_signal(signal.SIGCONT)
    for heard in answers.values():
        robot.until(lambda heard=heard: heard[-1].header.stamp.sec == 8)
        assert sum(each.header.stamp.sec < 9 for each in heard) < 6


def watched(folder, detectors, tactics="", **agents):
    for name in detectors:
        agents[name] = {
            "topic": f"{name}/category",
            "timeout": 2,
            "signals": {name: {"value": "msg.data", "values": [0, 1, 2]}},
        }
    goals = f'<goal id="G" utility="{" and ".join(f"has({name})" for name in detectors)}"/>'
    return write_profile(folder, goals, tactics, agents=agents, detectors=detectors, grace=5)


@pytest.mark.parametrize("fault", ["none", "corrupt", "missing"])
def test_use_model_swaps_and_a_bad_model_leaves_the_old_one_running(robot, suite, tmp_path, fault):
    variant = shutil.copy(CARDS[1], tmp_path / "night.yaml")
    weights = (MODELS / "detector-low-light.onnx").read_bytes()
    if fault != "missing":
        (tmp_path / "detector-low-light.onnx").write_bytes(weights[: len(weights) - 999 * (fault == "corrupt")])
    detector = {"camera": "image", "models": [CARDS[0], str(variant)], "oracle": ORACLE}
    tactic = '<tactic id="t"><when>dark</when><use-model name="night"/><release>true</release></tactic>'
    suite(watched(tmp_path, {"detector": detector}, tactic, **value_agents("dark", timeout=2)))
    in_use = robot.collect("detector/model", DiagnosticArray)

    def runs(name):
        in_use.clear()
        robot.until(lambda: in_use and in_use[-1].status[0].name == name)

    film(robot, CLEAR.pixels)
    robot.report(dark=False)
    robot.drive()
    robot.moves_at(1)
    robot.report(dark=True)
    if fault == "none":
        robot.sees("t achieved")
        runs("night")
        robot.report(dark=False)
        robot.sees("t released")
    else:
        assert ("is not the file" if fault == "corrupt" else "cannot read the network") in robot.sees("t failed")
        robot.stands("latched")
    runs("detector")


def test_each_camera_has_an_oracle_of_its_own_and_one_that_cannot_read_its_frames_is_unknown(robot, suite, tmp_path):
    detectors = {"front": {"camera": "a", "models": CARDS, "oracle": ORACLE}, "rear": {"camera": "b", "oracle": ORACLE}}
    children = suite(watched(tmp_path, detectors))
    assert list(children)[7:] == ["model_manager_front", "behavior_oracle_front", "behavior_oracle_rear"]
    film(robot, CLEAR.pixels, "a")
    film(robot, CLEAR.pixels * 0, "b")
    robot.knows(front=0, rear=2)
    robot.streams["a"] = Image(height=1, width=1, step=1, encoding="bayer_rggb8", data=b"x")
    robot.knows(front=None, rear=2)


def test_a_profile_whose_detectors_do_not_fit_starts_nothing(tmp_path):
    def said(detector, action='<use-model name="detector"/>', **others):
        detectors = {"detector": {"camera": "a", **detector}, **others}
        return refusal(
            bringup.assurance, str(watched(tmp_path, detectors, f'<tactic id="t"><when>true</when>{action}</tactic>'))
        )

    answering(tmp_path, out=[[1, 5]])
    assert "was not built for this network" in said(
        {"models": [CARDS[0], str(card(tmp_path, "classifier"))], "oracle": ORACLE}
    )
    assert "did you mean 'detector-low-light'" in said({"models": CARDS}, '<use-model name="detector-lowlight"/>')
    assert "has no models to choose from" in said({"oracle": ORACLE})
    assert "has several detectors" in said({"models": CARDS}, rear={"camera": "b", "models": CARDS})
    assert "the same name" in said({"models": [CARDS[0], "other/detector.yaml"]})
    assert "there is no file" in said({"models": "detector.yaml"})


def test_detections_in_the_shape_of_vision_msgs():
    (found,) = telling.detections("header", Boxes.of(["deer"], [10, 20, 30, 60], 0.5))["detections"]
    assert found["bbox"] == {"center": {"position": {"x": 20, "y": 40}}, "size_x": 20, "size_y": 40}
    assert found["results"] == [{"hypothesis": {"class_id": "deer", "score": 0.5}}]
