"""Fits against model-labelled exercises, whose answers come from high-precision numerics or textbook formulas."""

import json
import sys
import types
from pathlib import Path

import pytest

import symstat

HERE = Path(__file__).parent
FILES = [HERE.parent / "cases" / "likelihood.jsonl", HERE / "exercises.jsonl", HERE / "delicate.jsonl"]
CASES = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]


def options(case):
    return {"method": "likelihood", "targets": case.get("targets", ())}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_estimates_and_standard_errors(case):
    if "error" in case["expect"]:
        with pytest.raises(symstat.SymstatError) as refusal:
            symstat.fit(case["model"], case["data"], **options(case))
        assert refusal.value.code == case["expect"]["error"]
        return
    fit = symstat.fit(case["model"], case["data"], counts=case.get("counts"), **options(case))
    for name, expected in case["expect"].items():
        found = fit.estimates[name]
        assert found.estimate == pytest.approx(expected["estimate"], rel=1e-7, abs=0)
        assert found.se == (expected["se"] and pytest.approx(expected["se"], rel=1e-7, abs=0))
        assert found.se is None or found.interval[0] <= found.estimate <= found.interval[1]


def exported(case, monkeypatch):
    module = types.ModuleType("exported")
    monkeypatch.setitem(sys.modules, "exported", module)
    exec(symstat.export(case["model"], **options(case)), vars(module))
    return module.fit(case["data"], case.get("counts"))


@pytest.mark.parametrize("name", ["likelihood-gamma", "likelihood-slope", "abo", "poisson-mixture", "inverse-square"])
def test_exported_module_agrees(name, monkeypatch):
    (case,) = [case for case in CASES if case["id"] == name]
    fit = symstat.fit(case["model"], case["data"], counts=case.get("counts"), **options(case))
    assert exported(case, monkeypatch) == fit.to_dict()


@pytest.mark.parametrize("name", ["student-tail", "poisson-mixture-tail", "truncated-normal-far", "pareto-offset"])
def test_exported_module_keeps_its_digits(name, monkeypatch):
    (case,) = [case for case in CASES if case["id"] == name]
    found = exported(case, monkeypatch)["estimates"]
    for key, expected in case["expect"].items():
        assert {part: found[key][part] for part in expected} == pytest.approx(expected, rel=1e-7, abs=0)
