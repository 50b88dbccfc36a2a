"""Derive random valid models and compare every result with SciPy's distributions and quadrature.

A model is a kernel under a shift, scale, power, truncation or mixture, with some of its constants unknown.

    python benchmarks/random_models.py [COUNT [FIRST_SEED]]
"""

import random
import re
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import inf

import numpy as np
from scipy import integrate, stats

import symstat
from symstat.algebra.evaluate import float_at, true_at

RANGES = {"positive": (0.8, 4), "share": (0.15, 0.85), "real": (-2, 3), "tail": (1.2, 14)}
FAR = {
    "positive": lambda u: 2 * 12**u,
    "share": lambda u: 0.5 + 0.49 * u,
    "real": lambda u: 10 * u,
    "tail": lambda u: 4 * 12**u,
}
"""From (-1, 1) to a wide range of each kind of constant."""
LIMITS = {"positive": "{0} > 0", "share": "0 < {0} < 1", "tail": "{0} > 0", "real": None}


@dataclass(frozen=True)
class Kernel:
    """A formula in `y` and its constants, beside SciPy's version of the same distribution."""

    formula: str
    lower: float
    upper: float
    constants: dict[str, str]
    frozen: Callable
    cdf: str | None = None
    tail: Callable = lambda **_: inf
    """Moments exist below this order."""


