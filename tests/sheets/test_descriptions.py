import copy

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import symstat
from symstat.cli.main import main

PROBLEM = {
    "title": "Calls",
    "model": "Poisson(theta)",
    "data": {"values": [1, 0, 2, 5]},
    "parts": [{"ask": "estimate"}],
}
TEXT = """format = 1
title = "Café"
[[problem]]
title = "Calls"
model = "Poisson(theta)"
data = { values = [1, 2] }
parts = [{ ask = "estimate" }]
"""


def described(**changes):
    problem = {name: value for name, value in (PROBLEM | changes).items() if value is not None}
    return {"format": 1, "title": "Sheet", "problem": [problem]}


def refusal(description, **options):
    with pytest.raises(symstat.SymstatError) as caught:
        symstat.sheet(description, **options)
    return caught.value.message


def drawn(variants=1, **changes):
    return [
        each["problems"][0] for each in symstat.sheet(described(**changes), variants=variants).to_dict()["variants"]
    ]


@pytest.mark.parametrize(
    ("changes", "key", "words"),
    [
        ({"modle": "x"}, "modle", 'Did you mean "model"'),
        ({"model": None}, "model", "missing"),
        ({"model": 3}, "model", "Text in quotes"),
        ({"model": "Gamma(a, b)"}, "model", "shape="),
        ({"model": "Binomial({{m}}, p)"}, "model", "{{m}}"),
        ({"story": "The rate is {{theta}}.", "data": {"true": {"theta": 2}, "n": 5}}, "story", "{{theta}}"),
        ({"story": "The rate $\theta$"}, "story", "single quotes"),
        ({"constants": {"m": [1, 2]}}, "constants.m", "never used"),
        ({"story": "{{m}}", "constants": {"m": [1, "two"]}}, "constants.m[2]", "number"),
        ({"story": "{{m}}", "constants": {"m": {"from": 3, "to": 1}}}, "constants.m.to", "below"),
        ({"story": "{{m}}", "constants": {"m": {"from": 1, "to": 3, "step": 0}}}, "constants.m.step", "positive"),
        ({"moments": ["theta*x"]}, "moments", "unknown"),
        ({"parts": ["estimate", "estimat"]}, "parts[2].ask", '"estimate"'),
        ({"data": [1, 2]}, "data", "{ values = "),
        ({"data": {"file": "a.csv", "header": "x"}}, "data.header", "whole number"),
        ({"data": {"file": "a.csv", "encoding": 1252}}, "data.encoding", "Text in quotes"),
        ({"parts": []}, "parts", "empty"),
        ({"parts": [{"ask": "estimat"}]}, "parts[1].ask", '"estimate"'),
        ({"parts": [{"ask": "moments"}, {"ask": "interval", "level": 95}]}, "parts[2].level", "0.95"),
        ({"parts": [{"ask": "moments", "marks": 0}]}, "parts[1].marks", "halves"),
        ({"parts": [{"ask": "moments", "level": 0.9}]}, "parts[1].level", "no such key"),
        ({"parts": [{"ask": "target"}]}, "parts[1].of", "missing"),
        ({"parts": [{"ask": "target", "of": "1/lambda"}]}, "parts[1].of", "lambda"),
        ({"parts": [{"ask": "bias", "statistic": "S^2"}]}, "parts[1].statistic", "divisor"),
        ({"model": "Normal(mu, sigma^2)", "parts": [{"ask": "bias"}]}, "parts[1].of", "missing"),
        ({"model": "Cauchy(theta, 1)"}, "parts[1]", "does not exist"),
        ({"data": None}, "parts[1].ask", "needs data"),
        ({"data": {"values": [1], "file": "a.csv"}}, "data", "one of"),
        ({"data": {"values": [1, -1]}}, "data", "-1"),
        ({"data": {"values": [0, 0]}}, "data", "estimate"),
        ({"data": {"values": [1, 2], "counts": [3]}}, "data.counts", "1 counts for 2"),
        ({"data": {"values": [1, 2], "n": 3}}, "data.n", "from 1 to 2"),
        ({"data": {"values": list(range(600))}}, "data", "prints 500"),
        ({"data": {"values": [0.1234567890123]}}, "data", "decimals"),
        ({"data": {"file": "missing.csv"}}, "data.file", "missing.csv"),
        ({"data": {"true": {"theta": 2}}}, "data.n", "missing"),
        ({"data": {"true": {"theta": -2}, "n": 5}}, "data.true", "theta > 0"),
        ({"data": {"true": {"theta": 1e-9}, "n": 5}}, "data", "None of 200"),
    ],
)
def test_a_mistake_is_reported_with_its_key(changes, key, words):
    message = refusal(described(**changes))
    assert f"problem[1].{key}: " in message
    assert words in message.replace("−", "-")


