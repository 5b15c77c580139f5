"""What `detect` and `judge` share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from anunnaki_ros.files.problems import InputError, NetworkError, Place
from anunnaki_ros.vision.data.sample import image_files, read_image
from anunnaki_ros.vision.images import Pixels


def for_each_image(names: Sequence[str], work: Callable[[str, Pixels], None]) -> int:
    """An image that cannot be used is named, and the others still get their answer."""
    status = 0
    for given in names:
        for name in (list(map(str, image_files(Path(given)))) if Path(given).is_dir() else []) or [given]:
            try:
                work(name, read_image(Path(name)))
            except (InputError, NetworkError) as error:
                print(error if isinstance(error, InputError) else Place(name).error(str(error)), file=sys.stderr)
                status = 2
    return status
