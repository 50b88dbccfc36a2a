"""The numbers that a solution takes from the data: means, central moments and extremes, with their sums."""

from dataclasses import dataclass

import numpy as np
from sympy import Add, Expr, Rational, Symbol

from symstat.document.symbols import Observed, SampleMax, SampleMean, SampleMin, SampleSum
from symstat.estimation.working.names import Names
from symstat.numeric.compiling import vectorised
from symstat.numeric.record import Fit
from symstat.numeric.runtime.samples import Rows, frequencies
from symstat.numeric.working.rounding import as_typed

_MOST_ROWS_ADDED_EXACTLY = 2000


@dataclass(frozen=True)
class Taken:
    """One number from the data."""

    key: Expr
    """What stands for it in the estimators."""
    name: Expr
    value: Rational
    statistic: Expr | None = None
    """None for the largest or smallest value."""
    order: int = 1
    is_exact: bool = False
    averaged: bool = True


def few_rows(fit: Fit, most: int) -> Rows | None:
    """The data, unless there are more rows than that."""
    if fit.data.sample.rows is None:
        return None
    rows = fit.data.arrays()
    return rows if len(rows[0]) <= most else None


def exact_sum(fit: Fit, statistic: Expr) -> Rational | None:
    """Of a polynomial over the data as they were typed."""
    x, rows = fit.model.variable, few_rows(fit, _MOST_ROWS_ADDED_EXACTLY)
    if rows is None or not statistic.replace(lambda part: part.func.__name__ == "Abs", lambda part: x).is_polynomial(x):
        return None
    pairs = zip(*frequencies(*rows), strict=True)
    total = Add(*(int(count) * statistic.xreplace({x: as_typed(value)}) for value, count in pairs))
    return total if total.is_Rational else None


@np.errstate(all="ignore")
def taken_from_data(fit: Fit) -> list[Taken]:
    return _in_closed_forms(fit) if fit.program.closed or fit.program.derivation is None else _summaries(fit)


def _summaries(fit: Fit) -> list[Taken]:
    derivation, data, taken = fit.program.derivation, fit.data, []
    names = Names(derivation)
    for summary, (index, order) in zip(derivation.summaries, fit.program.settings["summaries"], strict=True):
        statistic, sums = summary.statistic, data.sample.sums[index]
        total = exact_sum(fit, statistic)
        if total is not None and order > 1:
            total = exact_sum(fit, (statistic - total / fit.n) ** order)
        computed = (sums.mean if order == 1 else sums.central_moment(order))[data.position]
        if total is None and not np.isfinite(computed):
            return []
        value = as_typed(computed) if total is None else total / fit.n
        name = Observed(names.sample(summary.symbol))
        taken.append(Taken(summary.symbol, name, value, statistic, order, total is not None))
    return taken


def _in_closed_forms(fit: Fit) -> list[Taken]:
    x, data, taken = fit.model.variable, fit.data, []
    nodes = {
        node for form in fit.program.closed.values() for node in form.atoms(SampleMean, SampleSum, SampleMax, SampleMin)
    }
    for node in sorted(nodes, key=lambda node: (node.count(Symbol), str(node))):
        if isinstance(node, SampleMax | SampleMin):
            extreme = (data.sample.highest if isinstance(node, SampleMax) else data.sample.lowest)[data.position]
            taken.append(Taken(node, Observed(node), as_typed(extreme), is_exact=True))
            continue
        statistic = node.args[0].xreplace({each.key: each.value for each in taken})
        if statistic.free_symbols != {x} or data.sample.rows is None:
            continue
        total = exact = exact_sum(fit, statistic)
        if total is None:
            values, counts = data.arrays()
            total = as_typed(np.sum(vectorised([x], [statistic])(values)[0] * (1 if counts is None else counts)))
        averaged = isinstance(node, SampleMean)
        value = total / fit.n if averaged else total
        taken.append(Taken(node, Observed(node), value, node.args[0], 1, exact is not None, averaged))
    return taken
