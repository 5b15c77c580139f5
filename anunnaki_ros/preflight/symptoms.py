"""What is wrong with the messages that came for an agent or a detector."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from anunnaki_ros.files.problems import Place, Problem
from anunnaki_ros.mape.profile import Agent
from anunnaki_ros.mape.signals import Signal, SignalError
from anunnaki_ros.preflight.streams import IMAGES, Stream

#: The share of messages from which their loss is a finding.
LOSS = 0.15
#: Seconds. Stamps that are further behind the wall clock count from a boot, or from the start of a simulation.
OTHER_CLOCK = 3600


def of_timing(agent: Agent, stream: Stream, seconds: float, *, latched: bool) -> Iterator[Problem]:
    topic, place, timeout, timing = agent.topic, agent.place, agent.timeout, stream.timing
    if not stream.times and timeout == math.inf and not latched:
        message = f"nothing came on {topic}, and by its QoS what was published earlier is gone"
        yield Problem(place, message, "make the publisher transient_local, or have it repeat", agent.optional)
    elif len(stream.times) == 1 and latched and timeout < seconds / 2:
        message = f"{topic} is latched and came once, so it is stale after {timeout:g} s"
        yield Problem(place, message, "write timeout: never")
    elif len(stream.times) < 2 and (timeout < seconds / 2 or not stream.times):
        sure = timeout < seconds / 2
        message = f"{topic} has a publisher, but {'one message' if stream.times else 'nothing'} came in {seconds:g} s"
        hint = "see that its driver is active, or raise the timeout" if sure else "listen for longer, with --seconds"
        yield Problem(place, message, hint, agent.optional or not sure)
    elif stream.stuck and timeout < math.inf:
        message = f"the header stamp on {topic} does not advance, so the agent goes stale"
        yield Problem(place, message, "have its driver stamp each message; in a simulation, see that /clock runs")
    elif (longest := np.diff(stream.times).max(initial=0)) > timeout:
        always = not timing or timing.period > timeout
        message = f"{topic} was silent for {longest:.2f} s, and its timeout is {timeout:g} s"
        yield Problem(place, message, f"write timeout: {1.5 * longest:.2g}, and work the gaps out anew", not always)


def of_lag(agent: Agent, stream: Stream, epoch: float) -> Iterator[Problem]:
    """`epoch` is the wall clock's time when the stream's was 0."""
    if len(stream.times) < 3 or stream.stuck:
        return
    if agent.timeout < (lag := epoch + np.median(np.subtract(stream.times, stream.stamps))) < OTHER_CLOCK:
        message = f"by their stamps, the messages on {agent.topic} are {lag:.2f} s old, yet they count as fresh"
        hint = "synchronise its clock, or shorten its driver's queue, or allow for that time in the gaps"
        yield Problem(agent.place, message, hint, warning=True)


def of_signals(name: str, agent: Agent, stream: Stream) -> Iterator[Problem]:
    for key, signal in agent.signals.items() if stream.samples else ():
        place, what = signal.expression.place, f"{name}.{key}"
        try:
            if any(signal.read(message) is not None for message in stream.samples):
                continue
            value = Signal(signal.expression).read(stream.samples[-1])
        except (SignalError, TypeError, ValueError) as error:
            hint = f"mend the signal; `ros2 interface show {stream.type}` lists the fields"
            yield Problem(place, f"cannot read {what} from a {stream.type}: {error}", hint)
            continue
        if value is None:
            yield Problem(place, f"{what} was unknown in every message", "see whether the sensor gives valid values")
        else:
            message = f"{what} is {value!r}, which is outside its {'range' if signal.range else 'values'}"
            yield Problem(place, message, "convert its unit in the signal, or allow for that value")


def of_loss(topic: str, place: Place, stream: Stream, *, best_effort: bool) -> Iterator[Problem]:
    if (lost := stream.lost) >= LOSS:
        hint = "have its driver publish reliably, or run `sudo sysctl net.core.rmem_max=4194304` and start again"
        hint = hint if best_effort else "the driver skips them, or its queue or the link is too small; lower its rate"
        yield Problem(place, f"by their stamps, {lost:.0%} of the frames on {topic} are lost", hint, not best_effort)


def of_pictures(topic: str, detector: str, place: Place, stream: Stream) -> Iterator[Problem]:
    from anunnaki_ros.vision import images

    if not stream.samples or stream.type not in IMAGES:
        hint = "start the camera's driver, or mend the detector's camera"
        yield Problem(place, f"no picture came on {topic}, the camera of {detector}", hint)
        return
    try:
        images.decode(stream.samples[-1])
    except images.ImageError as error:
        yield Problem(place, f"{detector} cannot use {topic}: {error}", "set the driver to rgb8, bgr8 or JPEG")
