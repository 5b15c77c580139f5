"""Keeps a detector's variants ready, and one of them in use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from anunnaki_ros.files.problems import InputError, suggest
from anunnaki_ros.vision.model import Model


class Manager:
    def __init__(self, cards: Sequence[Path], load: Callable[[Path], Model] = Model) -> None:
        """All are loaded and warmed up now, so that a swap costs no frame. The first must work."""
        self.active = load(cards[0])
        self.models, self.faults = {cards[0].stem: self.active}, dict[str, str]()
        for card in cards[1:]:
            try:
                self.models[card.stem] = load(card)
            except InputError as error:
                self.faults[card.stem] = f"{error.problems[0].place}: {error.problems[0].message}"

    def use(self, name: str) -> str:
        """Returns why not, if the model in use stays."""
        if name not in self.models:
            return self.faults.get(name, f"there is no model '{name}'; {suggest(name, self.models)}")
        self.active = self.models[name]
        return ""
