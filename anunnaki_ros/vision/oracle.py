"""The behaviour oracle at run time: from a frame to how far each model can be trusted on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from anunnaki_ros.files.yaml import Entry
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.card import read_oracle_card, sha256_in
from anunnaki_ros.vision.images import Pixels, resized
from anunnaki_ros.vision.network import Network
from anunnaki_ros.vision.quality import flaws
from anunnaki_ros.vision.weather import EFFECTS

SIZE = (192, 144)
OUTPUTS = ("chances", "effects", "parameters", "interference", "strangeness")
#: An output that an oracle may lack. From a half on, the frame is of the second kind that it has learnt from.
APART = "apart"
#: The keys of a model's thresholds: required, and optional.
THRESHOLDS = ("trust_from",), ("worst_from",)
DAMAGE = ("covered", "blurred", "noisy", "unfamiliar")
#: Seconds for which a camera may repeat one picture. Any real one has noise.
FROZEN = 0.5
#: The chance from which a frame is taken to be obstructed. Unfamiliar scaffolding can look half so.
OBSTRUCTED = 0.9
#: Where such a share of the frame is plain, as scaffolding is not, this chance is enough.
PLAIN, SUSPECT = 0.25, 0.1


@dataclass(frozen=True)
class Reading:
    """What the network and the frame's measures say, before any threshold."""

    chances: Array  # models x categories, if there is no obstruction
    effects: Array  # of clear weather, of each effect, and of an obstruction
    parameters: Array  # of all effects, each from 0 to 1
    interference: Array  # a coarse map, from 0 to 1
    damage: Mapping[str, float]
    apart: bool = False


@dataclass(frozen=True)
class Thresholds:
    """Of one model, on the chances of its best category and of its worst."""

    trust_from: float
    worst_from: float = 0.5

    def category(self, chances: Sequence[float]) -> int:
        worst = len(chances) - 1
        if chances[0] > self.trust_from:
            return 0
        return worst if chances[worst] >= self.worst_from else max(range(worst, 0, -1), key=chances.__getitem__)


@dataclass(frozen=True)
class Verdict:
    categories: Mapping[str, int]  # by model; 0 is trusted, and the last is the worst
    context: Mapping[str, Any]  # its `kind`, and the parameters of that
    interference: Array


def read_frame(network: Network, pixels: Pixels) -> Reading:
    small = resized(pixels, SIZE)
    outputs = network.run({"image": np.ascontiguousarray(small.transpose(2, 0, 1))[None] * np.float32(1 / 255)})
    chances, effects, parameters, interference, strangeness = (outputs[name][0] for name in OUTPUTS)
    damage, apart = {**flaws(small), "unfamiliar": float(strangeness)}, APART in outputs and outputs[APART][0] >= 0.5
    return Reading(chances, effects, parameters, interference[0], damage, bool(apart))


def blank(session: Any) -> dict[str, Array]:
    return {"image": np.zeros((1, 3, *SIZE[::-1]), np.float32)}


def _thresholds(entries: Mapping[str, Entry]) -> Thresholds:
    return Thresholds(**{key: entries[key].number(0, 1) for key in chain(*THRESHOLDS) if key in entries})


class Oracle:
    def __init__(self, path: Path) -> None:
        keys, models = read_oracle_card(path)
        file, place = path.parent / keys["network"].text(), keys["network"].place
        self.name, self.sha256 = path.stem, sha256_in(keys["sha256"])
        self.categories = [item.text() for item in keys["categories"].items()]
        self.effects = [item.choice(EFFECTS) for item in keys["effects"].items()]
        #: The networks that it speaks of, by their models' names.
        self.networks = {name: sha256_in(model["sha256"]) for name, model in models.items()}
        self._thresholds = [_thresholds(model) for model in models.values()]
        self._thresholds_apart = [
            _thresholds(model[APART].fields(*THRESHOLDS) if APART in model else model) for model in models.values()
        ]
        self._limits = {name: entry.positive() for name, entry in keys["limits"].fields(DAMAGE).items()}
        self.network = Network(file, place, blank)
        reading = read_frame(self.network, np.zeros((8, 8, 3), np.uint8))
        if (*reading.chances.shape, len(reading.effects)) != (len(models), len(self.categories), len(self.effects) + 2):
            raise place.error("the card's models, categories and effects are not those of the network")
        self._last: tuple[Pixels, float] | None = None

    def judge(self, pixels: Pixels, t: float | None = None) -> Verdict:
        """With `t` in seconds, the frame is the next of a stream, which may have frozen. Raises NetworkError."""
        reading = read_frame(self.network, pixels)
        return self.decide(reading, t is not None and self._frozen(pixels, t))

    def decide(self, reading: Reading, frozen: bool = False) -> Verdict:
        damage = ["frozen"] * frozen + [name for name in DAMAGE if reading.damage[name] > self._limits[name]]
        if reading.effects[-1] > (SUSPECT if reading.damage["plain"] >= PLAIN else OBSTRUCTED):
            damage.append("obstructed")
        own = self._thresholds_apart if reading.apart else self._thresholds
        categories = {
            name: len(chances) - 1 if damage else thresholds.category(chances)
            for name, chances, thresholds in zip(self.networks, reading.chances.tolist(), own, strict=True)
        }
        context = self._weather(reading)
        # Weather that is bad enough looks like damage too, so then both are named.
        bad_weather = context["kind"] != "clear" and reading.chances[:, -1].min() > 0.5
        if damage and (damage[0] in ("frozen", "obstructed") or not bad_weather):
            context = {"kind": damage[0]}
        elif damage:
            context["damage"] = damage[0]
        return Verdict(categories, context, reading.interference)

    def _weather(self, reading: Reading) -> dict[str, Any]:
        if not (index := int(reading.effects[:-1].argmax())):
            return {"kind": "clear"}
        *before, effect = (EFFECTS[name] for name in self.effects[:index])
        shares = reading.parameters[sum(len(each.parameters) for each in before) :].tolist()
        pairs = zip(effect.parameters, shares, strict=False)
        return {"kind": effect.name} | {x.name: round(x.low + share * (x.high - x.low), 2) for x, share in pairs}

    def _frozen(self, pixels: Pixels, t: float) -> bool:
        if self._last is None or t < self._last[1] or not np.array_equal(pixels, self._last[0]):
            self._last = pixels, t
        return t - self._last[1] >= FROZEN
