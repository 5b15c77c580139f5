"""Any detector or classifier that has a card."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from anunnaki_ros.files.problems import NetworkError, Place, suggest
from anunnaki_ros.vision.boxes import Array, Boxes, iou
from anunnaki_ros.vision.card import BUILT_IN, Card, fields_of, read_card, verified
from anunnaki_ros.vision.images import Pixels, resized
from anunnaki_ros.vision.layouts import ADAPTERS, Candidates, chances, plugged_in
from anunnaki_ros.vision.network import Network

PADDING = 114
#: The candidates with the best scores that are looked at.
_MOST = 300
_EACH_THING_ONCE = ("detr", "boxes", "classifier", "segmentation")
_TYPES = {"float": np.float32, "float16": np.float16, "uint8": np.uint8, "int64": np.int64, "bool": np.bool_}


class Model:
    def __init__(self, card: Card | Path, graph: bytes | None = None) -> None:
        """Raises InputError unless the network runs and fits its card. A `graph` takes the place of its file."""
        self.card = card = card if isinstance(card, Card) else read_card(card)
        self.sha256 = verified(card)
        self.network = Network(graph or card.network, card.network_at, self._fit_inputs)
        self._labels = np.array(card.labels, object)
        self.outputs = self._fit_outputs()
        try:
            self.candidates(self.network.run(self._trial()))
        except NetworkError as error:
            raise Place(str(card.path)).error(f"the network does not fit: {error}", "check layout and labels") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it anew, and sees to it that it is the same network."""
        return Model, (replace(self.card, sha256=self.sha256),)

    @property
    def identity(self) -> dict[str, Any]:
        """All that its answers depend on."""
        return {**fields_of(self.card), "name": self.card.name, "sha256": self.sha256}

    def detect(self, pixels: Pixels, threshold: float | None = None) -> Boxes:
        """With the best first. Raises NetworkError."""
        return self.boxes(self.candidates(self.network.run(self.inputs(pixels))), pixels, threshold)

    def masks(self, pixels: Pixels) -> Array:
        """Of a segmentation model: for each label, its chance at each of the image's pixels."""
        planes = chances({"scores": self.network.run(self.inputs(pixels))[self.outputs["scores"]]}, self.card)
        (width, height), (left, top) = self._placed(pixels)
        whole = (cv2.resize(plane, self.card.size) for plane in np.moveaxis(planes, 2, 0))
        return np.array([cv2.resize(x[top : top + height, left : left + width], pixels.shape[1::-1]) for x in whole])

    def fitted(self, pixels: Pixels) -> Pixels:
        """At the network's size."""
        (width, height), (left, top) = self._placed(pixels)
        pixels = resized(pixels, (width, height))
        if (width, height) != self.card.size:
            right, bottom = self.card.size[0] - width - left, self.card.size[1] - height - top
            pixels = cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(PADDING,) * 3)
        return pixels

    def inputs(self, pixels: Pixels) -> dict[str, Array]:
        planes = self.fitted(pixels).transpose(2, 0, 1)[:: -1 if self.card.order == "bgr" else 1]
        if self._type != np.uint8:
            planes = np.ascontiguousarray(planes) * self._gain + self._offset
        tensor: Array = np.ascontiguousarray(planes.transpose(1, 2, 0) if self._channels_last else planes, self._type)
        return {self._image: tensor[None], **self._mask}

    def candidates(self, outputs: Mapping[str, Array]) -> Candidates:
        if self.card.layout not in BUILT_IN:
            return plugged_in(outputs, self.card)
        return ADAPTERS[self.card.layout]({role: outputs[name] for role, name in self.outputs.items()}, self.card)

    def boxes(self, candidates: Candidates, pixels: Pixels, threshold: float | None = None) -> Boxes:
        scores = candidates.scores.max(axis=1)
        chosen = np.flatnonzero(scores >= (self.card.threshold if threshold is None else threshold))
        chosen = chosen[np.argsort(-scores[chosen], kind="stable")[:_MOST]]
        xyxy, classes = candidates.xyxy[chosen], candidates.scores[chosen].argmax(axis=1)
        kept = np.ones(len(chosen), bool)
        if self.card.layout not in _EACH_THING_ONCE:
            rivals = (iou(xyxy, xyxy) > self.card.overlap) & (classes[:, None] == classes)
            for index in range(len(chosen)):
                if kept[index]:
                    kept[index + 1 :] &= ~rivals[index, index + 1 :]
        size, shift, own = *self._placed(pixels), pixels.shape[1::-1]
        corners = ((xyxy - shift * 2) / (size * 2)).clip(0, 1) * (own * 2)
        return Boxes(self._labels[classes], corners.astype(np.float32), scores[chosen])[kept]

    def _placed(self, pixels: Pixels) -> tuple[tuple[int, int], tuple[int, int]]:
        """An image's size within the network's input, and its top left corner there."""
        (width, height), (rows, columns) = self.card.size, pixels.shape[:2]
        if self.card.fit == "stretch":
            return self.card.size, (0, 0)
        scale = min(width / columns, height / rows)
        size = max(round(columns * scale), 1), max(round(rows * scale), 1)
        return size, ((width - size[0]) // 2, (height - size[1]) // 2)

    def _trial(self) -> dict[str, Array]:
        return self.inputs(np.random.default_rng(0).integers(0, 256, (*self.card.size[::-1], 3), np.uint8))

    def _fit_inputs(self, session: Any) -> dict[str, Array]:
        card, place = self.card, Place(str(self.card.path))
        inputs = {each.name: each for each in session.get_inputs()}
        if card.mask and card.mask not in inputs:
            raise place.error(f"the network has no input '{card.mask}'", suggest(card.mask, inputs))
        mask = inputs.pop(card.mask, None)
        image = next(iter(inputs.values()), None)
        if image is None or len(inputs) > 1 or len(image.shape) != 4 or image.type[7:-1] not in _TYPES:
            hint = (
                "it must take one batch of images; name a second input that marks real pixels with input: {mask: NAME}"
            )
            raise place.error(f"the network takes {', '.join(f'{k} {x.shape}' for k, x in inputs.items())}", hint)
        self._image, self._type, self._channels_last = image.name, _TYPES[image.type[7:-1]], image.shape[3] == 3
        height, width = image.shape[1:3] if self._channels_last else image.shape[2:]
        if any(isinstance(side, int) and side != ours for side, ours in zip((width, height), card.size, strict=True)):
            raise place.error("the network takes images of another size", f"write size: [{width}, {height}]")
        spread = np.array(card.std, np.float32)[:, None, None]
        self._gain, self._offset = (
            np.float32(card.scale) / spread,
            -np.array(card.mean, np.float32)[:, None, None] / spread,
        )
        self._mask: dict[str, Array] = {}
        if mask:
            shape = [
                x if isinstance(x, int) else ours for x, ours in zip(mask.shape, (1, *card.size[::-1]), strict=False)
            ]
            self._mask[mask.name] = np.ones(shape, _TYPES.get(mask.type[7:-1]))
        return self._trial()

    def _fit_outputs(self) -> dict[str, str]:
        """Unless the card names it, an output goes by its name, or else by its place in the layout's order."""
        names, chosen = self.network.outputs, {}
        for index, role in enumerate(BUILT_IN.get(self.card.layout, ())):
            telling = [name for name in names if role in name.lower()]
            chosen[role] = self.card.outputs.get(role) or [*telling, *names[index:], role][0]
            if chosen[role] not in names:
                hint = f"write output: {{{role}: NAME}}; {suggest(chosen[role], names)}"
                raise Place(str(self.card.path)).error(f"the network has no output '{chosen[role]}'", hint)
        return chosen
