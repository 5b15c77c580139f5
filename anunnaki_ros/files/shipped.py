"""Where the profiles, models and scenarios that come with the package are."""

from __future__ import annotations

from pathlib import Path

from anunnaki_ros.files.problems import Place, suggest


def share() -> Path:
    """The checkout's root, or `share/anunnaki_ros` under whichever prefix pip or colcon installed to."""
    module = Path(__file__).resolve()
    folders = [module.parents[2], *(prefix / "share" / "anunnaki_ros" for prefix in module.parents)]
    return next(folder for folder in folders if (folder / "package.xml").is_file())


def find(name: str, *folders: str) -> Path:
    """The user's own file, or the YAML file of that name in the first of the package's folders that has one."""
    if Path(name).is_file() or Path(name).suffix:
        return Path(name)
    shipped = {path.stem: path for folder in folders[::-1] for path in (share() / folder).glob("*.yaml")}
    if name not in shipped:
        raise Place(name).error(
            "neither a file nor the name of one that comes with the package", suggest(name, shipped)
        )
    return shipped[name]
