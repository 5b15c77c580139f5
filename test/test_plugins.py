import json
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from plugin_support import install_example
from support import ALWAYS, ANUNNAKI, ROOT, value_agents, write, write_profile
from vision_support import answering, card, save


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = install_example(tmp_path_factory.mktemp("plugins"))
    write(site, "other-1.dist-info/METADATA", "Name: other\nVersion: 1")
    points = "[anunnaki_ros.signals]\nlost = no_such_module:f\nabs = no_such_module:f\ntwice = math:sin\n"
    write(site, "other-1.dist-info/entry_points.txt", points)
    write(site, "third-1.dist-info/METADATA", "Name: third\nVersion: 1")
    write(site, "third-1.dist-info/entry_points.txt", "[anunnaki_ros.signals]\ntwice = math:cos\n")
    return site


@pytest.fixture
def run(site):
    def run(*command):
        path = os.pathsep.join(map(str, [site, ROOT / "test"]))
        done = subprocess.run(
            [*map(str, command)], env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_signal_function(run, tmp_path):
    agents = {"imu": {"topic": "imu", "signals": {"lean": "tilt(msg.orientation)"}}}
    script = f"""
        from pathlib import Path
        from anunnaki_ros.mape.monitor import Monitor
        from anunnaki_ros.mape.profile import read_profile

        monitor = Monitor(read_profile(Path("{write_profile(tmp_path, ALWAYS, agents=agents)}")).agents, "m")
        for orientation in (dict(x=0.5, y=0, z=0, w=0.75**0.5), dict(x=0, y=0, z=0, w=0), dict(x=0)):
            monitor.sample(0, "imu", dict(orientation=orientation), None)
            print(monitor.values["imu.lean"] and round(monitor.values["imu.lean"]), *monitor.misfits("imu").values())
    """
    sixty, unknown, raised = run(sys.executable, "-c", textwrap.dedent(script))[1].splitlines()
    assert (sixty, unknown, raised.startswith("None tilt() raised AttributeError")) == ("60", "None", True)


def test_what_is_wrong_with_a_plug_in_or_its_use_is_named_and_harms_no_other(run, tmp_path):
    signals = {"a": "tilt(msg, 1)", "b": "lost(msg)", "c": "twice(msg)", "d": "tlit(msg)", "e": "abs(msg.data)"}
    agents = {name: {"topic": name, "signals": {name: text}} for name, text in signals.items()}
    status, said = run(ANUNNAKI, "check", write_profile(tmp_path, ALWAYS, agents=agents))
    wanted = ["tilt() cannot take 2", "'lost' of anunnaki_ros.signals: cannot use", "both math:", "did you mean 'tilt'"]
    assert (status, [each for each in wanted if each not in said], "'abs'" in said) == (1, [], False)
    actions = [
        "<relay/>",
        '<relay file="f" on="of"/>',
        '<relay file="f" pin="1"/>',
        '<stop/><undo><relay file="f"/></undo>',
    ]
    tactics = "\n".join(f'<tactic id="t{n}"><when>x</when>{each}</tactic>' for n, each in enumerate(actions))
    said = run(ANUNNAKI, "check", write_profile(tmp_path, ALWAYS, tactics, agents=value_agents("x")))[1]
    wanted = [":1: <relay> needs the attribute 'file'", ":2: 'of' is no value", ":3: <relay> has no attribute 'pin'"]
    assert ([each for each in wanted if each not in said], ":4:" in said) == ([], False)


def test_a_weather_effect(run):
    script = """
        import numpy as np
        from anunnaki_ros.search.spec import read_spec
        from anunnaki_ros.vision.weather import Context, apply

        black = np.zeros((240, 320, 3), np.uint8)
        first, again = (apply(black, [Context.of("snow", 1, cover=0.2)]) for _ in range(2))
        print(round(first.mean() / 255, 1), (first == again).all(), apply(black, [Context.of("snow").faded(0)]).max())
        print(len(read_spec(None).spaces), *(space.effect for space in read_spec(None, ["snow", "fog"]).spaces))
    """
    assert run(sys.executable, "-c", textwrap.dedent(script)) == (0, "0.2 True 0\n6 snow fog\n")


def test_a_detector_adapter(run, tmp_path):
    image, path = save(tmp_path / "a.png", np.zeros((64, 128, 3), np.uint8)), card(tmp_path, "rows")
    answering(tmp_path, out=[[[8, 4, 24, 20, 0.75, 1], [8, 4, 24, 21, 0.6, 1], [40, 4, 50, 20, 0.2, 0]]])
    status, said = run(ANUNNAKI, "detect", image, "--model", path, "--json")
    assert (status, json.loads(said)["boxes"]) == (0, [{"label": "dog", "score": 0.75, "xyxy": [16, 8, 48, 40]}])
    answering(tmp_path, out=[[[8, 4, 24, 20, 0.75, 7]]])
    assert "the adapter rows raised IndexError" in run(ANUNNAKI, "check", path)[1]
