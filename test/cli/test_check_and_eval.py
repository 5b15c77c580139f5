import json
import subprocess
import sys

import pytest

from support import ANUNNAKI, EXAMPLES, ROOT, kaos, write

STATE = json.loads((EXAMPLES / "rover-state.json").read_text())
RELAXED, CASE = EXAMPLES / "rover-relaxed.kaos.xml", EXAMPLES / "rover.gsn.xml"


@pytest.fixture
def evaluate(anunnaki, tmp_path):
    def evaluate(model, state):
        status, out, _ = anunnaki("eval", model, "--state", write(tmp_path, "s.json", json.dumps(state)), "--json")
        result = json.loads(out)
        assert status == (result["verdict"] != "satisfied")
        return result

    return evaluate


def without(name):
    return {key: value for key, value in STATE.items() if key != name}


@pytest.mark.parametrize(
    ("model", "state", "verdict", "degree"),
    [
        (RELAXED, STATE, "satisfied", [0.8, 0.8]),
        (RELAXED, without("behavior_cat"), "unknown", [0, 0.8]),
        (RELAXED, without("lidar_status"), "satisfied", [0.8, 0.8]),
        (RELAXED, STATE | {"behavior_cat": 2}, "violated", [0, 0]),
        (CASE, STATE, "satisfied", [0.8, 0.8]),
        (CASE, without("lidar_status"), "satisfied", [0.8, 0.8]),
        (CASE, without("camera_status"), "satisfied", [0.8, 0.8]),
    ],
)
def test_the_examples(evaluate, model, state, verdict, degree):
    result = evaluate(model, state)
    assert (result["verdict"], result["degree"]) == (verdict, degree)


def test_tables_7_3_and_7_4(evaluate, tmp_path):
    elements = evaluate(RELAXED, STATE)["elements"]
    assert [elements[name] for name in ("G21", "G22")] == [
        {"verdict": "satisfied", "degree": [d, d]} for d in (0.8, 0.95)
    ]
    text = RELAXED.read_text().replace("fuzzy_left(friction_val, 2, 0.5)", "friction_val == 2")
    crisp = write(tmp_path, "crisp.xml", text.replace("fuzzy_triangle(tire_pressure, 32, 2)", "tire_pressure == 32"))
    result = evaluate(crisp, STATE)
    assert (result["verdict"], result["degree"]) == ("violated", [0, 0])


def test_a_state_may_nest_and_a_profile_brings_its_constants(evaluate):
    assert (
        evaluate(EXAMPLES / "clearance.kaos.xml", {"lidar": {"nearest": 1}, "MIN_GAP": 2, "odom.speed": 1})["verdict"]
        == "violated"
    )
    assert evaluate(EXAMPLES / "clearance.yaml", {"nearest": 1})["verdict"] == "satisfied"
    assert evaluate(ROOT / "config/rover.yaml", {"battery.charge": 80})["elements"]["O2"]["verdict"] == "unknown"


