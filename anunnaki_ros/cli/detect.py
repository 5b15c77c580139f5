"""`anunnaki detect`"""

from __future__ import annotations

import json
from argparse import Namespace

from anunnaki_ros.cli.pictures import for_each_image
from anunnaki_ros.files import shipped
from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.model import Model


def main(arguments: Namespace) -> int:
    model = Model(shipped.find(arguments.model, "models"))

    def show(name: str, pixels: Pixels) -> None:
        boxes = model.detect(pixels).plain()
        found = "; ".join(f"{box['label']} {box['score']:.2f} at {box['xyxy']}" for box in boxes)
        print(json.dumps({"image": name, "boxes": boxes}) if arguments.json else f"{name}: {found or 'nothing'}")

    return for_each_image(arguments.images, show)
