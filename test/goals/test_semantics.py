import hashlib
import json

import pytest

from anunnaki_ros.logic.degree import FALSE, TRUE, UNKNOWN

from support import evaluate, gsn, kaos, write

A, B, C = (f'<goal id="{name.upper()}" utility="{name}"/>' for name in "abc")


@pytest.fixture
def degree(tmp_path):
    return lambda text, **state: evaluate(write(tmp_path, "top.xml", text), **state).degree()


def test_an_undeveloped_leaf_is_never_dropped(degree):
    assert degree(kaos(f'<goal id="G">{A}<goal id="later"/></goal>'), a=True) == UNKNOWN
    assert degree(gsn(f'<goal id="G">{A}<solution id="later"/></goal>'), a=True) == UNKNOWN
    assert degree(kaos('<goal id="G" refine="or"/>')) == UNKNOWN
    assert degree(gsn('<goal id="G"><context id="X" text="a site"/></goal>')) == UNKNOWN
    assert degree(gsn(f'<goal id="G" undeveloped="true">{A}</goal>'), a=True) == UNKNOWN


def test_an_obstacle_without_a_resolution_must_not_hold(degree):
    model = kaos('<goal id="G"><obstacle id="O" when="o"/></goal>')
    assert [degree(model, o=o) for o in (False, True, None)] == [TRUE, FALSE, UNKNOWN]


def test_an_obstacle_reports_its_condition_and_is_no_alternative(tmp_path):
    path = write(
        tmp_path, "m.xml", kaos(f'<goal id="G" refine="or">{A}<obstacle id="O" when="o">{B}</obstacle></goal>')
    )
    evaluator = evaluate(path, a=False, o=True, b=True)
    assert (evaluator.degree("O"), evaluator.degree("G")) == (TRUE, FALSE)
    assert evaluate(path, a=True, o=True, b=False).explain() == "G is violated: o = True, b = False"


def test_a_threshold_is_strict(degree):
    model = kaos('<goal id="G" utility="fuzzy_left(x, 1, 1)" threshold="0.25"/>')
    assert [degree(model, x=x) for x in (0.25, 0.3, None)] == [FALSE, TRUE, UNKNOWN]


def test_an_optional_branch_does_not_count_against_its_claim(degree):
    optional = B.replace("/>", ' optional="true"/>')
    assert degree(gsn(f'<goal id="G">{A}{optional}</goal>'), a=True, b=False) == TRUE
    assert degree(gsn(f'<goal id="G">{A}{optional}</goal>'), a=False, b=True) == FALSE
    assert degree(gsn(f'<goal id="G">{optional}</goal>'), b=False) == FALSE
    assert degree(gsn(f'<goal id="G" at-least="2">{A}{optional}{C}</goal>'), a=True, b=True, c=False) == TRUE


def test_an_assumption_is_no_branch_of_a_choice(degree):
    model = gsn(f'<goal id="G" at-least="1">{A}<assumption id="X" utility="x"/></goal>')
    assert [degree(model, a=a, x=x) for a, x in [(True, True), (True, False), (False, True)]] == [TRUE, FALSE, FALSE]


def test_every_top_level_claim_that_nothing_uses_is_a_root(degree):
    model = gsn(f'<goal id="G" at-least="1">{A}<use ref="B"/></goal>{B}{C}')
    assert degree(model, a=True, b=False, c=True) == TRUE
    assert degree(model, a=True, b=True, c=False) == FALSE


def test_away_goals_are_found_by_module_and_ids_are_qualified_where_they_clash(tmp_path):
    write(tmp_path, "any name.xml", gsn('<goal id="G" utility="a"/>', "near"))
    write(tmp_path, "other/x.xml", gsn(B, "far"))
    aways = '<away module="near" ref="G"/><away module="far" ref="B" file="other/x.xml"/>'
    evaluator = evaluate(write(tmp_path, "top.xml", gsn(f'<goal id="G">{aways}</goal>', "top")), a=True, b=False)
    assert evaluator.verdicts == {"top.G": "violated", "near.G": "satisfied", "B": "violated"}


def cite(tmp_path, content, digest=None):
    (tmp_path / "proof").write_bytes(content)
    digest = digest or hashlib.sha256(content).hexdigest().upper()
    return write(tmp_path, "m.xml", gsn(f'<goal id="G"><solution id="S" evidence="proof" sha256="{digest}"/></goal>'))


def test_evidence_counts_only_while_it_is_the_file_that_was_cited(tmp_path):
    path = cite(tmp_path, b"\xff a report")
    assert evaluate(path).degree() == TRUE
    (tmp_path / "proof").write_bytes(b"another")
    assert evaluate(path).degree() == UNKNOWN
    assert hashlib.sha256(b"another").hexdigest() in str(evaluate(path).graph.doubts[0])
    (tmp_path / "proof").unlink()
    assert evaluate(path).degree() == UNKNOWN


@pytest.mark.parametrize(
    ("record", "network", "expected"),
    [
        ({"passed": True}, None, TRUE),
        ({"passed": False}, None, FALSE),
        ({"passed": "no"}, None, FALSE),
        ({}, None, FALSE),
        ({"passed": True, "network_sha256": "ab"}, "ab", TRUE),
        ({"passed": True, "network_sha256": "ab"}, "cd", FALSE),
        ({"passed": True, "network_sha256": "ab"}, None, UNKNOWN),
        ({"passed": True, "network_sha256": "' or true or '"}, "cd", FALSE),
        ({"passed": True, "anunnaki_evidence": 2}, None, UNKNOWN),
    ],
)
def test_a_search_record_counts_only_as_a_pass_for_the_network_in_use(tmp_path, record, network, expected):
    path = cite(tmp_path, json.dumps({"anunnaki_evidence": 1, **record}).encode())
    assert evaluate(path, network_sha256=network).degree() == expected


def test_a_broken_search_record_is_not_taken_for_a_document(tmp_path):
    assert evaluate(cite(tmp_path, b'{"anunnaki_evidence": 1, "passed": fal')).degree() == UNKNOWN


def test_a_long_chain_of_shared_goals_needs_no_recursion(degree):
    links = "".join(f'<goal id="G{index}"><use ref="G{index + 1}"/></goal>' for index in range(3000))
    assert degree(gsn(f'{links}<goal id="G3000" utility="a"/>'), a=True) == TRUE
