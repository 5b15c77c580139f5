import pytest

from anunnaki_ros.mape.guard import Velocity

from support import ALWAYS, Bench

KNOBS = {"gap": {"parameter": "/planner/gap"}, "pace": {"parameter": "/planner/pace", "wins": "lowest"}}
CALL = '<call service="{}" type="std_srvs/Trigger"/>'


def tactic(name, when, body, *, priority=0, release=True):
    condition = f"<when>{when}</when>" if when else ""
    ending = f'<release after="0.2">{f"not {when}" if when else "true"}</release>' if release else ""
    return f'<tactic id="{name}" priority="{priority}">{condition}{body}{ending}</tactic>'


@pytest.fixture
def bench(tmp_path):
    def make(*tactics):
        bench = Bench(tmp_path, ALWAYS, "".join(tactics), state={"a": False, "b": False, "ok": False}, knobs=KNOBS)
        assert bench.run(0.2)[-1] == 1
        return bench

    return make


def test_a_tactic_starts_is_achieved_and_is_undone_in_order(bench):
    body = (
        f'<set knob="gap" value="2"/>{CALL.format("on")}<expect within="1">ok</expect><undo>{CALL.format("off")}</undo>'
    )
    robot = bench(tactic("t", "a", body))
    robot.run(0.5, a=True)
    assert (robot.story, robot.done) == (["t started"], ["set gap 2", "call on"])
    robot.run(0.1, ok=True)
    robot.run(0.15, a=False)
    assert robot.story == ["t started", "t achieved"]
    robot.run(0.3)
    assert (robot.story[2:], robot.done[2:]) == (["t released"], ["restore gap", "call off"])
    assert next(event.cause for event in robot.events if event.state == "started") == "a.a = True"


def test_unknown_triggers_a_tactic_and_never_releases_it(bench):
    robot = bench('<tactic id="t"><when>a</when><stop/><release>true</release></tactic>')
    assert robot.run(3, a=None)[5:] == [0] * 55
    assert robot.run(0.1, a=False)[-1] == 1


def test_a_release_needs_its_own_condition_too_and_starts_over_on_a_relapse(bench):
    robot = bench('<tactic id="t"><when>a</when><stop/><release after="0.5">ok</release></tactic>')
    robot.run(0.1, a=True)
    assert set(robot.run(1, a=False) + robot.run(0.4, ok=True) + robot.run(0.05, a=True) + robot.run(0.5, a=False)) == {
        0
    }
    assert robot.run(0.05) == [1]


def test_for_ignores_a_shorter_spell(bench):
    robot = bench('<tactic id="t"><when for="0.5">a</when><stop/></tactic>')
    assert set(robot.run(0.4, a=True) + robot.run(0.1, a=False) + robot.run(0.5, a=True)) == {1}
    assert robot.run(0.05) == [0]


def test_a_wait_holds_later_actions_back_but_never_a_stop(bench):
    robot = bench(tactic("t", "a", '<wait until="ok" timeout="1"/><set knob="gap" value="2"/><stop/>'))
    assert (set(robot.run(0.5, a=True)), robot.done) == ({0}, [])
    robot.run(0.1, ok=True)
    assert (robot.done, robot.story[-1]) == (["set gap 2"], "t achieved")


def test_the_highest_priority_has_a_knob_and_the_last_to_let_go_restores_it(bench):
    robot = bench(
        tactic("low", "a", '<set knob="gap" value="1"/>'),
        tactic("high", "b", '<set knob="gap" value="9"/>', priority=1),
    )
    for changes, last in [
        ({"b": True}, "set gap 9"),
        ({"a": True}, "set gap 9"),
        ({"b": False}, "set gap 1"),
        ({"a": False}, "restore gap"),
    ]:
        robot.run(0.5, **changes)
        assert robot.done[-1] == last


