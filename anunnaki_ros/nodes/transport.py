"""Keeps our nodes off Fast DDS's shared memory, where a send can block and a crash can cut a link for good."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from anunnaki_ros.files import shipped

_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
#: Fast DDS reads these from the working folder, after ours.
_LOCAL_PROFILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_RANGE, _LOCALHOST_ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"


def dds_settings(*, first: bool, frames: bool = False) -> AbstractContextManager[None]:
    """For `rclpy.init` and the making of a node. One that publishes `frames` still sends them to other people's nodes
    through shared memory, since their sockets are too small.

    Told to stay on this machine, ROS adds shared memory to any profile. So it is not told, and the profile sees to it.
    That is safe only for the `first` node of a process, since Fast DDS reads no profile after that.
    """
    theirs = any(os.environ.get(name) for name in (*_PROFILES, "FASTDDS_BUILTIN_TRANSPORTS"))
    if theirs or any(map(os.path.exists, _LOCAL_PROFILES)) or "fastrtps" not in get_rmw_implementation_identifier():
        return nullcontext()
    if os.environ.get(_LOCALHOST_ONLY) == "1":
        profile, confines = "fastdds-loopback.xml", True
    elif frames:
        profile, confines = "fastdds.xml", False
    elif os.environ.get(_RANGE) == "LOCALHOST":
        profile, confines = "fastdds-localhost.xml", not os.environ.get("ROS_STATIC_PEERS")
    else:
        profile, confines = "fastdds-udp.xml", False
    untold = {_RANGE: "SYSTEM_DEFAULT", _LOCALHOST_ONLY: ""} if confines and first else {}
    return _environment(dict.fromkeys(_variables(), str(shipped.share() / "config" / profile)) | untold)


def _variables() -> tuple[str, ...]:
    """Fast DDS 3, from Kilted on, has a new name for itself and for these, and warns of the old. In doubt, both."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    new = any(any(Path(prefix, "lib").glob("libfastdds.so*")) for prefix in prefixes if prefix)
    return _PROFILES[1:] if new else _PROFILES


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
