import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from support import ANUNNAKI, EXAMPLES, outside_bag, value_agents, write_profile

TYPES = get_typestore(Stores.ROS2_HUMBLE)
GOAL = '<goal id="G" utility="x > 0"/>'


@pytest.fixture
def replay(anunnaki):
    def replay(bag, profile, *options):
        status, out, err = anunnaki("replay", bag, "--profile", profile, "--json", *options)
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return replay


def changes(events, name):
    return [(round(event["t"], 3), event.get("verdict") or event["state"]) for event in events if event["id"] == name]


def record(folder, samples, storage=StoragePlugin.SQLITE3, compression=None, topic="/x"):
    writer = Writer(folder, version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection(topic, "std_msgs/msg/Float64", typestore=TYPES)
        for t, value in samples:
            message = TYPES.types["std_msgs/msg/Float64"](value)
            writer.write(connection, 10**9 + round(t * 1e9), TYPES.serialize_cdr(message, connection.msgtype))
    return folder


@pytest.fixture
def profile(tmp_path):
    return write_profile(tmp_path, GOAL, agents=value_agents("x", timeout=0.5))


@pytest.mark.parametrize("compression", [None, CompressionMode.FILE])
@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
def test_a_folder_and_its_lone_file_replay_alike(replay, profile, tmp_path, storage, compression):
    bag = record(tmp_path / "my bag", [(0, 1.0), (0.1, -1.0), (2, 1.0)], storage, compression)
    (lone,) = (path for path in bag.iterdir() if path.suffix != ".yaml")
    expected = [(0, "unknown"), (0, "satisfied"), (0.1, "violated"), (0.65, "unknown"), (2, "satisfied")]
    for path in (bag, lone, bag / "metadata.yaml"):
        assert changes(replay(path, profile), "G") == expected
    (bag / "metadata.yaml").unlink()
    assert changes(replay(bag, profile), "G") == expected


def test_a_clock_that_was_set_during_the_recording_is_leapt(replay, profile, tmp_path):
    events = replay(record(tmp_path / "bag", [(0, 1.0), (1.7e9, 1.0)]), profile)
    assert changes(events, "G")[2:] == [(0.55, "unknown"), (1.7e9, "satisfied")]


def test_stops_strictness_and_namespaces(anunnaki, replay, profile, tmp_path):
    bag = record(tmp_path / "bag", [(0, 1.0), (0.1, -1.0)], topic="/r1/x")
    assert changes(replay(bag, profile, "--namespace", "r1", "--stops"), "default") == [(0.1, "latched")]
    status, out, _ = anunnaki("replay", bag, "--profile", profile, "--namespace", "/r1", "--strict")
    assert (status, out.splitlines()[-1]) == (1, "    0.100  default stop latched: G is violated: x.x = -1")
    assert "the bag has nothing on /x" in anunnaki("replay", bag, "--profile", profile)[2]


def test_unusable_input(anunnaki, profile, tmp_path):
    bag = record(tmp_path / "bag", [(0, 1.0)])
    for name in ("broken.db3", "broken.mcap", "broken.mcap.zstd"):
        (tmp_path / name).write_bytes(b"not a bag" * 99)
    misfit = write_profile(tmp_path / "misfit", GOAL, agents={"x": {"topic": "x", "signals": {"x": "msg.dta"}}})
    for path, used, said in [
        (tmp_path / "gone", profile, "no such bag"),
        (profile, profile, "no ROS 2 bag"),
        *((path, profile, "cannot read the bag") for path in tmp_path.glob("broken.*")),
        (bag, misfit, "did you mean 'data'"),
    ]:
        status, _, err = anunnaki("replay", path, "--profile", used)
        assert (status, said in err) == (2, True), err


def test_what_came_before_a_message_that_cannot_be_read_is_printed(anunnaki, profile, tmp_path):
    bag = record(tmp_path / "bag", [(0, 1.0), (0.1, -1.0), (0.2, 1.0)])
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database, database:
        database.execute("UPDATE messages SET data = x'00' WHERE id = 3")
    status, out, err = anunnaki("replay", bag, "--profile", profile)
    assert (status, "G violated" in out, "cannot read the bag" in err) == (2, True, True), out


@pytest.mark.parametrize(("how", "status"), [("Ctrl-C", 130), ("head", 141), ("killed", -9), ("reader killed", 2)])
def test_a_replay_that_is_broken_off_leaves_nothing_behind(profile, tmp_path, how, status):
    samples = [(step / 100, step % 2 - 0.5) for step in range(9000)]
    (bag,) = record(tmp_path / "bag", samples, compression=CompressionMode.FILE).glob("*.zstd")
    (temporary := tmp_path / "tmp").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(temporary)}}
    # A shell's background job hands on that it ignores Ctrl-C.
    command = ["env", "--default-signal=INT", ANUNNAKI, "replay", bag, "--profile", profile]
    with subprocess.Popen(command, start_new_session=True, **pipes) as run:
        assert run.stdout.readline() and any(temporary.iterdir())
        if how == "Ctrl-C":
            os.killpg(run.pid, signal.SIGINT)
        elif how == "head":
            run.stdout.close()
        elif how == "killed":
            run.kill()
        else:
            os.kill(int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text()), signal.SIGKILL)
        _, err = run.communicate(timeout=60)  # the pipes close only when both processes have ended
    assert run.returncode == status
    if how == "reader killed":
        assert b"has ended early" in err
    else:
        assert (err, list(temporary.iterdir())) == (b"", [])


