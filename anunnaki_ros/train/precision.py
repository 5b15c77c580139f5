"""Convolutions in bfloat16, on processors that multiply it in hardware."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

#: Elsewhere it is emulated, which is slower than float32.
NATIVE = torch.cpu._is_avx512_bf16_supported()
#: A layer with fewer channels on either side keeps its precision. Depthwise ones would be slower, the first would
#: lose the few shades that a dark frame has, and the last would round its boxes.
NARROWEST = 16


class Rounded(TorchFunctionMode):
    """It holds for the thread that enters it. Weights, and all between the convolutions, stay as they are."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not torch.conv2d or kwargs or min(args[1].shape[:2]) < NARROWEST:
            return func(*args, **kwargs or {})
        rounded: list[Any] = [each.bfloat16() if isinstance(each, Tensor) else each for each in args]
        return func(*rounded).to(args[0].dtype)
