"""The pretrained MobileNet that our networks are built on."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from anunnaki_ros.files.problems import Place

NAME = "mobilenetv4_conv_small.e2400_r224_in1k"
#: Of its features at strides of 8, 16 and 32 pixels.
CHANNELS = (64, 96, 960)


class FixedNormConv(nn.Module):
    """A convolution and its batch norm as one step, with the pretrained statistics. On a CPU it trains far faster."""

    def __init__(self, conv: nn.Conv2d, norm: Any) -> None:
        super().__init__()
        self.conv, self.gain, self.shift = conv, norm.weight, norm.bias
        self.mean = nn.Buffer(norm.running_mean)
        self.spread = nn.Buffer((norm.running_var + norm.eps).sqrt())

    def forward(self, x: Tensor) -> Tensor:
        scale = self.gain / self.spread
        weight, bias = self.conv.weight * scale[:, None, None, None], self.shift - self.mean * scale
        return functional.conv2d(x, weight, bias, self.conv.stride, self.conv.padding, 1, self.conv.groups)


class Backbone(nn.Module):
    """Takes RGB from 0 to 1. Its first `frozen` stages, of five, do not learn."""

    def __init__(self, frozen: int) -> None:
        super().__init__()
        try:
            net: Any = timm.create_model(NAME, pretrained=True)
        except OSError as error:
            raise Place(f"timm/{NAME}").error(f"cannot get it from Hugging Face: {error}") from None
        for module in [net, *list(net.blocks.modules())]:
            for (conv_name, conv), (norm_name, norm) in pairwise(list(module.named_children())):
                if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    setattr(module, conv_name, FixedNormConv(conv, norm))
                    setattr(module, norm_name, norm.act)
        self.stages = nn.ModuleList([nn.Sequential(net.conv_stem, net.bn1, net.blocks[0]), *net.blocks[1:]])
        self.stages[:frozen].requires_grad_(False)
        self.mean, self.spread = (
            nn.Buffer(torch.tensor(net.pretrained_cfg[key])[:, None, None]) for key in ("mean", "std")
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        features = [(images - self.mean) / self.spread]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return [features[2], features[3], features[5]]


def block(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
