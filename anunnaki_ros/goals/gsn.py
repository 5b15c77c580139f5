"""Reads the modules of GSN assurance cases."""

from __future__ import annotations

from pathlib import Path

from anunnaki_ros.files.problems import Report
from anunnaki_ros.files.xml import Tag
from anunnaki_ros.goals.model import (
    CONTEXTUAL,
    Citation,
    Element,
    Link,
    Model,
    add_element,
    read_at_least,
    read_text,
    read_threshold,
    read_utility,
)

_ARGUMENT = ("id", "text", "optional", "utility", "threshold", "at-least", "undeveloped")
_ATTRIBUTES = {
    "goal": _ARGUMENT,
    "strategy": _ARGUMENT,
    "solution": ("id", "text", "optional", "utility", "threshold", "undeveloped", "model", "evidence", "sha256"),
    **dict.fromkeys(CONTEXTUAL, ("id", "text", "utility", "threshold")),
}
_REFERENCES = {"use": ("ref", "optional"), "away": ("module", "ref", "file", "optional")}
_CHILDREN = {"goal": (*_ATTRIBUTES, *_REFERENCES), "strategy": (*_ATTRIBUTES, *_REFERENCES), "solution": CONTEXTUAL}


def read_gsn(root: Tag, path: Path, report: Report) -> Model:
    root.allow("version", "module")
    module = root.require("module")
    elements: dict[str, Element] = {}

    def read_all(parent: Tag, names: tuple[str, ...]) -> list[Link]:
        links = []
        for child in parent.children(names, report):
            with report.collecting():
                links.append(_reference(child) if child.name in _REFERENCES else read(child))
        return links

    def read(tag: Tag) -> Link:
        links = read_all(tag, _CHILDREN.get(tag.name, ()))
        tag.allow(*_ATTRIBUTES[tag.name])
        if sum(tag.get(name) is not None for name in ("utility", "model", "evidence")) > 1:
            raise tag.place.error("a solution has one of utility, model and evidence", "give each its own <solution>")
        if tag.get("model") is not None:
            links.append(Link("", tag.place, file=tag.require("model")))
        cites = tag.get("evidence") is not None or tag.get("sha256") is not None
        element = Element(
            id=tag.require("id"),
            kind=tag.name,
            text=read_text(tag),
            place=tag.place,
            links=tuple(links),
            condition=read_utility(tag),
            at_least=read_at_least(tag),
            threshold=read_threshold(tag),
            undeveloped=tag.flag("undeveloped"),
            evidence=Citation(tag.require("evidence"), tag.require("sha256").lower()) if cites else None,
        )
        add_element(elements, element)
        return Link(element.id, tag.place, optional=tag.flag("optional"))

    tops = read_all(root, tuple(_ATTRIBUTES))
    # Whatever nothing in the module builds on is a root, so that no claim goes unwatched.
    used = {link.ref for element in elements.values() for link in element.links if link.module in ("", module)}
    return Model(module, path, root.place, elements, tuple(top.ref for top in tops if top.ref not in used))


def _reference(tag: Tag) -> Link:
    tag.allow(*_REFERENCES[tag.name])
    tag.require_empty()
    module = tag.require("module") if tag.name == "away" else ""
    return Link(tag.require("ref"), tag.place, module, tag.get("file") or "", tag.flag("optional"))
