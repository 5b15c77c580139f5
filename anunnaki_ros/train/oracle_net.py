"""The oracle's network, after figure 5.5 of Langford (2022)."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from anunnaki_ros.train.backbone import CHANNELS, Backbone, block

_LOW_LEVEL = CHANNELS[0] + CHANNELS[1]
_WIDTH = 256


class OracleNet(nn.Module):
    """It maps the interference, perceives the context from the features and that map, and from all three infers how
    each model will behave."""

    def __init__(self, models: int, categories: int, effects: int, parameters: int) -> None:
        super().__init__()
        self._shape = models, categories
        self.backbone = Backbone(frozen=1)
        self.mapper = nn.Sequential(block(CHANNELS[1], 32), block(32, 32, 3), nn.Conv2d(32, 1, 1))
        inputs = sum(CHANNELS) + _LOW_LEVEL + 4 * 3 + 6
        self.features = nn.Sequential(nn.BatchNorm1d(inputs), nn.Linear(inputs, _WIDTH), nn.ReLU())
        self.context = nn.Linear(_WIDTH, 2 + effects + parameters)
        self.behaviour = nn.Sequential(
            nn.Linear(_WIDTH + 2 + effects + parameters, 128), nn.ReLU(), nn.Linear(128, models * categories)
        )
        self._kinds = 2 + effects  # with clear frames and damaged ones
        #: They take low-level features to a space in which those of familiar frames are a standard normal cloud.
        self.centre, self.whitening = nn.Buffer(torch.zeros(2 * _LOW_LEVEL)), nn.Buffer(torch.eye(2 * _LOW_LEVEL))
        #: Takes the features, and a 1, to about 1 for the second kind of image and 0 for the first.
        self.sorter = nn.Buffer(torch.zeros(_WIDTH + 1), persistent=False)

    def raw(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
        """Logits of the categories and of the effects, the parameters, logits of the map, the features, and the
        low-level ones."""
        fine, middle, coarse = self.backbone(images)
        interference = self.mapper(middle)
        low = torch.cat([*_moments(fine), *_moments(middle)], 1)
        where = functional.avg_pool2d(interference.sigmoid(), 3).flatten(1)
        light = (torch.cat(_moments(images), 1) + 0.01).log()
        features = self.features(torch.cat([low, coarse.mean((2, 3)), where, light], 1))
        context = self.context(features)
        effects, parameters = context[:, : self._kinds], context[:, self._kinds :] + 0.5
        behaviour = self.behaviour(torch.cat([features, effects.softmax(1).detach(), parameters.detach()], 1))
        return behaviour.reshape(-1, *self._shape), effects, parameters, interference, features, low

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        behaviour, effects, parameters, interference, features, low = self.raw(images)
        strangeness = ((low - self.centre) @ self.whitening).square().mean(1).sqrt()
        perceived = effects.softmax(1), parameters.clamp(0, 1), interference.sigmoid()
        return behaviour.softmax(2), *perceived, strangeness, features @ self.sorter[:-1] + self.sorter[-1]

    def learn_to_sort(self, features: Tensor, apart: Tensor) -> None:
        """By ridge regression."""
        rows = functional.pad(features, (0, 1), value=1).double()
        ridge = torch.eye(rows.shape[1], device=rows.device)
        self.sorter.copy_(torch.linalg.solve(rows.T @ rows + ridge, rows.T @ apart.to(rows)))

    def get_familiar_with(self, low: Tensor) -> None:
        spread = low.std(0) + 1e-6
        values, vectors = torch.linalg.eigh(torch.cov((low / spread).T))
        self.centre.copy_(low.mean(0))
        self.whitening.copy_(vectors / (values + 0.01).sqrt() / spread[:, None])


def _moments(maps: Tensor) -> tuple[Tensor, Tensor]:
    mean = maps.mean((2, 3), keepdim=True)
    return mean.flatten(1), ((maps - mean).square().mean((2, 3)) + 1e-6).sqrt()
