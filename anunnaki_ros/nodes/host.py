"""A node that runs one part of the suite, or all five stages at once."""

from __future__ import annotations

import faulthandler
import fcntl
import json
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from std_msgs.msg import String

from anunnaki_ros.files.problems import InputError, Place
from anunnaki_ros.flight.folder import suite_folder
from anunnaki_ros.flight.keeper import Keeper
from anunnaki_ros.mape.events import PUBLIC, Event
from anunnaki_ros.mape.messages import Analysis, Bundle, Decision, Observation, Outcomes, State
from anunnaki_ros.mape.profile import Profile, read_profile
from anunnaki_ros.mape.rulebook import Rulebook, unpack
from anunnaki_ros.nodes import topics
from anunnaki_ros.nodes.ending import told_to_end
from anunnaki_ros.nodes.shell import BEAT, Shell, in_background

_Message = TypeVar("_Message")

#: Seconds without input after which what a stage knows is no longer shown as current.
SILENCE = 1.0
#: Seconds without a beat after which a node counts as hung, and ends so that it is started again.
HUNG = 20
#: What only the stages tell each other.
INNER = (Observation, State, Analysis, Decision, Outcomes)


class Part:
    """A stage, the guard or the recorder."""

    def __init__(self, node: Host) -> None:
        self.node = node
        self.heard = -SILENCE

    @property
    def current(self) -> bool:
        """Whether the stage before this one has been heard lately."""
        return time.monotonic() - self.heard < SILENCE

    def beat(self) -> None:
        """Runs every BEAT."""

    def close(self) -> None:
        """Runs before the node ends, while it can still publish."""

    def health(self) -> dict[str, object]:
        return {}


class Host(Shell):
    def __init__(self, name: str, *parts: type[Part]) -> None:
        self._composed = len(parts) > 1
        self._handlers: dict[type, list[Callable[[Any], None]]] = defaultdict(list)
        super().__init__(name)
        self._keepers: dict[str, Keeper[Any]] = {}
        self._locks: list[Any] = []
        self._events: Any = None
        self._parts = [part(self) for part in parts]
        faulthandler.register(signal.SIGALRM, chain=True)

    @cached_property
    def profile(self) -> Profile:
        return read_profile(self.file_setting("profile"))

    @cached_property
    def folder(self) -> Path:
        shadow, life = self.setting("shadow", False), self.setting("life", "")
        return suite_folder(self.profile, self.get_namespace(), shadow=shadow, simulated=bool(life))

    def occupy(self, name: str) -> None:
        """Waits until no other process on this machine is this part of this robot's suite."""
        with suppress(OSError):  # a disk that takes no lock takes no other file, and whoever writes that says so
            self.folder.mkdir(parents=True, exist_ok=True)
            self._locks.append(lock := (self.folder / f"{name}.lock").open("a"))
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self.tell("standby", "")
                    return
                self.tell("standby", f"another {name} is using {self.folder}; this one waits for it to end", "warn")
                time.sleep(BEAT)
                if told_to_end():
                    raise Place(self.get_name()).error(f"told to end while waiting for the other {name}")

    def keeper(self, name: str, kind: type[_Message]) -> Keeper[_Message]:
        keeper = self._keepers[name] = Keeper(self.folder / f"{name}.json", kind, self.setting("life", ""))
        if keeper.doubt:
            self.log("error", keeper.doubt)
        return keeper

    def sends(self, *kinds: type) -> None:
        super().sends(*(kind for kind in kinds if not (self._composed and kind in INNER)))

    def send(self, message: object) -> None:
        for handle in self._handlers.get(type(message), ()):
            handle(message)
        if type(message) in self._outlets:
            super().send(message)

    def receives(self, kind: type[_Message], handle: Callable[[_Message], None]) -> None:
        if self._composed and kind in (*INNER, Bundle):
            self._handlers[kind].append(handle)
        else:
            super().receives(kind, handle)

    def follows_rulebook(self, prepare: Callable[[Rulebook], None]) -> None:
        """Calls `prepare` in a thread for each rulebook that knowledge puts in force, in order."""

        def load(bundle: Bundle, earlier: threading.Thread | None) -> None:
            if earlier:
                earlier.join()
            try:
                prepare(unpack(bundle))
            except (InputError, ValueError) as error:
                self.log("error", f"cannot use the models from knowledge: {error}")

        heard, latest = None, None

        def receive(bundle: Bundle) -> None:
            nonlocal heard, latest
            if bundle != heard:
                heard, latest = bundle, in_background(load, bundle, latest)

        self.receives(Bundle, receive)

    def announces(self) -> None:
        self._events = self._events or self.outlet(String, topics.EVENTS, topics.LOG)

    def announce(self, events: Sequence[Event]) -> None:
        if events:
            self.record(events)
        for event in (event for event in events if event.event in PUBLIC):
            self._events.publish(String(data=json.dumps(event.record())))

    def beat(self) -> None:
        signal.alarm(HUNG)
        for name, keeper in self._keepers.items():
            self.tell(f"memory of {name}", keeper.problem)
        for part in self._parts:
            part.beat()

    def health(self) -> dict[str, object]:
        return {key: value for part in self._parts for key, value in part.health().items()}

    def close(self) -> None:
        for part in self._parts:
            part.close()
        for keeper in self._keepers.values():
            keeper.flush(2.0)
        self.record([Event(0.0, "node", self.get_name(), "ended")])
