"""Between ROS image messages and RGB arrays. A message is rclpy's, rosbags', or a mapping of the same shape."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

#: Height x width x 3, RGB, uint8.
Pixels = NDArray[Any]

#: Each encoding's sample type, samples a pixel, and conversion to RGB. ROS's yuv422 is UYVY.
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "rgb8": ("u1", 3, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2RGB),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "mono16": ("u2", 1, cv2.COLOR_GRAY2RGB),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
}
#: Each depth encoding's sample type, and its unit in metres (REP 118).
_DEPTHS = {"32FC1": ("f4", 1.0), "16UC1": ("u2", 0.001)}


class ImageError(ValueError):
    """A message that holds no picture that we can read."""


def _get(message: Any, name: str) -> Any:
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)


def _samples(message: Any, kind: str, channels: int) -> NDArray[Any]:
    height, width, step = (_get(message, name) for name in ("height", "width", "step"))
    sample = np.dtype((">" if _get(message, "is_bigendian") else "<") + kind)
    data, row = np.frombuffer(_get(message, "data"), np.uint8), width * channels * sample.itemsize
    if not (height and width) or step < row or data.size < height * step:
        size = f"{width}x{height} {_get(message, 'encoding')}"
        raise ImageError(f"{data.size} bytes in rows of {step} are no image of {size}")
    return (
        np.ascontiguousarray(data[: height * step].reshape(height, step)[:, :row])
        .view(sample)
        .reshape(height, width, -1)
    )


def decode(message: Any) -> Pixels:
    """The picture in a sensor_msgs Image or CompressedImage."""
    encoding = _get(message, "encoding")
    if encoding is None:
        return _decompress(message)
    if encoding not in _ENCODINGS:
        raise ImageError(f"the encoding '{encoding}' is not one of {', '.join(_ENCODINGS)}")
    kind, channels, conversion = _ENCODINGS[encoding]
    samples = _samples(message, kind, channels)
    if channels == 2 and samples.shape[1] % 2:
        raise ImageError(f"a {encoding} image cannot have an odd width")
    if kind == "u2":
        samples = (samples >> 8).astype(np.uint8)
    return samples if conversion is None else cv2.cvtColor(samples, conversion)


def _decompress(message: Any) -> Pixels:
    form = _get(message, "format")
    if not isinstance(form, str):
        raise ImageError("it is neither an Image nor a CompressedImage")
    data = np.frombuffer(_get(message, "data"), np.uint8)
    # These would decode, but to distances and to a raw mosaic.
    if "compressedDepth" in form or "bayer" in form:
        raise ImageError(f"the format '{form}' is not a colour or grey picture")
    try:
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR)
    except cv2.error:
        picture = None
    if picture is None:
        raise ImageError(f"the data in the format '{form}' is no JPEG or PNG that can be read")
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


def decode_depth(message: Any) -> NDArray[np.float32]:
    """Metres; infinite where there is no reading."""
    if (encoding := _get(message, "encoding")) not in _DEPTHS:
        raise ImageError(f"the depth encoding '{encoding}' is not one of {', '.join(_DEPTHS)}")
    kind, unit = _DEPTHS[encoding]
    metres = _samples(message, kind, 1)[..., 0].astype(np.float32) * np.float32(unit)
    return np.where(metres == -np.inf, 0, np.where(metres > 0, metres, np.inf)).astype(np.float32)


def encode(pixels: Pixels, header: Any) -> dict[str, Any]:
    """The fields of an Image, in colour or grey."""
    height, width = pixels.shape[:2]
    size = {"height": height, "width": width, "step": pixels.size // height}
    return {"header": header, **size, "encoding": "rgb8" if pixels.ndim == 3 else "mono8", "data": pixels.tobytes()}


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Without aliasing. It halves first, since OpenCV averages over other areas slowly."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, size)


def brightness(pixels: Pixels) -> float:
    """Mean luma, from 0 to 1."""
    red, green, blue, _ = cv2.mean(pixels)
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255
