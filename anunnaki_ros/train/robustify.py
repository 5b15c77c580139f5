"""Retrains an ONNX network to answer under bad weather as it does in clear weather (Langford, 2022, section 3.2.3)."""

from __future__ import annotations

import random
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnx2torch
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.writing import replacing
from anunnaki_ros.search.spec import Space
from anunnaki_ros.search.trial import spoil, working_size
from anunnaki_ros.train.fitting import DEVICE, fit
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.card import BUILT_IN, Card
from anunnaki_ros.vision.chain import Chain
from anunnaki_ros.vision.data.sample import Sample, framed, loader
from anunnaki_ros.vision.model import Model
from anunnaki_ros.vision.weather import Context

#: The deviation by which an archived context is moved, as a share of each parameter's range.
FUZZ = 0.03

# Of how onnx2torch calls torch, which no user can change.
warnings.filterwarnings("ignore", module=r"onnx2torch|anunnaki_ros\.train\.precision")


class _Relative(nn.Module):
    """An exported network has its batch norms folded in, so each filter has a scale of its own. It learns in that."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        scale = weight.detach().square().mean(tuple(range(1, weight.ndim)), keepdim=True).sqrt()
        self.scale = nn.Buffer(scale.clamp(min=1e-8))

    def forward(self, relative: Tensor) -> Tensor:
        return relative * self.scale

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.scale


class Student(nn.Module):
    """The network in PyTorch. Its convolutions and dense layers learn, and their weights go back into its own graph."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        place, self._names, self._roles = Place(str(model.card.path)), model.network.outputs, model.outputs
        if model.card.layout == "boxes":
            raise place.error("a network that picks its boxes itself cannot learn", "export it without that last step")
        if model.card.layout not in BUILT_IN:
            raise place.error(f"the layout {model.card.layout} is a plug-in's, and only ours can be retrained")
        self._graph = onnx.load(model.card.network)
        try:
            self.net = onnx2torch.convert(onnx.load(model.card.network)).eval().requires_grad_(False)
        except Exception as error:  # each operator's converter fails in its own way
            raise place.error(f"the network cannot be brought into PyTorch: {error}", "export it at opset 13") from None
        stored = {numpy_helper.to_array(each).tobytes(): each for each in self._graph.graph.initializer}
        self._homes = []
        for layer in [each for each in self.net.modules() if isinstance(each, nn.Conv2d | nn.Linear)]:
            for name, parameter in list(layer.named_parameters()):
                if (home := stored.pop(parameter.detach().numpy().tobytes(), None)) is not None:
                    self._homes.append((layer, name, home))
                    parameter.requires_grad_(True)
                    if name == "weight":
                        parametrize.register_parametrization(layer, name, _Relative(parameter))
        if not self._homes:
            raise place.error("the network has no convolution or dense layer that can learn")
        self._fit_inputs(model)
        try:
            two = torch.zeros(2, *model.card.size[::-1], 3, dtype=torch.uint8)
            self._batches = all(len(output) == 2 for output in self._run(two))
        except RuntimeError:  # it was exported for one image at a time
            self._batches = False

    def _fit_inputs(self, model: Model) -> None:
        """The card's preprocessing is linear, so what it makes of black and of white tells all of it but the order."""
        shape, card = (*model.card.size[::-1], 3), model.card
        black, white = (model.inputs(np.full(shape, shade, np.uint8)) for shade in (0, 255))
        order = [each.name for each in self._graph.graph.input if each.name in black]
        image = next(name for name in order if name != card.mask)
        self._mask_first, self._type = order[0] != image, torch.from_numpy(black[image]).dtype
        self._reversed, self._channels_last = card.order == "bgr", black[image].shape[3] == 3
        self.black = nn.Buffer(torch.from_numpy(black[image]).float())
        self.gain = nn.Buffer((torch.from_numpy(white[image]).float() - self.black) / 255)
        self.register_buffer("mask", torch.from_numpy(black[card.mask]) if card.mask else None)

    def _run(self, pixels: Tensor) -> Sequence[Tensor]:
        pixels = pixels.flip(3) if self._reversed else pixels
        images = (pixels if self._channels_last else pixels.permute(0, 3, 1, 2)) * self.gain + self.black
        inputs = [images.to(self._type)]
        if isinstance(self.mask, Tensor):
            inputs.insert(not self._mask_first, torch.cat([self.mask] * len(pixels)))
        outputs = self.net(*inputs)
        return [outputs] if isinstance(outputs, Tensor) else list(outputs)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        """From pictures that the model has `fitted`, its outputs by their roles."""
        runs = [self._run(pixels)] if self._batches else list(map(self._run, pixels[:, None]))
        outputs = dict(zip(self._names, map(torch.cat, zip(*runs, strict=True)), strict=True))
        return {role: outputs[name] for role, name in self._roles.items()}

    def save(self, path: Path) -> None:
        for layer, name, home in self._homes:
            weights = getattr(layer, name).detach().cpu().numpy().reshape(home.dims)
            home.CopyFrom(numpy_helper.from_array(np.ascontiguousarray(weights), home.name))
        with replacing(path) as file:
            onnx.save(self._graph, file)


