"""Far tails, huge counts and narrow data, through `fit` and an exported module. The oracles are mpmath's."""

import mpmath
import numpy as np
import pytest

import symstat

mp = mpmath.MPContext()
mp.dps = 80
SPREAD = np.array([1.1, 2.4, 0.6, 3.9, 1.8, 2.2, 0.9, 1.4, 2.9, 0.35])
NORMAL, NEGATIVE_BINOMIAL = "Normal(mean=mu, sd=s)", "NegativeBinomial(size=r, prob=p)"


def exported(model, **options):
    module = {}
    exec(symstat.export(model, **options), module)
    return module["fit"]


def fitted(model, data, counts=None, **options):
    """The estimates and standard errors, on which `fit` and the module agree."""
    results = symstat.fit(model, data, counts=counts, **options).to_dict(), exported(model, **options)(data, counts)
    ours, theirs = (np.array([[e["estimate"], e["se"]] for e in each["estimates"].values()]).T for each in results)
    assert theirs == near(ours)
    return ours


def near(expected):
    return pytest.approx(np.array(expected, dtype=float), rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("model", "data", "target", "formula"),
    [
        (NORMAL, [1, 2, 4], "P(30 < X < 31)", lambda mu, s: mp.ncdf(mu, 30, s) - mp.ncdf(mu, 31, s)),
        (NORMAL, [1, 2, 4], "P(abs(X) > 30)", lambda mu, s: mp.ncdf(mu, 30, s) + mp.ncdf(-30, mu, s)),
        ("Binomial(100, p)", [3, 5], "P(X >= 60)", lambda p: mp.betainc(60, 41, 0, p, regularized=True)),
        ("Poisson(t)", [38, 42], "P(X = 175)", lambda t: mp.exp(-t) * t**175 / mp.factorial(175)),
        ("LogSeries(t)", [1, 2], "P(X >= 50)", lambda t: -sum(t**k / k for k in range(50, 300)) / mp.log(1 - t)),
        (NEGATIVE_BINOMIAL, [0, 0, 1, 3], "P(X >= 50)", lambda r, p: mp.betainc(50, r, 0, 1 - p, regularized=True)),
    ],
)
def test_far_tails(model, data, target, formula):
    (*unknowns, estimate), (*_, se) = fitted(model, data, targets=[target])
    point, covariance = list(map(mp.mpf, unknowns)), symstat.fit(model, data, targets=[target]).covariance
    slopes = np.array([float(mp.diff(formula, point, orders)) for orders in np.eye(len(point), dtype=int).tolist()])
    assert [estimate, se] == near([formula(*point), np.sqrt(slopes @ covariance @ slopes)])


def test_rounded_logarithms_of_narrow_data():
    logs = [mp.log(value) for value in 1e10 + SPREAD]
    variance = sum((each - sum(logs) / 10) ** 2 for each in logs) / 10
    estimates, _ = fitted("Lognormal(meanlog=mu, varlog=v)", 1e10 + SPREAD, method="likelihood")
    assert estimates == near([sum(logs) / 10, variance])


@pytest.mark.parametrize("data", [0.3 + 1e-5 * SPREAD, 1e-12 * SPREAD])
def test_nearly_dependent_equations(data):
    means = [sum(mp.log(side(mp.mpf(x))) for x in data) / 10 for side in (lambda x: x, lambda x: 1 - x)]

    def scores(a, b):
        return [mp.digamma(each) - mp.digamma(a + b) - mean for each, mean in zip((a, b), means, strict=True)]

    estimates, _ = fitted("Beta(a, b)", data, method="likelihood")
    assert estimates == near(list(mp.findroot(scores, list(estimates))))


def test_a_share_near_one_keeps_its_standard_error():
    model, counts = "p(1) = a; p(2) = b; p(3) = 1-a-b; a > 0; b > 0; a + b < 1", [11, 10**12, 7]
    _, errors = fitted(model, [1, 2, 3], counts, method="likelihood")
    n = sum(counts)
    assert errors == near([mp.sqrt(mp.mpf(count * (n - count)) / n**3) for count in counts[:2]])


def test_a_closed_form_that_cancels():
    model = "p(1) = (2+t)/4; p(2) = (1-t)/2; p(3) = t/4; 0 < t < 1"
    estimates, _ = fitted(model, [1, 2, 3], [10**12, 10**12, 32], method="likelihood")
    root = mp.findroot(lambda t: 10**12 * t * (1 / (2 + t) - 1 / (1 - t)) + 32, 0)
    assert estimates == near([root])


def test_an_extreme_keeps_its_standard_error_at_any_scale():
    (shape, scale), (_, se) = fitted("Pareto(shape=a, scale=s)", 1e30 * (40 + SPREAD), method="likelihood")
    power = 10 * shape  # The smallest value is Pareto too.
    assert se == pytest.approx(scale / (power - 1) * np.sqrt(power / (power - 2)), rel=1e-7)


@pytest.mark.parametrize(
    ("model", "value"), [("Zeta(s)", 1), ("Gamma(shape=a, rate=b)", 0.5), ("Pareto(shape=a, scale=s)", 0.5)]
)
def test_rounding_makes_no_peak(model, value):
    with pytest.raises(symstat.SymstatError) as refusal:
        symstat.fit(model, [value, value], method="likelihood")
    assert refusal.value.code == "no-solution"


def test_a_module_owns_up_to_digits_that_a_target_lost():
    fit = exported("Cauchy(location=mu)", method="likelihood", targets=["1 - cos(mu/10^6)"])
    assert "Rounding leaves only" in fit([1, 2, 4])["notes"][0]


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("F(x) = 1 - exp(-a*(exp(b*x)-1)); x > 0; a > 0; b > 0", [0.1, 0.1, 0.2, 9]),  # The hazard cannot fall.
        ("Zeta(s)", [1, 1, 1]),
    ],
)
def test_no_solution_far_out(model, data):
    with pytest.raises(symstat.SymstatError) as refusal:
        symstat.fit(model, data)
    assert refusal.value.code == "no-solution"
