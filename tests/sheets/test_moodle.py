"""The XML, read back by the rules of Moodle's importer, and answered as a student would."""

import html
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import symstat

EXAMPLE = Path(__file__).parents[2] / "examples" / "sheet.toml"
# A field runs from its opening to the first closing brace that no backslash precedes.
FIELD = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", re.DOTALL)
NUMERICAL = re.compile(r"=(-?\d+\.?\d*):(\d+\.?\d*)")
HOSTILE = r"Ends ]]> </text> & {1:NUMERICAL:=7} {#1} {:SA:=a~b#c} <script>alert(1)</script> $x_{1:NM:=2}$ \(y\)"


def questions_in(xml):
    return [each for each in ElementTree.fromstring(xml) if each.get("type") != "category"]


def fields_in(question):
    return FIELD.findall(question.findtext("questiontext/text"))


def accepts(field, response):
    alternatives = (NUMERICAL.fullmatch(each).groups() for each in field[2].split("~"))
    return any(abs(response - float(value)) <= float(tolerance) for value, tolerance in alternatives)


@pytest.fixture(scope="module")
def made():
    return symstat.sheet(EXAMPLE, variants=3, seed=1)


@pytest.fixture(scope="module")
def xml(made):
    return made.moodle()


def test_every_field_is_one_that_the_importer_accepts(xml):
    questions = questions_in(xml)
    assert len(questions) == 5 * 3 + 1
    for question in questions:
        assert question.get("type") == "cloze"
        assert r"\boxed" in question.findtext("generalfeedback/text")
        assert r"\boxed" not in question.findtext("questiontext/text")
        for weight, kind, body in fields_in(question):
            assert int(weight) > 0
            assert all(map(NUMERICAL.fullmatch, body.split("~"))) if kind == "NUMERICAL" else body.count("=") == 1


def test_the_same_seed_gives_the_same_file(made, xml):
    assert made.moodle() == xml


def test_rounding_passes_and_slips_do_not(xml):
    trees = questions_in(xml)[0]
    text = trees.findtext("questiontext/text")
    k = int(re.search(r"\\ge (\d)", text)[1])
    *_, estimate, error, lower, upper, target, target_error = fields = fields_in(trees)
    assert sum(int(weight) for weight, _, _ in fields) == 15
    theta, se = 0.343, 0.0369
    assert accepts(estimate, theta)
    assert accepts(error, (1 - theta) * math.sqrt(theta / 109))
    assert accepts(lower, round(theta - 1.96 * se, 3))
    assert accepts(upper, round(theta + 1.96 * se, 3))
    assert accepts(target, theta**k)
    assert accepts(target_error, k * theta ** (k - 1) * se)
    assert not accepts(estimate, 57 / 109)
    assert not accepts(error, math.sqrt(theta * (1 - theta) / 109))
    assert not accepts(upper, theta + 1.645 * se)
    assert not accepts(target, theta ** (k + 1))


def test_a_formula_is_marked_at_the_stated_point(xml):
    calls = questions_in(xml)[3]
    text, (estimator, bias, *_) = calls.findtext("questiontext/text"), fields_in(calls)
    sample = [float(each) for each in re.findall(r"\d+\.?\d*", re.search(r"consists of(.*?)</p>", text)[1])]
    theta, n = map(float, re.search(r"when \\\(\\theta = ([\d.]+)\\\) and \\\(n = (\d+)", text).groups())
    assert accepts(estimator, len(sample) / sum(sample))
    assert accepts(bias, theta / (n - 1))
    assert not accepts(bias, theta / n)


def test_a_lecturers_text_stays_text():
    problem = {"title": "A/B \x01" + HOSTILE, "story": HOSTILE, "model": "Poisson(theta)", "data": {"values": [1, 4]}}
    parts = [{"ask": "estimate", "text": HOSTILE, "marks": 1.5, "tolerance": 0.25}]
    xml = symstat.sheet({"format": 1, "title": "/Sheet/", "problem": [problem | {"parts": parts}]}).moodle()
    (question,) = questions_in(xml)
    text = question.findtext("questiontext/text")
    assert fields_in(question) == [("3", "NUMERICAL", "=2.50000:0.25")]
    assert "<script" not in text + question.findtext("generalfeedback/text")
    assert "{#" not in text
    assert "{1:NUMERICAL:=7} {#1}" in html.unescape(text)
    path = re.split(r"(?<!/)/(?!/)", ElementTree.fromstring(xml).findtext("question/category/text"))
    assert [name.strip().replace("//", "/") for name in path[2:]] == ["/Sheet/", "A/B " + HOSTILE]


def test_a_problem_with_nothing_to_mark_is_a_description():
    parts = [{"ask": "written", "text": "Why?", "solution": "Because."}]
    sheet = {"format": 1, "title": "S", "problem": [{"title": "P", "model": "Poisson(t)", "parts": parts}]}
    assert [each.get("type") for each in questions_in(symstat.sheet(sheet).moodle())] == ["description"]
