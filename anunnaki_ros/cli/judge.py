"""`anunnaki judge`"""

from __future__ import annotations

import json
from argparse import Namespace

from anunnaki_ros.cli.pictures import for_each_image
from anunnaki_ros.files import shipped
from anunnaki_ros.files.problems import Place, suggest
from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.oracle import Oracle


def main(arguments: Namespace) -> int:
    oracle = Oracle(shipped.find(arguments.oracle, "models"))
    model = arguments.model or next(iter(oracle.networks))
    if model not in oracle.networks:
        raise Place("--model").error(f"the oracle knows no model '{model}'", suggest(model, oracle.networks))

    def show(name: str, pixels: Pixels) -> None:
        verdict = oracle.judge(pixels)
        category = verdict.categories[model]
        if arguments.json:
            record = {"image": name, "category": category, "context": verdict.context}
            print(json.dumps({**record, "name": oracle.categories[category], "models": verdict.categories}))
        else:
            others = [each for each, its in verdict.categories.items() if its == 0 and category]
            hint = f"; it trusts {', '.join(others)}" if others else ""
            print(f"{name}: {oracle.categories[category]} ({verdict.context['kind']}){hint}")

    return for_each_image(arguments.images, show)
