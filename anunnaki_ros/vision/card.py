"""A model card: how to feed an ONNX file, and how to read its answer."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anunnaki_ros.files.plugins import Plugins, first_of
from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.sources import read_bytes, read_lines
from anunnaki_ros.files.writing import write_text
from anunnaki_ros.files.yaml import Entry, dump_yaml, parse_document

#: Each of our layouts, with the outputs that it reads.
BUILT_IN: dict[str, tuple[str, ...]] = {
    "yolov8": ("boxes",),
    "yolov5": ("boxes",),
    "detr": ("scores", "boxes"),
    "boxes": ("boxes", "scores", "labels"),
    "classifier": ("scores",),
    "segmentation": ("scores",),
}
PLUGGED: Plugins[Callable[..., Any]] = Plugins("layouts", lambda name, adapter: adapter)
_INPUT_CHOICES = {"fit": ("pad", "stretch"), "order": ("rgb", "bgr")}
_OUTPUT_CHOICES = {
    "units": ("pixels", "fractions"),
    "corners": ("xyxy", "yxyx"),
    "activation": ("softmax", "sigmoid", "none"),
}


@dataclass(frozen=True)
class Card:
    path: Path
    network: Path
    network_at: Place
    layout: str
    labels: tuple[str, ...]
    size: tuple[int, int]  # width, height
    safety: tuple[str, ...] = ()
    sha256: str = ""
    threshold: float = 0.5
    overlap: float = 0.6
    fit: str = "pad"
    order: str = "rgb"
    scale: float = 1 / 255
    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    std: tuple[float, ...] = (1.0, 1.0, 1.0)
    mask: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)  # the network's name for each of the layout's
    units: str = "pixels"
    corners: str = "xyxy"
    activation: str = "softmax"

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def classes(self) -> list[str]:
        """Those that a search minds."""
        return list(self.safety) or [each for each in dict.fromkeys(self.labels) if not self.is_background(each)]

    def is_background(self, label: str) -> bool:
        return self.layout == "segmentation" and label.strip("_").lower() == "background"


def read_card(path: Path) -> Card:
    required = ("network", "layout", "labels", "input")
    optional = ("sha256", "safety", "threshold", "overlap", "output", "about")
    keys = parse_document(read_bytes(path), path, "model card", required, optional)
    layout, labels = keys["layout"].choice(first_of(BUILT_IN, PLUGGED)), _labels(keys["labels"], path)
    roles = BUILT_IN.get(layout, ())
    feed = keys["input"].fields(("size",), (*_INPUT_CHOICES, "scale", "mean", "std", "mask"))
    answer = keys["output"].mapping((*roles, *_OUTPUT_CHOICES)) if "output" in keys else {}
    given, choices = {**feed, **answer}, {**_INPUT_CHOICES, **_OUTPUT_CHOICES}
    settings: dict[str, Any] = {"fit": "pad" if layout in ("yolov5", "yolov8") else "stretch"}
    settings.update({key: given[key].choice(options) for key, options in choices.items() if key in given})
    settings.update({key: keys[key].number(0, 1) for key in ("threshold", "overlap") if key in keys})
    settings.update({key: _per_channel(feed[key]) for key in ("mean", "std") if key in feed})
    if "std" in feed and min(settings["std"]) <= 0:
        raise feed["std"].place.error("'std' must be above 0")
    if "scale" in feed:
        settings["scale"] = feed["scale"].positive()
    if max(settings.get("mean", (0,))) > 255 * settings.get("scale", 1 / 255):
        raise feed["mean"].place.error(
            "the mean is beyond any pixel after 'scale'", "for pixels up to 255, add scale: 1"
        )
    if "mask" in feed:
        settings["mask"] = feed["mask"].text()
    sides = [int(item.number(8, 4096)) for item in feed["size"].items()]
    if len(sides) not in (1, 2):
        raise feed["size"].place.error("'size' is [width, height]")
    return Card(
        path=path,
        network=path.parent / keys["network"].text(),
        network_at=keys["network"].place,
        layout=layout,
        labels=labels,
        size=(sides[0], sides[-1]),
        safety=tuple(item.choice(labels) for item in keys["safety"].items()) if "safety" in keys else (),
        sha256=sha256_in(keys["sha256"]) if "sha256" in keys else "",
        outputs={key: str(answer[key].plain()) for key in roles if key in answer},
        **settings,
    )


def fingerprint(path: Path, cited_at: Place) -> str:
    """The SHA-256 of a network, and of the weights that an exporter may have put beside it."""
    digest = hashlib.sha256()
    try:
        for file in (path, *filter(Path.is_file, (path.with_name(path.name + end) for end in (".data", "_data")))):
            digest.update(file.read_bytes())
    except OSError as error:
        hint = "its path is relative to the card"
        raise cited_at.error(f"cannot read the network {path}: {error.strerror}", hint) from None
    return digest.hexdigest()


def verified(card: Card) -> str:
    """Its network's SHA-256. Raises if the card names another."""
    if card.sha256 not in ("", sha256 := fingerprint(card.network, card.network_at)):
        hint = f"restore the file, or if you changed it yourself, write sha256: {sha256}"
        raise card.network_at.error(f"{card.network} is not the file that the card was written for", hint)
    return sha256


