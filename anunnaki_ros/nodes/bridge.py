"""Our bridge to Gazebo, for where ros_gz_bridge is absent. It takes the same arguments."""

from __future__ import annotations

import sys

from anunnaki_ros.nodes.gazebo_install import require_gazebo
from anunnaki_ros.nodes.gazebo_link import GazeboLink
from anunnaki_ros.nodes.interfaces import build, fields_of, interface
from anunnaki_ros.nodes.shell import Shell, in_background, spin
from anunnaki_ros.rover.gazebo.links import Link

_DEPTH = 10


class BridgeNode(Shell):
    def __init__(self) -> None:
        super().__init__("bridge", frames=True)
        links = list(filter(None, map(Link.parse, sys.argv[1:])))
        self._gazebo = GazeboLink(require_gazebo(), links)
        self._outputs = {}
        for link in links:
            if link.to_gazebo:
                self._listen(link)
            else:
                self._outputs[link.topic] = self.create_publisher(interface(link.type), link.topic, _DEPTH)
        self._reader = in_background(self._read)

    def _listen(self, link: Link) -> None:
        self.create_subscription(
            interface(link.type), link.topic, lambda msg: self._gazebo.send(link.topic, fields_of(msg)), 1
        )

    def _read(self) -> None:
        for topic, fields in self._gazebo.messages():
            self._outputs[topic].publish(build(self._outputs[topic].msg_type, fields))

    def beat(self) -> None:
        if not self._reader.is_alive():
            self.fail("the link to Gazebo has broken")

    def close(self) -> None:
        self._gazebo.close()
        self._reader.join()


def main() -> int:
    return spin(BridgeNode)
