"""The part of a solution that finds standard errors by the delta method."""

from itertools import combinations_with_replacement

from sympy import Derivative, Expr, ImmutableMatrix, Symbol, polygamma

from symstat.algebra.rational import is_rational, size
from symstat.algebra.slopes import slope
from symstat.algebra.tidy import replaced, tidy
from symstat.document.steps import Chain, Link, Step, step
from symstat.document.symbols import (
    Applied,
    Bracketed,
    Covariance,
    Expect,
    Hat,
    Over,
    Plus,
    Raised,
    StandardError,
    Times,
    Transposed,
    Variance,
)
from symstat.estimation.record import Estimate
from symstat.estimation.working.names import Names

_LONGEST_SLOPE = 16
"""Past this size, differentiating the moment is less work than differentiating the estimator."""
_WIDEST_MATRIX = 56
_LONGEST_FORMULA = 110


def standard_error_part(names: Names) -> Step:
    derivation = names.derivation
    estimates = [derivation.estimates[unknown.name] for unknown in names.model.unknowns]
    if all(estimate.n_variance is None for estimate in estimates) or derivation.spread is None:
        missing = next((each for each in derivation.delta.products.values() if each.value is None), None)
        return step(
            "errors.infinite",
            moment=missing and Expect(missing.statistic, names.x),
            without=tuple(Hat(each.target.shown) for each in estimates if each.n_variance is None),
            answers=tuple(standard_error(names, each) for each in estimates if each.n_variance is not None),
        )
    return _one_unknown(names, estimates[0]) if len(estimates) == 1 else _several_unknowns(names, estimates)


def standard_error(names: Names, estimate: Estimate, *working: Expr) -> Chain:
    formula = names.sample(names.standard_error(estimate))
    return names.chain(StandardError(names.estimator(estimate.target)), *working, formula, answer=True)


def is_short(estimate: Estimate) -> bool:
    """Whether the standard error is worth writing out."""
    return estimate.n_variance is not None and size(estimate.n_variance) <= _LONGEST_FORMULA


def _spread_entry(names: Names, i: int, j: int) -> Chain:
    """A variance or covariance of the statistics, from the moments."""
    derivation, x = names.derivation, names.x
    first, second, product = derivation.moments[i], derivation.moments[j], derivation.delta.products[i, j]

    def difference(joint: Expr, one: Expr, other: Expr) -> Expr:
        return Plus(joint, -(Raised(one, 2) if i == j else Times(one, other)))

    head = Variance(first.statistic, x) if i == j else Covariance(first.statistic, second.statistic, x)
    if first.statistic == second.statistic == x:
        return names.chain(head, derivation.delta.spread_entry(i, j))  # worked with the moments
    named = difference(*(Expect(each.statistic, x) for each in (product, first, second)))
    values = difference(product.value, first.value, second.value)
    values = values if first.value and second.value and size(values) <= _WIDEST_MATRIX else None
    entry = derivation.delta.spread_entry(i, j)
    return names.chain(head, named, values, entry if values or size(entry) <= _WIDEST_MATRIX else None)