def paths_in(table, path=()):
    yield path
    if isinstance(table, dict | list):
        for name, inner in table.items() if isinstance(table, dict) else enumerate(table):
            yield from paths_in(inner, (*path, name))


FULL = described(
    story="{{m}}",
    constants={"m": {"from": 1, "to": 2, "step": 0.5}},
    data={"true": {"theta": [2, 3]}, "n": 6, "decimals": 1},
    parts=[{"ask": "interval", "of": "theta", "level": 0.9, "marks": 2, "tolerance": 0.1, "method": "moments"}],
)


@settings(max_examples=120)
@given(
    st.sampled_from([path for path in paths_in(FULL) if path]),
    st.sampled_from([0, -1, 2.5, 1e300, 10**40, float("nan"), True, "", "x", [], [[]], {}, {"a": 1}]),
)
def test_any_wrong_value_is_used_or_refused_with_a_key(path, value):
    description = table = copy.deepcopy(FULL)
    for name in path[:-1]:
        table = table[name]
    table[path[-1]] = value
    try:
        assert "Problem 1" in symstat.sheet(description).questions(format="text")
    except symstat.SymstatError as error:
        assert error.message.startswith(f"The sheet, {path[0]}")


def test_the_format_is_checked():
    assert "format = 1" in refusal({"title": "Sheet"})
    assert "cannot read format 2" in refusal(described() | {"format": 2})
    assert "variants" in refusal(described(), variants=10**9)


def test_a_data_file_takes_the_options_that_its_refusals_name(tmp_path):
    path = tmp_path / "calls.csv"
    path.write_bytes("durée\n1\n2\n3\n24\n30\n".encode("cp1252"))
    data = {"file": str(path), "encoding": "cp1252", "header": 1, "totals": "drop"}
    assert drawn(data=data)[0]["data"] == [1, 2, 3, 24]


def test_the_key_gives_once_what_all_variants_share():
    parts = [{"ask": "estimator"}, {"ask": "target", "of": "P(X = {{k}})"}]
    key = symstat.sheet(described(constants={"k": [1, 2]}, parts=parts), variants=2).key("text")
    assert key.count("θ̂ = X̄") == 1
    assert "P̂(X = 1)" in key
    assert "P̂(X = 2)" in key


def test_progress_rises_while_saving(tmp_path):
    shares = []
    symstat.sheet(described()).save(tmp_path, ["text", "html"], progress=shares.append)
    assert shares == pytest.approx([step / 6 for step in range(6)])


def test_a_file_is_not_taken_for_the_folder(tmp_path):
    result = CliRunner().invoke(main, ["sheet", "sheet.toml", "-o", str(tmp_path / "week.pdf")])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "--format pdf" in result.stderr


def test_files_as_people_save_them(tmp_path):
    path = tmp_path / "sheet.toml"
    path.write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    assert "Café" in symstat.sheet(path).questions(format="text")
    path.write_bytes(TEXT.encode("cp1252"))
    assert "Café" in symstat.sheet(path).questions(format="text")
    path.write_text(TEXT.replace("Café", r"$\lambda$"), encoding="utf-8")
    assert "line 2" in refusal(path)
    assert "single quotes" in refusal(path)
    assert "cannot be read" in refusal(tmp_path / "absent.toml")


