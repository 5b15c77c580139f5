"""The arguments of the commands that run, search and train networks."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

_CARD = "a card's file, or the name of one that comes with the package (default: %(default)s)"
_DATA = "COCO JSON, a folder of images with or without YOLO text, or a bag"


def _between(least: float, most: float, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ArgumentTypeError(f"{text} is not from {least:g} to {most:g}")
        return value

    return number


def _count(command: ArgumentParser, name: str, default: int, text: str, least: int = 1) -> None:
    kind = _between(least, 999_999, int)
    command.add_argument(f"--{name}", type=kind, default=default, metavar="N", help=f"{text} (default: %(default)s)")


def _share(command: ArgumentParser, name: str, default: float, text: str) -> None:
    kind = _between(0, 1, float)
    command.add_argument(f"--{name}", type=kind, default=default, metavar="X", help=f"{text} (default: %(default)s)")


def _job(command: ArgumentParser, *, data: bool = True) -> None:
    text = "the job's folder; the same command again resumes it"
    command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help=text)
    if data:
        command.add_argument("--data", type=Path, nargs="+", required=True, help=_DATA)
        command.add_argument("--topic", help="the camera's topic, in a bag that has several")


def _search(command: ArgumentParser) -> None:
    _job(command)
    command.add_argument("--effects", nargs="+", default=[], metavar="EFFECT", help="the weather (default: all)")
    command.add_argument("--spec", type=Path, help="a YAML file with ranges of the weather, and categories")
    _count(command, "seed", 0, "of the search", least=0)


def add_commands(command: Callable[..., ArgumentParser]) -> None:
    detect = command("detect", "detect", "find people and things in images", json=True)
    detect.add_argument("--model", default="detector", help=_CARD)
    judge = command("judge", "judge", "say how far a detector can be trusted on images", json=True)
    judge.add_argument("--oracle", default="oracle", help=_CARD)
    judge.add_argument("--model", help="whose category to give (default: the oracle's first)")
    for each in (detect, judge):
        each.add_argument("images", nargs="+", metavar="IMAGE", help="an image, or a folder of them")

    render = command("render", "render", "make labelled pictures of random building sites")
    _job(render, data=False)
    render.add_argument("--sim", choices=["twin", "gazebo"], default="twin", help="the simulator (default: twin)")
    _count(render, "first", 0, "the first scene's number", least=0)
    _count(render, "scenes", 10, "how many")
    _count(render, "views", 60, "pictures of each")

    train = command("train", "train", "train a small detector on labelled data")
    _job(train)
    train.add_argument("--labels", nargs="+", default=["person", "deer"], help="its classes (default: person deer)")
    _count(train, "steps", 4000, "of gradient descent")

    enki = command("enki", "enki", "search for the weather under which a model behaves in the most diverse ways")
    enki.add_argument("model", metavar="CARD")
    _search(enki)
    _count(enki, "size", 20, "contexts to archive for each effect")
    _count(enki, "budget", 100, "contexts to try for each effect")
    _count(enki, "images", 32, "on which each is tried")
    _share(enki, "keep", 0.9, "the share of its recall that the model must keep, for the evidence to pass")

    robustify = command("robustify", "robustify", "retrain a model on an archive's weather")
    robustify.add_argument("model", metavar="CARD")
    robustify.add_argument("archive", type=Path, metavar="ARCHIVE", help="a search's folder, or its archive.json")
    _job(robustify)
    _count(robustify, "steps", 450, "of gradient descent")
    _count(robustify, "images", 48, "held-out images on which it is assessed")
    _share(robustify, "rho", 0.5, "the share of images that get weather")

    enlil = command("enlil", "enlil", "build an oracle that says when models cannot be trusted")
    enlil.add_argument("models", nargs="+", metavar="CARD", help="a model, and then any variants of it")
    _search(enlil)
    text = "more images for the oracle to learn from, on which nothing is measured, such as the model's training data"
    enlil.add_argument("--extra", type=Path, nargs="+", default=[], metavar="DATA", help=text)
    _count(enlil, "size", 12, "contexts to archive for each model, effect and category")
    _count(enlil, "budget", 60, "the most contexts to try for each model and effect", least=4)
    _count(enlil, "images", 192, "the most images on which one is tried")
    _count(enlil, "steps", 2000, "of gradient descent")
    _share(enlil, "misses", 0.02, "the share of frames of the worst category that may be called trusted")
