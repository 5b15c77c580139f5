"""`anunnaki render`"""

from __future__ import annotations

from argparse import Namespace

from anunnaki_ros.files.progress import track
from anunnaki_ros.nodes.gazebo_stills import photograph
from anunnaki_ros.rover.renders import built_up, draw_scene, write_scene
from anunnaki_ros.search.job import claim


def main(arguments: Namespace) -> int:
    for number in track(range(arguments.first, arguments.first + arguments.scenes), "Rendering scenes"):
        folder = arguments.output / f"{arguments.sim}-{number}"
        claim(folder, {"command": "render", "views": arguments.views, "built_up": arguments.built_up or None})
        if not (folder / "annotations.json").is_file():  # which is written last
            scene = draw_scene(number, arguments.views)
            scene = built_up(scene) if arguments.built_up else scene
            write_scene(scene, folder, photograph(scene) if arguments.sim == "gazebo" else None)
    return 0