def test_the_example_on_gazebo_walker(replay):
    events = replay(outside_bag("gazebo-walker"), EXAMPLES / "clearance.yaml")
    assert changes(events, "G2") == [(0, "unknown"), (0.188, "violated"), (14.012, "satisfied"), (18.016, "violated")]
    assert [state for _, state in changes(events, "halt")] == ["started", "achieved", "released", "started", "failed"]


@pytest.mark.parametrize(
    ("name", "topic", "signal", "verdicts"),
    [
        ("plotjuggler", "/battery", "msg.percentage", {"unknown", "satisfied"}),
        ("plotjuggler", "/battery", {"value": "msg.percentage", "range": [0, 1]}, {"unknown"}),
        ("nav2-cm", "/cmd_vel_smoothed", "msg.linear.x", {"unknown", "satisfied"}),
        (
            "nav2-cm/_tmp_cm_bag_0.mcap.zstd",
            "/local_costmap/costmap",
            "max(msg.data)",
            {"unknown", "satisfied", "violated"},
        ),
        ("robot-kf", "/odom", "len(msg.child_frame_id)", {"unknown", "satisfied"}),
        ("robot-kf/my_bag.db3", "/odom", "len(msg.child_frame_id)", {"unknown", "satisfied"}),
    ],
)
def test_other_peoples_bags(replay, tmp_path, name, topic, signal, verdicts):
    profile = write_profile(tmp_path, GOAL, agents={"a": {"topic": topic, "signals": {"x": signal}}})
    found = changes(replay(outside_bag(name), profile), "G")
    assert {verdict for _, verdict in found} == verdicts
    if "robot-kf" in name:
        assert len(found) > 2  # its gaps are longer than the timeout


def test_a_type_without_a_definition_can_be_counted_but_not_read(anunnaki, replay, tmp_path):
    bag, agent = outside_bag("gazebo-walker"), {"topic": "/performance_metrics"}
    profile = write_profile(tmp_path, '<goal id="G" utility="rate(a) > 4"/>', agents={"a": agent})
    assert changes(replay(bag, profile), "G")[-1][1] == "satisfied"
    profile = write_profile(tmp_path, GOAL, agents={"a": agent | {"signals": {"x": "msg.real_time_factor"}}})
    assert "no definition of gazebo_msgs" in anunnaki("replay", bag, "--profile", profile)[2]
