"""What a pretrained network sees in images, by which like ones are found."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from anunnaki_ros.files.progress import track
from anunnaki_ros.train.backbone import Backbone
from anunnaki_ros.train.fitting import DEVICE, as_images
from anunnaki_ros.vision.boxes import Array
from anunnaki_ros.vision.data.sample import Sample
from anunnaki_ros.vision.images import resized

SIZE, BATCH = (160, 128), 32


def features(samples: Sequence[Sample]) -> Array:
    net, rows = Backbone(frozen=5).to(DEVICE).eval(), []
    for at in track(range(0, len(samples), BATCH), "Features"):
        with torch.no_grad():
            pixels = np.stack([resized(each.load().pixels, SIZE) for each in samples[at : at + BATCH]])
            rows.append(net(as_images(torch.from_numpy(pixels)))[-1].mean(dim=(2, 3)).cpu().numpy())
    return np.concatenate(rows)