POSITIVE, TAIL, SHARE = {"a": "positive"}, {"a": "tail"}, {"a": "share"}
DENSITIES = [
    Kernel("exp(-y)", 0, inf, {}, stats.expon, "1-exp(-y)"),
    Kernel("y^(a-1)*exp(-y)/Gamma(a)", 0, inf, POSITIVE, lambda a: stats.gamma(a)),
    Kernel("a*y^(a-1)*exp(-y^a)", 0, inf, POSITIVE, lambda a: stats.weibull_min(a), "1-exp(-y^a)"),
    Kernel("y*exp(-y^2/2)", 0, inf, {}, stats.rayleigh, "1-exp(-y^2/2)"),
    Kernel("sqrt(2/pi)*exp(-y^2/2)", 0, inf, {}, stats.halfnorm),
    Kernel("sqrt(2/pi)*y^2*exp(-y^2/2)", 0, inf, {}, stats.maxwell),
    Kernel("exp(-log(y)^2/(2*a^2))/(y*a*sqrt(2*pi))", 0, inf, SHARE, lambda a: stats.lognorm(a)),
    Kernel("exp(-(y-a)^2/(2*y*a^2))/sqrt(2*pi*y^3)", 0, inf, SHARE, lambda a: stats.invgauss(a)),
    Kernel("2*exp(-y)/(1+exp(-y))^2", 0, inf, {}, stats.halflogistic),
    Kernel("a*(1-exp(-y))^(a-1)*exp(-y)", 0, inf, POSITIVE, lambda a: stats.exponweib(a, 1), "(1-exp(-y))^a"),
    Kernel("y^(-a-1)*exp(-1/y)/Gamma(a)", 0, inf, TAIL, lambda a: stats.invgamma(a), tail=lambda a: a),
    Kernel("a/(1+y)^(a+1)", 0, inf, TAIL, lambda a: stats.lomax(a), "1-(1+y)^(-a)", lambda a: a),
    Kernel("a*y^(a-1)/(1+y^a)^2", 0, inf, TAIL, lambda a: stats.fisk(a), "y^a/(1+y^a)", lambda a: a),
    Kernel("a*y^(-a-1)*exp(-y^(-a))", 0, inf, TAIL, lambda a: stats.invweibull(a), tail=lambda a: a),
    Kernel(
        "y^(b-1)*(1+y)^(-a-b)/B(a,b)",
        0,
        inf,
        TAIL | {"b": "positive"},
        lambda a, b: stats.betaprime(b, a),
        tail=lambda a, b: a,
    ),
    Kernel("a/y^(a+1)", 1, inf, TAIL, lambda a: stats.pareto(a), "1-y^(-a)", lambda a: a),
    Kernel("1", 0, 1, {}, stats.uniform, "y"),
    Kernel("a*y^(a-1)", 0, 1, POSITIVE, lambda a: stats.powerlaw(a), "y^a"),
    Kernel("a*(1-y)^(a-1)", 0, 1, POSITIVE, lambda a: stats.beta(1, a), "1-(1-y)^a"),
    Kernel("y^(a-1)*(1-y)^(b-1)/B(a,b)", 0, 1, POSITIVE | {"b": "positive"}, lambda a, b: stats.beta(a, b)),
    Kernel("2*sqrt(1-y^2)/pi", -1, 1, {}, stats.semicircular),
    Kernel("1-abs(y)", -1, 1, {}, lambda: stats.triang(0.5, -1, 2)),
    Kernel("(1+cos(pi*y))/2", -1, 1, {}, lambda: stats.cosine(scale=1 / np.pi)),
    Kernel("exp(-y^2/2)/sqrt(2*pi)", -inf, inf, {}, stats.norm),
    Kernel("exp(-abs(y))/2", -inf, inf, {}, stats.laplace),
    Kernel("exp(-y)/(1+exp(-y))^2", -inf, inf, {}, stats.logistic),
    Kernel("exp(-y-exp(-y))", -inf, inf, {}, stats.gumbel_r),
    Kernel("1/(pi*cosh(y))", -inf, inf, {}, stats.hypsecant),
    Kernel("(1+y^2/a)^(-(a+1)/2)/(sqrt(a)*B(1/2,a/2))", -inf, inf, TAIL, lambda a: stats.t(a), tail=lambda a: a),
]
MASSES = [
    Kernel("exp(-a)*a^y/y!", 0, inf, POSITIVE, lambda a: stats.poisson(a)),
    Kernel("a*(1-a)^y", 0, inf, SHARE, lambda a: stats.nbinom(1, a)),
    Kernel("(1-exp(-a))*exp(-a*y)", 0, inf, SHARE, lambda a: stats.planck(a)),
    Kernel("choose(y+b-1,y)*a^b*(1-a)^y", 0, inf, SHARE | {"b": "positive"}, lambda a, b: stats.nbinom(b, a)),
    Kernel("choose(7,y)*a^y*(1-a)^(7-y)", 0, 7, SHARE, lambda a: stats.binom(7, a)),
    Kernel(
        "choose(9,y)*B(y+a,9-y+b)/B(a,b)", 0, 9, POSITIVE | {"b": "positive"}, lambda a, b: stats.betabinom(9, a, b)
    ),
    Kernel("-a^y/(y*log(1-a))", 1, inf, SHARE, lambda a: stats.logser(a)),
    Kernel("a*B(y,a+1)", 1, inf, TAIL, lambda a: stats.yulesimon(a), tail=lambda a: a),
]


@dataclass
class Draft:
    """A model with named constants. `mean(g, values)` is the expectation of `g`, from SciPy alone."""

    clauses: str = ""
    kinds: dict[str, str] = field(default_factory=dict)
    mean: Callable = None
    tail: Callable = None


def filled(formula, **parts):
    """The formula with each one-letter name replaced by a bracketed part."""
    return re.sub(r"\b[a-z]\b", lambda name: f"({parts[name[0]]})" if name[0] in parts else name[0], formula)


def area(function, lower, upper):
    cuts = [lower, *(cut for cut in (-1, 0, 0.5, 1, 3) if lower < cut < upper), upper]
    pairs = pairwise(cuts)
    return sum(integrate.quad(function, *pair, epsabs=1e-13, epsrel=1e-11, limit=200)[0] for pair in pairs)


def renamed(kernel, suffix):
    """The kernel's constants under names of their own, and a way to read them back."""
    names = {name: {"": name, "2": {"a": "c", "b": "d"}[name]}[suffix] for name in kernel.constants}
    kinds = {names[name]: kind for name, kind in kernel.constants.items()}
    return names, kinds, lambda values: {name: values[names[name]] for name in names}


