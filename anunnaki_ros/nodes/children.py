"""Child processes that cannot outlive us."""

from __future__ import annotations

import ctypes
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import IO

_PR_SET_PDEATHSIG = 1


def start_child(
    command: Sequence[str], environment: Mapping[str, str], ending: signal.Signals, output: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """It gets the signal `ending` if this process dies, and no Ctrl-C from the terminal: we choose when it ends."""
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(ending)),
    )
