"""Finds a Gazebo, and a bridge that can talk to it."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from anunnaki_ros.files.problems import Place

HOW_TO_INSTALL = "run `make gazebo` with micromamba, mamba or conda on the PATH, or install ros_gz"


def package_executable(package: str, name: str) -> Path | None:
    """Where `ros2 run` would find it."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return next((path for prefix in prefixes if (path := Path(prefix, "lib", package, name)).is_file()), None)


@dataclass(frozen=True)
class Gazebo:
    gz: Path
    ros_gz_bridge: bool  # if not, ours serves, through the Python beside `gz`

    @property
    def python(self) -> Path:
        return self.gz.with_name("python3")

    def environment(self) -> dict[str, str]:
        """For Gazebo's own programs."""
        prefix, environment = self.gz.parents[1], dict(os.environ)
        if (prefix / "conda-meta").is_dir():
            # What activating it would set, and none of the libraries of ROS or of another Python.
            for name in (
                "LD_LIBRARY_PATH",
                "PYTHONPATH",
                "PYTHONHOME",
                "GZ_CONFIG_PATH",
                "QT_QPA_PLATFORM_PLUGIN_PATH",
            ):
                environment.pop(name, None)
            environment.update(
                CONDA_PREFIX=str(prefix),
                PATH=f"{prefix / 'bin'}{os.pathsep}{environment.get('PATH', '')}",
                OGRE2_RESOURCE_PATH=str(prefix / "lib" / "OGRE-Next"),
            )
        return environment


def find_gazebo() -> Gazebo | None:
    """ros_gz_bridge is built for the Gazebo that came with ROS, so it is paired with the `gz` on the PATH alone."""
    on_path = shutil.which("gz")
    if on_path and package_executable("ros_gz_bridge", "parameter_bridge"):
        return Gazebo(Path(on_path), ros_gz_bridge=True)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefixes = [Path(os.environ.get("ANUNNAKI_GAZEBO") or cache / "anunnaki_ros" / "gazebo")]
    prefixes += [Path(on_path).resolve().parents[1]] if on_path else []
    for prefix in prefixes:
        if (prefix / "bin" / "gz").is_file() and any(prefix.glob("lib/python3*/*-packages/gz/transport*")):
            return Gazebo(prefix / "bin" / "gz", ros_gz_bridge=False)
    return None


def require_gazebo() -> Gazebo:
    if gazebo := find_gazebo():
        return gazebo
    raise Place("sim").error("Gazebo is not installed", HOW_TO_INSTALL)
