"""Our detector: a small anchor-free head on the backbone, and its loss."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss

from anunnaki_ros.train.backbone import CHANNELS, Backbone, block
from anunnaki_ros.vision.boxes import Boxes, Truth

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

    def loss(self, images: Tensor, truths: Sequence[Truth]) -> Tensor:
        corners, logits = self.cells(images)
        wanted, weights, targets = torch.zeros_like(logits), torch.ones_like(logits), torch.zeros_like(corners)
        with torch.no_grad():
            for index, truth in enumerate(truths):
                for label, covered in zip(self._classes(truth.ignored), self._inside(truth.ignored), strict=True):
                    weights[index, covered, label] = 0
                if len(truth.counted):
                    self._assign(truth.counted, corners[index], logits[index].sigmoid(), wanted[index], targets[index])
        quality = wanted.sum(2)
        chosen = quality > 0
        weights[chosen] = 1
        scoring = functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
        placing = generalized_box_iou_loss(corners[chosen], targets[chosen]) @ quality[chosen]
        total: Tensor = (scoring + 4 * placing) / quality.sum().clamp(min=len(truths))
        return total

    def _classes(self, boxes: Boxes) -> list[int]:
        return [self.labels.index(label) for label in boxes.labels]

    def _inside(self, boxes: Boxes) -> Tensor:
        """Boxes by cells. A box that is thinner than a cell is widened, so that it has some."""
        corners = torch.from_numpy(np.array(boxes.xyxy)).to(self.centres)[:, None]
        half = ((corners[..., 2:] - corners[..., :2]) / 2).clamp(min=STRIDES[0] * 0.6)
        return ((self.centres - (corners[..., :2] + corners[..., 2:]) / 2).abs() < half).all(2)

    def _assign(self, boxes: Boxes, corners: Tensor, scores: Tensor, wanted: Tensor, targets: Tensor) -> None:
        """Task-aligned assignment (Feng et al., 2021): a box goes to the cells that already see it best."""
        true, classes = torch.from_numpy(np.array(boxes.xyxy)).to(corners), torch.tensor(self._classes(boxes))
        overlap = box_iou(true, corners) * self._inside(boxes)
        fit = scores[:, classes].T.sqrt() * overlap**6
        fit *= fit >= fit.topk(_CELLS).values[:, -1:]
        owner = (overlap * (fit > 0)).argmax(0)
        fit *= functional.one_hot(owner, len(true)).T
        best = (overlap * (fit > 0)).amax(1, keepdim=True)
        quality = (fit / fit.amax(1, keepdim=True).clamp(min=1e-20) * best).amax(0)
        wanted[torch.arange(len(owner)), classes.to(owner)[owner]] = quality
        targets[:] = true[owner]
