"""The part of a solution that finds standard errors by the delta method."""

from itertools import combinations_with_replacement

from sympy import Derivative, Expr, ImmutableMatrix, Symbol

from symstat.algebra.rational import size
from symstat.algebra.slopes import slope
from symstat.algebra.tidy import replaced, tidy
from symstat.document.steps import Chain, Link, Step, step
from symstat.document.symbols import (
    Applied,
    Covariance,
    Expect,
    Hat,
    Over,
    Plus,
    Raised,
    SampleMean,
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
_LONGEST_FORMULA = 150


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
    return names.chain(StandardError(Hat(estimate.target.shown)), *working, formula, answer=True)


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
        return names.chain(head, derivation.spread[i, j])  # worked with the moments
    named = difference(*(Expect(each.statistic, x) for each in (product, first, second)))
    values = difference(product.value, first.value, second.value) if first.value and second.value else None
    return names.chain(head, named, values, derivation.spread[i, j])


def _one_unknown(names: Names, estimate: Estimate) -> Step:
    derivation, x, n = names.derivation, names.x, names.n
    (unknown,), (moment,), (summary,) = names.model.unknowns, derivation.moments, derivation.summaries
    g, m = names.free("g", "h", "G"), Symbol(names.free("m", "u", "y").name, real=True)
    mean, variance = names.mean(moment.statistic), names.variance(moment.statistic)
    sample_mean, spread = SampleMean(moment.statistic, x, n), derivation.spread[0, 0]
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
        "conditions": estimate.conditions,
        "plugged_in": estimate.n_variance.has(unknown),
        "error": standard_error(names, estimate),
    }
    derivative = None if estimate.centred is None else tidy(slope(estimate.centred, summary.symbol), derivation.region)
    product = Times(Raised(weight, 2), tidy(spread / n, derivation.region))
    if derivative is not None and not derivative.has(summary.symbol):
        scaled = Variance(sample_mean, x) if weight**2 == 1 else Times(Raised(weight, 2), Variance(sample_mean, x))
        links = (scaled, Over(variance, n) if weight**2 == 1 else product, result)
        working = names.chain(head, *links, where=where)
        return step("errors.linear", identity=estimate.centred == summary.symbol, variance=working, **shared)

    def in_m(formula: Expr) -> Expr:
        return replaced(formula, {summary.symbol: m})

    if derivative is not None and size(derivative) <= _LONGEST_SLOPE:
        found = step(
            "errors.slope_of_estimator",
            formula=names.chain(Applied(g, 1, m), in_m(derivative), where=where),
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


def _several_unknowns(names: Names, estimates: list[Estimate]) -> Step:
    derivation, delta = names.derivation, names.derivation.delta
    positions = range(len(estimates))
    j, d, sigma = names.free("J", "G"), names.free("D", "H"), names.free("Sigma", "Omega")
    jacobian, weights, covariance = delta.jacobian(), delta.weights(positions), derivation.n_covariance
    where = {j: weights, d: jacobian, sigma: derivation.spread}
    short = all(map(is_short, estimates))

    def matrix(head: Expr, value: ImmutableMatrix, *working: Expr, answer: bool = False) -> Step:
        if max(sum(map(size, value.row(row))) for row in positions) <= _WIDEST_MATRIX:
            return step("errors.matrix", whole=names.chain(head, *working, value, answer=answer, where=where))
        entries = [(row, column) for row in positions for column in positions]
        symmetric = value == value.T
        letter = head.name if head.is_Symbol else names.free("V", "W", "K").name
        named = {Symbol(f"{letter}_{r + 1}{c + 1}"): value[r, c] for r, c in entries if r <= c or not symmetric}
        return step(
            "errors.entries",
            head=names.chain(head, *working, where=where) if working else head,
            entries=tuple(names.chain(name, entry, where=named) for name, entry in named.items()),
            symmetric=symmetric,
        )

    halfway = delta.weighted_spread(positions) if short else None
    narrow = halfway is not None and max(sum(map(size, halfway.row(row))) for row in positions) <= _WIDEST_MATRIX
    sandwich = Times(j, sigma, Transposed(j))
    return step(
        "errors.several_unknowns",
        unknowns=names.model.unknowns,
        statistics=tuple(Expect(moment.statistic, names.x) for moment in derivation.moments),
        sample_means=tuple(SampleMean(moment.statistic, names.x, names.n) for moment in derivation.moments),
        letters={"j": j, "d": d, "sigma": sigma, "n": names.n, "sandwich": sandwich},
        spread=tuple(_spread_entry(names, *pair) for pair in combinations_with_replacement(positions, 2)),
        jacobian=matrix(d, jacobian),
        weights=matrix(j, weights, Raised(d, -1)) if sum(map(size, weights)) <= 2 * _LONGEST_FORMULA else None,
        halfway=matrix(Times(j, sigma), halfway) if narrow else None,
        covariance=matrix(sandwich, covariance, answer=True) if short else None,
        errors=tuple(standard_error(names, estimate) for estimate in estimates) if short else (),
        conditions=tuple(dict.fromkeys(condition for each in estimates for condition in each.conditions)),
        correlation=derivation.region.sign(covariance[0, 1]) if short and len(estimates) == 2 else None,
    )
