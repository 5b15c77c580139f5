import pytest

from anunnaki_ros.mape.rulebook import load_rulebook

from support import kaos, refusal, write, write_profile

GOALS = '<goal id="G1" utility="gap > 1"><obstacle id="O1" when="mode == \'auto\'"/></goal>'
AGENTS = {
    "lidar": {"topic": "/scan", "signals": {"gap": "msg.data", "ok": "true"}},
    "base": {"topic": "/base", "signals": {"ok": "true", "mode": {"value": "msg.data", "values": ["auto", "manual"]}}},
}
START = "version: 1\ngoal_models: [model.kaos.xml]\n"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("agent: {}", "did you mean 'agents'"),
        ("agents: {a: {topic: /a, timout: 1}}", "did you mean 'timeout'"),
        ("agents: {a: {topic: /a, timeout: 0}}", "above 0"),
        ("agents: {a: {topic: /a, timeout: .nan}}", "must be a number"),
        ("agents: {a: {topic: /a, timeout: 0.5 s}}", "no unit"),
        ("agents: {a: {topic: /a, timeout: 1,5}}", "decimals with a point"),
        ("agents: {a: {topic: /a, optional: no}}", "true or false"),
        ("agents: {a: {topic: /my scan}}", "not a valid ROS name"),
        ("agents: {a: {topic: /a, type: LaserScan}}", "package/msg/Name"),
        ("agents: {a: {timeout: 1}}", "needs the key 'topic'"),
        ("agents: {front-lidar: {topic: /a}}", "cannot stand in an expression"),
        ("agents: {a: {topic: /a}, a: {topic: /b}}", "duplicate key"),
        ("agents: {a: {topic: /a, signals: {s: data}}}", "msg.data"),
        ("agents: {a: {topic: /a, signals: {s: min(msg.x, msg.y)}}}", "put quotes round"),
        ("agents: {a: {topic: /a, signals: {s: msg.x[0]}}}", "put quotes round"),
        ("agents: {a: {topic: /a, signals: {s: msg.__class__}}}", "not part of the language"),
        ("agents: {a: {topic: /a, signals: {s: {value: msg.x, range: [1, 0]}}}}", "empty"),
        ("agents: !!python/object/apply:os.getcwd []", "must be a mapping"),
        ("\tagents: {}", "spaces"),
        ("agents:\u00a0{a: {topic: /a}}", "no-break spaces"),
        ("grace: -1\nagents:", "the least is 0"),
        ("constants: {A: {b: 1}}\nagents:", "must be a number"),
        ("constants: {s: 1}\nagents: {a: {topic: /a, signals: {s: msg.x}}}", "is a signal too"),
        ("knobs: {max_speed: {parameter: /a/b}}\nagents:", "built in"),
        ("knobs: {k: {parameter: gap}}\nagents:", "/node/parameter"),
        ("knobs: {k: {parameter: /a/b}, j: {parameter: /a/b}}\nagents:", "sets this parameter too"),
        ("guard: {input: /cmd_vel, output: cmd_vel}\nagents:", "must differ"),
        ("email: {host: h, from: a@b, to: a@b, password: x}\nagents:", "ANUNNAKI_SMTP_PASSWORD"),
        ("email: {host: h, from: a@b, to: a@b, user: u, security: none}\nagents:", "unencrypted"),
        ('email: {host: h, from: a@b, to: "a@b\\nBcc: c@d"}\nagents:', "not one e-mail address"),
        ("tactics: [gone.xml]\nagents:", "there is no file"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_profile(tmp_path, line, said):
    write(tmp_path, "model.kaos.xml", kaos('<goal id="G" utility="true"/>'))
    message = refusal(load_rulebook, write(tmp_path, "p.yaml", START + line))
    assert message.startswith(f"{tmp_path / 'p.yaml'}:3: ")
    assert said in message


def test_the_limits_on_a_profile(tmp_path):
    aliases = "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    for text, said in [
        (f"agents:\nconstants:\n  a0: &a0 [1]\n{aliases}", "limit of 10000"),
        ("agents: " + "[" * 5000, "nests too deeply"),
        ("agents: !!bool yep", "malformed"),
        ("#" * 2**18, "256 KiB"),
    ]:
        assert said in refusal(load_rulebook, write(tmp_path, "p.yaml", START + text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_as_people_save_it(tmp_path, encoding):
    write(tmp_path, "my models/é.xml", kaos('<goal id="G" utility="a.on and b.on"/>'))
    text = """---
version: "1"  # première
goal_models: my models/é.xml
agents:
  a: &usual
    topic: /a
    timeout: 5e-1
    signals:
      on: >
        msg.x > 1
        and msg.y > 1
  b: {<<: *usual, topic: /b}
"""
    (tmp_path / "p.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    agent = load_rulebook(tmp_path / "p.yaml").profile.agents["b"]
    assert (agent.topic, agent.timeout, agent.signals["on"].read({"x": 2, "y": 2})) == ("/b", 0.5, True)


@pytest.mark.parametrize(
    ("utility", "said"),
    [
        ("lidar.gapp > 1", "did you mean 'lidar.gap'"),
        ("gap > MIN_GAPP", "did you mean 'MIN_GAP'"),
        ("ok", "write lidar.ok or base.ok"),
        ("rate(lidr) > 1", "did you mean 'lidar'"),
        ("mode != 'manaul'", "did you mean 'manual'"),
        ("mode in ['auto', 'idle']", "never 'idle'"),
        ("once(base.ok, gap)", "must be fixed"),
        ("gap > WORD", "must be a number"),
    ],
)
def test_a_model_that_does_not_fit_its_profile(tmp_path, utility, said):
    constants = {"MIN_GAP": 1, "WORD": "0,3"}
    path = write_profile(tmp_path, f'\n<goal id="G" utility="{utility}"/>', agents=AGENTS, constants=constants)
    message = refusal(load_rulebook, path)
    assert message.startswith(f"{tmp_path / 'model.kaos.xml'}:2: ")
    assert said in message


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("<stpo/>", "did you mean 'stop'"),
        ("", "no action"),
        ("<when>true</when><stop/>", "one <when>"),
        ('<stop only="backward"/>', "forward"),
        ("<stop/><expect>true</expect>", "needs the attribute 'within'"),
        ("<stop/><release>satisfied(G11)</release>", "did you mean 'G1'"),
        ("<stop/><release>failing(O1)</release>", "holds(O1)"),
        ('<stop/><escalate to="t"/>', "no other tactic"),
        ("<stop/><undo><stop/></undo>", "cannot hold <stop>"),
        ('<set knob="max_sped" value="1"/>', "did you mean 'max_speed'"),
        ('<set knob="max_speed" value="-1"/>', "from 0 up"),
        ('<set knob="max_speed" value="0,2"/>', "with a point"),
        ('<set knob="max_speed" value="nan"/>', "from 0 up"),
        ('<wait until="true"/>', "needs the attribute 'timeout'"),
        ('<publish topic="/cmd_vel" type="geometry_msgs/Twist"/>', "around the guard"),
        ('<publish topic="a" type="std_msgs/String">data: #ff0000</publish>', "in quotes"),
        ('<publish topic="a" type="std_msgs/String">hello</publish>', "must be a mapping"),
        ('<publish topic="a" type="std_msgs/Bool">{data:true}</publish>', "space after the colon"),
        ('<lifecycle node="a" transition="activte"/>', "did you mean 'activate'"),
        ('<notify email="true">hi</notify>', "how to send e-mail"),
        ('<notify password="x">hi</notify>', "no attribute 'password'"),
        ('<stop/></tactic><tactic id="t"><stop/>', "already used"),
        ('<stop/></tactic><tactic id="u"><stop/>', "can never start"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_tactic(tmp_path, body, said):
    path = write_profile(tmp_path, GOALS, f'\n<tactic id="t"><when>holds(O1)</when>{body}</tactic>', agents=AGENTS)
    message = refusal(load_rulebook, path)
    assert message.startswith(f"{tmp_path / 'rules.tactics.xml'}:2: ")
    assert said in message


def test_all_models_are_roots_and_an_id_that_two_have_needs_its_model(tmp_path):
    write(tmp_path, "second.xml", kaos('<goal id="G1" utility="true"/>', "second one"))

    def load(name):
        tactic = f'<tactic id="t"><when>failing({name})</when><stop/></tactic>'
        models = ["model.kaos.xml", "second.xml"]
        return load_rulebook(write_profile(tmp_path, GOALS, tactic, agents=AGENTS, goal_models=models))

    assert "write m.G1 or second one.G1" in refusal(load, "G1")
    assert load("second one.G1").graph.roots == ("m.G1", "second one.G1")
