"""The gazebo node: starts Gazebo on a scenario's world, plays the script, and ends Gazebo with itself."""

from __future__ import annotations

import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.body import BodyNode
from anunnaki_ros.nodes.children import start_child
from anunnaki_ros.nodes.gazebo_install import require_gazebo
from anunnaki_ros.nodes.interfaces import interface
from anunnaki_ros.nodes.shell import spin
from anunnaki_ros.rover.gazebo.body import GazeboBody
from anunnaki_ros.rover.gazebo.links import Link, links
from anunnaki_ros.rover.gazebo.world import write_world
from anunnaki_ros.rover.scenario import read_scenario

#: Gazebo yields to the nodes. Short of processor time, it is then simulated time that slows, and nothing lags.
NICENESS = 10


class GazeboNode(BodyNode):
    def __init__(self) -> None:
        super().__init__("gazebo", frames=True)
        self._heard = False
        scenario, gazebo = read_scenario(self.file_setting("scenario")), require_gazebo()
        self._script = GazeboBody(scenario)
        self.embody(self._script)
        for link in links(scenario):
            if link.to_gazebo:
                self.outputs[link.topic] = self.create_publisher(interface(link.type), link.topic, topics.NEWEST)
            else:
                self._listen(link)
        self._folder = TemporaryDirectory(prefix="anunnaki-world-")
        world = write_world(scenario, Path(self._folder.name))
        commands = [["-s", "-r", "--headless-rendering", str(world)], *[["-g"]] * self.setting("gui", False)]
        # Killed, not interrupted: the server sometimes ignores that, and it has nothing to save.
        self._programs = [
            start_child(
                ["nice", f"-n{NICENESS}", str(gazebo.gz), "sim", "-v1", *command], gazebo.environment(), signal.SIGKILL
            )
            for command in commands
        ]

    def _listen(self, link: Link) -> None:
        def receive(message: Any) -> None:
            self._heard = True
            self.emit(self._script.receive(link.topic, message))

        self.create_subscription(interface(link.type), link.topic, receive, 1 if link.topic == "gz/touch" else 5)

    def beat(self) -> None:
        super().beat()
        if (status := self._programs[0].poll()) is not None:
            self.fail(f"Gazebo ended with status {status}")
        elif self._heard and not self.count_publishers("gz/truth"):
            self.fail("the bridge is gone, and Gazebo's drive would hold its last command")

    def close(self) -> None:
        for program in self._programs:
            if program.poll() is None:
                os.killpg(program.pid, signal.SIGKILL)
            program.wait()
        self._folder.cleanup()


def main() -> int:
    return spin(GazeboNode)
