"""Whether the expectations of some statistics pin down the unknowns."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr, Symbol

from symstat.algebra.evaluate import value_at
from symstat.algebra.matrices import determinant
from symstat.algebra.polynomials import factors_of
from symstat.algebra.region import Region
from symstat.algebra.rewriting import in_one_ring
from symstat.algebra.slopes import slope
from symstat.algebra.text import as_text
from symstat.algebra.tidy import factored
from symstat.errors import SymstatError
from symstat.moments.record import Expectation

_DIGITS = 14


def depends_on(moment: Expectation, unknowns: Sequence[Symbol]) -> bool:
    return moment.value is not None and bool(moment.value.has(*unknowns))


def independent(values: Sequence[Expr], unknowns: Sequence[Symbol], region: Region) -> bool:
    """Whether no value is a function of the others: the Jacobian has full rank somewhere."""
    if not values[-1].has(*unknowns):
        return False
    computed = False
    for point in region.points(3):
        rows = [[value_at(slope(value, unknown), point, _DIGITS) for unknown in unknowns] for value in values]
        if all(entry is not None for row in rows for entry in row):
            if _full_rank(rows):
                return True
            computed = True
    if not computed:
        raise SymstatError(
            "limit", f"The slope of {as_text(values[-1])} could not be computed, so it cannot be matched."
        )
    return False


def _full_rank(rows: list[list[Any]]) -> bool:
    scales = [max(abs(entry) for entry in row) for row in rows]
    for index, scale in enumerate(scales):
        pivot = max(rows[index], key=abs)
        if abs(pivot) <= 1e-11 * scale:
            return False
        column = rows[index].index(pivot)
        for later in range(index + 1, len(rows)):
            ratio = rows[later][column] / pivot
            rows[later] = [entry - ratio * above for entry, above in zip(rows[later], rows[index], strict=True)]
    return True


def folding(values: Sequence[Expr], unknowns: Sequence[Symbol], region: Region) -> Expr | None:
    """An expression across whose zeros the map from the unknowns to the values doubles back, if it does.

    A continuous one-to-one map on a connected region keeps its orientation, so a Jacobian determinant that changes
    sign shows that different parameters give the same values. Swapping a mixture's labels keeps the orientation, so
    where the determinant only touches zero, such a pair is searched for.
    """
    count = len(unknowns)
    ring, entries = in_one_ring([slope(value, unknown) for value in values for unknown in unknowns], region)
    ratio = determinant(ring, [entries[start : start + count] for start in range(0, len(entries), count)])
    factors = [each for side in (ratio.top, ratio.bottom) for each in factors_of(side)[1]]
    parts = [(factored(ring, ring.whole(factor), region), power % 2) for factor, power in factors]
    # A sign that depends only on known constants is fixed in any one problem.
    changing = [(part, odd) for part, odd in parts if part.has(*unknowns) and not region.apparent_sign(part)]
    fold = sympy.Mul(*(part for part, odd in changing if odd))
    if fold != 1 and not (fold.is_Mul and region.apparent_sign(fold)):
        return fold
    if not changing or count == 1:
        return None
    from symstat.estimation.twins import has_twin

    return next((part for part, _ in changing if has_twin(values, unknowns, region, part)), None)
