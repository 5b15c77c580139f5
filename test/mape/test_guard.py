import math

import pytest

from anunnaki_ros.mape.guard import ZERO, Guard, Velocity
from anunnaki_ros.mape.messages import Halt, Permit, Tick
from anunnaki_ros.mape.profile import GuardSettings

ARC = Velocity(x=1.0, yaw=0.5)


def renew(guard, now, **permit):
    guard.grant(now, Permit(guard.tick(now), **{"t": now, **permit}))


def armed(shadow=False, **settings):
    guard = Guard(GuardSettings(**settings), "ours", shadow=shadow)
    renew(guard, -0.05)
    renew(guard, 0.0)
    guard.command(0.0, ARC)
    return guard


def said(guard, now):
    velocity, status = guard.decide(now)
    return velocity, "; ".join(status.reasons)


def test_it_starts_stopped_and_says_why():
    guard = Guard(GuardSettings(), "ours")
    guard.command(0.0, ARC)
    assert guard.decide(0.0)[0] == ZERO
    assert guard.decide(0.0)[1].state == "waiting"


@pytest.mark.parametrize(
    ("settings", "limits", "expected"),
    [
        ({}, {}, ARC),
        ({"max_speed": 0.5}, {"max_speed": 0.8}, Velocity(x=0.5, yaw=0.25)),
        ({"max_speed": 0.5}, {"max_speed": 0.2}, Velocity(x=0.2, yaw=0.1)),
        ({"max_turn": 0.25}, {}, Velocity(x=0.5, yaw=0.25)),
        ({}, {"max_speed": 0.0}, ZERO),
    ],
)
def test_limits_keep_the_curvature(settings, limits, expected):
    guard = armed(**settings)
    renew(guard, 0.05, limits=limits)
    assert guard.decide(0.05)[0] == expected


def test_sideways_and_backwards_count_as_speed():
    assert Velocity(x=-3, y=4).within(1, 1) == pytest.approx(Velocity(x=-0.6, y=0.8))


def test_a_lease_runs_from_when_its_tick_was_issued():
    guard = armed()
    tick = guard.tick(0.1)
    guard.grant(0.39, Permit(tick, 0.39))
    assert guard.decide(0.39)[0] == ARC
    assert said(guard, 0.41) == (ZERO, "the lease has expired: a stage is dead, hung or lagging")


def test_a_repeated_older_foreign_or_invented_permit_gives_nothing():
    guard = armed()
    older = guard.tick(0.05)
    renew(guard, 0.1, stops=["halt"])
    for tick in (older, Tick("theirs", 4), Tick("ours", 99)):
        guard.grant(0.15, Permit(tick, 0.15))
        assert said(guard, 0.15) == (ZERO, "halt")


def test_a_stalled_ros_clock_stops_the_robot():
    guard = armed()
    for step in range(1, 8):
        renew(guard, step * 0.05, t=0.0)
    assert said(guard, 0.35) == (ZERO, "the ROS clock stands still")
    renew(guard, 0.4)
    assert guard.decide(0.4)[0] == ARC


def test_a_silent_input_stops_the_robot():
    guard = armed(timeout=0.1)
    assert said(guard, 0.11) == (ZERO, "no command on cmd_vel_in")


@pytest.mark.parametrize("bad", [Velocity(x=math.nan), Velocity(x=0.1, roll=math.inf), Velocity(x=1.7e308, y=1.7e308)])
def test_a_command_that_is_not_finite_stops_the_robot(bad):
    guard = armed()
    guard.command(0.0, bad)
    assert guard.decide(0.0)[0] == ZERO


def test_a_second_suite_stops_the_robot_until_it_is_gone():
    guard = armed(timeout=9)
    guard.overhear(0.0, Tick("ours", 2))
    assert guard.decide(0.0)[0] == ARC
    guard.overhear(0.0, Tick("theirs", 1))
    assert said(guard, 0.0) == (ZERO, "a second suite is running")
    renew(guard, 1.1)
    assert guard.decide(1.1)[0] == ARC


def test_a_halt_outlasts_permits_that_were_under_way():
    guard = armed()
    under_way = guard.tick(0.05)
    guard.halt(Halt("near"))
    guard.grant(0.06, Permit(under_way, 0.06))
    assert said(guard, 0.06) == (ZERO, "near")
    renew(guard, 0.1)
    assert guard.decide(0.1)[0] == ARC


def test_only_a_later_reset_lifts_the_operators_stop():
    guard = armed()
    earlier = guard.tick(0.05)
    guard.operator_stop()
    renew(guard, 0.1, reset_at=earlier)
    assert guard.decide(0.1)[0] == ZERO
    later = guard.tick(0.15)
    assert later.operator_stop
    renew(guard, 0.2, reset_at=later)
    assert guard.decide(0.2)[0] == ARC


def test_manual_input_drives_a_stopped_robot_at_a_crawl_but_not_past_the_operators_stop():
    guard = armed()
    renew(guard, 0.05, stops=["latched"])
    guard.manual(0.05, ARC)
    assert guard.decide(0.05)[0] == Velocity(x=0.1, yaw=0.05)
    assert guard.decide(0.6)[0] == ZERO
    guard.operator_stop()
    guard.manual(0.7, ARC)
    assert guard.decide(0.7)[0] == ZERO


def test_a_forward_stop_lets_it_turn_but_not_slide():
    guard = armed()
    guard.command(0.0, Velocity(x=1, y=1, yaw=2))
    renew(guard, 0.05, no_forward=["near"])
    assert guard.decide(0.05)[0] == Velocity(yaw=0.5)


def test_shadow_mode_enforces_the_operators_stop_alone():
    guard = armed(shadow=True, max_speed=0.1)
    renew(guard, 0.05, stops=["near"])
    assert said(guard, 0.05) == (None, "not enforcing; would stop: near")
    guard.operator_stop()
    assert guard.decide(0.05)[0] == ZERO
