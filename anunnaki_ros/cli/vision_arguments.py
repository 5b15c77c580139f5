"""The arguments of the commands that run, search and train networks."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from anunnaki_ros.cli.arguments import CARD, count, job, search, share


def _search(command: ArgumentParser) -> None:
    job(command)
    command.add_argument(
        "--effects", nargs="+", default=[], metavar="EFFECT", help="the weather (default: all six of ours)"
    )
    command.add_argument("--spec", type=Path, help="a YAML file with ranges of the weather, and categories")
    search(command)


def _descent(command: ArgumentParser, steps: int, batch: int) -> None:
    count(command, "steps", steps, "of gradient descent")
    count(command, "batch", batch, "images in each step", least=4, most=1024)


def add_commands(command: Callable[..., ArgumentParser]) -> None:
    detect = command("detect", "detect", "find people and things in images", json=True)
    detect.add_argument("--model", default="detector", help=CARD)
    judge = command("judge", "judge", "say how far a detector can be trusted on images", json=True)
    judge.add_argument("--oracle", default="oracle", help=CARD)
    judge.add_argument("--model", help="whose category to give (default: the oracle's first)")
    for each in (detect, judge):
        each.add_argument("images", nargs="+", metavar="IMAGE", help="an image, or a folder of them")

    render = command("render", "render", "make labelled pictures of random building sites")
    job(render, data=False)
    render.add_argument("--sim", choices=["twin", "gazebo"], default="twin", help="the simulator (default: twin)")
    count(render, "first", 0, "the first scene's number", least=0)
    count(render, "scenes", 10, "how many")
    count(render, "views", 60, "pictures of each")
    render.add_argument("--built-up", action="store_true", help="face scaffolded buildings that are close by")

    train = command("train", "train", "train a small detector on labelled data")
    job(train)
    train.add_argument("--labels", nargs="+", default=["person", "deer"], help="its classes (default: person deer)")
    _descent(train, 4000, 24)

    enki = command("enki", "enki", "search for the weather under which a model behaves in the most diverse ways")
    enki.add_argument("model", metavar="CARD")
    _search(enki)
    count(enki, "size", 20, "contexts to archive for each effect")
    count(enki, "budget", 100, "contexts to try for each effect")
    count(enki, "images", 32, "on which each is tried")
    share(enki, "keep", 0.9, "the share of its recall that the model must keep, for the evidence to pass")

    robustify = command("robustify", "robustify", "retrain a model on an archive's weather or chains")
    robustify.add_argument("model", metavar="CARD")
    robustify.add_argument("archive", type=Path, metavar="ARCHIVE", help="a search's folder, or its archive.json")
    job(robustify)
    _descent(robustify, 450, 16)
    count(robustify, "images", 48, "held-out images on which it is assessed")
    share(robustify, "rho", 0.5, "the share of images that get weather")

    enlil = command("enlil", "enlil", "build an oracle that says when models cannot be trusted")
    enlil.add_argument("models", nargs="+", metavar="CARD", help="a model, and then any variants of it")
    _search(enlil)
    text = "more images for the oracle to learn from, on which nothing is measured, such as the model's training data"
    enlil.add_argument("--extra", type=Path, nargs="+", default=[], metavar="DATA", help=text)
    text = "images of another kind, such as photos beside renders, whose categories are measured by themselves"
    enlil.add_argument("--apart", type=Path, nargs="+", default=[], metavar="DATA", help=text)
    text = "images of that kind to measure on instead, if the models were trained on those of --apart"
    enlil.add_argument("--apart-unseen", type=Path, nargs="+", default=[], metavar="DATA", help=text)
    enlil.add_argument("--chains", type=Path, metavar="DIR", help="learn what these chains do to the models, too")
    count(enlil, "size", 12, "contexts to archive for each model, effect and category")
    count(enlil, "budget", 60, "contexts to try for each model and effect", least=4)
    count(enlil, "images", 192, "the most images on which one is tried")
    _descent(enlil, 2000, 32)
    share(enlil, "misses", 0.02, "the share of frames of the worst category that may be called trusted")
