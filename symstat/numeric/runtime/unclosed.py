"""Quantiles and series that have no closed form, as functions that a formula can call."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symstat.numeric.runtime.accuracy import Floats, Tracked
from symstat.numeric.runtime.roots import GRID, refine

_MOST_TERMS = 1 << 20


def _with_errors(compute: Callable[..., Floats], arguments: tuple[Any, ...]) -> Any:
    """Apply a function of flat arrays to numbers, arrays or `Tracked` numbers."""

    def on_floats(*given: Any) -> Any:
        arrays = np.broadcast_arrays(*(np.asarray(each, dtype=float) for each in given))
        return compute(*(array.ravel() for array in arrays)).reshape(arrays[0].shape)[()]

    tracked = next((each for each in arguments if isinstance(each, Tracked)), None)
    return on_floats(*arguments) if tracked is None else tracked.applied(on_floats, *arguments)


def increasing_root(function: Callable[..., Any], *arguments: Any) -> Any:
    """Where `function(x, *rest)` is zero, for the arguments `lower, upper, *rest`."""

    def compute(lower: Floats, upper: Floats, *rest: Floats) -> Floats:
        def place(u: Floats) -> Floats:
            one_sided = np.where(np.isfinite(lower), lower + np.exp(u), upper - np.exp(-u))
            between = np.where(np.isfinite(upper - lower), lower + (upper - lower) / (1 + np.exp(-u)), one_sided)
            return np.where(np.isinf(lower) & np.isinf(upper), np.sinh(u), between)

        heights = function(place(GRID[:, None]), *rest)[0]
        crossing = (heights[:-1] <= 0) & (heights[1:] > 0)
        cells, samples = crossing.argmax(axis=0), np.arange(len(lower))
        ends = GRID[cells + 1], GRID[cells], heights[cells + 1, samples], heights[cells, samples]
        u = refine(lambda at: function(place(at), *rest)[0], *ends)
        return np.where(crossing.any(axis=0), place(u), np.nan)

    return _with_errors(compute, arguments)


def series_sum(term: Callable[..., Any], *arguments: Any) -> Any:
    """The sum of `term(k, *rest)`, for the arguments `first, last, *rest`; NaN if it converges slowly or cancels."""

    def compute(first: Floats, last: Floats, *rest: Floats) -> Floats:
        total, size, done = np.zeros(len(first)), np.zeros(len(first)), 0
        active = np.isfinite(sum(rest, first))
        while active.any() and (length := max(done, 128)) * active.sum() <= 16 * _MOST_TERMS and done < _MOST_TERMS:
            k = first[active] + np.arange(done, done + length)[:, None]
            terms = np.where(k <= last[active], term(k, *(each[active] for each in rest))[0], 0)
            added = abs(terms).sum(axis=0)
            total[active] += terms.sum(axis=0)
            size[active] += added
            active[active] = (k[-1] < last[active]) & (added >= 1e-17 * size[active]) & (added < np.inf)
            done += length
        return np.where(active | (size > 1e4 * abs(total)) | ~np.isfinite(sum(rest, first)), np.nan, total)

    return _with_errors(compute, arguments)
