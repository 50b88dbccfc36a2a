"""The parameter space together with the values that the model gives to the sample's summaries."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Gt, Symbol

from symstat.algebra.evaluate import Point, close, is_slow, value_at
from symstat.algebra.region import Region

_DIGITS = 14


@dataclass(frozen=True)
class Attained(Region):
    """A region on which each summary is its population value, as it is at any estimate.

    So `1 - m1` is known to be positive where the model's mean is below 1.
    """

    values: tuple[tuple[Symbol, Expr], ...] = ()

    @staticmethod
    def of(region: Region, values: dict[Symbol, Expr]) -> "Attained":
        return Attained(region.symbols, region.constraints, region.integers, tuple(values.items()))

    @cached_property
    def parameters(self) -> Region:
        return Region().extended(self.symbols, self.constraints, self.integers)

    def population(self, expression: Expr) -> Expr:
        return expression.xreplace(dict(self.values))

    def sign(self, expression: Expr, *, weak: bool = False) -> int | None:
        if expression.is_Symbol and expression.is_positive:
            return 1
        return self._informed.sign(self.population(expression), weak=weak)

    def apparent_sign(self, expression: Expr) -> int | None:
        return self.sign(expression) or self.parameters.apparent_sign(self.population(expression))

    def agree(self, first: Expr, second: Expr, *, thoroughly: bool = False) -> bool:
        """Whether two expressions have the same value at sample points: a few, or many and far apart."""
        region = self.parameters
        far = region.points(12, wide=True) + region.edge_points(8) if thoroughly else []
        points = [*self._points_with_summaries, *map(self._with_summaries, far)]
        pairs = ((value_at(first, point, _DIGITS), value_at(second, point, _DIGITS)) for point in points)
        return all(close(*pair, 1e-10) for pair in pairs)

    @cached_property
    def _informed(self) -> Region:
        """Also knows that a variance is positive, which its formula does not always show."""
        unproved = (value for symbol, value in self.values if symbol.is_positive and not self.parameters.sign(value))
        return self.parameters.restricted(*(Gt(value, 0, evaluate=False) for value in unproved))

    @cached_property
    def _points_with_summaries(self) -> list[Point]:
        return [self._with_summaries(point) for point in self.parameters.points(2)]

    def _with_summaries(self, point: Point) -> Point:
        # Twice the digits, since estimators cancel.
        found = {
            symbol: value_at(value, point, _DIGITS if is_slow(value) else 2 * _DIGITS) for symbol, value in self.values
        }
        return {**point, **{symbol: value for symbol, value in found.items() if value is not None}}
