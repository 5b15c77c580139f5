"""Progress bars of long jobs, on standard error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

T = TypeVar("T")


def track(items: Sequence[T], title: str, done: int = 0) -> Iterator[T]:
    """The items after those that are `done`. Where there is no terminal, as in a log, each tenth gets a line."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=False) as progress:
        task = progress.add_task(title, total=len(items), completed=done)
        for count, item in enumerate(items[done:], done + 1):
            yield item
            progress.advance(task)
            if not console.is_terminal and count * 10 // len(items) > (count - 1) * 10 // len(items):
                console.print(f"{title}: {count}/{len(items)}")
