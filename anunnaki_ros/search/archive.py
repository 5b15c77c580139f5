"""A search's contexts as a file."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from anunnaki_ros.files.problems import Place, require_version
from anunnaki_ros.files.sources import read_bytes
from anunnaki_ros.files.writing import write_text
from anunnaki_ros.vision.weather import EFFECTS, Context

NAME = "archive.json"


def write_archive(folder: Path, search: str, entries: Iterable[tuple[Context, Mapping[str, Any]]]) -> None:
    contexts = [{"effect": context.effect, "parameters": named(context), **facts} for context, facts in entries]
    write_text(folder / NAME, json.dumps({"version": 1, "search": search, "contexts": contexts}, indent=1) + "\n")


def named(context: Context) -> dict[str, float]:
    return dict(zip((each.name for each in EFFECTS[context.effect].parameters), context.vector, strict=True))


def read_archive(path: Path) -> list[Context]:
    """Of the file, or of the folder that a search wrote."""
    path = path / NAME if path.is_dir() else path
    place = Place(str(path))
    try:
        document = json.loads(read_bytes(path))
        require_version(document.get("version"), place, '"version": 1')
        contexts = [Context.of(each["effect"], **each["parameters"]) for each in document["contexts"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise place.error(f"this is no search's archive: {error!r}", "make one with `anunnaki enki`") from None
    if not contexts:
        raise place.error("the archive is empty")
    return contexts
