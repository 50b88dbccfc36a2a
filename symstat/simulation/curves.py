"""A model's density, distribution function and quantiles as functions of arrays, the parameters' values included."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sympy import Symbol

from symstat.models.model import Model
from symstat.moments.expectation import distribution_function
from symstat.numeric.compiling import vectorised
from symstat.numeric.printing import Formula, print_formula
from symstat.numeric.runtime.accuracy import Floats
from symstat.simulation.samplers import refuse_without_formula

Parameters = Sequence[Any]
"""A number or an array for each unknown, and then for each known constant."""


@lru_cache(maxsize=64)
def curves(model: Model) -> "Curves":
    refuse_without_formula(model)
    return Curves(model)


class Curves:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._symbols: tuple[Symbol, ...] = (*model.unknowns, *model.known)
        self._formulas = [vectorised([model.variable, *self._symbols], [piece.formula]) for piece in model.pieces]
        self._ends = vectorised(self._symbols, [end for piece in model.pieces for end in (piece.lower, piece.upper)])

    def ends(self, parameters: Parameters) -> list[tuple[Floats, Floats]]:
        """Of each piece."""
        ends = self._ends(*parameters)
        return list(zip(ends[::2], ends[1::2], strict=True))

    @np.errstate(all="ignore")
    def density(self, x: Any, parameters: Parameters) -> Floats:
        """Or the mass. It is 0 outside the support."""
        x = np.asarray(x, dtype=float)
        result = np.zeros(np.broadcast_shapes(x.shape, *map(np.shape, parameters)))
        for formula, (lower, upper) in zip(self._formulas, self.ends(parameters), strict=True):
            inside = (lower <= x) & (x <= upper)
            if self.model.discrete:
                offset = x - np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0))
                inside &= abs(offset - np.rint(offset)) < 1e-9
            result = np.where(inside, formula(x, *parameters)[0], result)
        return np.where(np.isnan(result), 0.0, result)

    def cdf(self, x: Floats, parameters: Parameters) -> Floats:
        """Of a continuous model, at values that increase along the last axis."""
        ends = self.ends(parameters)
        lowest, highest = ends[0][0], ends[-1][1]
        inside = self._closed_cdf(x, *parameters)[0] if self._closed_cdf else self._integrated(x, parameters)
        return np.where(x <= lowest, 0.0, np.where(x >= highest, 1.0, np.clip(inside, 0, 1)))

    @cached_property
    def _closed_cdf(self) -> Callable[..., tuple[Floats, ...]] | None:
        arguments, found = (self.model.variable, *self._symbols), distribution_function(self.model)
        if found.value is None or found.conditions or print_formula("cdf", Formula(arguments, (found.value,))).foreign:
            return None
        return vectorised(arguments, [found.value])

    def _integrated(self, x: Floats, parameters: Parameters) -> Floats:
        """From each value to the next, since the values show where the mass lies."""
        from scipy.integrate import tanhsinh

        before = np.concatenate([np.full((*x.shape[:-1], 1), -np.inf), x[..., :-1]], axis=-1)
        steps = np.zeros(x.shape)
        for formula, (lower, upper) in zip(self._formulas, self.ends(parameters), strict=True):
            ends = np.clip(before, lower, upper), np.clip(x, lower, upper)
            found = tanhsinh(
                lambda *point, f=formula: f(*point)[0], *ends, args=tuple(parameters), atol=1e-8, maxlevel=5
            )
            steps = steps + np.nan_to_num(found.integral)
        return np.cumsum(steps, axis=-1)
