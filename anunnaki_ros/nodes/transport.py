"""Keeps our nodes off Fast DDS's shared memory, where a send can block and a crash can cut a link for good."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from anunnaki_ros.files import shipped

_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
#: Fast DDS reads these from the working folder, after ours.
_LOCAL_PROFILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_RANGE, _LOCALHOST_ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"
_ANYWHERE, _LOCALHOST, _LOOPBACK = "fastdds.xml", "fastdds-localhost.xml", "fastdds-loopback.xml"


def over_udp() -> AbstractContextManager[None]:
    """For making a node. Fast DDS reads its profile once, so the first node of a process decides for all."""
    profile = _profile()
    return _environment({_variable(): str(shipped.share() / "config" / profile)} if profile else {})


def confined_by_profile() -> AbstractContextManager[None]:
    """For `rclpy.init` in a process that has had no node, and makes its first `over_udp`.

    Told to stay on this machine, ROS adds shared memory to any profile. So it is not told, and the profile sees to it.
    """
    profile = _profile()
    confined = profile == _LOOPBACK or (profile == _LOCALHOST and not os.environ.get("ROS_STATIC_PEERS"))
    return _environment({_RANGE: "SYSTEM_DEFAULT", _LOCALHOST_ONLY: ""} if confined else {})


def _profile() -> str | None:
    """None with another middleware, or where the user has set Fast DDS up."""
    theirs = any(os.environ.get(name) for name in (*_PROFILES, "FASTDDS_BUILTIN_TRANSPORTS"))
    if theirs or any(map(os.path.exists, _LOCAL_PROFILES)) or "fastrtps" not in get_rmw_implementation_identifier():
        return None
    if os.environ.get(_LOCALHOST_ONLY) == "1":
        return _LOOPBACK
    return _LOCALHOST if os.environ.get(_RANGE) == "LOCALHOST" else _ANYWHERE


def _variable() -> str:
    """Fast DDS 3, from Kilted on, has a new name for itself and for this, and warns of the old."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return _PROFILES[any(any(Path(prefix, "lib").glob("libfastdds.so*")) for prefix in prefixes if prefix)]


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
