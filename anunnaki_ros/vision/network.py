"""An ONNX file, running on the fastest provider that works."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from anunnaki_ros.files.problems import NetworkError, Place
from anunnaki_ros.vision.boxes import Array

PROVIDERS = ("TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider")

# One pool of working memory for all of a process's networks. With a pool each, every idle variant would hold its own.
# With none, tensors fragment the heap, and a node grows by one of them from time to time.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg(0, -1, -1, -1),  # its defaults
)


class Network:
    def __init__(self, source: Path | bytes, place: Place, trial: Callable[[Any], Mapping[str, Array]]) -> None:
        """`trial` gives inputs for a session. A provider is taken only once it has run them: one that is listed may
        still lack its libraries, or a kernel."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would take the cores from the safety path
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.enable_mem_pattern = False  # its one large block would fit none of the pool's gaps
        options.log_severity_level = 4
        offered, failure = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()], ""
        for index, self.provider in enumerate(offered):
            try:
                # Its own fallback is announced on standard output, where it would spoil a command's JSON.
                self._session = onnxruntime.InferenceSession(
                    source if isinstance(source, bytes) else str(source), options, offered[index:], enable_fallback=0
                )
            except Exception as error:  # onnxruntime's errors share no other base
                failure = str(error)
                continue
            self._session.disable_fallback()  # for releases that ignore that argument
            self.outputs: list[str] = [output.name for output in self._session.get_outputs()]
            inputs = trial(self._session)
            try:
                if self._session.get_providers()[0] == self.provider:
                    self.run(inputs)
                    return
            except NetworkError as error:
                failure = str(error)
        raise place.error(f"the network cannot run: {' '.join(failure.split())[:400]}")

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        try:
            outputs = self._session.run(None, inputs)
        except Exception as error:
            raise NetworkError(str(error)) from None
        # NaN compares as "nothing found", and as "nothing wrong".
        if any(output.dtype.kind == "f" and np.isnan(output).any() for output in outputs):
            raise NetworkError("its output is not a number")
        return dict(zip(self.outputs, outputs, strict=True))
