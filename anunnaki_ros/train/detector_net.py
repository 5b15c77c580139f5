"""Our detector: a small anchor-free head on the backbone, and its loss."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from anunnaki_ros.train.backbone import CHANNELS, Backbone, block
from anunnaki_ros.vision.boxes import Array, Boxes
from anunnaki_ros.vision.scoring import OVERLAP

STRIDES, _WIDTHS = (8, 16, 32), (40, 80, 128)
#: How many cells learn each box.
_CELLS = 10


class DetectorNet(nn.Module):
    def __init__(self, labels: Sequence[str], size: tuple[int, int]) -> None:
        super().__init__()
        self.labels = list(labels)
        self.backbone = Backbone(frozen=2)
        self.across = nn.ModuleList(block(inputs, width) for inputs, width in zip(CHANNELS, _WIDTHS, strict=True))
        self.down = nn.ModuleList(block(_WIDTHS[level + 1], _WIDTHS[level]) for level in (0, 1))
        self.mix = nn.ModuleList(nn.Sequential(block(width, width, 3), block(width, width, 3)) for width in _WIDTHS)
        outputs = [nn.Conv2d(width, 4 + len(labels), 1) for width in _WIDTHS]
        for output in outputs:
            nn.init.normal_(output.weight, std=0.01)
            output.bias = nn.Parameter(torch.tensor([0.0] * 4 + [-4.6] * len(labels)))
        self.outputs = nn.ModuleList(outputs)
        cells = [
            (x + stride / 2, y + stride / 2, stride)
            for stride in STRIDES
            for y in range(0, size[1], stride)
            for x in range(0, size[0], stride)
        ]
        self.centres, self.strides = (
            nn.Buffer(part.clone(), persistent=False) for part in torch.split(torch.tensor(cells), 2, 1)
        )

    def cells(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's box as corners, and its logits."""
        features, levels, coarser = self.backbone(images), list[Tensor](), None
        for level in (2, 1, 0):
            x = self.across[level](features[level])
            if coarser is not None:
                x = x + functional.interpolate(self.down[level](coarser), scale_factor=2.0)
            coarser = self.mix[level](x)
            levels.insert(0, self.outputs[level](coarser).flatten(2))
        raw = torch.cat(levels, 2).transpose(1, 2)
        reach = raw[..., :4].clamp(-10.0, 3.0).exp() * (1.5 * self.strides)
        return torch.cat([self.centres - reach[..., :2], self.centres + reach[..., 2:]], 2), raw[..., 4:]

    def forward(self, images: Tensor) -> Tensor:
        """In the layout of YOLOv8."""
        corners, logits = self.cells(images)
        low, high = corners[..., :2], corners[..., 2:]
        return torch.cat([(low + high) / 2, high - low, logits.sigmoid()], 2).transpose(1, 2)

    def rows(self, boxes: Boxes) -> Array:
        """Corners, and a one for the class. A row of zeros is no box, and there is one so that none is empty."""
        classes = boxes.labels[:, None] == np.array(self.labels, object)
        return np.pad(np.hstack([boxes.xyxy, classes]), ((0, 1), (0, 0))).astype(np.float32)

    def loss(self, images: Tensor, counted: Tensor, ignored: Tensor) -> Tensor:
        """The boxes are images x `rows`."""
        corners, logits = self.cells(images)
        with torch.no_grad():
            quality, owners = self._assign(counted, corners, logits.sigmoid())
            # A cell may say what it likes of an ignored figure, but only while its box is on that figure.
            shared, union = _areas(ignored[:, :, None, :4], corners[:, None])
            on_it = shared > OVERLAP * torch.minimum(union, _area(corners)[:, None])
            excused = (on_it.transpose(1, 2).float() @ ignored[..., 4:] > 0) & (quality == 0)[..., None]
        wanted = owners[..., 4:] * quality[..., None]
        scoring = functional.binary_cross_entropy_with_logits(logits, wanted, (~excused).float(), reduction="sum")
        chosen = quality > 0
        placing = generalized_box_iou_loss(corners[chosen], owners[chosen][:, :4]) @ quality[chosen]
        total: Tensor = (scoring + 4 * placing) / quality.sum().clamp(min=len(images))
        return total

    def _assign(self, boxes: Tensor, corners: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
        """Task-aligned assignment (Feng et al., 2021): a box goes to the cells that already see it best.

        Gives the score that each cell is to learn, which is 0 for most, and the row of its box.
        """
        true = boxes[:, :, None, :4]
        # A box that is thinner than a cell is widened, so that it has some.
        half = ((true[..., 2:] - true[..., :2]) / 2).clamp(min=STRIDES[0] * 0.6)
        inside = ((self.centres - (true[..., :2] + true[..., 2:]) / 2).abs() < half).all(3)
        overlap = torch.div(*_areas(true, corners[:, None])) * inside
        fit = (scores.transpose(1, 2)[:, None] * boxes[..., 4:, None]).sum(2).sqrt() * overlap**6
        fit *= fit >= fit.topk(_CELLS).values[..., -1:]
        owner = (overlap * (fit > 0)).argmax(1)
        fit *= owner[:, None] == torch.arange(boxes.shape[1], device=owner.device)[:, None]
        best = (overlap * (fit > 0)).amax(2, keepdim=True)
        quality = (fit / fit.amax(2, keepdim=True).clamp(min=1e-20) * best).amax(1)
        return quality, boxes.take_along_dim(owner[..., None], 1)


def _area(corners: Tensor) -> Tensor:
    width, height = (corners[..., 2:] - corners[..., :2]).clamp(min=0).unbind(-1)
    return width * height


def _areas(one: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    """Of the intersection and of the union."""
    shared = _area(torch.cat([one[..., :2].maximum(other[..., :2]), one[..., 2:].minimum(other[..., 2:])], -1))
    return shared, _area(one) + _area(other) - shared + 1e-6
