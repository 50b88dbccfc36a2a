import json
import pickle

import pytest
from click.testing import CliRunner

import symstat
from symstat.cli.main import main

MODEL = "Exponential(theta)"
WRONG = "g(x) = 1/x\nVar(theta_hat) ~= |g'(mu)| sigma^2/n\n= 1/n"


def run(*arguments, **options):
    return CliRunner().invoke(main, ["check", *map(str, arguments)], catch_exceptions=False, **options)


def test_a_wrong_step_shows_a_counterexample_the_right_value_and_the_slip():
    message = symstat.check(WRONG, model=MODEL).to_dict()["steps"][1]["message"]
    assert "At θ = 2, n = 5 the left side is 0.8 and the right side 0.2." in message
    assert "θ²/n" in message
    assert "not squared" in message


@pytest.mark.parametrize("format", ["text", "latex", "html", "markdown"])
def test_hints_withhold_the_answer(format):
    shown, hinted = (symstat.check(WRONG, model=MODEL, hints=hints).render(format) for hints in (False, True))
    assert "In fact" in shown
    assert "not squared" in " ".join(hinted.split())
    assert "In fact" not in hinted
    assert "left side" not in hinted


def test_a_writers_text_stays_text():
    report = symstat.check(r"<script>alert(1)</script> = \write18{x} @", model=MODEL)
    assert "<script>alert" not in report.render("html")
    assert r"\write18" not in report.render("latex")


@pytest.mark.parametrize(("text", "code"), [("E[X] = 1/theta", 0), (WRONG, 1), ("E[W] = 1", 3), ("No step.", 3)])
def test_exit_codes(text, code):
    assert run("-", "--model", MODEL, input=text).exit_code == code


def test_data_from_the_command_line():
    result = run("-", "--model", "Binomial(10, p)", "--values", "9,5", "--json", input="p_hat = 0.7")
    assert [step["verdict"] for step in json.loads(result.stdout)["steps"]] == ["correct"]


@pytest.mark.parametrize(
    "options",
    [{"data": []}, {"data": [1, float("nan")]}, {"data": "12"}, {"data": [1], "counts": [0.5]}, {"counts": [1]}],
)
def test_bad_data(options):
    with pytest.raises(symstat.SymstatError) as refusal:
        symstat.check("xbar = 1", **options)
    assert refusal.value.code == "bad-data"


def test_marking_a_class(tmp_path):
    (tmp_path / "a.txt").write_text("θ̂ = 1/X̄", encoding="utf-8-sig")
    (tmp_path / "b.md").write_text(WRONG, encoding="utf-8")
    (tmp_path / "c.docx").write_bytes(b"PK\x03\x04\x00\x00")
    result = run(tmp_path, "--model", MODEL, "--json")
    assert [each["verdict"] for each in json.loads(result.stdout)["files"].values()] == ["correct", "wrong", "refused"]
    assert result.exit_code == 1
    assert "1 correct, 1 wrong, 1 refused" in run(tmp_path, "--model", MODEL).stdout


def test_the_marked_copy_never_replaces_the_work(tmp_path):
    work = tmp_path / "work.txt"
    work.write_text(WRONG, encoding="utf-8")
    assert run(work, "--model", MODEL, "-o", work).exit_code == 2
    assert work.read_text(encoding="utf-8") == WRONG


def test_a_report_can_be_pickled():
    report = symstat.check("xbar = 0.25\np_hat = 0.5", model="Bernoulli(p)", data=[0, 1], counts=[3, 1])
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_a_file_in_another_code_page_is_named_as_the_cause(tmp_path):
    (tmp_path / "greek.txt").write_text("The mean is as follows.\nE[X] = 1/θ\n", encoding="cp1253")
    (report,) = symstat.check_files(tmp_path, model="Exponential(theta)").values()
    assert report.verdict == "incomplete"
    assert all(word in str(report) for word in ("greek.txt", "(cp1252)"))