def disagreement(ours: Mapping[str, Tensor], theirs: Mapping[str, Tensor], card: Card) -> Tensor:
    """Cross-entropy between the scores, and the error of the boxes wherever the teacher sees something."""

    def parts(outputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor | None]:
        if card.layout.startswith("yolo"):
            rows = outputs["boxes"].transpose(1, 2) if card.layout == "yolov8" else outputs["boxes"]
            return rows[..., 4:] if card.layout == "yolov8" else rows[..., 4:5] * rows[..., 5:], rows[..., :4]
        raw = outputs["scores"].flatten(2).transpose(1, 2) if card.layout == "segmentation" else outputs["scores"]
        return {"softmax": raw.softmax(-1), "sigmoid": raw.sigmoid(), "none": raw}[card.activation], outputs.get(
            "boxes"
        )

    (scores, boxes), (wanted, places) = parts(ours), parts(theirs)
    scoring = functional.binary_cross_entropy(scores.clamp(0, 1), wanted.clamp(0, 1), reduction="sum")
    weights = wanted[..., : len(card.labels)].amax(-1)
    if boxes is not None and places is not None:
        errors = ((boxes - places).abs() / places[..., [2, 3, 2, 3]].clamp(min=1e-3)).sum(-1)
        scoring = scoring + 2 * (errors * weights * (weights > 0.05)).sum()
    return scoring / weights.sum().clamp(min=len(weights))


def robustify(
    student: Student,
    model: Model,
    contexts: Sequence[Context | Chain],
    sets: Sequence[Sequence[Sample]],
    rho: float,
    steps: int,
    batch: int,
    output: Path,
) -> None:
    """A share `rho` of the images is spoilt. The network's own answer on the clean image is the label."""
    load, teacher = loader(working_size(model)), Student(model).requires_grad_(False).to(DEVICE)

    def fuzzed(pick: random.Random) -> Context | Chain:
        if isinstance(context := pick.choice(contexts), Chain):
            return context.faded(pick.uniform(0.7, 1))
        space = Space.whole(context.effect)
        return space.context(space.genome(context) + np.array([pick.gauss(0, FUZZ) for _ in context.vector]))

    def draw(pick: random.Random) -> tuple[Array, Array]:
        picture = framed(load(pick.choice(pick.choice(sets))), pick)
        context = fuzzed(pick) if pick.random() < rho else None
        # What a chain moves is moved in the label too.
        clean = spoil(picture, context.only(geometry=True) if isinstance(context, Chain) else None, 0)
        return model.fitted(clean), model.fitted(spoil(picture, context, pick.getrandbits(31)))

    def loss(clean: Tensor, spoilt: Tensor) -> Tensor:
        return disagreement(student(spoilt), teacher(clean), model.card)

    def rate(name: str) -> float:
        return 4e-3 if "parametrizations" in name else 5e-4

    fit(student, draw, loss, rate, steps, batch, output.with_name("checkpoint.pt"), "Retraining", decay=0.0)
    student.save(output)
