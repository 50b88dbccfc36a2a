"""From a distribution function to its density or mass function."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sympy import Expr, S, Symbol, oo

from symstat.algebra.region import Region
from symstat.algebra.slopes import slope
from symstat.algebra.tidy import is_zero, tidy
from symstat.models.model import Piece


def is_staircase(pieces: Sequence[Piece], x: Symbol) -> bool:
    """Whether a distribution function is constant on each interval, so that it describes a table."""
    return len(pieces) > 1 and all(piece.cdf is not None and not piece.cdf.has(x) for piece in pieces)


def steps_of(pieces: Sequence[Piece]) -> list[Piece]:
    """A staircase as its value at each point where it rises."""
    rising = [piece for piece in pieces if piece.cdf is not S.Zero or piece.lower is not -oo]
    return [Piece(piece.formula, piece.lower, piece.lower, True, True, piece.cdf) for piece in rising]


def differentiated(pieces: Sequence[Piece], x: Symbol, region: Region) -> tuple[Piece, ...]:
    """The density of each piece. The flat 0 before the support and the flat 1 after it are left out."""
    inside = list(pieces)
    if len(inside) > 1 and inside[0].cdf is S.Zero:
        inside.pop(0)
    if len(inside) > 1 and inside[-1].cdf is S.One:
        inside.pop()
    slopes = [slope(piece.cdf, x) for piece in inside]
    densities = [tidy(each, region) if each.is_Add and not each.is_polynomial(x) else each for each in slopes]
    return tuple(replace(piece, formula=density) for piece, density in zip(inside, densities, strict=True))


def differenced(pieces: Sequence[Piece], x: Symbol, region: Region) -> tuple[Piece, ...]:
    """The mass F(x) - F(x - 1). A piece's first value stands apart where that formula does not give its mass."""
    masses = []
    for previous, piece in pairwise((None, *pieces)):
        before = S.Zero if previous is None else _at(previous, x, previous.upper)
        first = replace(piece, upper=piece.lower, formula=_at(piece, x, piece.lower) - before)
        if piece.lower == piece.upper:
            masses.append(replace(first, cdf=_at(piece, x, piece.lower)))
            continue
        general = replace(piece, formula=tidy(piece.cdf - _at(piece, x, x - 1), region))
        if piece.lower is -oo or is_zero(_at(piece, x, piece.lower - 1) - before, region):
            masses.append(general)
        else:
            masses += [first, replace(general, lower=piece.lower + 1)]
    return tuple(masses)


def _at(piece: Piece, x: Symbol, value: Expr) -> Expr:
    assert piece.cdf is not None
    return piece.cdf.xreplace({x: value})