def test_for_speed_the_lowest_wins_whatever_the_priority(bench):
    both = '<set knob="max_speed" value="{0}"/><set knob="pace" value="{0}"/>'
    robot = bench(tactic("low", "a", both.format(0.2)), tactic("high", "b", both.format(0.5), priority=1))
    assert (robot.run(0.5, a=True, b=True)[-1], robot.done[-1]) == (0.2, "set pace 0.2")
    assert (robot.run(0.5, a=False)[-1], robot.done[-1]) == (0.5, "set pace 0.5")
    assert robot.run(0.5, b=False)[-1] == 1


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (CALL.format("broken"), "refused"),
        ('<wait until="ok" timeout="0.3"/>', "ok did not hold within 0.3 s"),
        ('<expect within="0.3">ok</expect>', "ok did not hold within 0.3 s"),
    ],
)
def test_a_failure_with_no_escalation_latches_and_keeps_its_limits(bench, failure, said):
    robot = bench(tactic("t", "a", f'<set knob="gap" value="2"/>{failure}'))
    robot.answer = lambda job: "refused" if job.target == "broken" else ""
    assert robot.run(1, a=True)[-1] == 0
    assert said in robot.reasons
    assert robot.reset() == (False, "refused: tactic t is still triggered (a.a = True)")
    assert set(robot.run(2, a=False)) == {0}
    assert "restore gap" not in robot.done
    assert robot.reset()[0]
    assert (robot.run(0.3)[-1], robot.done[-1]) == (1, "restore gap")
    assert robot.story == ["t started", "t failed", "t released"]


def test_an_escalation_lasts_as_long_as_what_caused_it(bench):
    first = '<set knob="max_speed" value="0.3"/><expect within="0.2">ok</expect><escalate to="second"/>'
    robot = bench(tactic("first", "a", first), tactic("second", "", '<set knob="max_speed" value="0.6"/>'))
    assert set(robot.run(3, a=True)) == {0.3}
    assert robot.story == ["first started", "first failed", "second started", "second achieved"]
    assert robot.run(0.3, a=False)[-1] == 1


def test_an_escalation_returns_with_the_trigger_of_a_tactic_that_is_still_failed(bench):
    failing = CALL.format("x") + '<escalate to="{}"/>'
    first, second = (
        tactic("one", "a", failing.format("two"), release=False),
        tactic("two", "", failing.format("halt"), release=False),
    )
    robot = bench(first, second, tactic("halt", "", "<stop/>"))
    robot.answer = lambda job: "refused"
    assert [robot.run(0.5, a=a)[-1] for a in (True, False)] == [0, 1]
    assert set(robot.run(0.5, a=True)) == {0}


def test_tactics_that_escalate_to_each_other_end_in_a_latch(bench):
    body = CALL.format("x") + '<escalate to="{}"/>'
    robot = bench(tactic("one", "a", body.format("two")), tactic("two", "", body.format("one")))
    robot.answer = lambda job: "refused"
    assert robot.run(1, a=True)[-1] == 0
    assert robot.story == ["one started", "one failed", "two started", "two failed"]


def test_of_two_alternatives_the_one_with_the_better_record_goes_first(bench):
    def option(name, other):
        return tactic(name, "a", f'{CALL.format(name)}<expect within="1">true</expect><escalate to="{other}"/>')

    robot = bench(option("poor", "good"), option("good", "poor"))
    robot.answer = lambda job: "refused" if job.target == "poor" else ""
    for _ in range(2):
        robot.run(0.5, a=True)
        robot.run(0.5, a=False)
    assert robot.done == ["call poor", "call good", "call good"]


def test_tactics_that_only_share_a_trigger_all_run_and_so_do_stops(bench):
    expect = '<expect within="1">true</expect>'
    robot = bench(
        tactic("x", "a", CALL.format("x") + expect),
        tactic("y", "a", CALL.format("y")),
        tactic("z", "a", "<stop/>" + expect),
    )
    robot.run(0.2, a=True)
    assert [line for line in robot.story if "started" in line] == ["z started", "x started", "y started"]


