"""A robot for the suite's benchmarks, and the bare relays that stand beside it. It needs `pip install psutil`."""

import json
import os
import signal
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, TemporaryFile

from geometry_msgs.msg import Twist
from std_msgs.msg import Float64MultiArray, String

from anunnaki_ros.nodes import bringup
from anunnaki_ros.nodes.children import start_child
from anunnaki_ros.nodes.observer import observing
from anunnaki_ros.nodes.processes import private_domain, running

AGENTS, RATE = 5, 10
#: A violation stops the robot, and lets it go on as soon as it is over: the default stop would wait for a second.
TACTICS = """<tactics version="1"><tactic id="halt"><when>failing(CLEAR)</when><stop/><release>true</release></tactic>
</tactics>"""


def write_profile(folder, signals):
    """Five sensors share the signals, and each signal has a goal."""
    each = range(signals // AGENTS)
    sensors = [
        f'<goal id="S{a}">' + "".join(f'<goal id="G{a}-{n}" utility="s{a}.x{n} > 0.5"/>' for n in each) + "</goal>"
        for a in range(AGENTS)
    ]
    root = f'<goal id="CLEAR">{"".join(sensors)}</goal><goal id="STOPS" utility="true"/>'
    agents = {f"s{a}": {"topic": f"s{a}", "signals": {f"x{n}": f"msg.data[{n}]" for n in each}} for a in range(AGENTS)}
    folder.mkdir()
    (folder / "m.xml").write_text(f'<kaos version="1" name="m"><goal id="ROOT" refine="or">{root}</goal></kaos>')
    (folder / "t.xml").write_text(TACTICS)
    profile = {"version": 1, "goal_models": ["m.xml"], "tactics": ["t.xml"], "agents": agents}
    (folder / "profile.yaml").write_text(json.dumps(profile))
    return str(folder / "profile.yaml")


class Bench:
    """Publishes its `streams` while it waits, spread evenly over their periods."""

    def __init__(self, stack):
        os.environ.update(stack.enter_context(private_domain()), ROS_HOME=stack.enter_context(TemporaryDirectory()))
        self.stack, self.folder = stack, Path(os.environ["ROS_HOME"])
        self.observer = stack.enter_context(observing(plain=True))
        self.streams, self.chance = {}, Random(0)
        self._due = defaultdict(lambda: time.perf_counter() + self.chance.random() / RATE)

    def until(self, condition, seconds=60):
        end = time.perf_counter() + seconds
        while not condition() and (now := time.perf_counter()) < end:
            for key, (rate, publish) in self.streams.items():
                if now >= self._due[key]:
                    self._due[key] = max(self._due[key] + 1 / rate, now)
                    publish()
            due = min([end, *(self._due[key] for key in self.streams)])
            self.observer.spin_once(max(due - time.perf_counter(), 1e-4))
        return condition()

    def wait(self, seconds):
        self.until(lambda: False, seconds)

    def start(self, plan):
        return self.stack.enter_context(running(plan, self.stack.enter_context(TemporaryFile())))

    def bare(self, name, *routes):
        command = [sys.executable, str(Path(__file__).with_name("relays.py")), name, *routes]
        child = start_child(command, os.environ, signal.SIGTERM)
        self.stack.callback(child.wait)
        self.stack.callback(child.terminate)
        return child


class Suite:
    """Our nodes, with sensors in which every value changes in every message, and commands at 20 Hz."""

    def __init__(self, bench, name, signals=5, composed=False, **options):
        self.bench, self.width, self.violating, self.base = bench, signals // AGENTS, False, (0.0, 0.0)
        self.profile = write_profile(bench.folder / name, signals)
        self.children = bench.start(bringup.assurance(self.profile, namespace=name, composed=composed, **options))
        node, command = bench.observer.node, Twist()
        command.linear.x = 0.5
        self.sensors = [node.create_publisher(Float64MultiArray, f"{name}/s{a}", 1) for a in range(AGENTS)]
        commands = node.create_publisher(Twist, f"{name}/cmd_vel_in", 1)
        node.create_subscription(Twist, f"{name}/cmd_vel", self._on_base, 10)
        bench.streams[name] = 20, lambda: commands.publish(command)
        for a, sensor in enumerate(self.sensors):
            bench.streams[name, a] = RATE, lambda a=a, sensor=sensor: sensor.publish(self._sample(a))

    def _on_base(self, message):
        if message.linear.x != self.base[1]:
            self.base = time.perf_counter(), message.linear.x

    def _sample(self, agent):
        values = [self.bench.chance.uniform(1, 2) for _ in range(self.width)]
        return Float64MultiArray(data=[*values[:-1], 0.0] if self.violating and agent == 0 else values)

    def ready(self):
        return self.base[1] > 0

    def react(self):
        """Seconds from a violating sample to a zero on the base's topic."""
        assert self.bench.until(self.ready)
        self.violating = True
        sample, sent = self._sample(0), time.perf_counter()
        self.sensors[0].publish(sample)
        assert self.bench.until(lambda: not self.ready())
        self.violating, seconds = False, self.base[0] - sent
        self.sensors[0].publish(self._sample(0))
        assert self.bench.until(self.ready)
        return seconds


class Chain:
    """Six bare relays in a row."""

    def __init__(self, bench):
        self.bench, self.answers = bench, []
        self.children = [bench.bare(f"relay{n}", f"bare/t{n}", f"bare/t{n + 1}") for n in range(6)]
        self.start = bench.observer.node.create_publisher(String, "bare/t0", 1)
        bench.observer.node.create_subscription(
            String, "bare/t6", lambda _: self.answers.append(time.perf_counter()), 1
        )

    def ready(self):
        self.start.publish(String(data="ready?"))
        return self.bench.until(lambda: self.answers, 0.2)

    def react(self):
        self.answers.clear()
        message, sent = String(data='{"range": 0.4}'), time.perf_counter()
        self.start.publish(message)
        assert self.bench.until(lambda: self.answers)
        return self.answers[0] - sent


@contextmanager
def bench():
    with ExitStack() as stack:
        yield Bench(stack)
