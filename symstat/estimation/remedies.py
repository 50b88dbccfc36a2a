"""What to suggest where the usual moments do not exist or do not identify the unknowns."""

from itertools import combinations, pairwise

import sympy
from sympy import Expr, Mul

from symstat.algebra.evaluate import float_at, is_slow
from symstat.algebra.slopes import slope
from symstat.algebra.text import as_text
from symstat.algebra.tidy import tidy
from symstat.errors import SymstatError
from symstat.estimation.identification import folding, independent
from symstat.models.model import Model
from symstat.moments.expectation import expectation


def statistics_that_work(model: Model) -> tuple[Expr, ...]:
    """Slowly growing statistics that identify the unknowns, or none if the few that are tried do not."""
    x = model.variable
    if not x.is_positive:
        return ()
    found = []
    for statistic in (sympy.log(x), sympy.log(x) ** 2, 1 / x):
        try:
            moment = expectation(model, statistic)
        except SymstatError:
            break
        if moment.route != "rule":
            break  # a refusal should not wait for slow searches
        if moment.value is not None and not moment.conditions:
            found.append(moment)
        for moments in combinations(found, len(model.unknowns)):
            problem = [each.value for each in moments], model.unknowns, model.region
            if independent(*problem) and folding(*problem) is None:
                return tuple(each.statistic for each in moments)
    return ()


def one_side(model: Model, fold: Expr) -> str | None:
    """A range, ready to paste, that stays on one side of a zero of `fold`."""
    first = Mul.make_args(fold)[0]
    held = [unknown for unknown in model.unknowns if first.has(unknown)]
    for unknown in held:
        if not (rate := slope(first, unknown)).has(*held):
            bound = as_text(tidy(unknown - first / rate))
            return f"{unknown} > {bound}" if len(bound) < 40 else None
    if first.free_symbols != {held[0]} or is_slow(first):
        return None

    def is_positive(value: float) -> bool:
        return (float_at(first, {held[0]: value}) or 0) > 0

    places = sorted(
        float(point[held[0]]) for point in model.region.points(16, wide=True) + model.region.edge_points(16)
    )
    for low, high in (pair for pair in pairwise(places) if is_positive(pair[0]) != is_positive(pair[1])):
        for _ in range(30):
            middle = (low + high) / 2
            low, high = (middle, high) if is_positive(middle) == is_positive(low) else (low, middle)
        return f"{held[0]} > 0" if abs(low) < 1e-6 else f"{held[0]} < {low - abs(low) / 100:.3g}"
    return None