def test_without_a_release_a_tactic_holds_until_a_reset(bench):
    robot = bench(tactic("t", "a", "<stop/>", release=False))
    robot.run(0.1, a=True)
    assert not robot.reset()[0]
    robot.run(1, a=None)
    assert not robot.reset()[0]
    assert set(robot.run(2, a=False)) == {0}
    assert robot.reset() == (True, "reset tactic t")
    assert robot.run(0.1)[-1] == 1


def test_a_limit_that_is_still_needed_does_not_block_the_reset_of_a_stop(bench):
    robot = bench(
        tactic("halt", "a", "<stop/>", release=False),
        tactic("slow", "b", '<set knob="max_speed" value="0.2"/>', release=False),
    )
    robot.run(0.1, a=True, b=True)
    robot.run(0.1, a=False)
    assert robot.reset() == (True, "reset tactic halt; tactic slow is still triggered (b.b = True)")
    assert robot.run(0.1)[-1] == 0.2
    assert not robot.reset()[0]


def test_a_stop_holds_until_the_undoing_is_confirmed_and_through_a_new_trigger(bench):
    robot = bench(tactic("t", "a", f"<stop/><undo>{CALL.format('off')}</undo>"))
    robot.answer = lambda job: None
    assert set(robot.run(0.1, a=True) + robot.run(1, a=False) + robot.run(0.1, a=True)) == {0}
    robot.loop.execute.finish(robot.jobs[-1])
    assert set(robot.run(0.3)) == {0}
    assert robot.story[2:4] == ["t released", "t started"]


def test_an_undoing_that_fails_latches_and_a_reset_tries_again(bench):
    robot = bench(tactic("t", "a", f'<set knob="gap" value="2"/><undo>{CALL.format("off")}</undo>'))
    robot.run(0.2, a=True)
    robot.answer = lambda job: "gone"
    assert robot.run(1, a=False)[-1] == 0
    assert "could not be undone: gone" in robot.reasons
    robot.answer = lambda job: ""
    assert robot.reset()[0]
    assert robot.run(0.3)[-1] == 1
    assert robot.done == ["set gap 2", "restore gap", "restore gap", "call off"]


def test_an_undoing_waits_for_an_action_that_is_under_way(bench):
    robot = bench(tactic("t", "a", f"{CALL.format('on')}<undo>{CALL.format('off')}</undo>"))
    robot.answer = lambda job: None
    robot.run(0.1, a=True)
    robot.run(1, a=False)
    assert robot.done == ["call on"]
    robot.loop.execute.finish(robot.jobs[0])
    robot.run(0.2)
    assert robot.done == ["call on", "call off"]


def test_what_was_never_begun_is_not_undone(bench):
    robot = bench(
        tactic("t", "a", f'<wait until="ok" timeout="9"/>{CALL.format("off")}<undo>{CALL.format("on")}</undo>')
    )
    robot.run(0.2, a=True)
    robot.run(1, a=False)
    assert (robot.story, robot.done) == (["t started", "t released"], [])


def test_a_notice_delays_nothing(bench):
    robot = bench(tactic("t", "a", '<notify>hello</notify><set knob="max_speed" value="0.2"/>'))
    robot.answer = lambda job: None
    assert robot.run(0.05, a=True) == [0.2]


def test_a_forward_stop_lets_the_robot_back_away_at_a_crawl(bench):
    robot = bench(tactic("t", "a", '<stop only="forward"/>'))
    assert robot.run(0.1, a=True) == [0, 0]
    robot.wanted = Velocity(x=-1.0)
    assert robot.run(0.1) == [-0.1, -0.1]


def test_a_jump_of_the_clock_neither_fails_nor_releases_a_tactic(bench):
    robot = bench(
        '<tactic id="t"><when>a</when><stop/><expect within="5">ok</expect><release after="5">true</release></tactic>'
    )
    robot.run(0.1, a=True)
    robot.run(0.1, a=False)
    robot.t += 1000
    robot.run(1)
    assert robot.story == ["t started"]
