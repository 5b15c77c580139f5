"""The spelling of ROS names and types, checked before any node has to use them."""

from __future__ import annotations

import re

from anunnaki_ros.files.problems import Place

_TOKEN = r"[A-Za-z_][A-Za-z0-9_]*"


def check_ros_name(name: str, place: Place) -> str:
    if not re.fullmatch(rf"/?{_TOKEN}(/{_TOKEN})*", name) or len(name) > 200:
        raise place.error(f"'{name}' is not a valid ROS name", "use letters, digits and _, with / between the parts")
    return name


def check_type(name: str, kind: str, place: Place) -> str:
    """The full form of a type's name. `kind` is 'msg' or 'srv'."""
    if not (match := re.fullmatch(rf"([a-z][a-z0-9_]*)/(?:{kind}/)?([A-Z]\w*)", name)):
        raise place.error(f"'{name}' is not the name of a type", f"write package/{kind}/Name")
    return f"{match[1]}/{kind}/{match[2]}"


def split_parameter(name: str, place: Place) -> tuple[str, str]:
    """The node and the parameter in `/node/parameter`."""
    node, _, parameter = name.rpartition("/")
    if not node or not re.fullmatch(r"\S+", parameter):
        raise place.error(f"'{name}' does not name a node and its parameter", "write /node/parameter")
    return check_ros_name(node, place), parameter


def absolute(name: str, namespace: str) -> str:
    return name if name.startswith("/") else "/".join(["", *filter(None, namespace.split("/")), name])
