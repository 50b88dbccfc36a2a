"""Small matrices of rational functions."""

from collections.abc import Sequence

from symstat.algebra.polynomials import Ratio
from symstat.algebra.rational import Ring

Rows = Sequence[Sequence[Ratio]]


def determinant(ring: Ring, rows: Rows) -> Ratio:
    return _eliminated(ring, [list(row) for row in rows])[0]


def inverse(ring: Ring, rows: Rows) -> list[list[Ratio]]:
    count = len(rows)
    beside = [[*row, *(ring.whole(int(i == j)) for j in range(count))] for i, row in enumerate(rows)]
    scale, reduced = _eliminated(ring, beside)
    if not scale:
        raise ZeroDivisionError
    return [row[count:] for row in reduced]


def dot(ring: Ring, first: Sequence[Ratio], second: Sequence[Ratio]) -> Ratio:
    return ring.lowered(sum((a * b for a, b in zip(first, second, strict=True) if a and b), ring.whole(0)))


def times(ring: Ring, first: Rows, second: Rows) -> list[list[Ratio]]:
    return [[dot(ring, row, column) for column in zip(*second, strict=True)] for row in first]


def _eliminated(ring: Ring, rows: list[list[Ratio]]) -> tuple[Ratio, list[list[Ratio]]]:
    """Gauss-Jordan elimination on the square block at the left: its determinant, and the rows that result."""
    scale = ring.whole(1)
    for column in range(len(rows)):
        usable = [index for index in range(column, len(rows)) if rows[index][column]]
        if not usable:
            return ring.whole(0), rows
        chosen = min(usable, key=lambda index: len(rows[index][column].top))
        rows[column], rows[chosen] = rows[chosen], rows[column]
        pivot = rows[column][column]
        scale = ring.lowered(scale * (pivot if chosen == column else -pivot))
        leading = [ring.lowered(entry / pivot) for entry in rows[column]]
        rows = [
            leading
            if index == column
            else [ring.lowered(a - row[column] * b) for a, b in zip(row, leading, strict=True)]
            for index, row in enumerate(rows)
        ]
    return scale, rows