def test_a_variant_with_no_valid_estimate_is_drawn_again():
    rare = drawn(30, model="Bernoulli(p)", data={"true": {"p": 0.1}, "n": {"from": 3, "to": 8}})
    assert all(0 < sum(each["data"]) < len(each["data"]) for each in rare)
    uniform = drawn(30, model="Uniform(0, theta)", data={"true": {"theta": 5}, "n": 4})
    assert all(max(each["data"]) <= each["parts"][0]["numbers"][0]["value"] + 1e-9 for each in uniform)


def test_rounding_never_puts_a_value_on_an_end_of_the_support():
    (problem,) = drawn(model="Exponential(theta)", data={"true": {"theta": 3}, "n": 200, "decimals": 1})
    assert min(problem["data"]) == 0.1


def test_a_constant_stays_one_factor_in_a_formula():
    parts = [{"ask": "target", "of": "2{{c}}*theta + {{d}}^2"}]
    (problem,) = drawn(constants={"c": 3, "d": -1}, parts=parts)
    assert problem["parts"][0]["numbers"][0]["value"] == pytest.approx(6 * 2 + 1)


ASKS = ["interval", "estimate", "mse", "efficiency", "standard-error", "information", "estimator", "moments"]


@pytest.mark.parametrize(
    ("model", "truth", "method", "asks"),
    [
        ("Poisson(theta)", {"theta": 3}, "moments", [*ASKS, "consistency", "likelihood"]),
        ("Uniform(0, theta)", {"theta": 3}, "likelihood", ASKS),
        ("Normal(mu, sigma^2)", {"mu": 100, "sigma": 2}, "moments", [ask for ask in ASKS if ask != "mse"]),
        ("Gamma(shape=a, rate=b)", {"a": 3, "b": 2}, "likelihood", ["likelihood", "estimate", "interval"]),
    ],
)
def test_parts_may_come_in_any_order(model, truth, method, asks):
    parts = [{"ask": ask} for ask in asks] + [{"ask": ask, "of": "E[X^2]"} for ask in ("interval", "target")]
    made = symstat.sheet(described(model=model, method=method, data={"true": truth, "n": 12}, parts=parts))
    (problem,) = made.to_dict()["variants"][0]["problems"]
    fit = symstat.fit(model, problem["data"], method=method, targets=["E[X^2]"])
    numbers = [number for part in problem["parts"] for number in part["numbers"] if number["quantity"] == "estimate"]
    assert [each["value"] for each in numbers] == pytest.approx(
        [fit.estimates[each["of"]].estimate for each in numbers]
    )
    assert made.solutions(format="text").count("mark]") == len(parts)
    assert made.moodle().count(":NUMERICAL:") >= len(parts) - 1
    assert "(b)" in made.key("text")


def test_a_failure_writes_nothing(tmp_path):
    with pytest.raises(symstat.SymstatError):
        symstat.sheet(described()).save(tmp_path, ["latex", "rtf"])
    assert list(tmp_path.iterdir()) == []


def test_the_bias_of_any_target():
    problem = {"title": "A", "model": "Poisson(t)", "parts": [{"ask": "bias", "of": "t^2"}]}
    sheet = symstat.sheet({"format": 1, "title": "T", "problem": [problem]})
    assert "Bias(T) = t/n" in sheet.key("text")  # E[Xbar^2] = t^2 + t/n
    assert "tandard error" not in sheet.solutions(1, "text")


def test_what_editors_do_to_a_file_is_named(tmp_path):
    path = tmp_path / "sheet.toml"
    text = 'format = 1\ntitle = "Ćwiczenia"\n[[problem]]\ntitle = "A"\nmodel = "Poisson(t)"\nparts = ["estimator"]\n'
    path.write_text(text, encoding="cp1250")
    assert "(cp1252)" in str(symstat.sheet(path))
    path.write_text(text.replace('"A"', "“A”"), encoding="utf-8")
    with pytest.raises(symstat.SymstatError, match=r"line 4.*left double quotation mark"):
        symstat.sheet(path)