def density_part(kernel, power, suffix, ends):
    """`s Y^power`, with `Y` kept between the ends: its density in `x`, its constants, expectations and tail."""
    names, kinds, read = renamed(kernel, suffix)
    scale = "s" if not suffix else "r"
    y = f"x/{scale}" if power == 1 else f"(x/{scale})^({1 / power})"
    change = f"1/{scale}" if power == 1 else f"({abs(1 / power)})*(x/{scale})^({1 / power - 1})/{scale}"
    formula = f"({filled(kernel.formula, y=y, **names)})*{change}"
    if ends != (kernel.lower, kernel.upper):
        top = "1" if ends[1] == kernel.upper else filled(kernel.cdf, y=ends[1], **names)
        bottom = "0" if ends[0] == kernel.lower else filled(kernel.cdf, y=ends[0], **names)
        formula += f"/(({top})-({bottom}))"

    def mean(g, values):
        frozen = kernel.frozen(**read(values))
        weight = frozen.cdf(float(ends[1])) - frozen.cdf(float(ends[0]))
        pdf = frozen.dist._pdf if not frozen.kwds and len(frozen.args) == frozen.dist.numargs else None

        def integrand(y):
            height = float(pdf(np.float64(y), *frozen.args) if pdf else frozen.pdf(y))
            return g(values[scale] * y ** float(power)) * height if height > 0 else 0

        return area(integrand, *map(float, ends)) / weight

    return (
        formula,
        kinds | {scale: "positive"},
        mean,
        lambda v: kernel.tail(**read(v)) / power if ends[1] == inf else inf,
    )


def random_density(generator):
    kernel = generator.choice(DENSITIES)
    ends = (kernel.lower, kernel.upper)
    power = Fraction(generator.choice((1, 1, 1, 2, Fraction(1, 2), Fraction(1, 3))) if ends[0] >= 0 else 1)
    if kernel.cdf and generator.random() < 0.3:
        cut = Fraction(1, 2) if ends[1] == 1 else Fraction(2)
        ends = generator.choice(((ends[0], cut), (cut, ends[1])))
    formula, kinds, mean, tail = density_part(kernel, power, "", ends)
    alike = [each for each in DENSITIES if (each.lower, each.upper) == ends and ends[1] == inf and ends[0] <= 0]
    if alike and generator.random() < 0.25:
        other = density_part(generator.choice(alike), Fraction(1), "2", ends)
        formula, kinds = f"w*{formula} + (1-w)*{other[0]}", kinds | other[1] | {"w": "share"}
        first_mean, first_tail = mean, tail

        def mean(g, values):
            return values["w"] * first_mean(g, values) + (1 - values["w"]) * other[2](g, values)

        def tail(values):
            return min(first_tail(values), other[3](values))

    bounds = [None if abs(end) == inf else f"s*({end})^({power})" for end in ends]
    if generator.random() < 0.4:
        unshifted, kinds = mean, kinds | {"m": "real"}
        formula, bounds = filled(formula, x="x-m"), [bound and f"m+{bound}" for bound in bounds]

        def mean(g, values):
            return unshifted(lambda x: g(x + values["m"]), values)

    support = " < ".join(filter(None, (bounds[0], "x", bounds[1]))) if any(bounds) else "x real"
    return Draft(f"f(x) = {formula}; {support}", kinds, mean, tail)


def mass_part(kernel, suffix, shift):
    names, kinds, read = renamed(kernel, suffix)

    def mean(g, values, first=kernel.lower):
        steps = np.arange(first, min(kernel.upper, 300_000 if kernel.tail(**read(values)) < inf else 900) + 1.0)
        return float(np.sum(g(steps + shift) * kernel.frozen(**read(values)).pmf(steps)))

    return filled(kernel.formula, y=f"x-({shift})", **names), kinds, mean, lambda values: kernel.tail(**read(values))


