"""Reads rosbags, with no ROS: db3 or MCAP, a folder or a lone file."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.typesys import Stores, get_typestore

from anunnaki_ros.files.problems import InputError, Place, Report

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STORAGE = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd")


class Bag:
    """Times are seconds of receive time from the bag's start."""

    def __init__(self, reader: AnyReader, place: Place) -> None:
        self.place = place
        self.types = {connection.topic: connection.msgtype for connection in reader.connections if connection.msgcount}
        self.duration = max(reader.duration - 1, 0) / 1e9
        self._reader = reader

    def can_decode(self, topic: str) -> bool:
        return self.types[topic] in self._reader.typestore.fielddefs

    def messages(self, topics: Collection[str], only: Collection[str] = ()) -> Iterator[tuple[float, str, Any]]:
        """Time, topic and message. The last is None where the type is unknown, or `only` names others."""
        reader, start = self._reader, self._reader.start_time
        connections = [connection for connection in reader.connections if connection.topic in topics]
        known = {name for name in reader.typestore.fielddefs if name in only or not only}
        decode = reader.typestore.deserialize_cdr
        latest = start  # the parts of a split bag can overlap by a little, which is no jump of the clock
        with _reading(self.place):
            for connection, stamp, data in reader.messages(connections) if connections else ():
                message = decode(data, connection.msgtype) if connection.msgtype in known else None
                if stamp > latest:
                    latest = stamp
                yield (latest - start) / 1e9, connection.topic, message


@contextmanager
def _reading(place: Place) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # SQLite, zstd and the MCAP and CDR readers each fail in their own way
        raise place.error(f"cannot read the bag: {error or type(error).__name__}") from None


def is_bag(path: Path) -> bool:
    files = path.iterdir() if path.is_dir() else [path]
    return path.name == "metadata.yaml" or any(file.name.endswith(_STORAGE) for file in files)


@contextmanager
def open_bag(path: Path, report: Report) -> Iterator[Bag]:
    place = Place(str(path))
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.exists():
        raise place.error("there is no such bag")
    files = sorted(file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.endswith(_STORAGE))
    if not files:
        raise place.error("this is no ROS 2 bag", "name a bag's folder, or a .db3 or .mcap file")
    # Bags without definitions were recorded before Iron, so Humble's types are theirs.
    types = get_typestore(Stores.ROS2_HUMBLE)
    with ExitStack() as stack:
        with _reading(place):
            reader = None
            if (path / "metadata.yaml").is_file():
                try:
                    reader = stack.enter_context(AnyReader([path], default_typestore=types))
                except AnyReaderError as error:
                    names = ", ".join(file.name for file in files)
                    report.warn(place, f"metadata.yaml does not fit, so {names} is read alone", str(error))
            if reader is None:
                plain = [_unpacked(file, stack) for file in files if file.with_suffix("") not in files]
                reader = stack.enter_context(AnyReader(plain, default_typestore=types))
        yield Bag(reader, place)


def _unpacked(file: Path, stack: ExitStack) -> Path:
    if file.suffix != ".zstd":
        return file
    copy = Path(stack.enter_context(TemporaryDirectory())) / file.stem
    with zstd.open(file) as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy
