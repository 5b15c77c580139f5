"""What a search leaves for people and for assurance cases: one page that needs nothing else, and evidence."""

from __future__ import annotations

import base64
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
from lxml import html
from lxml.html.builder import E
from matplotlib.figure import Figure

from anunnaki_ros.files.writing import write_text
from anunnaki_ros.goals.evidence import NETWORK_SIGNAL
from anunnaki_ros.search.archive import named
from anunnaki_ros.vision.boxes import Boxes
from anunnaki_ros.vision.images import Pixels
from anunnaki_ros.vision.weather import Context

_STYLE = """body {font: 15px/1.45 sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em}
table {border-collapse: collapse} td, th {border-bottom: 1px solid #ccc; padding: .25em .8em; text-align: left}
figure {display: inline-block; vertical-align: top; width: 16em; margin: .4em} figcaption {font-size: 80%}
img {max-width: 100%}"""


class Page:
    def __init__(self, title: str) -> None:
        self._title, self._parts = title, [E.h1(_legal(title))]

    def section(self, heading: str, text: str) -> None:
        self._parts += [E.h2(_legal(heading)), E.p(_legal(text))]

    def table(self, rows: Sequence[Mapping[str, object]]) -> None:
        cells = ([f"{x:.3f}" if isinstance(x, float) else str(x) for x in row.values()] for row in rows)
        lines = (E.tr(*(E.td(_legal(cell)) for cell in row)) for row in cells)
        self._parts.append(E.table(E.tr(*(E.th(_legal(key)) for key in rows[0])), *lines))

    def plot(self, figure: Figure, description: str) -> None:
        figure.savefig(data := io.BytesIO(), format="png", dpi=90)
        self._parts.append(E.p(_image("png", data.getvalue(), description)))

    def sample(self, pixels: Pixels, boxes: Boxes, caption: str) -> None:
        picture = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        for x0, y0, x1, y1 in boxes.xyxy.astype(int).tolist():
            cv2.rectangle(picture, (x0, y0), (x1, y1), (255, 0, 255), 2)
        image = _image("jpeg", cv2.imencode(".jpg", picture)[1].tobytes(), caption)
        self._parts.append(E.figure(image, E.figcaption(_legal(caption))))

    def write(self, folder: Path) -> None:
        head = E.head(E.meta(charset="utf-8"), E.title(_legal(self._title)), E.style(_STYLE))
        page = html.tostring(E.html(head, E.body(*self._parts), lang="en"), doctype="<!doctype html>")
        write_text(folder / "report.html", page.decode())


def _legal(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _image(kind: str, data: bytes, description: str) -> Any:
    return E.img(src=f"data:image/{kind};base64,{base64.b64encode(data).decode()}", alt=_legal(description))


def panels(count: int) -> tuple[Figure, Iterable[Any]]:
    columns = min(count, 3)
    figure = Figure(figsize=(4 * columns, 3.2 * -(-count // columns)), layout="constrained")
    return figure, [figure.add_subplot(-(-count // columns), columns, number + 1) for number in range(count)]


def described(context: Context) -> str:
    return f"{context.effect}: " + ", ".join(f"{name} {value:.2f}" for name, value in named(context).items())


def write_evidence(path: Path, claim: str, passed: bool, network_sha256: str, figures: Mapping[str, Any]) -> None:
    record = {"anunnaki_evidence": 1, "claim": claim, "passed": bool(passed), NETWORK_SIGNAL: network_sha256}
    write_text(path, json.dumps({**record, "figures": rounded(figures)}, indent=1) + "\n")


def rounded(figures: Any) -> Any:
    return json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
