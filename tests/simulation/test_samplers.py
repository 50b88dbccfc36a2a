"""Typed formulas are drawn from correctly. The families' samplers are in the conformance suite."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

import symstat
from symstat.simulation.samplers import sampler
from symstat.simulation.truth import given_values

LINES = (Path(__file__).parents[1] / "cases" / "derive.jsonl").read_text(encoding="utf-8").splitlines()
TYPED = {
    case["model"]: pytest.param(case["model"], case["expect"]["points"][0], id=case["id"])
    for case in map(json.loads, LINES)
    if "points" in case["expect"] and not case["model"].startswith("M(")
}
SIZE = 40_000
TOLERANCE = 0.012
"""By Dvoretzky, Kiefer and Wolfowitz, a true sampler's cdf strays this far once in 50,000 times."""


def draw(text, truth):
    model = symstat.Model(text)
    values = given_values(model, truth)
    return model, values, sampler(model, values)(np.random.default_rng(1), SIZE)


def probability_between(model, values, first, last):
    """P(first < X <= last), by SymPy's own floats and QUADPACK."""
    total, x = 0.0, sympy.Dummy()
    for piece in model.pieces:
        formula = sympy.lambdify(x, piece.formula.subs(values).subs(model.variable, x), "mpmath")
        lower, upper = float(piece.lower.subs(values)), float(piece.upper.subs(values))
        if model.discrete:
            total += sum(formula(k) for k in np.arange(lower, min(upper, last) + 0.5) if k > first)
        elif max(first, lower) < min(last, upper):
            total += integrate.quad(formula, max(first, lower), min(last, upper), epsabs=1e-5)[0]
    return float(total)


@pytest.mark.parametrize(("text", "point"), TYPED.values())
def test_the_shared_models(text, point):
    model, values, drawn = draw(text, point["parameters"] | point.get("known", {}))
    cuts = np.unique(np.quantile(drawn, [0.01, 0.15, 0.3, 0.5, 0.7, 0.85, 0.99], method="inverted_cdf"))
    start = -np.inf if model.discrete else cuts[0]
    below = 0 if model.discrete else 0.01
    due = [below + probability_between(model, values, start, cut) for cut in cuts]
    np.testing.assert_allclose((drawn[:, None] <= cuts).mean(axis=0), due, atol=TOLERANCE)


NORMAL = "f(x) = exp(-(x-mu)^2/2)/sqrt(2*pi); x real"
BETA = "f(x) = x^(a-1)*(1-x)^(b-1)/B(a,b); 0 < x < 1; a > 0; b > 0"


@pytest.mark.parametrize(
    ("text", "truth", "reference"),
    [
        (NORMAL, {"mu": 1e9}, stats.norm(1e9)),
        (BETA, {"a": 0.2, "b": 0.3}, stats.beta(0.2, 0.3)),
        (BETA, {"a": 2000, "b": 3000}, stats.beta(2000, 3000)),
        ("f(x) = a*(1-x^2)^(a-1)*(1+x)^(1-a); 0 < x < 1; a > 0", {"a": 0.25}, stats.beta(1, 0.25)),
        ("f(x) = a*exp(-a*x); x > 0; a > 0", {"a": 1e-12}, stats.expon(0, 1e12)),
        ("f(x) = a/x^(a+1); x > 1; a > 0", {"a": 0.3}, stats.pareto(0.3)),
        ("f(x) = abs(x)^(a-1)*exp(-abs(x))/(2*Gamma(a)); x real; a > 0", {"a": 0.3}, stats.dgamma(0.3)),
        ("p(x) = exp(-a)*a^x/x!; x = 0,1,...; a > 0", {"a": 1e7}, stats.poisson(1e7)),
        ("p(x) = 1/N; x = 1,2,...,N", {"N": 200_000}, stats.randint(1, 200_001)),
        ("p(x) = a*B(x, a+1); x = 1,2,...; a > 0", {"a": 0.6}, stats.yulesimon(0.6)),
    ],
)
def test_poles_heavy_tails_and_narrow_peaks(text, truth, reference):
    *_, drawn = draw(text, truth)
    places = reference.ppf([0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
    np.testing.assert_allclose((drawn[:, None] <= places).mean(axis=0), reference.cdf(places), atol=TOLERANCE)


def test_a_far_second_mode_is_not_missed():
    text = "f(x) = (0.3*exp(-x^2/2) + 0.7*exp(-(x-mu)^2/2))/sqrt(2*pi); x real; mu > 0"
    *_, drawn = draw(text, {"mu": 40})
    assert (drawn > 20).mean() == pytest.approx(0.7, abs=TOLERANCE)


def test_mass_beyond_reach_is_refused_and_not_dropped():
    with pytest.raises(symstat.SymstatError, match="cannot be drawn accurately"):
        draw("f(x) = a/x^(a+1); x > 1; a > 0", {"a": 0.001})