def test_eval_for_people_keeps_their_text_and_names_a_misspelt_value(anunnaki, tmp_path):
    model = write(tmp_path, "m.xml", kaos('<goal id="G" text="[bold]gap :smile:[/x]" utility="gap > 1"/>'))
    status, out, err = anunnaki("eval", model, "--state", write(tmp_path, "s.json", '\ufeff{"gapp": 2}'))
    assert status == 1
    assert "G [bold]gap :smile:[/x]" in out
    assert "did you mean 'gapp'" in err
    assert "unknown with gap = '2'" in anunnaki("eval", model, "--state", write(tmp_path, "s.json", '{"gap": "2"}'))[2]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"a": 1,\n}', "s.json:3: malformed JSON"),
        ("[1]", "maps names"),
        ('{"a.b": 1, "a": {"b": 2}}', "twice"),
        ("[" * 99999, "malformed"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_state(anunnaki, tmp_path, text, said):
    status, out, err = anunnaki("eval", RELAXED, "--state", write(tmp_path, "s.json", text), "--json")
    assert (status, out) == (2, "")
    assert said in err


def test_all_that_ships_passes_check_in_silence(anunnaki):
    files = [
        *ROOT.glob("config/*.yaml"),
        *ROOT.glob("goal_models/**/*.xml"),
        *ROOT.glob("sim/scenarios/*.yaml"),
        *ROOT.glob("sim/worlds/*.yaml"),
        *EXAMPLES.glob("*.*ml"),
    ]
    assert len(files) > 20
    for path in (*files, *ROOT.glob("tactics/*.xml")):
        assert anunnaki("check", path) == (0, "", "")


def test_the_statuses_of_check(anunnaki, tmp_path):
    undeveloped = write(tmp_path, "a.xml", kaos('<goal id="G"/>'))
    misspelt = write(tmp_path, "b.xml", kaos('\n<gaol id="G"/>'))
    status, _, err = anunnaki("check", undeveloped)
    assert (status, err.startswith(f"{undeveloped}:1: warning: ")) == (0, True)
    status, out, err = anunnaki("check", misspelt, undeveloped, "--json")
    assert (status, err.startswith(f"{misspelt}:2: <kaos> cannot hold <gaol>\n  hint: did you mean 'goal'?")) == (
        1,
        True,
    )
    assert [problem["warning"] for problem in json.loads(out)["problems"]] == [False, True]
    assert [anunnaki("check", path)[0] for path in (tmp_path / "gone.xml", tmp_path)] == [2, 2]


def test_tactics_are_checked_against_the_models_named_with_them(anunnaki):
    tactics = EXAMPLES / "clearance.tactics.xml"
    assert anunnaki("check", tactics, EXAMPLES / "clearance.kaos.xml")[0] == 0
    status, _, err = anunnaki("check", tactics, ROOT / "goal_models/patrol/m5-speed.gsn.xml")
    assert (status, "no goal model has an element 'G2'" in err) == (1, True)


def test_what_comes_with_the_package_is_known_by_its_name(anunnaki, tmp_path):
    state, rover = write(tmp_path, "s.json", "{}"), ROOT / "config/rover.yaml"
    assert anunnaki("check", "relaxed", "dust", "site", "weather") == (0, "", "")
    assert anunnaki("eval", "rover", "--state", state) == anunnaki("eval", rover, "--state", state)
    assert anunnaki("draw", "rover", "-o", tmp_path / "rover.svg")[0] == 0
    status, _, err = anunnaki("check", "rovr")
    assert (status, "did you mean 'rover'" in err) == (2, True)


def test_changed_evidence_is_an_error(anunnaki, tmp_path):
    write(tmp_path, "proof.txt", "edited")
    model = '<gsn version="1" module="M"><goal id="G"><solution id="S" evidence="proof.txt" sha256="00"/></goal></gsn>'
    write(tmp_path, "m.xml", model)
    for path in (tmp_path / "m.xml", write(tmp_path, "p.yaml", "version: 1\ngoal_models: m.xml\nagents:")):
        status, _, err = anunnaki("check", path)
        assert (status, "is not the file that was cited" in err) == (1, True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("events: [{at: 1, dropout: scna}]", "did you mean 'scan'"),
        ("events: [{at: 1, weather: {fog: {density: 80}}}]", "the most is 1"),
        ("events: [{at: 1, weather: {fog: {densty: 1}}}]", "did you mean 'density'"),
        ("deer: [{path: [[0, 0, 0], [1, 1, 0]], repeat: true}]", "must end where it begins"),
        ("events: [{at: 2, until: 1}]", "the least is 2"),
        ("people: [{path: [[2, 0, 0], [1, 0, 0]]}]", "rising"),
    ],
)
def test_a_bad_scenario(anunnaki, tmp_path, line, said):
    path = write(tmp_path, "s.yaml", f"version: 1\nworld: {ROOT}/sim/worlds/site.yaml\nduration: 1\n{line}")
    status, _, err = anunnaki("check", path)
    assert (status, err.startswith(f"{path}:4: "), said in err) == (1, True, True)


@pytest.mark.parametrize(
    "command",
    [
        ["--help"],
        ["check", ROOT / "config/nav2-jazzy.yaml"],
        ["check", ROOT / "config/rover.yaml"],
        ["init", "bag"],
        ["replay", "bag", "--profile", "rover"],
    ],
)
def test_the_offline_commands_import_nothing_heavy(command):
    said = subprocess.run(
        [sys.executable, "-X", "importtime", ANUNNAKI, *command], capture_output=True, text=True
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert ("anunnaki_ros.cli.main" in loaded, loaded & {"rclpy", "torch", "onnxruntime"}) == (True, set())
