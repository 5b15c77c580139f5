"""Each action over DDS, against a separate process with real parameters, services and a lifecycle."""

import json
import os
import signal
import socket
import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from std_msgs.msg import String

from anunnaki_ros.nodes import topics

from plugin_support import install_example
from support import ALWAYS, ANUNNAKI, value_agents, write_profile

KNOBS = {
    **{
        name: {"parameter": f"/managed/{name}"}
        for name in ("gap", "retries", "label", "eager", "locked", "sticky", "absent")
    },
    "weights": {"parameter": "managed/costs.weights"},
    "nowhere": {"parameter": "/nobody/gap"},
}


@pytest.fixture
def start(robot, suite, tmp_path):
    """Each tactic is given by its body, and runs while the signal `step` is its position, counted from 1."""

    def start(bodies, extra="", agents=None, shadow=False, **keys):
        tactics = "".join(
            f'<tactic id="{name}"><when>step == {step}</when>{body}<release>true</release></tactic>'
            for step, (name, body) in enumerate(bodies.items(), 1)
        )
        agents = value_agents("step", timeout=2) | (agents or {})
        children = suite(
            write_profile(tmp_path, ALWAYS, tactics + extra, agents=agents, knobs=KNOBS, **keys), shadow=shadow
        )
        robot.report(step=0.0)
        robot.drive()
        robot.moves_at(1)
        return children

    return start


@pytest.fixture
def state(robot, managed):
    """Waits until the managed node itself reports these values, and returns all of its state."""
    reports = robot.collect("managed/state", String)

    def state(**expected):
        reports.clear()
        robot.until(lambda: reports and expected.items() <= json.loads(reports[-1].data).items())
        return json.loads(reports[-1].data)

    return state


@pytest.mark.report("ros2/rclcpp#979")
@pytest.mark.report("micro-ROS/system_modes#99")
def test_each_action_takes_effect_is_confirmed_and_is_undone(robot, start, state):
    everything = """
        <set knob="max_speed" value="0.25"/>
        <wait until="ready" timeout="30"/>
        <set knob="gap" value="1"/> <set knob="retries" value="5.0"/> <set knob="label" value="#007"/>
        <set knob="eager" value="False"/> <set knob="weights" value="[3, 4.5]"/>
        <publish topic="lamp" type="std_msgs/msg/ColorRGBA">{r: 1, a: 1}</publish>
        <call service="siren" type="std_srvs/srv/SetBool">data: true</call>
        <lifecycle node="managed" transition="configure"/> <lifecycle node="managed" transition="configure"/>
        <lifecycle node="managed" transition="activate"/>
        <notify>all set</notify>
        <expect within="5">gap == 1</expect>
        <undo>
          <lifecycle node="managed" transition="deactivate"/> <lifecycle node="managed" transition="cleanup"/>
          <call service="siren" type="std_srvs/srv/SetBool">data: false</call>
          <publish topic="lamp" type="std_msgs/msg/ColorRGBA"/>
        </undo>"""
    notices = robot.collect(topics.NOTICES, String, topics.LOG)
    robot.report(ready=False)
    start({"all": everything, "halt": "<stop/>"}, agents=value_agents("ready", "gap", timeout=2))
    before = state()

    robot.report(step=1.0)
    robot.moves_at(0.25)
    assert state() == before  # it waits for quiescence
    robot.report(ready=True)
    robot.sees("all achieved")
    changed = {"gap": 1.0, "retries": 5, "label": "#007", "eager": False, "costs.weights": [3.0, 4.5]}
    state(**changed, red=1.0, siren=True, lifecycle="active")
    assert robot.until(lambda: notices)[0].data == "all set (tactic all: step.step = 1)"
    robot.until(lambda: robot.observer.tactics["all"]["message"] == "achieved")

    robot.report(step=2.0)
    robot.stands("tactic halt")
    robot.sees("all released")
    state(**before)
    robot.report(step=0.0)
    robot.moves_at(1)
    assert "all failed" not in robot.story


@pytest.mark.report("ros-navigation/navigation2#4315")
@pytest.mark.report("ros2/rclpy#1398")
@pytest.mark.report("ros2/rclpy#1209")
def test_a_refused_or_unanswered_action_escalates(robot, start, state, managed):
    failures = {
        "refused_parameter": ('<set knob="locked" value="2"/>', "refused: it is locked"),
        "ignored_parameter": ('<set knob="sticky" value="2"/>', "reads back as 1.0, not 2.0"),
        "absent_parameter": ('<set knob="absent" value="2"/>', "has no parameter absent"),
        "wrong_type": ('<set knob="retries" value="2.5"/>', "cannot be 2.5"),
        "absent_node": ('<set knob="nowhere" value="2" timeout="0.3"/>', "there is no service"),
        "refused_call": ('<call service="grumpy" type="std_srvs/Trigger"/>', "refused: no"),
        "unanswered_call": ('<call service="mute" type="std_srvs/Trigger" timeout="0.5"/>', "did not answer"),
        "unheard_publish": ('<publish topic="void" type="std_msgs/Empty" timeout="0.3"/>', "nobody listens"),
        "illegal_transition": ('<lifecycle node="managed" transition="activate"/>', "while it is unconfigured"),
        "no_quiescence": ('<wait until="false" timeout="0.2"/>', "did not hold"),
        "no_effect": ('<set knob="retries" value="4"/><expect within="0.2">false</expect>', "did not hold"),
    }
    bodies = {name: f'{body}<escalate to="halt"/>' for name, (body, _) in failures.items()}
    start(bodies, '<tactic id="halt"><stop/><release>true</release></tactic>')
    before = state()
    for step, (name, (_, said)) in enumerate(failures.items(), 1):
        robot.report(step=float(step))
        assert said in robot.sees(f"{name} failed")
        robot.stands(f"tactic halt: tactic {name} failed", count=3)
        robot.report(step=0.0)
        robot.sees(f"{name} released")
        robot.moves_at(1)
    state(**before)
    assert managed.poll() is None


