"""Measures of a frame that need no training, so that they hold for damage that the oracle has never seen."""

from __future__ import annotations

import cv2
import numpy as np

from anunnaki_ros.vision.images import Pixels

#: Tiles across and down.
_TILES = (8, 6)
#: It leaves nothing of a plane or of a straight edge along an axis (Immerkær, 1996).
_NOISE = np.outer((1, -2, 1), (1, -2, 1)).astype(np.float32) / 6


def flaws(pixels: Pixels) -> dict[str, float]:
    """Each is greater the worse the frame is."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    soft = cv2.GaussianBlur(grey, (3, 3), 0)
    softer = cv2.blur(cv2.blur(soft, (5, 5)), (5, 5))

    def tiles(field: Pixels) -> Pixels:
        return np.sort(cv2.resize(np.abs(field), _TILES, interpolation=cv2.INTER_AREA), axis=None)

    fine, coarse = grey - soft, soft - softer
    grain, structure = tiles(cv2.filter2D(grey, -1, _NOISE)), tiles(coarse)
    quarter = len(grain) // 4
    return {
        # Even in its busiest quarter there is next to nothing, for its brightness.
        "covered": float((cv2.mean(grey)[0] + 30) / (structure[-quarter] + 0.01)),
        # The share of it in which there is nothing to see, as in a clear sky or behind a hand.
        "plain": float((structure < 1).mean()),
        # Its edges have no fine detail. This is a ratio, so dimness and haze leave it alone.
        "blurred": float((cv2.norm(coarse) + 1) / (cv2.norm(fine) + 1)),
        # Even its smoothest parts are grainy.
        "noisy": float(grain[: quarter // 2].mean()),
    }
