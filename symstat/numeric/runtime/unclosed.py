"""Quantiles, series and integrals that have no closed form, as functions that a formula can call."""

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
    if tracked is None:
        return on_floats(*arguments)
    result = tracked.applied(on_floats, *arguments)
    result.error += abs(result.value) / 10**14
    return result


def _placed(u: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """A point between the bounds for each real u, and how fast it moves with u."""
    rising, falling, width = np.exp(u), np.exp(-u), upper - lower
    kinds = [np.isfinite(width), np.isfinite(lower), np.isfinite(upper)]
    points = np.select(kinds, [lower + width / (1 + falling), lower + rising, upper - falling], np.sinh(u))
    return points, np.select(kinds, [width / (2 + rising + falling), rising, falling], np.cosh(u))


def increasing_root(function: Callable[..., Any], *arguments: Any) -> Any:
    """Where `function(x, *rest)` is zero, for the arguments `lower, upper, *rest`."""

    def compute(lower: Floats, upper: Floats, *rest: Floats) -> Floats:
        heights = function(_placed(GRID[:, None], lower, upper)[0], *rest)[0]
        crossing = (heights[:-1] <= 0) & (heights[1:] > 0)
        cells, samples = crossing.argmax(axis=0), np.arange(len(lower))
        ends = GRID[cells + 1], GRID[cells], heights[cells + 1, samples], heights[cells, samples]
        u = refine(lambda at: function(_placed(at, lower, upper)[0], *rest)[0], *ends)
        return np.where(crossing.any(axis=0), _placed(u, lower, upper)[0], np.nan)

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


def definite_integral(integrand: Callable[..., Any], *arguments: Any) -> Any:
    """Of `integrand(x, *rest)`, for the arguments `lower, upper, *rest`; NaN unless it plainly converges."""

    def compute(lower: Floats, upper: Floats, *rest: Floats) -> Floats:
        # The trapezium rule on a doubly exponential scale, with finer steps until halving them changes nothing.
        found, pending = np.full(len(lower), np.nan), np.isfinite(sum(rest, np.zeros(len(lower)))).nonzero()[0]
        for steps in (1024, 8192):
            v, step = np.linspace(-7.2, 7.2, steps + 1, retstep=True)
            for chosen in np.array_split(pending, len(pending) * steps // _MOST_TERMS + 1):
                x, speed = _placed(np.sinh(v)[:, None], lower[chosen], upper[chosen])
                terms = integrand(x, *(each[chosen] for each in rest))[0] * speed * np.cosh(v)[:, None] * step
                lost = ~np.isfinite(terms)
                terms[lost], lost[[0, -1]] = 0, True
                total, beside_lost = terms.sum(axis=0), np.roll(lost, 1, axis=0) | np.roll(lost, -1, axis=0)
                doubt = abs(total - 2 * terms[::2].sum(axis=0)) + 1e3 * abs(terms * beside_lost).sum(axis=0)
                found[chosen] = np.where(doubt < 1e-11 * abs(terms).sum(axis=0), total, np.nan)
            pending = pending[np.isnan(found[pending])]
        return found

    return _with_errors(compute, arguments)


SOLVERS = (increasing_root, series_sum, definite_integral)
