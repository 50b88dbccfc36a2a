"""The shipped sheet, with its key recomputed from the questions as they are printed."""

import csv
import io
import json
import math
import re
from pathlib import Path
from statistics import NormalDist, fmean, pvariance

import pytest
from click.testing import CliRunner
from render.conftest import pdflatex, program  # noqa: F401

import symstat
from symstat.cli.main import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "sheet.toml"
VARIANTS = 5


@pytest.fixture(scope="module")
def made():
    return symstat.sheet(EXAMPLE, variants=VARIANTS, seed=3)


def problems_in(latex):
    return re.split(r"\\subsection\*\{Problem \d", latex)[1:]


def tables_in(latex):
    tables = re.findall(r"\\begin\{tabular\}\{\w+\}\n(.*?)\\end\{tabular\}", latex, re.DOTALL)
    lines = (table.replace(r"\rule{0pt}{2.6ex}", "").splitlines() for table in tables)
    return [[line.split("&") for line in table] for table in lines]


def numbers_in(cells):
    return [float(found) for cell in cells for found in re.findall(r"-?\d+(?:\.\d+)?", cell)]


def data_in(problem):
    values = []
    for table in tables_in(problem):
        if table[-1][0].startswith("Frequency"):
            pairs = zip(*(numbers_in(row[1:]) for row in table), strict=True)
            values += [value for value, count in pairs for _ in range(int(count))]
        else:
            values += [value for row in table for value in numbers_in(row)]
    assert f"n={len(values)}$" in problem.replace(" ", "")
    return values


def wald(estimate, error, level):
    return [estimate + sign * NormalDist().inv_cdf((1 + level) / 2) * error for sign in (-1, 1)]


def trees(problem):
    x, k = data_in(problem), int(re.search(r"\\ge ?(\d)", problem)[1])
    theta = fmean(x) / (1 + fmean(x))
    error = (1 - theta) * math.sqrt(theta / len(x))
    return [theta, error, *wald(theta, error, 0.95), theta**k, k * theta ** (k - 1) * error]


def calls(problem):
    x = data_in(problem)
    return [1 / fmean(x), math.log(2) * fmean(x), math.log(2) * fmean(x) / math.sqrt(len(x))]


def seeds(problem):
    x, m = data_in(problem), int(re.search(r"with (\d+) seeds", problem)[1])
    p = fmean(x) / m
    error = math.sqrt(p * (1 - p) / (m * len(x)))
    return [p, error, *wald(p, error, 0.9)]


def tank(problem):
    assert all(0 < value < 1 for value in data_in(problem))
    return [-1 / fmean(map(math.log, data_in(problem)))]


def rainfall(problem):
    x = data_in(problem)
    return [fmean(x) ** 2 / pvariance(x), fmean(x) / pvariance(x)]


def by_hand(made, variant):
    problems = problems_in(made.questions(variant))
    return [solve(problem) for solve, problem in zip((trees, calls, seeds, tank, rainfall), problems, strict=False)]


@pytest.mark.parametrize("variant", range(1, VARIANTS + 1))
def test_the_key_follows_from_the_printed_data(made, variant):
    rows = [row for row in csv.DictReader(io.StringIO(made.to_csv())) if row["variant"] == str(variant)]
    printed = problems_in(made.key())
    for position, expected in enumerate(by_hand(made, variant), 1):
        assert [float(row["value"]) for row in rows if row["problem"] == str(position)] == pytest.approx(expected)
        lines = [row for header, *body in tables_in(printed[position - 1]) for row in body]
        shown = [re.findall(r"\d+\.?\d*", "&".join(line))[-len(expected) :] for line in lines]
        assert any(all(map(rounds_to, expected, texts)) for texts in shown)


def rounds_to(value, text):
    return abs(value - float(text)) <= 0.501 * 10 ** -len(text.partition(".")[2])


def test_questions_and_solutions_compile(made, tmp_path, pdflatex):  # noqa: F811
    paths = made.save(tmp_path)
    assert len(paths) == 2 * VARIANTS + 2
    for name in ("questions/questions-002.tex", "solutions/solutions-002.tex", "key.tex"):
        assert pdflatex(tmp_path / name) == []


def test_solutions_have_the_letters_of_the_questions(made):
    letters = [re.findall(r"\\paragraph\{\((\w)\)", text) for text in (made.questions(), made.solutions())]
    assert letters[0] == letters[1]
    assert len(letters[0]) == 27


@pytest.mark.parametrize("format", ["latex", "html", "markdown", "text"])
def test_questions_hold_no_answer(made, format):
    text = made.questions(1, format, fragment=True)
    numbers = [value for problem in by_hand(made, 1) for value in problem]
    assert not [value for value in numbers if f"{value:.3f}" in text]
    assert not [word for word in ("boxed", "<!--", "Var[X] =", "θ̂ =", r"\hat{\theta} =") if word in text]


def test_variants_differ_and_do_not_depend_on_their_number(made):
    variants = made.to_dict()["variants"]
    assert len({json.dumps(each["problems"][1]["data"]) for each in variants}) == VARIANTS
    assert symstat.sheet(EXAMPLE, variants=2, seed=3).to_dict()["variants"] == variants[:2]
    assert symstat.sheet(EXAMPLE, seed=4).to_dict()["variants"][0] != variants[0]


def test_the_command(tmp_path):
    arguments = ["sheet", str(EXAMPLE), "--variants", "2", "--format", "md", "--together", "-o", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["key.csv", "key.md", "questions.md", "solutions.md"]
    assert "(variant 2)" in (tmp_path / "questions.md").read_text(encoding="utf-8")