def read_oracle_card(path: Path) -> tuple[dict[str, Entry], dict[str, dict[str, Entry]]]:
    """Its keys, and those of each model that it speaks of. Raises unless its network is the one that it names."""
    required = ("network", "sha256", "categories", "effects", "models", "limits")
    keys = parse_document(read_bytes(path), path, "oracle's card", required, ("about",))
    file, place = path.parent / keys["network"].text(), keys["network"].place
    if fingerprint(file, place) != sha256_in(keys["sha256"]):
        raise place.error(f"{file} is not the file that the card was written for", "restore it, or run enlil again")
    models = keys["models"].mapping().items()
    return keys, {name: entry.fields(("sha256", "trust_from"), ("worst_from", "apart")) for name, entry in models}


def sha256_in(entry: Entry) -> str:
    if not re.fullmatch("[0-9a-f]{64}", text := entry.text().lower()):
        raise entry.place.error(f"'{entry.key}' must be 64 hexadecimal digits")
    return text


def _per_channel(entry: Entry) -> tuple[float, ...]:
    return entry.numbers(3) if isinstance(entry.value, list) else (entry.number(),) * 3


def _labels(entry: Entry, card: Path) -> tuple[str, ...]:
    """A list, a text file with one on each line, or the config.json of a Hugging Face model."""
    path = card.parent / str(entry.value)
    if isinstance(entry.value, str) and path.suffix.lower() == ".json":
        try:
            names = {int(key): name for key, name in json.loads(read_bytes(path, entry.place))["id2label"].items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise entry.place.error(f"{path} is no JSON with an id2label") from None
        labels = [names.get(number, "N/A") for number in range(len(names))]
    elif isinstance(entry.value, str) and path.suffix.lower() in (".txt", ".names"):
        labels = read_lines(path, entry.place)
    else:
        labels = [item.plain() for item in entry.items()]
    if not labels or not all(isinstance(label, str | int) for label in labels):
        raise entry.place.error("'labels' must list the classes' names, in the network's order")
    return tuple(map(str, labels))


def fields_of(card: Card) -> dict[str, Any]:
    """As they are written, beside its network. Defaults are left out."""

    def given(*keys: str) -> dict[str, Any]:
        return {key: getattr(card, key) for key in keys if getattr(card, key) != getattr(Card, key)}

    output = {**card.outputs, **given(*_OUTPUT_CHOICES)}
    return {
        "network": card.network.name,
        "layout": card.layout,
        "labels": card.labels,
        "input": {"size": card.size, "fit": card.fit, **given("order", "scale", "mean", "std", "mask")},
        **({"output": output} if output else {}),
        **given("sha256", "safety", "threshold", "overlap"),
    }


def write_card(path: Path, fields: Mapping[str, Any]) -> None:
    write_text(path, dump_yaml({"version": 1, **fields}))
