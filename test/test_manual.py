import re

from anunnaki_ros.files.problems import Report
from anunnaki_ros.files.sources import Sources
from anunnaki_ros.mape.rulebook import load_rulebook
from anunnaki_ros.mape.tactics import load_tactics

from support import ROOT, evaluate, write

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def first_xml(page, tmp_path):
    return write(tmp_path, "example.xml", re.search(r"```xml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1])


def test_the_tutorial_gives_a_working_profile(tmp_path):
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S):
        write(tmp_path, name, text)
    rulebook = load_rulebook(tmp_path / "robot.yaml")
    assert (rulebook.graph.roots, list(rulebook.tactics), rulebook.warnings) == (("Safe",), ["halt"], ())


def test_the_reference_examples_load(tmp_path):
    assert evaluate(first_xml("goal-models.md", tmp_path), grip=1.9).verdicts["G5"] == "satisfied"
    report = Report()
    assert list(load_tactics([(first_xml("tactics.md", tmp_path), None)], Sources(), report)) == ["cautious", "halt"]
    assert not report.errors


def test_the_python_examples_run(capsys):
    for page in PAGES:
        for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
            exec(code, {})
    assert "['blind'] 0" in capsys.readouterr().out


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [heading.lower().replace(" ", "-").replace("'", "") for heading in headings], (
                    page.name,
                    anchor,
                )
