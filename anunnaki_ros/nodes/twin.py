"""The twin as a node."""

from __future__ import annotations

from anunnaki_ros.nodes.body import BodyNode
from anunnaki_ros.nodes.shell import spin
from anunnaki_ros.rover.scenario import read_scenario
from anunnaki_ros.rover.twin import STEP, Twin


class TwinNode(BodyNode):
    def __init__(self) -> None:
        super().__init__("twin", frames=True)
        twin = Twin(read_scenario(self.file_setting("scenario")))
        self.embody(twin)
        self.every(STEP, lambda: self.emit(twin.step()))


def main() -> int:
    return spin(TwinNode)