def test_a_hung_node_latches_a_stop_until_it_is_back_and_an_operator_resets(robot, start, state, managed):
    start(
        {
            "widen": '<set knob="gap" value="2" timeout="1"/>',
            "light": '<publish topic="lamp" type="std_msgs/ColorRGBA" timeout="0.5"/>',
        }
    )
    state()
    robot.report(step=1.0)
    robot.sees("widen achieved")
    managed.send_signal(signal.SIGSTOP)
    try:
        robot.report(step=2.0)
        assert "did not acknowledge" in robot.sees("light failed")
        assert "could not be undone" in robot.sees("widen failed")
        assert not robot.call("reset")[0]
    finally:
        managed.send_signal(signal.SIGCONT)
    robot.report(step=0.0)
    robot.stands("latched until a reset")
    state(gap=2.0)
    # Fast DDS can take seconds to mend its link to a process that was frozen. Until then, each reset fails anew.
    robot.until(lambda: robot.call("reset")[0] and "widen released" in robot.story)
    state(gap=0.3)
    robot.moves_at(1)


def test_the_robot_waits_at_the_start_for_what_its_tactics_act_on(robot, suite, tmp_path, log):
    tactic = '<tactic id="t"><when>false</when><set knob="nowhere" value="2"/></tactic>'
    suite(write_profile(tmp_path, ALWAYS, tactic, agents={}, knobs=KNOBS))
    robot.drive()
    robot.moves_at(1)
    assert "will fail until they appear: /nobody/get_parameters" in log.read_text()


def test_shadow_mode_changes_nothing(robot, start, state):
    start({"t": '<stop/><set knob="gap" value="2"/>'}, shadow=True, guard={"max_speed": 0.1})
    before = state()
    robot.report(step=1.0)
    robot.sees("t achieved")
    robot.until(lambda: "not enforcing; would stop: tactic t" in robot.observer.guard["reasons"])
    robot.base.clear()
    robot.until(lambda: len(robot.base) >= 10)
    assert {command.linear.x for command in robot.base} == {1.0}
    assert state() == before


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(envelope)
        return "250 OK"


@pytest.mark.parametrize("security", ["none", "starttls", "tls"])
def test_a_notice_goes_out_as_email(robot, start, stack, tmp_path, monkeypatch, security):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("ANUNNAKI_SMTP_PASSWORD", "sesame")
    options = {
        "none": {},
        "tls": {"ssl_context": context},
        "starttls": {
            "tls_context": context,
            "auth_required": True,
            "authenticator": lambda *parts: AuthResult(success=tuple(parts[-1]) == (b"rover", b"sesame")),
        },
    }
    inbox, port = Inbox(), free_port()
    server = Controller(inbox, hostname="127.0.0.1", port=port, **options[security])
    server.start()
    stack.callback(server.stop)
    email = {"host": "127.0.0.1", "port": port, "from": "rover@example.org", "to": ["a@example.org", "b@example.org"]}
    login = {"user": "rover"} if security == "starttls" else {}
    start(
        {"t": '<notify email="true">Tür offen&#13;&#10;Bcc: c@example.org</notify>'},
        email=email | login | {"security": security},
    )
    robot.report(step=1.0)
    (mail,) = robot.until(lambda: inbox)
    assert mail.rcpt_tos == email["to"]
    assert "Tür offen Bcc: c@example.org" in mail.content.decode()
    assert "Cause: step.step = 1" in mail.content.decode()


def test_a_slow_or_dead_mail_server_delays_nothing(robot, start, state, stack, log):
    server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    email = {"host": "127.0.0.1", "port": server.getsockname()[1], "from": "r@example.org", "to": "a@example.org"}
    notices = robot.collect(topics.NOTICES, String, topics.LOG)
    start(
        {"t": '<notify email="true">one</notify><notify email="true">two</notify><set knob="gap" value="2"/>'},
        email=email,
    )
    state()
    robot.report(step=1.0)
    robot.sees("t achieved")
    robot.until(lambda: len(notices) == 2)
    robot.moves_at(1)
    server.settimeout(10)
    connection, _ = server.accept()
    connection.setblocking(False)
    with connection, pytest.raises(BlockingIOError):
        connection.recv(1)  # all that happened while the first e-mail was still waiting for a greeting
    server.close()
    robot.until(lambda: log.read_text().count("was not sent") == 2)
    robot.moves_at(1)


def test_an_action_of_another_packages_is_done_undone_and_can_fail(robot, spawn, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(install_example(tmp_path)), prepend=os.pathsep)
    (line := tmp_path / "gpio17").write_text("0")
    bodies = {
        "switch": f'<relay file="{line}"/><undo><relay file="{line}" on="false"/></undo>',
        "lost": f'<relay file="{tmp_path}/gpio99"/>',
    }
    tactics = "".join(
        f'<tactic id="{name}"><when>step == {step}</when>{body}<release>true</release></tactic>'
        for step, (name, body) in enumerate(bodies.items(), 1)
    )
    profile = write_profile(tmp_path, ALWAYS, tactics, agents=value_agents("step", timeout=2))
    spawn(ANUNNAKI, "run", "--composed", "--profile", profile)
    robot.report(step=1.0)
    robot.sees("switch achieved")
    assert line.read_text() == "1"
    robot.report(step=2.0)
    assert "FileNotFoundError" in robot.sees("lost failed")
    robot.until(lambda: line.read_text() == "0")
