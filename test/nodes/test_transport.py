"""Our nodes stay out of Fast DDS's shared memory, and on this machine if they are told to."""

import os
import socket
import struct
from pathlib import Path

import pytest

from anunnaki_ros.nodes import transport

from support import ALWAYS, write_profile

LOCALHOST = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_LOCALHOST_ONLY": ""}
LOOPBACK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_LOCALHOST_ONLY": "1"}


def udp_sockets(pid):
    """The address and port of each."""
    links = {each.resolve().name for each in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net/udp").read_text().splitlines()[1:]]
    places = [row[1].split(":") for row in rows if f"socket:[{row[9]}]" in links]
    return {(socket.inet_ntoa(struct.pack("=I", int(address, 16))), int(port, 16)) for address, port in places}


@pytest.fixture
def use(monkeypatch):
    return lambda variables: [monkeypatch.setenv(*each) for each in variables.items()]


@pytest.mark.parametrize("variables", [LOCALHOST, LOOPBACK], ids=["localhost", "loopback"])
def test_a_node_on_plain_fast_dds_is_served_with_no_shared_memory(robot, suite, managed, tmp_path, use, variables):
    use(variables)
    tactic = '<tactic id="wide"><when>true</when><set knob="gap" value="2"/></tactic>'
    knobs = {"gap": {"parameter": "/managed/gap"}}
    children = suite(write_profile(tmp_path, ALWAYS, tactic, agents={}, knobs=knobs))
    robot.drive()
    robot.sees("wide achieved")
    robot.moves_at(1)

    def shares(process):
        return "/dev/shm/fast" in Path(f"/proc/{process.pid}/maps").read_text()

    assert (shares(managed), [name for name, child in children.items() if shares(child)]) == (True, [])
    addresses, ports = map(set, zip(*udp_sockets(children["guard"].pid), strict=True))
    multicast = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
    assert addresses == {"127.0.0.1", "239.255.0.1"} if variables is LOOPBACK else multicast not in ports


def seen_by_ros(first=True, frames=False):
    with transport.dds_settings(first=first, frames=frames):
        told = {name: os.environ[name] for name in LOCALHOST}
        return told, [*{Path(value).name for name, value in os.environ.items() if name.endswith("_PROFILES_FILE")}]


@pytest.mark.parametrize("variables", [LOCALHOST, LOOPBACK], ids=["localhost", "loopback"])
@pytest.mark.parametrize("case", ["profile", "transports", "file", "file of Fast DDS 3", "middleware"])
def test_ros_itself_confines_a_node_that_does_not_get_our_profile(use, monkeypatch, tmp_path, variables, case):
    use(variables)
    monkeypatch.chdir(tmp_path)
    {
        "profile": lambda: use({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}),
        "transports": lambda: use({"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"}),
        "file": Path("DEFAULT_FASTRTPS_PROFILES.xml").touch,
        "file of Fast DDS 3": Path("DEFAULT_FASTDDS_PROFILES.xml").touch,
        "middleware": lambda: monkeypatch.setattr(transport, "get_rmw_implementation_identifier", lambda: "cyclone"),
    }[case]()
    assert seen_by_ros() == (variables, ["mine.xml"] * (case == "profile"))


@pytest.mark.parametrize(
    ("variables", "peers", "options", "profile"),
    [
        (LOCALHOST, "laptop", {}, "fastdds-localhost.xml"),
        (LOCALHOST, "", {"first": False}, "fastdds-localhost.xml"),
        (LOOPBACK, "", {"first": False, "frames": True}, "fastdds-loopback.xml"),
        (LOCALHOST, "", {"frames": True}, "fastdds.xml"),
        (LOCALHOST | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, "", {}, "fastdds-udp.xml"),
        (LOCALHOST | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, "", {}, "fastdds-udp.xml"),
    ],
)
def test_ros_is_told_what_our_profile_cannot_see_to(use, variables, peers, options, profile):
    use(variables | {"ROS_STATIC_PEERS": peers})
    assert seen_by_ros(**options) == (variables, [profile])


def test_fast_dds_3_finds_the_profile_though_we_do_not_find_fast_dds_3(use):
    use(LOCALHOST | {"AMENT_PREFIX_PATH": ""})
    with transport.dds_settings(first=True):
        assert Path(os.environ["FASTDDS_DEFAULT_PROFILES_FILE"]).is_file()


def test_what_a_node_starts_inherits_the_users_settings(use):
    use(LOCALHOST | {"ROS_STATIC_PEERS": ""})
    before = dict(os.environ)
    told, profiles = seen_by_ros()
    assert (told["ROS_AUTOMATIC_DISCOVERY_RANGE"], profiles) == ("SYSTEM_DEFAULT", ["fastdds-localhost.xml"])
    assert dict(os.environ) == before
