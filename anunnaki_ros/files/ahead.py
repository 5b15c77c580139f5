"""Reads ahead on another core."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from typing import Any

from anunnaki_ros.files.problems import InputError, Place

_BATCH = 200


@contextmanager
def ahead(place: Place, read: Callable[..., Iterator[Any]], *arguments: Any) -> Iterator[Iterator[Any]]:
    """What `read(*arguments)` yields, and then any InputError that it raises, from a process of its own."""
    inlet, outlet = Pipe(duplex=False)
    child = Process(target=_send, args=(inlet, outlet, read, arguments))
    child.start()
    outlet.close()
    try:
        yield chain.from_iterable(_receive(inlet, place))
    finally:
        inlet.close()  # which ends the child, and lets it clean up
        child.join()


def _receive(inlet: Connection, place: Place) -> Iterator[list[Any]]:
    try:
        while isinstance(batch := inlet.recv(), list):
            yield batch
    except (EOFError, OSError):
        raise place.error("the process that was reading it has ended early") from None
    if batch is not None:
        raise batch


def _send(inlet: Connection, outlet: Connection, read: Callable[..., Iterator[Any]], arguments: Any) -> None:
    inlet.close()
    batch, end = [], None

    def send(message: object) -> None:
        # From now on the closing of the pipe ends it, and a Ctrl-C on top of that would cut its clean-up short.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        outlet.send(message)

    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            for item in read(*arguments):
                batch.append(item)
                if len(batch) == _BATCH:
                    send(batch)
                    batch.clear()
        except InputError as error:
            end = error
        send(batch)
        send(end)
