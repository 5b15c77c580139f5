"""Makes the manual's pictures anew, in Gazebo and on the twin: `.venv/bin/python docs/pictures.py`."""

import os
import signal
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from lxml import etree

from anunnaki_ros.files import shipped
from anunnaki_ros.nodes.children import start_child
from anunnaki_ros.nodes.gazebo_install import require_gazebo
from anunnaki_ros.nodes.gazebo_link import GazeboLink
from anunnaki_ros.rover.camera import Camera
from anunnaki_ros.rover.gazebo.links import Link, figure_topic
from anunnaki_ros.rover.gazebo.world import write_world
from anunnaki_ros.rover.scenario import Figure, read_scenario
from anunnaki_ros.vision import images, weather

FOLDER = Path(__file__).with_name("images")
PLACE = (4.6, 0.3, 0.85)
FIGURES = (
    Figure(((0, 6.3, 3.3), (9, 9, 0)), look=6),
    Figure(((0, 8.1, 2.2), (9, 0, 2)), look=3),
    Figure(((0, 5.4, 4.6), (9, 9, 2.5)), kind="deer", look=5),
)
PHOTOGRAPHER = """
<model name="photographer"><static>true</static><pose>4.5 -0.75 0.3 0 -0.1 1.05</pose><link name="link">
  <sensor name="view" type="camera"><topic>view</topic><update_rate>2</update_rate><camera>
    <horizontal_fov>1.5</horizontal_fov><clip><near>0.05</near><far>400</far></clip>
    <image><width>2800</width><height>1500</height></image>
  </camera></sensor>
</link></model>"""


def photograph(scenario, topic):
    """A frame with the figures in mid-stride: from the rover's camera, or the photographer's `view` with shadows."""
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"pictures-{os.getpid()}")
    gazebo = require_gazebo()
    gaits = [figure_topic(index, "gait") for index, figure in enumerate(scenario.cast) if figure.walks]
    links = [Link(topic, "sensor_msgs/msg/Image"), *(Link(gait, "std_msgs/msg/Float64", True) for gait in gaits)]
    with TemporaryDirectory() as folder:
        world = etree.parse(path := write_world(scenario, Path(folder)))
        if topic == "view":
            world.find("world").append(etree.fromstring(PHOTOGRAPHER))
            for switch in world.xpath("//scene/shadows | //light/cast_shadows"):
                switch.text = "true"
        world.write(path)
        command = [gazebo.gz, "sim", "-v1", "-s", "-r", "--headless-rendering", path]
        server = start_child(command, gazebo.environment(), signal.SIGKILL)
        link = GazeboLink(gazebo, links)
        for _, message in link.messages():
            for gait in gaits:
                link.send(gait, {"data": 0.3})
            if message["header"]["stamp"]["sec"] >= 2:
                break
        link.close()
        server.kill()
    return images.decode(message)


def save(name, pixels):
    cv2.imwrite(str(FOLDER / f"{name}.jpg"), pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])


def main():
    patrol = read_scenario(shipped.find("patrol", "sim/scenarios"))
    scenario = replace(patrol, world=replace(patrol.world, start=PLACE), figures=FIGURES)
    view, seen = (photograph(scenario, topic) for topic in ("view", "gz/camera/image"))
    save("site", cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    figures = [figure.at(0)._replace(gait=0.3 * figure.walks) for figure in scenario.cast]
    shot = Camera(scenario.world).shoot(*PLACE, figures)
    for box in shot.boxes:
        cv2.rectangle(shot.pixels, box.xyxy[:2], box.xyxy[2:], (255, 0, 255))
    save("cameras", np.hstack([seen, shot.pixels]))

    shot = Camera(scenario.world, 1280, 960).shoot(*PLACE, figures)
    clear = cv2.resize(shot.pixels, (480, 360), interpolation=cv2.INTER_AREA)
    contexts = {name: weather.Context.of(name) for name in weather.EFFECTS}
    contexts["contrast-hue"] = weather.Context.of("lighting", brightness=0, contrast=0.4, hue=0.3)
    save("clear", clear)
    for name, context in contexts.items():
        save(name, weather.apply(clear, [context], depth=shot.depth))


if __name__ == "__main__":
    main()
