"""Search for two different parameter points that give the same values: proof that a model is not identified."""

from collections.abc import Sequence

import numpy as np
from sympy import Expr, Symbol

from symstat.algebra.evaluate import float_at
from symstat.algebra.region import Region
from symstat.algebra.slopes import slope

_STARTS = 8
_ITERATIONS = 40
_HALVINGS = 8


def has_twin(values: Sequence[Expr], unknowns: Sequence[Symbol], region: Region, wall: Expr) -> bool:
    """Whether Newton's method, started beyond the zeros of `wall`, finds another point with the same values."""
    points = [{symbol: float(value) for symbol, value in point.items()} for point in region.points(4 * _STARTS)]
    sides = [[point for point in points if side * (float_at(wall, point) or 0) > 0] for side in (1, -1)]
    slopes = [slope(value, unknown) for value in values for unknown in unknowns]

    def at(expressions: Sequence[Expr], point: dict[Symbol, float]) -> np.ndarray:
        return np.array([float_at(expression, point) for expression in expressions], dtype=float)

    for origin, start in zip(sides[0][:_STARTS], sides[1], strict=False):
        wanted = at(values, origin)
        scale = np.maximum(abs(wanted), 1e-3)
        point = origin | {unknown: start[unknown] for unknown in unknowns}
        for _ in range(_ITERATIONS):
            miss, jacobian = (at(values, point) - wanted) / scale, at(slopes, point).reshape(len(values), -1)
            if not (np.isfinite(miss).all() and np.isfinite(jacobian).all()):
                break
            if abs(miss).max() < 1e-13:
                if max(abs(point[unknown] - origin[unknown]) for unknown in unknowns) > 0.01 and region.contains(point):
                    return True
                break
            move = np.linalg.lstsq(jacobian / scale[:, None], -miss)[0]
            trials = (
                point
                | {unknown: point[unknown] + float(step) / 2**k for unknown, step in zip(unknowns, move, strict=True)}
                for k in range(_HALVINGS)
            )
            if (inside := next((trial for trial in trials if region.contains(trial)), None)) is None:
                break
            point = inside
    return False
