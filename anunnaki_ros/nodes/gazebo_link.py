"""Gazebo's topics from any Python, through a relay that runs in the one that has Gazebo's bindings."""

from __future__ import annotations

import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from anunnaki_ros.nodes.gazebo_install import Gazebo
from anunnaki_ros.rover.gazebo.links import Link


class GazeboLink:
    """Messages are mappings in the shape of their ROS types. If the relay dies, `messages` ends."""

    def __init__(self, gazebo: Gazebo, links: Sequence[Link]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # Isolated, or its folder would lend it our modules under common names. It ends when the socket closes.
            command = [str(gazebo.python), "-I", str(Path(__file__).with_name("gazebo_relay.py")), str(theirs.fileno())]
            self._relay = subprocess.Popen(
                command, env=gazebo.environment(), pass_fds=[theirs.fileno()], start_new_session=True
            )
        self._connection = Connection(self._socket.dup().detach())
        self._connection.send([(link.topic, link.gazebo_type, link.to_gazebo) for link in links])

    def send(self, topic: str, fields: dict[str, Any]) -> None:
        with suppress(OSError):
            self._connection.send((topic, fields))

    def messages(self) -> Iterator[tuple[str, dict[str, Any]]]:
        with suppress(EOFError, OSError):
            while True:
                yield self._connection.recv()

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._relay.wait(2)
        except subprocess.TimeoutExpired:
            self._relay.kill()
