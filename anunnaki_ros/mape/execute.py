"""Execute: hands each of plan's jobs out once, reports how it went, and passes the permit on to the guard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from anunnaki_ros.mape.messages import Decision, Job, Outcomes, Permit


class Execute:
    def __init__(self) -> None:
        self._running: dict[str, Job] = {}
        self._errors: dict[str, str] = {}

    def step(self, decision: Decision, connecting: Sequence[str] = ()) -> tuple[Permit, list[Job]]:
        """The permit, and the jobs to begin now. Each of those must be answered with `finish`.

        While it is still `connecting` to what tactics act on, the robot and the jobs wait: a job would only fail.
        """
        if connecting:
            stops = [*decision.permit.stops, f"waiting for {', '.join(connecting)}"]
            return replace(decision.permit, stops=stops, waiting=True), []
        self._errors = {job.id: self._errors[job.id] for job in decision.jobs if job.id in self._errors}
        occupied = {job.target for job in self._running.values()}
        begun = []
        for job in decision.jobs:
            if (
                job.id not in self._errors
                and job.id not in self._running
                and not (job.target and job.target in occupied)
            ):
                occupied.add(job.target)
                self._running[job.id] = job
                begun.append(job)
        return decision.permit, begun

    def finish(self, job: Job, error: str = "") -> None:
        del self._running[job.id]
        self._errors[job.id] = error

    def outcomes(self) -> Outcomes | None:
        """What plan has not yet acknowledged, by dropping the job from its decisions."""
        return Outcomes(dict(self._errors)) if self._errors else None
