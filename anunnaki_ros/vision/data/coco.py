"""Data sets in COCO's JSON. An image may also have a `scene` and a `depth_file`, and a box may have `ignore`."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from anunnaki_ros.files.problems import Place
from anunnaki_ros.files.writing import write_text
from anunnaki_ros.vision.boxes import Boxes, Truth
from anunnaki_ros.vision.data.sample import Sample

_HINT = "it needs images (id, file_name, width, height), categories (id, name) and annotations (with a bbox)"


def read_coco(path: Path) -> list[Sample]:
    try:
        document = json.loads(path.read_bytes())
        names = {category["id"]: category["name"].strip() for category in document["categories"]}
        notes = defaultdict(list)
        for note in document["annotations"]:
            notes[note["image_id"]].append({**note, "label": names[note["category_id"]]})
        samples = [_sample(path, image, notes.pop(image["id"], [])) for image in document["images"]]
    except json.JSONDecodeError as error:
        raise Place(str(path), error.lineno).error(f"malformed JSON: {error.msg}") from None
    except KeyError as error:
        raise Place(str(path)).error(f"the COCO file lacks the key or the id {error}", _HINT) from None
    except (OSError, AttributeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise Place(str(path)).error(f"this is no COCO file that can be read: {error}", _HINT) from None
    if notes:
        raise Place(str(path)).error(f"there are boxes for the image {next(iter(notes))!r}, which is not listed")
    return samples


def _sample(path: Path, image: dict[str, Any], notes: list[dict[str, Any]]) -> Sample:
    name, size = str(image["file_name"]).replace("\\", "/"), (int(image["width"]), int(image["height"]))
    # Beside the file, in `images`, or as COCO itself has it: annotations/instances_val2017.json for val2017/.
    folders = [path.parent, path.parent / "images", path.parent.parent / "images"]
    folders.append(path.parent.parent / path.stem.rpartition("_")[2])
    file = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if file is None:
        raise Place(str(path)).error(f"there is no image {name}", "put the images beside this file, or in images/")

    def boxes(chosen: list[dict[str, Any]]) -> Boxes:
        corners = np.array([note["bbox"] for note in chosen], float).reshape(len(chosen), 4)
        if not (np.isfinite(corners).all() and (corners[:, 2:] >= 0).all()):
            raise ValueError(f"a bbox of {name} is not [x, y, width, height]")
        corners[:, 2:] += corners[:, :2]
        return Boxes.of([note["label"] for note in chosen], corners).moved((1 / size[0], 1 / size[1]))

    ignored = [note for note in notes if int(note.get("iscrowd") or 0) or int(note.get("ignore") or 0)]
    counted = [note for note in notes if note not in ignored]
    outlines = tuple(
        [np.reshape(polygon, (-1, 2)) / size for polygon in polygons] if isinstance(polygons, list) else []
        for polygons in (note.get("segmentation") for note in counted)
    )
    depth = file.parent / image["depth_file"] if "depth_file" in image else None
    truth = Truth(boxes(counted), boxes(ignored))
    return Sample(str(file), str(image.get("scene", file.name)), file, truth, depth, outlines, size)


def write_coco(path: Path, samples: Sequence[Sample]) -> None:
    """Of labelled samples whose images are files."""
    images, notes, ids = [], list[dict[str, Any]](), dict[str, int]()
    for number, sample in enumerate(samples, 1):
        assert sample.truth and isinstance(sample.source, Path)
        width, height = sample.size or sample.load().pixels.shape[1::-1]
        name = os.path.relpath(sample.source.resolve(), path.parent.resolve())
        images.append({"id": number, "file_name": name, "width": width, "height": height, "scene": sample.group})
        if sample.depth:
            images[-1]["depth_file"] = os.path.relpath(sample.depth, sample.source.parent)
        truth = sample.truth.scaled((width, height))
        for ignore, boxes in enumerate((truth.counted, truth.ignored)):
            for box in boxes.plain():
                (x0, y0, x1, y1), category = box["xyxy"], ids.setdefault(box["label"], len(ids) + 1)
                corners = [x0, y0, round(x1 - x0, 1), round(y1 - y0, 1)]
                note = {"image_id": number, "category_id": category, "bbox": corners, "ignore": ignore}
                notes.append({"id": len(notes) + 1, **note})
    categories = [{"id": number, "name": name} for name, number in ids.items()]
    write_text(path, json.dumps({"images": images, "categories": categories, "annotations": notes}))