def _one_unknown(names: Names, estimate: Estimate) -> Step:
    derivation, x, n = names.derivation, names.x, names.n
    (unknown,), (moment,), (summary,) = names.model.unknowns, derivation.moments, derivation.summaries
    g, m = names.free("g", "h", "G"), Symbol(names.free("m", "u", "y").name, real=True)
    mean, variance = names.mean(moment.statistic), names.variance(moment.statistic)
    sample_mean, spread = names.sample_mean(moment.statistic), derivation.delta.spread_entry(0, 0)
    weight, slope_at_mean = derivation.delta.weights([0])[0, 0], Applied(g, 1, mean)
    head, result = Variance(Hat(unknown), x), Over(estimate.n_variance, n)
    result = tidy(estimate.n_variance / n, derivation.region) if is_short(estimate) else result
    where = {m: moment.value, slope_at_mean: weight, head: result, Variance(sample_mean, x): spread / n}
    where |= {Applied(g, 0, m): unknown, Applied(g, 1, m): weight}
    shared = {
        "estimator": Hat(unknown),
        "unknown": unknown,
        "sample_mean": sample_mean,
        "n": n,
        "spread": None if moment.statistic == x else _spread_entry(names, 0, 0),
        "of_mean": names.chain(Variance(sample_mean, x), Over(variance, n), where=where),
        "named": None if isinstance(variance, Variance) else names.chain(variance, Variance(moment.statistic, x)),
        "conditions": estimate.conditions,
        "plugged_in": result.has(unknown),
        "error": standard_error(names, estimate),
    }
    derivative = None if estimate.centred is None else tidy(slope(estimate.centred, summary.symbol), derivation.region)
    product = Times(tidy(weight**2, derivation.region), tidy(spread / n, derivation.region))
    if derivative is not None and not derivative.has(summary.symbol):
        scaled = Variance(sample_mean, x) if weight**2 == 1 else Times(weight**2, Variance(sample_mean, x))
        links = (scaled, Over(variance, n) if weight**2 == 1 else product, result)
        working = names.chain(head, *links, where=where)
        return step("errors.linear", identity=estimate.centred == summary.symbol, variance=working, **shared)

    def in_m(formula: Expr) -> Expr:
        return replaced(formula, {summary.symbol: m})

    if derivative is not None and size(derivative) <= _LONGEST_SLOPE * (1 if is_rational(derivative) else 2 / 3):
        by_rule = _quotient_rule(in_m(estimate.centred), m)
        found = step(
            "errors.slope_of_estimator",
            quotient_rule=by_rule is not None,
            formula=names.chain(Applied(g, 1, m), by_rule, in_m(derivative), where=where),
            mean=names.chain(mean, moment.value),
            value=names.chain(slope_at_mean, weight, where=where),
        )
    else:
        rate = Derivative(moment.value, unknown)
        found = step(
            "errors.slope_of_moment",
            g=g,
            mean=mean,
            unknown=unknown,
            digamma=_brings_digamma(names),
            rate=names.chain(rate, derivation.delta.jacobian()[0, 0]),
            value=names.chain(slope_at_mean, weight, where=where),
        )
    first_order = Link(Times(Raised(slope_at_mean, 2), Over(variance, n)), relation="≈")
    return step(
        "errors.one_unknown",
        g=g,
        mean=mean,
        function=estimate.centred and names.chain(Applied(g, 0, m), in_m(estimate.centred), where=where),
        slope=found,
        variance=names.chain(
            head, first_order, product if size(product) < _WIDEST_MATRIX else None, result, where=where
        ),
        **shared,
    )


def _quotient_rule(function: Expr, m: Symbol) -> Expr | None:
    top, bottom = function.as_numer_denom()
    if not (is_rational(function) and function.is_Mul and top.has(m) and bottom.has(m)):
        return None
    rising, falling = Times(slope(top, m), Bracketed(bottom)), Times(slope(bottom, m), top)
    return Over(Plus(rising if bottom.is_Add else Times(slope(top, m), bottom), -falling), Raised(bottom, 2))


def _brings_digamma(names: Names) -> bool:
    """Whether differentiating the moments brings in the digamma function for the first time."""
    derivation = names.derivation
    return derivation.delta.jacobian().has(polygamma) and not any(
        each.value and each.value.has(polygamma) for each in derivation.moments
    )


def _several_unknowns(names: Names, estimates: list[Estimate]) -> Step:
    derivation, delta = names.derivation, names.derivation.delta
    positions = range(len(estimates))
    j, d, sigma = names.free("J", "G"), names.free("D", "H"), names.free("Sigma", "Omega")
    jacobian, weights, covariance = delta.jacobian(), delta.weights(positions), derivation.n_covariance
    where = {j: weights, d: jacobian, sigma: derivation.spread}
    short = all(map(is_short, estimates))

    def shown(value: ImmutableMatrix, head: Expr, *working: Expr, answer: bool = False) -> Chain:
        return names.chain(head, *working, value, answer=answer, where=where)

    halfway = delta.weighted_spread(positions) if short else None
    narrow = halfway is not None and max(sum(map(size, halfway.row(row))) for row in positions) <= _WIDEST_MATRIX
    sandwich = Times(j, sigma, Transposed(j))
    return step(
        "errors.several_unknowns",
        unknowns=names.model.unknowns,
        statistics=tuple(names.mean(moment.statistic) for moment in derivation.moments),
        letters={"j": j, "d": d, "sigma": sigma, "n": names.n, "sandwich": sandwich},
        spread=tuple(_spread_entry(names, *pair) for pair in combinations_with_replacement(positions, 2)),
        digamma=_brings_digamma(names),
        jacobian=shown(jacobian, d),
        weights=shown(weights, j, Raised(d, -1))
        if sum(map(size, weights)) <= _LONGEST_FORMULA + _WIDEST_MATRIX
        else None,
        halfway=shown(halfway, Times(j, sigma)) if narrow else None,
        covariance=shown(covariance, sandwich, answer=True) if short else None,
        errors=tuple(standard_error(names, estimate) for estimate in estimates) if short else (),
        conditions=names.model.region.beyond(condition for each in estimates for condition in each.conditions),
        correlation=derivation.region.sign(delta.covariance(0, 1)) if short and len(estimates) == 2 else None,
    )