def random_mass(generator):
    kernel, shift = generator.choice(MASSES), generator.choice((0, 0, 0, 1, 2, -1))
    formula, kinds, plain, tail = mass_part(kernel, "", shift)
    first, extra, mean = kernel.lower + shift, "", plain
    at_first = filled(formula, x=first)
    change = generator.choice(("none", "truncated", "inflated", "mixed"))
    if change == "truncated":
        formula, first = f"{formula}/(1-({at_first}))", first + 1

        def mean(g, values):
            return plain(g, values, kernel.lower + 1) / plain(np.ones_like, values, kernel.lower + 1)

    elif change == "inflated":
        kinds, extra, peak = kinds | {"w": "share"}, f"p({first}) = w + (1-w)*({at_first}); ", float(first)
        formula, first = f"(1-w)*({formula})", first + 1

        def mean(g, values):
            return values["w"] * g(peak) + (1 - values["w"]) * plain(g, values)

    elif change == "mixed" and kernel.tail(**dict.fromkeys(kernel.constants, 1)) == inf:
        alike = [each for each in MASSES[:-1] if (each.lower, each.upper) == (kernel.lower, kernel.upper)]
        other = mass_part(generator.choice(alike), "2", shift)
        formula, kinds = f"w*({formula}) + (1-w)*({other[0]})", kinds | other[1] | {"w": "share"}

        def mean(g, values):
            return values["w"] * plain(g, values) + (1 - values["w"]) * other[2](g, values)

    last = "" if kernel.upper == inf else f",{kernel.upper + shift}"
    return Draft(f"{extra}p(x) = {formula} for x = {first},{first + 1},...{last}", kinds, mean, tail)


def random_model(seed):
    """The model's text, its draft, the true values of all constants, and the names of the unknown ones."""
    generator = random.Random(seed)
    draft = (random_mass if generator.random() < 0.3 else random_density)(generator)
    unknown = sorted(generator.sample(sorted(draft.kinds), min(len(draft.kinds), generator.choice((1, 1, 2)))))
    values, numerals = {}, {}
    for name, kind in draft.kinds.items():
        values[name] = generator.uniform(*RANGES[kind])
        if name not in unknown:
            denominator = 5 if kind == "share" else generator.choice((1, 1, 2))
            numerals[name] = Fraction(round(values[name] * denominator) or 1, denominator)
            values[name] = float(numerals[name])
    ranges = [LIMITS[draft.kinds[name]].format(name) for name in unknown if LIMITS[draft.kinds[name]]]
    return "; ".join((filled(draft.clauses, **numerals), *ranges)), draft, values, unknown


def faults(derivation, draft, values, unknown):
    """What the derivation gets wrong at the true values."""
    x, tail = derivation.model.variable, draft.tail(values)
    point = {symbol: values[symbol.name] for symbol in derivation.model.unknowns}
    orders = [int(moment.statistic.as_coeff_exponent(x)[1]) for moment in derivation.moments]

    def moment(order, at=values):
        return draft.mean(lambda x: x**order, at)

    def differ(expression, at, due, tolerance, scale=0):
        found = float_at(expression, at)
        return found is None or abs(found - due) > tolerance * (abs(due) + scale)

    for order, found in zip(orders, derivation.moments, strict=True):
        if all(true_at(each, point) for each in found.conditions) != (order < tail):
            yield f"E[X^{order}] is said to need {found.conditions}"
        elif order < tail - 2 and differ(found.value, point, moment(order), 1e-7, 1e-3):
            yield f"E[X^{order}] is not {found.value}"
    if max(orders) > tail - 2:
        return
    means = dict(zip(derivation.means, map(moment, orders), strict=True))
    for name in unknown:
        estimate = derivation.estimates[name]
        if estimate.estimator is not None and differ(estimate.estimator, means, values[name], 1e-5, 0.1):
            yield f"{name} is not estimated by {estimate.estimator}"
        finite = estimate.n_variance is not None and all(true_at(each, point) for each in estimate.conditions)
        if len(unknown) == 1 and finite != (2 * max(orders) < tail):
            yield f"the variance of {name} is said to need {estimate.conditions}"
    if 2 * max(orders) > tail - 2:
        return
    step = 1e-4
    slopes = [
        [
            (moment(k, values | {n: values[n] + step}) - moment(k, values | {n: values[n] - step})) / (2 * step)
            for n in unknown
        ]
        for k in orders
    ]
    spread = [[moment(j + k) - moment(j) * moment(k) for k in orders] for j in orders]
    inverse = np.linalg.inv(slopes)
    for name, due in zip(unknown, np.diag(inverse @ spread @ inverse.T), strict=True):
        found = derivation.estimates[name].n_variance
        if found is None or differ(found, point, due, 1e-4 + 1e-6 * np.linalg.cond(slopes)):
            yield f"n times the variance of {name} is {due}, not {found}"


