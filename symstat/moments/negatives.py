"""Looking for a place where a density or a probability is negative."""

from collections.abc import Iterator
from math import inf, isinf

from sympy import Expr, Mul, Rational, Symbol, oo

from symstat.algebra.evaluate import float_at, value_at
from symstat.models.model import Model, Piece
from symstat.models.ranges import relation
from symstat.moments.floats import function_of

_NEAR_ENDS = (1e-5, 0.02, 0.98, 1 - 1e-5)
_SHARES = (*(k / 32 + 0.001 for k in range(1, 32)), *_NEAR_ENDS)
_COUNTS = (*range(12), 16, 25, 40, 100, 1000)


def negative_point(model: Model, piece: Piece) -> dict[Symbol, Expr] | None:
    """Parameters and a value at which the formula is negative or not real. None where there is none to be found."""
    x, region = model.variable, model.region
    varies = piece.formula.has(x)
    ends = [relation(x, ">=", piece.lower)] * (piece.lower is not -oo)
    ends += [relation(x, "<=", piece.upper)] * (piece.upper is not oo)
    joint = region.extended([x], ends) if varies else region
    doubtful = Mul(*(factor for factor in Mul.make_args(piece.formula) if joint.sign(factor, weak=True) != 1))
    if joint.sign(doubtful, weak=True) in (0, 1):
        return None
    moderate = region.points(2)
    others = region.points(4, wide=True) + region.edge_points(8 if doubtful.has(x) else 40) if region.symbols else []
    for parameters in moderate + others:
        places = _places(piece, parameters, bool(model.discrete)) if varies else [0.0]
        for place in _suspects(doubtful, x, parameters, places if doubtful.has(x) else places[:1]):
            point = {x: Rational(place), **parameters} if varies else parameters
            value = value_at(doubtful, point, 6)
            # Far out, no value may mean only that the numbers are too large to compute.
            if (value is None and parameters in moderate and abs(place) < 20) or (value or 0) < 0:
                return point
    return None


def _suspects(formula: Expr, x: Symbol, parameters: dict[Symbol, Expr], places: list[float]) -> Iterator[float]:
    """The places at which quick floats do not show the formula to be positive."""
    try:
        function = function_of(formula, x, parameters)
    except (ArithmeticError, ValueError):
        yield from places
        return
    for place in places:
        try:
            if not function(place) >= 0:
                yield place
        except (ArithmeticError, ValueError):
            yield place


def _places(piece: Piece, parameters: dict[Symbol, Expr], discrete: bool) -> list[float]:
    lower, upper = (
        default if (end := float_at(given, parameters)) is None else end
        for given, default in ((piece.lower, -inf), (piece.upper, inf))
    )
    if discrete:
        starts = [(lower, 1), (upper, -1)] if not (isinf(lower) and isinf(upper)) else [(0.0, 1), (0.0, -1)]
        places = [start + step * count for start, step in starts if not isinf(start) for count in _COUNTS]
        return [place for place in dict.fromkeys(places) if lower <= place <= upper]
    return [_at_share(share, lower, upper) for share in _SHARES]


def _at_share(share: float, lower: float, upper: float) -> float:
    if isinf(lower) and isinf(upper):
        return 1 / (1 - share) - 1 / share
    if isinf(lower) or isinf(upper):
        distance = 2 * share / (1 - share)
        return upper - distance if isinf(lower) else lower + distance
    return lower + share * (upper - lower)
