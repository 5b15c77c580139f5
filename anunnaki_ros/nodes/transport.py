"""Fast DDS's settings for our own nodes, so that they outlast each other's crashes."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from anunnaki_ros.files import shipped

#: Whether a node hears small messages only, sends frames, or may hear anything.
Traffic = Literal["small", "frames", "any"]
_FILES = {"small": "fastdds-loop.xml", "frames": "fastdds.xml"}
_PROFILES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
#: Whoever listens on a port in shared memory locks such a file, and removes it at an orderly end.
_SHARED_MEMORY, _PORT_LOCKS = Path("/dev/shm"), "fast*_port*_el"
#: Of the ports that are left so, how many are avoided. Fast DDS tries 100 before it gives up.
_MOST_AVOIDED = 48


def _variable() -> str:
    """Fast DDS 3, from Kilted on, has a new name for itself and for this, and warns of the old."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return _PROFILES[any(any(Path(prefix, "lib").glob("libfastdds.so*")) for prefix in prefixes if prefix)]


@contextmanager
def transport_for(traffic: Traffic) -> Iterator[None]:
    """For the nodes that are made within the block."""
    with _profile(traffic), _dead_ports_taken():
        yield


@contextmanager
def _dead_ports_taken() -> Iterator[None]:
    """Fast DDS misses the death of a listener that was neither waiting for a message nor handling one. Senders then
    write to its memory for good, and whoever takes its port's number never hears them. So such ports look taken."""
    with ExitStack() as stack:
        dead = []
        for path in _SHARED_MEMORY.glob(_PORT_LOCKS):
            with suppress(OSError):  # its listener lives, or has just ended
                fcntl.flock(file := stack.enter_context(path.open("rb")), fcntl.LOCK_SH | fcntl.LOCK_NB)
                dead.append(file)
        for file in sorted(dead, key=lambda file: -os.fstat(file.fileno()).st_mtime)[_MOST_AVOIDED:]:
            file.close()
        yield


@contextmanager
def _profile(traffic: Traffic) -> Iterator[None]:
    """What was sent through shared memory to a process that then died stays in the sender's segment. In time that
    leaves only gaps too small for a larger message, and the sender is mute for good. A user's own profile stands."""
    theirs = any(os.environ.get(name) for name in (*_PROFILES, "FASTDDS_BUILTIN_TRANSPORTS"))
    # The profile for frames has a UDP transport of its own, which Humble would not keep on loopback.
    if theirs or traffic == "any" or (traffic == "frames" and os.environ.get("ROS_LOCALHOST_ONLY") == "1"):
        yield
        return
    os.environ[name := _variable()] = str(shipped.share() / "config" / _FILES[traffic])
    try:
        yield
    finally:
        del os.environ[name]