def is_seen_to_fold(draft, values, unknown):
    """Whether the lowest moments that vary have a Jacobian that is singular everywhere, or takes both signs."""
    generator, signs = random.Random(0), set()

    def slopes(order, at):
        moved = ([at | {name: at[name] + side * 1e-5 * abs(at[name])} for side in (1, -1)] for name in unknown)
        return [draft.mean(lambda x: x**order, up) - draft.mean(lambda x: x**order, down) for up, down in moved]

    orders = [order for order in range(1, 7) if max(map(abs, slopes(order, values))) > 1e-11][: len(unknown)]
    if len(orders) < len(unknown):
        return True
    for _ in range(300):
        at = values | {name: FAR[draft.kinds[name]](generator.uniform(-1, 1)) for name in unknown}
        if draft.tail(at) > max(orders) + 0.5:
            matrix = np.array([slopes(order, at) for order in orders])
            size = np.linalg.det(matrix) / np.prod(np.linalg.norm(matrix, axis=1))
            signs |= {np.sign(size) if abs(size) > 1e-6 else 0} if np.isfinite(size) else set()
        if signs >= {1, -1}:
            return True
    return signs == {0}


def verdict(seed):
    """`right`, `rightly refused`, `WRONG` or the code of a refusal; then the details, the routes and the seconds."""
    text, draft, values, unknown = random_model(seed)
    started = time.perf_counter()
    try:
        derivation = symstat.derive(text)
        derivation.to_dict()
    except symstat.SymstatError as error:
        seconds = time.perf_counter() - started
        outcome = "right" if error.code == "no-moment" and draft.tail(values) <= 2 * len(unknown) else error.code
        with warnings.catch_warnings(action="ignore"):
            if error.code == "not-identified" and is_seen_to_fold(draft, values, unknown):
                outcome = "rightly refused"
        return outcome, f"{text}\n    {error}", (), seconds
    seconds = time.perf_counter() - started
    with warnings.catch_warnings(action="ignore"):
        found = list(faults(derivation, draft, values, unknown))
    routes = {moment.route for moment in derivation.moments}
    return "WRONG" if found else "right", "\n    ".join((text, str(values), *found)), routes, seconds


def main(count=500, first=0):
    verdicts, routes, times = Counter(), Counter(), []
    for seed in range(first, first + count):
        outcome, details, taken, seconds = verdict(seed)
        verdicts[outcome] += 1
        routes.update(taken)
        times.append(seconds)
        if not outcome.startswith("right") or seconds > 2 or set(taken) - {"rule"}:
            print(f"{seed} {outcome} {seconds:.1f}s {', '.join(taken)}: {details[:700]}", file=sys.stderr, flush=True)
    settled = [verdicts[outcome] for outcome in ("right", "rightly refused", "WRONG")]
    print("| random models | right | rightly refused | wrong | other refusals | beyond the rules | median | slowest |")
    print("| --- " * 8 + "|")
    figures = (count, *settled, count - sum(settled), routes["sympy"] + routes["numeric"])
    print(f"| {' | '.join(map(str, figures))} | {np.median(times) * 1000:.0f} ms | {max(times):.1f} s |")
    return verdicts["WRONG"] > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
